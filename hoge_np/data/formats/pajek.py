"""Pajek's .net files, rewritten as the one list of edges that NetworkX parses."""

import re
from collections.abc import Iterator
from pathlib import Path

from hoge_np.data.formats.arrays import check_node_count
from hoge_np.data.formats.networkx_graphs import from_networkx, networkx
from hoge_np.data.opening import read_text
from hoge_np.data.parts import Edges
from hoge_np.data.reading import Reading
from hoge_np.errors import HogeError


def read_pajek(path: Path, reading: Reading) -> Edges:
    """NetworkX reads one section of edges, needs a line for each vertex, and merges vertices of one name."""
    lines = [line.strip() for line in read_text(path, reading.encoding).split("\n")]
    text = "\n".join(line for line in lines if line and not line.startswith("%"))
    directed = bool(re.search(r"(?im)^\*(arcs|matrix)[^\n]*\n[^*]", text))  # then an edge is two arcs
    vertices: list[str] = []
    links: list[str] = []
    left = 0
    for section in re.split(r"(?m)^\*", text)[1:]:
        title, *rows = section.strip().split("\n")
        kind = title.split()[0].lower()
        if kind == "vertices" and not vertices:
            # A second number makes a matrix two-mode: so many vertices are its rows, and the rest its columns.
            count, left, *_ = map(int, [*re.findall(r"\d+", title), 0])
            check_node_count(path, count, len(lines))
            vertices = every_vertex(rows, count)
        elif kind in ("arcs", "edges", "arcslist", "edgeslist"):
            links += listed_links(rows, kind.endswith("list"), directed and kind.startswith("edges"))
        elif kind == "matrix" and has_shape(rows, left or len(vertices), len(vertices) - left):
            links += matrix_links(rows, left)
        elif kind != "network":
            raise HogeError(f"{path} has a section *{title[:40]}. Save it as one network of *Arcs or *Edges.")
    graph = networkx(path).parse_pajek(
        [f"*vertices {len(vertices)}", *vertices, "*arcs" if directed else "*edges", *links]
    )
    if len(graph) != len(vertices):
        raise HogeError(
            f"{path} must give each of its {len(vertices)} vertices its own name, and link only those."
        )
    return from_networkx(graph, str(path), reading)


def every_vertex(rows: list[str], count: int) -> list[str]:
    """A vertex that has no name is called by its number."""
    named = {row.split()[0]: row for row in rows if len(row.split()) > 1}
    return [named.get(str(n), f"{n} {n}") for n in range(1, count + 1)]


def listed_links(rows: list[str], as_lists: bool, both_ways: bool) -> Iterator[str]:
    """After the source come several targets, `as_lists`, or else one target and perhaps a weight."""
    for source, *rest in map(str.split, rows):
        for target, *weight in [[other] for other in rest] if as_lists else [rest[:2]]:
            yield " ".join([source, target, *weight])
            if both_ways and source != target:
                yield " ".join([target, source, *weight])


def matrix_links(rows: list[str], left: int) -> Iterator[str]:
    for i, row in enumerate(rows, 1):
        for j, cell in enumerate(row.split(), left + 1):
            if float(cell):
                yield f"{i} {j} {cell}"


def has_shape(rows: list[str], height: int, width: int) -> bool:
    return len(rows) == height and all(len(row.split()) == width for row in rows)
