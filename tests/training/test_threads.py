import os
import threading
from unittest import mock

import numpy as np
import pytest
from joblib import cpu_count
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from threadpoolctl import threadpool_info, threadpool_limits

import hoge_np as hg
from hoge_np.sweeps.parallel import spread
from hoge_np.training import loop, threads
from hoge_np.training.descriptions import BUILT_IN
from hoge_np.training.threads import allowed_threads, arithmetic


@pytest.fixture(scope="module")
def graph():
    """Directed and weighted, with nodes that listen to nobody, and sparse enough to be pruned."""
    rng = np.random.default_rng(0)
    weights = rng.random((150, 150)) * (rng.random((150, 150)) < 0.015)
    x, labels = rng.standard_normal((150, 9)), rng.integers(3, size=150)
    return hg.Graph(csr_array(weights), x, labels, directed=True, weighted=True)


@pytest.fixture
def helpers(monkeypatch):
    """Use a second thread on even the smallest graph. The list gains an entry for each validation that it does."""
    started, evaluate = [], loop.evaluate

    def watched(*arguments):
        if threading.current_thread().name.startswith("hoge-np"):
            started.append(1)
        return evaluate(*arguments)

    monkeypatch.setattr(threads, "ROWS", range(1000))
    monkeypatch.setattr(loop, "evaluate", watched)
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


def test_a_forward_pass_that_may_keep_state_runs_in_one_thread(graph, helpers):
    class Stateful(hg.GCN):
        def forward(self, params, x, blocks, rng=None):
            logits, kept["cache"] = super().forward(params, x, blocks, rng)
            return logits, None

        def backward(self, d_logits, cache):
            return super().backward(d_logits, kept["cache"])

    kept = {}
    run = hg.fit(Stateful(), graph, epochs=5)
    assert not helpers
    assert_same_run(run, hg.fit(hg.GCN(), graph, epochs=5))


@pytest.mark.parametrize("rows", [range(5), range(151, 1000)])
def test_a_graph_too_small_or_too_large_starts_no_thread(rows, graph, helpers, monkeypatch):
    monkeypatch.setattr(threads, "ROWS", rows)
    hg.fit(hg.GCN(), graph, epochs=2)
    assert not helpers


def test_overlapping_runs_leave_the_limit_on_blas_as_it_was():
    def limits():
        return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}

    if not limits():
        pytest.skip("this BLAS has no limit to set")
    with threadpool_limits(2):
        first, second = arithmetic(), arithmetic()
        with mock.patch.object(np, "errstate"):  # which is each thread's own
            first.__enter__()
            second.__enter__()
            first.__exit__(None, None, None)
            assert limits() == {1}
            second.__exit__(None, None, None)
        assert limits() == {2}


def test_a_sweep_that_fills_the_cores_allows_no_threads(graph):
    def work(graph):
        with mock.patch.dict(os.environ, HOGE_NP_THREADS="8"):
            return allowed_threads()

    tasks = dict.fromkeys(range(max(2, cpu_count())), work)
    assert {allowed for _, allowed in spread(graph, tasks, -1, None)} == {1}
    assert {allowed for _, allowed in spread(graph, tasks, 1, None)} == {8}


def test_a_task_on_a_cluster_allows_no_threads(helpers):
    pytest.importorskip("distributed")
    from hoge_np.sweeps import cluster

    with mock.patch.object(cluster, "get_worker"):
        assert cluster.on_worker(0, "graph", lambda graph: allowed_threads()) == (0, 1)
    assert allowed_threads() == 3


def test_a_limit_on_blas_is_a_limit_on_us(monkeypatch):
    if not any(found["user_api"] == "blas" for found in threadpool_info()):
        pytest.skip("this BLAS has no limit to set")
    monkeypatch.delenv("HOGE_NP_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    for limit in 1, 2:
        with threadpool_limits(limit):
            assert allowed_threads() == limit


@pytest.mark.parametrize("value", ["0", "-1", "off", "1.5", "9999"])
def test_a_bad_number_of_threads_is_refused(value, graph, helpers, monkeypatch):
    monkeypatch.setenv("HOGE_NP_THREADS", value)
    with pytest.raises(hg.HogeError, match="HOGE_NP_THREADS must be a whole number"):
        hg.fit(hg.GCN(), graph)
