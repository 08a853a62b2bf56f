"""H3: the widths that group lasso learns for each graph, and their spread over seeds."""

from functools import partial
from typing import Any

from hoge_np import Graph, MixHop, load, plot, search
from hoge_np.data.named import PLANETOID
from hoge_np.experiments.lab import QUICK_EPOCHS, Lab, Record, numbered, scores
from hoge_np.experiments.records import by, select, values
from hoge_np.sweeps.summaries import markdown, spread

PUBLISHED = {"cora": "24/18/18, then 0/35/21", "pubmed": "17/23/20, then 9/9/42"}


def search_once(graph: Graph, presets: Any, **options: Any) -> Record:
    """`presets` are given only so that a change to them is not mistaken for finished work."""
    found = search(graph, **options)
    learned = {"widths": found.widths, "alive": found.chosen.alive, "warnings": found.warnings}
    return learned | scores(found.run)


def searches(lab: Lab, graph: Graph) -> list[Record]:
    options: Record = lab.pick({}, {"width": 35, "epochs": QUICK_EPOCHS})
    task = partial(search_once, presets=graph.presets.get("mixhop"), **options)
    return numbered({"graph": graph.name}, lab.do(graph, [partial(task, seed=n) for n in lab.seeds(6)]))


def learned_model(graph: Graph, found: list[Record]) -> MixHop:
    """Of the searches on this graph, the architecture whose retrained run did best on validation."""
    hidden, last = max(select(found, graph=graph.name), key=lambda record: record["validation"])["widths"]
    return MixHop(tuple(hidden), groups=tuple(columns // graph.n_classes for columns in last))


def measure(lab: Lab) -> list[Record]:
    names = lab.pick((*PLANETOID, "texas"), ("cora",))
    return [record for name in names for record in searches(lab, load(name))]


def table(records: list[Record]) -> str:
    rows = []
    for name, runs in by(records, "graph").items():
        widths, best = values(runs, "widths"), max(runs, key=lambda record: record["validation"])["widths"]
        layers = [" / ".join(spread(widths[:, layer, power], 0) for power in range(3)) for layer in range(2)]
        warned = sum(bool(record["warnings"]) for record in runs)
        chosen = ", then ".join("/".join(map(str, layer)) for layer in best)
        rows.append([name, *layers, chosen, PUBLISHED.get(name, ""), f"{warned} of {len(widths)}"])
    header = ["graph", "layer 1, powers 0 / 1 / 2", "layer 2", "best by validation", "published", "warned"]
    return markdown(header, rows)


def draw(records: list[Record]) -> Any:
    names = by(records, "graph")
    figure, axes = plot.figure(1, len(names), (3, 3.4), squeeze=False, sharey=True)
    for ax, name in zip(axes[0], names, strict=True):
        plot.learned_widths(ax, values(records, "widths", graph=name)).set(title=name, ylim=(0, 64))
    plot.one_legend(figure)
    return figure
