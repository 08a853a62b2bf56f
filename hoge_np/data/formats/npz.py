"""NumPy's .npz: CSR parts (`adj_data` or `adj_matrix.data`, …), an array of `edges`, or SciPy's `save_npz`."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, load_npz

from hoge_np.data.formats.arrays import KEYS, from_arrays
from hoge_np.data.reading import Reading, Source


def decoded(array: Any) -> Any:
    return np.char.decode(array, "utf-8") if array.dtype.kind == "S" else array


def read_npz(path: Path, reading: Reading) -> Source:
    # Given only a path, NumPy leaves a damaged file open.
    with open(path, "rb") as file, np.load(file, allow_pickle=False) as stored:
        if "format" in stored and "shape" in stored:
            return from_arrays(path, {"adjacency": load_npz(path)}, reading)
        # Only the keys that matter are opened: others may hold pickled objects.
        arrays = {key: decoded(stored[key]) if key.lower() in KEYS else None for key in stored}
        for prefix in [key.removesuffix("indptr") for key in stored if key.endswith("indptr")]:
            if prefix[:-1].lower() in KEYS:
                keys = [prefix + part for part in ("data", "indices", "indptr", "shape")]
                *parts, shape = (stored[key] for key in keys)
                arrays = {key: value for key, value in arrays.items() if key not in keys}
                arrays[prefix[:-1]] = csr_array(tuple(parts), shape=tuple(shape))
        return from_arrays(path, arrays, reading)
