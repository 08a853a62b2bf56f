"""pandas and dicts: matched by index, and read as files are."""

import networkx as nx
import numpy as np
import pytest

import hoge_np as hg
from hoge_np.data.table import Table

pd = pytest.importorskip("pandas")
EDGES = pd.DataFrame({"source": list("cabd"), "target": list("abda"), "weight": [1.5, 2, 3, 4]})
NODES = pd.DataFrame(
    {"id": list("dcba"), "age": [4.5, 3, 2, 1], "town": list("uvvu"), "label": ["x", "x", None, "y"]}
)
INDEXED = NODES.set_index("id")


def facts(graph):
    names = [str(graph.classes[label]) if label >= 0 else None for label in graph.labels]
    return dict(zip(graph.ids.tolist(), zip(names, graph.features[:, 0].tolist(), strict=True), strict=True))


RIGHT = {"a": ("y", 1), "b": (None, 2), "c": ("x", 3), "d": ("x", 4.5)}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", None])
@pytest.mark.parametrize(
    "nodes", [NODES, INDEXED, INDEXED.rename_axis(None)], ids=["column", "index", "unnamed"]
)
def test_frames_and_their_files_give_one_graph(ending, nodes, tmp_path):
    tables = {"edges": EDGES, "nodes": nodes}
    for role, frame in list(tables.items()) if ending else ():
        tables[role] = tmp_path / f"{role}.{ending}"
        getattr(frame, {"xlsx": "to_excel"}.get(ending, f"to_{ending}"))(tables[role])
    graph = hg.load(**tables, weighted=True)
    assert (facts(graph), graph.feature_names) == (RIGHT, ("age", "town=u", "town=v"))
    assert graph.adjacency[0, 2] == 1.5


def test_a_row_of_totals_in_a_parquet_file_is_no_node(tmp_path):
    pd.concat([NODES, pd.DataFrame({"id": ["Total"]})], ignore_index=True).to_parquet(tmp_path / "n.parquet")
    with pytest.warns(UserWarning, match="row of totals"):
        assert facts(hg.load(edges=EDGES, nodes=tmp_path / "n.parquet")) == RIGHT


def test_a_workbook_gives_each_role_its_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    for names in (["Nodes", "Edges"], ["people", "Edges"]):
        with pd.ExcelWriter(path) as book:
            NODES.to_excel(book, sheet_name=names[0], index=False, startrow=2)
            EDGES.to_excel(book, sheet_name=names[1], index=False)
        if names[0] == "Nodes":
            assert facts(hg.load(edges=path, nodes=path)) == RIGHT
    with pytest.warns(UserWarning, match="call it 'nodes'"):
        hg.load(edges=path, nodes=path)


@pytest.mark.parametrize("source", [nx.from_pandas_edgelist(EDGES), EDGES, EDGES.to_numpy()[:, :2].tolist()])
@pytest.mark.parametrize(
    "labels", [INDEXED["label"], INDEXED[["label"]], INDEXED["label"].dropna().to_dict()]
)
def test_labels_and_features_are_matched_by_index(source, labels):
    graph = hg.load(source, labels=labels, features=INDEXED[["age"]])
    assert (facts(graph), graph.feature_names) == (RIGHT, ("age",))


def test_a_graph_matches_by_index_too():
    graph = hg.Graph(np.eye(4), INDEXED[["age"]], INDEXED["label"].iloc[::-1], ids=list("bacd"))
    assert (facts(graph), graph.feature_names) == (RIGHT, ("age",))
    without_ids = hg.Graph(np.eye(4), INDEXED[["age"]], INDEXED["label"].iloc[::-1])
    assert facts(without_ids) == dict(enumerate(map(RIGHT.get, "dcba")))
    assert facts(hg.Graph(np.eye(4), NODES[["age"]], NODES["label"], ids=NODES["id"])) == RIGHT
    assert hg.Graph.from_edges([(0, 2)], labels={2: "x", 0: "y"}).labels.tolist() == [1, -1, 0]
    with pytest.raises(hg.HogeError, match="to_numpy"):
        hg.Graph(np.eye(4), labels=INDEXED["label"], ids=list("wxyz"))
    assert hg.Graph(np.eye(4), labels=INDEXED["label"].to_numpy(), ids=list("wxyz")).n_classes == 2


