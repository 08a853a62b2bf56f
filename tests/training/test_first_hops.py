"""Hops that training takes on the features give the run that the model's own hops give."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

import hoge_np as hg
from hoge_np.training import first_hops, sharing

MODELS = [
    hg.GCN(),
    hg.GCN(depth=1),
    hg.MixHop(4),
    hg.MixHop(4, depth=1, powers=(1, 3)),
    hg.MixHop([[3, 2, 0], [2, 2, 2]], depth=3),  # its first layer takes fewer hops than the others
]


def random_graph(neighbours, columns):
    """Directed and weighted."""
    rng = np.random.default_rng(0)
    weights = rng.random((200, 200)) * (rng.random((200, 200)) < neighbours / 200)
    x, labels = rng.standard_normal((200, columns)), rng.integers(3, size=200)
    return hg.Graph(csr_array(weights), x, labels, directed=True, weighted=True)


def hops_taken(model, graph, **options):
    """The run, and the most hops that were taken on its features."""
    with mock.patch.object(sharing, "stacked", wraps=first_hops.stacked) as stacked:
        run = hg.fit(model, graph, epochs=4, **options)
    return run, max((len(call.args[1]) for call in stacked.call_args_list), default=0)


@pytest.mark.parametrize("rate", [0.0, 0.3])
@pytest.mark.parametrize("options", [{}, {"prune": False}, {"consistency": 1, "node_dropout": 0.2}], ids=str)
@pytest.mark.parametrize("model", MODELS)
def test_the_run_is_the_same_but_for_rounding(model, options, rate, monkeypatch):
    model, graph = replace(model, input_dropout=rate), random_graph(2, 4)  # so sparse that each hop is pruned
    usual, taken = hops_taken(model, graph, **options)
    assert not taken
    monkeypatch.setattr(sharing, "hops_worth_taking", lambda model, batch: first_hops.linear_hops(model))
    early, taken = hops_taken(model, graph, **options)
    assert taken
    assert_allclose(early.history, usual.history, atol=1e-5)
    for name, weight in usual.params.items():
        assert_allclose(early.params[name], weight, atol=1e-4)


@pytest.mark.parametrize(
    ("model", "neighbours", "columns", "expected"),
    [
        (hg.GCN(), 40, 5, 1),
        (hg.MixHop(), 40, 5, 2),
        (hg.MixHop(), 14, 5, 0),
        (hg.GCN(), 14, 25, 0),
        (hg.GCN(), 80, 40, 0),
        (hg.MixHop(powers=(0,)), 40, 5, 0),
        (hg.AHOGE(), 40, 5, 0),
        (type("Mine", (hg.GCN,), {})(), 40, 5, 0),
    ],
)
def test_hops_are_taken_early_only_where_that_pays(model, neighbours, columns, expected):
    assert hops_taken(model, random_graph(neighbours, columns))[1] == expected


def test_the_number_of_threads_changes_nothing(monkeypatch):
    monkeypatch.setattr(sharing, "LEAST_ROWS", 0)
    histories = []
    for threads in "13":
        monkeypatch.setenv("HOGE_NP_THREADS", threads)
        run, taken = hops_taken(hg.MixHop(input_dropout=0.3), random_graph(40, 5))
        assert taken
        histories.append(run.history)
    assert histories[0] == histories[1]
