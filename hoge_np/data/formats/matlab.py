"""MATLAB's .mat files, up to version 7."""

from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.data.formats.arrays import KEYS, from_arrays
from hoge_np.data.opening import MOST_BYTES, within_limit
from hoge_np.data.reading import Reading, Source
from hoge_np.errors import HogeError


def read_mat(path: Path, reading: Reading) -> Source:
    from joblib.externals.loky import ProcessPoolExecutor

    with path.open("rb") as file:
        if file.read(10).startswith((b"MATLAB 7.3", b"\x89HDF", b"# Created")):  # the last two are Octave's
            raise HogeError(f"{path} is in version 7.3 or Octave's format. Save it again with save -v7.")
    # SciPy's reader can crash on a damaged file, so it gets a process of its own.
    with ProcessPoolExecutor(1, env={"PYTHONFAULTHANDLER": ""}) as worker:
        return from_arrays(path, worker.submit(variables_in, path.resolve()).result(), reading, first=1)


def variables_in(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    shapes = [shape for _, shape, kind in whosmat(path) if kind not in ("sparse", "logical")]
    cells = sum(int(np.prod(shape, dtype=object)) for shape in shapes)
    within_limit(path, 8 * cells, MOST_BYTES, "bytes, unpacked")
    variables = {key: value for key, value in loadmat(path, spmatrix=False).items() if key[0] != "_"}
    if "Problem" in variables:  # the SuiteSparse collection's wrapping
        variables["A"] = variables.pop("Problem")["A"][0, 0]
    return {key: unwrapped(value) if key.lower() in KEYS else None for key, value in variables.items()}


def unwrapped(value: Any) -> Any:
    """A cell array holds an array in each cell, and a matrix of characters pads its rows."""
    if value.dtype == object:
        return np.array([cell.item() if cell.size else None for cell in value.ravel()], object)
    return np.char.strip(value) if value.dtype.kind == "U" else value
