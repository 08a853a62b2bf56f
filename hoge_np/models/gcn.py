"""The graph convolutional network (Kipf and Welling 2017): one hop in each layer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, InputGradient, Matrix, Params, Rng, Sparse
from hoge_np.ops.activations import IDENTITY, RELU, Activation
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward
from hoge_np.ops.propagate import PropagateCache, propagate, propagate_backward


class GCNLayerCache(NamedTuple):
    linear: LinearCache
    propagate: PropagateCache
    activation: Activation
    activated: Any  # the activation's own cache


def gcn_layer(
    h: Matrix, a_hat: Sparse, weight: Array, activation: Activation = RELU
) -> tuple[Array, GCNLayerCache]:
    """out = f(Â H W) for an activation f. H W comes first: it is narrower than H, so cheaper to propagate."""
    messages, linear_cache = linear(h, weight)
    mixed, propagate_cache = propagate(messages, a_hat)
    out, activated = activation.forward(mixed)
    return out, GCNLayerCache(linear_cache, propagate_cache, activation, activated)


def gcn_layer_backward(d_out: Array, cache: GCNLayerCache) -> tuple[InputGradient, Array]:
    d_mixed = cache.activation.backward(d_out, cache.activated)
    d_messages = propagate_backward(d_mixed, cache.propagate)
    d_h, d_weight = linear_backward(d_messages, cache.linear)
    return d_h, d_weight


class GCNCache(NamedTuple):
    embedding: Matrix
    layers: list[tuple[DropoutCache, GCNLayerCache]]


@dataclass(frozen=True)
class GCN:
    """`depth` layers with weights W0, W1, …; the last has no activation and gives the logits."""

    width: int = 16
    depth: int = 2
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on the hidden layers
    layer_backward: Callable = field(default=gcn_layer_backward, repr=False)

    @property
    def hops(self) -> int:
        return self.depth

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        sizes = [features] + [self.width] * (self.depth - 1) + [classes]
        return {f"W{i}": glorot(sizes[i], sizes[i + 1], rng) for i in range(self.depth)}

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, GCNCache]:
        h, layers = x, []
        for i in range(self.depth):
            embedding = h
            h, dropout_cache = dropout(h, self.input_dropout if i == 0 else self.dropout, rng)
            activation = RELU if i < self.depth - 1 else IDENTITY
            h, layer_cache = gcn_layer(h, blocks[i], params[f"W{i}"], activation)
            layers.append((dropout_cache, layer_cache))
        return h, GCNCache(embedding, layers)

    def gradients(self, d_logits: Array, cache: GCNCache) -> tuple[InputGradient, Params]:
        """The gradient of X, and those of the weights."""
        d_h, grads = d_logits, {}
        for i in reversed(range(self.depth)):
            dropout_cache, layer_cache = cache.layers[i]
            d_h, grads[f"W{i}"] = self.layer_backward(d_h, layer_cache)
            d_h = dropout_backward(d_h, dropout_cache)
        return d_h, grads

    def backward(self, d_logits: Array, cache: GCNCache) -> Params:
        return self.gradients(d_logits, cache)[1]

    def input_gradient(self, d_logits: Array, cache: GCNCache) -> Array:
        return self.gradients(d_logits, cache)[0]
