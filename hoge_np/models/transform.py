"""The first layer of AHOGE, Graph-GRU and DeepMixHop, which brings the features to the model's width."""

from typing import NamedTuple

from hoge_np.arrays import Array, Matrix, Rng
from hoge_np.ops.activations import ReluCache, relu, relu_backward
from hoge_np.ops.dropout import DropoutCache, dropout, dropout_backward
from hoge_np.ops.linear import LinearCache, linear


class TransformCache(NamedTuple):
    linear: LinearCache
    relu: ReluCache
    dropout: DropoutCache


def feature_transform(
    x: Matrix, weight: Array, rate: float | None = None, rng: Rng = None
) -> tuple[Array, TransformCache]:
    """H0 = ReLU(X W0), then dropout."""
    h, linear_cache = linear(x, weight)
    h, relu_cache = relu(h)
    h, dropout_cache = dropout(h, rate, rng)
    return h, TransformCache(linear_cache, relu_cache, dropout_cache)


def feature_transform_backward(d_out: Array, cache: TransformCache) -> Array:
    """The gradient of W0 alone: X is data."""
    d_h = dropout_backward(d_out, cache.dropout)
    d_h = relu_backward(d_h, cache.relu)
    return cache.linear.x.T @ d_h


def feature_gradient(d_out: Array, cache: TransformCache) -> Array:
    """The gradient of X, which training never needs and explaining does."""
    d_h = dropout_backward(d_out, cache.dropout)
    d_h = relu_backward(d_h, cache.relu)
    return d_h @ cache.linear.weight.T
