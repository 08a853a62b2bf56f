"""Calling the user's two passes, so that each is a plain function of one array."""

import copy
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.gradcheck import packing
from hoge_np.gradcheck.judging import TOLERANCE, Problem, Verdict, cannot_judge, judge
from hoge_np.gradcheck.packing import CONSTANT, Point, kind_of, leaves, numbers_in, point_of, rebuilt
from hoge_np.gradcheck.report import GradientReport, GradientRow
from hoge_np.gradcheck.slopes import attempt, total_error

RANDOM = (
    "the forward pass is random: let it draw from a generator that is one of its inputs, "
    "such as rng=np.random.default_rng(0), which is rewound for each call"
)
NOT_CENTRAL = "by complex step, because no step gives central differences a clear slope"
SEVERAL_OUTPUTS = "With several outputs, return ((a, b), cache), and d_out is then (d_a, d_b)."


def check_function(
    forward: Callable, backward: Callable, inputs: Mapping[str, Any], method: str, entries: int, seed: int
) -> GradientReport:
    """See `hoge_np.check_gradients`."""
    if method not in (*TOLERANCE, "both"):
        raise HogeError(f"The method is 'complex', 'central' or 'both', not {method!r}.")
    # The user may have drawn an input from `seed`, and d_out must not equal it. So take a stream of our own.
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=tuple(b"upstream")))
    pair = Pair(forward, backward, inputs, rng)
    obstacle = pair.obstacle()
    size, noise = total_error(pair.terms(pair.point)), 0 if obstacle else pair.rounding(rng)

    rows = []
    for path, x in pair.point.items():
        if verdict := obstacle or without_numbers(pair.claim(path, x), x):
            verdicts = dict.fromkeys(TOLERANCE, verdict)
        else:
            problem = Problem(partial(pair.terms_at, path), partial(pair.claims_at, path), size, noise)
            verdicts = judge(problem, x, entries, rng)
        if method == "both" and verdicts["complex"].passed and not verdicts["central"].passed:
            verdicts["central"] = verdicts["complex"]._replace(note=NOT_CENTRAL)
        is_weight = len({other[0] for other in pair.point}) == 1 and isinstance(path[-1], str)
        name = path[-1] if is_weight and len(path) == 2 else ".".join(map(str, path))
        ways = [way for way in TOLERANCE if method in (way, "both")]
        rows += [GradientRow(name, x.shape, way, *verdicts[way]) for way in ways]
    return GradientReport(rows)


def without_numbers(claim: Array | None, x: Array) -> Verdict | None:
    """The verdict, if a look at the gradient is enough to give one."""
    if claim is None:
        return cannot_judge(f"there is no gradient. {CONSTANT}")
    if claim.shape != x.shape:
        return Verdict(np.inf, False, f"the gradient has shape {claim.shape}")
    return None if x.size else Verdict(0.0, True, "empty")


