"""A new graph is encoded as the training graph was, whatever its other rows hold."""

import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hoge_np as hg

IDS = ["@ash", "東京", *(f"n{n}" for n in range(2, 40))]
FILES = {"edges": "edges.csv", "nodes": "nodes.csv"}
FLAGS = ["--edges", "edges.csv", "--nodes", "nodes.csv"]


@pytest.fixture
def run(write):
    """Trained on a ring in which the mean of x is 19.5, and saved and opened again."""
    write("edges.csv", "from,to,weight\n" + "".join(f"{IDS[n - 1]},{IDS[n]},2\n" for n in range(40)))
    rows = [f"{IDS[n]},{n},{'uvw'[n % 3]},{'ab'[n // 20]}\n" for n in range(40)]
    write("nodes.csv", "id,x,town,label\n" + "".join(rows))
    hg.fit(hg.GCN(), hg.load(**FILES), epochs=10).save("model.npz")
    return hg.load_run("model.npz")


def new_nodes(write, *rows):
    """Nodes p0, p1, … that know only themselves."""
    write("edges.csv", "from,to\n" + "".join(f"p{n},p{n}\n" for n in range(len(rows))))
    write("nodes.csv", "id,x,town\n" + "".join(f"p{n},{row}\n" for n, row in enumerate(rows)))


@pytest.mark.filterwarnings("ignore:.*missing value")
@pytest.mark.parametrize(
    ("like", "others"),
    [(True, []), (True, ["1000,v"]), (True, ["-7,u", ",w"]), (False, ["-7,u", "3,u", ",w"])],
)
def test_a_gap_gets_the_training_mean_whatever_the_other_rows(run, write, like, others):
    new_nodes(write, "19.5,u")
    expected = run.probabilities(hg.load(**FILES, like=run))[0]
    new_nodes(write, ",U", *others)
    graph = hg.load(**FILES, like=run) if like else hg.load(**FILES, label_column="none")
    assert_allclose(run.probabilities(graph)[0], expected, rtol=1e-6)


def test_new_categories_get_one_warning(run, write, cli):
    new_nodes(write, "1,leeds", "2,york")
    status, _, err = cli("predict", "model.npz", *FLAGS)
    assert (status, err.count("Warning: 2 of the features, such as 'town=leeds', are new")) == (0, 1)


def test_too_few_rows_to_show_a_category_need_the_runs_plan(run, write):
    new_nodes(write, "1,u", "2,v")
    with pytest.raises(hg.HogeError, match="like=run"):
        run.predict(hg.load(**FILES, label_column="none"))
    assert len(run.predict(hg.load(**FILES, like=run))) == 2


def test_a_huge_value_is_named(run, write, cli):
    new_nodes(write, "1,u", "1e40,v")
    status, _, err = cli("predict", "model.npz", *FLAGS)
    assert (status, "'x' of node p1 is 1e+40" in err) == (2, True)


def test_weights_that_training_did_not_use_are_refused(run, cli):
    status, _, err = cli("predict", "model.npz", *FLAGS, "--weighted")
    assert (status, "without --weighted" in err) == (2, True)


def test_predictions_go_back_in_as_labels(run, cli, info):
    assert cli("predict", "model.npz", *FLAGS, "--out", "predictions.csv")[0] == 0
    facts = info("edges.csv", "--labels", "predictions.csv")
    assert (facts["nodes"], facts["unlabelled"]) == (40, 0)


def test_a_pipe_gets_utf8_whatever_the_console(run):
    command = [sys.executable, "-m", "hoge_np", "predict", "model.npz", *FLAGS]
    path = os.path.dirname(hg.__path__[0])
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": path}
    )
    assert "東京" in [row[0] for row in csv.reader(done.stdout.decode().splitlines())]


@pytest.mark.parametrize("name", ["x.json", "x.csv"])
def test_a_listed_feature_that_training_never_saw_is_dropped(write, name):
    def graph(lists):
        rows = "".join(f"{node},w{word}\n" for node, words in lists.items() for word in words)
        features = write(name, json.dumps(lists) if name == "x.json" else "node,word\n" + rows)
        return hg.load(
            write("e.txt", "1 2\n3 4\n"), features=features, labels=dict(zip("1234", "aabb", strict=True))
        )

    lists = {"1": [0], "2": [0, 1], "3": [2], "4": [2]}
    run = hg.fit(hg.GCN(), graph(lists), epochs=5)
    with pytest.warns(UserWarning, match="new to the model, and were dropped"):
        assert_allclose(run.probabilities(graph(lists | {"4": [2, 9]})), run.probabilities(graph(lists)))


