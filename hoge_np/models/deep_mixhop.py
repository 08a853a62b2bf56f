"""Residual power layers (after Platonov et al. 2023): what it takes to stack MixHop's idea deep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng, Sparse
from hoge_np.graph import Graph
from hoge_np.graph.neighbours import neighbour_mean
from hoge_np.models.transform import (
    TransformCache,
    feature_gradient,
    feature_transform,
    feature_transform_backward,
)
from hoge_np.ops.activations import ReluCache, relu, relu_backward
from hoge_np.ops.bias import add_bias, add_bias_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward
from hoge_np.ops.normalize import LayerNormCache, layer_norm, layer_norm_backward
from hoge_np.ops.propagate import JoinCache, join_powers, join_powers_backward

LAYER_WEIGHTS = ("gain", "shift", "W1", "b1", "W2", "b2")


class ResidualCache(NamedTuple):
    norm: LayerNormCache
    join: JoinCache
    first: LinearCache
    relu: ReluCache
    dropout: DropoutCache
    second: LinearCache


def residual_layer(
    h: Array,
    blocks: Blocks,
    params: Params,
    powers: Sequence[int],
    rate: float | None = None,
    rng: Rng = None,
) -> tuple[Array, ResidualCache]:
    """out = H + ReLU([Y ‖ M Y ‖ M² Y] W1 + b1) W2 + b2, where Y = LayerNorm(H) and the blocks are M."""
    change, norm_cache = layer_norm(h, params["gain"], params["shift"])
    change, join_cache = join_powers(change, blocks, powers)
    change, first_cache = linear(change, params["W1"])
    change, _ = add_bias(change, params["b1"])
    change, relu_cache = relu(change)
    change, dropout_cache = dropout(change, rate, rng)
    change, second_cache = linear(change, params["W2"])
    change, _ = add_bias(change, params["b2"])
    cache = ResidualCache(norm_cache, join_cache, first_cache, relu_cache, dropout_cache, second_cache)
    return h + change, cache


def residual_layer_backward(d_out: Array, cache: ResidualCache) -> tuple[Array, Params]:
    grads = {}
    d_change, grads["b2"] = add_bias_backward(d_out, None)
    d_change, grads["W2"] = linear_backward(d_change, cache.second)
    d_change = dropout_backward(d_change, cache.dropout)
    d_change = relu_backward(d_change, cache.relu)
    d_change, grads["b1"] = add_bias_backward(d_change, None)
    d_change, grads["W1"] = linear_backward(d_change, cache.first)
    d_change = join_powers_backward(d_change, cache.join)
    d_h, grads["gain"], grads["shift"] = layer_norm_backward(d_change, cache.norm)
    # Along the residual path d_out arrives unchanged, however many layers it has to cross.
    return d_h + d_out, grads


class DeepMixHopCache(NamedTuple):
    embedding: Array
    transform: TransformCache
    layers: list[ResidualCache]
    norm: LayerNormCache
    classifier: LinearCache


@dataclass(frozen=True)
class DeepMixHop:
    """H0 = ReLU(X W0), `depth` residual layers, a LayerNorm and a classifier.

    A hop is M, the mean over a node's neighbours. Layer i's weights are named `i.W1`, `i.gain` and so on.

    With `powers=(0, 1)` it joins a node to its neighbours' mean, as GraphSAGE does. Unlike GraphSAGE, it has residual
    paths, LayerNorm and two linear steps in a layer, and it neither samples neighbours nor scales rows to length 1.
    """

    width: int = 32
    depth: int = 8
    powers: Sequence[int] = (0, 1, 2)
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # after each ReLU
    layer_backward: Callable = field(default=residual_layer_backward, repr=False)

    @property
    def hops(self) -> int:
        return self.depth * max(self.powers)

    def operator(self, graph: Graph) -> Sparse:
        return neighbour_mean(graph.adjacency)

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        width = self.width
        params = {"W0": glorot(features, width, rng), "Wout": glorot(width, classes, rng)}
        for i in range(self.depth):
            params[f"{i}.W1"] = glorot(len(self.powers) * width, width, rng)
            params[f"{i}.W2"] = glorot(width, width, rng)
            params[f"{i}.gain"] = np.ones(width, np.float32)
            params |= {f"{i}.{name}": np.zeros(width, np.float32) for name in ("shift", "b1", "b2")}
        params["gain"], params["shift"] = np.ones(width, np.float32), np.zeros(width, np.float32)
        return params

    def forward(
        self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None
    ) -> tuple[Array, DeepMixHopCache]:
        x, _ = dropout(x, self.input_dropout, rng)
        h, transform_cache = feature_transform(x, params["W0"], self.dropout, rng)
        layers, reach = [], max(self.powers)
        for i in range(self.depth):
            weights = {name: params[f"{i}.{name}"] for name in LAYER_WEIGHTS}
            layer_blocks = blocks[i * reach : (i + 1) * reach]
            h, layer_cache = residual_layer(h, layer_blocks, weights, self.powers, self.dropout, rng)
            layers.append(layer_cache)
        embedding, norm_cache = layer_norm(h, params["gain"], params["shift"])
        logits, classifier_cache = linear(embedding, params["Wout"])
        return logits, DeepMixHopCache(embedding, transform_cache, layers, norm_cache, classifier_cache)

    def gradients(self, d_logits: Array, cache: DeepMixHopCache) -> tuple[Array, Params]:
        """The gradient of H0, and those of the weights that come after it."""
        grads = {}
        d_h, grads["Wout"] = linear_backward(d_logits, cache.classifier)
        d_h, grads["gain"], grads["shift"] = layer_norm_backward(d_h, cache.norm)
        for i in reversed(range(self.depth)):
            d_h, layer_grads = self.layer_backward(d_h, cache.layers[i])
            grads |= {f"{i}.{name}": gradient for name, gradient in layer_grads.items()}
        return d_h, grads

    def backward(self, d_logits: Array, cache: DeepMixHopCache) -> Params:
        d_h0, grads = self.gradients(d_logits, cache)
        return grads | {"W0": feature_transform_backward(d_h0, cache.transform)}

    def input_gradient(self, d_logits: Array, cache: DeepMixHopCache) -> Array:
        d_h0, _ = self.gradients(d_logits, cache)
        return feature_gradient(d_h0, cache.transform)

    def unpenalised(self, name: str) -> bool:
        return "W" not in name  # gains, shifts and biases
