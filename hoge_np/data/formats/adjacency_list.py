"""Lines that hold a node and then its neighbours. Cytoscape's .sif has a relation between the two.

The rows come from `csv.reader`. NetworkX's own parser knows no quoted names, and is not in the core install.
"""

from collections.abc import Sequence
from pathlib import Path

from hoge_np.data.cells import is_missing, is_number, names_in
from hoge_np.data.formats.delimited import COMMENT, MOST_TITLES, DelimitedFile
from hoge_np.data.plan import Plan
from hoge_np.data.questions import FIRST_LINE, Question
from hoge_np.data.reading import Reading, Source, numbered_edges, whole_ids
from hoge_np.data.table import Table
from hoge_np.data.words import ID, as_typed, counted, is_broken, named_ends, some
from hoge_np.errors import HogeError


def read_adjacency_list(path: Path, reading: Reading) -> Source:
    file = DelimitedFile(path, reading)
    lines = file.rows(len(file.top) + 1)
    rows = [cells for _, cells, text in lines if file.marked_ids or text.lstrip()[:1] not in "#%"]
    top, header = lines_above(path, rows, reading)
    if top:
        reading.note(path, f"skipped {counted(top, 'line')} above the lists")
        ignored = Table(str(path), rows[top - 1], [], []).select(reading.ignore_columns, reading.found)
        rows = [[cell for i, cell in enumerate(cells) if i not in ignored] for cells in rows[top:]]
    source = from_lists(str(path), rows, reading)
    reading.plans["edges"].header = header
    repeating = 4 * len({cells[0] for cells in rows}) < 3 * len(rows) and max(map(len, rows)) > 2
    if repeating and is_number(rows[0][0]) and abs(len(set().union(*rows)) - len(rows)) <= 1:  # as in METIS
        raise HogeError(
            f"{path} has a line for each node, but many begin alike, as if they held only the neighbours. Begin each "
            "line with its own node, and delete any first line that counts the nodes and edges."
        )
    return source


def lines_above(path: Path, rows: list[list[str]], reading: Reading) -> tuple[int, bool | None]:
    """How many rows are titles or a header, and what had to be said about the first. Above numbers, any words are."""
    firsts, top = [cells[0].rstrip(":") for cells in rows[: MOST_TITLES + 1]], 0
    while top < len(firsts) - 1 and not is_number(firsts[top]) and is_apart(rows[top:]):
        top += 1
    headers = [i + 1 for i in range(top) if firsts[i].lower() in {*ID, "name"} or named_ends(rows[i])]
    if reading.header is not False and (headers or is_number(firsts[top])) and top:
        return top if is_number(firsts[top]) else headers[0], None
    header = reading.stored("edges").header if reading.header is None and top else reading.header
    if header is None and top:
        table = Table(str(path), ["line"], [[" ".join(rows[0])]], [1])
        raise Question(table, None, "is the first line a title? No other line names its words.", FIRST_LINE)
    return int(bool(header)), header


def is_apart(rows: list[list[str]]) -> bool:
    """Whether no word of the first row comes up again below it."""
    below = (name.rstrip(":") for cells in rows[1:] for cell in cells for name in [cell, *names_in(cell)])
    return {cell.rstrip(":") for cell in rows[0]}.isdisjoint(below)


def read_sif(path: Path, reading: Reading) -> Source:
    """Names may hold spaces only if the file has tabs."""
    text = reading.text_of(path)
    lines = [line.strip() for line in text.split("\n") if not COMMENT.match(line)]
    separator = "\t" if any("\t" in line for line in lines) else None
    rows = [list(map(as_typed, line.split(separator))) for line in lines]
    if short := [cells for cells in rows if len(cells) == 2]:
        raise HogeError(f"{path}: {some(short[0])} has no relation. For plain edges, use --format edges.")
    source = from_lists(str(path), [cells[:1] + cells[2:] for cells in rows], reading)
    reading.plans["edges"].layout = "sif"
    return source


def from_lists(origin: str, rows: Sequence[Sequence[str]], reading: Reading) -> Source:
    nodes = [cells[0].removesuffix(":") for cells in rows]
    if not nodes or not all(nodes):
        raise HogeError(f"{origin} must have a node at the start of each line.")
    listed = set(nodes)
    cells = [(node, cell) for node, row in zip(nodes, rows, strict=True) for cell in row[1:]]
    links = [(node, other) for node, cell in cells for other in neighbours_in(cell, listed)]
    others = {other for _, other in links}
    if broken := sorted(filter(is_broken, listed | others)):
        raise HogeError(f"{origin}: the id {broken[0]!r} has half a bracket. Put tabs between the ids.")
    words = sorted(other for other in others if any(map(str.isalpha, other)) and not is_number(other))
    if 0 < len(words) < len(others) and all(map(is_number, listed)):
        raise HogeError(
            f"The nodes of {origin} are numbers, but {words[0][:40]!r} stands among their neighbours. If its column "
            "holds none, name that column in a header, and give the name to --ignore-columns."
        )
    plain = whole_ids(listed | others, reading)
    sources, targets = ([plain.get(link[end], link[end]) for link in links] for end in (0, 1))
    reading.plans["edges"] = Plan(Path(origin).name, "adjacency-list")
    return Source(numbered_edges(origin, sources, targets, [plain.get(node, node) for node in nodes]))


def neighbours_in(cell: str, listed: set[str]) -> list[str]:
    """A cell may hold a list, or one name with a comma in it."""
    if cell in listed:
        return [cell]
    parts = names_in(cell)
    is_list = cell.startswith("[") or all(map(str.isdecimal, parts)) or not listed.isdisjoint(parts)
    return [name for name in (parts if is_list else [cell]) if name in listed or not is_missing(name)]
