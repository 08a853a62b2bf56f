"""Graph-GRU, the fixed-order gated baseline: the first-order unit, repeated with shared weights.

The original model's equations are not available to us. This is our reading of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.models.gated_units import FirstOrderCache, first_order_unit, first_order_unit_backward, gates_of
from hoge_np.models.transform import (
    TransformCache,
    feature_gradient,
    feature_transform,
    feature_transform_backward,
)
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward


class GraphGRUCache(NamedTuple):
    embedding: Array
    transform: TransformCache
    layers: list[FirstOrderCache]
    dropout: DropoutCache
    classifier: LinearCache


@dataclass(frozen=True)
class GraphGRU:
    """The feature transform, `depth` − 1 first-order units and a classifier."""

    width: int = 32
    depth: int = 3
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on H0
    output_dropout: float | None = None  # on the embedding
    unit_backward: Callable = field(default=first_order_unit_backward, repr=False)

    @property
    def hops(self) -> int:
        return self.depth - 1

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params = {"W0": glorot(features, self.width, rng), "Wout": glorot(self.width, classes, rng)}
        return params | {name: glorot(self.width, self.width, rng) for name in ("Wr", "Ur", "Wz", "Uz")}

    def forward(
        self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None
    ) -> tuple[Array, GraphGRUCache]:
        x, _ = dropout(x, self.input_dropout, rng)
        h, transform_cache = feature_transform(x, params["W0"], self.dropout, rng)
        layers = []
        for a_hat in blocks:
            h, layer_cache = first_order_unit(h, a_hat, params)
            layers.append(layer_cache)
        dropped, dropout_cache = dropout(h, self.output_dropout, rng)
        logits, classifier_cache = linear(dropped, params["Wout"])
        return logits, GraphGRUCache(h, transform_cache, layers, dropout_cache, classifier_cache)

    def gradients(self, d_logits: Array, cache: GraphGRUCache) -> tuple[Array, Params]:
        """The gradient of H0, and those of the weights that come after it."""
        grads: Params = {}
        d_dropped, grads["Wout"] = linear_backward(d_logits, cache.classifier)
        d_h = dropout_backward(d_dropped, cache.dropout)
        for layer_cache in reversed(cache.layers):
            d_h, layer_grads = self.unit_backward(d_h, layer_cache)
            for name, gradient in layer_grads.items():
                grads[name] = grads.get(name, 0) + gradient  # shared weights: their gradients add up
        return d_h, grads

    def backward(self, d_logits: Array, cache: GraphGRUCache) -> Params:
        d_h0, grads = self.gradients(d_logits, cache)
        return grads | {"W0": feature_transform_backward(d_h0, cache.transform)}

    def input_gradient(self, d_logits: Array, cache: GraphGRUCache) -> Array:
        d_h0, _ = self.gradients(d_logits, cache)
        return feature_gradient(d_h0, cache.transform)

    def gates(self, cache: GraphGRUCache) -> dict[int, dict[str, Array]]:
        return {hop: gates_of(unit) for hop, unit in enumerate(cache.layers, 1)}
