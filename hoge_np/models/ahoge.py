"""AHOGE, the adaptive high-order graph embedding: gates choose how far each node looks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.models.gated_units import (
    FirstOrderCache,
    HighOrderCache,
    Highway,
    first_order_unit,
    first_order_unit_backward,
    gates_of,
    high_order_unit,
    high_order_unit_backward,
)
from hoge_np.models.transform import (
    TransformCache,
    feature_gradient,
    feature_transform,
    feature_transform_backward,
)
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward

SHARED = ("Wr'", "Ur'", "Ua")  # what a high-order unit uses itself. Wa is applied once, in `forward`


class AHOGECache(NamedTuple):
    embedding: Array
    params: Params
    transform: TransformCache
    first: FirstOrderCache
    h1: Array
    layers: list[HighOrderCache]
    dropout: DropoutCache
    classifier: LinearCache


@dataclass(frozen=True)
class AHOGE:
    """The feature transform, the first-order unit, `depth` − 2 high-order units and a classifier.

    All the high-order units share one set of weights: Wr', Ur', Wa and Ua.
    """

    width: int = 32
    depth: int = 7
    highway: bool = True
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on H0
    output_dropout: float | None = None  # on the embedding
    # To train with a backward pass of your own, pass it in place of one of these.
    first_unit_backward: Callable = field(default=first_order_unit_backward, repr=False)
    unit_backward: Callable = field(default=high_order_unit_backward, repr=False)

    @property
    def hops(self) -> int:
        return self.depth - 1

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params = {"W0": glorot(features, self.width, rng), "Wout": glorot(self.width, classes, rng)}
        gates = ["Wr", "Ur", "Wz", "Uz", "Wr'", "Ur'"] + (["Wa", "Ua"] if self.highway else [])
        return params | {name: glorot(self.width, self.width, rng) for name in gates}

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, AHOGECache]:
        x, _ = dropout(x, self.input_dropout, rng)  # no weight comes before this, so backward never undoes it
        h0, transform_cache = feature_transform(x, params["W0"], self.dropout, rng)
        h1, first_cache = first_order_unit(h0, blocks[0], params)
        highway = Highway(h1, h1 @ params["Wa"]) if self.highway else None
        h, layers = h1, []
        for a_hat in blocks[1:]:
            h, layer_cache = high_order_unit(h, a_hat, params, highway)
            layers.append(layer_cache)
        dropped, dropout_cache = dropout(h, self.output_dropout, rng)
        logits, classifier_cache = linear(dropped, params["Wout"])
        cache = AHOGECache(
            h, params, transform_cache, first_cache, h1, layers, dropout_cache, classifier_cache
        )
        return logits, cache

    def gradients(self, d_logits: Array, cache: AHOGECache) -> tuple[Array, Params]:
        """The gradient of H0, and those of the weights that come after it."""
        grads: Params = {}
        d_dropped, grads["Wout"] = linear_backward(d_logits, cache.classifier)
        d_h = dropout_backward(d_dropped, cache.dropout)

        # The shared weights, H1 and H1 Wa were used in every layer, so each gets a sum over the layers.
        grads |= {name: np.zeros_like(w) for name, w in cache.params.items() if name in SHARED}
        d_h1, d_score = np.zeros_like(d_h), np.zeros_like(d_h)
        for layer_cache in reversed(cache.layers):
            d_h, layer_grads, d_highway = self.unit_backward(d_h, layer_cache)
            for name, gradient in layer_grads.items():
                grads[name] += gradient
            if self.highway:
                d_kept, d_gate_score = d_highway
                d_h1 += d_kept
                d_score += d_gate_score
        d_h1 += d_h  # H1 was also the first high-order layer's input
        if self.highway:  # undo score = H1 Wa
            d_h1 += d_score @ cache.params["Wa"].T
            grads["Wa"] = cache.h1.T @ d_score

        d_h0, first_grads = self.first_unit_backward(d_h1, cache.first)
        return d_h0, grads | first_grads

    def backward(self, d_logits: Array, cache: AHOGECache) -> Params:
        d_h0, grads = self.gradients(d_logits, cache)
        return grads | {"W0": feature_transform_backward(d_h0, cache.transform)}

    def input_gradient(self, d_logits: Array, cache: AHOGECache) -> Array:
        """The gradient of X, with dropout off. Only explanations need it."""
        d_h0, _ = self.gradients(d_logits, cache)
        return feature_gradient(d_h0, cache.transform)

    def gates(self, cache: AHOGECache) -> dict[int, dict[str, Array]]:
        """By hop and name, for `Run.gates`."""
        return {1: gates_of(cache.first)} | {hop: gates_of(unit) for hop, unit in enumerate(cache.layers, 2)}
