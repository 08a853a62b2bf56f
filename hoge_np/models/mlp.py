"""A multilayer perceptron. It ignores the edges, and so shows what the features alone can do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, InputGradient, Matrix, Params, Rng
from hoge_np.ops.activations import ReluCache, relu, relu_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, glorot, linear, linear_backward


class MLPCache(NamedTuple):
    embedding: Array
    hidden: LinearCache
    relu: ReluCache
    dropout: DropoutCache
    classifier: LinearCache


@dataclass(frozen=True)
class MLP:
    """logits = ReLU(X W0) W1."""

    width: int = 64
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on the hidden layer
    layer_backward: Callable = field(default=linear_backward, repr=False)

    @property
    def hops(self) -> int:
        return 0

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        return {"W0": glorot(features, self.width, rng), "W1": glorot(self.width, classes, rng)}

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, MLPCache]:
        x, _ = dropout(x, self.input_dropout, rng)
        h, hidden_cache = linear(x, params["W0"])
        embedding, relu_cache = relu(h)
        h, dropout_cache = dropout(embedding, self.dropout, rng)
        logits, classifier_cache = linear(h, params["W1"])
        return logits, MLPCache(embedding, hidden_cache, relu_cache, dropout_cache, classifier_cache)

    def gradients(self, d_logits: Array, cache: MLPCache) -> tuple[InputGradient, Params]:
        """The gradient of X, and those of the weights."""
        d_h, d_w1 = self.layer_backward(d_logits, cache.classifier)
        d_h = dropout_backward(d_h, cache.dropout)
        d_h = relu_backward(d_h, cache.relu)
        d_x, d_w0 = self.layer_backward(d_h, cache.hidden)
        return d_x, {"W0": d_w0, "W1": d_w1}

    def backward(self, d_logits: Array, cache: MLPCache) -> Params:
        return self.gradients(d_logits, cache)[1]

    def input_gradient(self, d_logits: Array, cache: MLPCache) -> Array:
        return self.gradients(d_logits, cache)[0]
