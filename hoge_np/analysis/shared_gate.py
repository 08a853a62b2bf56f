"""The control for AHOGE's central idea: the same network, with an adaptive gate that no node can adapt."""

from dataclasses import dataclass

import numpy as np

from hoge_np import models, ops
from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.models.ahoge import AHOGE, AHOGECache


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

    gates = AHOGE.gates

    @property
    def hops(self) -> int:
        return self.depth - 1

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params = AHOGE(self.width, self.depth, highway=False).init(features, classes, rng)
        return params | {"scores": np.zeros((self.depth - 2, self.width), np.float32)}  # G starts half open

    def unpenalised(self, name: str) -> bool:
        return name == "scores"  # L2 would hold G near one half, and so handicap the control

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, AHOGECache]:
        params = params | {"Ua": np.zeros_like(params["Wr"])}  # so the gate hears nothing from N
        x, _ = ops.dropout(x, self.input_dropout, rng)
        h0, transform = models.feature_transform(x, params["W0"], self.dropout, rng)
        h1, first = models.first_order_unit(h0, blocks[0], params)
        h, layers = h1, []
        for a_hat, scores in zip(blocks[1:], params["scores"], strict=True):
            h, layer_cache = models.high_order_unit(h, a_hat, params, models.Highway(h1, scores))
            layers.append(layer_cache)
        dropped, dropout = ops.dropout(h, self.output_dropout, rng)
        logits, classifier = ops.linear(dropped, params["Wout"])
        return logits, AHOGECache(h, params, transform, first, h1, layers, dropout, classifier)

    def backward(self, d_logits: Array, cache: AHOGECache) -> Params:
        grads = {name: np.zeros_like(cache.params[name]) for name in ("Wr'", "Ur'", "scores")}
        d_dropped, grads["Wout"] = ops.linear_backward(d_logits, cache.classifier)
        d_h, d_h1 = ops.dropout_backward(d_dropped, cache.dropout), np.zeros_like(cache.h1)
        for i in reversed(range(self.depth - 2)):
            d_h, layer_grads, d_highway = models.high_order_unit_backward(d_h, cache.layers[i])
            assert d_highway is not None
            d_h1 += d_highway.h1
            grads["scores"][i] = d_highway.score.sum(axis=0)  # every node used the same scores
            for name in ("Wr'", "Ur'"):
                grads[name] += layer_grads[name]
        d_h0, first_grads = models.first_order_unit_backward(d_h1 + d_h, cache.first)
        return grads | first_grads | {"W0": models.feature_transform_backward(d_h0, cache.transform)}
