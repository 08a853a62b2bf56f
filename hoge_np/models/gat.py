"""The graph attention network (Veličković et al. 2018): each node learns how much to heed each neighbour.

Only the pattern of Â is used, which is that of A + I. Weights that the edges came with are not.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, InputGradient, Matrix, Params, Rng, Sparse
from hoge_np.ops.activations import SlopeCache, elu, elu_backward, leaky_relu, leaky_relu_backward
from hoge_np.ops.bias import add_bias, add_bias_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.edges import (
    EdgeSoftmaxCache,
    EdgeSumCache,
    WeightedCache,
    edge_softmax,
    edge_softmax_backward,
    edge_sum,
    edge_sum_backward,
    propagate_weighted,
    propagate_weighted_backward,
)
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward


class AttentionCache(NamedTuple):
    node_scores: LinearCache
    edge_sum: EdgeSumCache
    leaky: SlopeCache
    softmax: EdgeSoftmaxCache  # its `out` is α
    dropout: DropoutCache
    propagate: WeightedCache


def attention(
    z: Array, pattern: Sparse, a: Array, rate: float | None = None, rng: Rng = None
) -> tuple[Array, AttentionCache]:
    """One head. The two columns of `a` are a_to and a_from, and j runs over the nodes that i listens to.

    e_ij  = LeakyReLU(a_to · z_i + a_from · z_j)
    α_ij  = softmax over j of e_ij
    out_i = Σ_j α_ij z_j
    """
    node_scores, linear_cache = linear(z, a)
    scores, sum_cache = edge_sum(node_scores[:, 0], node_scores[:, 1], pattern)
    scores, leaky_cache = leaky_relu(scores)
    shares, softmax_cache = edge_softmax(scores, pattern)
    shares, dropout_cache = dropout(shares, rate, rng)
    out, propagate_cache = propagate_weighted(z, shares, pattern)
    return out, AttentionCache(
        linear_cache, sum_cache, leaky_cache, softmax_cache, dropout_cache, propagate_cache
    )


def attention_backward(d_out: Array, cache: AttentionCache) -> tuple[Array, Array]:
    d_z_as_message, d_shares = propagate_weighted_backward(d_out, cache.propagate)
    d_shares = dropout_backward(d_shares, cache.dropout)
    d_scores = edge_softmax_backward(d_shares, cache.softmax)
    d_scores = leaky_relu_backward(d_scores, cache.leaky)
    d_listener, d_speaker = edge_sum_backward(d_scores, cache.edge_sum)
    d_node_scores = np.column_stack([d_listener, d_speaker])
    d_z_as_score, d_a = linear_backward(d_node_scores, cache.node_scores)
    return d_z_as_message + d_z_as_score, d_a


class GATCache(NamedTuple):
    embedding: Matrix
    layers: list[tuple[DropoutCache, LinearCache, list[AttentionCache], Any]]


@dataclass(frozen=True)
class GAT:
    """`depth` layers of Z = H Wi, cut into one part for each head, and attention within each part.

    A hidden layer joins `heads` heads of `width` columns, adds a bias bi and applies ELU. The last averages
    `output_heads`, and adds its bias.
    """

    width: int = 8
    heads: int = 8
    depth: int = 2
    output_heads: int = 1
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on the hidden layers
    attention_dropout: float | None = None  # on α
    head_backward: Callable = field(default=attention_backward, repr=False)

    @property
    def hops(self) -> int:
        return self.depth

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params, inputs = {}, features
        for i in range(self.depth):
            heads, width = (self.heads, self.width) if i < self.depth - 1 else (self.output_heads, classes)
            params[f"W{i}"] = glorot(inputs, heads * width, rng)
            params[f"a{i}"] = np.stack([glorot(width, 2, rng) for _ in range(heads)])
            inputs = heads * width
            params[f"b{i}"] = np.zeros(inputs if i < self.depth - 1 else classes, np.float32)
        return params

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, GATCache]:
        h, layers = x, []
        for i, pattern in enumerate(blocks):
            embedding = h
            h, dropout_cache = dropout(h, self.input_dropout if i == 0 else self.dropout, rng)
            z, linear_cache = linear(h, params[f"W{i}"])
            outs, head_caches = [], []
            for part, a in zip(np.hsplit(z, len(params[f"a{i}"])), params[f"a{i}"], strict=True):
                part = part.copy()  # SciPy would otherwise copy this slice of columns in every product
                out, head_cache = attention(part, pattern, a, self.attention_dropout, rng)
                outs.append(out)
                head_caches.append(head_cache)
            hidden = i < self.depth - 1
            h, _ = add_bias(np.hstack(outs) if hidden else np.mean(outs, axis=0), params[f"b{i}"])
            h, elu_cache = elu(h) if hidden else (h, None)
            layers.append((dropout_cache, linear_cache, head_caches, elu_cache))
        return h, GATCache(embedding, layers)

    def gradients(self, d_logits: Array, cache: GATCache) -> tuple[InputGradient, Params]:
        """The gradient of X, and those of the weights."""
        d_h, grads = d_logits, {}
        for i in reversed(range(self.depth)):
            dropout_cache, linear_cache, head_caches, elu_cache = cache.layers[i]
            hidden = i < self.depth - 1
            d_h = elu_backward(d_h, elu_cache) if hidden else d_h
            d_h, grads[f"b{i}"] = add_bias_backward(d_h, None)
            d_outs = np.hsplit(d_h, self.heads) if hidden else [d_h / self.output_heads] * self.output_heads
            d_parts, d_a = zip(*map(self.head_backward, d_outs, head_caches), strict=True)
            grads[f"a{i}"] = np.stack(d_a)
            d_h, grads[f"W{i}"] = linear_backward(np.hstack(d_parts), linear_cache)
            d_h = dropout_backward(d_h, dropout_cache)
        return d_h, grads

    def backward(self, d_logits: Array, cache: GATCache) -> Params:
        return self.gradients(d_logits, cache)[1]

    def input_gradient(self, d_logits: Array, cache: GATCache) -> Array:
        return self.gradients(d_logits, cache)[0]
