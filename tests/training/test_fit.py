import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import hoge_np as hg
from hoge_np import ops
from hoge_np.data import homophily_graph
from hoge_np.training import objective, settings
from hoge_np.training.catalog import CATALOG
from hoge_np.training.gradient_checks import awkward_graph
from hoge_np.training.loop import Epoch, keep_best
from tests.strategies import exact_a_hat, random_params


def same_weights(a, b):
    return all(np.array_equal(a.params[key], b.params[key]) for key in a.params)


@pytest.fixture(scope="module")
def stranger():
    return homophily_graph(0.8, nodes=300, classes=3)


@pytest.mark.parametrize("name", list(CATALOG))
@pytest.mark.parametrize("features", ["tiny", "huge", "words"])
def test_the_defaults_learn_a_strangers_graph(name, features, stranger):
    rates = 0.05 + 0.4 * (np.arange(90) % 3 == stranger.labels[:, None])
    x = {
        "tiny": stranger.features * 1e-9,
        "huge": stranger.features * [1e6, 1] + 1e10,
        "words": csr_array(np.random.default_rng(0).poisson(rates)),
    }[features]
    graph = hg.Graph(stranger.adjacency, x, stranger.labels)
    assert hg.fit(CATALOG[name].kind(), graph, epochs=80).test_accuracy > 0.85


def test_a_seed_repeats_exactly(stranger):
    first, again, other = (hg.fit(hg.AHOGE(), stranger, seed=seed, epochs=10) for seed in (1, 1, 2))
    assert same_weights(first, again)
    assert not same_weights(first, other)


@pytest.mark.parametrize("consistency", [0, 1])
def test_test_labels_choose_nothing(stranger, consistency):
    labels, test = stranger.labels.copy(), stranger.split().test
    labels[test] = np.random.default_rng(0).permutation(labels[test])
    shuffled = hg.Graph(stranger.adjacency, stranger.features, labels, splits=stranger.splits)
    honest, misled = (
        hg.fit(hg.MixHop(), g, epochs=40, consistency=consistency) for g in (stranger, shuffled)
    )
    assert honest.best_epoch == misled.best_epoch
    assert same_weights(honest, misled)
    assert honest.test_accuracy > misled.test_accuracy + 0.3


def test_the_kept_weights_are_the_best_epochs(communities):
    run = hg.fit(hg.GCN(), communities, epochs=60, patience=None, lr=0.3)
    assert len(run.history) == 60
    assert run.validation_accuracy == max(epoch.validation_accuracy for epoch in run.history)
    assert run.validation_accuracy > run.history[-1].validation_accuracy
    right = run.predict(communities) == communities.labels
    assert right[run.split.validation].mean() == pytest.approx(run.validation_accuracy)
    assert right[run.split.test].mean() == pytest.approx(run.test_accuracy)


def test_patience_counts_from_the_last_gain_in_accuracy_or_loss():
    scores = [(1.0, 0.5), (0.9, 0.7), (0.8, 0.7), (0.7, 0.6), (0.9, 0.6), (0.9, 0.6), (0.1, 0.9)]
    best, index, history, _ = keep_best(
        ((n, Epoch(0, *score), score[1]) for n, score in enumerate(scores)), patience=2
    )
    assert (best, index, len(history)) == (2, 2, 6)


def test_a_loss_that_is_not_finite_stops_the_run(stranger):
    with pytest.raises(hg.HogeError, match="not finite at epoch 1"):
        hg.fit(hg.GCN(), stranger, lr=1e30)


def test_a_gradient_of_the_wrong_shape_is_refused(stranger):
    def summed(d_out, cache):
        d_x, d_weight = ops.linear_backward(d_out, cache)
        return d_x, d_weight.sum(axis=0)

    with pytest.raises(hg.HogeError, match="gradient of W0 must have shape"):
        hg.fit(hg.MLP(layer_backward=summed), stranger)


