"""The size of the gradient at each layer of a deep, untrained AHOGE, with and without its highway."""

from functools import partial
from typing import Any

import numpy as np

from hoge_np import AHOGE, Graph, load, plot
from hoge_np.analysis import gradient_norms
from hoge_np.arrays import Array
from hoge_np.experiments.lab import Lab, Record, numbered
from hoge_np.experiments.records import by, grid, values
from hoge_np.sweeps.summaries import spread

SCALES = (0.1, 1, 10, 30)  # times the usual starting weights of the gates


def backward_once(model: AHOGE, scale: float, seed: int, graph: Graph) -> Record:
    return {"log_norms": np.log10(gradient_norms(model, graph, scale, seed)).tolist()}


def measure(lab: Lab) -> list[Record]:
    graph, records = load("cora"), []
    for label, highway in {"AHOGE": True, "AHOGE, no highway": False}.items():
        model = AHOGE(depth=lab.pick(65, 17), highway=highway)
        for scale in SCALES:
            tasks = [partial(backward_once, model, scale, seed) for seed in lab.seeds(5)]
            records += numbered({"model": label, "scale": scale}, lab.do(graph, tasks))
    return records


def growth(records: list[Record], **conditions: Any) -> Array:
    """log10 of the gradient's norm at H1 over its norm at the last layer, for each seed."""
    norms = values(records, "log_norms", **conditions)
    return norms[:, 0] - norms[:, -1]


def table(records: list[Record]) -> str:
    cells = grid("starting weights ×", records, "scale", "model", lambda runs: spread(growth(runs)))
    key = "log₁₀ of the gradient's norm at H1 over its norm at the last layer: 0 means that it arrives unchanged."
    return f"{cells}\n\n{key}"


def draw(records: list[Record]) -> Any:
    figure, axes = plot.figure(1, len(SCALES), (2.8, 3.4), sharey=True)
    for ax, (scale, runs) in zip(axes, by(records, "scale").items(), strict=True):
        series = {name: values(own, "log_norms").T for name, own in by(runs, "model").items()}
        layers = range(1, len(series["AHOGE"]) + 1)
        plot.curves(ax, layers, series, "layer t", "").set_title(f"starting weights × {scale}")
    axes[0].set_ylabel("size of $dH_t$, in powers of ten")
    plot.one_legend(figure)
    return figure
