"""Passing messages along edges: one hop, several in a row, and several side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Sparse


class PropagateCache(NamedTuple):
    a_hat: Sparse


def propagate(h: Array, a_hat: Sparse) -> tuple[Array, PropagateCache]:
    """out = Â H: one hop. Each node takes a weighted sum of the nodes that it listens to."""
    return a_hat @ h, PropagateCache(a_hat)


def propagate_backward(d_out: Array, cache: PropagateCache) -> Array:
    # Gradients travel against the edges. Âᵀ equals Â only on an undirected graph.
    return cache.a_hat.T @ d_out


class PowerCache(NamedTuple):
    blocks: Blocks


def propagate_power(h: Array, blocks: Blocks) -> tuple[Array, PowerCache]:
    """out = Â(Â(… H)), one hop for each block. Â^j is never formed: it would be nearly dense."""
    for a_hat in blocks:
        h = a_hat @ h
    return h, PowerCache(blocks)


def propagate_power_backward(d_out: Array, cache: PowerCache) -> Array:
    d_h = d_out
    for a_hat in reversed(cache.blocks):
        d_h = a_hat.T @ d_h
    return d_h


class JoinCache(NamedTuple):
    blocks: Blocks
    powers: list[int]  # in rising order


def join_powers(h: Array, blocks: Blocks, powers: Sequence[int]) -> tuple[Array, JoinCache]:
    """out = ‖_j Â^j H, lowest power first, with one block for each hop of the top power."""
    hopped = [h]  # hopped[j] = Â^j H
    for a_hat in blocks:
        hopped.append(a_hat @ hopped[-1])
    return np.hstack([hopped[j] for j in sorted(powers)]), JoinCache(blocks, sorted(powers))


def join_powers_backward(d_out: Array, cache: JoinCache) -> Array:
    d_columns = dict(zip(cache.powers, np.hsplit(d_out, len(cache.powers)), strict=True))
    d_h = d_columns[len(cache.blocks)]  # the top power was only an output
    for j in reversed(range(len(cache.blocks))):
        d_h = cache.blocks[j].T @ d_h
        if j in d_columns:  # this power was both an output and the input of the next hop
            d_h = d_h + d_columns[j]
    return d_h
