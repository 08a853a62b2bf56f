"""ReLU networks trained to output the delta operator, measured on graphs that they have not seen."""

from functools import partial
from typing import Any

from hoge_np import GCN, Graph, MixHop, load, plot
from hoge_np.analysis import fit_delta
from hoge_np.experiments.lab import Lab, Record, numbered
from hoge_np.experiments.records import by, values
from hoge_np.sweeps.summaries import markdown, spread

MODELS = {
    "MixHop, 2 layers of 24": MixHop(8),
    "GCN, 2 layers of 24": GCN(24),
    "GCN, 2 layers of 128": GCN(128),
    "GCN, 4 layers of 32": GCN(32, depth=4),
    "GCN, 4 layers of 128": GCN(128, depth=4),
}


def fit_once(_: Graph, **options: Any) -> Record:
    return fit_delta(**options)._asdict()


def measure(lab: Lab) -> list[Record]:
    records, unused = [], load("karate")  # each task generates its own graphs
    for label, model in MODELS.items():
        for graphs in (2, 50):
            task = partial(fit_once, model=model, graphs=graphs, steps=lab.pick(2000, 200))
            fits = lab.do(unused, [partial(task, seed=seed) for seed in lab.seeds(4)])
            records += numbered({"model": label, "graphs": graphs}, fits)
    return records


def table(records: list[Record]) -> str:
    columns = [(graphs, part) for graphs in by(records, "graphs") for part in ("seen", "unseen")]
    rows = [
        [model, *(spread(values(runs, part, graphs=graphs), 3) for graphs, part in columns)]
        for model, runs in by(records, "model").items()
    ]
    return markdown(["relative squared error", *(f"{n} graphs: {part}" for n, part in columns)], rows)


def draw(records: list[Record]) -> Any:
    figure, axes = plot.figure(1, 2, (4.9, 3), sharex=True, sharey=True)
    for ax, graphs, part, which in zip(axes, (2, 50), ("seen", "unseen"), ("the same", "new"), strict=True):
        errors = {model: values(runs, part, graphs=graphs) for model, runs in by(records, "model").items()}
        plot.scores(ax, errors, "relative squared error (1 = answering zero)")
        ax.axvline(1, color="grey", linewidth=0.8, zorder=0)
        ax.set_title(f"trained on {graphs} graphs,\nmeasured on {which} ones")
    return figure
