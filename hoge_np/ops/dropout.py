"""Dropout: zero entries at random, and scale the rest up so that the mean is unchanged."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, InputGradient, Matrix, Rng


class DropoutCache(NamedTuple):
    mask: Array | None  # 0 where dropped and 1 / (1 − rate) where kept; None if there is nothing to undo


def dropout(x: Matrix, rate: float | None, rng: Rng) -> tuple[Matrix, DropoutCache]:
    """out = x ∘ mask. With no generator (evaluation) or no rate, out = x."""
    if rng is None or not rate:
        return x, DropoutCache(None)
    if issparse(x):  # the features: a zero stays zero, so only the stored entries need a mask
        out = x.copy()
        out.data *= random_mask(x.data, rate, rng)
        out.eliminate_zeros()  # the next product then has less to do
        return out, DropoutCache(None)  # as in `linear`, sparse features get no gradient
    mask = random_mask(x, rate, rng)
    return x * mask, DropoutCache(mask)


def dropout_backward(d_out: InputGradient, cache: DropoutCache) -> InputGradient:
    return d_out if cache.mask is None else d_out * cache.mask


def random_mask(x: Array, rate: float, rng: np.random.Generator) -> Array:
    """For each entry of x, 0 with probability `rate`, and otherwise 1 / (1 − rate)."""
    kept = rng.random(x.shape, np.float32) >= rate  # float32 is quicker to draw
    return kept.astype(x.dtype) * (1 / (1 - rate))
