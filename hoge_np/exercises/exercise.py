"""What an exercise is, and how a random trial of it is drawn."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Sparse
from hoge_np.exercises.layouts import as_array, labels_of, unpack
from hoge_np.exercises.rivals import Mistake, Router
from hoge_np.gradcheck import calling, complex_step, gradient
from hoge_np.gradcheck.packing import Point, leaves
from hoge_np.graph import normalize_adjacency
from hoge_np.tracing.gradients import agree


class Draw:
    """Random inputs. Every axis has a size of its own, unless `square` makes them all the same.

    Sizes and counts also change with `number`, so that dividing by one cannot pass for a constant factor.
    """

    def __init__(self, rng: np.random.Generator, number: int, square: bool = False) -> None:
        self.rng, self.count = rng, 3 + number
        self.nodes, self.width, self.outputs = (6 + number,) * 3 if square else (7 + number, 4 + number, 3)

    def normal(self, *shape: int) -> Array:
        return self.rng.normal(size=shape)

    def hidden(self) -> Array:
        return self.normal(self.nodes, self.width)

    def gates(self, *names: str) -> dict[str, Array]:
        return {name: 0.5 * self.normal(self.width, self.width) for name in names}

    def labels(self) -> Array:
        """Each node's class. Three nodes have none."""
        labels = self.rng.integers(self.outputs, size=self.nodes)
        labels[self.rng.permutation(self.nodes)[:3]] = -1
        return labels

    def a_hat(self) -> Sparse:
        return random_a_hat(self.rng, self.nodes)


def random_a_hat(rng: np.random.Generator, nodes: int) -> Sparse:
    """The Â of a random directed, weighted graph. On a symmetric Â, a missing transpose would change nothing."""
    shape = nodes, nodes
    edges = (rng.random(shape) < 0.3) + np.eye(nodes, k=1)
    return normalize_adjacency(edges * rng.uniform(0.5, 2, shape), directed=True, dtype=np.float64)


class Trial(NamedTuple):
    arguments: tuple  # for the student's function
    truth: dict[str, Array]  # by the result's label, in the order in which a backward pass reaches them
    mistakes: Collection[Mistake] = ()  # those that can be named
    would_give: Callable[[Mistake, str, Array], bool] = lambda *_: False  # this array, for this label?
    other_arguments: tuple = ()  # with another upstream gradient
    # Where many answers are right: from what the answer returned, the results to compare with the truth.
    consequences: Callable[[dict[str, Array]], dict[str, Array]] = dict
    # Where there is no solution: the forward pass, and a way to get Σ d_out ∘ out from it or a copy of it.
    differentiated: tuple[Callable, Callable[[Callable], float]] | None = None


@dataclass(frozen=True, kw_only=True)
class Exercise:
    name: str
    title: str
    task: str  # the idea, the equations and the shapes
    hints: tuple[str, str, str]
    solution: Callable  # gives the function its name and arguments. The gradient grader never calls it
    returns: tuple[Any, ...]  # for each result: its label, a dict of labels by key, or a tuple of labels
    shown: tuple[Any, ...] = ()  # the classes and functions whose source the student sees
    helpers: tuple[Any, ...] = ()  # library names that the answer may use
    reachable: tuple[Any, ...] = ()  # library functions that it may call through the cache
    return_line: str = ""  # how the starter shows the results, if not as `returns` has them
    judged: tuple[str, ...] = ()  # the labels that are marked, in the order in which to look at them
    library: tuple[str, ...] = ()  # library functions that give the answer away, besides the backward passes
    forbidden: tuple[str, ...] = ()  # modules that an answer may not call at all
    bug: str = ""  # for "find the bug": the starter's body
    student: str | None = None  # for a personal exercise: the id that it was made from
    bank: str | None = None  # for an instructor's exercise: the file that it came from

    @property
    def labels(self) -> list[str]:
        return list(self.judged) or labels_of(self.returns)

    def unpack(self, returned: Any) -> dict[str, Any]:
        """By label, each result as an array, or None where there is no array of numbers."""
        return {label: as_array(x) for label, x in unpack(returned, self.returns).items()}

    def trial(self, draw: Draw) -> Trial:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class ValueExercise(Exercise):
    """Something to build, and not to differentiate. Here the solution is the answer key."""

    draw: Callable[[Draw], tuple]  # the arguments
    routed: Callable  # the solution again, with a `Router` as its first argument

    def trial(self, draw: Draw) -> Trial:
        arguments = self.draw(draw)
        results = self.unpack(self.solution(*arguments))

        def would_give(mistake: Mistake, label: str, answer: Array) -> bool:
            return agree(answer, self.unpack(self.routed(Router(mistake), *arguments))[label])

        self.routed(survey := Router(), *arguments)
        return Trial(arguments, {label: results[label] for label in self.labels}, survey.known, would_give)


@dataclass(frozen=True, kw_only=True)
class GradientExercise(Exercise):
    """The truth is the forward pass's numerical derivative."""

    forward: Callable
    draw: Callable[[Draw], dict[str, Any]]  # its arguments, by name
    paths: dict[str, tuple]  # for each label, the array among them whose gradient it is
    routed: Callable | None = None  # the same arithmetic, with a `Router` as its first argument

    def trial(self, draw: Draw) -> Trial:
        inputs = self.draw(draw)
        point = self.point_in(inputs)
        out, cache = run(self.forward, inputs, point)
        shape = np.shape(out)
        # Random, and never 1: an answer that ignores the upstream gradient must not get away with it.
        d_out, other = (draw.normal(*shape) if shape else draw.rng.uniform(1.2, 3) for _ in range(2))

        def terms(forward: Callable, label: str, moved: Array) -> Array:
            return d_out * run(forward, inputs, point | {self.paths[label]: moved})[0]

        def total(forward: Callable) -> float:
            return np.sum(d_out * run(forward, inputs, point)[0])

        arrays = {label: point[self.paths[label]] for label in self.labels}
        truth = {label: gradient(partial(terms, self.forward, label), x) for label, x in arrays.items()}
        trial = Trial((d_out, cache), truth, other_arguments=(other, cache))
        if (routed := self.routed) is None:
            return trial._replace(differentiated=(self.forward, total))

        def would_give(mistake: Mistake, label: str, answer: Array) -> bool:
            return has_slope(partial(terms, partial(routed, Router(mistake)), label), arrays[label], answer)

        total(partial(routed, survey := Router()))
        return trial._replace(mistakes=survey.known, would_give=would_give)

    def point_in(self, inputs: dict[str, Any]) -> Point:
        found = leaves((), inputs)
        return {path: np.array(found[path], np.float64) for path in self.paths.values()}


def run(forward: Callable, inputs: dict[str, Any], point: Point) -> tuple[Any, Any]:
    """A forward pass that returns no cache gets one that holds its inputs and `out`."""

    def with_cache(**inputs: Any) -> tuple[Any, Any]:
        result = forward(**inputs)
        return result if isinstance(result, tuple) else (result, SimpleNamespace(**inputs, out=result))

    return calling.run(with_cache, inputs, point)


def has_slope(f: Callable[[Array], Array], x: Array, answer: Array) -> bool:
    """Is this f's gradient? Two that agree along a random direction in every trial are the same."""
    direction = np.random.default_rng(x.size).normal(size=x.shape)
    gap = complex_step(f, x, direction) - np.sum(answer * direction)
    return bool(abs(gap) <= 1e-5 * np.linalg.norm(answer) + 1e-12)
