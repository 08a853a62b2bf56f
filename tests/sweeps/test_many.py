import os
import platform
import subprocess
import sys
import threading
import time
import warnings

import numpy as np
import pytest

import hoge_np as hg
from hoge_np.sweeps import keeping, parallel

QUICK = {"epochs": 5}
PACKAGE = {"PYTHONPATH": os.path.dirname(hg.__path__[0])}


def weights(runs):
    return [np.concatenate([weight.ravel() for weight in run.params.values()]).tolist() for run in runs]


@pytest.fixture
def trained(monkeypatch):
    """The seeds that were really trained, as opposed to read from disk. Ctrl-C comes at the seed `stop`."""

    class Seeds(list):
        stop = None

    def numbered(number, graph, task):
        seed = task.keywords["chosen"].settings.seed
        if seed == seeds.stop:
            raise KeyboardInterrupt
        seeds.append(seed)
        return number, task(graph)

    seeds = Seeds()
    monkeypatch.setattr(parallel, "numbered", numbered)
    return seeds


def test_results_do_not_depend_on_the_workers(communities):
    one, two = (
        hg.fit_many(hg.AHOGE(), communities, seeds=range(3), settings=QUICK, jobs=jobs) for jobs in (1, 2)
    )
    assert weights(one) == weights(two)
    assert weights(one[2:]) == weights([hg.fit(hg.AHOGE(), communities, seed=2, **QUICK)])


def test_runs_come_by_model_then_settings_then_seed():
    options = [{"epochs": 1}, {"epochs": 2}]
    runs = hg.fit_many([hg.MLP(), hg.GCN()], hg.load("karate"), seeds=[7, 8], settings=options, jobs=1)
    got = [(run.model.hops, len(run.history), run.settings.seed) for run in runs]
    assert got == [(hops, epochs, seed) for hops in (0, 2) for epochs in (1, 2) for seed in (7, 8)]


def test_an_interrupted_sweep_trains_only_the_rest(tmp_path, trained, monkeypatch):
    def sweep(**options):
        return hg.fit_many(hg.GCN(), hg.load("karate"), seeds=range(4), settings=QUICK, jobs=1, **options)

    trained.stop = 2
    with pytest.raises(KeyboardInterrupt):
        sweep(resume=tmp_path)
    trained.stop = None
    resumed = sweep(resume=tmp_path)
    assert trained == [0, 1, 2, 3]
    next(tmp_path.iterdir()).write_bytes(b"damaged")
    assert weights(sweep(resume=tmp_path)) == weights(resumed)
    assert len(trained) == 5
    assert weights(sweep()) == weights(resumed)


@pytest.mark.parametrize("change", ["edges", "features", "labels", "model", "settings", "split", "version"])
def test_a_run_is_not_reused_after_a_change(change, tmp_path, trained, monkeypatch):
    def sweep(change=None):
        edges = [(0, 1), (2, 3), (4, 5)] + [(1, 2)] * (change == "edges")
        labels = [0, 0, 1, 1, 0, int(change == "labels")]
        graph = hg.Graph.from_edges(edges, np.eye(6) + (change == "features"), labels)
        split = hg.Split([0, 2], [1, 3], [4] if change == "split" else [4, 5])
        model, options = hg.GCN(4 + (change == "model")), QUICK | {"l2": 0.1 * (change == "settings")}
        hg.fit_many(model, graph, seeds=[0], splits=[split], settings=options, resume=tmp_path)

    sweep()
    sweep()
    assert len(trained) == 1
    if change == "version":
        monkeypatch.setattr(keeping, "library", lambda: b"edited")
    sweep(change)
    assert len(trained) == 2


NOTEBOOK = """
import functools, types
import numpy as np
from hoge_np import ops
SCALE, TABLE = 1.0, np.zeros(5000)
class Settings:
    def __call__(self):
        return self.rate + 0
    def __repr__(self):
        return "Settings"
settings, outer, inner = Settings(), types.ModuleType("outer"), types.ModuleType("inner")
settings.rate, outer.inner, inner.shift, TABLE[2500] = 3, inner, 4, 5
@functools.cache
def cached():
    return 6
def helper(d_out):
    return SCALE * d_out if settings() + outer.inner.shift + TABLE.sum() + cached() else helper(d_out)
def mine(d_out, cache):
    return ops.linear_backward(helper(d_out), cache)
class Mine(hg.MLP):
    def init(self, features, classes, rng):
        return super().init(features, classes, rng)
"""
EDITS = [
    ("1.0", "2.0"), ("SCALE *", "SCALE +"), ("classes, rng)\n", "classes, rng) | {}\n"), ("= 3,", "= 7,"),
    ("rate + 0", "rate + 1"), ("inner, 4", "inner, 7"), ("4, 5", "4, 7"), ("return 6", "return 7"),
]  # fmt: skip


