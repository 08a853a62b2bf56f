"""Time one epoch against PyTorch:  python benchmarks/epoch.py"""

import argparse
import dataclasses
import os
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import product

import numpy as np
import torch
from later_peers import TunedDeepMixHop, TunedGAT, TunedGRAND
from ours import CITATIONS, FIRST_THREE, MODELS, epochs, starting_point
from peers import Peer, StockPyG, TunedAHOGE, TunedGCN, TunedMixHop, TunedTorch

import hoge_np as hg
from hoge_np.arrays import Matrix, Params
from hoge_np.training.abilities import operator_of
from hoge_np.training.batches import whole_graph
from hoge_np.training.loop import supervised_gradients
from hoge_np.training.memory import keep_freed_memory
from hoge_np.training.objective import consistency_gradients
from hoge_np.training.settings import Plan
from hoge_np.training.threads import arithmetic

TUNED = dict(
    zip(MODELS, (TunedGCN, TunedMixHop, TunedAHOGE, TunedGRAND, TunedDeepMixHop, TunedGAT), strict=True)
)
TABLES = {
    "public": list(product(CITATIONS, FIRST_THREE)),
    "sixty": list(product([*CITATIONS, "tolokers"], FIRST_THREE)),
    "later": [
        *product(["cora", "pubmed"], ["grand", "gat"]),
        *product(["minesweeper", "tolokers"], ["deep-mixhop", "gat"]),
    ],
    "stock": list(product(CITATIONS, ["gcn", "mixhop"])),
}
load = cache(hg.load)


def difference(theirs: torch.Tensor, ours: np.ndarray) -> float:
    return np.abs(theirs.detach().numpy() - ours).max() / np.abs(ours).max()


def disagreement(peer: Peer, graph: hg.Graph, chosen: Plan, x: Matrix, params: Params) -> tuple[float, float]:
    """The largest differences in the logits and in the first layer's gradient, relative to the largest entry."""
    rates = {name: 0.0 for name in vars(chosen.model) if name.endswith("dropout")}
    model, settings = (
        dataclasses.replace(chosen.model, **rates),
        dataclasses.replace(chosen.settings, node_dropout=0.0),
    )
    logits, _ = model.forward(params, x, [operator_of(model, graph)] * model.hops)
    in_logits = difference(peer.logits(False), logits)
    if not isinstance(peer, TunedTorch):
        return in_logits, 0.0
    batch = whole_graph(graph, x, [operator_of(model, graph)] * model.hops, chosen.split.train)
    gradients = consistency_gradients if settings.consistency else supervised_gradients
    _, grads = gradients(model, params, batch, settings, np.random.default_rng(0))
    peer.rate = 0.0
    peer.loss().backward()
    del peer.rate
    return in_logits, difference(peer.w["W0"].grad, peer.fuse(grads)["W0"])


def race(steps: dict[tuple[str, int], Callable], rounds: int) -> dict[tuple[str, int], np.ndarray]:
    """Quartiles in ms, by contender and PyTorch's thread count. They take turns, so noise hits all alike."""
    times = {key: [] for key in steps}
    for turn in range(rounds):
        for key, samples in times.items():
            torch.set_num_threads(key[1])
            time.sleep(0.02)  # let the last contender's threads stop spinning
            if turn == 0 or samples[-1] < 50:  # a longer epoch gains nothing from warm caches
                steps[key]()
            deadline = time.perf_counter() + 0.1
            while (start := time.perf_counter()) < deadline:
                steps[key]()
                samples.append(1000 * (time.perf_counter() - start))
    return {key: np.percentile(samples, [25, 50, 75]) for key, samples in times.items()}


def row(table: str, graph: hg.Graph, name: str, rounds: int) -> tuple[float, float, float, float]:
    """Print one row, and return both leads and both disagreements."""
    chosen, x, params = starting_point(MODELS[name], graph, sixty=table == "sixty")
    steps = {
        (label, 1): partial(next, epochs(graph, chosen, x, params, alone=label == "alone"))
        for label in ("alone", "ours")
    }
    peer = (
        StockPyG(name, graph, x, params) if table == "stock" else TUNED[name](graph, chosen.split, x, params)
    )
    counts = sorted({1, min(4, os.cpu_count()), os.cpu_count()})
    with arithmetic():
        errors = disagreement(peer, graph, chosen, x, params)
        if not (errors[0] < 1e-4 and errors[1] < 1e-2):  # rounding can tip a ReLU, which moves a gradient
            raise SystemExit(f"The peer's {name} differs from ours by {errors} on {graph.name}.")
        times = race(steps | {("peer", n): peer.epoch for n in counts}, rounds)
    best = min(counts, key=lambda n: times["peer", n][1])
    ours, theirs, alone, theirs_alone = (
        times[key] for key in [("ours", 1), ("peer", best), ("alone", 1), ("peer", 1)]
    )
    lead, lead_alone = theirs[1] / ours[1], theirs_alone[1] / alone[1]
    cells = [graph.name, name, shown(ours), shown(theirs) + " (1)" * (best == 1), f"{lead:.2f}×"]
    print(f"| {' | '.join([*cells, shown(alone), shown(theirs_alone), f'{lead_alone:.2f}×'])} |", flush=True)
    return lead, lead_alone, *errors


def shown(quartiles: np.ndarray) -> str:
    low, median, high = quartiles
    digits = 1 if median < 100 else 0
    return f"{median:.{digits}f} ± {(high - low) / 2:.{digits}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["public", "sixty", "later"])
    parser.add_argument("--graphs", nargs="+", help="only the rows of these graphs")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep-memory", action="store_true", help="as the command line does, for both sides")
    args = parser.parse_args()
    if args.keep_memory:
        keep_freed_memory()
    warnings.filterwarnings("ignore", "Sparse CSR tensor support")
    for table in args.tables:
        cases = [(graph, name) for graph, name in TABLES[table] if graph in (args.graphs or [graph])]
        if not cases:
            continue
        peer = "stock PyG" if table == "stock" else "PyTorch"
        print(
            f"\n{table}\n\n| graph | model | ours | {peer} | lead | ours, 1 thread | {peer}, 1 thread | lead |"
        )
        print("|" + " --- |" * 8)
        rows = np.array([row(table, load(graph), name, args.rounds) for graph, name in cases])
        for label, leads in ("Lead", rows[:, 0]), ("With one thread each", rows[:, 1]):
            print(
                f"\n{label}: geometric mean {np.exp(np.log(leads).mean()):.2f}×, least {leads.min():.2f}×.",
                end="",
            )
        print(
            f"\nLargest differences: {rows[:, 2].max():.0e} in logits, {rows[:, 3].max():.0e} in gradients."
        )


if __name__ == "__main__":
    main()
