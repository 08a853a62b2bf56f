"""Each node's neighbours, without the node itself: their mean, and features that describe their shape."""

import numpy as np
from scipy.sparse import csr_array, diags_array, triu

from hoge_np.arrays import Array, Sparse
from hoge_np.graph.adjacency import compact

STRUCTURAL_NAMES = ("log degree", "log mean neighbour degree", "log triangles", "clustering")
PATHS_AT_ONCE = 5_000_000  # bounds the memory of counting triangles


def neighbour_mean(adjacency: Sparse) -> Sparse:
    """M: row i averages the other nodes that i listens to, by their edges' weights. With none, it is zero."""
    mean = without_loops(adjacency)
    mean.data /= np.repeat(mean.sum(axis=1), np.diff(mean.indptr))
    return compact(mean, np.float32)


def structural_features(adjacency: Sparse) -> Array:
    """(nodes, 4), as in `STRUCTURAL_NAMES`, where log is log(1 + x). Directions, weights and loops are ignored."""
    links = without_loops(adjacency + adjacency.T)
    links.data[:] = 1
    degree, count = links.sum(axis=1), triangles(links)
    neighbour_degree = links @ degree / np.maximum(degree, 1)
    clustering = count / np.maximum(degree * (degree - 1) / 2, 1)
    return np.column_stack([np.log1p(degree), np.log1p(neighbour_degree), np.log1p(count), clustering])


def triangles(links: Sparse) -> Array:
    """How many triangles each node is in, given a symmetric matrix of ones.

    A² would join every pair of a hub's neighbours. So each edge is pointed at its end of higher degree. No
    node then has more than √(2 · edges) arrows leaving it, and each triangle is one a → b → c with a → c.
    """
    order = np.argsort(np.diff(links.indptr), kind="stable")
    up = triu(links[order][:, order], format="csr")
    from_a_to_c, from_b_to_c = closed_paths(up, up), closed_paths(csr_array(up.T), up)
    return (from_a_to_c[0] + from_a_to_c[1] + from_b_to_c[0])[np.argsort(order)]


def closed_paths(first: Sparse, up: Sparse) -> tuple[Array, Array]:
    """The paths along `first` and then `up` whose ends are joined in `up`, counted at their starts and ends."""
    starts, ends = np.zeros(up.shape[0]), np.zeros(up.shape[0])
    paths = np.cumsum(first @ np.diff(up.indptr))
    cuts = [0, *(np.flatnonzero(np.diff(paths // PATHS_AT_ONCE)) + 1), len(paths)]
    for start, stop in zip(cuts, cuts[1:], strict=False):
        closed = (first[start:stop] @ up).multiply(up[start:stop])
        starts[start:stop] = closed.sum(axis=1)
        ends += closed.sum(axis=0)
    return starts, ends


def without_loops(matrix: Sparse) -> Sparse:
    return csr_array(matrix - diags_array(matrix.diagonal()))
