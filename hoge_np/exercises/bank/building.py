"""Exercises that ask for a forward pass, some weights or a training step, and not for a gradient."""

from typing import Any

import numpy as np

from hoge_np import ops
from hoge_np.analysis import run_power_layers
from hoge_np.arrays import Array, Params, Sparse
from hoge_np.exercises.bank.declaring import value_of
from hoge_np.exercises.exercise import Draw, Exercise, Trial
from hoge_np.exercises.report import Unusable
from hoge_np.exercises.rivals import Router
from hoge_np.models import gcn_layer, gcn_layer_backward
from hoge_np.ops import IDENTITY, cross_entropy, cross_entropy_backward
from hoge_np.optim import Moments, adam_step


def make_a_hat(adjacency: Array) -> Array:
    looped = adjacency + np.eye(len(adjacency))
    scale = 1 / np.sqrt(looped.sum(axis=1))
    return scale[:, None] * looped * scale[None, :]


def draw_adjacency(d: Draw) -> tuple[Array]:
    shape = d.nodes, d.nodes
    upper = np.triu((d.rng.random(shape) < 0.3) + np.eye(d.nodes, k=1) > 0, 1) * d.rng.uniform(0.5, 2, shape)
    return (upper + upper.T,)


@value_of(make_a_hat, draw_adjacency, returns=("a_hat",), library=("normalize_adjacency",))
def a_hat(r: Router, adjacency: Array) -> Array:
    """The matrix of a graph

    A[i, j] is the weight of the edge between nodes i and j, or 0 if there is none. Here A is a dense,
    symmetric NumPy array with zeros on its diagonal. Give every node an edge to itself, then scale:

        Â = D^−1/2 (A + I) D^−1/2        A and Â (nodes, nodes)

    D is diagonal, and holds the row sums of A + I. Do not write into A.

    1. Make A + I first. The degrees are its row sums, so they count the new loops.
    2. A diagonal matrix on the left scales rows, and on the right scales columns. You need not form it.
    3. With scale = 1 / np.sqrt(degrees), entry (i, j) of Â is scale[i] * (A + I)[i, j] * scale[j].
    """
    looped = r.slip("loops", "without the loops, `I`", adjacency + np.eye(len(adjacency)), adjacency)
    matrix = r.slip("loops", "when the loops count in the degrees alone", looped, adjacency)
    counted = r.slip("loops", "when the degrees are counted before the loops are added", looped, adjacency)
    scale = 1 / counted.sum(axis=1) ** r.slip("power", "without the square roots", 0.5, 1)
    rows = r.slip("axis", "by scaling the columns twice, and the rows never", scale[:, None], scale)
    columns = r.slip("axis", "by scaling the rows twice, and the columns never", scale, scale[:, None])
    return rows * matrix * columns


def training_step(
    params: Params, moments: dict[str, Moments], x: Array, a_hat: Sparse, labels: Array, lr: float, l2: float
) -> tuple[Array, Params, dict[str, Moments]]:
    hidden, first_cache = gcn_layer(x, a_hat, params["W0"])
    logits, second_cache = gcn_layer(hidden, a_hat, params["W1"], IDENTITY)
    loss, loss_cache = cross_entropy(logits, labels)
    grads, new_params, new_moments = {}, {}, {}
    d_hidden, grads["W1"] = gcn_layer_backward(cross_entropy_backward(1.0, loss_cache), second_cache)
    _, grads["W0"] = gcn_layer_backward(d_hidden, first_cache)
    for name, weight in params.items():
        new_params[name], new_moments[name] = adam_step(weight, grads[name] + l2 * weight, moments[name], lr)
    return loss, new_params, new_moments


def draw_training_step(d: Draw) -> tuple:
    params = {"W0": d.normal(d.width, d.width + 1), "W1": d.normal(d.width + 1, d.outputs)}
    moments = {}
    for name, w in params.items():
        moments[name] = Moments(0.1 * d.normal(*w.shape), 0.01 * d.normal(*w.shape) ** 2 + 0.001, d.count)
    labels = d.labels()
    return params, moments, d.hidden(), d.a_hat(), labels, d.rng.uniform(0.05, 0.2), d.rng.uniform(0.02, 0.1)


@value_of(
    training_step,
    draw_training_step,
    returns=(
        "loss",
        {name: f"new_{name}" for name in ("W0", "W1")},
        {name: Moments._make(f"{part}_{name}" for part in Moments._fields) for name in ("W0", "W1")},
    ),
    return_line="loss, new_params, new_moments",
    helpers=(IDENTITY, cross_entropy, cross_entropy_backward, gcn_layer, gcn_layer_backward, adam_step),
    reachable=(ops.linear_backward, ops.propagate_backward, ops.relu_backward, ops.l2_penalty_backward),
)
def training_step_(r: Router, *arguments: Any) -> tuple:
    """One whole step of training

    Put the pieces together for a GCN of two layers, with no dropout: forward, loss, backward, update.

        logits = Â ReLU(Â X W0) W1        loss = cross_entropy(logits, labels)

    Each weight takes one Adam step, with l2 · weight added to its gradient.
    `params` and `moments` are dicts with the keys "W0" and "W1". Return the loss from before the step,
    without the L2 penalty, and two new dicts with the same keys. Leave the old ones as they are.

        gcn_layer(h, a_hat, weight, activation)    returns out, cache; the activation is ReLU, or IDENTITY for none
        cross_entropy(logits, labels)              returns loss, cache; its backward starts from d_loss = 1
        adam_step(weight, gradient, moments, lr)   returns new_weight, new_moments

    1. Three forward calls give three caches. Then three backward calls use them, in the opposite order.
    2. The last layer has the activation IDENTITY. The backward pass starts from d_loss = 1.
    3. For each name: new_params[name], new_moments[name] = adam_step(weight, gradient + l2 * weight, …, lr).
    """
    return training_step(*arguments[:-1], l2=r.slip("path", "without L2", arguments[-1], 0))  # type: ignore[misc]


