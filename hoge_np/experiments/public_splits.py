"""MixHop's main table under its own protocol, with AHOGE and the rest of the family beside it."""

from typing import Any

import numpy as np

from hoge_np import AHOGE, GCN, MLP, NGCN, Graph, GraphGRU, MixHop, Run, load
from hoge_np.arrays import Array
from hoge_np.data.named import PLANETOID
from hoge_np.experiments.architectures import learned_model, searches
from hoge_np.experiments.lab import Lab, Record, adaptive_gates
from hoge_np.experiments.records import accuracy, by, by_graph
from hoge_np.sweeps.summaries import markdown, spread

# Cora, Citeseer, Pubmed. From the MixHop and N-GCN papers; the consistency row's are GRAND's.
PUBLISHED = {
    "GCN": (81.5, 70.3, 79.0),
    "MixHop, P = {1}": (81.1, 70.7, 79.9),
    "MixHop": (81.8, 71.4, 80.0),
    "MixHop, learned": (81.9, 71.4, 80.8),
    "N-GCN": (83.0, 72.2, 79.5),
    "AHOGE + consistency": (85.4, 75.4, 82.7),
}


def read_gates(graph: Graph, run: Run) -> Record:
    return {"adaptive": [float(gate.mean()) for gate in adaptive_gates(graph, run)]}


def measure(lab: Lab) -> list[Record]:
    records = []
    for name in lab.pick(PLANETOID, ("cora",)):
        graph = load(name)
        rows: dict[str, tuple[Any, int, Record]] = {
            "MLP": (MLP(), 20, {}),
            "GCN": (GCN(), 100, {}),
            "MixHop, P = {1}": (MixHop(60, powers=(1,)), 100, {}),
            "MixHop": (MixHop(), 100, {}),
            "MixHop, learned": (learned_model(graph, searches(lab, graph)), 100, {}),
            "N-GCN": (NGCN(), 20, {}),
            "Graph-GRU": (GraphGRU(), 20, {}),
            "AHOGE": (AHOGE(), 20, {"inspect": read_gates}),
            "AHOGE + consistency": (AHOGE(), 10, {"consistency": 1.0}),
        }
        for label, (model, runs, options) in rows.items():
            records += lab.train(graph, {"graph": name, "model": label}, model, runs, **options)
    return records


def best_half(records: list[Record]) -> Array:
    """The test accuracy of the better half by validation. Ties go to the lower seed, never to the test score."""
    order = np.argsort(-accuracy(records, "validation"), kind="stable")
    return accuracy(records)[order[: len(order) // 2]]


def published(run: Record) -> float | None:
    return PUBLISHED[run["model"]][PLANETOID.index(run["graph"])] if run["model"] in PUBLISHED else None


def table(records: list[Record]) -> str:
    def cell(runs: list[Record]) -> str:
        figures = f"{best_half(runs).mean():.1f}", published(runs[0])
        return f"{spread(accuracy(runs))} ({', '.join(str(f) for f in figures if f)})"

    names, rows = by(records, "graph"), []
    for model, runs in by(records, "model").items():
        rows.append([model, len(runs) // len(names), *map(cell, by(runs, "graph").values())])
    return markdown(["all runs (best half, published)", "runs", *names], rows)


def draw(records: list[Record]) -> Any:
    theirs = {name: {model: x[n] for model, x in PUBLISHED.items()} for n, name in enumerate(PLANETOID)}
    return by_graph([record for record in records if record["model"] != "MLP"], (4.2, 3.6), theirs)
