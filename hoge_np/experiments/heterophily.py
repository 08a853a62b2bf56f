"""Four real graphs whose neighbours mostly differ, on their published splits, where an MLP is hard to beat."""

from typing import Any

from hoge_np import AHOGE, GCN, MLP, MixHop, load
from hoge_np.experiments.homophily import CONTROL
from hoge_np.experiments.lab import Lab, Record, numbered
from hoge_np.experiments.records import accuracies, by, by_graph, select
from hoge_np.sweeps.summaries import markdown, paired_difference, spread

PUBLISHED_MIXHOP = {"texas": 77.8, "wisconsin": 75.9, "cornell": 73.5, "actor": 32.2}
MODELS: Record = {
    "MLP": MLP(dropout=0.5),
    "GCN": GCN(dropout=0.5),
    CONTROL: MixHop(30, powers=(0, 1), dropout=0.5),  # as wide as MixHop, without power 2
    "MixHop": MixHop(dropout=0.5),
    "AHOGE": AHOGE(dropout=0.5),
}
SPACE = {"input_dropout": (0.0, 0.5), "l2": (5e-4, 3e-3)}
HELD: Record = {"lr": 0.03, "epochs": 200, "patience": 30}
TRIALS = 4


def measure(lab: Lab) -> list[Record]:
    records = []
    for name in lab.pick(list(PUBLISHED_MIXHOP), ["texas"]):
        graph = load(name)
        for label, model in MODELS.items():
            searches = [lab.search(model, split, split, SPACE, TRIALS, **HELD) for split in lab.seeds(10)]
            records += numbered({"graph": name, "model": label}, lab.do(graph, searches), "split")
    return records


def table(records: list[Record]) -> str:
    rows = []
    for name in by(records, "graph"):
        runs = accuracies(select(records, graph=name))
        gain = paired_difference(runs["MixHop"], runs[CONTROL])
        rows.append([name, *map(spread, runs.values()), f"{gain}", PUBLISHED_MIXHOP[name]])
    return markdown(["graph", *MODELS, "power 2 adds", "published MixHop"], rows)


def draw(records: list[Record]) -> Any:
    return by_graph(records, (3.1, 2.6), {name: {"MixHop": x} for name, x in PUBLISHED_MIXHOP.items()})
