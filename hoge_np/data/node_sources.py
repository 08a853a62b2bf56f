"""What `nodes`, `features` and `labels` may be: a file, a DataFrame, a Series, a dict or an array."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hoge_np.data.formats.frames import from_frame, read_parquet
from hoge_np.data.formats.json_features import read_json_features
from hoge_np.data.reading import Edges, Nodes, Reading, kind_of, readable
from hoge_np.data.sources import is_path, open_table
from hoge_np.data.tables.cells import as_cell
from hoge_np.data.tables.ids import choose_id_column, is_header, tidied
from hoge_np.data.tables.listed_features import as_triples, from_triples
from hoge_np.data.tables.nodes import nodes_from
from hoge_np.data.tables.table import ROW_NAMES
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import counts_rows, is_indexed, keys_of
from hoge_np.graph.labels import as_list


def read_nodes(given: Any, role: str, edges: Edges, reading: Reading, label_name: str = "") -> Nodes:
    """`role` and `label_name` are those of `nodes_from`."""
    origin = str(given) if is_path(given) else f"the {role}"
    if hasattr(given, "to_frame") and role != "labels":
        given = given.to_frame()
    if not (is_path(given) or hasattr(given, "columns")):
        return marked(from_values(given, role, origin, edges, reading), given)
    if is_path(given) and kind_of(Path(given)) == ".json":
        if role != "features":
            raise HogeError(f"{given}: JSON is read as --features or as a whole graph. Save a table as CSV.")
        return read_json_features(Path(given), reading)

    if role == "labels" and isinstance(given, str) and not (Path(given).suffix or Path(given).exists()):
        raise HogeError(f"There is no file {given}. To name a column, use --label-column.")
    ids = [] if is_path(given) else ids_of(given, origin, edges, reading)
    known = set(map(str, edges.ids)) - set(edges.doubtful)
    if is_path(given):
        with readable(path := Path(given)):
            if kind_of(path) == ".parquet":
                table = from_frame(read_parquet(path), origin)
            else:
                table = open_table(path, role, reading).table(
                    partial(is_header, reading=reading, known=known)
                )
    else:
        table = from_frame(given, origin)
        table.indexed |= role != "nodes" and not counts_rows(keys_of(given))
        index, first = (len(known.intersection(cells)) for cells in table.columns[:2])
        if (
            not table.indexed
            and role != "features"
            and first >= index
            and len(set(table.columns[1])) == len(given)
            and len(table.names) > 2
        ):  # pandas only counted the rows, and the ids come first, as they would in a file
            del table.names[0], table.columns[0]
        elif ids is edges.ids:
            table.columns[0] = list(map(str, ids))
    table = tidied(table, reading, known)
    if role == "features" and not reading.says_none("id_column") and (triples := as_triples(table)):
        return from_triples(triples, reading)
    id_column = choose_id_column(table, reading, known)
    nodes = nodes_from(table, id_column, reading, role, label_name)
    return marked(nodes, given) if table.names[id_column] == ROW_NAMES else nodes


def marked(nodes: Nodes, given: Any) -> Nodes:
    """With `matched` set, for nodes whose ids came from no column."""
    if hasattr(given, "iloc"):
        by_index = list(map(str, nodes.ids)) == list(map(as_cell, keys_of(given)))
        nodes.matched = "order" if not by_index else "index" if given.index.names == [None] else ""
    return nodes


def from_values(given: Any, role: str, origin: str, edges: Edges, reading: Reading) -> Nodes:
    if role == "nodes":
        raise HogeError(
            "`nodes` must be a DataFrame or a table's path. Arrays go in `features` and `labels`."
        )
    if is_indexed(given):
        ids = ids_of(given, origin, edges, reading)
        if len(set(ids)) < len(ids):
            raise HogeError(
                f"Node {Counter(ids).most_common(1)[0][0]} is in the index of {origin} more than once."
            )
        if isinstance(given, Mapping):
            given = list(given.values())
            if any(isinstance(row, Mapping) for row in given):
                raise HogeError(
                    f"{origin.capitalize()} are a dict of dicts. Give them as a DataFrame, a row to a node."
                )
    elif not edges.ordered:
        raise HogeError(
            "An edge list gives its nodes no order, so features and labels need ids: "
            "give a file, a DataFrame, a Series or a dict. For pairs of row numbers, see Graph.from_edges."
        )
    elif edges.origin == "edge_index":  # which does not know of isolated nodes at the end
        ids = list(range(max(given.shape[0] if hasattr(given, "shape") else len(given), len(edges.ids))))
    else:
        ids = edges.ids
    return Nodes(origin, ids, labels=as_list(given)) if role == "labels" else Nodes(origin, ids, given)


def ids_of(given: Any, origin: str, edges: Edges, reading: Reading) -> list[Any]:
    """The index, unless it or the graph has only row numbers and the other has names. Then order is all there is."""
    keys = keys_of(given)
    names, own = list(map(as_cell, keys)), set(map(str, edges.ids))
    if isinstance(given, Mapping) or not edges.ordered or len(keys) != len(own) or set(names) == own:
        return names
    if counts_rows(keys):
        return edges.ids
    if edges.numbered and len(set(names)) == len(names) and not set(names) <= own | {str(len(own))}:
        reading.note(origin, "the graph's nodes have no names, so they were named by its index, in order")
        edges.ids[:], edges.numbered = keys, False
        return edges.ids
    return names
