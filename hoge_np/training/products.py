"""Large sparse products, arranged for the processor's cache and for two threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from hoge_np.arrays import Array, Sparse
from hoge_np.training.threads import Team

LEAST_ENTRIES = 150_000  # a smaller matrix is left to SciPy as it is
LEAST_BAND = 256  # rows, which fit in even a small cache


def shared_blocks(blocks: Sequence[Sparse], team: Team) -> list["SharedBlock"]:
    """Every block is the top rows of the first, so they can all use one list of its entries."""
    entries = cache(lambda: in_bands(blocks[0], [block.shape[0] for block in blocks]))
    by_shape = {block.shape: SharedBlock(block, entries, team) for block in blocks}
    return [by_shape[block.shape] for block in blocks]


def in_bands(matrix: Sparse, cuts: Sequence[int]) -> coo_array:
    """The same entries, one band of rows after another, and within a band from left to right.

    Row by row, a product would fetch rows of H from all over memory. In this order it sweeps through H from top
    to bottom, once for each band, while that band of the result stays in the cache. A band is just tall enough
    to need most rows of H in its sweep. One also begins at each of the `cuts`.
    """
    rows, columns = matrix.shape
    height = max(LEAST_BAND, int(0.7 * rows * columns / matrix.nnz))
    band_of_row = np.searchsorted(np.union1d(np.arange(0, rows, height), cuts), np.arange(rows), "right")
    entries = matrix.tocsc().tocoo()  # from left to right
    order = np.argsort(band_of_row.astype(np.min_scalar_type(band_of_row[-1]))[entries.row], kind="stable")
    return coo_array((entries.data[order], (entries.row[order], entries.col[order])), matrix.shape)


class SharedBlock:
    """Stands in for a sparse matrix, as the sum of two that hold half of its entries each.

    A team multiplies the halves side by side. One thread uses the same halves, so its result is the same to the
    last bit.
    """

    def __init__(self, matrix: Any, entries: Callable[[], coo_array], team: Team) -> None:
        """`entries()` begins with those of `matrix`. It is not called for a model that needs only the pattern."""
        self.matrix, self.entries, self.team = matrix, entries, team

    def __getattr__(self, name: str) -> Any:
        if self.team.dismissed:
            raise CancelledError  # after Ctrl-C, nobody should wait for a helper to finish its pass
        return getattr(self.matrix, name)

    def __matmul__(self, h: Array) -> Array:
        if self.nnz < LEAST_ENTRIES:
            return self.matrix @ h
        if h.shape[1] == 2:  # the logits of two classes: SciPy is quicker with two vectors than with these
            return np.column_stack(list(self.team.map(lambda column: self.matrix @ column, list(h.T))))
        h = np.ascontiguousarray(h)  # or SciPy would copy it for each half
        total, rest = self.team.map(lambda half: half @ h, self.halves)
        total += rest
        return total

    @cached_property
    def T(self) -> "SharedBlock":  # noqa: N802  (SciPy's name)
        entries = self.entries
        return SharedBlock(self.matrix.T, lambda: entries().T, self.team)

    @cached_property
    def halves(self) -> list[coo_array]:
        whole, parts = self.entries(), (slice(self.nnz // 2), slice(self.nnz // 2, self.nnz))
        return [
            coo_array((whole.data[part], (whole.row[part], whole.col[part])), self.shape) for part in parts
        ]
