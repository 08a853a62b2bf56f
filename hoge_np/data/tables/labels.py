"""Finding the column of classes in a table, and refusing one that does not hold classes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from hoge_np.data.reading import NONE, Reading
from hoge_np.data.tables.cells import as_float, is_missing, is_number
from hoge_np.data.tables.table import Table
from hoge_np.data.words import counted, some
from hoge_np.errors import HogeError

LABEL_NAME = re.compile(r"(.*[\W_])?(label|class|target)s?|y", re.IGNORECASE)


def choose_label_column(
    table: Table, id_column: int, candidates: list[int], reading: Reading, required: bool
) -> int | None:
    """`candidates` are the columns that have no other part. A file of labels is `required` to have one."""
    if reading.label_column is not None:
        return named_label_column(table, reading.label_column, id_column)
    if reading.model and not required:
        return None
    if len(candidates) == 1 and (required or LABEL_NAME.fullmatch(table.names[candidates[0]])):
        return candidates[0]
    possible = possible_classes(table, candidates)
    if (column := plain_choice(table, candidates, possible)) is not None:
        return column
    if not possible and not required:
        return None
    if not candidates:
        raise HogeError(
            f"{table.origin} needs a column of ids and one of labels. If row n is node n, use --id-column {NONE}."
        )
    options = possible or candidates
    raise HogeError(
        f"{table.where(0, options[-1])}: which column holds the classes? It could be "
        f"{some([table.names[i] for i in options])}. Say which with --label-column, by name or by number, "
        f"or use --label-column {NONE}."
    )


def named_label_column(table: Table, name: str, id_column: int) -> int | None:
    if name.lower() == NONE and table.find(name) is None:
        return None
    column = table.require(name, "--label-column")
    if column == id_column:
        raise HogeError(
            f"--label-column: {table.names[column]!r} was taken for the ids of {table.origin}. "
            f"Name the ids with --id-column ({NONE} for row numbers)."
        )
    return column


def possible_classes(table: Table, candidates: list[int]) -> list[int]:
    distinct = {i: len(set(table.columns[i])) for i in candidates}
    possible = [i for i in candidates if distinct[i] > 1 and objection(table.columns[i]) is None]
    # Classes repeat. A tiny table may not show it, but in a graph file such a column is one more id.
    repeating = [i for i in possible if distinct[i] < len(table.places)]
    return repeating or [i for i in possible if not table.drawn or LABEL_NAME.fullmatch(table.names[i])]


def plain_choice(table: Table, candidates: list[int], possible: list[int]) -> int | None:
    """The one of the `possible` columns that the table itself marks out."""
    named = [i for i in possible if LABEL_NAME.fullmatch(table.names[i])]
    if len(named) == 1:
        return named[0]
    of_text = [i for i in candidates if not all(is_number(c) or is_missing(c) for c in set(table.columns[i]))]
    if len(possible) == 1 and set(candidates) <= {*possible, *of_text}:  # everything else is names
        return possible[0]
    if not table.has_header and of_text and of_text == candidates[-1:]:
        return candidates[-1]  # id, numbers, class: the LINQS layout
    return None


def objection(cells: Sequence[str]) -> tuple[str, str] | None:
    """A cell that shows that these are not classes, and why."""
    counts = Counter({cell: count for cell, count in Counter(cells).items() if not is_missing(cell)})
    for cell in counts:
        if is_number(cell) and not as_float(cell).is_integer():
            return cell, "looks like a measurement, not a class. Group the values into classes first"
        parts = [part.strip() for part in cell.split(",")]
        if re.search(r"\S\s*[;|]\s*\S|^\[.*[, ].*\]$", cell) or (
            len(parts) > 1 and any(part in counts for part in parts)
        ):
            return cell, "looks like several labels, and a node takes one"
    if too_many_classes(len(counts), counts.total()) or len(counts) == counts.total() > 5:
        kind = "a measurement" if all(map(is_number, counts)) else "a name"
        reason = f"looks like {kind}: {counts.total():,} nodes have {len(counts):,} different values"
        return next(iter(counts)), reason
    return None


def too_many_classes(classes: int, nodes: int) -> bool:
    return classes > max(20, nodes / 3)


def without_unlabelled(labels: Sequence[Any], reading: Reading) -> Sequence[Any]:
    """Empty in place of the values that the user says mean no label, in any letter case or as 9 for 9.0."""

    def spelling(label: Any) -> Any:
        text = str(label).strip().casefold()
        return as_float(text) if is_number(text) else text

    marks = set(map(spelling, reading.unlabelled))
    return ["" if spelling(label) in marks else label for label in labels] if marks else labels


def read_labels(table: Table, column: int, reading: Reading) -> list[Any]:
    """Whole numbers if all the labels are, and otherwise text. None where a label is missing."""
    cells = without_unlabelled(table.columns[column], reading)
    if found := objection(cells):
        cell, reason = found
        raise HogeError(
            f"{table.where(cells.index(cell), column)}: {cell[:40]!r} {reason}. "
            "If the classes are in another column, name it with --label-column. If there are none, use "
            "--label-column none."
        )
    counts = Counter(cells)
    for word in (cell for cell in counts if cell and is_missing(cell)):
        reading.note(table.origin, f"{counted(counts[word], 'label')} written {word!r} taken as missing")
        if table.unit == "row" and word.isalpha():  # pandas has gaps of its own, so a word may be meant
            warn_taken_as_missing(word, table, reading)
    present = [cell for cell, _ in counts.most_common() if not is_missing(cell)]
    label_of = as_classes(present, table, reading)
    return [label_of.get(cell) for cell in cells]


def as_classes(cells: list[str], table: Table, reading: Reading) -> dict[str, Any]:
    """The class of each distinct cell. Of two spellings, the earlier one is kept."""
    # A code such as 007 stays text, so that it comes back as it was written.
    if all(is_number(cell) and not re.match(r"0\d", cell) and abs(as_float(cell)) < 1e15 for cell in cells):
        numbers = {cell: int(as_float(cell)) for cell in cells}
        if -1 in numbers.values() and set(numbers.values()) != {-1, 1}:
            warn_taken_as_missing(-1, table, reading)
        return numbers
    spelling: dict[str, str] = {}
    names = {
        cell: spelling.setdefault(normalize("NFKC", cell).casefold().rstrip("."), cell) for cell in cells
    }
    for cell, name in names.items():
        if cell != name:
            reading.warn(f"the label {cell!r} in {table.origin} was read as {name!r}")
    return names


def warn_taken_as_missing(label: str | int, table: Table, reading: Reading) -> None:
    reading.warn(
        f"the label {label!r} in {table.origin} was taken as missing. If so, say --unlabelled {label}. "
        "If it is a class, rename it"
    )