def test_numbered_nodes_in_another_order():
    graph, labels = nx.Graph([(2, 0), (0, 1)]), pd.Series(["zero", "one", "two"])
    features = pd.DataFrame({"x": [0.5, 1, 2]}, [1, 2, 0])
    with pytest.raises(hg.HogeError, match="may only number the rows"):
        hg.load(graph, labels=labels, features=features)
    settled = hg.load(graph, labels=labels.rename_axis("id"), features=features.rename_axis("id"))
    assert facts(settled) == {2: ("two", 1), 0: ("zero", 2), 1: ("one", 0.5)}


def test_an_index_that_only_counts_rows_leaves_the_order_to_decide():
    graph = hg.load(nx.path_graph("dcba"), labels=NODES["label"], features=NODES[["age"]])
    assert facts(graph) == RIGHT and "in order" in " ".join(graph.notes)
    graph = hg.load(np.array([[0, 2], [1, 3]]), labels=INDEXED["label"], features=INDEXED[["age"]][::-1])
    assert facts(graph) == dict(enumerate(RIGHT.values()))


def test_whole_floats_are_ids_and_a_gap_is_named():
    edges = pd.DataFrame({"from": [1, 2, 3], "to": [2, 3, np.nan]})
    assert hg.load(edges=edges.dropna()).ids.tolist() == ["1", "2", "3"]
    with pytest.raises(hg.HogeError, match="row 2, 'to': '' is no node"):
        hg.load(edges=edges)


def test_an_adjacency_frame():
    frame = nx.to_pandas_adjacency(nx.path_graph("abc"))
    assert hg.load(frame).edges.tolist() == [[0, 1], [1, 2]]


def test_a_graph_keeps_the_names_of_an_adjacency_frame():
    frame = nx.to_pandas_adjacency(nx.path_graph(3)).loc[[1, 2, 0], [2, 0, 1]]
    graph = hg.Graph(frame, labels=pd.Series(["end", "middle", "end"]).rename_axis("id")[::-1])
    assert graph.homophily == 0 and graph.n_edges == 2 and not graph.adjacency.diagonal().any()
    named = nx.to_pandas_adjacency(nx.path_graph("abc"))
    assert hg.Graph(named, ids=list("bac")).edges.tolist() == [[0, 1], [0, 2]]


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_ids_in_the_first_column_beat_an_index_that_counts_rows(first, answered):
    nodes = pd.DataFrame(
        {"member": np.array([2, 0, 3, 1]) + first, "x": [2.5, 0.5, 3.5, 1.5], "y": list("abba")}
    )
    given = {"edges": np.array([(0, 1), (1, 2), (2, 3)]) + first, "nodes": nodes}
    graph = (
        hg.load(**given) if first else answered(**given, reading="member")
    )  # from 0, either may be the ids
    assert graph.features[:, 0].tolist() == [0.5, 1.5, 2.5, 3.5]


def test_rows_of_edges_may_bring_weights():
    assert hg.load(edges=[("a", "b", 1.5), ("b", "c", 2)], weighted=True).adjacency.sum() == 7


def test_text_ids_in_from_edges_point_to_load():
    with pytest.raises(hg.HogeError, match=r"load\(edges=pairs"):
        hg.Graph.from_edges([("a", "b"), ("b", "c")])
    assert hg.load(
        edges=[("a", "b"), ("b", "c")], labels={"c": "y", "a": "x", "b": None}
    ).labels.tolist() == [0, -1, 1]


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.path_graph(9), nx.balanced_tree(2, 3)], ids=str)
def test_a_crosstab_stops_until_both_sides_name_the_same_nodes(graph, saved, tmp_path):
    edges = nx.to_pandas_edgelist(graph)
    table = pd.crosstab(edges.source, edges.target)
    table.to_csv(tmp_path / "crosstab.csv")
    with pytest.raises(hg.HogeError, match="Give both the same names"):
        hg.load(edges=tmp_path / "crosstab.csv" if saved else table, format="matrix")
    table = table.reindex(index=graph, columns=graph, fill_value=0)
    table.to_csv(tmp_path / "crosstab.csv")
    read = hg.load(edges=tmp_path / "crosstab.csv" if saved else table, format="matrix")
    pairs = {
        frozenset(map(int, read.ids[list(pair)])) for pair in zip(*read.adjacency.nonzero(), strict=True)
    }
    assert pairs == set(map(frozenset, graph.edges))


