"""H1: the delta operators that a trained MixHop has learned, against homophily."""

from typing import Any

from hoge_np import Graph, Run, load, plot
from hoge_np.analysis import TiedMixHop, count_deltas, radial_features
from hoge_np.experiments.lab import Lab, Record
from hoge_np.experiments.records import accuracies, by, values
from hoge_np.sweeps.summaries import markdown, spread

WIDTH = 20
BY_CHANCE = WIDTH * (1 - 2 * 0.75**3 + 0.5**3)


def count(_: Graph, run: Run) -> Record:
    return {"deltas": float(count_deltas(run).mean())}


def measure(lab: Lab) -> list[Record]:
    records = []
    for tenths in lab.pick(range(10), range(0, 10, 9)):
        points = load(f"synthetic-0.{tenths}")
        features = radial_features(points.features)
        graph = Graph(points.adjacency, features, points.labels, splits=points.splits, name=points.name)
        label = {"h": tenths / 10}
        records += lab.train(graph, label, TiedMixHop(WIDTH), 4, inspect=count, epochs=200, patience=None)
    return records


def table(records: list[Record]) -> str:
    deltas = {h: values(runs, "deltas") for h, runs in by(records, "h").items()}
    ratio = deltas[min(deltas)].mean() / deltas[max(deltas)].mean()
    rows = [[h, spread(deltas[h]), spread(runs)] for h, runs in accuracies(records, "h").items()]
    return (
        markdown(["h", f"deltas per column, of {WIDTH} features", "test accuracy"], rows)
        + f"\n\nLowest over highest homophily: {ratio:.1f}× (published: about 2.5×). "
        + f"Random weights would give {BY_CHANCE:.1f} per column."
    )


def draw(records: list[Record]) -> Any:
    figure, ax = plot.figure(size=(6, 3.8))
    hs = list(by(records, "h"))
    ax.axhline(BY_CHANCE, color="grey", linestyle=":", label="random weights")
    series = {"MixHop, first layer tied": [values(records, "deltas", h=h) for h in hs]}
    plot.curves(ax, hs, series, "homophily", "delta operators per second-layer column").set_ylim(bottom=0)
    return figure
