"""Pajek's .net files, rewritten as the one list of edges that NetworkX parses."""

import re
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
    sections = [section.strip().split("\n") for section in re.split(r"(?m)^\*", text)[1:]]
    vertices: list[str] = []
    links: list[list[str]] = []
    left = 0
    directed = bool(re.search(r"(?im)^\*(arcs|matrix)[^\n]*\n[^*]", text))  # then an edge is two arcs
    for title, *rows in sections:
        kind = title.split()[0].lower()
        if kind == "vertices" and not vertices:
            # A second number makes a matrix two-mode: so many vertices are its rows, and the rest its columns.
            count, left, *_ = map(int, [*re.findall(r"\d+", title), 0])
            check_node_count(path, count, len(lines))
            listed = {row.split()[0]: row if len(row.split()) > 1 else f"{row} {row}" for row in rows}
            vertices = [listed.get(str(n), f"{n} {n}") for n in range(1, count + 1)]
        elif kind in ("arcs", "edges", "arcslist", "edgeslist"):
            for source, *rest in map(str.split, rows):
                for target, *weight in [[other] for other in rest] if "list" in kind else [rest[:2]]:
                    both = directed and kind.startswith("edges") and source != target
                    links += [[source, target, *weight], *[[target, source, *weight]] * both]
        elif kind == "matrix" and has_shape(rows, left or len(vertices), len(vertices) - left):
            for i, row in enumerate(rows, 1):
                links += [
                    [str(i), str(j), cell] for j, cell in enumerate(row.split(), left + 1) if float(cell)
                ]
        elif kind != "network":
            raise HogeError(f"{path} has a section *{title[:40]}. Save it as one network of *Arcs or *Edges.")
    graph = networkx(path).parse_pajek(
        [f"*vertices {len(vertices)}", *vertices, "*arcs" if directed else "*edges", *map(" ".join, links)]
    )
    if len(graph) != len(vertices):
        raise HogeError(
            f"{path} must give each of its {len(vertices)} vertices its own name, and link only those."
        )
    return from_networkx(graph, str(path), reading)


def has_shape(rows: list[str], height: int, width: int) -> bool:
    return len(rows) == height and all(len(row.split()) == width for row in rows)