def test_frames_that_are_not_one_edge_to_a_row_are_not_misread():
    edges = nx.to_pandas_edgelist(nx.karate_club_graph())[["source", "target"]]
    for turned in edges.T, edges.T.astype(str):
        with pytest.raises(hg.HogeError, match="which columns hold"):
            hg.load(edges=turned)
    grouped = edges.groupby("source").target.agg(list).reset_index()
    with pytest.raises(hg.HogeError, match="format='adjacency-list'"):
        hg.load(edges=grouped)
    read = hg.load(edges=grouped, format="adjacency-list")
    assert (read.n_nodes, read.n_edges) == (34, 78)


@pytest.mark.parametrize("source", [nx.from_pandas_edgelist(EDGES), EDGES], ids=["networkx", "frame"])
@pytest.mark.parametrize("labels", [NODES["label"], NODES["label"].dropna()[::-1]], ids=["whole", "part"])
def test_labels_cut_from_the_frame_of_features_stay_with_their_rows(source, labels):
    graph = hg.load(source, nodes=NODES[["id", "age"]], labels=labels)
    assert facts(graph) == RIGHT and "in order" not in " ".join(graph.notes)


def test_an_index_that_could_hold_ids_or_rows_stops_and_both_ways_on_work():
    edges, nodes = [("0", "1"), ("1", "2"), ("2", "3")], NODES.assign(id=[3, 2, 1, 0])
    for features, labels in (nodes[["id", "age"]], nodes["label"]), (nodes[["age"]], nodes[["id", "label"]]):
        with pytest.raises(hg.HogeError, match="node ids, or the rows"):
            hg.load(edges=edges, features=features, labels=labels)
    indexed, right = nodes.set_index("id"), dict(zip("0123", RIGHT.values(), strict=True))
    assert facts(hg.load(edges=edges, features=indexed[["age"]], labels=indexed["label"])) == right
    by_id = pd.Series(["y", None, "x", "x"]).rename_axis("id")
    assert facts(hg.load(edges=edges, features=nodes[["id", "age"]], labels=by_id)) == right


def test_an_array_beside_a_frame_in_another_order_stops():
    features, labels = INDEXED[["age"]], INDEXED["label"].to_numpy(object)
    assert facts(hg.load(nx.path_graph("dcba"), features=features, labels=labels)) == RIGHT
    with pytest.raises(hg.HogeError, match="have another order"):
        hg.load(nx.path_graph("abcd"), features=features, labels=labels)


def test_a_column_called_id_is_offered_before_an_old_index():
    nodes = NODES.assign(id=[3, 2, 1, 0]).reset_index()
    with pytest.raises(hg.HogeError, match="(?s)id_column='id'.*id_column='index'"):
        hg.load(edges=[("0", "1"), ("1", "2"), ("2", "3")], nodes=nodes)


@pytest.mark.parametrize("name", ["is_train", "is_test", "val_mask"])
def test_a_lone_mask_is_neither_a_feature_nor_dropped_in_silence(name, answered):
    graph = answered(edges=EDGES, nodes=NODES.assign(**{name: [True, False, False, True]}))
    assert name not in graph.feature_names


def test_masks_in_place_of_ids_are_sent_to_the_table():
    masks = {"train_mask": [1, 0, 0, 1], "val_mask": [0, 1, 0, 0], "test_mask": [0, 0, 0, 0]}
    with pytest.raises(hg.HogeError, match="as the columns train_mask"):
        hg.load(edges=EDGES, nodes=NODES, split=list(masks.values()))
    assert hg.load(edges=EDGES, nodes=NODES.assign(**masks)).split().train.tolist() == [0, 3]