@pytest.mark.parametrize(
    "build",
    [
        lambda x, y: hg.Graph(np.eye(30), x, y),
        lambda x, y: hg.load(np.array([[0], [1]]), features=x, labels=y),
    ],
)
def test_a_frames_columns_are_matched_by_name(build):
    frame = pytest.importorskip("pandas").DataFrame(
        np.random.default_rng(0).normal(size=(30, 3)), columns=list("pqr")
    )
    labels = np.arange(30).reshape(30, 1) % 2
    run = hg.fit(hg.GCN(), build(frame, labels), epochs=5)
    assert_allclose(
        run.probabilities(build(frame[list("rpq")], labels)), run.probabilities(build(frame, labels))
    )


@pytest.mark.filterwarnings("ignore:.*missing value")
def test_a_gap_gets_the_training_mean_of_a_model_trained_on_arrays(write):
    numbers = np.arange(40)
    ring = np.column_stack([numbers, np.roll(numbers, 1)])
    graph = hg.Graph.from_edges(ring, np.column_stack([numbers + 0.5, numbers % 7]), numbers // 20)
    run = hg.fit(hg.MLP(), graph, epochs=10)
    features = write("new.csv", "0,20,1.5\n1,,1.5\n2,900,2.5\n")
    probabilities = run.probabilities(hg.load(edges=[("0", "1"), ("1", "2")], features=features, like=run))
    assert_allclose(probabilities[1], probabilities[0], rtol=1e-6)


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


RING = [(n, (n + 1) % 25, 1 + n % 3, 1 + n % 7) for n in range(40)]
SETTLED = {
    "ends": ("citing,cited,a,b", {"source_column": "cited", "target_column": "citing", "format": "edges"}),
    "ends by number": ("", {"source_column": 2, "target_column": 1, "format": "edges"}),
    "weights": ("source,target,weight,calls", {"weight_column": "calls"}),
    "two kinds": ("host,client,a,b", {"format": "two-mode", "source_column": 1, "target_column": 2}),
}


@pytest.mark.parametrize(("header", "options"), SETTLED.values(), ids=SETTLED)
def test_edges_are_read_again_as_training_read_them(write, header, options):
    edges = write("e.csv", table(header, RING))
    labels = {node: row % 2 for row, node in enumerate(hg.load(edges=edges, **options).ids)}
    graph = hg.load(edges=edges, labels=labels, directed=True, **options)
    hg.fit(hg.GCN(), graph, epochs=2).save("model.npz")
    again = hg.load(edges=edges, like=hg.load_run("model.npz"))
    assert again.ids.tolist() == graph.ids.tolist() and (again.adjacency != graph.adjacency).nnz == 0


def test_remembered_columns_follow_their_names_and_give_way_to_the_users(write):
    nodes = write("n.csv", "id,member,label\n" + "".join(f"{39 - n},{n},{n % 2}\n" for n in range(40)))
    edges = write("e.csv", "caller,called\n" + "".join(f"{a},{b}\n" for a, b, *_ in RING))
    options = {
        "nodes": nodes,
        "id_column": "member",
        "feature_columns": "id",
        "directed": True,
        "format": "edges",
    }
    graph = hg.load(edges=edges, **options)
    run = hg.fit(hg.GCN(), graph, epochs=2)
    turned = write("e.csv", "called,caller\n" + "".join(f"{b},{a}\n" for a, b, *_ in RING))
    assert_allclose(run.probabilities(hg.load(edges=turned, nodes=nodes, like=run)), run.probabilities(graph))
    named = hg.load(edges=turned, nodes=nodes, like=run, source_column=1, target_column=2, format="edges")
    assert (named.adjacency != graph.adjacency.T).nnz == 0


def test_a_word_in_a_column_of_numbers_is_named_without_advice_to_drop_it(run, write, cli):
    for rows in ["many,u", "1,v"], ["many,u", *["1,v"] * 9]:
        new_nodes(write, *rows)
        status, _, err = cli("predict", "model.npz", *FLAGS)
        assert status == 2 and "line 2, 'x'" in err and "'many'" in err and "--ignore-columns" not in err


FORGOTTEN = {
    "source_column": ("a,b,c", "", {"source_column": "b", "target_column": "a", "format": "edges"}),
    "weight_column": ("source,target,calls,x", "source,target,n,weight", {"weight_column": "calls"}),
}


@pytest.mark.parametrize(("flag", "case"), FORGOTTEN.items(), ids=FORGOTTEN)
def test_a_plan_that_does_not_fit_the_new_file_is_asked_about(write, flag, case):
    before, after, options = case
    rows, labels = [row[: 3 + ("weight_column" in options)] for row in RING], {n: n % 2 for n in range(40)}
    run = hg.fit(hg.GCN(), hg.load(write("a.csv", table(before, rows)), labels=labels, **options), epochs=2)
    with pytest.raises(hg.HogeError, match=flag):
        hg.load(write("b.csv", table(after, rows)), like=run)
    hg.load(write("plain.csv", table("source,target,weight", [row[:3] for row in RING])), like=run)


def test_row_numbers_as_ids_are_remembered(write):
    edges = write("e.csv", table("from,to", [row[:2] for row in RING]))
    nodes = write("n.csv", table("id,x,label", [(39 - n, n + 0.5, n % 2) for n in range(40)]))
    run = hg.fit(hg.GCN(), hg.load(edges, nodes=nodes, id_column="none"), epochs=2)
    assert hg.load(edges, nodes=nodes, like=run).features[0, 0] == 0.5


def test_an_unfamiliar_header_is_remembered_in_any_letter_case(write):
    pairs, labels = [(f"p{a}", f"p{b}") for a, b, *_ in RING], {f"p{n}": n % 2 for n in range(40)}
    graph = hg.load(write("a.csv", table("buyer,seller", pairs)), labels=labels, directed=True)
    turned = write("b.csv", table("Seller,Buyer", [pair[::-1] for pair in pairs]))
    assert (hg.load(turned, like=hg.fit(hg.GCN(), graph, epochs=2)).adjacency != graph.adjacency).nnz == 0


def test_a_table_without_a_header_may_lose_only_its_last_columns(write):
    edges = write("e.csv", table("from,to", [row[:2] for row in RING]))
    rows = [(n, n + 0.5, n % 2, n / 7, n / 3) for n in range(40)]
    nodes, shorter = write("a.csv", table("", rows)), write("b.csv", table("", [row[:4] for row in rows]))
    first = hg.fit(hg.GCN(), hg.load(edges, nodes=nodes, label_column=3, feature_columns=2), epochs=2)
    hg.load(edges, nodes=shorter, like=first)
    later = hg.fit(hg.GCN(), hg.load(edges, nodes=nodes, label_column=3, ignore_columns=5), epochs=2)
    with pytest.raises(hg.HogeError, match="4 columns, where training's had 5"):
        hg.load(edges, nodes=shorter, like=later)


def test_a_gap_among_new_ids_is_asked_about_unless_training_took_ids_as_written(write):
    rows, labels = [(f"p{a}", f"p{b}") for a, b, *_ in RING], {f"p{n}": n % 2 for n in range(40)}
    old, new = write("a.csv", table("from,to", rows)), write("b.csv", table("from,to", [*rows, ("p1", "NA")]))
    plain, written = (
        hg.fit(hg.GCN(), hg.load(old, labels=labels, format=f), epochs=1) for f in (None, "edges")
    )
    with pytest.raises(hg.HogeError, match="'NA' may mean no node"):
        hg.load(new, like=plain)
    assert "NA" in hg.load(new, like=written).ids


@pytest.mark.filterwarnings("ignore:.*missing value", "ignore:.*only the edge list knows")
def test_the_training_mean_leaves_out_gaps_and_nodes_that_the_table_lacks(write):
    edges = write("e.csv", table("from,to", [row[:2] for row in RING]))
    nodes = write("n.csv", table("id,x,label", [(n, n + 0.5 if n else "", n % 2) for n in range(30)]))
    assert hg.fit(hg.GCN(), hg.load(edges, nodes=nodes), epochs=1).inputs.means == [15.5]
