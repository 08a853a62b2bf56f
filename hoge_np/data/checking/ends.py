"""The two ends of a table's edges were read. Are they really nodes, and nodes of one kind?"""

import re

import numpy as np

from hoge_np.data.checking.columns import HANDFUL, flags_for_ends
from hoge_np.data.parts import EdgeColumns, Edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.edges import word
from hoge_np.data.words import counted

RATED = re.compile(r"(item|movie|product|book|song|track|artist|business)_?(id)?")
KIND = re.compile(r"(source|src|from|head|x|target|dst|to|tail|y)_?(node_)?(type|kind)")


def warn_about_ends(edges: Edges, columns: EdgeColumns, described: set[str], reading: Reading) -> None:
    """For ends that neither the user nor the header named. `described` holds the ids in a table of nodes."""
    table, source, target, *_ = columns
    fewer, more = sorted((np.flatnonzero(np.bincount(end)) for end in edges.pairs.T), key=len)
    few, many = len(fewer), len(more)
    # Small numbers may be classes, whatever a table of nodes lists. Names in that table are nodes.
    hubs = all(edges.ids[node] in described and not edges.ids[node].isdecimal() for node in fewer)
    oddity = ""
    if few <= HANDFUL and many >= max(HANDFUL, 4 * few) and not hubs:
        oddity = f"one end of the edges in {table.origin} has only {counted(few, 'value')}, as classes would"
    elif len(edges.ids) == 2 * len(edges.pairs) > 2 * HANDFUL:
        oddity = f"no node in {table.origin} has a second edge, as if its rows were nodes"
    if oddity:
        reading.warn(f"{oddity}. If these are the edges, say so with {flags_for_ends(table, source, target)}")
    names = table.names[source], table.names[target]
    if "user" in word(names[0]) and RATED.fullmatch(word(names[1])) and few + many > len(edges.ids):
        reading.warn(
            f"{names[0]!r} and {names[1]!r} in {table.origin} share ids. "
            "If they are two kinds of node, use --format two-mode"
        )


def warn_about_kinds(columns: EdgeColumns, reading: Reading) -> None:
    """A table may give each end a type, and number the nodes of each type afresh."""
    table, source, target, others, _ = columns
    kinds = [i for i in others if KIND.fullmatch(word(table.names[i]))]
    if len(kinds) != 2 or reading.format == "two-mode":
        return
    first: dict[str, str] = {}
    for end, column in zip(sorted((source, target)), kinds, strict=True):
        for node, kind in zip(table.columns[end], table.columns[column], strict=True):
            if kind and first.setdefault(node, kind) != kind:
                reading.warn(
                    f"{node!r} in {table.origin} is of two types, {first[node]!r} and {kind!r}, and was read as one "
                    "node. If it is two, put the type into each id"
                )
                return
