"""How each entry of a step was made, found by running its operation again on probes.

So no operation needs a rule of its own. A recipe is kept only if it gives the step's result, and is one of:

each      entry by entry from `arguments`, broadcast. Each is a step's number, or {"number": x}
products  entry e is the sum of a[i] × b[j] over the pairs (i, j) in terms[e], for the two steps in `arguments`
sum       entry e is the sum of c × arguments[k][i] over the (k, i, c) in terms[e]. A copy is a sum of one term
from      entry e depends, in some other way, on arguments[k][i] for the (k, i) in terms[e]

Entries are counted row by row.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, dense
from hoge_np.tracing.steps import Step

MOST_PROBES = 2000
Recipe = dict[str, Any]
Values = Mapping[Step, Array]


@lru_cache(maxsize=256)
def recipe_of(step: Step) -> Recipe | None:
    """None for a step that has no operands, or whose operation refuses the probes."""
    operands = list(dict.fromkeys(step.operands))
    # Beside floats, whole numbers and masks only say which entries to take.
    operands = [x for x in operands if x.value.dtype.kind == "f"] or operands[:1]
    if step.function is None or not operands or sum(x.value.size for x in operands) > MOST_PROBES:
        return None
    for find in (entry_by_entry, sum_of_entries, sum_of_products, dependence):
        with suppress(Exception), np.errstate(all="ignore"):  # a user's function may raise anything
            if recipe := find(step, operands):
                return {"arguments": [x.index for x in operands]} | recipe
    return None


def redone(step: Step, values: Values) -> Array:
    """The step's entries, had these operands had these entries."""

    def value_of(operand: Step) -> Any:
        if operand not in values:
            return operand.value
        array = values[operand].reshape(operand.value.shape)
        return type(operand.value)(array) if issparse(operand.value) else array

    return dense(step.redo(value_of)).astype(float).ravel()


def entries(step: Step) -> Array:
    return dense(step.value).real.astype(float).ravel()


def present(step: Step) -> Array:
    """1 for each entry, but 0 for those that a sparse matrix leaves out."""
    return (entries(step) != 0) * 1.0 if issparse(step.value) else np.ones(step.value.size)


def probes(step: Step, rest: Array, probe: float) -> Iterator[tuple[int, Array]]:
    """`rest`, with the probe in place of one entry after another."""
    for i in np.flatnonzero(present(step)).tolist():
        yield i, np.where(np.arange(len(rest)) == i, probe, rest)


def trials(step: Step, operands: list[Step]) -> Iterator[tuple[list[Array], Array]]:
    """Operands and their result: the real ones, and random ones, since round numbers may agree by chance."""
    yield [entries(x) for x in operands], entries(step)
    rng = np.random.default_rng(0)
    values = {x: rng.normal(size=len(entries(x))) * present(x) for x in operands}
    yield list(values.values()), redone(step, values)


def entry_by_entry(step: Step, operands: list[Step]) -> Recipe | None:
    function = step.function if isinstance(step.function, np.ufunc) else getattr(np, step.op)
    if not (step.op in ("where", "clip") or (isinstance(function, np.ufunc) and not function.signature)):
        return None
    result = function(*(dense(x.value) if isinstance(x, Step) else x for x in step.arguments))
    arguments = [x.index if isinstance(x, Step) else {"number": float(x)} for x in step.arguments]
    is_same = np.shape(result) == step.value.shape and np.allclose(result, dense(step.value), equal_nan=True)
    return {"form": "each", "arguments": arguments} if is_same else None


def sum_of_entries(step: Step, operands: list[Step]) -> Recipe | None:
    """With a single 1 among zeros, the result shows where that entry goes."""
    zeros = {x: 0 * present(x) for x in operands}
    fixed = redone(step, zeros)
    terms: list[list] = [[] for _ in fixed]
    for k, operand in enumerate(operands):
        for i, probe in probes(operand, zeros[operand], 1):
            result = redone(step, zeros | {operand: probe})
            for e in np.flatnonzero(result != fixed):
                terms[e].append((k, i, result[e]))
    for values, result in trials(step, operands):
        sums = [sum(c * values[k][i] for k, i, c in own) if own else fixed[e] for e, own in enumerate(terms)]
        if not np.allclose(sums, result, atol=1e-12, equal_nan=True):
            return None
    return {"form": "sum", "terms": terms}


def sum_of_products(step: Step, operands: list[Step]) -> Recipe | None:
    """With a single 1 in a, and b's entries numbered from 1, the result shows which of them that 1 meets."""
    a, b = operands
    numbered = present(b) * np.arange(1, len(present(b)) + 1)
    terms: list[list] = [[] for _ in entries(step)]
    for i, probe in probes(a, 0 * present(a), 1):
        result = redone(step, {a: probe, b: numbered})
        for e in np.flatnonzero(result):
            terms[e].append((i, int(result[e]) - 1))
    for (left, right), result in trials(step, operands):
        sums = [sum(left[i] * right[j] for i, j in own) for own in terms]
        if not np.allclose(sums, result, atol=1e-12, equal_nan=True):
            return None
    return {"form": "products", "terms": terms}


def dependence(step: Step, operands: list[Step]) -> Recipe | None:
    """A NaN spreads to whatever is made from it."""
    terms: list[list] = [[] for _ in entries(step)]
    for k, operand in enumerate(operands):
        for i, probe in probes(operand, entries(operand), np.nan):
            for e in np.flatnonzero(np.isnan(redone(step, {operand: probe}))):
                terms[e].append((k, i))
    return {"form": "from", "terms": terms} if any(terms) else None
