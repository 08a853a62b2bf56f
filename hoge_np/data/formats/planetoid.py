"""The Planetoid citation graphs, and the MixHop authors' synthetic graphs, which share their layout.

They are published as Python 2 pickles, which are read without letting them run code.
"""

import pickle
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from hoge_np.arrays import Array
from hoge_np.data.generators import split_in_thirds
from hoge_np.data.opening import readable
from hoge_np.graph import Graph, Split

# NumPy has moved its two rebuilding functions between versions, so ask it where they are now.
ALLOWED = {
    ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("numpy.core.multiarray", "scalar"): np.int64(0).__reduce__()[0],
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("scipy.sparse.csr", "csr_matrix"): SimpleNamespace,  # which merely receives the pickled fields
    ("collections", "defaultdict"): defaultdict,
    ("__builtin__", "list"): list,
}


def read_planetoid(stem: Path, name: str) -> Graph:
    """`stem` is the path up to the last dot, such as planetoid/ind.cora."""
    allx, ally, tx, ty, y = (read_pickle(Path(f"{stem}.{x}")) for x in ("allx", "ally", "tx", "ty", "y"))
    test = np.loadtxt(f"{stem}.test.index", dtype=np.int64)
    # The test rows come shuffled, and Citeseer skips 15 ids: those nodes get no features and no label.
    nodes = test.max() + 1
    node_of_row = np.concatenate([np.arange(allx.shape[0]), test])
    rows = vstack([allx, tx]).tocoo()
    features = csr_array((rows.data, (node_of_row[rows.row], rows.col)), shape=(nodes, rows.shape[1]))
    labels = np.full(nodes, -1)
    labels[node_of_row] = np.vstack([ally, ty]).argmax(axis=1)
    split = Split(np.arange(len(y)), np.arange(len(y), len(y) + 500), test)
    return Graph.from_edges(read_edges(stem), features, labels, splits=[split], name=name)


def read_synthetic(stem: Path, name: str) -> Graph:
    features, one_hot = (np.load(f"{stem}.{part}", allow_pickle=False) for part in ("allx", "ally"))
    splits = [split_in_thirds(len(features))]
    return Graph.from_edges(read_edges(stem), features, one_hot.argmax(axis=1), splits=splits, name=name)


def read_edges(stem: Path) -> Array:
    neighbours = read_pickle(Path(f"{stem}.graph"))
    return np.array([(node, other) for node, others in neighbours.items() for other in others], np.int64)


class AllowListUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not on the allow-list")
        return ALLOWED[module, name]


def read_pickle(path: Path) -> Any:
    with readable(path), path.open("rb") as file:
        value = AllowListUnpickler(file, encoding="latin1").load()
        if isinstance(value, SimpleNamespace):
            return csr_array((value.data, value.indices, value.indptr), shape=value._shape)
    return value
