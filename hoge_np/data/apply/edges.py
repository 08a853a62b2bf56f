"""Edges from a table and its plan. The table lists them, or is an adjacency matrix."""

from collections.abc import Sequence

import numpy as np

from hoge_np.data.cells import is_missing, is_number, numbers
from hoge_np.data.plan import Plan
from hoge_np.data.questions import Question
from hoge_np.data.reading import Edges, Reading, check_distinct, numbered_edges, whole_ids
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import some
from hoge_np.errors import HogeError


def edges_from(table: Table, plan: Plan, nodes: list | None, reading: Reading) -> Edges:
    """`nodes` is the format's own list of them, if it has one."""
    if "matrix" in plan.layout:
        edges = edges_from_matrix(table.with_columns(plan.having("edges")), plan.layout != "matrix", reading)
        plan.names, plan.roles = [], []  # they are nodes, which another graph need not share
        return edges
    source, target = plan.having("source", "target")
    sources, targets = table.text(source), table.text(target)
    if nodes is None and (whole := whole_ids(table.distinct(source) | table.distinct(target), reading)):
        sources, targets = ([whole.get(cell, cell) for cell in cells] for cells in (sources, targets))
    if plan.layout == "two-mode":
        sources, targets = [f"left {cell}" for cell in sources], [f"right {cell}" for cell in targets]
        nodes = None
    edges = numbered_edges(table.origin, sources, targets, map(str, nodes or ()))
    if nodes is not None:
        edges.ids, edges.ordered = nodes, True
    for column in plan.having("weight"):
        edges.weights = numbers(table, column, ". If the weights are elsewhere, name their --weight-column")
        if table.names[0] == "(source)":  # where weights are attributes, an edge without one weighs 1
            edges.weights = np.where([cell == "" for cell in table.text(column)], 1, edges.weights)
        for row in np.flatnonzero(~np.isfinite(edges.weights) | (edges.weights < 0)).tolist():
            edge = f"the edge from {sources[row]} to {targets[row]}"
            raise HogeError(f"{table.where(row, column)}: {edge} needs a finite weight that is not negative.")
    for column in plan.having("direction"):
        edges.both_ways = np.array([cell.lower() == "undirected" for cell in table.text(column)], bool)
        if reading.directed and edges.both_ways.all():
            reading.note(table.origin, "it calls its edges undirected, so each edge goes both ways")
    return edges


def edges_from_matrix(table: Table, two_mode: bool, reading: Reading) -> Edges:
    """If the rows and the columns name different things, such as people and events, both become nodes."""
    table.check_even()
    if not table.has_header and reading.header is None and has_names_on_top(table):
        table = table.below_first_row()
    size, width, side = len(table.places), len(table.names), has_names_at_the_side(table)
    first = 1 if side else 0  # the first column of entries
    if width - first != size and not (side and table.has_header):
        raise HogeError(f"{table.origin} has {size} rows and {width} columns, and a matrix must be square.")
    advice = ". If the column before only counts the rows, use --ignore-columns 1"
    matrix = np.column_stack([numbers(table, i, advice * (i == 1)) for i in range(first, width)])
    matrix[~np.isfinite(matrix)] = 0  # a table of distances has inf for no edge
    rows: Sequence[str] = table.text(0) if side else table.names
    columns: Sequence[str] = table.names[first:] if table.has_header else rows
    for names in rows, columns:
        check_distinct(table.origin, names)
    if two_mode:
        rows, columns = [f"left {name}" for name in rows], [f"right {name}" for name in columns]
    elif lone := sorted(set(rows) ^ set(columns)):
        fault = f"only one side of the matrix names {some(lone, 3)}. Give both the same names, and no totals."
        by_order = "row n is the node of column n", {"ignore_columns": [table.names[0]]}
        may_be_in_order = size == len(columns) and table.names[0] == ROW_NAMES
        raise Question(table, None, fault, [by_order] * may_be_in_order)

    sources, targets = np.nonzero(matrix)
    if not reading.weighted and (matrix < 0).any():
        raise HogeError(f"{table.origin} has negative entries. Write 0 for no edge, and more for an edge.")
    if not reading.weighted and (sources != targets).sum() >= max(10, matrix.size - min(matrix.shape)):
        reading.warn(f"{table.origin} joins every pair of nodes. To tell the pairs apart, use --weighted")
    if side or table.has_header:
        ends = [rows[i] for i in sources.tolist()], [columns[j] for j in targets.tolist()]
        edges = numbered_edges(table.origin, ends[0], ends[1], [*rows, *columns])
    else:
        edges = Edges(table.origin, list(range(size)), np.column_stack([sources, targets]), numbered=True)
    edges.weights, edges.ordered = matrix[sources, targets], True
    edges.may_count_from_one = edges.numbered and table.unit == "line"
    return edges


def has_names_on_top(table: Table) -> bool:
    """There is one row too many, or a word in the corner."""
    size, width = len(table.places), len(table.names)
    corner, last = table.text(0)[0], table.text(0)[-1]
    above_numbers = is_number(last) and not is_missing(corner)
    return size == width + 1 or (not is_number(corner) and (size == width or above_numbers))


def has_names_at_the_side(table: Table) -> bool:
    """The corner is empty or a word before numbers, there is one column too many, or the first holds words."""
    corner, last = table.names[0], table.names[-1]
    said = corner == ROW_NAMES or (is_number(last) and not is_number(corner))
    return said or len(table.names) == len(table.places) + 1 or not all(map(is_number, table.text(0)))
