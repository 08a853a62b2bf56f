"""Names for the kinds of array that pass between layers, and the legend of shapes.

One row is one node, so weights multiply from the right.

    x        (nodes, features)   the input, dense or sparse
    h        (nodes, width)      a hidden layer
    a_hat    (nodes, nodes)      Â, the normalised adjacency: row i lists the nodes that i listens to
    blocks   one a_hat per hop   think of it as [Â] * hops
    logits   (nodes, classes)
    d_x      the shape of x      the gradient of the loss with respect to x

A model takes its blocks in order. That lets `fit` empty the rows of a later block that the loss will never hear of.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

Array: TypeAlias = NDArray[Any]  # float32 to train; float64 and complex128 to check gradients
Sparse: TypeAlias = csr_array
Matrix: TypeAlias = Any  # an Array or a Sparse
InputGradient: TypeAlias = Any  # an Array, or None for sparse features: theirs would be dense and huge
Blocks: TypeAlias = Sequence[Sparse]
Rng: TypeAlias = np.random.Generator | None  # a random generator turns dropout on
Params: TypeAlias = dict[str, Array]  # weights by name; their gradients use the same names


def dense(value: Matrix) -> Array:
    return value.toarray() if issparse(value) else np.asarray(value)
