import os
import signal
import threading
import time
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from unittest import mock

import numpy as np
import pytest
from joblib import cpu_count
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from threadpoolctl import threadpool_info, threadpool_limits

import hoge_np as hg
from hoge_np.graph import receptive_field
from hoge_np.models import gcn
from hoge_np.models.gcn import gcn_layer_backward
from hoge_np.sweeps.parallel import spread
from hoge_np.training import loop, products, sharing, threads
from hoge_np.training.descriptions import BUILT_IN
from hoge_np.training.threads import Team, allowed_threads


@pytest.fixture(scope="module")
def graph():
    """Directed and weighted, with nodes that listen to nobody, and sparse enough to be pruned."""
    rng = np.random.default_rng(0)
    weights = rng.random((150, 150)) * (rng.random((150, 150)) < 0.015)
    x, labels = rng.standard_normal((150, 9)), rng.integers(3, size=150)
    return hg.Graph(csr_array(weights), x, labels, directed=True, weighted=True)


@pytest.fixture
def helpers(monkeypatch):
    """Share even the smallest work among three threads. The list gains an entry for each helper that starts."""
    started, start = [], threads.start_helper
    monkeypatch.setattr(sharing, "LEAST_ROWS", 0)
    monkeypatch.setattr(products, "LEAST_ENTRIES", 1)
    monkeypatch.setattr(products, "LEAST_BAND", 4)
    monkeypatch.setattr(threads, "start_helper", lambda: started.append(start()))
    monkeypatch.setenv("HOGE_NP_THREADS", "3")
    yield started
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("hoge-np")]


def assert_same_run(a, b):
    assert (a.history, a.best_epoch, a.test_accuracy) == (b.history, b.best_epoch, b.test_accuracy)
    for name in a.params:
        assert_array_equal(a.params[name], b.params[name])


@pytest.mark.parametrize("options", [{"consistency": 0}, {"consistency": 1, "passes": 3}], ids=str)
@pytest.mark.parametrize("description", BUILT_IN, ids=lambda description: description.name)
def test_threads_change_nothing(description, options, graph, helpers, monkeypatch):
    model = description.kind(**description.examples[0])
    with_threads = hg.fit(model, graph, epochs=3, **options)
    assert helpers
    helpers.clear()
    monkeypatch.setenv("HOGE_NP_THREADS", "1")
    assert_same_run(with_threads, hg.fit(model, graph, epochs=3, **options))
    assert not helpers


def test_an_early_stop_is_the_same_with_threads_and_in_workers(graph, helpers, monkeypatch):
    monkeypatch.setattr(products, "LEAST_ENTRIES", 150_000)  # the workers do not see the fixture's value
    run = hg.fit(hg.GCN(), graph, patience=2, lr=0.1)
    assert helpers
    assert len(run.history) < 100
    in_workers = hg.fit_many(hg.GCN(), graph, seeds=[0, 1], settings={"patience": 2, "lr": 0.1}, jobs=2)
    assert_same_run(run, in_workers[0])


def test_no_step_is_taken_past_the_last_epoch(graph, helpers):
    with mock.patch.object(loop, "supervised_gradients", wraps=loop.supervised_gradients) as step:
        assert len(hg.fit(hg.GCN(), graph, epochs=4).history) == step.call_count == 4


def test_an_error_in_validation_reaches_the_caller(graph, helpers):
    with pytest.raises(hg.HogeError, match="not finite at epoch 1"):
        hg.fit(hg.GCN(), graph, lr=1e30)


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("width", [1, 2, 7])
def test_a_shared_product_is_scipys(size, width, graph, helpers):
    blocks = receptive_field(graph.a_hat, np.arange(30), 3).blocks
    with Team(size) as team:
        stand_ins = products.shared_blocks(blocks, team)
        for stand_in, block in zip(stand_ins, blocks, strict=True):
            for ours, scipys in (stand_in, block), (stand_in.T, block.T):
                h = np.random.default_rng(0).standard_normal((scipys.shape[1], 9), np.float32)[:, :width]
                assert_allclose(ours @ h, scipys @ h, atol=1e-6)
                assert (ours @ h).dtype == np.float32
                assert all(np.shares_memory(half.data, stand_ins[0].entries().data) for half in ours.halves)


