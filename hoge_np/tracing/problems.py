"""What the search for a wrong line has to go by."""

import copy
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Matrix, dense
from hoge_np.gradcheck import gradient
from hoge_np.gradcheck.calling import Pair
from hoge_np.gradcheck.packing import FLOATS, gradient_at, kind_of
from hoge_np.tracing.gradients import agree, check_work, find_gradients
from hoge_np.tracing.running import Runner
from hoge_np.tracing.source import Source
from hoge_np.tracing.steps import Step
from hoge_np.tracing.tape import Tape

Run = Callable[[Runner], Mapping[Any, Any]]  # calls a function on fresh arguments, and labels its results
MOST_WORK = 2_000_000


class Problem(NamedTuple):
    """A function that gives wrong results, and what is known of the truth."""

    run: Run
    answers: Mapping[Any, Array]  # what the results should be
    truths: list[Matrix]  # values that a right answer may pass through
    terms: list[Matrix]  # and parts of those, which prove nothing until they are added up
    givens: list[Matrix]  # values that it starts from
    trusted: Collection[Source] = ()  # functions that are not to blame


def from_steps(run: Run, answers: Mapping[Any, Array], forward: list[Step]) -> Problem:
    """A right backward pass computes the forward steps' gradients, their terms, and elementwise slopes."""
    truths, terms = [step.gradient for step in forward if step.gradient is not None], []
    for uses in (uses for step in forward for uses in groups_of_uses(step)):
        terms.append(term := np.sum([use.gradient for use in uses], axis=0))
        later = forward[uses[-1].step.index :]
        for above in (later[0], next((other for other in later if other.names), later[0])):
            if above.gradient is not None and above.value.shape == term.shape and above.op != "matmul":
                truths.append(term / above.gradient)
    trusted = {step.call.source for step in forward if step.call}
    return Problem(run, answers, truths, terms, [step.value for step in forward], trusted)


def groups_of_uses(step: Step) -> list[list]:
    """A term of a gradient may come from one use, or from all those in a statement or a call."""
    groups: dict = defaultdict(list)
    for use in step.uses:
        if use.gradient is not None and use.step.site:
            for key in (use, use.step.site.statement, *use.step.path):
                groups[key].append(use)
    return list(groups.values())


def from_forward(run: Run, answers: Mapping[Any, Array], forward: Callable, loss: Callable) -> Problem:
    """`loss` is given the forward pass or a stand-in for it. It calls that, and returns Σ d_out ∘ out."""

    def followed(runner: Runner) -> Any:
        return loss(partial(runner.run, forward))

    followed(tape := Tape())
    check_work(tape.steps, MOST_WORK)
    find_gradients(followed, tape.steps)
    return from_steps(run, answers, tape.steps)


def from_pair(forward: Callable, backward: Callable, inputs: Mapping[str, Any]) -> Problem:
    """From what `check_gradients` takes."""
    try:
        pair = Pair(forward, backward, copy.deepcopy(inputs), np.random.default_rng(1234))
    except Exception:  # a backward pass that raises an error cannot say which inputs have gradients
        floats = {name: x for name, x in inputs.items() if kind_of(x) == FLOATS}
        pair = Pair(forward, lambda d_out, cache: floats, copy.deepcopy(inputs), np.random.default_rng(1234))

    def run(runner: Runner) -> dict:
        pair.forward, pair.backward = forward, partial(runner.run, backward)
        gradients = pair.gradients(pair.point, 1)
        return {path: gradient_at(path, gradients) for path in pair.point}

    def loss(stand_in: Callable) -> Any:
        pair.forward = stand_in
        return pair.terms(pair.point).sum()

    problem = from_forward(run, {}, forward, loss)
    pair.forward = forward
    answers = {path: gradient(partial(pair.terms_at, path), x) for path, x in pair.point.items() if x.size}
    return problem._replace(answers=answers)


class Knowledge:
    """Recognises the values that a right answer starts from or passes through, and their transposes."""

    def __init__(self, problem: Problem) -> None:
        self.truths: list[Array] = []
        self.add([*problem.answers.values(), *problem.truths])
        self.first_truth, self.first_term = len(problem.givens), len(problem.givens) + len(self.truths)
        self.add(problem.terms)
        self.by_size = defaultdict(list)  # each one's number, and its entries in both orders
        for number, x in enumerate([*map(dense, problem.givens), *self.truths]):
            self.by_size[x.size].append((number, np.array([x.ravel(), x.T.ravel()], np.float64)))
        self.found: dict[bytes, int | None] = {}  # most values come again and again

    def add(self, values: list[Matrix]) -> None:
        for array in (dense(x).astype(np.float64) for x in values):
            if np.isfinite(array).all() and not any(agree(array, other) for other in self.truths):
                self.truths.append(array)

    def number(self, array: Array) -> int | None:
        """That of the first value that it nearly equals. Zeros, which are everywhere, are -1."""
        if not array.any() or array.size not in self.by_size:
            return None if array.any() else -1
        if (key := array.tobytes()) not in self.found:
            numbers, rows = zip(*self.by_size[array.size], strict=True)
            errors = np.abs(np.array(rows) - array.ravel()).max(axis=2).min(axis=1)
            self.found[key] = min(compress(numbers, errors <= 1e-5 * np.abs(array).max()), default=None)
        return self.found[key]

    def count(self, arrays: list[Array]) -> int:
        """How many different values it knows among them, leaving out zeros and terms."""
        return len(set(map(self.number, arrays)).intersection(range(self.first_term)))

    def is_given(self, array: Array) -> bool:
        return (number := self.number(array)) is not None and number < self.first_truth
