"""One look for every picture: the colour-blind-safe palette of Okabe and Ito, and a colour for each model."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, YELLOW, BLACK = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000",
)  # fmt: skip
GREY = "#8C8C8C"
MARKERS = "osD^vP"
MODEL_COLOURS = {
    "MLP": GREY,
    "GCN": ORANGE,
    "MixHop": BLUE,
    "AHOGE": GREEN,
    "GraphGRU": PURPLE,
    "NGCN": SKY,
    "GAT": VERMILION,
    # The palette has run out. These are from Paul Tol's muted scheme, which is also made for colour-blind readers.
    "DeepMixHop": "#332288",
    "APPNP": "#882255",
    "GRAND": "#999933",
    "LabelPropagation": "#44AA99",
}
STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    "figure.figsize": (6, 3.6),
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "hoge_np",
}


class Picture(Figure):
    """A figure that shows as a cell's last line. A plain one does so only once pyplot has started."""

    def _repr_png_(self) -> bytes:
        return as_bytes(self)


class Panel(Axes):
    """The drawing functions return their axes. As a cell's last line, these show the figure that they are in."""

    def _repr_png_(self) -> bytes:
        return as_bytes(self.figure)


def as_bytes(made: Any, kind: str = "png", **options: Any) -> bytes:
    """The figure's file. An SVG file keeps its text as text, for the viewer to draw in any script."""
    with mpl.rc_context({"svg.fonttype": "none"}):
        made.savefig(file := io.BytesIO(), format=kind, **options)
    return file.getvalue()


def use_style() -> None:
    """Give this style to every figure made from now on. For notebooks."""
    mpl.rcParams.update(STYLE)


def figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (5, 3.6), **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, each `size` inches. It needs no screen, and changes no global setting."""
    with mpl.rc_context(STYLE):
        made = Picture(figsize=(size[0] * columns, size[1] * rows))
        if "subplot_kw" not in options:  # which may ask for another kind of axes
            options["subplot_kw"] = {"axes_class": Panel}
        return made, made.subplots(rows, columns, **options)


def one_legend(made: Figure) -> None:
    """Replace the panels' own legends by one below them all, where it cannot be mistaken for data."""
    entries: dict[str, Any] = {}
    for ax in made.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if legend := ax.get_legend():
            legend.remove()
    look: Any = {"loc": "outside lower center", "ncols": 4, "frameon": False, "prop": legend_font(entries)}
    made.legend(list(entries.values()), list(entries), **look)


def colour_of(label: str) -> str | None:
    """The colour of the model whose name begins the label, as in "AHOGE, no highway"."""
    letters = label.lower().replace("-", "").replace(" ", "")
    return next((colour for name, colour in MODEL_COLOURS.items() if letters.startswith(name.lower())), None)


def literal(text: Any) -> str:
    """A user's text, made safe from matplotlib: $ would start maths, and a leading _ hides a legend entry."""
    text = str(text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def fonts_for(texts: Iterable[Any]) -> list[str]:
    """The usual font, then installed ones for the letters that it lacks. Matplotlib tries only those it is given."""
    families = list(mpl.rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {ord(letter) for text in texts for letter in str(text) if letter.isprintable()}
    lacking -= usual.get_charmap().keys()
    upright = [f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)]
    for font in sorted(upright, key=lambda font: ("Sans" not in font.name, font.name)):
        # A "last resort" font has a box for every letter. Matplotlib's list may also hold fonts since removed.
        if lacking and "lastresort" not in font.name.lower().replace(" ", "") and Path(font.fname).is_file():
            found = lacking & font_manager.get_font(font.fname).get_charmap().keys()
            families += [font.name] * bool(found)
            lacking -= found
    return families


def legend_font(labels: Iterable[Any]) -> dict[str, Any]:
    return {"family": fonts_for(labels), "size": 9}


def finish(ax: Axes, xlabel: str, ylabel: str) -> Axes:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    if labels := ax.get_legend_handles_labels()[1]:
        ax.legend(frameon=False, prop=legend_font(labels))
    return ax
