"""Names for the kinds of array that pass between layers, and the legend of shapes.

One row is one node, so weights multiply from the right.

    x        (nodes, features)   the input, dense or sparse
    h        (nodes, width)      a hidden layer
    a_hat    (outputs, inputs)   Â, the normalised adjacency: row i lists the nodes that i listens to
    blocks   one a_hat per hop   on the whole graph, simply [Â] * hops
    logits   (nodes, classes)
    d_x      the shape of x      the gradient of the loss with respect to x

When only some nodes' outputs are wanted, `a_hat` has fewer rows than columns, and its output nodes
are the first of its input nodes. A layer takes those nodes' own rows with `ops.own_rows`.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

Array: TypeAlias = NDArray[Any]  # float32 to train; float64 and complex128 to check gradients
Sparse: TypeAlias = csr_array
Matrix: TypeAlias = Any  # an Array or a Sparse
InputGradient: TypeAlias = Any  # an Array, or None for an input that is data, and needs none
Params: TypeAlias = dict[str, Array]  # weights by name; their gradients use the same names


class Data(np.ndarray):
    """Dense features that training has marked as needing no gradient."""

    def __array_wrap__(self, result: Any, *details: Any) -> Any:
        return result  # whatever is computed from them is a plain array


def is_data(x: Matrix) -> bool:
    """Whether x is the features, before which there are no weights to train. Nothing else is ever sparse."""
    return issparse(x) or isinstance(x, Data)
