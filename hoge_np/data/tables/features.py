"""From columns to features. Numbers are taken as they are, and text with few values is one-hot encoded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, hstack

from hoge_np.arrays import Array, Matrix
from hoge_np.data.opening import MOST_FEATURES, within_limit
from hoge_np.data.parts import Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import TRUTH, is_missing, is_number, numbers, vectors
from hoge_np.data.tables.ids import is_another_id
from hoge_np.data.tables.table import Table
from hoge_np.data.words import counted, some
from hoge_np.errors import HogeError
from hoge_np.graph.features import mostly_zero, source_column

MOST_CATEGORIES = 50


class Encoded(NamedTuple):
    """The features that one column gives."""

    how: str
    names: list[str]
    blocks: list[Matrix]


LEFT_OUT = Encoded("left out", [], [])


def features_from(nodes: Nodes, table: Table, columns: list[int], reading: Reading) -> None:
    """Give `nodes` its features. A trained model says which columns it needs, and which of them are text."""
    blocks: list[Matrix] = []
    names: list[str] = []
    parts: dict[str, list[str]] = {"numbers from": [], "one-hot from": [], "left out": []}
    if not table.has_header:
        reading.settled["width"] = str(len(table.names))
    wanted = {*(reading.wanted or ()), *map(source_column, reading.wanted or ())}
    texts = {source_column(name) for name in reading.wanted or () if "=" in name}
    for column in columns:
        name = table.names[column]
        if reading.wanted is None:
            encoded = encode(nodes, table, column, reading)
        elif name in texts:
            encoded = one_hot(name, as_categories(table.columns[column]))
        else:
            encoded = numbers_for_model(nodes, table, column, reading) if name in wanted else LEFT_OUT
        parts[encoded.how].append(name)
        names += encoded.names
        blocks += encoded.blocks
    within_limit(table.origin, len(names), MOST_FEATURES, "feature columns")
    note_features(table, parts, reading)
    if names:
        features = hstack(blocks, format="csr")
        nodes.features, nodes.feature_names = features if mostly_zero(features) else features.toarray(), names


def note_features(table: Table, parts: dict[str, list[str]], reading: Reading) -> None:
    if said := [f"{part} {some(columns)}" for part, columns in parts.items() if columns]:
        remedy = " (see --feature-columns)" if parts["left out"] and reading.wanted is None else ""
        reading.note(table.origin, f"features: {'; '.join(said)}{remedy}")


def encode(nodes: Nodes, table: Table, column: int, reading: Reading) -> Encoded:
    """Ids, and text that is as varied as names, are left out unless the user asked for them."""
    name, cells, asked = table.names[column], table.columns[column], bool(reading.feature_columns)
    is_id = not (asked or table.all_features) and (is_another_id(name, cells) or cells == nodes.ids)
    if is_id or all(map(is_missing, cells)):
        return LEFT_OUT
    if numeric := numeric_features(table, column, dispensable=True):
        return with_gaps_filled(nodes, numeric, reading)
    most = min(MOST_CATEGORIES, len(cells) - 1, max(len(cells) / 2, 5))
    values = as_categories(cells)
    return one_hot(name, values) if asked or len(set(values)) <= most else LEFT_OUT


def numbers_for_model(nodes: Nodes, table: Table, column: int, reading: Reading) -> Encoded:
    if numeric := numeric_features(table, column, dispensable=False):
        return with_gaps_filled(nodes, numeric, reading)
    cells = table.columns[column]
    row = int(np.argmin([is_number(c) or is_missing(c) or c.lower() in TRUTH for c in cells]))
    raise HogeError(
        f"{table.where(row, column)}: the model takes this column as numbers, or as yes and no, and "
        f"{cells[row][:40]!r} is neither. Mend the cell, or leave it empty."
    )


def with_gaps_filled(nodes: Nodes, numeric: dict[str, Array], reading: Reading) -> Encoded:
    blocks = [csc_array(filled(nodes, name, values, reading)[:, None]) for name, values in numeric.items()]
    return Encoded("numbers from", list(numeric), blocks)


def one_hot(name: str, values: Array) -> Encoded:
    categories, codes = np.unique(values, return_inverse=True)
    present = np.flatnonzero(categories != "")
    block = csc_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))[:, present]
    return Encoded("one-hot from", [f"{name}={category}" for category in categories[present]], [block])


def keep_unused(nodes: Nodes, table: Table, columns: list[int]) -> None:
    """Keep the columns that gave no feature here. In another file they may have, and a model may need them."""
    used = {*map(source_column, nodes.feature_names or ()), *nodes.means}
    for column in columns:
        if table.names[column] not in used:
            nodes.unencoded[table.names[column]] = as_categories(table.columns[column])


def as_categories(cells: Sequence[str]) -> Array:
    """In one letter case, and empty where missing."""
    category = {cell: "" if is_missing(cell) else cell.casefold() for cell in set(cells)}
    return np.array([category[cell] for cell in cells], object)


def numeric_features(table: Table, column: int, dispensable: bool) -> dict[str, Array]:
    """By name: one for a column of numbers, several for a column of vectors, and none for text."""
    name, entries = table.names[column], vectors(table.columns[column])
    if entries is not None:
        features = {f"{name}[{i}]": values for i, values in enumerate(entries.T)}
    else:
        values = numbers(table, column, dispensable)
        features = {} if values is None else {name: values}
    for values in features.values():
        if np.isinf(values).any():
            raise HogeError(
                f"{table.where(int(np.isinf(values).argmax()), column)}: a feature must be finite."
            )
    return features


def filled(nodes: Nodes, name: str, values: Array, reading: Reading) -> Array:
    gaps = np.isnan(values)
    nodes.means[name] = mean = 0.0 if gaps.all() else float(values[~gaps].mean())
    if not gaps.any():
        return values
    learned = reading.model.learned_means().get(name) if reading.model else None
    whose = "the column's mean" if learned is None else "the training graph's mean"
    reading.warn(
        f"{counted(int(gaps.sum()), 'missing value')} of {name!r} in {nodes.origin} filled with {whose}"
    )
    nodes.unencoded[name] = values
    return np.where(gaps, mean if learned is None else learned, values)
