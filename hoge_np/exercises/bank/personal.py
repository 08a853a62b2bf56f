"""A small layer for each student, made from their id, so that no library holds its backward pass.

Every layer has the same seven steps, and so is as hard as any other: two hops, three products with two
weights (one is shared), an elementwise product, and a gate. The id chooses their order and their wiring.
"""

import hashlib
import unicodedata
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from hoge_np import ops
from hoge_np.exercises.cells import execute, parse_cell
from hoge_np.exercises.custom import custom_exercise
from hoge_np.exercises.exercise import Exercise, random_a_hat

NAME = "your-layer"
OWN = "This layer was made from your id."
ANYONES = "This is the practice layer, which you get without a student id."
TASK = """
{whose} Its backward pass is in no library, but every step is one that
you have undone before. Most values are used more than once, and so is the weight W.

    {equations}

W and U are (width, width), and every other capital but Â is (nodes, width). The cache holds each array
under its small letter, as in `cache.a`, and Â as `cache.a_hat`. It also holds the caches `cache.tanh`,
`cache.sigmoid` and `cache.blend`."""

# Each step's equation and code. `x` is the value before it, `y` an earlier one, and `w` a weight.
OF_ONE = [("Â {x}", "{new} = a_hat @ {x}"), ("tanh({x} {w})", "{new}, tanh_cache = tanh({x} @ {w})")]
OF_TWO = [
    ("Â {x} − {y}", "{new} = a_hat @ {x} - {y}"),
    ("{x} ∘ {y}", "{new} = {x} * {y}"),
    ("{x} {w} + {y}", "{new} = {x} @ {w} + {y}"),
]
GATE = ("σ({x} {w})", "{new}, sigmoid_cache = sigmoid({x} @ {w})")


def plain_id(student: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(student)).casefold().split())


def draw(rng: np.random.Generator) -> dict[str, Any]:
    nodes, width = int(rng.integers(5, 8)), int(rng.integers(3, 5))
    weights = {name: 0.5 * rng.normal(size=(width, width)) for name in "wu"}
    return {"h": rng.normal(size=(nodes, width)), **weights, "a_hat": random_a_hat(rng, nodes)}


def design(student: str) -> tuple[list[str], str]:
    """The layer's equations, and the source of its forward pass."""
    # A hash, unlike NumPy's random streams, is the same in every version.
    number = int.from_bytes(hashlib.sha256(student.encode(errors="replace")).digest(), "big")

    def take(items: list) -> Any:
        nonlocal number
        number, index = divmod(number, len(items))
        return items.pop(index)

    steps, weights = list(OF_ONE), ["w", "w", "u"]
    order, steps = [take(steps)], steps + OF_TWO
    order += [take(steps) for _ in range(len(steps))]
    values, equations, code = ["h"], [], []
    for new, (equation, line) in zip("abcdeg", [*order, GATE], strict=True):
        names = {"x": values[-1], "new": new}
        if "{y}" in line:
            names["y"] = take(values[:-1])
        if "{w}" in line:
            names["w"] = take(weights)
        equations.append(f"{new.upper():3} = " + equation.format(**{k: v.upper() for k, v in names.items()}))
        code.append(line.format(**names))
        values.append(new)
    earlier = values[:-1]
    kept, fresh = take(earlier), take(earlier)
    equations.append(f"out = G ∘ {kept.upper()} + (1 − G) ∘ {fresh.upper()}")
    code += [
        f"out, blend_cache = blend(g, {kept}, {fresh})",
        "arrays = dict(h=h, w=w, u=u, a_hat=a_hat, a=a, b=b, c=c, d=d, e=e, g=g)",
        "return out, SimpleNamespace(**arrays, tanh=tanh_cache, sigmoid=sigmoid_cache, blend=blend_cache)",
    ]
    return equations, "def your_layer(h, w, u, a_hat):\n" + "".join(f"    {line}\n" for line in code)


@lru_cache(maxsize=512)
def personal_exercise(student: str = "") -> Exercise:
    """With no id, the practice layer."""
    equations, source = design(plain_id(student))
    cell = parse_cell(f"<your layer {hashlib.sha256(source.encode()).hexdigest()[:12]}>", source)
    names: dict[str, Any] = {"tanh": ops.tanh, "sigmoid": ops.sigmoid, "blend": ops.blend}
    names |= {"SimpleNamespace": SimpleNamespace, "__name__": __name__}
    execute(cell, cell.statements, names)
    task = TASK.format(whose=OWN if student.strip() else ANYONES, equations="\n    ".join(equations))
    helpers = ops.blend_backward, ops.sigmoid_backward, ops.tanh_backward
    fields = {"title": "A layer of your own", "task": task, "helpers": helpers, "student": student.strip()}
    return custom_exercise(NAME, draw, names["your_layer"], (), **fields)


PRACTICE = personal_exercise()
