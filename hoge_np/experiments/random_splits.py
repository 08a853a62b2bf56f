"""MixHop's second table: random splits with 100 labels a class."""

from typing import Any

import numpy as np

from hoge_np import GCN, MLP, Graph, MixHop, Split, load
from hoge_np.data.named import PLANETOID
from hoge_np.experiments.architectures import learned_model
from hoge_np.experiments.catalog import stored
from hoge_np.experiments.lab import Lab, Record, numbered
from hoge_np.experiments.records import accuracy, by_graph, grid
from hoge_np.sweeps.summaries import spread

PUBLISHED = {
    "cora": {"MLP": 69.0, "GCN": 86.1, "MixHop": 87.0, "MixHop, learned": 87.2},
    "citeseer": {"MLP": 70.6, "GCN": 76.7, "MixHop": 76.3, "MixHop, learned": 77.0},
    "pubmed": {"MLP": 78.3, "GCN": 82.2, "MixHop": 83.6, "MixHop, learned": 83.8},
}
SPACE = {"l2": (1e-4, 3e-4, 1e-3, 3e-3), "input_dropout": (0.3, 0.5, 0.7)}
SPLITS, TRIALS = 10, 6


def random_split(graph: Graph, seed: int) -> Split:
    """100 random training nodes a class, the public validation nodes, and the rest to test.

    The public split's training and validation labels chose the settings and the learned widths, so those
    nodes are never tested on.
    """
    public, rng = graph.split(), np.random.default_rng(seed)
    pool = np.setdiff1d(np.flatnonzero(graph.labels >= 0), public.validation)
    classes = [rng.permutation(pool[graph.labels[pool] == c]) for c in range(graph.n_classes)]
    train = np.concatenate([nodes[:100] for nodes in classes])
    return Split(train, public.validation, np.setdiff1d(pool, np.union1d(train, public.train)))


def measure(lab: Lab) -> list[Record]:
    """Each model has the public split's learning rate and scaling. Each split chooses its L2 and input dropout."""
    records = []
    for name in lab.pick(PLANETOID, ("cora",)):
        graph = load(name)
        splits = [random_split(graph, seed) for seed in lab.seeds(SPLITS)]
        learned = learned_model(graph, stored("architectures"))
        models: Record = {"MLP": MLP(), "GCN": GCN(), "MixHop": MixHop(), "MixHop, learned": learned}
        for label, model in models.items():
            public = lab.plan(model, graph, 0).settings
            held = {"lr": public.lr, "scaling": public.scaling, "epochs": 250, "patience": 40}
            searches = [lab.search(model, split, n, SPACE, TRIALS, **held) for n, split in enumerate(splits)]
            records += numbered({"graph": name, "model": label}, lab.do(graph, searches))
    return records


def table(records: list[Record]) -> str:
    def cell(runs: list[Record]) -> str:
        return f"{spread(accuracy(runs))} ({PUBLISHED[runs[0]['graph']][runs[0]['model']]})"

    return grid("ours (published)", records, "model", "graph", cell)


def draw(records: list[Record]) -> Any:
    return by_graph(records, (4, 2.6), PUBLISHED)
