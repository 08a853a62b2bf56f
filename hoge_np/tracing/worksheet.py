"""Problems on paper: some steps of a trace, each with a row blanked, and a key that works them out."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.tracing.page import Page, data_of, joined, plain
from hoge_np.tracing.recipes import entries, recipe_of, redone
from hoge_np.tracing.steps import Step

MOST_PROBLEMS = 5  # for each pass
Worked = dict[tuple[Step, int], tuple[str, float]]  # for an entry: its blank's name if any, and its number


def key_path(sheet: str | Path) -> Path:
    return Path(sheet).parent / f"{Path(sheet).stem}-key{Path(sheet).suffix}"


def pencil(x: float) -> float:
    """Two decimals, or two significant digits if that is more. Halves go away from zero."""
    return round(float(x) * (1 + 1e-9), 2) if abs(x) >= 0.1 else float(f"{round(x, 12) * (1 + 1e-9):.2g}")


def problems(trace: Any, phase: str) -> list[Step]:
    """The first step of each kind that a pencil can do. Products of matrices have first claim."""
    kinds: dict[tuple, Step] = {}
    for step in trace.steps:
        is_simple = step.op in ("matmul", "dot", "multiply", "add", "subtract") and step.value.ndim > 0
        is_simple = is_simple and any(any(x.axes) for x in step.operands)  # about nodes or edges
        if is_simple and step.phase == phase and sum(entries(x).any() for x in step.operands) == 2:
            shapes = [(x.axes, x.value.dtype, x.site is step.site) for x in step.operands]
            kinds.setdefault((step.op, *shapes), step)
    ranked = sorted(filter(recipe_of, kinds.values()), key=lambda step: step.op != "matmul")
    return sorted(ranked[:MOST_PROBLEMS], key=lambda step: step.index)


def printed(step: Step, entry: int, worked: Worked) -> tuple[str, float]:
    """A number that was only copied is printed as it was before. So a blank stays blank wherever it goes."""
    if (step, entry) in worked:
        return worked[step, entry]
    recipe, value = recipe_of(step) or {"form": None}, entries(step)[entry]
    is_each = recipe["form"] == "each" and value
    sources = [(x, entry) for x in step.operands if is_each and x.axes == step.axes]
    if recipe["form"] == "sum":
        by_number = {x.index: x for x in step.operands}
        sources = [(by_number[recipe["arguments"][k]], i) for k, i, _ in recipe["terms"][entry]]
    same = [(x, i) for x, i in sources if i < len(entries(x)) and entries(x)[i] == value]
    return printed(*same[0], worked) if same else ("", pencil(value))


def work(step: Step, number: int, worked: Worked, rng: np.random.Generator) -> None:
    """The result is worked out afresh from the operands as they are printed, so rounding cannot mislead."""
    given = {x: [printed(x, i, worked) for i in range(len(entries(x)))] for x in step.operands}
    worked |= {(x, i): item for x in given for i, item in enumerate(given[x])}
    result = redone(step, {x: np.array([value for _, value in given[x]]) for x in given})
    names = [printed(step, entry, worked)[0] for entry in range(len(result))]
    rows = rng.permutation(np.arange(len(result)).reshape(step.value.shape[0], -1)[:, :3])
    seen = {0, *(value for x in given for _, value in given[x])}  # an answer among these could be a mere copy
    row = max(rows, key=lambda row: (not any(names[i] for i in row), len({*result[row]} - seen)))
    for letter, entry in zip("abc", row, strict=False):
        names[entry] = names[entry] or f"{number}{letter}"
    worked |= {(step, entry): (name, pencil(result[entry])) for entry, name in enumerate(names)}


def sheet_and_key(trace: Any, seed: int) -> list[Page]:
    """The sheet's file holds only what is printed on it. A code, made from the inputs, matches it to its key."""
    code = zlib.crc32(str([seed, *(entries(s).tolist() for s in trace.steps if s.op == "input")]).encode())
    chosen, rng = problems(trace, "forward") + problems(trace, "backward"), np.random.default_rng(code)
    worked: Worked = {}
    for number, step in enumerate(chosen, 1):
        work(step, number, worked, rng)
    data = data_of(trace)
    data |= {"problems": chosen, "code": f"{code:08X}"[:4], "fault": None, "verdict": ""}
    pages = []
    for is_key, title in enumerate([f"{trace.title} on paper", f"{trace.title} on paper: the key"]):
        for step, own in zip(trace.steps, data["steps"], strict=True):
            known = [worked[step, i] for i in range(len(entries(step))) if (step, i) in worked]
            values = [value if is_key else name or value for name, value in known]
            own |= {"value": plain(step.value) | {"values": values}, "gradient": None, "uses": []}
            own["blanks"] = [name for name, _ in known]
        pages.append(joined(title, "worksheet", data | {"isKey": bool(is_key)}))
    return pages
