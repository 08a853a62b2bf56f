"""A figure as a small SVG that has colours for a light page and for a dark one."""

import io
import re
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

# Each kind of array keeps its colour in the lessons, the book and the page of a trace.
GRAPH, FEATURE, WEIGHT, GRADIENT, GATE = "#0072b2", "#007a5a", "#c25100", "#9a3d8f", "#8f6a00"
IN_THE_DARK = {GRAPH: "#62b4ee", FEATURE: "#4fd1a5", WEIGHT: "#ff9f5a", GRADIENT: "#e59bdc", GATE: "#e8c547"}
IN_THE_DARK |= {light: light for light in ("#cc79a7", "#56b4e9", "#f0e442")}  # lines that suit either page


class Renderer(RendererSVG):
    """Words are kept as text. Formulas become outlines, since another font would misplace their parts."""

    def draw_text(self, *args: Any, ismath: Any = False, **options: Any) -> None:
        with rc_context({"svg.fonttype": "path" if ismath else "none"}):
            super().draw_text(*args, ismath=ismath, **options)  # type: ignore[misc]


def svg(figure: Figure) -> str:
    FigureCanvasSVG(figure)
    figure.set_dpi(72)  # SVG measures in points
    figure.patch.set(facecolor="white", gid="paper")
    drawn, no_metadata = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    renderer = Renderer(figure.bbox.width, figure.bbox.height, drawn, metadata=no_metadata)
    figure.draw(renderer)
    renderer.finalize()

    classes: dict[str, str] = {}
    text = drawn.getvalue()
    text = re.sub(r"\s*(<[^>]+>)", lambda tag: compact(tag[1], classes), text[text.index("<svg") :])
    light = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    dark = re.sub("#[0-9a-f]{6}", lambda colour: in_the_dark(colour[0]), "svg{fill:#000000}" + light)
    return text.replace("</style>", f"{light}@media(prefers-color-scheme:dark){{{dark}}}</style>", 1).strip()


def compact(tag: str, classes: dict[str, str]) -> str:
    """Places are rounded to a tenth of a point, and each style becomes a class, which is added to `classes`."""
    tag = re.sub(r'style="(.*?)"', lambda m: f'class="{classes.setdefault(m[1], f"s{len(classes)}")}"', tag)
    tag = re.sub(r' (d|x|y)="[^"]*"', lambda place: re.sub(r"(\.\d)\d+", r"\1", place[0]), tag)
    tag = re.sub(r'<g id="\w+_\d+"', "<g", tag).replace('id="paper"', 'class="paper"')
    return " ".join(tag.split())


def in_the_dark(colour: str) -> str:
    """The same hue, with its lightness turned over: white paper becomes nearly black, and black ink nearly white."""
    rgb = np.array(to_rgb(colour))
    lightness = (rgb.max() + rgb.min()) / 2
    turned = (0.93 - 0.863 * lightness) + 0.85 * (rgb - lightness)
    return IN_THE_DARK.get(colour, to_hex(tuple(turned.clip(0, 1))))
