"""A PyTorch Geometric `Data` object, known by its attributes, so that torch is never imported."""

from typing import Any

import numpy as np

from hoge_np.data.formats.arrays import from_arrays
from hoge_np.data.reading import Reading, Source
from hoge_np.errors import HogeError

ORIGIN = "the Data object"
FIELDS = ("edge_index", "edge_weight", "edge_attr", "x", "y", "train_mask", "val_mask", "test_mask")


def is_pyg(value: Any) -> bool:
    return any(hasattr(value, name) for name in ("edge_index", "edge_types", "num_node_features"))


def from_pyg(data: Any, reading: Reading) -> Source:
    if hasattr(data, "edge_types"):
        raise HogeError("A HeteroData object has several kinds of node. Pass data.to_homogeneous().")
    if hasattr(data, "indices") or getattr(data, "num_graphs", 1) > 1:
        raise HogeError("A Dataset or a Batch holds many graphs, which is not supported. Pass one: data[0].")
    arrays = {name: as_array(value) for name in FIELDS if (value := getattr(data, name, None)) is not None}
    if "edge_index" not in arrays:
        raise HogeError("The Data object has no edge_index. Load it without ToSparseTensor, or give it one.")
    one_number_each = "edge_attr" in arrays and arrays["edge_attr"].size == len(arrays["edge_attr"])
    if reading.weighted and one_number_each and "edge_weight" not in arrays:
        arrays["edge_weight"] = arrays.pop("edge_attr")
    if "y" in arrays and arrays["y"].shape[:1] in ((), (1,)) and reading.wants_own_labels:
        raise HogeError('Its y labels the whole graph, and not each node. Pass label_column="none".')
    keys = data.keys() if callable(getattr(data, "keys", None)) else ()
    unread = dict.fromkeys(sorted(set(keys) - {"num_nodes", *FIELDS}))
    return from_arrays(ORIGIN, arrays | unread, reading, count=data.num_nodes if "num_nodes" in keys else 0)


def as_array(value: Any) -> Any:
    value = value.float() if "bfloat" in str(getattr(value, "dtype", "")) else value  # which NumPy lacks
    return value.detach().cpu().to_dense().numpy() if hasattr(value, "detach") else np.asarray(value)