@pytest.mark.parametrize("edit", EDITS)
def test_a_users_own_code_resumes_until_it_changes(edit, tmp_path, trained):
    def sweep(source):
        names = {"hg": hg, "__name__": "__main__"}
        exec(source, names)
        model = names["Mine"](layer_backward=names["mine"])
        (run,) = hg.fit_many(model, hg.load("karate"), seeds=[0], settings=QUICK, resume=tmp_path)
        assert run.model.layer_backward is names["mine"]

    sweep(NOTEBOOK)
    sweep(NOTEBOOK)
    assert len(trained) == 1
    sweep(NOTEBOOK.replace(*edit))
    assert len(trained) == 2


def test_a_run_is_known_again_in_another_process(tmp_path):
    script = f"import hoge_np as hg\n{NOTEBOOK}\nhg.fit_many(Mine(layer_backward=mine), hg.load('karate'), seeds=[0], "
    (tmp_path / "script.py").write_text(script + "settings={'epochs': 2}, resume='kept')")
    for _ in range(2):
        subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True, env=os.environ | PACKAGE)
    assert len(list((tmp_path / "kept").iterdir())) == 1


def test_what_a_model_has_cached_does_not_rename_its_work():
    fresh, used = hg.MixHop(), hg.MixHop()
    assert used.layout and vars(used) != vars(fresh)
    assert keeping.fingerprint(used) == keeping.fingerprint(fresh)
    assert keeping.fingerprint(used) != keeping.fingerprint(hg.MixHop(depth=3))


def test_what_cannot_be_watched_is_not_resumed(tmp_path):
    lock = threading.Lock()
    model = hg.MLP(layer_backward=lambda *_: lock)
    with pytest.raises(hg.HogeError, match="Cannot resume"):
        hg.fit_many(model, hg.load("karate"), seeds=[0], resume=tmp_path)


@pytest.mark.parametrize("settings", [{"seed": 7}, [{}, {"split": 1}]])
def test_settings_cannot_make_every_run_the_same(settings):
    with pytest.raises(hg.HogeError, match=r"give (seed|split)s="):
        hg.fit_many(hg.GCN(), hg.load("karate"), seeds=[1, 2], settings=settings)


@pytest.mark.parametrize("models", ["gcn", ["GCN"], hg.GCN])
def test_a_model_may_be_named(models):
    (run,) = hg.fit_many(models, hg.load("karate"), seeds=[0], settings=QUICK)
    assert type(run.model) is hg.GCN


def test_a_folder_that_cannot_be_written_is_found_before_training(tmp_path, trained):
    (tmp_path / "file").touch()
    with pytest.raises(hg.HogeError, match="not a folder that you can write in"):
        hg.fit_many(hg.GCN(), hg.load("karate"), jobs=1, resume=tmp_path / "file" / "kept")
    assert not trained


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.filterwarnings("ignore")  # Dask's own, about its sockets
def test_a_sweep_survives_a_killed_worker(cluster, communities, tmp_path):
    import psutil

    victim, kept_at_kill = psutil.Process(next(iter(cluster.run(os.getpid).values()))), []

    def kill_midway():
        deadline = time.monotonic() + 60
        while len(list(tmp_path.glob("*.npz"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        victim.kill()
        kept_at_kill.append(len(list(tmp_path.glob("*.npz"))))

    killer = threading.Thread(target=kill_midway)
    killer.start()
    options = {"seeds": range(12), "settings": {"epochs": 25}}
    runs = hg.fit_many(
        hg.MixHop(), communities, scheduler=cluster.scheduler.address, resume=tmp_path, **options
    )
    killer.join()
    assert 2 <= kept_at_kill[0] < 12
    assert weights(runs) == weights(hg.fit_many(hg.MixHop(), communities, jobs=1, **options))


@pytest.mark.filterwarnings("ignore")
def test_each_worker_gets_the_graph_once(cluster):
    def visit(graph):
        graph.visits = getattr(graph, "visits", 0) + 1  # a fresh copy would start again from 1
        return os.getpid(), graph.visits

    results = parallel.spread(
        hg.load("karate"), dict.fromkeys(range(10), visit), -1, cluster.scheduler.address
    )
    visits = {visit for _, visit in results}
    assert len(visits) == 10
    assert os.getpid() not in {pid for pid, _ in visits}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_workers_that_trim_their_memory_are_named_until_the_advice_is_taken(cluster):
    def warned():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            hg.fit_many(
                "gcn", hg.load("karate"), seeds=[0], settings=QUICK, scheduler=cluster.scheduler.address
            )
        return any("MALLOC_MMAP_MAX_=0" in str(warning.message) for warning in caught)

    assert warned()
    cluster.run(lambda: os.environ.update(MALLOC_TRIM_THRESHOLD_="4000000000"))
    assert not warned()


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_of_one_worker_serves_until_that_worker_is_lost(monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    monkeypatch.setattr("hoge_np.sweeps.cluster.SECONDS_WITHOUT_WORKERS", 2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as local:
        karate, address = hg.load("karate"), local.scheduler_address
        assert len(hg.fit_many(hg.GCN(), karate, seeds=range(3), settings=QUICK, scheduler=address)) == 3
        results = parallel.spread(karate, dict.fromkeys(range(100), lambda _: time.sleep(0.5)), -1, address)
        next(results)
        local.scale(0)
        with pytest.raises(hg.HogeError, match="no workers for 2 seconds"):
            list(results)
