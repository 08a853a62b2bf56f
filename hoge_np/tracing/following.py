"""Making a trace: a model's real forward pass, the loss and its real backward pass, on one tape."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.ops import cross_entropy, cross_entropy_backward
from hoge_np.tracing.gradients import agree, check_work, find_gradients, pair
from hoge_np.tracing.locating import WrongLine, wrong_lines
from hoge_np.tracing.problems import from_steps
from hoge_np.tracing.running import Direct, Runner
from hoge_np.tracing.steps import Step, is_array
from hoge_np.tracing.tape import Tape
from hoge_np.tracing.trace import Trace

MOST_STEPS = 3000
MOST_WORK = 5_000_000  # forward steps, in all the runs that the true gradients take


@dataclass(frozen=True)
class Case:
    """A model, and all that it runs on."""

    model: Any
    params: Mapping[str, Array]
    x: Array
    operator: Any
    labels: Array
    dropout: bool = True

    def forward(self, runner: Runner) -> tuple[Array, Array, tuple]:
        """The logits, the loss and their caches. The generator is the same every time, and so is any dropout."""

        def given(name: str, x: Any) -> Any:  # a prime tells it from a weight of the same name
            return runner.given(name + "′" * (name in self.params), x) if is_array(x) else x

        x, operator, labels = given("X", self.x), given("Â", self.operator), given("labels", self.labels)
        params = {name: runner.given(name, weight) for name, weight in self.params.items()}
        rng = np.random.default_rng(0) if self.dropout else None
        result = runner.run(self.model.forward, params, x, [operator] * self.model.hops, rng)
        if not (isinstance(result, tuple) and len(result) == 2 and np.ndim(result[0]) == 2):
            raise HogeError("`forward` must return a pair: logits shaped (nodes, classes), and a cache.")
        logits, cache = result
        runner.phase = "loss"
        loss, loss_cache = runner.run(cross_entropy, logits, labels)
        return logits, loss, (cache, loss_cache)

    def loss(self, runner: Runner) -> Array:
        return self.forward(runner)[1]

    def backward(self, runner: Runner, cache: Any, loss_cache: Any) -> Mapping[str, Any]:
        """A model with no weights has only its input's gradient to show."""
        runner.phase = "backward"
        d_logits = runner.run(cross_entropy_backward, 1.0, loss_cache)
        if not self.params and hasattr(self.model, "input_gradient"):
            return {"X": runner.run(self.model.input_gradient, d_logits, cache)}
        grads = runner.run(self.model.backward, d_logits, cache)
        if not isinstance(grads, Mapping):
            raise HogeError(f"`backward` must return a dict of gradients, not a {type(grads).__name__}.")
        return grads


def recorded(case: Case, graph: Any = None) -> Trace:
    """The steps alone, with no gradients yet."""
    tape = Tape(MOST_STEPS)
    logits, loss, caches = case.forward(tape)
    weights = {step.name: step for step in tape.steps if step.op == "input" and step.name in case.params}
    trace = Trace(case.model, graph, tape.steps, weights, {}, tape.step_of(logits), tape.step_of(loss))
    try:
        grads = case.backward(tape, *caches)
    except HogeError:
        raise
    except Exception as error:  # the trace so far is what helps to mend it
        return replace(trace, error=f"{type(error).__name__}: {error}")
    return replace(trace, returned={name: tape.step_of(x) for name, x in grads.items() if is_array(x)})


def follow(case: Case, graph: Graph, larger: Callable[[], Case]) -> Trace:
    """`larger` gives the same case on a graph with one more node."""
    run = recorded(case, graph)
    forward = [step for step in run.steps if step.phase != "backward"]
    if not any(step.phase == "forward" and step.call for step in forward):
        raise HogeError(
            f"The source of {type(case.model).__name__}.forward cannot be read, or has changed since it was "
            "loaded. Define the model in a file or a notebook cell, and load it again after each edit."
        )
    if not np.isfinite(run.loss.value):
        raise HogeError("The loss is not finite with these weights. Pass your own with `params=`.")
    if case.loss(Direct()) != run.loss.value:
        raise HogeError("The forward pass is random. Let it draw only from the generator that it is passed.")
    check_work(forward, MOST_WORK)
    find_gradients(case.loss, forward)
    pair(forward, run.steps[len(forward) :])
    name_axes(run.steps, case, larger)

    truths = {name: run.step(name).gradient for name in run.weights or run.returned}
    answers = {name: truth for name, truth in truths.items() if truth is not None}
    returned = {name: step.value for name, step in run.returned.items()}
    wrong = [name for name, truth in answers.items() if not agree(returned.get(name), truth)]
    return replace(run, wrong=wrong, wrong_line=first_wrong_line(case, run.steps, answers)) if wrong else run


def first_wrong_line(case: Case, steps: list[Step], answers: Mapping[str, Array]) -> WrongLine | None:
    def run(runner: Runner) -> Mapping[str, Any]:
        *_, caches = case.forward(Direct())
        return case.backward(runner, *caches)

    forward = [step for step in steps if step.phase != "backward"]
    for line in wrong_lines([from_steps(run, answers, forward)]):
        holders = [s for s in steps[len(forward) :] if line.value is not None and agree(s.value, line.value)]
        return replace(line, step=min(holders, key=lambda step: step.line not in line.lines, default=None))
    return None


def name_axes(steps: list[Step], case: Case, larger: Callable[[], Case]) -> None:
    """An axis runs over the nodes if it grows with them. Its size alone cannot tell: a layer may be as wide."""

    def sizes(case: Case) -> dict[str, int]:
        return {"edge": case.operator.nnz if issparse(case.operator) else -1, "node": len(case.x)}

    def place(step: Step) -> tuple:
        return *(call.site for call in step.path), step.site or step.name, step.op, step.part

    shapes, later = {}, sizes(case)
    with suppress(Exception):  # a model that is tied to its graph leaves us with the sizes
        other = larger()
        shapes, later = {place(step): step.value.shape for step in recorded(other).steps}, sizes(other)
    kinds = {(size, later[kind]): kind for kind, size in sizes(case).items()}
    for step in steps:
        grown = shapes.get(place(step), step.value.shape)
        grown = grown if len(grown) == step.value.ndim else step.value.shape
        step.axes = tuple(kinds.get(pair) for pair in zip(step.value.shape, grown, strict=True))
