"""The picture of an explanation."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from hoge_np.plot import style
from hoge_np.training.explanation import LISTED, Explanation, largest, shown

FOR, AGAINST = style.BLUE, style.VERMILION
LONGEST = 28  # letters in a name


def explanation(why: Explanation) -> Figure:
    """What `run.explain` found: a panel each for the hops, the neighbours, the features and any gates."""
    hops = [(f"hop {hop}" if hop else "the node itself", share) for hop, share in enumerate(why.hops)]
    if len(hops) > LISTED + 1:
        hops[LISTED:] = [(f"hops {LISTED} to {len(hops) - 1}", sum(why.hops[LISTED:]))]
    rest = [("a typical node", why.blank), ("unexplained", why.unexplained)]
    panels = {
        "By distance": hops + [bar for bar in rest if abs(bar[1]) >= 0.005],
        "Neighbours": [(f"hop {why.distances[n]}: {short(n)}", x) for n, x in largest(why.neighbours)],
        "Features, over all these nodes": [(short(name), share) for name, share in largest(why.features)],
    }
    panels = {title: bars for title, bars in panels.items() if bars}
    count = len(panels) + bool(why.gates)
    made, axes = style.figure(*((2, 2) if count == 4 else (1, count)), (4.4, 3.2), squeeze=False)
    for ax, (title, bars) in zip(axes.flat, panels.items(), strict=False):
        signed_bars(ax, bars).set_title(title)
    if why.gates:
        gate_lines(axes.flat[-1], why.gates).set_title("Gates at this node")

    node, label, against = map(short, (why.node, why.label, why.against))
    title = f"Node {node} gets the class {label}, with probability {why.probability:.0%}"
    made.suptitle(style.literal(title), family=style.fonts_for([node, label]))
    made.legend(
        [Patch(color=FOR), Patch(color=AGAINST)], [style.literal(f"for {name}") for name in (label, against)],
        loc="outside lower center", ncols=2, frameon=False, prop=style.legend_font([label, against]),
    )  # fmt: skip
    return made


def signed_bars(ax: Axes, bars: Sequence[tuple[str, float]]) -> Axes:
    names, shares = zip(*bars, strict=True)
    ax.barh(range(len(bars)), shares, color=np.where(np.array(shares) > 0, FOR, AGAINST))
    ax.axvline(0, color=style.BLACK, linewidth=0.8)
    ax.set_yticks(range(len(bars)), map(style.literal, names), family=style.fonts_for(names))
    ax.set_ylim(max(len(bars), 4) - 0.4, -0.6)
    return style.finish(ax, "share of the lead, in logits", "")


def gate_lines(ax: Axes, gates: dict[int, dict[str, float]]) -> Axes:
    names = dict.fromkeys(name for layer in gates.values() for name in layer)
    for name, colour in zip(names, cycle([style.GREY, style.PURPLE, style.GREEN])):
        hops = [hop for hop in gates if name in gates[hop]]
        ax.plot(hops, [gates[hop][name] for hop in hops], "o-", color=colour, label=name)
    ax.set_ylim(0, 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return style.finish(ax, "hop", "mean gate")


def short(name: Any) -> str:
    """Long names often differ only at one end, so the middle goes."""
    text = shown(name)
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}…{text[1 - LONGEST // 2 :]}"
