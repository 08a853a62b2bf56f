"""N-GCN (Abu-El-Haija et al. 2019): a small GCN on each power of Â, joined by a head."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, InputGradient, Matrix, Params, Rng
from hoge_np.models.mixhop import (
    PowerLayerCache,
    power_layer,
    power_layer_backward,
    weighted_output,
    weighted_output_backward,
)
from hoge_np.ops.activations import IDENTITY
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import glorot, linear, linear_backward


class NGCNCache(NamedTuple):
    embedding: Array  # the towers' outputs, side by side
    towers: list[tuple[PowerLayerCache, DropoutCache, PowerLayerCache]]
    head: Any


@dataclass(frozen=True)
class NGCN:
    """Tower j computes Â^j ReLU(Â^j X W0_j) W1_j, with one column for each class.

    The "dense" head multiplies the towers' outputs by a matrix; "weighted" sums them with softmax weights.
    """

    width: int = 16
    towers: int = 4
    head: str = "weighted"
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on each tower's hidden layer
    layer_backward: Callable = field(default=power_layer_backward, repr=False)

    @property
    def hops(self) -> int:
        return 2 * (self.towers - 1)

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params = {f"W0_{j}": glorot(features, self.width, rng) for j in range(self.towers)}
        params |= {f"W1_{j}": glorot(self.width, classes, rng) for j in range(self.towers)}
        if self.head == "dense":
            return params | {"head": glorot(self.towers * classes, classes, rng)}
        return params | {"head": np.zeros(self.towers, np.float32)}

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, NGCNCache]:
        x, _ = dropout(x, self.input_dropout, rng)
        outputs, towers = [], []
        for j in range(self.towers):
            h, first_cache = power_layer(x, blocks[:j], {j: params[f"W0_{j}"]})
            h, dropout_cache = dropout(h, self.dropout, rng)
            h, second_cache = power_layer(h, blocks[j : 2 * j], {j: params[f"W1_{j}"]}, IDENTITY)
            outputs.append(h)
            towers.append((first_cache, dropout_cache, second_cache))
        embedding = np.hstack(outputs)
        head = linear if self.head == "dense" else weighted_output
        logits, head_cache = head(embedding, params["head"])
        return logits, NGCNCache(embedding, towers, head_cache)

    def gradients(self, d_logits: Array, cache: NGCNCache) -> tuple[InputGradient, Params]:
        """The gradient of X, and those of the weights."""
        d_x, grads = None, {}
        head_backward = linear_backward if self.head == "dense" else weighted_output_backward
        d_embedding, grads["head"] = head_backward(d_logits, cache.head)
        for j, d_output in enumerate(np.hsplit(d_embedding, self.towers)):
            first_cache, dropout_cache, second_cache = cache.towers[j]
            d_h, d_second = self.layer_backward(d_output, second_cache)
            d_h = dropout_backward(d_h, dropout_cache)
            tower_d_x, d_first = self.layer_backward(d_h, first_cache)
            d_x = tower_d_x if d_x is None else d_x + tower_d_x  # X fed every tower
            grads[f"W0_{j}"], grads[f"W1_{j}"] = d_first[j], d_second[j]
        return d_x, grads

    def backward(self, d_logits: Array, cache: NGCNCache) -> Params:
        return self.gradients(d_logits, cache)[1]

    def input_gradient(self, d_logits: Array, cache: NGCNCache) -> Array:
        return self.gradients(d_logits, cache)[0]
