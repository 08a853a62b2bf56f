"""Where power 2 pays: MixHop against networks without it, of the same depth and of the same reach."""

from typing import Any

from hoge_np import MixHop, load
from hoge_np.experiments.lab import Lab, Record
from hoge_np.experiments.records import accuracies, accuracy, by, by_graph
from hoge_np.sweeps.summaries import Difference, difference, markdown, spread
from hoge_np.training.abilities import with_fields

SAME_DEPTH, SAME_REACH, MIXHOP = "P = {0, 1}, 2 layers", "P = {0, 1}, 4 layers", "MixHop, 2 layers"
MODELS = {  # each has 60 hidden columns
    SAME_DEPTH: MixHop(30, powers=(0, 1)),
    SAME_REACH: MixHop(30, depth=4, powers=(0, 1)),
    MIXHOP: MixHop(20),
}
HELD: Record = {"lr": 0.03, "epochs": 150, "patience": 30, "tuned": False}
SPACE = {
    "input_dropout": (0.0, 0.4, 0.6, 0.8),
    "dropout": (0.0, 0.2, 0.5, 0.7),
    "l2": (1e-5, 1e-4, 5e-4, 2e-3, 5e-3),
}
TRIALS, SEEDS = 10, 6


def measure(lab: Lab) -> list[Record]:
    """Each network is tuned once on the graph's first split, and then trained there with several seeds."""
    records = []
    for name in lab.pick(["communities", "cora"], ["communities"]):
        graph = load(name)
        # The search has a seed of its own, so that its lucky winner is not among the runs.
        searches = [lab.search(model, 0, SEEDS, SPACE, TRIALS, **HELD) for model in MODELS.values()]
        for (label, model), best in zip(MODELS.items(), lab.do(graph, searches), strict=True):
            rates = {key: best[key] for key in ("input_dropout", "dropout")}
            conditions = {"graph": name, "model": label, "l2": best["l2"]} | rates
            records += lab.train(graph, conditions, with_fields(model, **rates), SEEDS, l2=best["l2"], **HELD)
    return records


def gain(records: list[Record], graph: str, rival: str) -> Difference:
    """MixHop's lead on a network without power 2, in points."""
    return difference(*(accuracy(records, graph=graph, model=model) for model in (MIXHOP, rival)))


def table(records: list[Record]) -> str:
    rows = []
    for name, runs in by(records, "graph").items():
        leads = [f"{gain(records, name, rival)}" for rival in (SAME_DEPTH, SAME_REACH)]
        rows.append([name, *map(spread, accuracies(runs).values()), *leads])
    return markdown(["graph", *MODELS, "MixHop's lead at equal depth", "at equal reach"], rows)


def draw(records: list[Record]) -> Any:
    return by_graph(records, (4.4, 2.2))
