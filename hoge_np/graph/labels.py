"""Labels of any type, turned into class numbers."""

from numbers import Real
from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.errors import HogeError


def encode_labels(labels: Any) -> tuple[Array, Array]:
    """Each node's class number, or −1, and the classes' names in sorted order.

    None, NaN, empty text and masked entries are missing. So is the number −1, as in scikit-learn,
    unless the labels are exactly −1 and +1.
    """
    values = as_list(labels)
    present = {value for value in set(values) if not is_missing(value)}
    if present != {-1, 1}:
        present.discard(-1)
    numeric = all(isinstance(value, (Real, np.bool_)) for value in present)
    name_of = {value: value if numeric else str(value) for value in present}
    names = sorted(set(name_of.values()))
    number_of = {name: number for number, name in enumerate(names)}
    code_of = {value: number_of[name] for value, name in name_of.items()}
    return np.array([code_of.get(value, -1) for value in values], np.int64), np.array(names)


def as_list(labels: Any) -> list[Any]:
    """One label for each node, from a list, a vector, or an array of one column."""
    if isinstance(labels, (str, bytes, dict, set)) or not np.iterable(labels):
        raise HogeError("Labels must be a list or an array, with one entry for each node in row order.")
    labels = labels.toarray() if hasattr(labels, "toarray") else labels
    labels = np.asarray(labels, object) if hasattr(labels, "columns") else labels
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    values = [value[0] if isinstance(value, list) and len(value) == 1 else value for value in values]
    try:
        set(values)
    except TypeError as error:
        several = [row for row, value in enumerate(values) if np.count_nonzero(value) > 1]
        classes = "labels.argmax(axis=1)"
        if not all(map(np.any, values)):
            classes = f"np.where(labels.any(axis=1), {classes}, -1)"
        advice = f"Row {several[0]} has several." if several else f"For one-hot rows, pass {classes}."
        raise HogeError(f"Only one class for each node is supported, not a row. {advice}") from error
    return values


def is_missing(value: Any) -> bool:
    if value is None or isinstance(value, str):
        return not value
    same = value == value  # False for NaN; for pandas' NA, not a boolean at all
    return not (isinstance(same, (bool, np.bool_)) and same)


def class_sizes(labels: Array) -> Array:
    """How many nodes each class has. The unlabelled, at −1, are not counted."""
    return np.bincount(labels[labels >= 0])
