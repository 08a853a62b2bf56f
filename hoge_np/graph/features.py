"""Checking features, and bringing them to a scale on which the default settings work."""

import re
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, issparse

from hoge_np.arrays import Array, Matrix, Sparse, dense
from hoge_np.errors import HogeError
from hoge_np.graph.adjacency import as_matrix, compact

SCALINGS = ("l1", "l2", "max-l2", "standard", "none")


class TableColumns(NamedTuple):
    """What encoding a table's columns as features lost, so that a model can encode them as its own were."""

    rows: int  # how many nodes it lists. The others have zeros, which must not count towards a mean
    unencoded: dict[str, Array]  # a column with gaps, as numbers and NaN; a category, as text


def source_column(feature: str) -> str:
    """The column that a feature came from: town for town=leeds, and feat for feat[2]."""
    return feature.partition("=")[0] if "=" in feature else re.sub(r"\[\d+\]$", "", feature)


def clean_features(features: Any, ids: Array) -> Matrix:
    """A copy of the features, one row for each node, all finite."""
    if not issparse(features) and np.asarray(features, dtype=getattr(features, "dtype", object)).ndim == 1:
        features = [[value] for value in features]
    x = as_matrix(features, "feature matrix")
    if x.shape[0] != len(ids) or x.shape[1] == 0:
        raise HogeError(
            f"The graph has {len(ids)} nodes, so the features need {len(ids)} rows and at least one column, "
            f"but their shape is {x.shape}."
        )
    dtype = np.result_type(x.dtype, np.float32)  # keep float64 until scaled: timestamps need its digits
    x = compact(x, dtype) if issparse(x) else np.array(x, dtype, order="C")
    values = x.data if issparse(x) else x
    if not np.isfinite(values).all():
        entries = csr_array(x).tocoo()
        bad = np.flatnonzero(~np.isfinite(entries.data))[0]
        raise HogeError(
            f"Feature {entries.col[bad]} of node {ids[entries.row[bad]]} is {entries.data[bad]}. "
            "Fill in or drop the values that are not finite."
        )
    return x


def one_hot_features(nodes: int) -> Sparse:
    """The sparse identity: with no features, each node learns a row of weights of its own."""
    return compact(eye_array(nodes), np.float32)


def mostly_zero(x: Matrix) -> bool:
    """Are these many columns that are mostly zero, like word counts, rather than a few measurements?"""
    filled = np.count_nonzero(x.data if issparse(x) else x)
    return x.shape[1] >= 32 and filled <= 0.25 * x.shape[0] * x.shape[1]


class Scaling(NamedTuple):
    """A way of scaling features, with what it learned from the training graph's columns.

    l1, l2     each row to unit norm
    max-l2     each column to a largest magnitude of 1, so that units do not matter; then l2
    standard   each column to mean 0 and variance 1, plus a column of ones: the models have no biases
    none       as given
    """

    method: str
    shift: Array  # subtracted from each column; empty if the method has no use for it
    scale: Array  # each column is divided by this; likewise


def learn_scaling(x: Matrix, method: str) -> Scaling:
    shift = scale = np.empty(0)
    if method == "standard":
        x = dense(x)
        shift, scale = x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64)
        scale[np.ptp(x, axis=0) == 0] = 0  # a constant column's spread is rounding error
    elif method == "max-l2":
        scale = abs(csr_array(x)).max(axis=0).toarray().ravel().astype(np.float64)
    return Scaling(method, shift, np.where(scale == 0, 1, scale))


def apply_scaling(x: Matrix, scaling: Scaling) -> Matrix:
    """Scaled float32 features, sparse wherever that is quicker. The argument is left as it was."""
    if scaling.method == "standard":
        out = np.ones((x.shape[0], x.shape[1] + 1), np.float32)
        out[:, :-1] = (dense(x) - scaling.shift) / scaling.scale
        return out
    out = compact(x, np.float64)
    if scaling.method == "max-l2":
        out.data /= scaling.scale[out.indices]
    if scaling.method != "none":
        norms = abs(out).sum(axis=1) if scaling.method == "l1" else np.sqrt(out.power(2).sum(axis=1))
        out.data /= np.repeat(np.where(norms == 0, 1, norms), np.diff(out.indptr))
    out = compact(out, np.float32)
    return out if mostly_zero(out) else out.toarray()
