"""Summing up many runs: means, differences with their intervals, and tables."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array


class Table(NamedTuple):
    header: Sequence[Any]
    rows: list[Any]


def deviation(runs: Any) -> float:
    """The sample's standard deviation. One run has none."""
    return float(np.std(runs, ddof=1)) if np.size(runs) > 1 else float("nan")


def spread(runs: Array, digits: int = 1) -> str:
    """The mean ± the sample's standard deviation."""
    if len(runs) < 2:
        return f"{runs[0]:.{digits}f}" if len(runs) else ""
    return f"{runs.mean():.{digits}f} ± {deviation(runs):.{digits}f}"


def as_text(parts: Iterable[str | Table]) -> str:
    return "\n\n".join(part if isinstance(part, str) else markdown(*part) for part in parts)


def as_html(parts: Iterable[str | Table], code: str) -> str:
    """For a notebook. The classes stop it from typesetting what lies between two $ in a user's names."""

    def line(cells: Sequence[Any], tag: str = "td") -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(str(c))}</{tag}>' for c in cells)

    blocks = [
        "".join(f"<p>{escape(text)}</p>" for text in part.splitlines())
        if isinstance(part, str)
        else f"<table><thead>{line(part.header, 'th')}<tbody>{''.join(map(line, part.rows))}</table>"
        for part in parts
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}<pre>{escape(code)}</pre></div>'


def markdown(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


class Difference(NamedTuple):
    """A mean difference, and the half-width of its 95% interval."""

    mean: float
    margin: float

    @property
    def sign(self) -> int:
        """+1 or −1 if the interval lies on one side of zero, or else 0."""
        return int(np.sign(self.mean)) if abs(self.mean) > self.margin else 0

    def __format__(self, spec: str) -> str:
        spec = spec or ".1f"
        mean = float(format(self.mean, spec)) + 0.0  # or a tiny loss would show as -0.0
        return f"{mean:+{spec}} ± {self.margin:{spec}}"


def margin(error: float, freedom: float) -> float:
    """Half the width of a 95% interval, by Student's t."""
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(freedom, 0.975) * error)


def difference(a: Array, b: Array) -> Difference:
    """mean(a) − mean(b) for independent runs, with Welch's interval."""
    va, vb = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    freedom = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1)) if va + vb else 1
    return Difference(float(a.mean() - b.mean()), margin(np.sqrt(va + vb), freedom))


def paired_difference(a: Array, b: Array) -> Difference:
    """The mean of a − b, run by run."""
    gaps = a - b
    return Difference(float(gaps.mean()), margin(deviation(gaps) / np.sqrt(len(gaps)), len(gaps) - 1))
