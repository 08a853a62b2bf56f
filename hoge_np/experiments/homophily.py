"""H2: accuracy against homophily on the MixHop authors' ten synthetic graphs."""

from typing import Any

from hoge_np import AHOGE, GCN, MLP, MixHop, load, plot
from hoge_np.experiments.lab import Lab, Record
from hoge_np.experiments.records import accuracies, accuracy, by, by_model, select
from hoge_np.sweeps.summaries import difference, markdown, spread

PUBLISHED = {0.0: "40 / 41 / 50", 0.9: "40 / 97 / 100"}  # read off the paper's figure
CONTROL = "MixHop, P = {0, 1}"  # GCN lacks powers 0 and 2. This lacks only power 2


def measure(lab: Lab) -> list[Record]:
    # GCN and the control get MixHop's 60 hidden columns, so that width cannot explain a gap.
    models: Record = {
        "MLP": MLP(),
        "GCN": GCN(60),
        CONTROL: MixHop(30, powers=(0, 1)),
        "MixHop": MixHop(),
        "AHOGE": AHOGE(),
    }
    records = []
    for tenths in lab.pick(range(10), range(0, 10, 9)):
        graph = load(f"synthetic-0.{tenths}")
        for label, model in models.items():
            records += lab.train(graph, {"h": tenths / 10, "model": label}, model, 4, lr=0.03, epochs=200)
    return records


def table(records: list[Record]) -> str:
    rows = []
    for h in by(records, "h"):
        runs = accuracies(select(records, h=h))
        gains = difference(runs[CONTROL], runs["GCN"]), difference(runs["MixHop"], runs[CONTROL])
        rows.append([h, *map(spread, runs.values()), *map(format, gains), PUBLISHED.get(h, "")])
    return markdown(["h", *runs, "power 0 adds", "power 2 adds", "published MLP / GCN / MixHop"], rows)


def draw(records: list[Record]) -> Any:
    figure, ax = plot.figure(size=(6, 3.8))
    by_model(ax, records, "h", accuracy, "homophily", "test accuracy, %")
    return figure
