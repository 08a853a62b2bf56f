"""Putting pictures and sliders on the page, as HTML that needs no running kernel."""

import base64
import zlib
from collections.abc import Callable, Sequence
from copy import deepcopy
from html import escape
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from hoge_np import plot
from hoge_np.course.vector import svg
from hoge_np.experiments import picture, stored
from hoge_np.experiments.records import values

Drawing = Figure | Sequence[Figure]

# JupyterLab strips styles and scripts from a notebook that it does not trust yet, and disables its inputs.
# So a slider's frames lie side by side in a window that shows one, and each has links to the others. Where
# this style and this script survive, they put a real slider in the place of the links.
# The style reaches every slider on the page, so it picks its own by an attribute that is stripped with it.
STYLE = (
    "<style>.slider[data-live] .knob {display: flex !important; gap: 0.8em; align-items: center}"
    ".slider[data-live] input {flex: 0 1 16em; min-width: 6em}"
    ".slider[data-live] :is(.positions, .frame:not(.shown)) {display: none}</style>"
)
ON_INPUT = (
    "for (const frame of this.closest('.slider').querySelectorAll('.frame'))"
    " if (frame.classList.toggle('shown', frame.dataset.position == this.value))"
    " this.ariaValueText = this.nextElementSibling.textContent = frame.dataset.label"
)


def panels(count: int, size: tuple[float, float]) -> tuple[list[Figure], list[Any]]:
    """Figures with one Axes each. They are shown side by side, or one below another on a narrow screen."""
    figures = [plot.figure(size=size)[0] for _ in range(count)]
    return figures, [figure.axes[0] for figure in figures]


def apart(whole: Figure, size: tuple[float, float]) -> list[Figure]:
    """A wide figure, cut into panels like those above. The last gets its legend."""
    parts = [deepcopy(whole) for _ in whole.axes]
    for number, part in enumerate(parts):
        ax = part.axes[number]
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim(), subplotspec=part.add_gridspec()[0])
        ax.set_ylabel(ax.get_ylabel() or whole.axes[0].get_ylabel())
        ax.tick_params(labelleft=True)
        for other in set(part.axes) - {ax}:
            other.remove()
        part.legends.clear()
        part.suptitle("").set_in_layout(False)
        part.set_size_inches(size)
    for legend in whole.legends:
        labels = [text.get_text() for text in legend.get_texts()]
        handles = list(filter(None, legend.legend_handles))
        parts[-1].legend(handles, labels, loc="outside lower center", ncols=2)
        parts[-1].set_figheight(size[1] + 0.4)
    return parts


def show(drawing: Drawing, alt: str, caption: str = "") -> None:
    """`alt` says what the picture shows, for a reader who cannot see it. The caption is for everyone."""
    show_html(images(drawing, alt), alt, caption)


def slider(
    draw: Callable[[Any], Drawing], name: str, options: Sequence[Any], start: Any, alt: str, caption: str = ""
) -> None:
    """Draws every option now, so keep to about six."""
    labels = [f"{option:g}" if isinstance(option, float) else str(option) for option in options]
    first, key = list(options).index(start), f"frame-{zlib.crc32((name + alt).encode()):x}"
    frames = [
        f'<div class="frame{" shown" * (position == first)}" id="{key}-{position}" data-position="{position}"'
        f' data-label="{escape(label)}" style="width: 100%; flex-shrink: 0">'
        f"{links(name, labels, position, key)}{images(draw(option), f'{alt} Shown for {name}: {label}.')}</div>"
        for position, (option, label) in enumerate(zip(options, labels, strict=True))
    ]
    frames.insert(0, frames.pop(first))
    knob = (
        f'<label class="knob" style="display: none">{escape(name)}'
        f'<input type="range" max="{len(labels) - 1}" value="{first}"'
        f' aria-valuetext="{escape(labels[first])}" autocomplete="off" oninput="{ON_INPUT}"'
        ' data-lm-suppress-shortcuts="true">'  # or JupyterLab would take the arrow keys for itself
        f"<b>{escape(labels[first])}</b></label>"
    )
    window = f'<div style="display: flex; overflow: hidden">{"".join(frames)}</div>'
    show_html(f'<div class="slider" data-live>{STYLE}{knob}{window}</div>', alt, caption)


def links(name: str, labels: list[str], current: int, key: str) -> str:
    box = "display: inline-block; padding: 0.2em 0.8em; margin: 0.2em; border: 1px solid #8C8C8C"
    positions = [
        f'<span style="{box}; background-color: #0072B2; color: white">{escape(label)}</span>'
        if position == current
        else f'<a href="#{key}-{position}" style="{box}">{escape(label)}</a>'
        for position, label in enumerate(labels)
    ]
    return f'<div class="positions">{escape(name)} {"".join(positions)}</div>'


def images(drawing: Drawing, alt: str) -> str:
    """The first panel's text speaks for them all."""
    tags: list[str] = []
    for figure in [drawing] if isinstance(drawing, Figure) else drawing:
        data = base64.b64encode(svg(figure).encode()).decode()
        tags.append(
            f'<img alt="{"" if tags else escape(alt)}" width="{96 * figure.get_figwidth():.0f}"'
            f' style="max-width: 100%; margin: 3px 0; vertical-align: middle" src="data:image/svg+xml;base64,{data}">'
        )
    return f'<div class="panels">{"".join(tags)}</div>'


def show_html(html: str, text: str, caption: str) -> None:
    if caption:
        html += f'<figcaption style="max-width: 48em; margin-top: 0.4em">{escape(caption)}</figcaption>'
    html = f'<figure class="drawing" style="margin: 0.5em 0">{html}</figure>'
    display({"text/html": html, "text/plain": text}, raw=True)


def stored_mean(experiment: str, key: str, **where: Any) -> Any:
    """The mean of one measurement, over the stored runs that match."""
    return values(stored(experiment), key, **where).mean(axis=0)


def stored_picture(experiment: str, size: tuple[float, float]) -> list[Figure]:
    """The experiment's picture, as panels of this size."""
    return apart(picture(experiment), size)
