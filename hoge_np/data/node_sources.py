"""What `nodes`, `features` and `labels` may be: a file, a DataFrame, a Series, a dict or an array."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hoge_np.data.aligning import align, name_rows, read_index, report_index
from hoge_np.data.formats.frames import from_frame, read_parquet
from hoge_np.data.formats.json_features import read_json_features
from hoge_np.data.opening import kind_of, readable
from hoge_np.data.parts import Edges, Index, Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.sources import is_path, open_table
from hoge_np.data.tables.feature_matrix import is_feature_matrix, warn_about_ids
from hoge_np.data.tables.ids import choose_id_column, is_header, tidied
from hoge_np.data.tables.listed_features import as_triples, from_triples
from hoge_np.data.tables.nodes import nodes_from
from hoge_np.data.tables.table import ROW_NAMES, Table
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import counts_rows, distinct_columns, is_indexed
from hoge_np.graph.labels import as_list


def read_features_and_labels(
    nodes: Any, features: Any, labels: Any, edges: Edges, reading: Reading
) -> tuple[Nodes | None, Nodes | None]:
    """Whichever of the two is not given comes from the graph's own file, if that has it."""
    name_rows(edges, nodes, features, labels)
    x = y = edges.nodes
    if labels is not None:
        y = read_nodes(labels, "labels", edges, reading)
    given = features if nodes is None else nodes
    if nodes is not None and labels is None:
        x = y = read_nodes(nodes, "nodes", edges, reading)
    elif given is not None:
        x = read_nodes(given, "features", edges, reading, y.label_name if y else "")
        if x.features is None and nodes is None:
            raise HogeError(f"{x.origin} holds no column that can serve as a feature.")
    if x and y and labels is not None:
        align((given, x), (labels, y), edges, reading)
    for part in filter(None, (x, y)):
        report_index(part, reading)
    return x, y


def read_nodes(given: Any, role: str, edges: Edges, reading: Reading, label_name: str = "") -> Nodes:
    """`role` and `label_name` are those of `nodes_from`."""
    if hasattr(given, "to_frame") and role != "labels":
        given = given.to_frame()
    if not (is_path(given) or hasattr(given, "columns")):
        return from_values(given, role, edges)
    if is_path(given) and kind_of(Path(given)) == ".json":
        if role != "features":
            raise HogeError(f"{given}: JSON is read as --features or as a whole graph. Save a table as CSV.")
        return read_json_features(Path(given), reading)

    known = set(map(str, edges.ids)) - set(edges.doubtful)
    index = None if is_path(given) else read_index(given, edges)
    table = frame_table(given, index, role, known) if index else file_table(given, role, known, reading)
    table = tidied(table, reading, known)
    if index and role == "features" and is_feature_matrix(given, table, edges, reading):
        table.all_features, id_column = True, 0
        warn_about_ids(table, reading)
    elif role == "features" and not reading.says_none("id_column") and (triples := as_triples(table)):
        return from_triples(triples, reading)
    else:
        id_column = choose_id_column(table, reading, known)
    nodes = nodes_from(table, id_column, reading, role, label_name)
    if index and table.names[id_column] in (ROW_NAMES, str(given.index.name)):
        nodes.index = index
    return nodes


def file_table(given: Any, role: str, known: set[str], reading: Reading) -> Table:
    path = Path(given)
    if role == "labels" and isinstance(given, str) and not (path.suffix or path.exists()):
        raise HogeError(f"There is no file {given}. To name a column, use --label-column.")
    with readable(path):
        if kind_of(path) == ".parquet":
            return from_frame(read_parquet(path), str(given))
        return open_table(path, role, reading).table(partial(is_header, reading=reading, known=known))


def frame_table(frame: Any, index: Index, role: str, known: set[str]) -> Table:
    """The frame as its CSV file would be, with the index as the first column."""
    table = from_frame(frame, f"the {role}")
    if role == "features":
        table.names = distinct_columns(table.names)
    table.indexed |= role != "nodes" and not (index.in_order or counts_rows(frame))
    in_index, in_first = (len(known.intersection(cells)) for cells in table.columns[:2])
    ids_come_first = in_first >= in_index and len(set(table.columns[1])) == len(frame)
    if ids_come_first and not table.indexed and role != "features" and frame.shape[1] > 1:
        del table.names[0], table.columns[0]  # pandas only counted the rows
    elif len(table.names) == frame.shape[1] + 1:  # named levels of an index are columns like any other
        table.columns[0] = list(map(str, index.ids))
    return table


def from_values(given: Any, role: str, edges: Edges) -> Nodes:
    origin, index = f"the {role}", None
    if role == "nodes":
        raise HogeError(
            "`nodes` must be a DataFrame or a table's path. Arrays go in `features` and `labels`."
        )
    if is_indexed(given):
        index = read_index(given, edges)
        for node, count in Counter(index.ids).items():
            if count > 1:
                raise HogeError(f"Node {node} is in the index of {origin} more than once.")
    elif not edges.ordered:
        raise HogeError(
            "An edge list gives its nodes no order, so features and labels need ids: "
            "give a file, a DataFrame, a Series or a dict. For pairs of row numbers, see Graph.from_edges."
        )
    if isinstance(given, Mapping) and index:
        given = list(given.values())
        if any(isinstance(row, Mapping) for row in given):
            raise HogeError(f"The {role} are a dict of dicts. Give them as a DataFrame, a row to a node.")
    ids = index.ids if index else edges.ids
    if role == "labels":
        return Nodes(origin, ids, labels=as_list(given), index=index)
    return Nodes(origin, ids, given, index=index)
