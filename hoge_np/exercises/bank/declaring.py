"""An exercise is declared on its routed twin: the same arithmetic as the library's, with its known mistakes.

The twin's docstring holds the title, the task and, last, three numbered hints.
"""

import dis
import inspect
import re
from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from hoge_np.exercises.exercise import Draw, GradientExercise, ValueExercise
from hoge_np.exercises.layouts import labels_of
from hoge_np.gradcheck.packing import FLOATS, kind_of, leaves


def backward_of(
    forward: Callable, draw: Callable, /, gradients: dict | None = None, **fields: Any
) -> Callable:
    """Decorates the routed twin of a library function, and makes it the exercise of that name.

    An argument x that holds floats has the gradient `d_x`, unless `gradients` gives its labels. List the
    arguments in `draw` as a backward pass reaches them, since a report goes through them in that order.
    """
    example, layouts = draw(Draw(np.random.default_rng(0), 0)), {}
    for name in inspect.signature(forward).parameters:
        if gradients and name in gradients:
            layouts[name] = gradients[name]
        elif isinstance(example[name], dict):
            layouts[name] = {key: "d_" + key.rstrip("'") for key in example[name]}
        elif kind_of(example[name]) == FLOATS:
            layouts[name] = f"d_{name}"
    # The student sees the cache's class, the forward pass, and any helper that is no exercise's answer.
    # Classes come before the functions that use them.
    cache = get_args(inspect.signature(forward).return_annotation)[1]
    solution = forward.__globals__[f"{forward.__name__}_backward"]
    helpers = fields.setdefault("helpers", called_by(solution))
    tools = [helper for helper in helpers if not helper.__name__.endswith("_backward")]
    defaults = {
        "forward": forward,
        "solution": solution,
        "shown": tuple(sorted(filter(None, (cache, forward, *tools)), key=inspect.isfunction)),
        "returns": tuple(layouts.values()),
        "judged": tuple(labels_of({name: layouts[name] for name in example if name in layouts})),
        "paths": {label: path for path, label in leaves((), layouts).items()},
    }
    return lambda routed: GradientExercise(draw=draw, **told_by(routed) | defaults | fields)


def value_of(solution: Callable, draw: Callable, **fields: Any) -> Callable:
    """Decorates the routed twin of a solution, and makes it the exercise of that name."""
    return lambda routed: ValueExercise(solution=solution, draw=draw, **told_by(routed) | fields)


def called_by(solution: Any) -> tuple:
    """The library's functions that a solution calls, which an answer may call too."""
    names = dict.fromkeys(op.argval for op in dis.get_instructions(solution) if op.opname == "LOAD_GLOBAL")
    found = (solution.__globals__.get(name) for name in names)
    return tuple(x for x in found if getattr(x, "__module__", "").startswith("hoge_np."))


def told_by(routed: Callable) -> dict[str, Any]:
    text, *hints = re.split(r"\n\d\. ", inspect.cleandoc(routed.__doc__ or ""))
    name, (title, task) = routed.__name__.strip("_").replace("_", "-"), text.rstrip().split("\n", 1)
    lines = tuple(" ".join(hint.split()) for hint in hints)
    return {"name": name, "title": title, "task": task, "hints": lines, "routed": routed}
