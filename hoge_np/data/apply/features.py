"""Features from a table. Numbers are taken as they are, and a category is one-hot encoded."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from scipy.sparse import coo_array, csc_array, csr_array, hstack, issparse

from hoge_np.arrays import Array, Matrix
from hoge_np.data.cells import as_categories, numbers, vectors
from hoge_np.data.opening import MOST_FEATURES, within_limit
from hoge_np.data.plan import Plan
from hoge_np.data.reading import Nodes, Reading
from hoge_np.data.table import Table
from hoge_np.data.words import counted
from hoge_np.errors import HogeError
from hoge_np.graph.features import mostly_zero


def give_features(nodes: Nodes, table: Table, plan: Plan, reading: Reading) -> None:
    nodes.unencoded = kept = {}
    blocks: list[Matrix] = []
    names: list[str] = []
    for column, (name, role) in enumerate(zip(plan.names, plan.roles, strict=True)):
        if role == "category":
            kept[name] = as_categories(table.text(column))
            categories, codes = np.unique(kept[name], return_inverse=True)
            present = np.flatnonzero(categories != "")
            blocks.append(csc_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))[:, present])
            names += [f"{name}={category}" for category in categories[present]]
        elif role in ("number", "list"):
            for feature, values in numeric_features(table, column, role, reading).items():
                blocks.append(filled(kept, feature, values, table.origin, reading)[:, None])
                names.append(feature)
    if names:
        runs = [list(run) for _, run in groupby(blocks, issparse)]  # one by one would be slow
        stacks = [hstack(run) if issparse(run[0]) else coo_array(np.hstack(run)) for run in runs]
        features = hstack(stacks, format="csr")
        nodes.features, nodes.feature_names = features if mostly_zero(features) else features.toarray(), names


def numeric_features(table: Table, column: int, role: str, reading: Reading) -> dict[str, Array]:
    """By name: one for a column of numbers, and one for each entry of a column of lists."""
    name = table.names[column]
    if role == "number":
        handle = str(column + 1) if "," in name else name  # a comma would separate two names
        advice = "" if reading.model else f". To do without the column, use --ignore-columns {handle!r}"
        features = {name: numbers(table, column, advice)}
    elif (lists := vectors(table.text(column))) is not None:
        features = {f"{name}[{i}]": entries for i, entries in enumerate(lists.T)}
    else:
        raise HogeError(
            f"{name!r} in {table.origin} must hold lists of numbers of one length, as in training."
        )
    for values in features.values():
        table.refuse_any(column, np.isinf(values), "must be finite, to be a feature")
    return features


def filled(kept: dict[str, Array], name: str, values: Array, origin: str, reading: Reading) -> Array:
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    whose = "the training graph's" if reading.model and reading.model.learned_means() else "the column's"
    count = counted(int(gaps.sum()), "missing value")
    reading.warn(f"{count} of {name!r} in {origin} filled with {whose} mean")
    kept[name] = values  # so that a model can fill the gaps as its own were filled
    return np.where(gaps, 0 if gaps.all() else values[~gaps].mean(), values)


def from_triples(table: Table, plan: Plan) -> Nodes:
    """(node, feature, value) rows, in which only the features that are not zero are written."""
    table = table.with_columns(plan.having("id", "feature", "value"))
    nodes, features = table.text(0), table.text(1)
    values = np.ones(len(nodes)) if len(table.names) == 2 else numbers(table, 2)
    table.refuse_any(-1, ~np.isfinite(values), "must be a finite number")
    ids, rows = numbered(nodes)
    names, columns = numbered(features)
    by_number = all(name.isdecimal() and len(name) < 100 for name in names)
    width = max(map(int, names)) + 1 if by_number else len(names)
    within_limit(table.origin, width, MOST_FEATURES, "feature columns")
    if by_number:
        columns = np.array([int(name) for name in names])[columns]

    _, first, entry = np.unique(rows * width + columns, return_index=True, return_inverse=True)
    fault = "is not the value that an earlier row gave this node for this feature"
    table.refuse_any(-1, values != values[first][entry], fault)
    matrix = csr_array((values[first], (rows[first], columns[first])), shape=(len(ids), width))
    return Nodes(table.origin, ids, matrix, None if by_number else names, listed_features=True)


def numbered(cells: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct cells in order, and each cell's place among them."""
    place = {cell: number for number, cell in enumerate(sorted(set(cells)))}
    return list(place), np.array([place[cell] for cell in cells], np.int64)
