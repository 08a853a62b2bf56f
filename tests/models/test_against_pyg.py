"""Logits against PyTorch Geometric's own layers, where it is installed."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hoge_np as hg
from tests.strategies import logits_of, random_params

torch = pytest.importorskip("torch", reason="the optional oracle needs PyTorch")
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    nn = pytest.importorskip("torch_geometric.nn", reason="the optional oracle needs PyTorch Geometric")

RNG = np.random.default_rng(0)
EDGES = [pair for pair in RNG.integers(12, size=(30, 2)).tolist() if pair[0] != pair[1]]
X = RNG.normal(size=(12, 5))
# PyG normalises a directed graph in another way, so Â is compared on an undirected one.
DIRECTED, UNDIRECTED = (hg.Graph.from_edges(EDGES, X, np.arange(12) % 3, directed=d) for d in (True, False))


def edge_index(graph):
    return torch.tensor(np.array(graph.adjacency.nonzero()[::-1], np.int64))


def ours_and_weights(model, graph):
    params = random_params(model, np.random.default_rng(1))
    return logits_of(model, params, graph), {key: torch.tensor(weight) for key, weight in params.items()}


def test_appnp():
    logits, w = ours_and_weights(hg.APPNP(4), UNDIRECTED)
    scores = (torch.tensor(X) @ w["W0"]).relu() @ w["W1"]
    assert_allclose(logits, nn.APPNP(10, 0.1)(scores, edge_index(UNDIRECTED)), atol=1e-6)


def test_grand_is_the_mean_of_all_hops():
    logits, w = ours_and_weights(hg.GRAND(4, steps=3), UNDIRECTED)
    layer = nn.SSGConv(5, 4, alpha=1 / 4, K=3).double()
    layer.lin.weight.data, layer.lin.bias.data = w["W0"].T, w["b0"]
    expected = layer(torch.tensor(X), edge_index(UNDIRECTED)).relu() @ w["W1"] + w["b1"]
    assert_allclose(logits, expected.detach(), atol=1e-6)


def test_label_propagation():
    run = hg.fit(hg.LabelPropagation(0.8, 7), UNDIRECTED)
    with_loops = torch.cat([edge_index(UNDIRECTED), torch.arange(12).repeat(2, 1)], 1)
    mask = torch.tensor(np.isin(np.arange(12), run.split.train))
    expected = nn.LabelPropagation(7, 0.8)(
        torch.tensor(UNDIRECTED.labels), with_loops, mask, post_step=lambda f: f
    )
    assert_allclose(run.embed(UNDIRECTED), expected, atol=1e-6)


def test_gat():
    logits, w = ours_and_weights(hg.GAT(2, heads=4, output_heads=2), DIRECTED)
    h = torch.tensor(X)
    for i, layer in enumerate([nn.GATConv(5, 2, 4), nn.GATConv(8, 3, 2, concat=False)]):
        layer.lin.weight.data, layer.bias.data = w[f"W{i}"].T, w[f"b{i}"]
        layer.att_dst.data, layer.att_src.data = w[f"a{i}"][None, :, :, 0], w[f"a{i}"][None, :, :, 1]
        h = layer(torch.nn.functional.elu(h) if i else h, edge_index(DIRECTED))
    assert_allclose(logits, h.detach(), atol=1e-9)


def test_deep_mixhop_with_power_one_is_graphsage():
    logits, w = ours_and_weights(hg.DeepMixHop(4, depth=1, powers=(0, 1)), DIRECTED)
    layer, norm = nn.SAGEConv(4, 4), torch.nn.functional.layer_norm
    layer.lin_r.weight.data, layer.lin_l.weight.data = w["0.W1"][:4].T, w["0.W1"][4:].T
    layer.lin_l.bias.data = w["0.b1"]
    h = (torch.tensor(X) @ w["W0"]).relu()
    h = (
        h
        + layer(norm(h, [4], w["0.gain"], w["0.shift"]), edge_index(DIRECTED)).relu() @ w["0.W2"]
        + w["0.b2"]
    )
    assert_allclose(logits, (norm(h, [4], w["gain"], w["shift"]) @ w["Wout"]).detach(), atol=1e-5)
