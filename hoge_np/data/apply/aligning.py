"""Which nodes the rows of an array, Series, DataFrame or dict are, when no column holds their ids."""

from typing import Any

from hoge_np.data.reading import Edges, Given, Nodes, Reading, whole_ids
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import as_typed
from hoge_np.errors import HogeError
from hoge_np.graph import indexed
from hoge_np.graph.indexed import as_keys, is_indexed, is_pandas, keys_of, numbers_from_one


def align(givens: list[Given], edges: Edges, reading: Reading) -> None:
    """Put the ids of the graph in place of each index, and spell ids such as 1.0 as the edges do."""
    values = [given.value for given in givens]
    if edges.origin == "edge_index":  # which does not know of isolated nodes at the end
        sizes = [value.shape[0] for value in values if hasattr(value, "shape")]
        sizes += [len(value) for value in values if isinstance(value, (list, tuple))]
        edges.ids += range(len(edges.ids), max(sizes, default=0))
    names = indexed.row_names(len(edges.ids), *values) if edges.numbered else as_keys(edges.ids)
    if edges.may_count_from_one and numbers_from_one(names, len(names)):
        names = as_keys(edges.ids)
    by_column = [given for given in givens if is_pandas(given.value) and not goes_by_index(given)]
    for given in givens:
        if goes_by_index(given):
            put_ids(given, from_index(given, by_column, names, edges, reading))
        elif isinstance(given.content, Nodes) and not given.content.ids:
            if not edges.ordered:
                raise HogeError(
                    "An edge list gives its nodes no order, so features and labels need ids: give a file, a "
                    "DataFrame, a Series or a dict. For pairs of row numbers, see Graph.from_edges."
                )
            given.content.ids = edges.ids
        elif (whole := whole_ids(ids_of(given), reading)) and whole.keys().isdisjoint(map(str, edges.ids)):
            put_ids(given, [whole.get(node, node) for node in ids_of(given)])
    check_one_order(givens)


def goes_by_index(given: Given) -> bool:
    if not is_indexed(given.value) or isinstance(given.content, Nodes):
        return is_indexed(given.value)
    index_names = ROW_NAMES, str(given.value.index.name)
    return given.plan.having("id") == [0] and given.content.names[0] in index_names


def ids_of(given: Given) -> list[str]:
    if isinstance(given.content, Nodes):
        return list(map(str, given.content.ids))
    return [node for column in given.plan.having("id") for node in given.content.text(column)]


def put_ids(given: Given, ids: list[Any]) -> None:
    if isinstance(given.content, Table):
        given.content.columns[given.plan.having("id")[0]] = list(map(str, ids))
        given.content.cache.clear()
    else:
        given.content.ids = ids


def from_index(given: Given, by_column: list, names: list[str], edges: Edges, reading: Reading) -> list:
    """`names` are what an index calls the graph's nodes. The frames in `by_column` have a column of ids."""
    keys, origin = keys_of(given.value), given.content.origin
    for frame in by_column if is_pandas(given.value) and given.value.index.names == [None] else ():
        # X = frame.drop(columns="y") has the ids, and y = frame["y"] only the index.
        id_of = dict(zip(keys_of(frame.value), ids_of(frame), strict=False))
        if len(id_of) == len(frame.value) and id_of.keys() >= set(keys):
            beside = [id_of[key] for key in keys]
            if beside != keys and set(keys) <= {*names, *id_of.values()}:
                raise HogeError(
                    f"Does the index of {origin} hold node ids, or the rows of {frame.content.origin}, which have a "
                    "column of ids? If rows, call frame.set_index(...) with that column before you take the frame "
                    'apart. If ids, say so with .rename_axis("id").'
                )
            return beside
    has_order = edges.ordered and not (edges.may_count_from_one and numbers_from_one(keys, len(names)))
    if has_order and indexed.in_node_order(given.value, given.part, names, edges.numbered):
        if keys != as_keys(edges.ids):
            reading.note(origin, "its index holds no ids of the graph, so the rows were matched in order")
        return edges.ids
    node_of = dict(zip(names, map(str, edges.ids), strict=True))
    return [node_of.get(key) or as_typed(key) for key in keys]


def check_one_order(givens: list[Given]) -> None:
    """Values with only row numbers may follow the graph's order, or that of the frame beside them."""
    for given, other in zip(givens, givens[::-1], strict=True):
        is_array = hasattr(given.value, "shape") and not is_indexed(given.value)
        if given is other or not is_pandas(other.value) or len(ids_of(given)) != len(ids_of(other)):
            continue
        counts = goes_by_index(given) and indexed.counts_rows(given.value) and other.value.index.name
        if (is_array or counts) and ids_of(given) != ids_of(other):
            raise HogeError(
                f"Are {given.content.origin} in the order of the graph's nodes, or of {other.content.origin}, which "
                'have another order? Give both an index of ids, and name it with .rename_axis("id").'
            )
