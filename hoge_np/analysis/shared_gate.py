"""The control for AHOGE's central idea: the same network, with an adaptive gate that no node can adapt."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.models import AHOGE
from hoge_np.models.gated_units import (
    FirstOrderCache,
    HighOrderCache,
    first_order_unit,
    first_order_unit_backward,
    gates_of,
    high_order_unit,
    high_order_unit_backward,
)
from hoge_np.models.transform import TransformCache, feature_transform, feature_transform_backward
from hoge_np.ops.activations import OutputCache, sigmoid, sigmoid_backward
from hoge_np.ops.blend import BlendCache, blend, blend_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, linear, linear_backward


class SharedGateCache(NamedTuple):
    embedding: Array
    transform: TransformCache
    first: FirstOrderCache
    gate: OutputCache  # its `out` is G, with a row for each high-order layer
    layers: list[tuple[HighOrderCache, BlendCache]]
    dropout: DropoutCache
    classifier: LinearCache


@dataclass(frozen=True)
class SharedGateAHOGE:
    """AHOGE with G = σ(scores) in place of G = σ(H1 Wa + N Ua).

    Each layer and each column still learns how far to open, but all the nodes get that one value. The highway,
    the reset gates and the update gate are as in AHOGE, so the only thing missing is each node's own choice of G.
    """

    width: int = 32
    depth: int = 7
    input_dropout: float = 0.4
    dropout: float = 0.5
    output_dropout: float = 0.0

    @property
    def hops(self) -> int:
        return self.depth - 1

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params = AHOGE(self.width, self.depth, highway=False).init(features, classes, rng)
        return params | {"scores": np.zeros((self.depth - 2, self.width), np.float32)}  # G starts half open

    def unpenalised(self, name: str) -> bool:
        return name == "scores"  # L2 would hold G near one half, and so handicap the control

    def forward(
        self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None
    ) -> tuple[Array, SharedGateCache]:
        x, _ = dropout(x, self.input_dropout, rng)
        h0, transform_cache = feature_transform(x, params["W0"], self.dropout, rng)
        h1, first_cache = first_order_unit(h0, blocks[0], params)
        gates, gate_cache = sigmoid(params["scores"])
        h, layers = h1, []
        for a_hat, gate in zip(blocks[1:], gates, strict=True):
            candidate, unit_cache = high_order_unit(h, a_hat, params, highway=None)
            h, blend_cache = blend(np.broadcast_to(gate, h1.shape), h1, candidate)
            layers.append((unit_cache, blend_cache))
        dropped, dropout_cache = dropout(h, self.output_dropout, rng)
        logits, classifier_cache = linear(dropped, params["Wout"])
        return logits, SharedGateCache(
            h, transform_cache, first_cache, gate_cache, layers, dropout_cache, classifier_cache
        )

    def backward(self, d_logits: Array, cache: SharedGateCache) -> Params:
        grads = {name: np.zeros_like(cache.first.params[name]) for name in ("Wr'", "Ur'")}
        d_dropped, grads["Wout"] = linear_backward(d_logits, cache.classifier)
        d_h = dropout_backward(d_dropped, cache.dropout)
        d_h1, d_gates = np.zeros_like(d_h), np.zeros_like(cache.gate.out)
        for i in reversed(range(self.depth - 2)):
            unit_cache, blend_cache = cache.layers[i]
            d_gate, d_kept, d_candidate = blend_backward(d_h, blend_cache)
            d_gates[i] = d_gate.sum(axis=0)  # every node used the same gate, so their gradients add up
            d_h1 += d_kept
            d_h, layer_grads, _ = high_order_unit_backward(d_candidate, unit_cache)
            for name, gradient in layer_grads.items():
                grads[name] += gradient
        grads["scores"] = sigmoid_backward(d_gates, cache.gate)
        d_h0, first_grads = first_order_unit_backward(d_h1 + d_h, cache.first)
        return grads | first_grads | {"W0": feature_transform_backward(d_h0, cache.transform)}

    def gates(self, cache: SharedGateCache) -> dict[int, dict[str, Array]]:
        return {1: gates_of(cache.first)} | {
            hop: gates_of(unit) | {"adaptive": blended.gate}
            for hop, (unit, blended) in enumerate(cache.layers, 2)
        }
