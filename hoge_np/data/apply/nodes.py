"""Ids, labels and splits from a table with a row for each node, and its plan."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from hoge_np.data.apply.features import from_triples, give_features
from hoge_np.data.cells import MISSING, as_float, is_number, marked, spelling
from hoge_np.data.plan import IGNORED, Plan
from hoge_np.data.reading import NONE, Edges, Given, Nodes, Reading
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import PARTS, counted, mask_part, some
from hoge_np.errors import HogeError
from hoge_np.graph import Split


def nodes_from(given: Given, edges: Edges, reading: Reading) -> Nodes:
    table, plan = given.content, given.plan
    if isinstance(table, Nodes):
        if given.part == "attributes" and table.labels:  # from a file, and not the caller's own values
            table.labels = one_spelling(table.labels, table.origin, reading)
        return table
    if plan.layout == "triples":
        return from_triples(table, plan)
    for column in plan.having("id"):
        table = first_rows(table, plan, column, reading)
    ids = table.text(plan.roles.index("id")) if plan.having("id") else row_numbers(table, edges)
    nodes = Nodes(table.origin, ids, splits=read_splits(table, plan, reading))
    for column in plan.having("label"):
        nodes.labels = read_labels(table, column, plan, reading)
    if given.part != "labels":
        give_features(nodes, table, plan, reading)
    if given.part == "features" and nodes.features is None:
        raise HogeError(f"{nodes.origin} holds no column that can serve as a feature.")
    return nodes


def row_numbers(table: Table, edges: Edges) -> Sequence[str]:
    count, known = len(table.places), set(map(str, edges.ids))
    if table.empty_line and (len(table.names) == 1 or count != len(known)):
        raise HogeError(
            f"{table.origin}, line {table.empty_line} holds no row, and rows are matched to nodes by their order. "
            "If the line stands for a node, write NA in it. If not, delete it."
        )
    if ("0" in known) == (str(count) in known):
        raise HogeError(
            f"--id-column none: {table.origin} has {count:,} rows, so the edges must number their nodes from 0 "
            f"to {count - 1:,} or from 1 to {count:,}, and show which. Add a column of ids."
        )
    return [str(row + ("0" not in known)) for row in range(count)]


def first_rows(table: Table, plan: Plan, id_column: int, reading: Reading) -> Table:
    """One row for each node. Rows that disagree about a node, in a column that is used, are an error."""
    if len(table.distinct(id_column) - {""}) == len(table.places):
        return table
    first_row: dict[str, int] = {}
    advice = f"If {table.names[id_column]!r} does not hold the ids, use --id-column ({NONE} for row numbers)"
    if table.unit == "row" and table.names[id_column] == ROW_NAMES:
        advice = "The frame's index repeats. Join frames with ignore_index=True, or give an index of ids"
    ids = table.text(id_column)
    table.refuse_any(id_column, [not node for node in ids], f"is no id. {advice}")
    earlier = [first_row.setdefault(node, row) for row, node in enumerate(ids)]
    for column in (i for i, role in enumerate(plan.roles) if role != IGNORED):
        cells = table.text(column)
        fault = f"differs from this node's earlier row. A node takes one row, and one class. {advice}"
        table.refuse_any(column, [cell != cells[earlier[row]] for row, cell in enumerate(cells)], fault)
    reading.note(table.origin, f"{counted(len(table.places) - len(first_row), 'repeated row')} counted once")
    return table.with_rows(list(first_row.values()))


def read_labels(table: Table, column: int, plan: Plan, reading: Reading) -> list[Any]:
    """Whole numbers if all the labels are, and otherwise text."""
    cells = table.text(column)
    present = table.distinct(column) - {"", *plan.unlabelled}
    # A code such as 007 stays text, so that it comes back as it was written.
    if not all(is_number(x) and not re.match(r"0\d", x) and abs(as_float(x)) < 1e15 for x in present):
        return one_spelling([cell if cell in present else None for cell in cells], table.origin, reading)
    label_of: dict[str, Any] = {cell: int(as_float(cell)) for cell in present}
    if -1 in label_of.values() and set(label_of.values()) != {-1, 1}:  # a `Graph` takes that for no label
        label_of = {cell: str(number) for cell, number in label_of.items()}
    return [label_of.get(cell) for cell in cells]


def one_spelling(labels: Sequence[Any], origin: str, reading: Reading) -> list[Any]:
    """Of two spellings of a label, the commoner is kept."""
    first: dict[str, str] = {}
    kept = {}
    for label, _ in Counter(label for label in labels if isinstance(label, str)).most_common():
        kept[label] = first.setdefault(normalize("NFKC", label).casefold().strip().rstrip("."), label)
        if kept[label] != label:
            reading.warn(f"the label {label!r} in {origin} was read as {kept[label]!r}")
    return [kept.get(label, label) for label in labels]


def read_splits(table: Table, plan: Plan, reading: Reading) -> list[Split]:
    """As masks over the table's rows: one split from the columns that are masks, or one from each other column."""
    columns = plan.having("split")
    masks = {mask_part(table.names[i]): i for i in columns}
    if len(masks) > 1 and None not in masks:
        nobody = np.zeros(len(table.places), bool)
        return [Split(*(marked(table, masks[part]) if part in masks else nobody for part in range(3)))]
    part_of = {spelling(value): part for part, value in enumerate(plan.split_values) if value} or PARTS
    splits = []
    for column in columns:
        no_part = {*part_of, *MISSING, "unused", "unlabelled", "unlabeled"}
        if strays := sorted(value for value in table.distinct(column) if spelling(value) not in no_part):
            reading.warn(
                f"nodes whose {table.names[column]!r} is {some(strays)} are in no part of the split. Write train, "
                "validation or test, or leave the cell empty. If the column is no split, use --split-column none"
            )
        parts = np.array([part_of.get(spelling(cell), -1) for cell in table.text(column)])
        splits.append(Split(parts == 0, parts == 1, parts == 2))
    return splits
