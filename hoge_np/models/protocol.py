"""What `fit` asks of a model."""

from typing import Any, Protocol

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng


class Model(Protocol):
    """Nothing inherits from this: any object with `hops`, `init`, `forward` and `backward` will do.

    It may also have any of these abilities:

    operator(graph)                  what each block holds in place of Â.
    input_gradient(d_logits, cache)  the gradient of a dense x, with dropout off. Explanations use it
    gates(cache)                     {hop: {name: (nodes, width)}}, for `Run.gates`
    unpenalised(name)                True for a weight that L2 is to leave alone
    reads_labels = True              x is one-hot at the nodes whose labels are known, in place of features
    """

    @property
    def hops(self) -> int:
        """How far the model looks: the number of blocks that `forward` takes."""

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        """Fresh weights."""

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, Any]:
        """The logits and a cache. `cache.embedding`, if there is one, is the last hidden layer.

        A generator turns dropout on, and does nothing else: `backward` works with the cache either way.
        """

    def backward(self, d_logits: Array, cache: Any) -> Params:
        """The gradient of every weight, under the same names as in `params`."""
