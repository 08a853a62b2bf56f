"""Features in JSON: for each node, the numbers of its columns that are not zero, or a row of values."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hoge_np.arrays import Sparse
from hoge_np.data.opening import MOST_FEATURES, readable, within_limit
from hoge_np.data.plan import Plan
from hoge_np.data.reading import Nodes, Reading
from hoge_np.data.words import as_typed
from hoge_np.errors import HogeError


def read_json_features(path: Path, reading: Reading) -> Nodes:
    """{"id": [column numbers], …}. Lists of one length that cannot be column numbers are rows of values."""
    with readable(path):
        lists = read_lists(path, reading)
        rows = list(lists.values())
        odd = not all(value >= 0 and value % 1 == 0 for row in rows for value in row)
        listed = reading.model.listed if reading.model else None
        if listed is None:  # rows of values repeat themselves, and lists of column numbers seldom do
            listed = 2 * sum(len(set(row)) < len(row) for row in rows) <= len(rows)
        if len(set(map(len, rows))) == 1 and (odd or not listed):
            reading.plans["features"] = Plan(path.name, "value lists")
            return Nodes(str(path), list(lists), np.array(rows, np.float64))
        features = from_index_lists(path, rows)
    reading.plans["features"] = Plan(path.name, "index lists")
    return Nodes(str(path), list(lists), features, listed_features=True)


def read_lists(path: Path, reading: Reading) -> dict[str, list]:
    def without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in pairs:
            if merged.setdefault(as_typed(key), value) != value:
                raise HogeError(f"{path} lists node {key} twice, with different features.")
        return merged

    lists = json.loads(reading.text_of(path), object_pairs_hook=without_conflicts)
    if not isinstance(lists, dict) or not lists:
        raise HogeError(f'{path} must map each node to its features, like {{"a": [0, 5], "b": [2]}}.')
    for node, row in lists.items():
        if not isinstance(row, list) or not all(type(value) in (int, float) for value in row):
            raise HogeError(f"{path}: node {node} must have a list of numbers, not {str(row)[:40]}.")
    return lists


def from_index_lists(origin: Any, rows: Sequence[Sequence[float]]) -> Sparse:
    distinct = [sorted(set(row)) for row in rows]
    columns = np.array([column for row in distinct for column in row], np.float64)
    for column in columns[~(columns >= 0) | (columns != np.floor(columns))]:
        raise HogeError(f"{origin} lists the column number {column:g}, which is negative or not whole.")
    within_limit(origin, width := int(columns.max(initial=0)) + 1, MOST_FEATURES, "feature columns")
    starts = np.cumsum([0] + [len(row) for row in distinct])
    return csr_array((np.ones(len(columns), np.float32), columns.astype(int), starts), (len(rows), width))
