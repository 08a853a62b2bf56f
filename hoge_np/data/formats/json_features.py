"""Features in JSON: for each node, the numbers of its columns that are not zero, or a row of values."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.data.opening import read_text, readable
from hoge_np.data.parts import Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.tables.listed_features import from_index_lists
from hoge_np.data.words import as_typed, counted
from hoge_np.errors import HogeError


def read_json_features(path: Path, reading: Reading) -> Nodes:
    """{"id": [column numbers], …}. Lists of one length that cannot be column numbers are rows of values."""

    def without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in pairs:
            if merged.setdefault(as_typed(key), value) != value:
                raise HogeError(f"{path} lists node {key} twice, with different features.")
        return merged

    with readable(path):
        lists = json.loads(read_text(path, reading.encoding), object_pairs_hook=without_conflicts)
        if not isinstance(lists, dict) or not lists:
            raise HogeError(f'{path} must map each node to its features, like {{"a": [0, 5], "b": [2]}}.')
        for node, row in lists.items():
            if not isinstance(row, list) or not all(type(value) in (int, float) for value in row):
                raise HogeError(
                    f"{path}: the features of node {node} must be a list of numbers, not {str(row)[:40]}."
                )
        rows = list(lists.values())
        whole = all(value >= 0 and value % 1 == 0 for row in rows for value in row)
        repeating = 2 * sum(len(set(row)) < len(row) for row in rows) > len(rows)
        listed = not repeating if not reading.model or reading.model.listed is None else reading.model.listed
        if len(set(map(len, rows))) == 1 and not (listed and whole):
            reading.note(path, f"{counted(len(rows[0]), 'feature')}, as a row of values for each node")
            return Nodes(str(path), list(lists), np.array(rows, np.float64))
        if not whole:
            node = next(
                node for node, row in lists.items() if not all(value >= 0 and value % 1 == 0 for value in row)
            )
            raise HogeError(f"{path}: node {node} lists a column number that is negative or not whole.")
        features = from_index_lists(path, rows)
    reading.note(
        path,
        f"{counted(features.shape[1], 'feature')}, as lists of column numbers in which a repeat counts once",
    )
    return Nodes(str(path), list(lists), features, listed_features=True)
