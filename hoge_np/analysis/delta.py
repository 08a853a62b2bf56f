"""The two-hop delta operator, f(ÂX) − f(Â²X): the MixHop weights that compute it, and how close training comes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag, csr_array

from hoge_np.arrays import Array, Sparse
from hoge_np.graph import normalize_adjacency
from hoge_np.models import Model, power_layer
from hoge_np.ops import IDENTITY, RELU, Activation, squared_error, squared_error_backward
from hoge_np.optim import adam_init, adam_step
from hoge_np.training.catalog import as_model
from hoge_np.training.threads import arithmetic

LayerWeights = dict[int, Array]  # {power: W}
NODES, FEATURES, UNSEEN = 10, 2, 200


def delta(a_hat: Sparse, x: Array, activation: Activation = RELU) -> Array:
    """f(ÂX) − f(Â²X), straight from the definition."""
    return activation.forward(a_hat @ x)[0] - activation.forward(a_hat @ (a_hat @ x))[0]


def mixing_weights(alphas: Sequence[float], features: int) -> tuple[LayerWeights, LayerWeights]:
    """Two power layers whose output is [Σ_j γ_j f(Â^j X) | 0 | … | 0].

    The first lays f(Â^j X) side by side. The second, through power 0, adds them up with γ = `alphas`.
    """
    eye, powers = np.eye(features), range(len(alphas))
    stack = np.vstack([alpha * eye for alpha in alphas])
    return {j: eye.copy() for j in powers}, {j: stack if j == 0 else np.zeros_like(stack) for j in powers}


def delta_weights(features: int) -> tuple[LayerWeights, LayerWeights]:
    """The weights of two power layers that compute the delta operator.

    They mix with γ = (0, 1, −1). The first layer's power 0 is unused, so it is set to zero.
    """
    first, second = mixing_weights((0, 1, -1), features)
    return first | {0: np.zeros((features, features))}, second


def run_power_layers(
    weights: tuple[LayerWeights, LayerWeights], a_hat: Sparse, x: Array, activation: Activation = RELU
) -> Array:
    """Apply such weights to x, with the `power_layer` that MixHop trains. The second layer has no activation."""
    first, second = weights
    h, _ = power_layer(x, [a_hat] * max(first), first, activation)
    out, _ = power_layer(h, [a_hat] * max(second), second, IDENTITY)
    return out


class DeltaFit(NamedTuple):
    """Squared errors as a share of the target's own: 0 is perfect, and 1 is no better than answering zero."""

    seen: float
    unseen: float  # on new graphs with new features


def fit_delta(model: Model | str, graphs: int = 50, steps: int = 1000, seed: int = 0) -> DeltaFit:
    """Train the model's output towards ReLU(ÂX) − ReLU(Â²X) on this many random graphs of ten nodes."""
    model, rng = as_model(model), np.random.default_rng(seed)
    unseen, seen = random_task(UNSEEN, rng), random_task(graphs, rng)
    a_hat, x, target = seen
    params = model.init(FEATURES, FEATURES, rng)
    moments = {name: adam_init(weight) for name, weight in params.items()}
    with arithmetic():
        for step in range(steps):
            out, cache = model.forward(params, x, [a_hat] * model.hops, rng)
            _, loss_cache = squared_error(out, target)
            grads = model.backward(squared_error_backward(1.0, loss_cache), cache)
            lr = 0.02 * (1 - step / steps)  # falling to zero, so that the weights can settle exactly
            for name, weight in params.items():
                params[name], moments[name] = adam_step(weight, grads[name], moments[name], lr)

    def error(a_hat: Sparse, x: Array, target: Array) -> float:
        out, _ = model.forward(params, x, [a_hat] * model.hops)
        return float(((out - target) ** 2).sum() / (target**2).sum())

    return DeltaFit(error(*seen), error(*unseen))


def random_task(graphs: int, rng: np.random.Generator) -> tuple[Sparse, Array, Array]:
    """Several graphs as one with no edges between them, their features, and their delta."""
    upper = [np.triu(rng.random((NODES, NODES)) < rng.uniform(0.1, 0.4), 1) for _ in range(graphs)]
    a_hat = normalize_adjacency(block_diag([csr_array(edges | edges.T) for edges in upper]))
    x = rng.standard_normal((graphs * NODES, FEATURES), np.float32)
    return a_hat, x, delta(a_hat, x)
