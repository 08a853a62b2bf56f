"""The slope of f at x along a direction v, which equals Σ gradient ∘ v.

complex step         Im f(x + ihv) / h. Nothing is subtracted, so h can be tiny: exact to rounding.
                     But `abs`, `np.linalg.norm` and `np.var` lose the imaginary part, and then it is wrong
central differences  (f(x + hv) − f(x − hv)) / 2h. Less exact, but it works for any f

f may return a number, or an array of terms to be added up.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array

COMPLEX_STEP, CENTRAL_STEP = 1e-30, 1e-5
ROUNDING = 10 * np.finfo(np.float64).eps  # of a long calculation, relative to its result


class Slope(NamedTuple):
    """A central difference. The true slope lies within `doubt` of `value`."""

    value: float
    bend: float  # how far f is from smooth within the step: large if the step is large
    noise: float  # how much rounding can matter: large if the step is small

    @property
    def doubt(self) -> float:
        return self.bend + self.noise

    @property
    def corner(self) -> bool:
        """Do the slopes on the two sides differ, as ReLU's do at 0?"""
        return self.bend > max(10 * self.noise, 1e-5 * abs(self.value))


def complex_step(f: Callable[[Array], Any], x: Array, direction: Array) -> float:
    """NaN if f refuses complex numbers, or casts them to real ones."""
    return float(np.sum(attempt(f, x + 1j * COMPLEX_STEP * direction).imag) / COMPLEX_STEP)


def central_difference(
    f: Callable[[Array], Any], x: Array, direction: Array, noise: float = 0, enough: float = 0
) -> Slope:
    """The clearest slope that any step gives, or the first whose doubt is below `enough`.

    No one step suits every f: log needs a tiny one at 1e-6, and 1e6 + x² needs a large one.
    `noise` is the rounding error of f's terms, if that is more than float64 gives.
    """
    middle = attempt(f, x)
    noise += ROUNDING * total_error(middle)
    size = float(np.abs(x[direction != 0]).max())

    def slope(step: float) -> Slope:
        points = [attempt(f, x + k * step * direction) if k else middle for k in (-2, -1, 0, 1, 2)]
        with np.errstate(all="ignore"):
            a, b, c, d = np.diff(np.broadcast_arrays(*points), axis=0) / step
            value = float(np.sum(b + c) / 2)
            # On a smooth curve, the slopes of the four intervals change evenly.
            bend = max(total_error(a - 2 * b + c), total_error(b - 2 * c + d)) / 2
        if not np.isfinite(value + bend):  # the step left f's domain
            return Slope(0, 0, np.inf)
        return Slope(value, bend, (noise + ROUNDING * size * abs(value)) / step)

    def clearer(new: Slope, old: Slope) -> Slope:
        # A step can miss what f does altogether, and then it is confident and wrong. So it must fit the old one.
        fits = abs(new.value - old.value) <= new.doubt + old.doubt and new.doubt < old.doubt / 2
        is_first_clear = old.doubt > 0.1 * abs(old.value) and new.doubt < 1e-3 * abs(new.value)
        return new if fits or is_first_clear else old

    step = usual = CENTRAL_STEP * max(size, 1)
    best = slope(usual)
    while (step := step / 30) > (1e-12 * size or 1e-30) and best.doubt > noise / step:
        if best.doubt <= enough and not best.corner:
            break
        best = clearer(slope(step), best)
    for step in usual * 10.0 ** np.arange(1, 5):
        if best.doubt > enough and best.noise > best.bend / 10:
            best = clearer(slope(step), best)
    return best


def gradient(f: Callable[[Array], Any], x: Array) -> Array:
    """The whole gradient, one entry at a time. The complex step is used if central differences bear it out."""
    anywhere = np.random.default_rng(0).normal(size=x.shape)
    exact = complex_step(f, x, anywhere)
    central = central_difference(f, x, anywhere, enough=1e-7 * abs(np.nan_to_num(exact)))
    is_exact = abs(exact - central.value) <= 2 * central.doubt
    slopes = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        axis = np.zeros(x.shape)
        axis[index] = 1
        if is_exact:
            slopes[index] = complex_step(f, x, axis)
        else:
            slope = central_difference(f, x, axis, enough=1e-7 * abs(central.value))
            slopes[index] = slope.value if abs(slope.value) > slope.noise else 0
    return slopes


def first_jump(f: Callable[[Array], Any], x: Array, direction: Array) -> float:
    """How far f's terms move when they first move at all: next to nothing, unless f rounds."""
    middle, still, moving = attempt(f, x), 0.0, 0.1 * max(np.abs(x).max(), 1)
    while still < (step := (still + moving) / 2) < moving and step > 1e-60:
        if np.all(attempt(f, x + step * direction) == middle):
            still = step
        else:
            moving = step
    return float(np.nan_to_num(total_error(attempt(f, x + moving * direction) - middle)))


def attempt(f: Callable[[Any], Any], x: Any) -> Array:
    """f(x), or NaN. We chose this x, so f's complaints about it are no concern of the user's."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", "Casting complex values to real")
        try:
            return np.asarray(f(x))
        except Exception:  # f is the user's, and can raise anything
            return np.asarray(complex(np.nan, np.nan) if np.iscomplexobj(x) else np.nan)


def total_error(errors: Array) -> float:
    """How far off a sum can be, if its terms are off by these. Many errors partly cancel."""
    at_most = float(np.abs(errors).sum())
    return at_most * min(1, 4 * float(np.linalg.norm(errors / at_most))) if 0 < at_most < np.inf else at_most