def test_a_word_for_a_gap_may_be_a_class_in_a_frame(answered):
    nodes = NODES.assign(label=["None", "Mild", "Mild", "Severe"])
    assert answered(edges=EDGES, nodes=nodes).n_classes == 3
    assert hg.load(edges=EDGES, nodes=nodes, unlabelled="None").n_classes == 2


def test_dates_are_spelt_as_in_the_frames_csv_file(tmp_path):
    nodes = NODES.assign(day=pd.to_datetime(["2020-01-01", "2020-01-02"] * 2))
    nodes.to_csv(tmp_path / "nodes.csv")
    names = hg.load(edges=EDGES, nodes=nodes).feature_names
    assert (
        "day=2020-01-01" in names
        and names == hg.load(edges=EDGES, nodes=tmp_path / "nodes.csv").feature_names
    )


def test_a_dict_of_dicts_is_named():
    with pytest.raises(hg.HogeError, match="Give them as a DataFrame"):
        hg.load(edges=EDGES, features=INDEXED[["age"]].to_dict("index"))


@pytest.mark.parametrize(("x", "y"), [(["age"], ["id", "label"]), (["id", "age"], ["label"])])
def test_either_of_two_frames_may_have_the_ids(x, y):
    assert facts(hg.load(edges=EDGES, features=NODES[x], labels=NODES[y])) == RIGHT
    halves = pd.concat([NODES[:2], NODES[2:].reset_index(drop=True)])
    with pytest.raises(hg.HogeError, match="ignore_index=True"):
        hg.load(edges=EDGES, features=halves[x], labels=halves[y])


def test_row_numbers_that_pass_for_ids_stop():
    nodes = NODES.assign(id=[3, 2, 1, 0])
    with pytest.raises(hg.HogeError, match="have another order"):
        hg.load(nx.path_graph(4), features=nodes.set_index("id")[["age"]], labels=nodes["label"])
    nodes = nodes.loc[[2, 0, 1, 3]]
    with pytest.raises(hg.HogeError, match="to_numpy"):
        hg.Graph(np.eye(4), nodes[["age"]], ids=nodes["id"].tolist())


def test_a_series_is_asked_about_as_its_frame_would_be(answered):
    labels = pd.Series(["unknown", "x", "x", "y"], list("abcd"))
    graphs = [answered(edges=EDGES, labels=labels, reading=said) for said in ("is a class", "no label")]
    assert [graph.n_classes for graph in graphs] == [3, 2]


def test_numbers_in_a_frame_keep_every_digit_and_never_become_text(monkeypatch):
    nodes = NODES.assign(age=np.pi * np.arange(4.0))
    text = Table.text
    monkeypatch.setattr(Table, "text", lambda t, i: pytest.fail() if t.names[i] == "age" else text(t, i))
    assert hg.load(edges=EDGES, nodes=nodes).features[::-1, 0].tolist() == nodes["age"].tolist()


def test_one_misspelt_name_beside_an_adjacency_frame_does_not_match_the_rest_by_position():
    frame = nx.to_pandas_adjacency(nx.path_graph("abc"))
    with pytest.raises(hg.HogeError, match="must name each node once, such as 'c'"):
        hg.Graph(frame, labels=pd.Series(["middle", "end", "end"], ["b", "a", "C"]))
    unnamed = pd.DataFrame(frame.to_numpy())
    assert hg.Graph(unnamed, labels=pd.Series(["end", "middle", "end"], list("xyz"))).homophily == 0


def test_an_answer_keeps_the_columns_that_were_ignored_already(answered):
    nodes = NODES.assign(label=["x", "y", "x;y", "x"])
    graph = answered(edges=EDGES, nodes=nodes, ignore_columns="town", reading="no labels")
    assert graph.feature_names == ("age",)


def test_a_workbook_or_parquet_file_may_hold_an_adjacency_list(tmp_path):
    lists = pd.DataFrame({"node": list("abc"), "first": list("bcd"), "second": ["c", "d", None]})
    lists.to_excel(tmp_path / "a.xlsx", index=False)
    lists.to_parquet(tmp_path / "a.parquet")
    for name in "a.xlsx", "a.parquet":
        graph = hg.load(tmp_path / name, format="adjacency-list")
        assert (graph.ids.tolist(), graph.n_edges) == (list("abcd"), 5)
