"""Accuracy and smoothness on Cora from 2 to 64 hops."""

from functools import partial
from typing import Any

from hoge_np import AHOGE, GCN, Graph, GraphGRU, Run, load, plot
from hoge_np.analysis import smoothness
from hoge_np.experiments.lab import Lab, Record
from hoge_np.experiments.records import accuracy, by, by_model, grid, values
from hoge_np.sweeps.summaries import spread


def inspect(graph: Graph, run: Run) -> Record:
    return {"smoothness": smoothness(run.embed(graph))}


def measure(lab: Lab) -> list[Record]:
    graph, records = load("cora"), []
    for hops in lab.pick((2, 4, 8, 16, 32, 64), (2, 16)):
        models: Record = {
            "GCN": GCN(depth=hops),
            "Graph-GRU": GraphGRU(depth=hops + 1),
            "AHOGE": AHOGE(depth=hops + 1),
            "AHOGE, no highway": AHOGE(depth=hops + 1, highway=False),
        }
        for label, model in models.items():
            records += lab.train(graph, {"hops": hops, "model": label}, model, 4, inspect=inspect, epochs=150)
    return records


def table(records: list[Record]) -> str:
    def cell(runs: list[Record]) -> str:
        return f"{spread(accuracy(runs))} ({values(runs, 'smoothness').mean():.2f})"

    cells = grid("hops", records, "hops", "model", cell)
    return f"{cells}\n\nTest accuracy, with smoothness in brackets."


def draw(records: list[Record]) -> Any:
    figure, axes = plot.figure(1, 2)
    by_model(axes[0], records, "hops", accuracy, "hops", "test accuracy, %")
    alike = partial(values, key="smoothness")
    by_model(axes[1], records, "hops", alike, "hops", "smoothness (1 = all nodes alike)")
    for ax in axes:
        ax.set_xscale("log", base=2)
        ax.set_xticks(depths := list(by(records, "hops")), depths)
    plot.one_legend(figure)
    return figure
