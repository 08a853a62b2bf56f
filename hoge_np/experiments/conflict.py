"""AHOGE's gates on `conflict`, a graph made to give them their chance, against one gate for all nodes."""

from functools import partial
from typing import Any

from hoge_np import AHOGE, GCN, MLP, Graph, MixHop, data, load, plot
from hoge_np.analysis import SharedGateAHOGE
from hoge_np.arrays import Array
from hoge_np.experiments.catalog import stored
from hoge_np.experiments.lab import Lab, Record, by_kind, numbered
from hoge_np.experiments.records import accuracies, accuracy, by, select, values
from hoge_np.sweeps.summaries import Difference, difference, markdown, paired_difference, spread
from hoge_np.training.abilities import model_fields, with_fields

KINDS = ("local", "far")
CONTROL, HEAVY = "AHOGE, one gate for all", "AHOGE, default dropout"
RATES = {"input_dropout": (0.0, 0.4), "dropout": (0.2, 0.5)}  # the higher of each pair is the default
HELD: Record = {"lr": 0.02, "l2": 1e-4, "scaling": "standard", "epochs": 200, "patience": 40}
MODELS: Record = {
    "MLP": MLP(),
    "GCN": GCN(),
    "MixHop": MixHop(),
    "AHOGE, no highway": AHOGE(highway=False),
    CONTROL: SharedGateAHOGE(),
    "AHOGE": AHOGE(),
    HEAVY: AHOGE(input_dropout=0.4, dropout=0.5),  # `tune` leaves alone what a model was given
}
GRAPHS, SEEDS = 6, 5


def on_conflict(lab: Lab) -> list[Record]:
    """One graph's validation nodes choose each model's dropout. Then each seed draws a new graph."""
    searches = [lab.search(model, 0, 0, RATES, 4, **HELD) for model in MODELS.values()]  # all four pairs
    winners = lab.do(data.conflict(seed=GRAPHS), searches)
    rates = {label: {name: best[name] for name in RATES} for label, best in zip(MODELS, winners, strict=True)}
    models, records = [with_fields(model, **rates[label]) for label, model in MODELS.items()], []
    for seed in lab.seeds(GRAPHS):
        graph = data.conflict(seed)
        plans = [lab.plan(model, graph, seed, **HELD) for model in models]
        runs = lab.carry_out(graph, plans, partial(by_kind, kinds=KINDS))
        for label, found in zip(MODELS, runs, strict=True):
            records.append({"graph": "conflict", "model": label, "seed": seed} | rates[label] | found)
    return records


def control_on(lab: Lab, graph: Graph) -> list[Record]:
    """The control on a public split, with the settings that were chosen there for AHOGE."""
    plans = []
    for seed in range(SEEDS):
        chosen = lab.plan(AHOGE(), graph, seed)
        rates = {name: rate for name, rate in model_fields(chosen.model).items() if name.endswith("dropout")}
        plans.append(chosen._replace(model=SharedGateAHOGE(**rates)))
    return numbered({"graph": graph.name, "model": CONTROL}, lab.carry_out(graph, plans))


def measure(lab: Lab) -> list[Record]:
    return on_conflict(lab) + ([] if lab.quick else control_on(lab, load("cora")))


def gates_of(records: list[Record], model: str, kind: str) -> Array:
    """The mean adaptive gate of one kind of node: a row for each graph, and a column for each of hops 2 to 6."""
    return values(records, f"{kind} adaptive", graph="conflict", model=model)


def gain(records: list[Record], graph: str) -> Difference:
    """AHOGE's lead on the control, in points. On a public split, AHOGE's runs are those of `public-splits`."""
    control = accuracy(records, graph=graph, model=CONTROL)
    if graph == "conflict":
        return paired_difference(accuracy(records, graph=graph, model="AHOGE"), control)
    return difference(accuracy(stored("public-splits"), graph=graph, model="AHOGE"), control)


def table(records: list[Record]) -> str:
    rows = []
    for model, runs in by(select(records, graph="conflict"), "model").items():
        row = [model, *(spread(accuracy(runs, key)) for key in ("test", *KINDS))]
        for kind in KINDS:
            gate = gates_of(runs, model, kind).mean(axis=0) if f"{kind} adaptive" in runs[0] else None
            row.append("" if gate is None else f"{gate[0]:.2f} → {gate[-1]:.2f}")
        rows.append(row)
    header = ["on `conflict`", "all nodes", *KINDS, *(f"{kind} gate, hop 2 → 6" for kind in KINDS)]
    controls = accuracies(select(records, model=CONTROL), "graph")
    leads = [[name, spread(runs), f"{gain(records, name)}"] for name, runs in controls.items()]
    return markdown(header, rows) + "\n\n" + markdown(["graph", CONTROL, "a gate for each node adds"], leads)


def draw(records: list[Record]) -> Any:
    figure, axes = plot.figure(1, 3, (3.9, 3.3))
    for ax, kind in zip(axes, KINDS, strict=False):
        plot.scores(ax, accuracies(select(records, graph="conflict"), key=kind)).set_title(f"{kind} nodes")
    axes[1].tick_params(labelleft=False)
    gates = {f"{kind} nodes": gates_of(records, "AHOGE", kind).T for kind in sorted(KINDS)}
    hops = range(2, AHOGE().hops + 1)
    plot.curves(axes[2], hops, gates, "layer", "mean adaptive gate").set(xticks=hops, title="AHOGE's gates")
    return figure
