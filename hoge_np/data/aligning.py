"""Which nodes the rows of a Series, DataFrame or dict are, when no column holds their ids."""

from itertools import permutations
from typing import Any

from hoge_np.data.parts import Edges, Index, Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.words import as_typed
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import (
    as_keys,
    counts_rows,
    is_indexed,
    is_pandas,
    keys_of,
    match,
    numbers_from_one,
    row_names,
)


def name_rows(edges: Edges, *given: Any) -> None:
    """A matrix or an edge_index has only row numbers. An index may say what else its nodes are called."""
    if edges.origin == "edge_index":  # which does not know of isolated nodes at the end
        arrays = [values for values in given if hasattr(values, "shape") or isinstance(values, (list, tuple))]
        sizes = [values.shape[0] if hasattr(values, "shape") else len(values) for values in arrays]
        edges.ids += range(len(edges.ids), max(sizes, default=0))
    if edges.numbered and any(map(is_pandas, given)):
        names = row_names(len(edges.ids), *given)
        if not (edges.may_count_from_one and numbers_from_one(names, len(names))):
            edges.row_names = names


def read_index(given: Any, edges: Edges) -> Index:
    keys, names = keys_of(given), edges.row_names or as_keys(edges.ids)
    from_one = edges.may_count_from_one and numbers_from_one(keys, len(names))
    in_order, doubt = False, ""
    if edges.ordered and not from_one:
        in_order, doubt = match(given, names, unnamed=edges.numbered)
    if in_order:
        return Index(edges.ids, keys != as_keys(edges.ids), doubt)
    node_of = dict(zip(names, as_text(edges.ids), strict=True))
    return Index([node_of.get(key) or as_typed(key) for key in keys], False, doubt)


def align(features: tuple[Any, Nodes], labels: tuple[Any, Nodes], edges: Edges, reading: Reading) -> None:
    """For X = frame.drop(columns="y") and y = frame["y"], of which one has the ids and the other only the index.

    Each pair is what the user gave and what was read from it.
    """
    for (given, part), (frame, named) in permutations([features, labels]):
        if not is_pandas(frame) or len(named.ids) != len(frame):
            continue
        if has_no_ids(given, part) and named.index is None and frame.index.is_unique:
            take_ids(given, part, frame, named, edges, reading)
        is_array = hasattr(given, "shape") and not is_indexed(given)
        by_number = is_array or (part.index and counts_rows(given) and frame.index.name)
        if by_number and len(part.ids) == len(named.ids) and as_text(part.ids) != as_text(named.ids):
            reading.warn(
                f"{part.origin} have only row numbers, and were matched to the graph's nodes by those, but "
                f"{named.origin} have another order. Give both a named index of ids"
            )


def has_no_ids(given: Any, part: Nodes) -> bool:
    """Whether a pandas object has nothing but an unnamed index."""
    return is_pandas(given) and part.index is not None and given.index.names == [None]


def take_ids(given: Any, part: Nodes, frame: Any, named: Nodes, edges: Edges, reading: Reading) -> None:
    """Give each row of `part` the id of the frame's row that has the same index, if all have one."""
    own, ids = as_text(part.ids), as_text(named.ids)
    id_of = dict(zip(keys_of(frame), ids, strict=True))
    beside = [id_of.get(key) for key in keys_of(given)]
    if None in beside:
        return
    by_index = part.index is not None and not part.index.in_order
    if beside != own and by_index and set(own) <= {*as_text(edges.ids), *ids}:
        raise HogeError(
            f"Does the index of {part.origin} hold node ids, or the rows of {named.origin}, which have a column "
            "of ids? If rows, call frame.set_index(...) with that column before you take the frame apart. "
            'If ids, say so with .rename_axis("id").'
        )
    if beside != own:
        part.ids = beside
        reading.note(part.origin, f"matched by their index to the rows of {named.origin}")
    part.index = None


def report_index(part: Nodes, reading: Reading) -> None:
    if part.index and part.index.doubt:
        reading.warn(f"{part.origin} {part.index.doubt}")
    elif part.index and part.index.in_order:
        reading.note(part.origin, "its index holds no ids of the graph, so the rows were matched in order")


def as_text(ids: Any) -> list[str]:
    return list(map(str, ids))
