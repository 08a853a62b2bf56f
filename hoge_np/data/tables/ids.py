"""A table with a row for each node: its header, and which of its columns holds the ids."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hoge_np.data.reading import NONE, Reading
from hoge_np.data.tables.cells import is_number
from hoge_np.data.tables.table import ROW_NAMES, Table
from hoge_np.data.words import counted, plain
from hoge_np.errors import HogeError

ID_WORDS = {"id", "node", "nodeid", "vertex"}


def is_header(cells: list[str], reading: Reading, known: set[str]) -> bool:
    """`known` holds the ids in the edge list, which help to tell a header from a first row."""
    names = reading.id_column, reading.label_column, *reading.ignore_columns, *reading.feature_columns
    given = {plain(name) for name in names if name and not name.isdecimal()}
    return cells[0] not in known and not ((ID_WORDS | given) - {NONE}).isdisjoint(map(plain, cells))


def tidied(table: Table, reading: Reading, known: set[str]) -> Table:
    """With its header found, without a row of totals, and with row numbers if the user says it has no ids."""
    if not table.has_header and len(table.places) > 1:
        tops = [cells[0] for cells in table.columns]
        repeated = any(cells[0] and cells.count(cells[0]) > 1 for cells in table.columns)
        if not repeated and not any(is_number(cell) or cell in known for cell in tops):
            table = table.with_first_row_as_header()
    last = table.columns[0][-1]
    if (
        plain(last) in ("total", "totals", "grandtotal", "sum")
        and last not in known
        and len(table.places) > 1
    ):
        reading.warn(f"{table.place(-1)} of {table.origin}, {last!r}, was left out as a row of totals")
        table = table.with_rows(range(len(table.places) - 1))
    if twice := [name for name, count in Counter(table.names).items() if count > 1]:
        raise HogeError(f"{table.origin} has more than one column called {twice[0]!r}. Rename or remove one.")
    return with_row_numbers(table, reading, known) if reading.says_none("id_column") else table


def with_row_numbers(table: Table, reading: Reading, known: set[str]) -> Table:
    """The new column comes last, so that the others keep their numbers."""
    count = len(table.places)
    if ("0" in known) == (str(count) in known):
        raise HogeError(
            f"--id-column none: {table.origin} has {count:,} rows, so the edges must number their nodes from 0 "
            f"to {count - 1:,} or from 1 to {count:,}, and show which. Add a column of ids."
        )
    first = int("0" not in known)
    reading.note(table.origin, f"its rows are the nodes {first} to {first + count - 1}")
    numbers = [str(first + row) for row in range(count)]
    return replace(table, names=[*table.names, "(row)"], columns=[*table.columns, numbers])


def looks_like_id(name: str) -> bool:
    return plain(name) in ID_WORDS | {"unnamed0", "unnamed01", "index", "suid"} or bool(
        re.search(r"[\W_](id|ID|Id)(\(.*\))?$|[a-z](Id|ID)$", name)
    )


def is_another_id(name: str, cells: Sequence[str]) -> bool:
    """In GML and in Gephi, a node's "label" is its name, which may well be a number."""
    names_nodes = looks_like_id(name) or plain(name) in ("label", "name", "sharedname")
    return name == ROW_NAMES or (names_nodes and len(set(cells)) == len(cells))


def choose_id_column(table: Table, reading: Reading, known: set[str]) -> int:
    """The named column, or else the one that is called id, or else the first, unless another has as good a claim."""
    if reading.says_none("id_column"):
        reading.settled["id_column"] = NONE
        return len(table.names) - 1
    reading.recall(table.names, "id_column")
    if reading.id_column and (named := table.select([reading.id_column], reading.found)):
        column = named.pop()
        reading.settled["id_column"] = table.names[column]
        return column
    overlap = [len(known.intersection(cells)) for cells in table.columns]
    chosen = next((i for i, name in enumerate(table.names) if is_called_id(name)), 0)
    if table.names[chosen] == ROW_NAMES and not overlap[0] and len(overlap) > 1:
        # A frame with no ids at all keeps its index, by which it may belong to another frame.
        chosen = 0 if table.unit == "row" and not any(overlap) else 1
    check_rivals(table, chosen, overlap)
    return chosen


def is_called_id(name: str) -> bool:
    return plain(name) in ID_WORDS or re.search(r":ID\b", name) is not None  # the second is Neo4j's


def check_rivals(table: Table, chosen: int, overlap: list[int]) -> None:
    """`overlap` counts the values of each column that the edges mention."""
    matched, called_id = overlap[chosen], is_called_id(table.names[chosen])
    merely_first = table.has_header and not called_id and not table.indexed
    for column in sorted(range(len(overlap)), key=overlap.__getitem__, reverse=True):
        name, cells, rival = table.names[column], table.columns[column], overlap[column]
        if not rival or cells == table.columns[chosen] or (name == ROW_NAMES and matched):
            continue
        distinct = len(set(cells))
        could_be_ids = 2 * distinct > len(cells) and 2 * rival > distinct
        as_good = rival >= matched and (looks_like_id(name) or merely_first)
        if could_be_ids and (as_good or rival > 2 * matched):
            likelier, other = (chosen, column) if called_id and matched >= rival else (column, chosen)
            raise HogeError(
                f"{table.where(0, chosen)}: which column holds the node ids? The edges mention {matched:,} of the "
                f"values in {table.names[chosen]!r}, and {rival:,} of those in {name!r}. "
                f"Say which, with --id-column {table.word_for(likelier)} or --id-column {table.word_for(other)}."
            )


def first_rows(table: Table, id_column: int, used: Iterable[int], reading: Reading) -> Table:
    """One row for each node. Rows that disagree about a node, in a column that is used, are an error."""
    first_row: dict[str, int] = {}
    name = table.names[id_column]
    used = [column for column in used if table.names[column] != ROW_NAMES]
    for row, node in enumerate(table.columns[id_column]):
        if not node:
            raise HogeError(
                f"{table.where(row, id_column)}: the id is empty. If ids are elsewhere, use --id-column."
            )
        earlier = first_row.setdefault(node, row)
        for column in used if earlier != row else ():
            cells = table.columns[column]
            if cells[row] != cells[earlier]:
                advice = f"If {name!r} does not hold the ids, use --id-column ({NONE} for row numbers)."
                if table.unit == "row" and name == ROW_NAMES:
                    advice = "The frame's index repeats. Join frames with ignore_index=True, or give an index of ids."
                raise HogeError(
                    f"{table.where(row, column)}: node {node} has {cells[row][:40]!r} here, but "
                    f"{cells[earlier][:40]!r} on {table.place(earlier)}. A node takes one row and one label. {advice}"
                )
    if len(first_row) == len(table.places):
        return table
    reading.note(table.origin, f"{counted(len(table.places) - len(first_row), 'repeated row')} counted once")
    return table.with_rows(list(first_row.values()))
