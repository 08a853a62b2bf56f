"""Refresh the manual's tables and pictures from the stored results:  python scripts/write_results.py

A page marks each generated part as <!-- NAME --> … <!-- end -->. The verdicts are our judgement of the figures
beside them, so read them again whenever the results change.
"""

import re
from pathlib import Path
from typing import Any

from hoge_np import experiments
from hoge_np.arrays import Array
from hoge_np.course.vector import svg
from hoge_np.experiments import conflict, powers, stored
from hoge_np.experiments.gradients import growth
from hoge_np.experiments.homophily import CONTROL
from hoge_np.experiments.public_splits import published
from hoge_np.experiments.receptive_fields import mean_gate
from hoge_np.experiments.records import accuracy, grid, values
from hoge_np.experiments.sparsity import pair
from hoge_np.sweeps.summaries import difference, markdown, paired_difference, spread

ROOT = Path(__file__).resolve().parents[1]
PAGES = ROOT / "README.md", ROOT / "docs" / "results.md"
PICTURES = ROOT / "docs" / "pictures"
LEFT_OUT = {  # columns that the page gives in a sentence, or that bear on nothing it says
    "later-models": ("metric", "validation"),
    "tuning": ("metric",),
}


def headline(records: list[dict]) -> str:
    """The README's table: the plain mean of all runs, with any published figure in brackets."""

    def cell(runs: list[dict]) -> str:
        return spread(accuracy(runs)) + (f" ({theirs})" if (theirs := published(runs[0])) else "")

    models = ["GCN", "MixHop", "MixHop, learned", "AHOGE", "AHOGE + consistency"]
    shown = [run | {"title": run["graph"].title()} for run in records if run["model"] in models]
    return grid("", shown, "model", "title", cell)


def lead(experiment: str, model: str, rival: str, **where: Any) -> str:
    runs = (accuracy(stored(experiment), model=name, **where) for name in (model, rival))
    return f"{difference(*runs)}"


def mixhop_claims() -> list[tuple[str, str, str]]:
    deltas = difference(*(values(stored("deltas"), "deltas", h=h) for h in (0, 0.9)))
    leads = ", ".join(
        f"{lead('public-splits', 'MixHop', 'GCN', graph=name)} on {name.title()}"
        for name in ("cora", "citeseer", "pubmed")
    )
    pays = {name: powers.gain(stored("powers"), name, powers.SAME_DEPTH) for name in ("communities", "cora")}
    power_2 = (values(stored("architectures"), "widths", graph=name)[:, 0, 2] for name in ("cora", "pubmed"))
    return [
        (
            "H1. MixHop learns delta operators, most at low homophily",
            "**Partly.** It has more at low homophily, but always fewer than random weights would give.",
            f"A second-layer column holds {deltas} more [deltas](#deltas) at h = 0 than at h = 0.9.",
        ),
        (
            "H2. MixHop beats GCN, most at low homophily",
            "**Holds at low homophily, but thanks to power 0,** a node's own features. Power 2 pays where a third "
            "and fourth hop bring something new.",
            f"At [h = 0](#homophily), power 0 adds {lead('homophily', CONTROL, 'GCN', h=0)} points to a GCN, and "
            f"power 2 then adds {lead('homophily', 'MixHop', CONTROL, h=0)}. [Power 2 adds](#powers) "
            f"{pays['communities']} on `communities` and {pays['cora']} on Cora. On the "
            f"[public splits](#public-splits), MixHop is about level with GCN: {leads}.",
        ),
        (
            "H3. The best architecture differs from graph to graph",
            "**Partly.** The learned widths differ, but are no more accurate than the default.",
            f"Power 2 gets {difference(*power_2):.0f} more [first-layer columns](#architectures) on Cora than on "
            "Pubmed. On Cora, the learned widths change the accuracy by "
            f"{lead('public-splits', 'MixHop, learned', 'MixHop', graph='cora')} points.",
        ),
    ]


