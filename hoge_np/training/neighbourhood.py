"""One node's logits and their gradient with respect to the input, computed on that node's neighbourhood alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, Matrix, Params, dense
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.graph.receptive_field import rings
from hoge_np.training.abilities import has_input_gradient
from hoge_np.training.batches import Batch, pruned
from hoge_np.training.threads import arithmetic

MOST_CELLS = 200_000_000  # nodes × features, since an input gradient is dense


@dataclass(frozen=True)
class Neighbourhood:
    """The nodes that one node can hear, with that node first, and one forward pass over them."""

    model: Any
    params: Params
    nodes: Array  # row numbers in the graph
    distances: Array  # in hops, one for each of `nodes`
    x: Array  # the pass's input: their rows, or the whole graph's if the model needs them all
    rows: Array  # where `nodes` lie in x
    blocks: list[Any]
    all_logits: Array
    cache: Any

    @classmethod
    def of(
        cls, model: Any, params: Params, graph: Graph, x: Matrix, blocks: list[Any], node: int
    ) -> "Neighbourhood":
        if not has_input_gradient(model):
            raise HogeError(
                f"{type(model).__name__} has no `input_gradient(d_logits, cache)` for its own forward pass, so its "
                "predictions cannot be traced back to the features. Add that method: it is `backward` taken one "
                "step further, and returns the gradient of x, (nodes, features). `check_gradients` will check it."
            )
        by_distance = rings(
            blocks[0] if blocks and issparse(blocks[0]) else graph.a_hat, np.array([node]), model.hops
        )
        nodes = np.concatenate(by_distance)
        distances = np.repeat(np.arange(len(by_distance)), list(map(len, by_distance)))
        whole = Batch(x, blocks, np.where(np.arange(graph.n_nodes) == node, 0, -1))
        with arithmetic():
            batch = pruned(model, params, whole)
        x, rows = batch.x, nodes if batch is whole else np.arange(len(nodes))
        if x.shape[0] * x.shape[1] > MOST_CELLS:
            raise HogeError(
                f"Node {graph.ids[node]} draws on {x.shape[0]:,} nodes with {x.shape[1]:,} features each, and the "
                f"limit for tracing a prediction is {MOST_CELLS:,} in all. Use a model with fewer hops."
            )
        x = dense(x)
        with arithmetic():
            logits, cache = model.forward(params, x, batch.blocks)
        return cls(model, params, nodes, distances, x, rows, batch.blocks, logits, cache)

    def given(self, x: Array) -> "Neighbourhood":
        """The same pass with another input."""
        logits, cache = self.model.forward(self.params, x, self.blocks)
        return replace(self, x=x, all_logits=logits, cache=cache)

    @property
    def logits(self) -> Array:
        """The first node's."""
        return self.all_logits[self.rows[0]]

    def input_gradient(self, d_logits: Array) -> Array:
        """The gradient of the input of each of `nodes`, given that of the first node's logits."""
        d_all = np.zeros_like(self.all_logits)
        d_all[self.rows[0]] = d_logits
        return self.model.input_gradient(d_all, self.cache)[self.rows]
