"""The gain from higher order as edges are removed at random."""

from typing import Any

import numpy as np

from hoge_np import AHOGE, GCN, Graph, MixHop, load, plot
from hoge_np.arrays import Array
from hoge_np.experiments.lab import Lab, Record
from hoge_np.experiments.records import accuracy, by, values
from hoge_np.sweeps.summaries import markdown, paired_difference

MODELS: Record = {"AHOGE, 1 hop": AHOGE(depth=2), "AHOGE": AHOGE(), "GCN": GCN(), "MixHop": MixHop()}
GAINS = {"AHOGE, 6 hops − 1 hop": ("AHOGE", "AHOGE, 1 hop"), "MixHop − GCN": ("MixHop", "GCN")}


def thinned(graph: Graph, share: float, seed: int) -> Graph:
    edges = np.random.default_rng(seed).permutation(graph.edges)[: round(share * graph.n_edges)]
    same: Record = {"splits": graph.splits, "name": graph.name, "presets": graph.presets}
    return Graph.from_edges(edges, graph.features, graph.labels, **same)


def measure(lab: Lab) -> list[Record]:
    records = []
    for name in lab.pick(("cora", "communities"), ("communities",)):
        whole = load(name)
        for share in lab.pick((1.0, 0.75, 0.5, 0.25, 0.1), (1.0, 0.25)):
            for seed in lab.seeds(5):
                graph = thinned(whole, share, seed)
                plans = [lab.plan(model, graph, seed, epochs=200) for model in MODELS.values()]
                degree = 2 * graph.n_edges / graph.n_nodes
                label = {"graph": name, "kept": share, "degree": degree, "seed": seed}
                for model, found in zip(MODELS, lab.carry_out(graph, plans), strict=True):
                    records.append(label | {"model": model} | found)
    return records


def pair(records: list[Record], gain: str, **conditions: Any) -> tuple[Array, Array]:
    higher, lower = GAINS[gain]
    return accuracy(records, model=higher, **conditions), accuracy(records, model=lower, **conditions)


def table(records: list[Record]) -> str:
    rows = []
    for name, own in by(records, "graph").items():
        for share, runs in by(own, "kept").items():
            gains = [f"{paired_difference(*pair(runs, gain))}" for gain in GAINS]
            rows.append([name, f"{share:.0%}", f"{values(runs, 'degree').mean():.1f}", *gains])
    return markdown(["graph", "edges kept", "mean degree", *GAINS], rows)


def draw(records: list[Record]) -> Any:
    graphs, kept = by(records, "graph"), [100 * share for share in by(records, "kept")]
    figure, axes = plot.figure(1, len(graphs), squeeze=False)
    for ax, (name, own) in zip(axes[0], graphs.items(), strict=True):
        shares = by(own, "kept").values()
        series = {gain: [np.subtract(*pair(runs, gain)) for runs in shares] for gain in GAINS}
        ax.axhline(0, color="grey", linewidth=0.8)
        plot.curves(ax, kept, series, "edges kept, %", "gain in test accuracy, points").set_title(name)
    return figure
