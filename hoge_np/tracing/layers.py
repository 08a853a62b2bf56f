"""Measuring a model layer by layer, on a graph of any size.

A tape keeps every array, which only a tiny graph allows. So a taped run on a tiny graph finds which operations
make the layers, their gradients, the ReLUs and the gates. A run on the real graph then measures only those.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Matrix, dense
from hoge_np.errors import HogeError
from hoge_np.gradcheck import central_difference, complex_step
from hoge_np.ops import relu, sigmoid, tanh
from hoge_np.tracing.following import Case
from hoge_np.tracing.gradients import Nudger
from hoge_np.tracing.rewriting import Site
from hoge_np.tracing.running import Runner
from hoge_np.tracing.steps import Step
from hoge_np.tracing.tape import Tape

MOST_STEPS = 20_000


class Layer(NamedTuple):
    """An array that `forward` names, with a row for each node. Whatever does not apply to it is NaN."""

    name: str  # the function that made it, or else its variable
    hops: int  # how many products with a block it took since the layer before
    size: float  # the root of its mean square
    gradient: float  # the norm of its gradient, if `backward` computes that
    dead: float  # the share of its ReLUs that are off at every node
    saturated: float  # the share of its sigmoids and tanhs that have lost 96% of their slope
    alike: float  # its `smoothness`


def smoothness(vectors: Array) -> float:
    """The mean cosine similarity of all pairs of rows. At 1, every node looks alike. Zero rows count as alike."""
    vectors = np.asarray(vectors, np.float64)
    length = np.linalg.norm(vectors, axis=1, keepdims=True)
    directions = np.hstack([vectors / np.where(length == 0, 1, length), length == 0])
    # The mean of all dot products is the dot product of the mean with itself.
    return float((directions.mean(axis=0) ** 2).sum())


MEASURES: dict[str, Callable] = {
    "size": lambda h: np.sqrt(np.mean(np.square(h, dtype=np.float64))),
    "gradient": lambda d_h: np.linalg.norm(d_h.astype(np.float64)),
    "alike": smoothness,
    "relu": lambda out: np.mean(~out.any(axis=0)),
    "sigmoid": lambda out: np.mean(abs(2 * out - 1) > 0.98),
    "tanh": lambda out: np.mean(abs(out) > 0.98),
}
ACTIVATIONS: dict[str, Callable] = {"relu": relu, "sigmoid": sigmoid, "tanh": tanh}


class Watcher(Runner):
    """Measures some steps as they go by, and keeps no array."""

    def __init__(self, wanted: list[tuple[str, Step]]) -> None:
        self.ticks, self.wanted = 0, dict[int | None, list[tuple[str, Step]]]()
        self.found: dict[tuple[str, Step], float] = {}
        for kind, step in wanted:
            self.wanted.setdefault(step.tick, []).append((kind, step))

    def given(self, name: str, array: Matrix) -> Matrix:
        """No copy: the graph may be large, and training ran on these very arrays."""
        return array

    def operate(self, site: Site | None, function: Callable, arguments: tuple, keywords: dict) -> Any:
        self.ticks += 1
        wanted, result = self.wanted.get(self.ticks, []), function(*arguments, **keywords)
        for kind, step in wanted:
            array = arguments[0] if result is None else result if step.part is None else result[step.part]
            self.found[kind, step] = float(MEASURES[kind](array))
        return result


def measure_layers(tiny: Case, *real: Case) -> list[list[Layer]]:
    """The layers of each real pass. No size in the tiny one may equal its number of nodes."""
    try:
        layout, ticks = find_layers(tiny)
        return [watch(layout, ticks, each) for each in real]
    except Exception:  # a model that is tied to its graph, or loops over the nodes, is taped on that graph
        return [watch(*find_layers(each), each) for each in real]


class Place(NamedTuple):
    """Where a layer lies on the tape."""

    name: str
    hops: int
    wanted: list[tuple[str, Step]]  # what to measure, and of which step


def watch(layout: list[Place], ticks: int, real: Case) -> list[Layer]:
    watcher = Watcher([pair for place in layout for pair in place.wanted])
    *_, caches = real.forward(watcher)
    real.backward(watcher, *caches)
    if watcher.ticks != ticks:
        raise HogeError("The model takes other steps each time it runs, so its layers cannot be followed.")

    def mean(place: Place, *kinds: str) -> float:
        found = [watcher.found[kind, step] for kind, step in place.wanted if kind in kinds]
        return sum(found) / len(found) if found else np.nan

    columns = [("size",), ("gradient",), ("relu",), ("sigmoid", "tanh"), ("alike",)]
    return [Layer(place.name, place.hops, *(mean(place, *kinds) for kinds in columns)) for place in layout]


def find_layers(tiny: Case) -> tuple[list[Place], int]:
    """The layers, and how many operations the whole pass takes."""
    tape, nodes = Tape(MOST_STEPS), len(tiny.labels)
    logits, _, caches = tiny.forward(tape)
    last = tape.step_of(logits)
    tiny.backward(tape, *caches)
    forward = [step for step in tape.steps if step.phase == "forward" and is_per_node(step, nodes)]
    backward = [step for step in tape.steps if step.phase == "backward" and is_per_node(step, nodes)]

    layout, hops, wanted = list[Place](), 0, list[tuple[str, Step]]()
    for step in forward:
        hops += any(operand.value.shape == (nodes, nodes) for operand in step.operands)
        wanted += [(kind, step) for kind in activations_of(step)]
        is_named = any(call and call.level == "model" for call, _ in step.names)
        if step is last or (is_named and step.part is None and step.op != "copy"):
            wanted += [("size", step), ("alike", step)]
            wanted += [("gradient", found) for found in gradients_of(step, backward, tiny)[:1]]
            layout.append(Place(name_of(step), hops, wanted))
            hops, wanted = 0, []
    return layout, tape.ticks


def is_per_node(step: Step, nodes: int) -> bool:
    is_table = isinstance(step.value, np.ndarray) and step.value.dtype.kind == "f" and step.value.ndim == 2
    return is_table and step.tick is not None and step.value.shape[0] == nodes != step.value.shape[1]


def activations_of(step: Step) -> set[str]:
    """They are known by their values, however they were written: in up to four operations."""
    found, earlier = set(), [step]
    for _ in range(4):
        earlier = [operand for later in earlier for operand in later.operands]
        for other in (other for other in earlier if other.value.shape == step.value.shape):
            z = 1.0 * dense(other.value)  # a mask becomes numbers
            fitting = {kind for kind, f in ACTIVATIONS.items() if np.allclose(f(z)[0], step.value, 1e-12, 0)}
            if z.any():  # on zeros, or on entries of one sign, other things pass for a tanh or a ReLU
                found |= fitting if z.min() < 0 < z.max() else fitting - {"relu"}
    return found


def gradients_of(step: Step, backward: list[Step], tiny: Case) -> list[Step]:
    """The backward steps that give the loss's true slope when this step is nudged in a random direction."""

    def loss(moved: Array) -> Array:
        return tiny.loss(Nudger(step, None, moved))

    def with_slope(slope: float) -> list[Step]:
        shaped = (other for other in backward if other.value.shape == step.value.shape)
        return [other for other in shaped if abs(np.vdot(other.value, direction) - slope) < 1e-6 * abs(slope)]

    direction = np.random.default_rng(0).normal(size=step.value.shape)
    exact = with_slope(complex_step(loss, step.value, direction))
    return exact or with_slope(central_difference(loss, step.value, direction).value)


def name_of(step: Step) -> str:
    inner = [call for call in step.path if call.level != "model"]
    return (inner[0].source.owner or inner[0].label) if inner else step.name[:30]
