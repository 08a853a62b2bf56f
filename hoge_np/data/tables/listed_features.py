"""Features of which only the ones that are not zero are written: lists, and (node, feature, value) rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hoge_np.arrays import Array, Sparse
from hoge_np.data.opening import MOST_FEATURES, within_limit
from hoge_np.data.parts import Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import numbers
from hoge_np.data.tables.ids import ID_WORDS
from hoge_np.data.tables.table import ROW_NAMES, Table
from hoge_np.data.words import counted, plain
from hoge_np.errors import HogeError

FEATURE_WORDS = {"feature", "featureid", "featureindex", "featurename", "word", "wordid", "term", "token"}


def from_index_lists(origin: Any, rows: Sequence[Sequence[int]]) -> Sparse:
    width = int(max((max(row) for row in rows if row), default=0)) + 1
    within_limit(origin, width, MOST_FEATURES, "feature columns")
    distinct = [sorted(set(row)) for row in rows]
    starts = np.cumsum([0] + [len(row) for row in distinct])
    columns = np.array([column for row in distinct for column in row], np.int64)
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))


def as_triples(table: Table) -> Table | None:
    """The columns (node, feature, value), or just (node, feature). None if the table has a row for each node."""
    words = list(map(plain, table.names))
    feature = next((i for i, word in enumerate(words) if word in FEATURE_WORDS), None)
    if table.has_header and feature is not None and len(set(table.names) - {ROW_NAMES}) > 1:
        others = [i for i in range(len(words)) if i != feature and table.names[i] != ROW_NAMES]
        node = next((i for i in others if words[i] in ID_WORDS), others[0])
        others.remove(node)
        order = [node, feature, *([words.index("value")] if "value" in words else others)]
    else:
        order = [] if table.has_header else list(range(len(words)))
    if len(order) not in (2, 3):
        return None
    columns = [table.columns[i] for i in order]
    nodes, pairs = len(set(columns[0])), len(set(zip(*columns[:2], strict=True)))
    if nodes == len(table.places) and len(table.names) > 4:  # two words of a vocabulary
        return None
    # With no header to say so, a single repeated node is more likely a conflict.
    if "value" in words or pairs > (1 if table.has_header else 1.2) * nodes:
        return replace(table, names=[table.names[i] for i in order], columns=columns)
    return None


def from_triples(table: Table, reading: Reading) -> Nodes:
    nodes, features = table.columns[:2]
    values = np.ones(len(nodes)) if len(table.names) == 2 else numbers(table, 2)
    if values is None or not np.isfinite(values).all():
        row = 0 if values is None else int(np.flatnonzero(~np.isfinite(values))[0])
        raise HogeError(
            f"{table.where(row, 2)}: the value {table.columns[2][row]!r} must be a finite number."
        )
    ids, rows = numbered(nodes)
    names, columns = numbered(features)
    by_number = all(name.isdecimal() and len(name) < 100 for name in names)
    width = max(map(int, names)) + 1 if by_number else len(names)
    within_limit(table.origin, width, MOST_FEATURES, "feature columns")
    if by_number:
        columns = np.array([int(name) for name in names])[columns]

    _, first, entry = np.unique(rows * width + columns, return_index=True, return_inverse=True)
    if len(clashes := np.flatnonzero(values != values[first][entry])):
        row = int(clashes[0])
        raise HogeError(
            f"{table.where(row, 2)}: node {nodes[row]} already has another value for feature {features[row]}, "
            f"on {table.place(first[entry[row]])}."
        )
    matrix = csr_array((values[first], (rows[first], columns[first])), shape=(len(ids), width))
    reading.note(table.origin, f"{counted(width, 'feature')}, as (node, feature, value) rows")
    return Nodes(table.origin, ids, matrix, None if by_number else names, listed_features=True)


def numbered(cells: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct cells in order, and each cell's place among them."""
    place = {cell: number for number, cell in enumerate(sorted(set(cells)))}
    return list(place), np.array([place[cell] for cell in cells], np.int64)
