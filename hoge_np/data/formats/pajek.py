"""Pajek's .net files. Vertices are told apart by number, and their names are the ids only if they all differ."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from hoge_np.data.cells import is_number
from hoge_np.data.formats.arrays import check_node_count
from hoge_np.data.formats.records import Link, from_records
from hoge_np.data.reading import Reading, Source
from hoge_np.errors import HogeError

CELL = re.compile(r'"((?:[^"\\]|\\.)*)"|(\S+)')
LOOKS = re.compile(r"(?i)s_size|[xy]_fact|l?phi|[ibl]?c|b?w|l[apr]?|fos|font|ap?|[prqs]|[hak][12]|shape")


def read_pajek(path: Path, reading: Reading) -> Source:
    lines = [line.strip() for line in reading.text_of(path).split("\n")]
    text = "\n".join(line for line in lines if line and not line.startswith("%"))
    vertices: dict[int, list[str]] = {}
    links: list[Link] = []
    for section in re.split(r"(?m)^\*", text)[1:]:
        title, *below = section.strip().split("\n")
        kind, rows = title.split()[0].lower(), [[a or b for a, b in CELL.findall(line)] for line in below]
        if kind == "vertices" and not vertices:
            # A second number makes a matrix two-mode: so many vertices are its rows, and the rest its columns.
            count, left, *_ = map(int, [*re.findall(r"\d+", title), 0])
            check_node_count(path, count, len(text))
            listed = {int(cells[0]): cells[1:] for cells in rows}
            first = int(0 not in listed)
            vertices = {number: listed.get(number) or [str(number)] for number in range(first, first + count)}
        elif kind in ("arcs", "edges", "arcslist", "edgeslist"):
            links += listed_links(rows, kind)
        elif kind == "matrix" and vertices:
            if list(map(len, rows)) != [count - left] * (left or count):
                raise HogeError(f"{path}: its *Matrix must be {left or count} by {count - left}.")
            entries = ((i, j, cell) for i, row in enumerate(rows, 1) for j, cell in enumerate(row, left + 1))
            links += [Link(i, j, True, {"weight": cell}) for i, j, cell in entries if float(cell)]
        elif kind != "network":
            raise HogeError(f"{path} has a section *{title[:40]}. Save it as one network of *Arcs or *Edges.")
    if strangers := {end for link in links for end in link[:2]} - vertices.keys():
        raise HogeError(f"{path} has {len(vertices):,} vertices, but an edge names vertex {min(strangers)}.")
    names = {number: cells[0] for number, cells in vertices.items()}
    if len(set(names.values())) < len(names):
        reading.note(path, "some vertices share a name, so their numbers are the ids")
        names = {number: str(number) for number in names}
    nodes = {names[number]: {"id": number} | attributes(cells[1:]) for number, cells in vertices.items()}
    links = [Link(names[source], names[target], directed, own) for source, target, directed, own in links]
    return from_records(str(path), nodes, links)


def listed_links(rows: list[list[str]], kind: str) -> Iterator[Link]:
    """After the source come several targets, in a list, or else one target and perhaps a weight."""
    for source, *rest in rows:
        if kind.endswith("list"):
            yield from (Link(int(source), int(target), kind == "arcslist", {}) for target in rest)
        else:
            weight = {"weight": rest[1]} if rest[1:] and not rest[1].isidentifier() else {}
            yield Link(int(source), int(rest[0]), kind == "arcs", weight | attributes(rest[1:]))


def attributes(cells: list[str]) -> dict[str, str]:
    """Pairs of a name and a value, after any coordinates and shape. Those that Pajek draws by are left out."""
    if cells and re.fullmatch(r"\[[\d*][\d*,-]*\]", cells[-1]):
        raise ValueError("it has times, and a network that changes over time is not supported")
    words = list(dropwhile(is_number, cells))
    pairs = zip(words[len(words) % 2 :: 2], words[len(words) % 2 + 1 :: 2], strict=True)
    return {name: value for name, value in pairs if not LOOKS.fullmatch(name)}
