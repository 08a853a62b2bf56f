"""MixHop (Abu-El-Haija et al. 2019): each layer sees several powers of Â side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, Blocks, InputGradient, Matrix, Params, Rng
from hoge_np.ops.activations import IDENTITY, RELU, Activation, OutputCache, softmax, softmax_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward
from hoge_np.ops.normalize import NormalizeCache, normalize_rows, normalize_rows_backward
from hoge_np.ops.propagate import PowerCache, propagate_power, propagate_power_backward


class PowerLayerCache(NamedTuple):
    h: Matrix
    branches: dict[int, tuple[LinearCache, PowerCache]]  # by power
    activation: Activation
    activated: Any  # the activation's own cache


def power_layer(
    h: Matrix, blocks: Blocks, weights: dict[int, Array], activation: Activation = RELU
) -> tuple[Array, PowerLayerCache]:
    """out = ‖_j f(Â^j H W_j) for an activation f, with `weights[j]` = W_j and a block for each hop."""
    columns, branches = [], {}
    for power, weight in weights.items():
        messages, linear_cache = linear(h, weight)
        mixed, power_cache = propagate_power(messages, blocks[:power])
        columns.append(mixed)
        branches[power] = (linear_cache, power_cache)
    out, activated = activation.forward(np.hstack(columns))
    return out, PowerLayerCache(h, branches, activation, activated)


def power_layer_backward(d_out: Array, cache: PowerLayerCache) -> tuple[InputGradient, dict[int, Array]]:
    d_columns = cache.activation.backward(d_out, cache.activated)
    d_h = None if issparse(cache.h) else np.zeros_like(cache.h)  # as in `linear`, sparse features get none
    d_weights, start = {}, 0
    for power, (linear_cache, power_cache) in cache.branches.items():
        stop = start + linear_cache.weight.shape[1]  # this power made the columns from start to stop
        d_messages = propagate_power_backward(d_columns[:, start:stop], power_cache)
        d_branch, d_weights[power] = linear_backward(d_messages, linear_cache)
        if d_h is not None:  # H fed every power, so their gradients add up
            d_h += d_branch
        start = stop
    return d_h, d_weights


class WeightedOutputCache(NamedTuple):
    groups: Array  # (nodes, groups, classes)
    softmax: OutputCache  # its `out` is q


def weighted_output(h: Array, scores: Array) -> tuple[Array, WeightedOutputCache]:
    """logits = Σ_k q_k · group_k, where q = softmax(scores) and H is cut into one group per score."""
    groups = h.reshape(len(h), len(scores), -1)
    q, softmax_cache = softmax(scores)
    logits = np.zeros_like(groups[:, 0])
    for k in range(len(q)):
        logits = logits + q[k] * groups[:, k]
    return logits, WeightedOutputCache(groups, softmax_cache)


def weighted_output_backward(d_logits: Array, cache: WeightedOutputCache) -> tuple[Array, Array]:
    d_q = np.array([np.sum(cache.groups[:, k] * d_logits) for k in range(cache.groups.shape[1])])
    d_scores = softmax_backward(d_q, cache.softmax)
    d_h = np.hstack([q_k * d_logits for q_k in cache.softmax.out])
    return d_h, d_scores


class MixHopCache(NamedTuple):
    embedding: Matrix
    layers: list[tuple[DropoutCache, PowerLayerCache, NormalizeCache | None]]
    output: WeightedOutputCache


@dataclass(frozen=True)
class MixHop:
    """`depth` power layers, then the weighted output. Layer i's weight for power j is named `Wi_j`.

    `width` is one number, or one for each power, or a row of those for each hidden layer. The last
    layer has `groups` groups of class columns: again one number, or one for each power. Zero is allowed.
    """

    width: int | Sequence[int] | Sequence[Sequence[int]] = 20
    depth: int = 2
    powers: Sequence[int] = (0, 1, 2)
    groups: int | Sequence[int] = 1
    normalize: bool | None = None  # scale hidden rows to unit length. `fit` chooses whatever is None
    input_dropout: float | None = None  # on X
    dropout: float | None = None  # on the hidden layers
    # To train with a backward pass of your own, pass it in place of one of these.
    layer_backward: Callable = field(default=power_layer_backward, repr=False)
    output_backward: Callable = field(default=weighted_output_backward, repr=False)

    @cached_property
    def layout(self) -> list[dict[int, int]]:
        """For each layer, {power: columns} (for the last, {power: groups}), without the empty powers."""
        table = np.empty((self.depth, len(self.powers)), int)
        table[:-1], table[-1] = self.width, self.groups  # broadcasting fills in whatever was one number
        return [{j: n for j, n in zip(self.powers, row, strict=True) if n} for row in table.tolist()]

    @property
    def hops(self) -> int:
        return sum(max(layer) for layer in self.layout)

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params, inputs = {}, features
        for i, layer in enumerate(self.layout):
            for j, size in layer.items():
                columns = size if i < self.depth - 1 else size * classes  # the last layer counts groups
                params[f"W{i}_{j}"] = glorot(inputs, columns, rng)
            inputs = sum(layer.values())
        params["scores"] = np.zeros(sum(self.layout[-1].values()), np.float32)  # q starts even
        return params

    def forward(
        self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None
    ) -> tuple[Array, MixHopCache]:
        h, layers = x, []
        for i, layer in enumerate(self.layout):
            hidden = i < self.depth - 1
            weights = {j: params[f"W{i}_{j}"] for j in layer}
            top = max(layer)  # a layer takes one block for each hop of its top power
            layer_blocks, blocks = blocks[:top], blocks[top:]
            h, dropout_cache = dropout(h, self.input_dropout if i == 0 else self.dropout, rng)
            embedding = h  # after the loop, this is what the last layer read
            h, layer_cache = power_layer(h, layer_blocks, weights, RELU if hidden else IDENTITY)
            h, normalize_cache = normalize_rows(h) if hidden and self.normalize else (h, None)
            layers.append((dropout_cache, layer_cache, normalize_cache))
        logits, output_cache = weighted_output(h, params["scores"])
        return logits, MixHopCache(embedding, layers, output_cache)

    def gradients(self, d_logits: Array, cache: MixHopCache) -> tuple[InputGradient, Params]:
        """The gradient of X, and those of the weights."""
        grads = {}
        d_h, grads["scores"] = self.output_backward(d_logits, cache.output)
        for i in reversed(range(self.depth)):
            dropout_cache, layer_cache, normalize_cache = cache.layers[i]
            if normalize_cache is not None:
                d_h = normalize_rows_backward(d_h, normalize_cache)
            d_h, d_weights = self.layer_backward(d_h, layer_cache)
            d_h = dropout_backward(d_h, dropout_cache)
            grads |= {f"W{i}_{j}": d_weight for j, d_weight in d_weights.items()}
        return d_h, grads

    def backward(self, d_logits: Array, cache: MixHopCache) -> Params:
        return self.gradients(d_logits, cache)[1]

    def input_gradient(self, d_logits: Array, cache: MixHopCache) -> Array:
        """Only explanations need this."""
        return self.gradients(d_logits, cache)[0]