def test_a_students_own_model_trains(stranger):
    class Softmax:
        hops = 0

        def init(self, features, classes, rng):
            return {"W": ops.glorot(features, classes, rng)}

        def forward(self, params, x, blocks, rng=None):
            return ops.linear(x, params["W"])

        def backward(self, d_logits, cache):
            return {"W": ops.linear_backward(d_logits, cache)[1]}

    assert hg.check_gradients(Softmax())
    assert hg.fit(Softmax(), stranger).test_accuracy > 0.8


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("gnc", {}, "no model called 'gnc'"),
        (3, {}, "needs hops, init"),
        (hg.GCN(width=0), {}, "width"),
        (hg.AHOGE(depth=1), {}, "depth"),
        (hg.AHOGE(dropout=1.0), {}, "dropout"),
        (hg.NGCN(head="mean"), {}, "head"),
        (hg.MixHop(width=(4, 4)), {}, "do not fit"),
        (hg.MixHop(width=0), {}, "Layer 1 has no columns"),
        (hg.MixHop(powers=(1, 1)), {}, "repeat"),
        (hg.MixHop(powers=(-1, 1)), {}, "Each power"),
        (hg.GCN(depth=10**9), {}, "from 1 to 10,000"),
        (hg.MixHop(10**23), {}, "to 65,536"),
        (hg.DeepMixHop(depth=9000), {}, "number of hops"),
        (hg.GCN(), {"class_weights": {"seven": 2}}, "class with a weight"),
        (hg.GCN(), {"epochs": 0}, "epochs"),
        (hg.GCN(), {"lr": float("nan")}, "lr"),
        (hg.GCN(), {"seed": -1}, "seed"),
        (hg.GCN(), {"scaling": "big"}, "scaling"),
    ],
)
def test_bad_settings_are_named(model, options, message, stranger):
    with pytest.raises(hg.HogeError, match=message):
        hg.fit(model, stranger, **options)


def test_two_labels_are_enough_to_train():
    graph = hg.Graph.from_edges([(0, 1), (2, 3)], labels=["a", None, "b", None])
    run = hg.fit(hg.GCN(), graph, epochs=30)
    assert run.predict(graph).tolist() == ["a", "a", "b", "b"]
    assert np.isnan(run.test_accuracy)


def test_every_gate_can_be_read(stranger):
    run = hg.fit(hg.AHOGE(8), stranger, epochs=5)
    gates = run.gates(stranger)
    assert {hop: sorted(layer) for hop, layer in gates.items()} == {1: ["reset", "update"]} | {
        hop: ["adaptive", "reset"] for hop in range(2, 7)
    }
    x = np.column_stack(
        [(stranger.features - stranger.features.mean(0)) / stranger.features.std(0), np.ones(300)]
    )
    h0 = np.maximum(x @ run.params["W0"], 0)
    score = h0 @ run.params["Wz"] + stranger.a_hat @ h0 @ run.params["Uz"]
    assert_allclose(gates[1]["update"], 1 / (1 + np.exp(-score)), atol=1e-5)
    assert run.embed(stranger).shape == gates[6]["adaptive"].shape == (300, 8)
    assert_array_equal((run.embed(stranger) @ run.params["Wout"]).argmax(axis=1), run.predict(stranger))


def test_the_whole_consistency_step_has_the_right_gradient(monkeypatch):
    rng = np.random.default_rng(0)
    graph, model = awkward_graph(rng), hg.AHOGE(4, 4, dropout=0.3)
    batch = objective.Batch(
        graph.features, [exact_a_hat(graph)] * 3, np.where(np.arange(9) < 4, graph.labels, -1), 3
    )
    chosen = settings.plan(model, graph, consistency=0.7, passes=3).settings
    held = []  # the target is a constant, so nudged calls must reuse the first call's
    sharpen = ops.sharpen
    monkeypatch.setattr(ops, "sharpen", lambda p, t: held.append(sharpen(p, t)) or held[0])

    def forward(params, rng):
        return objective.consistency_gradients(model, params, batch, chosen, rng)

    def backward(d_loss, grads):
        return {key: d_loss * gradient for key, gradient in grads.items()}

    inputs = {"params": random_params(model, rng), "rng": rng}
    assert hg.check_gradients(forward, backward, inputs, method="central", entries=5)


def test_sparse_and_dense_rows_are_dropped_alike():
    x = np.random.default_rng(0).integers(0, 3, (40, 5)).astype(np.float32)
    dense, sparse = (objective.drop_nodes(form, 0.5, np.random.default_rng(1)) for form in (x, csr_array(x)))
    assert_array_equal(sparse.toarray(), dense)
    assert 10 < np.count_nonzero(dense.any(axis=1)) < 30