def test_entries_go_by_bands_and_then_from_left_to_right(monkeypatch):
    monkeypatch.setattr(products, "LEAST_BAND", 2)
    entries = products.in_bands(csr_array(np.ones((5, 2))), cuts=[3])
    assert entries.row.tolist() == [0, 1, 0, 1, 2, 2, 3, 3, 4, 4]
    assert entries.col.tolist() == [0, 0, 1, 1, 0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("description", BUILT_IN, ids=lambda description: description.name)
def test_preparing_the_input_ahead_changes_nothing(description, sparse, graph, helpers, monkeypatch):
    model = description.kind(**description.examples[0])
    if hasattr(model, "input_dropout"):
        model = replace(model, input_dropout=0.3)
    graph = hg.Graph(graph.adjacency, np.eye(150) if sparse else graph.features, graph.labels, directed=True)
    ahead = hg.fit(model, graph, epochs=3, consistency=0)

    def not_prepared(model, *rest):
        return model, *sharing.arranged(model, *rest)[1:]

    monkeypatch.setattr(loop, "arranged", not_prepared)
    assert_same_run(ahead, hg.fit(model, graph, epochs=3, consistency=0))


def test_training_works_out_no_gradient_for_dense_features(graph, monkeypatch):
    d_inputs, backward = [], gcn.linear_backward

    def watched(d_out, cache):
        d_x, d_weight = backward(d_out, cache)
        d_inputs.append(type(d_x))
        assert type(d_out) is type(d_weight) is np.ndarray
        return d_x, d_weight

    monkeypatch.setattr(gcn, "linear_backward", watched)
    hg.fit(hg.GCN(), graph, epochs=1)
    assert d_inputs == [np.ndarray, type(None)]


def test_a_team_works_side_by_side_and_in_the_same_conditions():
    meeting = threading.Barrier(3, timeout=200)

    def work(number):
        meeting.wait()
        return number, np.geterr()["over"]

    with loop.arithmetic(), Team(3) as team:
        assert list(team.map(work, [0, 1, 2])) == [(0, "ignore"), (1, "ignore"), (2, "ignore")]


def test_ctrl_c_does_not_wait_for_validation(graph, helpers, monkeypatch):
    validating, endings, step = threading.Event(), [], loop.supervised_gradients

    def long_validation(model, params, batch, metric):
        validating.set()
        try:
            for _ in range(2000):
                model.forward(params, batch.x, batch.blocks)
                time.sleep(0.005)
        except CancelledError:
            endings.append("gave up")
            raise

    def interrupt(*arguments):
        assert validating.wait(200)
        signal.raise_signal(signal.SIGINT)

    steps = iter([step, interrupt])
    monkeypatch.setattr(loop, "evaluate", long_validation)
    monkeypatch.setattr(loop, "supervised_gradients", lambda *arguments: next(steps)(*arguments))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores the signal
    try:
        with pytest.raises(KeyboardInterrupt):
            hg.fit(hg.GAT(heads=1), graph)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert endings == ["gave up"]


@pytest.mark.parametrize("whose", ["model", "subclass", "backward"])
def test_a_users_code_runs_in_one_thread_on_plain_matrices(whose, graph, helpers):
    calls = []

    def layer_backward(d_out, cache):
        calls.append((threading.current_thread(), type(cache.propagate.a_hat)))
        return gcn_layer_backward(d_out, cache)

    def forward(self, params, x, blocks, rng=None):
        calls.append((threading.current_thread(), type(blocks[0])))
        return hg.GCN().forward(params, x, blocks, rng)

    members = {"hops": 2, "init": hg.GCN().init, "forward": forward, "backward": hg.GCN().backward}
    model = {
        "model": type("Mine", (), members)(),
        "subclass": dataclass(frozen=True)(type("Mine", (hg.GCN,), {"forward": forward}))(),
        "backward": hg.GCN(layer_backward=layer_backward),
    }[whose]
    hg.fit(model, graph, epochs=3, consistency=1)
    assert set(calls) == {(threading.current_thread(), csr_array)}
    assert not helpers


def test_a_large_graph_validates_between_steps(graph, helpers, monkeypatch):
    overlapped = hg.fit(hg.GCN(), graph, epochs=3)
    monkeypatch.setattr(sharing, "MOST_ROWS", 10)
    monkeypatch.delattr(Team, "overlap")
    assert_same_run(overlapped, hg.fit(hg.GCN(), graph, epochs=3))


def test_a_small_graph_starts_no_thread(graph, helpers, monkeypatch):
    monkeypatch.setattr(sharing, "LEAST_ROWS", graph.n_nodes + 1)
    hg.fit(hg.GCN(), graph, epochs=2)
    assert not helpers


def test_a_sweep_that_fills_the_cores_allows_no_threads(graph):
    def work(graph, task):
        with mock.patch.dict(os.environ, HOGE_NP_THREADS="8"):
            return allowed_threads()

    tasks = dict.fromkeys(range(max(2, cpu_count())))
    assert {allowed for _, allowed in spread(work, graph, tasks, -1, None)} == {1}
    assert {allowed for _, allowed in spread(work, graph, tasks, 1, None)} == {8}


def test_a_task_on_a_cluster_allows_no_threads(helpers):
    pytest.importorskip("distributed")
    from hoge_np.sweeps import cluster

    with mock.patch.object(cluster, "get_worker"):
        assert cluster.on_worker(0, lambda graph, task: allowed_threads(), "graph", None) == (0, 1)
    assert allowed_threads() == 3


def test_a_limit_on_blas_is_a_limit_on_us(monkeypatch):
    if not any(found["user_api"] == "blas" for found in threadpool_info()):
        pytest.skip("this BLAS has no limit to set")
    monkeypatch.delenv("HOGE_NP_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    for limit in 1, 2:
        with threadpool_limits(limit):
            assert allowed_threads() == limit


@pytest.mark.parametrize("value", ["0", "-1", "off", "1.5", "9999"])
def test_a_bad_number_of_threads_is_refused(value, graph, helpers, monkeypatch):
    monkeypatch.setenv("HOGE_NP_THREADS", value)
    with pytest.raises(hg.HogeError, match="HOGE_NP_THREADS must be a whole number"):
        hg.fit(hg.GCN(), graph)
