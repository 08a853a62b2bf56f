"""Which gradient belongs to which input.

An input may be an array, or a dict or list of them. Each array has a path, such as ("params", "W0").
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, dense
from hoge_np.errors import HogeError

Point = dict[tuple, Array]  # arrays by their paths

# The kinds of input. The first needs a gradient, and the next three are checked if backward gives them one.
FLOATS, LIST, FLOAT, INTEGERS, FIXED = range(5)
CONSTANT = "Bind anything constant to the forward pass with functools.partial"


def kind_of(value: Any) -> int:
    if parts := parts_of(value):
        kinds = {kind_of(part) for part in parts.values()}
        if isinstance(value, dict) and kinds == {FLOATS}:
            return FLOATS
        return max(min(kinds), LIST)
    numbers = None if issparse(value) else numbers_in(value)
    if numbers is None or numbers.dtype.kind != "f":
        return INTEGERS if numbers is not None and numbers.dtype.kind in "iu" else FIXED
    return FLOATS if isinstance(value, np.ndarray) else LIST if numbers.ndim else FLOAT


def numbers_in(value: Any) -> Array | None:
    """A copy as an array, if it is a number or an array or list of them."""
    try:
        array = dense(value).copy()
    except ValueError:  # its rows differ in length
        return None
    return array if array.dtype.kind in "fciub" else None


def parts_of(value: Any) -> dict:
    """What a dict, a tuple or a list holds. A list of plain numbers is one array, and has no parts."""
    if isinstance(value, Mapping):
        return dict(value)
    is_list = isinstance(value, list) and not all(isinstance(x, list) or np.isscalar(x) for x in value)
    return dict(enumerate(value)) if is_list or isinstance(value, tuple) else {}


def leaves(path: tuple, value: Any) -> dict[tuple, Any]:
    if not (parts := parts_of(value)):
        return {path: value}
    return {place: x for key, part in parts.items() for place, x in leaves((*path, key), part).items()}


def rebuilt(path: tuple, value: Any, point: Point) -> Any:
    """The reverse of `leaves`: `value`, with copies of the point's arrays in their places."""
    if path in point:
        return np.array(point[path])[()]
    parts = {key: rebuilt((*path, key), part, point) for key, part in parts_of(value).items()}
    if not parts or isinstance(value, Mapping):
        return parts or value
    return getattr(value, "_make", type(value))(parts.values())


def point_of(inputs: Mapping[str, Any]) -> Point:
    """The inputs' numbers, in float64. Integers among floats are settings, and are left out."""
    return {
        path: np.array(x, np.float64)
        for name, value in inputs.items()
        for path, x in leaves((name,), value).items()
        if kind_of(x) <= max(FLOAT, kind_of(value))
    }


def by_input(result: Any, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Backward's result, by the names of the inputs that it is about."""
    kinds = {name: kind_of(value) for name, value in inputs.items()}
    needed = [name for name in kinds if kinds[name] == FLOATS]
    if isinstance(result, Mapping):
        named = {n: result[key] for n in kinds for key in (n, f"d_{n}", f"d{n}") if key in result}
        # A dict of weights may have its gradients at the top level, beside the other inputs'.
        flat = {n: result for n, x in inputs.items() if isinstance(x, Mapping) and x.keys() & result.keys()}
        if given := {n: x for n, x in (named | flat).items() if x is not None and kinds[n] < FIXED}:
            return dict.fromkeys(needed) | given
    # A list holds one gradient for each input, as a tuple does, unless it can only be one gradient.
    is_several = isinstance(result, list) and bool(needed) and len(result) <= len(inputs) > 1
    items = list(result) if is_several or isinstance(result, tuple) else [result]
    if len(items) == len(inputs):  # one for each input, with None where there is no gradient
        given = {n: x for n, x in zip(inputs, items, strict=True) if n in needed or x is not None}
        if given and all(kinds[name] < FIXED for name in given):
            return given
    for last in (FLOATS, LIST, FLOAT, INTEGERS):
        names = [name for name in kinds if kinds[name] <= last]
        for gradients in (items, [item for item in items if item is not None]):
            if len(names) == len(gradients) > 0:
                return dict(zip(names, gradients, strict=True))
    raise HogeError(
        f"Expected one gradient for each of {', '.join(needed or kinds)}, in that order, but backward gave "
        f"{len(items)}. A dict of gradients by the inputs' names will do too. Only dense inputs have one. {CONSTANT}."
    )


def gradient_at(path: tuple, gradients: Any) -> Array | None:
    """The gradient of one array, out of what `by_input` gives. None if there is none."""
    for key in path:
        if gradients is None:
            return None
        if not isinstance(gradients, Mapping) and not (isinstance(key, int) and np.iterable(gradients)):
            raise HogeError(
                f"`{path[0]}` holds several arrays, so its gradient must too, under the same keys."
            )
        gradients = (parts_of(gradients) or dict(enumerate(gradients))).get(key)
    if gradients is not None and (isinstance(gradients, tuple) or numbers_in(gradients) is None):
        raise HogeError(
            f"The gradient of `{path[-1]}` is a {type(gradients).__name__}, and must be one array. "
            "A backward pass such as ops.linear_backward returns several: `d_x, d_weight = …`."
        )
    return numbers_in(gradients)
