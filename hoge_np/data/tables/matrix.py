"""A table that is an adjacency matrix, with or without names along its top and side."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hoge_np.arrays import Array
from hoge_np.data.parts import Edges, numbered_edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import as_float, is_missing, is_number, numbers
from hoge_np.data.tables.table import ROW_NAMES, Table
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError


def is_matrix(table: Table) -> bool:
    """Plainly so: mostly the same names along both sides, or a square of numbers that no edge list would be."""
    size, width = len(table.places), len(table.names)
    shared = len(set(table.names[1:]).intersection(table.columns[0]))
    if table.has_header and (shared == size == width - 1 > 1 or 2 * shared > max(size, width, 4)):
        return True
    square = table.columns[1:] if table.names[0] == ROW_NAMES else table.columns
    if not size == len(square) > 2 or not all(is_number(cell) for cells in square for cell in set(cells)):
        return False
    entries = np.array([list(map(as_float, cells)) for cells in square])
    symmetric = size > 4 and (entries == entries.T).all()
    return bool(symmetric or not entries.diagonal().any() or np.isin(entries, (0, 1)).all())


def is_crosstab(table: Table) -> bool:
    """A word in the corner, and numbers as the names of the columns."""
    corner, *columns = table.names
    return corner != ROW_NAMES and not is_number(corner) and 2 * sum(map(is_number, columns)) > len(columns)


def node_names(
    rows: Sequence[str], columns: Sequence[str], table: Table, reading: Reading
) -> tuple[Sequence[str], Sequence[str]]:
    """The nodes that the rows and the columns stand for. A square matrix has the same ones along both."""
    if reading.format == "two-mode":
        return [f"left {name}" for name in rows], [f"right {name}" for name in columns]
    shared, origin = set(rows) & set(columns), table.origin
    square = len(rows) == len(columns) and not is_crosstab(table)
    if shared == {*rows, *columns}:
        return rows, columns
    if square and all(map(is_number, rows)):  # R and pandas number the rows that were given no names
        return columns, columns
    if square and all(a == b for a, b in zip(rows, columns, strict=True) if a in shared):
        # R's read.csv respells the columns' names: X1 for 1, and Ada.King for Ada King.
        if odd := [(a, b) for a, b in zip(rows, columns, strict=True) if not plain(b).endswith(plain(a))]:
            reading.warn(
                f"the row {odd[0][0]!r} and the column {odd[0][1]!r} of {origin} were read as one node. "
                "If rows and columns are two kinds of node, use --format two-mode"
            )
        return rows, rows
    if shared:
        lone = some(sorted(set(rows) ^ set(columns)), 3)
        reading.warn(f"only one side of {origin} names {lone}. If that is no node, delete its row or column")
    return rows, columns


def edges_from_matrix(table: Table, reading: Reading) -> Edges:
    """If the rows and the columns name different things, such as people and events, both become nodes."""
    if not table.has_header and has_names_on_top(table):
        table = table.with_first_row_as_header()
    size, width, side = len(table.places), len(table.names), has_names_at_the_side(table)
    first = 1 if side else 0  # the first column of entries
    if width - first != size and not (side and table.has_header):
        raise HogeError(
            f"{table.origin} has {size} rows and {width} columns. A matrix must be square, or name both."
        )
    rows: Sequence[str] = table.columns[0] if side else table.names
    columns: Sequence[str] = table.names[first:] if table.has_header else rows
    check_names(rows, table)
    check_names(columns, table)
    rows, columns = node_names(rows, columns, table, reading)
    matrix = np.column_stack([entries_of(table, column) for column in range(first, width)])
    sources, targets = np.nonzero(matrix)
    reading.note(table.origin, "read as a matrix, in which an entry is an edge from its row to its column")
    if side or table.has_header:
        ends = [rows[i] for i in sources.tolist()], [columns[j] for j in targets.tolist()]
        edges = numbered_edges(table.origin, "matrix", *ends, [*rows, *columns])
    else:
        pairs = np.column_stack([sources, targets])
        edges = Edges(table.origin, list(range(size)), pairs, numbered=True, layout="matrix")
    edges.weights, edges.ordered = matrix[sources, targets], True
    return edges


def has_names_on_top(table: Table) -> bool:
    """There is one row too many, or a word in the corner."""
    size, width = len(table.places), len(table.names)
    corner, last = table.columns[0][0], table.columns[0][-1]
    above_numbers = is_number(last) and not is_missing(corner)
    return size == width + 1 or (not is_number(corner) and (size == width or above_numbers))


def has_names_at_the_side(table: Table) -> bool:
    said = table.names[0] == ROW_NAMES or is_crosstab(table)
    return said or len(table.names) == len(table.places) + 1 or not all(map(is_number, table.columns[0]))


def check_names(names: Sequence[str], table: Table) -> None:
    for name, count in Counter(names).items():
        if count > 1 or not name:
            fault = f"{name[:40]!r} comes twice" if name else f"{table.place(names.index(name))} has no name"
            raise HogeError(f"{table.origin} must name each of its rows and columns once, but {fault}.")


def entries_of(table: Table, column: int) -> Array:
    if (values := numbers(table, column)) is not None:
        return np.where(np.isfinite(values), values, 0)  # a table of distances has inf for no edge
    cells = table.columns[column]
    row = next(row for row, cell in enumerate(cells) if not (is_number(cell) or is_missing(cell)))
    fault = f"{table.where(row, column)}: {cells[row][:40]!r} is not a number."
    if column == 1:
        fault += " If it names the row, and the column before counts the rows, use --ignore-columns 1."
    raise HogeError(fault)