class Pair:
    """A forward pass and its backward pass, with one random upstream gradient."""

    def __init__(self, forward: Any, backward: Any, inputs: Mapping, rng: np.random.Generator) -> None:
        self.forward, self.backward, self.inputs = forward, backward, inputs
        kinds = {name: kind_of(value) for name, value in inputs.items()}
        if (first := min(kinds.values(), default=packing.FIXED)) == packing.FIXED:
            raise HogeError("There is nothing to check: no input is a number, or a dense array of real ones.")
        check_signature(backward)
        self.choose([name for name in kinds if kinds[name] == first])
        # A random d_out: all ones would pass a softmax backward that returns zeros.
        self.d_out: dict[tuple, Any] = {
            path: rng.normal(size=out.shape) if out.ndim else rng.uniform(0.5, 1.5)
            for path, out in self.outputs(self.point).items()
        }
        self.choose(list(self.gradients(self.point, 1)))

    def choose(self, names: list[str]) -> None:
        """Make these the inputs to check, and see that the forward pass takes them as float64 arrays."""
        self.point = point_of({name: value for name, value in self.inputs.items() if name in names})
        try:
            self.outputs(self.point)
        except (TypeError, IndexError, AttributeError) as error:
            inspect.signature(self.forward).bind(**self.inputs)  # a misspelt name is another matter
            for name, value in self.inputs.items():
                if kind_of(value) == packing.LIST or (name in names and kind_of(value) != packing.FLOATS):
                    raise HogeError(
                        f"The forward pass raised {error!r}. If `{name}` has a gradient, pass np.array({name}, "
                        "float), and let the forward pass take that. If not, let backward return None for it."
                    ) from error
            raise

    def outputs(self, point: Point) -> Point:
        outputs = leaves((), run(self.forward, self.inputs, point)[0])
        arrays = {path: array for path, out in outputs.items() if (array := numbers_in(out)) is not None}
        if not arrays:
            raise HogeError("The forward pass must return a pair (out, cache), in which out holds numbers.")
        return arrays

    def terms(self, point: Point) -> Array:
        """What f adds up."""
        return np.concatenate([np.ravel(self.d_out[path] * out) for path, out in self.outputs(point).items()])

    def terms_at(self, path: tuple, x: Array) -> Array:
        return self.terms(self.point | {path: x})

    def gradients(self, point: Point, sign: int) -> dict[str, Any]:
        out, cache = run(self.forward, self.inputs, point)
        d_out = rebuilt((), out, {path: sign * d for path, d in self.d_out.items()})
        return packing.by_input(self.backward(d_out, cache), self.inputs)

    def claim(self, path: tuple, x: Array, sign: int = 1) -> Array | None:
        return packing.gradient_at(path, self.gradients(self.point | {path: x}, sign))

    def claims_at(self, path: tuple, x: Array) -> Array:
        """With both signs of d_out, or `d_out * (d_out > 0)` could pass for ReLU's backward by luck."""
        claims = [attempt(partial(self.claim, path, sign=sign), x).real.astype(float) for sign in (1, -1)]
        return np.array(np.broadcast_arrays(claims[0], -claims[1], x)[:2])

    def obstacle(self) -> Verdict | None:
        terms = self.terms(self.point)
        if np.iscomplexobj(terms) or not np.isfinite(terms).all():
            return cannot_judge("the forward pass gives NaN, infinity or complex numbers")
        again = (self.terms(self.point) for _ in range(12))
        is_steady = all(np.abs(other - terms).sum() <= 1e-9 * np.abs(terms).sum() for other in again)
        return None if is_steady else cannot_judge(RANDOM)

    def rounding(self, rng: np.random.Generator) -> float:
        """The rounding error of f, measured, since the forward pass may use float32 inside.

        Over five points this close, a smooth function has no fourth difference, so what is left is rounding.
        Now and then a corner falls between the points, so take the median of several tries.
        """
        errors = []
        for _ in range(5):
            step = {path: 3e-7 * x * rng.uniform(-1, 1, x.shape) for path, x in self.point.items()}
            points = [{path: x + k * step[path] for path, x in self.point.items()} for k in range(1, 6)]
            terms = np.broadcast_arrays(*(attempt(self.terms, point) for point in points))
            errors.append(total_error(np.diff(terms, 4, axis=0)))
        types = [out.dtype for out in self.outputs(self.point).values() if out.dtype.kind == "f"]
        epsilon = max((float(np.finfo(dtype).eps) for dtype in types), default=0)
        return float(np.nan_to_num(np.median(errors))) + epsilon * total_error(self.terms(self.point))


def check_signature(backward: Callable) -> None:
    signature = inspect.signature(backward)
    try:
        second = list(signature.bind("d_out", "cache").arguments)[-1]
    except TypeError:
        second = None
    # In backward(d_a, d_b), the second output would be taken for a cache.
    if second is None or second.startswith(("d_", "grad_")):
        raise HogeError(f"The backward pass must take (d_out, cache), not {signature}. {SEVERAL_OUTPUTS}")


def run(forward: Callable, inputs: Mapping[str, Any], point: Point) -> tuple[Any, Any]:
    """The forward pass, with `point` in place of the arrays. Fresh generators repeat any dropout mask."""
    arguments = {name: rebuilt((name,), value, point) for name, value in inputs.items()}
    for name, value in arguments.items():
        if isinstance(value, np.random.Generator | np.random.RandomState | dict):
            arguments[name] = copy.deepcopy(value)
    result = forward(**arguments)
    if not (isinstance(result, tuple) and len(result) == 2):
        raise HogeError(f"The forward pass must return a pair: (out, cache). {SEVERAL_OUTPUTS}")
    return result
