"""Charts of training, of gates, of learned architectures and of results."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.plot.style import BLACK, MARKERS, PALETTE, colour_of, finish, fonts_for, literal
from hoge_np.sweeps.summaries import deviation
from hoge_np.training.metrics import TITLES
from hoge_np.training.run import Run


def training_curves(ax: Axes, run: Run, metric: str = "loss") -> Axes:
    """The "loss", the "accuracy" or the run's own metric at each epoch, with the kept epoch marked."""
    if metric not in ("loss", "accuracy", run.settings.metric):
        raise HogeError(
            f"The metric is 'loss', 'accuracy' or the one that the run was judged by, not {metric!r}."
        )
    train_loss, validation_loss, accuracy = np.array(run.history).T
    score = accuracy if metric == "accuracy" else np.array(run.scores)
    epochs, colour = np.arange(1, len(accuracy) + 1), colour_of(type(run.model).__name__)
    if metric == "loss":
        ax.plot(epochs, train_loss, color=colour, alpha=0.4, linewidth=1, label="training, with dropout")
    ax.plot(epochs, validation_loss if metric == "loss" else 100 * score, color=colour, label="validation")
    ax.axvline(run.best_epoch + 1, color=BLACK, linestyle=":", linewidth=1, label="kept epoch")
    return finish(ax, "epoch", "loss" if metric == "loss" else f"{TITLES[metric]}, %")


def curves(ax: Axes, x: Sequence[Any], series: Mapping[str, Any], xlabel: str, ylabel: str) -> Axes:
    """One line for each series. Where a point is a list of runs, a band shows one sample standard deviation.

    A series named after a model takes its colour; further series of the same model are dashed.
    """
    used: list[str] = []
    for number, (label, points) in enumerate(series.items()):
        colour = colour_of(label) or PALETTE[number % len(PALETTE)]
        mean, spread = np.array([(np.mean(point), deviation(point)) for point in points]).T
        line = ["-", "--", ":", "-."][used.count(colour) % 4]
        marker = MARKERS[number % len(MARKERS)] if len(x) <= 20 else None
        ax.plot(x, mean, color=colour, linestyle=line, marker=marker, markersize=4, label=literal(label))
        ax.fill_between(x, mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0)
        used.append(colour)
    return finish(ax, xlabel, ylabel)


def scores(
    ax: Axes,
    series: Mapping[str, Any],
    xlabel: str = "test accuracy, %",
    published: Mapping[str, float] | None = None,
) -> Axes:
    """One row for each series: its runs as dots, their mean and sample standard deviation, and any published figure."""
    for row, (label, runs) in enumerate(series.items()):
        colour = colour_of(label) or BLACK
        ax.plot(runs, np.full(len(runs), row), ".", color=colour, alpha=0.2)
        ax.errorbar(np.mean(runs), row, xerr=deviation(runs), fmt="o", color=colour, capsize=3)
    marks = [(published[label], row) for row, label in enumerate(series) if published and label in published]
    if marks:
        ax.plot(*np.transpose(marks), "|", color=BLACK, markersize=14, markeredgewidth=2, label="published")
    ax.set_yticks(range(len(series)), [literal(label) for label in series], family=fonts_for(series))
    ax.set_ylim(len(series) - 0.5, -0.5)
    return finish(ax, xlabel, "")


def gates_by_layer(
    ax: Axes, gates: Mapping[int, Mapping[str, Array]], name: str = "adaptive", groups: Any = None
) -> Axes:
    """The mean of one gate from `run.gates` in each layer. `groups`, a value for each node, gives a line for each."""
    means = {hop: layer[name].mean(axis=1) for hop, layer in gates.items() if name in layer}
    if not means:
        raise HogeError(f"No layer has a gate called {name!r}.")
    groups = np.full(len(next(iter(means.values()))), "all nodes") if groups is None else np.asarray(groups)
    series = {str(g): [mean[groups == g].mean() for mean in means.values()] for g in np.unique(groups)}
    ax.set_xticks(list(means))
    return curves(ax, list(means), series, "layer", f"mean {name} gate")


def column_norms(ax: Axes, norms: Mapping[int, Array]) -> Axes:
    """One layer's column norms, {power: norms}, largest first. Columns at exactly zero are left out."""
    for power, values in norms.items():
        alive = np.sort(values[values > 0])[::-1]
        label = f"power {power}: {len(alive)} of {len(values)} alive"
        ax.plot(np.arange(1, len(alive) + 1), alive, ".-", color=PALETTE[power % len(PALETTE)], label=label)
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return finish(ax, "column, largest first", "norm")


def learned_widths(ax: Axes, widths: Any, powers: Sequence[int] = (0, 1, 2)) -> Axes:
    """Bars of columns by layer and power. Given a list of searches' widths, dots show each search."""
    table = np.array(widths, float).reshape(-1, *np.shape(widths)[-2:])  # (searches, layers, powers)
    layers, bar = np.arange(table.shape[1]), 0.8 / len(powers)
    for k, power in enumerate(powers):
        x = layers + (k - (len(powers) - 1) / 2) * bar
        colour = PALETTE[power % len(PALETTE)]
        ax.bar(x, table[:, :, k].mean(axis=0), bar * 0.9, color=colour, label=f"power {power}")
        if len(table) > 1:
            ax.plot(x, table[:, :, k].T, ".", color=BLACK, markersize=4)
    ax.set_xticks(layers, [f"layer {layer + 1}" for layer in layers])
    ax.margins(y=0.3)
    return finish(ax, "", "columns")
