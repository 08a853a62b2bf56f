"""The true gradient of any step: run forward again with that one array nudged, and see what the loss does."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hoge_np.arrays import Array, Matrix, dense
from hoge_np.gradcheck import gradient
from hoge_np.gradcheck.slopes import attempt
from hoge_np.tracing.rewriting import Site
from hoge_np.tracing.running import Direct, Runner
from hoge_np.tracing.source import Source
from hoge_np.tracing.steps import Step, Use, is_array, leaves, mapped
from hoge_np.tracing.tape import TooLong, written_array

MOST_USES = 16  # an array that a loop reads once for each edge gets only its whole gradient

Calls = dict[tuple[Source, int], range]  # by its function and its first tick, the ticks of each call


class Nudger(Runner):
    """Runs the code with `moved` in place of one step's result or, given a position, of one of its operands."""

    def __init__(self, step: Step, position: int | None, moved: Array, calls: Calls | None = None) -> None:
        self.step, self.position, self.moved, self.calls = step, position, moved, calls or {}
        self.ticks, self.is_done = 0, False

    def given(self, name: str, array: Matrix) -> Matrix:
        """With the inputs complex from the start, so is every array that the nudge may be added into."""
        if self.step.op == "input" and self.step.name == name:
            self.is_done = True
            return self.moved
        is_floats = isinstance(array, np.ndarray) and array.dtype.kind == "f"
        return array.astype(self.moved.dtype) if is_floats else array.copy()

    def follows(self, source: Source) -> bool:
        """A call that is known not to hold the step runs as it is, which is much quicker."""
        ticks = self.calls.get((source, self.ticks + 1))
        if ticks and self.step.tick not in ticks:
            self.ticks += len(ticks) - 1  # it then counts as one operation
            return False
        return True

    def operate(self, site: Site | None, function: Callable, arguments: tuple, keywords: dict) -> Any:
        self.ticks += 1
        if self.ticks != self.step.tick:
            return function(*arguments, **keywords)
        self.is_done = True
        if self.position is not None:
            positions = iter(range(len(self.step.operands)))
            arguments, keywords = mapped(
                lambda x: self.moved[()] if is_array(x) and next(positions) == self.position else x,
                (arguments, keywords),
            )
            return function(*arguments, **keywords)
        result = function(*arguments, **keywords)
        if self.step.overwrites:  # other names for the same array must see the nudge too
            target: Any = written_array(result, arguments, list(leaves((arguments, keywords))))
            target[...] = self.moved
            return result
        if self.step.part is None:
            return self.moved[()]
        return type(result)(self.moved if i == self.step.part else x for i, x in enumerate(result))


def can_be_nudged(step: Step) -> bool:
    is_dense = isinstance(step.value, np.ndarray) and step.value.dtype.kind == "f" and step.value.size > 0
    return is_dense and bool(np.isfinite(step.value).all())


def check_work(steps: list[Step], most: int) -> None:
    """`most` limits the steps in all the runs that `find_gradients` would take."""
    numbers = sum(step.value.size for step in steps if can_be_nudged(step))
    if (numbers + 6 * len(steps)) * max(len(steps), 50) > most:
        raise TooLong(
            f"This is too large to trace: {numbers:,} numbers in {len(steps)} forward steps, each to be "
            "nudged in turn. Make the model narrower or shallower, or the graph smaller."
        )


def find_gradients(loss: Callable[[Runner], Any], steps: list[Step]) -> None:
    """Fill in the gradient of each forward step, and that of each of its uses. `loss` runs those steps."""

    def nudged(step: Step, position: int | None, calls: Calls, moved: Array) -> Any:
        result = loss(nudger := Nudger(step, position, moved.copy(), calls))
        return result if nudger.is_done else np.nan

    def slopes(step: Step, position: int | None, value: Array) -> Array | None:
        for f in (partial(nudged, step, position, calls), partial(nudged, step, position, {})):
            # With no nudge, the loss must be as usual. A copy in place of a view can cut off a later write.
            if np.allclose(attempt(f, value), usual, rtol=1e-12, atol=0):
                return gradient(f, value)
        return None

    usual = loss(Direct())
    calls = {(call.source, call.ticks.start): call.ticks for step in steps for call in step.path[::-1]}
    for step in steps:
        if step.tick is not None and step.value.dtype.kind == "f" and not step.part:
            for position, operand in enumerate(step.operands):
                operand.uses.append(Use(step, position))
    for step in filter(can_be_nudged, steps):
        if step.op == "input" or step.tick is not None:
            step.gradient = slopes(step, None, step.value)
        for use in step.uses:
            if len(step.uses) == 1 and step.gradient is not None:
                use.gradient = step.gradient
            elif use.step.overwrites is not step and len(step.uses) <= MOST_USES:
                use.gradient = slopes(use.step, use.position, step.value)


def agree(answer: Matrix | None, truth: Array) -> bool:
    """To within what central differences, or arithmetic in float32, can promise."""
    if answer is None or answer.shape != truth.shape:
        return False
    return bool(np.abs(dense(answer) - truth).max(initial=0) <= 1e-5 * np.abs(truth).max(initial=0) + 1e-11)


def pair(forward: list[Step], backward: list[Step]) -> None:
    """Match backward steps to true gradients by value, so that no rule for naming them is needed."""
    computed = [step for step in backward if step.value.dtype.kind == "f"]

    def matches(truth: Any) -> list[Step]:
        """Zeros are everywhere, and match nothing."""
        is_telling = truth is not None and np.abs(truth).max() > 1e-10
        return [step for step in computed if agree(step.value, truth)] if is_telling else []

    for step in forward:
        found = matches(step.gradient)
        step.computed_by = found[0] if found else None
        for match in found:
            match.gradient_of.append(step)
        for use in step.uses:
            found = matches(use.gradient)
            use.computed_by = found[0] if found else None
            for match in found:  # a sum hands its gradient on unchanged, and the last step is undone first
                if match.undoes is None or match.undoes.index < use.step.index:
                    match.undoes = use.step
    # A step on the way to a gradient undoes what the step that reads it does.
    for step in reversed(backward):
        for operand in step.operands:
            if operand.phase == "backward" and not (operand.undoes or operand.gradient_of):
                operand.undoes = step.undoes
