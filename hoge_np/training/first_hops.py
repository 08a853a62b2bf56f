"""Taking a model's first hops on the features themselves, where they have few columns and the edges are many.

Â(X W) = (Â X) W. On the right, no gradient has to travel back through the hop, and if X is the same in every epoch,
so is Â X. The model's code need not know. In place of X it gets the stack [X; Â X; Â² X; …], one part below another,
and in place of each of those hops a shift, which moves every part up by one. That is just what Â would have done.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import eye_array, issparse

from hoge_np.arrays import Array
from hoge_np.models import GCN, MixHop
from hoge_np.training.batches import Batch

# Beyond these, the wider products and the taller input cost as much as they save.
MOST_COLUMNS = 32  # and no more than a node has neighbours
LEAST_NEIGHBOURS = 10  # of the average node, for each hop taken


def linear_hops(model: Any) -> int:
    """The hops of the first layer, if only weights come before them. GRAND's are too many for a stack to pay."""
    if isinstance(model, GCN):
        return 1
    return max(model.layout[0]) if isinstance(model, MixHop) else 0


def hops_worth_taking(model: Any, batch: Batch) -> int:
    hops = linear_hops(model)
    if not hops or issparse(batch.x) or batch.x.shape[1] > MOST_COLUMNS:
        return 0
    neighbours = batch.blocks[0].nnz / batch.blocks[0].shape[0]
    return hops if neighbours >= max(LEAST_NEIGHBOURS * hops, batch.x.shape[1]) else 0


def stacked(x: Array, blocks: Sequence[Any]) -> Array:
    """[X; Â X; Â² X; …], each part with the rows that the last of the blocks outputs."""
    if not blocks:
        return x
    parts = [x]
    for a_hat in blocks:
        parts.append(a_hat @ parts[-1])
    return np.vstack([part[: len(parts[-1])] for part in parts])


def shifts(blocks: Sequence[Any]) -> list[Any]:
    """For each block, the matrix that leaves out the top part of what remains of the stack."""
    rows = blocks[-1].shape[0] if blocks else 0
    return [
        eye_array(parts * rows, (parts + 1) * rows, k=rows, dtype=np.float32, format="csr")
        for parts in range(len(blocks), 0, -1)
    ]
