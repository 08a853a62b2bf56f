"""Which column of a node table plays which part: splits, leaks, drawings, vectors and text."""

import warnings

import networkx as nx
import numpy as np
import pytest

import hoge_np as hg

N = 60
RNG = np.random.default_rng(0)
Y = RNG.permutation(N) % 3
LABELS, NOISE = np.array(["red", "green", "blue"])[Y], RNG.normal(size=N).round(2)
PARTS = np.array(["train", "Train", "train", "val", "test"] * (N // 5))


@pytest.fixture
def files(write):
    """The arguments for a ring with these node columns."""

    def files(separator=",", **columns):
        columns = {"id": range(N), "noise": NOISE, "label": LABELS} | columns
        rows = [columns, *zip(*columns.values(), strict=True)]
        write("edges.csv", "from,to\n" + "".join(f"{n},{(n + 1) % N}\n" for n in range(N)))
        write("nodes.csv", "".join(separator.join(map(str, row)) + "\n" for row in rows))
        return "--edges", "edges.csv", "--nodes", "nodes.csv"

    return files


def load(**options):
    return hg.load(edges="edges.csv", nodes="nodes.csv", **options)


def with_gap(values):
    return ["", *values[1:]]


@pytest.mark.parametrize(
    "copy", [with_gap(LABELS), with_gap(Y + 5), [v.upper() if n % 2 else v for n, v in enumerate(LABELS)]]
)
def test_a_copy_of_the_label_is_left_out(files, copy):
    files(copy=copy)
    with pytest.warns(UserWarning, match="'copy'"):
        assert load().feature_names == ("noise",)
    with pytest.warns(UserWarning, match="'copy'"):
        assert len(load(feature_columns=["noise", "copy"]).feature_names) > 1


@pytest.mark.parametrize(
    "columns",
    [
        {"is_red": Y == 0, "is_green": Y == 1, "is_blue": Y == 2},
        {"bit0": Y % 2, "bit1": Y // 2},
        {"town": [f"t{y}{n % 2}" for n, y in enumerate(Y)]},
        {"onehot": [f'"{list(map(int, row))}"' for row in np.eye(3)[Y]]},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_other_leaks_are_named_and_the_advice_removes_them(files, columns, cli, info):
    arguments = files(**columns)
    err = cli("info", *arguments)[2]
    assert all(f"'{name}" in err for name in columns) and "noise" not in err
    assert info(*arguments, *err[err.index("--ignore-columns") :].rstrip(".\n").split())["features"] == 1


def test_a_leak_in_an_array_is_found_and_an_honest_feature_is_not():
    rng = np.random.default_rng(0)
    y, edges = rng.integers(2, size=400), np.array([[0], [1]])
    nearly = np.where(np.arange(400) < 6, 1 - y, y)
    for leak in (y + rng.normal(size=400) / 50, nearly):
        with pytest.warns(UserWarning, match="from 'feature 1'.*take it out"):
            hg.load(edges, features=np.column_stack([rng.normal(size=400), leak]), labels=y)
    honest = np.column_stack([y + rng.normal(size=400) / 2, np.where(np.arange(400) < 50, 1 - y, y)])
    assert hg.load(edges, features=honest, labels=y).n_features == 2


@pytest.mark.parametrize("own_split", [True, False])
def test_shuffling_the_test_labels_changes_no_feature(files, own_split):
    columns = {"copy": with_gap(LABELS)} | ({"code": Y, "split": PARTS} if own_split else {})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        files(**columns)
        before, labels = load(), LABELS.copy()
        test = before.split().test
        labels[test] = np.roll(labels[test], 1)
        files(**columns, label=labels)
        after = load()
    assert (labels != LABELS).sum() > 3
    assert before.feature_names == after.feature_names == ("noise",)


@pytest.mark.parametrize(
    "columns",
    [
        {"fold": PARTS},
        {
            "train_mask": np.char.lower(PARTS) == "train",
            "val_mask": 1 * (PARTS == "val"),
            "test_mask": PARTS == "test",
        },
    ],
)
def test_the_users_own_split(files, columns):
    files(**columns, label=with_gap(LABELS))
    graph = load()
    assert graph.feature_names == ("noise",)
    assert [len(part) for part in graph.split()] == [35, 12, 12]
    assert graph.split().test.tolist() == list(range(4, N, 5))
    assert (load(split_column="none").splits, load(split_column="none").feature_names) == ((), ("noise",))


def test_a_misspelt_part_does_not_make_the_split_a_feature(files):
    files(fold=["trian", *PARTS[1:]])
    with pytest.warns(UserWarning, match="'trian' are in no part"):
        graph = load()
    assert (graph.feature_names, len(graph.split().train)) == (("noise",), 35)


def test_choosing_a_split(files, answered):
    files(a=PARTS, b=PARTS[::-1], c=["first", "second"] * 30)
    assert len(answered(edges="edges.csv", nodes="nodes.csv").splits) == 2
    assert load(split_column="b").split().test[0] == 0
    graph = load(split=([1, 2, 3], ["4"], np.array([10])))
    assert [graph.ids[part].tolist() for part in graph.split()] == [["1", "2", "3"], ["4"], ["10"]]
    for options, message in [
        ({"split_column": "c"}, "which value of 'c'"),
        ({"split_column": "d"}, "column 'd'"),
        ({"split": ([1], [2], [99])}, "99"),
        ({"split": ([1], [2], [1])}, "more than one set"),
    ]:
        with pytest.raises(hg.HogeError, match=message):
            load(**options)


def test_a_class_that_means_no_label(files, follow, info):
    facts = follow(*files(label=["Unknown"] * 4 + list(LABELS[4:])), reading="means no label")
    assert (facts["classes"], facts["unlabelled"]) == (3, 4)
    assert info(*files(label=[-1, *Y[1:]]))["unlabelled"] == 1
    assert load(unlabelled=[-1, 2.0]).classes.tolist() == [0, 1]


def test_drawing_attributes_are_used_only_if_asked_for():
    graph = nx.cycle_graph(N)
    for n in graph:
        graph.nodes[n].update(x=NOISE[n], y=n % 3, r=int(Y[n]), g=1, b=2, size=10, name=9000 + 7 * n)
    assert (hg.load(graph).n_features, hg.load(graph).n_classes) == (0, 0)
    asked = hg.load(graph, label_column="y", feature_columns="x")
    assert (asked.feature_names, asked.n_classes) == (("x",), 3)
    for n in graph:  # as PyTorch Geometric has them
        graph.nodes[n].clear()
        graph.nodes[n].update(x=[NOISE[n], 1], y=int(Y[n]))
    assert (hg.load(graph).feature_names, hg.load(graph).n_classes) == (("x[0]", "x[1]"), 3)


def test_colours_in_a_table_are_not_features(files):
    files(paint=np.array(["#ff0000", "#00ff00", "#0000ff"])[Y])
    assert load().feature_names == ("noise",)


def test_vectors_dates_and_cells_of_several_lines(files):
    files(
        feat=[f'"{x}, 1, {n}"' for n, x in enumerate(NOISE)],
        joined=[f"{n % 28 + 1:02}.0{n % 3 + 1}.2021" for n in range(N)],
        bio=[f'"line {n}\n# not a comment, this\n\n#nor this"' for n in range(N)],
        member=[True, False] * 30,
    )
    graph = load()
    assert graph.feature_names == ("noise", "feat[0]", "feat[1]", "feat[2]", "member")
    assert graph.features[:, 3].tolist() == list(range(N))


def test_a_point_in_a_semicolon_file(files, follow, info):
    assert follow(*files(";", income=["950", "1.200"] * 30))["features"] == 1
    assert info(*files(";", income=["950", "1200", "1.2000", "3"] * 15))["features"] == 2


def test_rs_row_names(files, write):
    files()
    write(
        "nodes.csv",
        '"id" "side" "year"\n' + "".join(f'"{n + 1}" {n} "s{n % 2}" {7 + Y[n]}\n' for n in range(N)),
    )
    assert (load(label_column="year").labels == Y).all()


def test_labels_may_repeat_a_node_whose_other_columns_differ(files, write, info):
    files()
    labels = write(
        "y.csv", "id,views,label\n" + "".join(f"{n % N},{n},{LABELS[n % N]}\n" for n in range(N + 1))
    )
    assert info("edges.csv", "--labels", labels, "--label-column", "label")["classes"] == 3


def test_tables_without_ids(files, write, follow):
    files()
    x, y = write("x.csv", "".join(f"{v},0.5\n" for v in NOISE)), write("y.csv", "".join(f"{v}\n" for v in Y))
    assert follow("edges.csv", "--features", x, "--labels", y)["features"] == 2
    graph = hg.load("edges.csv", features=x, labels=y, id_column="none")
    assert (graph.labels == Y).all() and (graph.features[:, 0] == NOISE).all()


def test_a_split_that_overlaps_names_its_file_and_a_way_on(write, follow, cli):
    edges = write("e.csv", "from,to\na,b\nb,c\nc,d\n")
    nodes = write("n.csv", "id,label,train_mask,val_mask\na,x,1,1\nb,x,1,0\nc,y,0,1\nd,y,1,0\n")
    assert "n.csv: Node a is in more than one set" in cli("info", "--edges", edges, "--nodes", nodes)[2]
    assert follow("--edges", edges, "--nodes", nodes)["nodes"] == 4


@pytest.mark.filterwarnings("ignore:the label can be read")
def test_a_near_copy_that_only_the_training_nodes_have_stays_in(files):
    files()
    rows = load().split().train[:25]
    guesses = np.where(np.isin(range(N), rows), LABELS, "")
    guesses[rows[0]] = "teal"
    files(guess=guesses)
    assert "guess=teal" in load().feature_names
