"""Pictures with one dot for each node: the graph itself, and an embedding."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.plot.style import GREY, MARKERS, PALETTE, finish, legend_font, literal

MOST_NODES = 3000  # the layout compares every pair of nodes


def layout(graph: Graph, seed: int = 0, steps: int = 150) -> Array:
    """Positions, (nodes, 2): all nodes repel, and edges pull (Fruchterman and Reingold 1991)."""
    if graph.n_nodes > MOST_NODES:
        raise HogeError(f"The layout takes at most {MOST_NODES:,} nodes. Pass positions of your own.")
    position = np.random.default_rng(seed).uniform(-0.5, 0.5, (graph.n_nodes, 2))
    spacing, (a, b) = graph.n_nodes**-0.5, graph.edges.T
    for stride in np.linspace(0.1, 0.002, steps):
        square = (position**2).sum(axis=1)
        push = spacing**2 / np.maximum(square[:, None] + square - 2 * position @ position.T, 1e-6)
        force = push.sum(axis=1, keepdims=True) * position - push @ position
        force -= position  # a weak pull to the middle keeps loose pieces in the picture
        along = position[b] - position[a]
        pull = along * np.linalg.norm(along, axis=1, keepdims=True) / spacing
        np.add.at(force, a, pull)
        np.add.at(force, b, -pull)
        position += force * stride / np.maximum(np.linalg.norm(force, axis=1, keepdims=True), stride)
    return position


def draw_graph(ax: Axes, graph: Graph, values: Any = None, *, positions: Any = None, label: str = "") -> Axes:
    """The graph, coloured by class or by one number for each node, such as a gate or a delta.

    Values of both signs get a scale that is centred on zero. `label` names the scale.
    """
    positions = layout(graph) if positions is None else np.asarray(positions, float)
    width = 1.0 if graph.n_edges < 500 else 0.25
    lines = LineCollection(list(positions[graph.edges]), colors=GREY, linewidths=width, alpha=0.5, zorder=0)
    ax.add_collection(lines)
    if values is None:
        dots_by_class(ax, positions, graph)
    else:
        values = np.ravel(values)
        if len(values) != graph.n_nodes:
            raise HogeError(f"Give one value for each of the {graph.n_nodes} nodes, not {len(values)}.")
        reach = np.abs(values).max()
        signed = {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach}
        scale: Any = signed if values.min() < 0 else {"cmap": "viridis"}
        x, y = positions.T
        dots = ax.scatter(x, y, c=values, s=dot_size(graph), edgecolors=GREY, linewidths=width / 2, **scale)
        ax.figure.colorbar(dots, ax=ax, label=literal(label), shrink=0.8)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax


def embedding(ax: Axes, vectors: Array, graph: Graph) -> Axes:
    """The nodes' vectors, coloured by class. More than two columns are shown by their principal components."""
    names = "column 1", "column 2"
    if vectors.shape[1] > 2:
        centred = vectors - vectors.mean(axis=0)
        vectors = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
        names = "first principal component", "second principal component"
    finish(ax, *names)
    dots_by_class(ax, np.pad(vectors, ((0, 0), (0, 2 - vectors.shape[1]))), graph)
    return ax


def dots_by_class(ax: Axes, positions: Array, graph: Graph) -> None:
    size = dot_size(graph)
    looks = [(-1, "unlabelled", "#CCCCCC", "o")] if (graph.labels < 0).any() else []
    for number, name in enumerate(graph.classes):
        turn, colour = divmod(number, len(PALETTE))  # past eight classes, the shape changes too
        looks.append((number, literal(name), PALETTE[colour], MARKERS[turn % len(MARKERS)]))
    for number, label, color, marker in looks:
        x, y = positions[graph.labels == number].T
        ax.scatter(x, y, s=size, color=color, marker=marker, linewidths=0, label=label)
    if graph.n_classes <= 16:
        font, scale = legend_font(graph.classes), (40 / size) ** 0.5
        ax.legend(frameon=False, prop=font, loc="upper left", bbox_to_anchor=(1, 1), markerscale=scale)


def dot_size(graph: Graph) -> float:
    return float(np.clip(5000 / graph.n_nodes, 6, 200))
