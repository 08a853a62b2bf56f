import numpy as np
import pytest
from hypothesis import given

import hoge_np as hg
from hoge_np.sweeps.search import cut, largest
from tests.strategies import generators, random_params


@pytest.fixture(scope="module")
def second_hop():
    """The label is a nonlinear function of Â²X alone, so the first layer has to form Â²X."""
    rng = np.random.default_rng(0)
    x, edges = rng.normal(size=(1000, 8)), rng.integers(1000, size=(2000, 2))
    a_hat = hg.Graph.from_edges(edges, x).a_hat
    two_hops = a_hat @ (a_hat @ x)
    return hg.Graph.from_edges(edges, x, two_hops[:, 0] * two_hops[:, 1] > 0)


def test_the_budget_goes_to_the_largest_columns():
    model = hg.MixHop(2)
    params = model.init(1, 2, np.random.default_rng(0))
    params |= {
        "W0_0": np.array([[0.9, 0.8]]),
        "W0_1": np.array([[0.7, 0.001]]),
        "W0_2": np.array([[0.002, 0.003]]),
    }
    small = cut(model, params, 3)
    assert small.width == ((2, 1, 0),)
    assert sum(small.groups) == 1
    run = hg.fit(small, hg.load("communities"), epochs=20)
    assert run.history[-1].validation_loss < run.history[0].validation_loss


def test_one_is_kept_even_if_all_are_zero():
    assert sum(marks.sum() for marks in largest({0: np.zeros(2), 1: np.zeros(2)}, 3).values()) == 1


@given(rng=generators)
def test_a_column_of_zeros_is_not_kept(rng):
    model = hg.MixHop(4, depth=3, groups=3, normalize=True)
    params = random_params(model, rng)
    for name in ("W0_0", "W0_1", "W1_1", "W1_2"):
        params[name] *= rng.random(4) < 0.5
    params["W2_0"] *= np.repeat([1, 0, 1], 3)
    params["W2_2"] *= 0
    small = cut(model, params, 100)
    assert small.groups == (2, 3, 0)
    alive = [sum(params[f"W{i}_{j}"].any(axis=0).sum() for j in range(3)) for i in range(2)]
    assert list(map(sum, small.width)) == alive


def test_the_hop_that_holds_the_labels_gets_the_most_columns(second_hop):
    found = hg.search(second_hop, budget=24, width=60, epochs=200)
    assert found.chosen.alive[0] <= 36  # of 180: the rest are exactly zero
    assert found.widths[0][2] > found.widths[0][0] + found.widths[0][1]
    assert found.test_accuracy > 0.75


@pytest.mark.parametrize(
    ("strength", "message"), [(0.0, "left 60 columns alive"), (10.0, "killed a whole layer")]
)
def test_a_useless_penalty_is_reported(strength, message):
    found = hg.search(hg.load("karate"), budget=6, width=20, strength=strength, search_epochs=20, epochs=5)
    assert message in " ".join(found.warnings)


def test_a_percentile_sets_the_budget():
    found = hg.search(hg.load("karate"), percentile=90, width=20, strength=0.0, search_epochs=5, epochs=1)
    assert [sum(layer) for layer in found.widths] == [6, 6]


@pytest.mark.parametrize(("budget", "message"), [(0, "1 or more"), (600, "only 600 columns")])
def test_an_impossible_budget_is_refused(budget, message):
    with pytest.raises(hg.HogeError, match=message):
        hg.search(hg.load("karate"), budget=budget)
