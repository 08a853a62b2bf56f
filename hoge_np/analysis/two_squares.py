"""A proof that no GCN represents the delta operator, whatever its depth, widths, activation and biases.

A square is a cycle of four nodes. Two squares on the same nodes, with different nodes opposite each other, give
every GCN the same output, although their deltas differ. Each step is computed with the library's own layer.
"""

from collections.abc import Sequence

import numpy as np

from hoge_np.analysis.delta import delta
from hoge_np.analysis.impossibility import ProofStep, a_hat
from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.models import gcn_layer
from hoge_np.ops import IDENTITY, RELU, Activation, add_bias

SQUARES = [(0, 1), (1, 2), (2, 3), (3, 0)], [(0, 2), (2, 1), (1, 3), (3, 0)]
EYE, E = np.eye(4), np.ones((4, 4))
Q1, Q2 = EYE[[2, 3, 0, 1]], EYE[[1, 0, 3, 2]]  # each swaps the nodes that lie opposite in one of the squares
EVERYONE_ELSE = (E - EYE) / 3  # a hop that knows nothing of either square

Layer = tuple[Array, Array]  # a weight and a bias


def run_gcn(layers: Sequence[Layer], a_hat: Array, x: Array, activation: Activation) -> Array:
    """H ← f(Â H W + b) for each layer."""
    h = x
    for weight, bias in layers:
        h, _ = gcn_layer(h, a_hat, weight, IDENTITY)
        h, _ = add_bias(h, bias)
        h, _ = activation.forward(h)
    return h


def two_squares_proof(
    widths: Sequence[int] = (8, 3), activation: Activation = RELU, x: Array | None = None, seed: int = 0
) -> list[ProofStep]:
    """The steps of the proof that no GCN is a delta operator, for random layers of these widths.

    `x` holds the first square's features, a row for each node. By default node 0 has a 9, and the others 0.
    The last step needs an `x` whose deltas the activation does not flatten, as ReLU does if `x` is negative.
    """
    x = 9 * EYE[:, :1] if x is None else np.asarray(x, np.float64)
    if not len(widths) or min(widths) < 1 or x.ndim != 2 or len(x) != 4:
        raise HogeError("The proof needs one width or more, each at least 1, and an x with four rows.")
    rng, depth = np.random.default_rng(seed), len(widths)
    layers = [
        (rng.normal(0, 2 / np.sqrt(inputs), (inputs, outputs)), rng.normal(size=outputs))
        for inputs, outputs in zip([x.shape[1], *widths], widths, strict=False)
    ]
    first, second = map(a_hat, SQUARES)

    def gcn(a_hat: Array, x: Array, depth: int = depth) -> Array:
        return run_gcn(layers[:depth], a_hat, x, activation)

    def equal(a: Array, b: Array) -> bool:
        return np.allclose(a, b, rtol=1e-9, atol=1e-9)

    g, g_star = gcn(EVERYONE_ELSE, x, depth=1), gcn(EVERYONE_ELSE, x)
    once = gcn(first, x, depth=1), gcn(second, x, depth=1)
    q1_l, q2_l = (np.linalg.matrix_power(swap, depth) for swap in (Q1, Q2))
    second_x = Q2 @ Q1 @ x if depth % 2 else x
    outputs = gcn(first, x), gcn(second, second_x)
    deltas = delta(first, x, activation), delta(second, second_x, activation)

    return [
        ProofStep(
            "On a square each node hears all but the one opposite: Â = (E − Q1) / 3, or (E − Q2) / 3.",
            {"Â of the first square": first, "Q1": Q1, "Â of the second square": second, "Q2": Q2},
            equal(first, (E - Q1) / 3) and equal(second, (E - Q2) / 3),
        ),
        ProofStep(
            "One layer gives Q1 g(X), where g is the same layer with the hop (E − I) / 3, which knows no square.",
            {"g(X)": g, "one layer, first square": once[0], "one layer, second square": once[1]},
            equal(once[0], Q1 @ g) and equal(once[1], Q2 @ g),
        ),
        ProofStep(
            "Reordering the rows of g's input reorders its output, so l layers give Q1^l g*(X), or Q2^l g*(X).",
            {"g*(X)": g_star, "first square": gcn(first, x), "second square": gcn(second, x)},
            all(equal(gcn(EVERYONE_ELSE, swap @ x), swap @ g_star) for swap in (Q1, Q2))
            and equal(gcn(first, x), q1_l @ g_star)
            and equal(gcn(second, x), q2_l @ g_star),
        ),
        ProofStep(
            "Give the second square the features X if l is even, and Q2 Q1 X if l is odd. The outputs are equal.",
            {"output on the first square": outputs[0], "output on the second square": outputs[1]},
            equal(*outputs),
        ),
        ProofStep(
            "Yet the deltas differ. One output for two deltas: no injective function turns the delta into the output.",
            {"delta of the first square": deltas[0], "delta of the second square": deltas[1]},
            not equal(*deltas),
        ),
    ]
