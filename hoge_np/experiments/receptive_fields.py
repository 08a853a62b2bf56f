"""Core, boundary and chain nodes of `communities`: how far each needs to look, and how far it does."""

from typing import Any

import numpy as np

from hoge_np import AHOGE, Graph, Run, load, plot
from hoge_np.analysis import influence_by_hop
from hoge_np.arrays import Array
from hoge_np.experiments.lab import Lab, Record, by_kind
from hoge_np.experiments.records import accuracy, by, values
from hoge_np.sweeps.summaries import markdown, spread

KINDS = ("core", "boundary", "chain")
HOPS = 6  # the default model's, at which gates and influence are read


def inspect(graph: Graph, run: Run) -> Record:
    record, rng = by_kind(graph, run, KINDS), np.random.default_rng(0)
    for kind in KINDS if run.model.hops == HOPS else ():
        nodes = rng.permutation(run.split.test[graph.node_data["kind"][run.split.test] == kind])[:40]
        record[f"{kind} influence"] = influence_by_hop(run, graph, nodes).mean(0).tolist()
    return record


def measure(lab: Lab) -> list[Record]:
    graph, records = load("communities"), []
    for hops in lab.pick((1, 2, 3, 4, HOPS, 8, 12), (1, HOPS)):
        records += lab.train(graph, {"hops": hops}, AHOGE(depth=hops + 1), 6, inspect=inspect)
    return records


def mean_gate(records: list[Record], kind: str) -> Array:
    return values(records, f"{kind} adaptive", hops=HOPS).mean(axis=1)


def table(records: list[Record]) -> str:
    rows = [
        [f"test accuracy, {hops} hop{'s' * (hops > 1)}", *(spread(accuracy(runs, kind)) for kind in KINDS)]
        for hops, runs in by(records, "hops").items()
    ]
    rows.append([f"mean adaptive gate, {HOPS} hops", *(spread(mean_gate(records, k), 3) for k in KINDS)])
    distances = [values(records, f"{kind} influence", hops=HOPS) @ np.arange(HOPS + 1) for kind in KINDS]
    rows.append([f"mean distance of influence, {HOPS} hops", *(spread(each, 2) for each in distances)])
    return markdown(["AHOGE", *KINDS], rows)


def draw(records: list[Record]) -> Any:
    figure, (left, middle, right) = plot.figure(1, 3, (4, 3.4))
    depths = list(by(records, "hops"))
    by_depth = {kind: [accuracy(records, kind, hops=hops) for hops in depths] for kind in KINDS}
    plot.curves(left, depths, by_depth, "hops in the model", "test accuracy, %")
    gates = {kind: values(records, f"{kind} adaptive", hops=HOPS).T for kind in KINDS}
    layers = range(2, HOPS + 1)
    plot.curves(middle, layers, gates, "layer", "mean adaptive gate").set_xticks(layers)
    influence = {kind: 100 * values(records, f"{kind} influence", hops=HOPS).T for kind in KINDS}
    plot.curves(right, range(HOPS + 1), influence, "distance from the node, hops", "share of influence, %")
    return figure
