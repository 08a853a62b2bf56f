"""The product with a weight matrix, and how weights begin."""

from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, InputGradient, Matrix, is_data


class LinearCache(NamedTuple):
    x: Matrix
    weight: Array


def linear(x: Matrix, weight: Array) -> tuple[Array, LinearCache]:
    """out = X W, with X (nodes, inputs), dense or sparse, and W (inputs, outputs)."""
    return x @ weight, LinearCache(x, weight)


def linear_backward(d_out: Array, cache: LinearCache) -> tuple[InputGradient, Array]:
    # The input features are data: nothing before them has weights to train.
    d_x = None if is_data(cache.x) else d_out @ cache.weight.T
    d_weight = cache.x.T @ d_out
    return d_x, d_weight


def glorot(inputs: int, outputs: int, rng: np.random.Generator) -> Array:
    """Random weights with variance 2 / (inputs + outputs), so that signals keep roughly their size."""
    limit = (6 / (inputs + outputs)) ** 0.5
    return rng.uniform(-limit, limit, (inputs, outputs)).astype(np.float32)
