"""Selecting from an experiment's records, and laying them out."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hoge_np import plot
from hoge_np.arrays import Array
from hoge_np.experiments.lab import Record
from hoge_np.sweeps.summaries import markdown


def select(records: Iterable[Record], **conditions: Any) -> list[Record]:
    return [one for one in records if all(one.get(key) == value for key, value in conditions.items())]


def values(records: Iterable[Record], key: str, **conditions: Any) -> Array:
    return np.array([record[key] for record in select(records, **conditions)])


def accuracy(records: Iterable[Record], key: str = "test", **conditions: Any) -> Array:
    """In percent, one for each run."""
    return 100 * values(records, key, **conditions)


def by(records: Iterable[Record], key: str) -> dict[Any, list[Record]]:
    """The records that have each value of the key, in order of first appearance."""
    groups: dict[Any, list[Record]] = {}
    for record in records:
        groups.setdefault(record[key], []).append(record)
    return groups


def accuracies(records: Iterable[Record], by_key: str = "model", key: str = "test") -> dict[Any, Array]:
    return {name: accuracy(runs, key) for name, runs in by(records, by_key).items()}


def grid(corner: str, records: list[Record], down: str, across: str, cell: Callable[[list], str]) -> str:
    """A row for each value of one key, and a column for each of another. `cell` sums up their runs."""
    rows = [[name, *map(cell, by(row, across).values())] for name, row in by(records, down).items()]
    return markdown([corner, *by(records, across)], rows)


def by_model(ax: Any, records: list[Record], x: str, measure: Callable[[list], Array], *labels: str) -> Any:
    """A curve for each model, along the key `x`."""
    series = {name: list(map(measure, by(runs, x).values())) for name, runs in by(records, "model").items()}
    return plot.curves(ax, list(by(records, x)), series, *labels)


def beside_published(runs: dict[str, Array], published: Record, height: float) -> Any:
    figure, ax = plot.figure(size=(6.5, height))
    plot.scores(ax, runs, "test accuracy or ROC AUC, %", published)
    plot.one_legend(figure)
    return figure


def by_graph(records: list[Record], size: tuple[float, float], published: Record | None = None) -> Any:
    """A panel for each graph, with a row for each model. `published` is by graph, and then by model."""
    graphs = by(records, "graph")
    figure, axes = plot.figure(1, len(graphs), size, squeeze=False, sharey=True)
    for ax, (name, runs) in zip(axes[0], graphs.items(), strict=True):
        plot.scores(ax, accuracies(runs), published=published and published[name]).set_title(name)
    if published:
        plot.one_legend(figure)
    return figure