def power_layer_forward(h: Array, a_hat: Sparse, weights: dict[int, Array]) -> Array:
    columns = []
    for power, weight in weights.items():
        mixed = h @ weight
        for _ in range(power):
            mixed = a_hat @ mixed
        columns.append(mixed)
    return np.maximum(np.hstack(columns), 0)


def draw_power_layer(d: Draw) -> tuple:
    powers = [(0, 1, 3), (0, 1, 2), (1, 2, 4)][d.count % 3]
    return d.hidden(), d.a_hat(), {j: d.normal(d.width, 2 + i) for i, j in enumerate(powers)}


@value_of(power_layer_forward, draw_power_layer, returns=("out",), library=("power_layer",))
def power_layer_forward_(r: Router, h: Array, a_hat: Sparse, weights: dict[int, Array]) -> Array:
    """Build MixHop's layer

    `weights` is a dict from each power j to its weight W_j, lowest power first. The powers may be any,
    with gaps, and each has a width of its own. Set the results side by side (‖ joins columns).

        out = ReLU(‖_j Â^j H W_j)        H (nodes, inputs)   W_j (inputs, width_j)   out (nodes, Σ width_j)

    Â is a SciPy sparse array, which has `@`. On a real graph Â^j would not fit in memory, so do not form it.

    1. Work out one power at a time, collect the results in a list, and join them at the end.
    2. Â^j H W_j is H W_j, multiplied from the left by Â, j times over. For j = 0 that is no times.
    3. For each power, weight in weights.items(), loop range(power) times. Then np.hstack, then np.maximum(…, 0).
    """
    if r.makes("power", "by raising each entry of `Â` to the power, which is not a matrix power"):
        return np.maximum(np.hstack([a_hat.toarray() ** j @ h @ w for j, w in weights.items()]), 0)
    return power_layer_forward(h, r.slip("transpose", "with `Âᵀ` where `Â` belongs", a_hat, a_hat.T), weights)


def delta_weights(features: int) -> tuple[dict[int, Array], dict[int, Array]]:
    eye = np.eye(features)
    return {0: eye, 1: eye}, {0: np.vstack([eye, -eye]), 1: np.zeros((2 * features, features))}


class DeltaExercise(Exercise):
    """Many weights are right, so they are judged by what they compute."""

    def trial(self, draw: Draw) -> Trial:
        x, a_hat = draw.hidden(), draw.a_hat()

        def consequences(w: dict[str, Array]) -> dict[str, Array]:
            if any(np.ndim(weight) != 2 for weight in w.values()):
                raise Unusable("return", "Each of the four weights must be a matrix.")
            columns = w["W0"].shape[1] + w["W1"].shape[1]
            for label, rows in {"W0": draw.width, "W1": draw.width, "V0": columns, "V1": columns}.items():
                if len(w[label]) != rows:
                    text = f"`{label}` needs {rows} rows, one for each column of its input, but has {len(w[label])}."
                    raise Unusable("shape", f"With {draw.width} features, {text}")
            weights = {0: w["W0"], 1: w["W1"]}, {0: w["V0"], 1: w["V1"]}
            return {"out": run_power_layers(weights, a_hat, x)[:, : draw.width]}

        truth = {"out": np.maximum(x, 0) - np.maximum(a_hat @ x, 0)}
        return Trial((draw.width,), truth, consequences=consequences)


DELTA_WEIGHTS = DeltaExercise(
    name="delta-weights",
    title="Set the weights by hand",
    task="""
        Two power layers, each with powers 0 and 1, and with no activation in the second (‖ joins columns):

            H   = ReLU(X W_0 ‖ Â X W_1)        X (nodes, features)
            out = H V_0 ‖ Â H V_1

        Choose the four weights so that, for every graph and every X, the first `features` columns of out are
        ReLU(X) − ReLU(Â X): how a node differs from its own neighbourhood. Any later columns are ignored.
        You choose how many columns each weight has.""",
    hints=(
        "Let the first layer only lay ReLU(X) and ReLU(Â X) side by side. Which weights change nothing?",
        "H has 2 · features columns, so each V has that many rows. Which power of the second layer do you need?",
        "W_0 = W_1 = I. V_0 is I stacked on −I, with np.vstack, and V_1 is all zeros.",
    ),
    solution=delta_weights,
    returns=({0: "W0", 1: "W1"}, {0: "V0", 1: "V1"}),
    judged=("out",),
    library=("mixing_weights",),
)
