"""The part of a graph that some target nodes can hear.

A k-hop model's output at a node depends only on the nodes within k hops, so the rest can be left out. The last hop
need only be right at the targets, the one before it within one hop of them, and so on. So each later block has more
of its rows emptied, and a model that takes its blocks in order does less work without knowing it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hoge_np.arrays import Array, Sparse
from hoge_np.graph.adjacency import compact


class ReceptiveField(NamedTuple):
    """The part of a graph that some target nodes can hear."""

    nodes: Array  # the targets, then the nodes one hop away, then two, and so on
    blocks: list[Sparse]  # one for each hop, square over `nodes`. In the last, only the targets have entries


def receptive_field(a_hat: Sparse, targets: Array, hops: int) -> ReceptiveField:
    """The nodes within `hops` of the targets. Â is already normalised, so degrees stay the whole graph's."""
    by_distance = rings(a_hat, targets, hops)
    nodes = np.concatenate(by_distance)
    within = np.cumsum([len(ring) for ring in by_distance[:-1]])  # within[k] nodes lie within k hops
    part = compact(a_hat[nodes][:, nodes], a_hat.dtype)
    block_of = {rows: first_rows_filled(part, rows) for rows in set(within)}
    return ReceptiveField(nodes, [block_of[rows] for rows in within[::-1]])


def rings(a_hat: Sparse, targets: Array, hops: int) -> list[Array]:
    """For k = 0 … hops, the nodes that are exactly k hops from the nearest target: a breadth-first search."""
    found = [np.asarray(targets)]
    seen = np.zeros(a_hat.shape[0], bool)
    for _ in range(hops):
        seen[found[-1]] = True
        heard = np.zeros_like(seen)
        heard[a_hat[found[-1]].indices] = True
        found.append(np.flatnonzero(heard & ~seen))
    return found


def first_rows_filled(matrix: Sparse, rows: int) -> Sparse:
    """The matrix with its later rows emptied. In CSR, the first rows are simply the first entries."""
    end = matrix.indptr[rows]
    return csr_array((matrix.data[:end], matrix.indices[:end], np.minimum(matrix.indptr, end)), matrix.shape)
