"""Exercises that have only a forward pass and a way to draw its inputs: an instructor's, or a student's own layer."""

import inspect
import re
import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.exercises.calling import describe
from hoge_np.exercises.exercise import Draw, GradientExercise, run
from hoge_np.gradcheck import central_difference
from hoge_np.gradcheck.packing import FLOATS, kind_of, leaves, parts_of

MOST_ENTRIES = 1000  # each is nudged in turn, for every answer that is marked
TASK = "Return the gradient of each input that the return line names."
HINTS = (
    "Undo the forward lines one at a time, from the last to the first, and give each gradient a name.",
    "Count the places where each array is used. Its gradient is a sum, with one term for each.",
    "For out = X W, d_x = d_out @ W.T and d_W = X.T @ d_out. For out = Â H, d_h = Â.T @ d_out.",
)


def custom_exercise(
    name: str, draw: Callable, forward: Callable, constant: tuple[str, ...] = (), **fields: Any
) -> GradientExercise:
    """`constant` names the arrays of floats that get no gradient."""
    inputs = draw(np.random.default_rng(0))
    if not isinstance(inputs, dict):
        raise HogeError("`draw(rng)` must return a dict of the forward pass's arguments.")
    if unknown := set(constant) - set(inputs):
        raise HogeError(f"CONSTANT names `{min(unknown)}`, which `draw` does not give.")
    layouts: dict[str, Any] = {}
    for key, x in inputs.items():
        if kind_of(x) == FLOATS and key not in constant:
            parts = {part: re.sub(r"\W", "_", f"d_{key}_{part}") for part in parts_of(x)}
            layouts[key] = parts or f"d_{key}"

    def backward(d_out: Array, cache: Any) -> None:
        """There is no solution. This only gives the starter's function its name and arguments."""

    backward.__name__ = f"{name.replace('-', '_')}_backward"
    fields = {"hints": HINTS, "shown": (forward,)} | fields
    return GradientExercise(
        name=name,
        solution=backward,
        returns=tuple(layouts.values()),
        forward=forward,
        draw=lambda d: draw(d.rng),
        paths={label: path for path, label in leaves((), layouts).items() if path},
        **fields,
    )


def load_bank(file: str | Path) -> GradientExercise:
    """Run an instructor's file. docs/exercises.md says what it holds."""
    path = Path(file).resolve()
    name = path.stem.lower().replace("_", "-")
    if not path.is_file():
        raise HogeError(f"There is no file {file}.")
    if path.suffix.lower() != ".py" or not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise HogeError(f"{path.name} gives the exercise its name, so call it something like soft_gate.py.")
    try:
        names = runpy.run_path(str(path), run_name="bank")
        if not (callable(names.get("draw")) and inspect.isfunction(names.get("forward"))):
            raise HogeError("It must define two functions, `draw(rng)` and `forward`.")
        title, _, task = inspect.cleandoc(names.get("__doc__") or "").partition("\n")
        hints, constant = (names.get(key, ()) for key in ("HINTS", "CONSTANT"))
        hints, constant = ((x,) if isinstance(x, str) else tuple(x) for x in (hints, constant))
        used = [names.get(used) for used in names["forward"].__code__.co_names]
        own = [f for f in used if inspect.isfunction(f) and f.__globals__ is names["forward"].__globals__]
        fields: dict[str, Any] = {"title": title or "Write the backward pass", "bank": str(path)}
        fields["task"] = "\n" + (task.strip("\n") or TASK)
        fields |= {"hints": (*hints, *HINTS[len(hints) :])[:3], "shown": (*own, names["forward"])}
        exercise = custom_exercise(name, names["draw"], names["forward"], constant, **fields)
        try_out(exercise)
    except (Exception, SystemExit) as error:  # the instructor's code can raise anything
        reason = error if isinstance(error, HogeError) else describe(error)
        raise HogeError(f"{path.name} is not a usable exercise. {reason}") from error
    return exercise


def try_out(exercise: GradientExercise) -> None:
    """Refuse an exercise on which a right answer could fail."""
    inputs = exercise.draw(Draw(np.random.default_rng(0), 0))
    point = exercise.point_in(inputs)
    if not 0 < (count := sum(x.size for x in point.values())) <= MOST_ENTRIES:
        raise HogeError(f"`draw` must give NumPy arrays with 1 to {MOST_ENTRIES} floats in all, not {count}.")
    out, *repeats = (np.asarray(run(exercise.forward, inputs, point)[0]) for _ in range(8))
    if out.dtype != np.float64 or not np.isfinite(out).all():
        raise HogeError("`forward` must return finite float64 numbers, as `out` or as `(out, cache)`.")
    if not all(np.allclose(out, again, rtol=1e-9, atol=1e-12) for again in repeats):
        raise HogeError("`forward` is random. Draw any mask in `draw`, and name it in CONSTANT.")
    weights = np.random.default_rng(1).uniform(1, 2, out.shape)

    def terms(path: tuple, moved: Array) -> Array:
        return weights * run(exercise.forward, inputs, point | {path: moved})[0]

    for path, x in point.items():
        slope = central_difference(partial(terms, path), x, np.random.default_rng(2).uniform(1, 2, x.shape))
        if slope.corner or np.isinf(slope.doubt):
            raise HogeError(f"`forward` has no clear slope in `{path[0]}`. Draw inputs that avoid corners.")
