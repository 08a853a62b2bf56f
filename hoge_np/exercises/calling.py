"""Calling a student's function: on copies, watching what it borrows, and sorting out what it returns."""

import copy
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, dense
from hoge_np.exercises.exercise import Exercise, Trial
from hoge_np.exercises.layouts import by_name
from hoge_np.exercises.report import Unusable
from hoge_np.tracing.source import place


class Call(NamedTuple):
    """One trial, and what the answer made of it."""

    trial: Trial
    results: dict[str, Any]  # by label; None where there was no array of numbers
    changed: list[str]  # the inputs that it wrote into
    borrowed: set[str]


def call(exercise: Exercise, function: Callable, trial: Trial, arguments: tuple) -> Call:
    copies, borrowed = copy.deepcopy(arguments), set()
    allowed = {helper.__name__ for helper in (*exercise.helpers, *exercise.reachable) if callable(helper)}
    answers = ("_backward", "adam_step", exercise.solution.__name__, *exercise.library)
    forbidden, barred = tuple(f"{module}." for module in exercise.forbidden), []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        name, module = frame.f_code.co_name, frame.f_globals.get("__name__") or ""
        if event == "call" and name != "<module>" and f"{module}.".startswith(forbidden):
            barred.append(f"{module}.{name}")
        if event == "call" and name.endswith(answers) and name not in allowed and in_library(frame):
            caller = frame.f_back
            # What an allowed helper calls in its turn is not the student's doing.
            if caller is not None and (not in_library(caller) or caller.f_code is call.__code__):
                borrowed.add(name)

    previous = sys.getprofile()
    try:
        with np.errstate(all="ignore"):
            sys.setprofile(watch)
            returned = function(*copies)
    except NotImplementedError:
        returned = ...
    except (Exception, SystemExit) as error:
        raise Unusable("error", describe(error)) from error
    finally:
        sys.setprofile(previous)
    if barred:
        raise Unusable("borrowed", f"It calls `{barred[0]}`. The model and its gradients must be your own.")
    if returned is ...:
        raise Unusable("not attempted", "Replace the function's `raise` by a `return`.")
    if returned is None:
        raise Unusable("return", "The function returns nothing. Is its `return` missing?")

    before, after = arrays_in(exercise, arguments), arrays_in(exercise, copies)
    changed = [name for name, x in before.items() if name not in after or not np.array_equal(x, after[name])]
    # A list that was reordered moves all its arrays. Blame the list.
    changed = [name.partition("[")[0] if ".layers[" in name else name for name in changed]
    return Call(trial, trial.consequences(exercise.unpack(returned)), changed, borrowed)


def line_that_writes(exercise: Exercise, function: Callable, arguments: tuple) -> tuple[tuple[int, ...], str]:
    """Where the answer changes an input. On arrays that are read-only, that line raises an error."""
    copies = copy.deepcopy(arguments)
    for array in arrays_in(exercise, copies).values():
        array.flags.writeable = False
    try:
        with np.errstate(all="ignore"):
            function(*copies)
    except Exception as error:  # the student's code can raise anything
        return students_line(error) if "read-only" in str(error) else ((), "")
    return (), ""


def in_library(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").startswith("hoge_np.")


def describe(error: BaseException) -> str:
    """The exception, and the last line of the student's own code that led to it."""
    message, (_, where) = str(error), students_line(error)
    if sizes := re.search(r"gufunc signature.*size (\d+) is different from (\d+)", message):
        # NumPy's own words for this are about "core dimensions" and a "gufunc signature".
        return f"A matrix product's shapes do not fit: {sizes[2]} columns meet {sizes[1]} rows{where}."
    if message == "'OutputCache' object has no attribute 'active'":
        return f"It assumes ReLU, but here the activation is a tanh or a sigmoid, which keeps no mask{where}."
    return f"It raised {type(error).__name__}: {message[:300]}".rstrip(": ") + where


def students_line(error: BaseException) -> tuple[tuple[int, ...], str]:
    """Its number, if there is such a line, and a bracket that quotes it."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    lines = traceback.extract_tb(error.__traceback__)
    for frame, line in reversed(list(zip(frames, lines, strict=True))):
        spec = frame.f_globals.get("__spec__")  # the worker's own __name__ is __main__
        if (spec.name if spec else "").split(".")[0] not in ("hoge_np", "numpy", "scipy", "runpy"):
            return (line.lineno or 0,), f" (line {line.lineno} of {place(line.filename)}: `{line.line}`)"
    return (), ""


def arrays_in(exercise: Exercise, arguments: tuple) -> dict[str, Array]:
    """The arrays and numbers in a call's arguments, by the expressions that reach them."""
    names = inspect.signature(exercise.solution).parameters
    return {path: x for name, value in zip(names, arguments, strict=True) for path, x in walk(name, value)}


def walk(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, (np.ndarray, int, float)) or issparse(value):
        yield name, dense(value)
    elif isinstance(value, dict) or type(value) in (list, tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(f"{name}[{key!r}]", item)
    else:
        for field, item in (by_name(value) or {}).items():
            yield from walk(f"{name}.{field}", item)
