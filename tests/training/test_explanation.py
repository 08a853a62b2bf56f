import json
from itertools import cycle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hoge_np as hg
from hoge_np.training import explanation
from hoge_np.training.descriptions import BUILT_IN
from hoge_np.training.explanation import by_size, position
from tests.training.test_outside_models import EdgeSum, Textbook

WORDS = [f"word {number}" for number in range(5)] + ["secret"]
WEIGHTED = [description.kind for description in BUILT_IN if description.name != "label-propagation"]


@pytest.fixture(scope="module")
def planted():
    """Paths a – b – c. The class of a is the sign of c's "secret", and only the a have labels."""
    rng, paths = np.random.default_rng(0), 150
    features = rng.normal(size=(3 * paths, 6)) * 0.3
    features[:, 5] = 0
    features[2::3, 5] = rng.choice([-1, 1], paths)
    labels = [None] * (3 * paths)
    labels[::3] = np.where(features[2::3, 5] > 0, "yes", "no")
    edges = [(3 * path + step, 3 * path + step + 1) for path in range(paths) for step in (0, 1)]
    ids = [f"{letter}{path}" for path in range(paths) for letter in "abc"]
    return hg.Graph.from_edges(edges, features, labels, ids=ids, feature_names=WORDS)


@pytest.fixture(scope="module")
def tangle():
    rng = np.random.default_rng(1)
    return hg.Graph.from_edges(
        rng.integers(60, size=(130, 2)), rng.normal(size=(60, 4)), np.arange(60) % 3,
        weights=rng.uniform(0.5, 2, 130), directed=True, ids=np.arange(60)[::-1] + 100,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("model", "scaling"),
    [
        (hg.GCN(), "standard"),
        (hg.MixHop(normalize=True), "none"),
        (hg.DeepMixHop(depth=2), "standard"),
        (hg.AHOGE(16, depth=4), "none"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_the_planted_reason_is_found(planted, model, scaling):
    run = hg.fit(model, planted, epochs=80, lr=0.02, l2=2e-3, scaling=scaling)
    for row in run.split.test[[0, -1]]:
        why = run.explain(planted, f"a{row // 3}")
        assert why.label == planted.classes[planted.labels[row]]
        assert np.argmax(why.hops) == 2
        assert max(why.neighbours, key=why.neighbours.get) == f"c{row // 3}"
        assert why.distances == {f"b{row // 3}": 1, f"c{row // 3}": 2}
        assert next(iter(why.features)) == "secret"
        assert why.features["secret"] > 0.5 * (why.lead - why.blank) > 0


@pytest.mark.parametrize(
    ("kind", "options"),
    list(zip(WEIGHTED, cycle([{}, {"scaling": "l2"}, {"structural": True}]), strict=False)),
)
def test_the_shares_add_up_to_the_lead_that_the_whole_graph_gives(tangle, kind, options):
    run = hg.fit(kind(), tangle, epochs=5, **options)
    why, chances = run.explain(tangle, 152), run.probabilities(tangle)[7]
    second, first = np.sort(chances)[-2:]
    assert (why.label, why.probability) == (run.predict(tangle)[7], pytest.approx(first, abs=1e-5))
    assert why.lead == pytest.approx(np.log(first / second), abs=1e-4)
    assert abs(why.unexplained) < 0.02 * max(why.lead, abs(why.blank), 0.2)
    assert sum(why.features.values()) == pytest.approx(sum(why.hops), abs=1e-5)
    assert sum(why.neighbours.values()) == pytest.approx(sum(why.hops[1:]), abs=1e-5)
    assert sum(why.own_features.values()) == pytest.approx(why.hops[0], abs=1e-5)
    assert "constant" not in why.features


def test_a_linear_model_has_the_shares_that_its_equation_gives(tangle):
    run = hg.fit(hg.GCN(depth=1), tangle, epochs=5, scaling="none")
    loser = run.probabilities(tangle)[7].argmin()
    why = run.explain(tangle, 152, against=str(loser))
    weights = run.params["W0"][:, why.label] - run.params["W0"][:, loser]
    row, typical = (
        tangle.in_units_of(tangle.weight_unit).a_hat.toarray()[7],
        np.median(tangle.features, axis=0),
    )
    shares = row[:, None] * (tangle.features - typical) * weights
    assert (why.against, why.blank) == (loser, pytest.approx(row.sum() * typical @ weights, abs=1e-5))
    assert_allclose([why.features[f"feature {c}"] for c in range(4)], shares.sum(axis=0), atol=1e-5)
    others = {159 - row: share for row, share in enumerate(shares.sum(axis=1)) if share and row != 7}
    assert others
    assert why.neighbours == pytest.approx(others, abs=1e-5)
    with pytest.raises(hg.HogeError, match="name another"):
        run.explain(tangle, 152, against=why.label)


def test_a_model_that_cannot_be_pruned_gets_the_same_explanation(tangle, monkeypatch):
    run = hg.fit(hg.AHOGE(8, 4), tangle, epochs=3)
    pruned = run.explain(tangle, 152)
    monkeypatch.setattr("hoge_np.training.batches.are_close", lambda *arguments: False)
    whole = run.explain(tangle, 152)
    assert whole.neighbours == pytest.approx(pruned.neighbours, abs=1e-5)
    for why in (whole, pruned):
        assert why.gates[3]["adaptive"] == pytest.approx(run.gates(tangle)[3]["adaptive"][7].mean())


def test_a_textbook_model_is_told_what_to_add_and_is_then_explained(planted):
    class Traceable(Textbook):
        def forward(self, params, x, blocks, rng=None):
            logits, cache = super().forward(params, x, blocks)
            return logits, (cache, params["A"])

        def backward(self, d_logits, cache):
            return super().backward(d_logits, cache[0])

        def input_gradient(self, d_logits, cache):
            (x, *rest), a = cache  # with X = I, the first weight's gradient is that of X A
            return super().backward(d_logits, (np.eye(len(x)), *rest))["A"] @ a.T

    with pytest.raises(hg.HogeError, match=r"Textbook has no `input_gradient\(d_logits, cache\)`"):
        hg.fit(Textbook(2), planted, epochs=1).explain(planted, "a0")
    why = hg.fit(Traceable(2), planted, epochs=40, lr=0.05).explain(planted, "a0")
    assert (next(iter(why.neighbours)), next(iter(why.features))) == ("c0", "secret")
    why = hg.fit(EdgeSum(), planted, epochs=2).explain(planted, "a0")
    assert (list(why.neighbours), why.unexplained) == (["b0"], pytest.approx(0, abs=1e-5))


def test_the_model_is_given_only_the_neighbourhood(planted, monkeypatch):
    run = hg.fit(hg.AHOGE(), planted, epochs=1)
    monkeypatch.setattr(explanation, "MOST_CELLS", 3 * 7)
    assert len(run.explain(planted, "a0").neighbours) == 2
    monkeypatch.setattr(explanation, "MOST_CELLS", 3 * 7 - 1)
    with pytest.raises(hg.HogeError, match="draws on 3 nodes"):
        run.explain(planted, "a0")


def test_a_graph_without_features_is_explained_by_its_nodes_or_by_its_shape():
    karate = hg.load("karate")
    why = hg.fit(hg.GCN(), karate, epochs=30).explain(karate, 11)
    assert why.features["being node 0"] == pytest.approx(why.neighbours[0])
    assert why.neighbours[0] > 0
    assert "log degree" in hg.fit(hg.GCN(), karate, epochs=3, structural=True).explain(karate, 11).features
    with pytest.raises(hg.HogeError, match="reads no features"):
        hg.fit(hg.LabelPropagation(), karate).explain(karate, 11)


def test_digits_are_an_id_and_never_a_row_number():
    mixed = np.array(["007", "7", 7, "8", 9], object)
    assert [position(name, mixed, "node") for name in ("007", "7", 7, 8, "9", np.int64(9))] == [
        0,
        1,
        2,
        3,
        4,
        4,
    ]
    for name in (0, "07", [7], None, np.array([7, 9])):
        with pytest.raises(hg.HogeError, match="There is no node"):
            position(name, mixed, "node")


def test_the_command(cli, tmp_path):
    karate = hg.load("karate")
    (run := hg.fit(hg.AHOGE(8, 3), karate, epochs=5)).save(model := tmp_path / "model.npz")
    why = run.explain(karate, 11)
    status, out, _ = cli("explain", model, "karate", "--node", 11, "--json", "--out", tmp_path / "why.SVG")
    found = json.loads(out)
    assert (status, found["node"], found["class"], found["hops"]) == (0, "11", why.label, why.hops)
    assert {"id": "0", "hop": 1, "share": why.neighbours[0]} in found["neighbours"]
    assert ">hop 1: 0</text>" in (tmp_path / "why.SVG").read_text(encoding="utf-8")
    assert str(why) in cli("explain", model, "karate", "--node", 11, "--out", tmp_path)[1]
    assert (tmp_path / "explanation.png").read_bytes().startswith(b"\x89PNG")
    for flags, words in {
        ("--node", 34): "no node with the id '34'",
        ("--node", 1, "--against", "coach"): "no class 'coach'",
        ("--node", 1, "--out", tmp_path): "already exists",
        ("--node", 1, "--out", tmp_path / "why.csv"): "not .csv",
    }.items():
        status, _, err = cli("explain", model, "karate", *flags)
        assert status == 2
        assert words in err


def test_shares_with_one_name_are_added_and_the_largest_comes_first():
    assert list(by_size(list("aba"), np.array([1.0, -4.0, 2.0])).items()) == [("b", -4), ("a", 3)]
