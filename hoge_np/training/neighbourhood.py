"""One node's logits and their gradient with respect to the input, computed on that node's neighbourhood alone."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, Matrix, Params, dense
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.graph.receptive_field import rings
from hoge_np.training.abilities import has_input_gradient
from hoge_np.training.batches import Batch, pruned

MOST_CELLS = 200_000_000  # nodes × features, since an input gradient is dense


class Neighbourhood:
    """The nodes that one node can hear, with that node first, and the model's pass over them."""

    def __init__(self, model: Any, params: Params, graph: Graph, x: Matrix, blocks: list, node: int) -> None:
        if not has_input_gradient(model):
            raise HogeError(
                f"{type(model).__name__} has no `input_gradient(d_logits, cache)` for its own forward pass, so its "
                "predictions cannot be traced back to the features. Add that method: it is `backward` taken one "
                "step further, and returns the gradient of x, (nodes, features). `check_gradients` will check it."
            )
        a_hat = blocks[0] if blocks and issparse(blocks[0]) else graph.a_hat
        by_distance = rings(a_hat, np.array([node]), model.hops)
        self.model, self.params, self.nodes = model, params, np.concatenate(by_distance)
        self.distances = np.repeat(np.arange(len(by_distance)), list(map(len, by_distance)))
        whole = Batch(x, blocks, np.where(np.arange(graph.n_nodes) == node, 0, -1))
        batch = pruned(model, params, whole)
        rows, columns = batch.x.shape
        if rows * columns > MOST_CELLS:
            raise HogeError(
                f"Node {graph.ids[node]} draws on {rows:,} nodes with {columns:,} features each, and the "
                f"limit for tracing a prediction is {MOST_CELLS:,} in all. Use a model with fewer hops."
            )
        self.x, self.blocks = dense(batch.x), batch.blocks  # the whole graph's, if the model needs it all
        self.rows = self.nodes if batch is whole else np.arange(len(self.nodes))  # where `nodes` lie in x

    def forward(self, x: Array) -> tuple[Array, Any]:
        """The first node's logits, and the cache."""
        logits, cache = self.model.forward(self.params, x, self.blocks)
        return logits[self.rows[0]], cache

    def input_gradient(self, d_logits: Array, cache: Any) -> Array:
        """The gradient of the input of each of `nodes`, given that of the first node's logits."""
        d_all = np.zeros((len(self.x), len(d_logits)), d_logits.dtype)
        d_all[self.rows[0]] = d_logits
        return self.model.input_gradient(d_all, cache)[self.rows]
