"""GRAND (Feng et al. 2020): a network built around the consistency loss.

`fit` drops whole rows of X, differently in each of several passes. The mean over hops fills each gap from
the neighbours, so every pass sees a plausible version of the graph, and the loss asks them all to agree.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.ops.activations import ReluCache, relu, relu_backward
from hoge_np.ops.bias import add_bias, add_bias_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward
from hoge_np.ops.polynomial import PolynomialCache, polynomial, polynomial_backward


class GRANDCache(NamedTuple):
    embedding: Array
    hidden: LinearCache
    mean: PolynomialCache
    relu: ReluCache
    dropout: DropoutCache
    classifier: LinearCache


@dataclass(frozen=True)
class GRAND:
    """logits = ReLU(mean_k Â^k X W0 + b0) W1 + b1, for k = 0 … `steps`. It trains for consistency by default."""

    width: int = 32
    steps: int | None = None  # 4, unless `fit` finds a preset
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on the hidden layer
    layer_backward: Callable = field(default=polynomial_backward, repr=False)

    @property
    def hops(self) -> int:
        return 4 if self.steps is None else self.steps

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        weights = {"W0": glorot(features, self.width, rng), "W1": glorot(self.width, classes, rng)}
        return weights | {"b0": np.zeros(self.width, np.float32), "b1": np.zeros(classes, np.float32)}

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, GRANDCache]:
        x, _ = dropout(x, self.input_dropout, rng)
        h, hidden_cache = linear(x, params["W0"])  # before the hops, which then move few columns
        h, mean_cache = polynomial(h, np.full(self.hops + 1, 1 / (self.hops + 1), h.dtype), blocks)
        h, _ = add_bias(h, params["b0"])
        embedding, relu_cache = relu(h)
        h, dropout_cache = dropout(embedding, self.dropout, rng)
        h, classifier_cache = linear(h, params["W1"])
        logits, _ = add_bias(h, params["b1"])
        cache = GRANDCache(embedding, hidden_cache, mean_cache, relu_cache, dropout_cache, classifier_cache)
        return logits, cache

    def gradients(self, d_logits: Array, cache: GRANDCache) -> tuple[Array, Params]:
        """The gradient of X W0, and those of the weights that come after it."""
        grads = {}
        d_h, grads["b1"] = add_bias_backward(d_logits, None)
        d_h, grads["W1"] = linear_backward(d_h, cache.classifier)
        d_h = dropout_backward(d_h, cache.dropout)
        d_h = relu_backward(d_h, cache.relu)
        d_h, grads["b0"] = add_bias_backward(d_h, None)
        d_h, _ = self.layer_backward(d_h, cache.mean)
        return d_h, grads

    def backward(self, d_logits: Array, cache: GRANDCache) -> Params:
        d_h, grads = self.gradients(d_logits, cache)
        return grads | {"W0": cache.hidden.x.T @ d_h}

    def input_gradient(self, d_logits: Array, cache: GRANDCache) -> Array:
        d_h, _ = self.gradients(d_logits, cache)
        return d_h @ cache.hidden.weight.T
