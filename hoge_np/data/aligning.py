"""Features and labels that were cut from one DataFrame, as in X = frame.drop(columns="y") and y = frame["y"].

One has the column of ids, and the other only the frame's index, which says nothing about nodes.
"""

from itertools import permutations
from typing import Any

from hoge_np.data.reading import Edges, Nodes, Reading
from hoge_np.data.tables.cells import as_cell
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import counts_rows, is_indexed, keys_of


def align(features: tuple[Any, Nodes], labels: tuple[Any, Nodes], edges: Edges, reading: Reading) -> None:
    """Each pair is what the user gave and what was read from it. The one without ids may get the other's."""
    for (given, part), (frame, named) in permutations([features, labels]):
        if hasattr(frame, "iloc") and len(named.ids) == len(frame):
            warn_about_order(given, part, frame, named, reading)
            if part.matched and not named.matched and frame.index.is_unique:
                take_ids(given, part, frame, named, edges, reading)


def warn_about_order(given: Any, part: Nodes, frame: Any, named: Nodes, reading: Reading) -> None:
    array = hasattr(given, "shape") and not is_indexed(given)
    numbered = part.matched and frame.index.name and counts_rows(keys_of(given))
    if not (array or numbered) or len(part.ids) != len(named.ids):
        return
    if list(map(str, part.ids)) != list(map(str, named.ids)):
        reading.warn(
            f"{part.origin} have only row numbers, and were matched to the graph's nodes by those, but "
            f"{named.origin} have another order. Give both a named index of ids"
        )


def take_ids(given: Any, part: Nodes, frame: Any, named: Nodes, edges: Edges, reading: Reading) -> None:
    """Give each row of `part` the id of the frame's row that has the same index, if all have one."""
    own, ids = list(map(str, part.ids)), list(map(str, named.ids))
    id_of = dict(zip(map(as_cell, keys_of(frame)), ids, strict=True))
    beside = [id_of.get(as_cell(key)) for key in keys_of(given)]
    if None in beside or beside == own:
        return
    if part.matched == "index" and set(own) <= {*map(str, edges.ids), *ids}:
        raise HogeError(
            f"Does the index of {part.origin} hold node ids, or the rows of {named.origin}, which have a column "
            "of ids? If rows, call frame.set_index(...) with that column before you take the frame apart. "
            'If ids, say so with .rename_axis("id").'
        )
    part.ids, part.matched = beside, ""
    reading.note(part.origin, f"matched by their index to the rows of {named.origin}")
