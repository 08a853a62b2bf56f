import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hoge_np as hg
from hoge_np.files import write_file, write_files
from hoge_np.training import saving

KEPT = Path(__file__).parent / "saved"
EDGES = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]
X = np.array([[1, 50], [2, 40], [3, 45], [7, 10], [8, 20], [9, 15]])


def small_graph(x=X, names=("size", "age"), **options):
    return hg.Graph.from_edges(EDGES, x, list("bbbaaé"), feature_names=names, **options)


@pytest.mark.parametrize(
    "model",
    [
        hg.MLP(3),
        hg.GCN(3),
        hg.MixHop(((2, 0, 1),), groups=(0, 2, 1)),
        hg.NGCN(3, head="dense"),
        hg.GraphGRU(3),
        hg.AHOGE(3),
        hg.LabelPropagation(),
        hg.APPNP(3, learn=True),
        hg.GRAND(3),
        hg.DeepMixHop(3, 2, (0, 1)),
        hg.GAT(3, 2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_run_comes_back_whole(model, tmp_path):
    run = hg.fit(model, small_graph(), epochs=np.int64(5))
    run.save(tmp_path / "model")
    again = hg.load_run(tmp_path / "model")
    for field in ("model", "settings", "history", "best_epoch", "tuned", "scores", "sources", "held_out"):
        assert getattr(again, field) == getattr(run, field)
    assert again.classes.tolist() == ["a", "b", "é"]
    assert_array_equal(again.probabilities(small_graph()), run.probabilities(small_graph()))
    grown = hg.Graph.from_edges(
        [*EDGES, (5, 6)], [*X, [8, 12]], [*"bbbaaé", None], feature_names=("size", "age")
    )
    assert_allclose(again.probabilities(grown).sum(axis=1), np.ones(7), atol=1e-6)


@pytest.mark.parametrize("version", range(1, saving.FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["ahoge", "mixhop", "weighted"])
def test_a_file_of_every_format_version_still_opens(name, version):
    """These files are never regenerated. A new format version adds files beside them."""
    run = hg.load_run(KEPT / f"format-{version}-{name}.npz")
    expected = json.loads((KEPT / f"format-{version}-{name}.json").read_text())
    weights = [0.01, 0.02, 0.05, 0.01, 0.03] if name == "weighted" else None
    assert_allclose(run.probabilities(small_graph(weights=weights)), expected, atol=1e-5)
    assert (run.inputs.columns, len(run.history), run.classes.tolist()) == (
        ("size", "age"),
        20,
        ["a", "b", "é"],
    )


def test_newer_and_damaged_files_are_told_apart(tmp_path, monkeypatch):
    run = hg.fit(hg.GCN(), small_graph(), epochs=1)
    with monkeypatch.context() as patch:
        patch.setattr(saving, "FORMAT_VERSION", 99)
        run.save(tmp_path / "newer.npz")
    with pytest.raises(hg.HogeError, match="format version 99.*Upgrade"):
        hg.load_run(tmp_path / "newer.npz")
    del run.params["W1"]
    run.save(tmp_path / "damaged.npz")
    with pytest.raises(hg.HogeError, match="damaged"):
        hg.load_run(tmp_path / "damaged.npz")
    (tmp_path / "table.csv").write_text("a,b\n")
    with pytest.raises(hg.HogeError, match="not a run saved") as caught:
        hg.load_run(tmp_path / "table.csv")
    assert "pickle" not in str(caught.value).replace(str(tmp_path), "")


def test_a_file_is_never_lost(tmp_path, monkeypatch):
    def interrupted(draft, content):
        draft.write_text("half")
        raise KeyboardInterrupt

    path = tmp_path / "model.npz"
    path.write_text("precious")
    with pytest.raises(hg.HogeError, match="already exists"):
        hg.fit(hg.GCN(), small_graph(), epochs=1).save(path)
    monkeypatch.setattr(type(path), "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_file(path, b"whole", overwrite=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.npz", "precious")]


def test_a_grown_graph_is_normalised_afresh():
    model, params = hg.GCN(depth=1), {"W0": np.ones((1, 1))}
    for edges, x, expected in [
        ([(0, 1)], [2, 4], [3, 3]),
        ([(0, 1), (1, 2)], [2, 4, 0], [2.633, 2.150, 1.633]),
    ]:
        graph = hg.Graph.from_edges(edges, x)
        assert_allclose(model.forward(params, graph.features, [graph.a_hat])[0].ravel(), expected, atol=1e-3)


def test_new_nodes_are_scaled_as_in_training_and_columns_matched_by_name():
    run = hg.fit(hg.MixHop(), small_graph(), epochs=20)
    x = np.vstack([X, [1000, 1000]])
    grown = hg.Graph.from_edges(
        EDGES, np.column_stack([x[:, ::-1], x]), feature_names=["age", "size", "new", "newer"]
    )
    assert_allclose(run.probabilities(grown)[:6], run.probabilities(small_graph()), atol=1e-6)


@pytest.mark.parametrize(
    ("trained_on", "given", "message"),
    [
        (small_graph(), small_graph(names=("size", "height")), "lacks 1 .* 'age'"),
        (small_graph(), small_graph(X[:, :1], None), "2 features, and this graph has 1"),
        (small_graph(), small_graph(None, None), "has none"),
        (small_graph(), small_graph(directed=True), "undirected"),
        (small_graph(None, None), hg.Graph.from_edges([*EDGES, (5, 6)]), "trained without features"),
    ],
)
def test_a_graph_that_does_not_fit_is_refused(trained_on, given, message):
    with pytest.raises(hg.HogeError, match=message):
        hg.fit(hg.GCN(), trained_on, epochs=1).predict(given)


def test_a_run_of_version_1_that_took_ids_for_a_feature_says_how_to_go_on():
    frame = pytest.importorskip("pandas").DataFrame({"id": range(6), "size": X[:, 0], "age": X[:, 1]})
    edge_index, trained_on = np.array(EDGES).T, small_graph(frame.to_numpy(), None)
    run = hg.fit(hg.GCN(), trained_on, epochs=1)
    run = replace(run, inputs=run.inputs._replace(means=None, listed=None, plan=None))
    with pytest.raises(hg.HogeError, match=r"3 features, and this graph has 2\. .*\.to_numpy\(\)"):
        run.predict(hg.load(edge_index, features=frame))
    advised = hg.load(edge_index, features=frame.to_numpy())
    assert_allclose(run.probabilities(advised), run.probabilities(trained_on), atol=1e-6)


def test_a_gat_saved_without_biases_opens_with_zeros(tmp_path):
    graph = hg.load("karate")
    run = hg.fit(hg.GAT(), graph, epochs=3)
    for name in "b0", "b1":
        run.params[name] = 0 * run.params[name]
    run.save(tmp_path / "new.npz")
    with np.load(tmp_path / "new.npz") as arrays:
        np.savez(
            tmp_path / "old.npz", **{key: arrays[key] for key in arrays if not key.startswith("params/b")}
        )
    assert np.array_equal(hg.load_run(tmp_path / "old.npz").probabilities(graph), run.probabilities(graph))


def test_several_files_are_replaced_together_or_not_at_all(tmp_path, monkeypatch):
    def until_the_disk_is_full(draft, content):
        if "key" in draft.name:
            raise OSError(28, "No space left on device")
        draft.write_text("new")

    paths = [tmp_path / "sheet.html", tmp_path / "key.html"]
    write_files(dict.fromkeys(paths, "old"))
    monkeypatch.setattr(type(tmp_path), "write_bytes", until_the_disk_is_full)
    with pytest.raises(hg.HogeError, match="key.html: No space"):
        write_files(dict.fromkeys(paths, "new"), overwrite=True)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")