def ahoge_claims() -> list[tuple[str, str, str]]:
    fields = stored("receptive-fields")
    built = stored("conflict")
    local = conflict.gates_of(built, "AHOGE", "local")
    gate = paired_difference(mean_gate(fields, "chain"), mean_gate(fields, "core"))
    deep = difference(*(accuracy(stored("depth"), model="AHOGE", hops=hops) for hops in (64, 8)))

    def opens(gates: Array) -> str:
        return f"{paired_difference(gates[:, -1], gates[:, 0]):.3f}"

    real = ", ".join(
        f"{opens(values(stored('public-splits'), 'adaptive', model='AHOGE', graph=name))} on {name.title()}"
        for name in ("cora", "citeseer", "pubmed")
    )

    def grows(model: str, scale: int) -> str:
        return f"{abs(growth(stored('gradients'), model=model, scale=scale).mean()):.0f}"

    def sparser(gain: str) -> str:
        runs = (pair(stored("sparsity"), gain, graph="cora", kept=share) for share in (0.25, 1.0))
        return f"{difference(*(higher - lower for higher, lower in runs))}"

    return [
        (
            "AHOGE 1. The gates give each node the receptive field that it needs",
            "**Only when far hops harm some nodes.** Even then, one gate for all is about as accurate.",
            "On [`conflict`](#conflict), the gates open only for nodes that should stay local. On "
            f"[`communities`](#receptive-fields), chains need the most hops, yet their gates are {gate:.3f} more open "
            f"than the cores'. A gate for each node adds {conflict.gain(built, 'conflict')} points on `conflict` and "
            f"{conflict.gain(built, 'cora')} on Cora.",
        ),
        (
            "AHOGE 2. It resists over-smoothing",
            "**Holds.**",
            f"On Cora, AHOGE is best with 8 hops, and [going to 64](#depth) changes its accuracy by only {deep} "
            f"points. With 64 hops it leads GCN by {lead('depth', 'AHOGE', 'GCN', hops=64)}.",
        ),
        (
            "AHOGE 3. The highway keeps gradients from vanishing or exploding",
            "**Holds for the usual starting weights, but not for large ones.**",
            f"On its way back through 64 hops, the [gradient grows](#gradients) by {grows('AHOGE, no highway', 1)} "
            f"powers of ten without the highway, and by {grows('AHOGE', 1)} with it. From weights 30 times "
            f"as large, it grows by {grows('AHOGE', 30)} even with the highway.",
        ),
        (
            "AHOGE 4. The adaptive gate opens in later layers",
            "**Holds for nodes that far hops harm.** On the citation graphs, it closes.",
            f"From hop 2 to hop 6, the mean gate changes by {opens(local)} for the local nodes of "
            f"[`conflict`](#conflict), and by {real}.",
        ),
        (
            "AHOGE 5. Higher order matters most on sparse graphs",
            "**Not supported.**",
            "[Removing three quarters of Cora's edges](#sparsity) changes AHOGE's gain from five more hops "
            f"by {sparser('AHOGE, 6 hops − 1 hop')} points, and MixHop's lead on GCN by "
            f"{sparser('MixHop − GCN')}.",
        ),
    ]


def main_table(name: str) -> str:
    """An experiment's first table, without the columns that the page leaves out."""
    lines = experiments.table(name).partition("\n\n")[0].splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    kept = [place for place, title in enumerate(header) if title not in LEFT_OUT.get(name, ())]
    return markdown([header[place] for place in kept], ([row[place] for place in kept] for row in rows))


def part(name: str) -> str:
    if name == "headline":
        return headline(stored("public-splits"))
    if name == "claims":
        rows = [("claim", "verdict", "evidence"), ("---",) * 3, *mixhop_claims(), *ahoge_claims()]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return main_table(name)


def refreshed(page: str) -> str:
    marked = r"(?s)<!-- ([\w-]+) -->\n.*?<!-- end -->"
    return re.sub(marked, lambda found: f"<!-- {found[1]} -->\n\n{part(found[1])}\n\n<!-- end -->", page)


def main() -> None:
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
    for name in re.findall(r"pictures/([\w-]+)\.svg", PAGES[1].read_text(encoding="utf-8")):
        figure = experiments.picture(name)
        (PICTURES / f"{name}.svg").write_text(svg(figure), encoding="utf-8")


if __name__ == "__main__":
    main()
