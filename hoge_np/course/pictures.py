"""Pictures of things that are small enough to read: matrices and graphs with their numbers written in."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from hoge_np import Graph
from hoge_np.arrays import dense
from hoge_np.course.figures import show
from hoge_np.course.vector import FEATURE, GATE, GRADIENT, GRAPH, WEIGHT

SIGNED = LinearSegmentedColormap.from_list("signed", ["#F0A860", "white", "#6DB3E0"])  # negative, 0, positive
SIGNS = {"×": "times", "=": "equals", "→": "gives", "∘": "entry by entry times"}
KINDS = {r"d[A-Za-z\\]+": GRADIENT, r"(\\hat )?A|Â": GRAPH, "[WVUb]": WEIGHT, "[XxH]": FEATURE, "[GRZ]": GATE}
CELL = 0.54, 0.34  # of a matrix, in inches
FIVE_PLACES = np.array([[0, 0.6], [0, -0.6], [1, 0], [2.1, 0], [3.2, 0]])


def five_nodes() -> Graph:
    """A triangle with a tail."""
    return Graph.from_edges([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)])


def short(value: float) -> str:
    return f"{round(float(value), 3 if abs(value) < 1 else 2) + 0:g}".replace("-", "−")


def matrices(*items: Any, caption: str = "") -> None:
    """Each item is a sign such as "=", or (title, matrix), or (title, matrix, block) to rule it into blocks.

    A block is (rows, columns). Blue is positive and orange is negative, on each matrix's own scale.
    """
    figures, words, sign = [], [], ""
    for item in items:
        if isinstance(item, str):
            sign = item
            continue
        title, matrix, *block = item
        matrix = dense(matrix).astype(float).reshape(np.shape(matrix)[0], -1)
        figures.append(draw_matrix(sign, title, matrix, *block))
        words.append(f"{SIGNS.get(sign, sign)} {in_words(title, matrix)}".strip())
        sign = ""
    show(figures, " ".join(words) + ".", caption)


def in_words(title: str, matrix: np.ndarray) -> str:
    name = re.sub(r"\\mathrm|[$\\{}]", "", title.replace(r"\hat A", "Â").replace(r"^\top", " transposed"))
    rows = ", ".join(f"({', '.join(map(short, row))})" for row in matrix)
    return f"{name} with rows {rows}"


def draw_matrix(sign: str, title: str, matrix: np.ndarray, block: Any = None) -> Figure:
    """One figure for each matrix, with the sign before it, so that a long row of them can wrap."""
    (rows, columns), reach = matrix.shape, max(np.abs(matrix).max(), 1e-3)
    figure = Figure()
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, 1))
    ax.pcolormesh(matrix, cmap=SIGNED, vmin=-reach, vmax=reach, edgecolors="#DDDDDD", linewidth=0.8)
    for (i, j), value in np.ndenumerate(matrix):
        colour = "#888888" if short(value) == "0" else "black"
        ax.text(j + 0.5, i + 0.53, short(value), ha="center", va="center", fontsize=9, color=colour)
    height, width = block or matrix.shape
    for i, j in product(range(0, rows, height), range(0, columns, width)):
        ax.add_patch(Rectangle((j, i), width, height, fill=False, linewidth=1.1))
    heading = ax.text(columns / 2, -0.2, title, ha="center", va="bottom", fontsize=11, color=colour_of(title))
    margin = max(0.15, (heading.get_window_extent().width / figure.dpi / CELL[0] - columns) / 2 + 0.1)
    left = -margin - (0.35 + 0.2 * len(sign) if sign else 0)
    ax.text(left / 2 - margin, rows / 2, sign, ha="center", va="center", fontsize=14 if len(sign) < 2 else 11)
    ax.set(xlim=(left, columns + margin), ylim=(rows + 0.6, -1.1))
    ax.set_axis_off()
    figure.set_size_inches(CELL[0] * (columns + margin - left), CELL[1] * (rows + 1.7))
    return figure


def colour_of(symbol: str) -> str:
    """The colour of the kind of array that a lone symbol stands for. A formula is black."""
    letter = re.sub(r"[_^](\{.*?\}|\\top|.)|'", "", symbol.split("$")[1] if "$" in symbol else symbol)
    return next((colour for pattern, colour in KINDS.items() if re.fullmatch(pattern, letter)), "black")


def draw_small(
    ax: Axes, graph: Graph, places: Any, values: Any = None, title: str = "", reach: float | None = None,
    texts: Sequence[str] | None = None, size: float = 30,
) -> None:  # fmt: skip
    """Each node shows its value, or else its number. `reach` is the value that gets the fullest colour.

    Without a place for every node, they stand in a ring.
    """
    if len(places) != graph.n_nodes:
        angles = np.linspace(0, 2 * np.pi, graph.n_nodes, endpoint=False)
        places = np.column_stack([-np.cos(angles), np.sin(angles)])
    places = np.asarray(places, float)
    style = {"color": "#777777", "shrinkA": size / 2, "shrinkB": size / 2}
    for target, source in zip(*graph.adjacency.nonzero(), strict=True):
        arrow = {"arrowstyle": "-|>" if graph.directed else "-", **style}
        ax.annotate("", places[target], places[source], arrowprops=arrow, zorder=0)
    if texts is None:
        texts = [*map(str, graph.ids)] if values is None else [short(round(v, 2)) for v in np.ravel(values)]
    values = np.zeros(graph.n_nodes) if values is None else np.ravel(values)
    shades = SIGNED(0.5 + values / (reach or max(np.abs(values).max(), 1e-3)) / 2)
    ax.scatter(places[:, 0], places[:, 1], s=size**2, c=shades, edgecolors="#444444", clip_on=False)
    for (x, y), text in zip(places, texts, strict=True):
        ax.text(x, y, text, ha="center", va="center", fontsize=9)
    (x0, y0), (x1, y1) = places.min(axis=0) - 0.45, places.max(axis=0) + 0.45
    ax.set(title=title, xlim=(x0, x1), ylim=(y0, y1))
    ax.set_axis_off()
