"""Lines that hold a node and then its neighbours. Cytoscape's .sif has a relation between the two.

The rows come from `csv.reader`. NetworkX's own parser knows no quoted names, and is not in the core install.
"""

from collections.abc import Sequence
from pathlib import Path

from hoge_np.data.formats.delimited import COMMENT, MOST_TITLES, DelimitedFile
from hoge_np.data.opening import read_text
from hoge_np.data.parts import Edges, numbered_edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import is_missing, is_number, names_in
from hoge_np.data.tables.edges import is_header
from hoge_np.data.tables.ids import ID_WORDS
from hoge_np.data.tables.table import Table
from hoge_np.data.words import as_typed, counted, some
from hoge_np.errors import HogeError


def read_adjacency_list(path: Path, reading: Reading) -> Edges:
    rows = [row.cells for row in DelimitedFile(path, reading).rows()]
    numbered = [is_number(cells[0].rstrip(":")) for cells in rows]
    if top := lines_above(rows, numbered):
        reading.note(path, f"skipped {counted(top, 'line')} above the lists")
        ignored = Table(str(path), rows[top - 1], [], []).select(reading.ignore_columns, reading.found)
        rows = [[cell for i, cell in enumerate(cells) if i not in ignored] for cells in rows[top:]]
    edges = from_lists(str(path), rows, reading)
    repeating = 4 * len({cells[0] for cells in rows}) < 3 * len(rows) and max(map(len, rows)) > 2
    if repeating and all(numbered[top:]) and abs(len(edges.ids) - len(rows)) <= 1:  # as METIS has it
        raise HogeError(
            f"{path} has a line for each node, but many begin alike, as if they held only the neighbours. Begin each "
            "line with its own node, and delete any first line that counts the nodes and edges."
        )
    if not (top or numbered[0]) and is_apart(rows):
        edges.doubtful = rows[0]
    return edges


def lines_above(rows: list[list[str]], numbered: list[bool]) -> int:
    """How many rows are titles or a header. Above nodes that are numbers, any words are."""
    top = numbered.index(True) if any(numbered[:MOST_TITLES]) else 0
    if not all(numbered[top:]) or not all(is_apart(rows[i:]) for i in range(top)):
        top = 0
    return next((i + 1 for i in range(top, len(rows[:MOST_TITLES])) if has_header(rows[i:])), top)


def is_apart(rows: list[list[str]]) -> bool:
    """Whether no word of the first row comes up again below it."""
    below = (name.rstrip(":") for cells in rows[1:] for cell in cells for name in [cell, *names_in(cell)])
    return len(rows) > 1 and {cell.rstrip(":") for cell in rows[0]}.isdisjoint(below)


def has_header(rows: list[list[str]]) -> bool:
    return (rows[0][0].lower() in {*ID_WORDS, "name"} or is_header(rows[0])) and is_apart(rows)


def read_sif(path: Path, reading: Reading) -> Edges:
    """Names may hold spaces only if the file has tabs."""
    text = read_text(path, reading.encoding)
    lines = [line.strip() for line in text.split("\n") if not COMMENT.match(line)]
    separator = "\t" if any("\t" in line for line in lines) else None
    rows = [list(map(as_typed, line.split(separator))) for line in lines]
    if short := [cells for cells in rows if len(cells) == 2]:
        raise HogeError(
            f"{path}: the line {some(short[0])} is not a source, a relation and a target. "
            "For a plain list of edges, use --format edges."
        )
    return from_lists(str(path), [cells[:1] + cells[2:] for cells in rows], reading)


def from_lists(origin: str, rows: Sequence[Sequence[str]], reading: Reading) -> Edges:
    nodes = [cells[0].removesuffix(":") for cells in rows]
    if not nodes or not all(nodes):
        raise HogeError(f"{origin} must have a node at the start of each line.")
    listed = set(nodes)
    links = [
        (node, other)
        for node, cells in zip(nodes, rows, strict=True)
        for cell in cells[1:]
        for other in neighbours_in(cell, listed)
        if other in listed or not is_missing(other)
    ]
    reading.note(origin, "each line read as a node and its neighbours")
    return numbered_edges(origin, "lists", [a for a, _ in links], [b for _, b in links], nodes)


def neighbours_in(cell: str, listed: set[str]) -> list[str]:
    """A cell may hold a list, or one name with a comma in it."""
    if cell in listed:
        return [cell]
    parts = names_in(cell)
    is_list = cell.startswith("[") or all(map(str.isdecimal, parts)) or not listed.isdisjoint(parts)
    return parts if is_list else [cell]
