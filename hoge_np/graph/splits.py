"""Dividing the labelled nodes into training, validation and test sets."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from hoge_np.arrays import Array
from hoge_np.errors import HogeError


class Labelled(Protocol):
    """What splitting needs of a `Graph`."""

    labels: Array
    classes: Array
    ids: Array


class Split(NamedTuple):
    """Three disjoint sets of nodes, each given as row numbers or as a boolean mask."""

    train: Array
    validation: Array
    test: Array


def split_by_fractions(graph: Labelled, train: float = 0.6, validation: float = 0.2, seed: int = 0) -> Split:
    """A stratified split; what is left is the test set. A tiny class fills training first, then validation."""
    if not (train > 0 and validation >= 0 and train + validation <= 1):
        raise HogeError(
            f"The fractions {train} and {validation} do not make a split: "
            "training must be above 0, validation at least 0, and their sum at most 1."
        )
    parts = []
    for members in shuffled_classes(graph, np.random.default_rng(seed)):
        trained = max(1, round(train * len(members)))
        if len(members) > 1 and validation > 0:
            trained = min(trained, len(members) - 1)
        validated = max(1, round(validation * len(members))) if validation > 0 else 0
        parts.append(np.split(members, [trained, trained + validated]))
    return Split(*(np.sort(np.concatenate(nodes)) for nodes in zip(*parts, strict=True)))


def split_per_class(graph: Labelled, labels: int = 20, validation: int = 500, seed: int = 0) -> Split:
    """`labels` training nodes from each class, then `validation` nodes from the rest; the others test.

    A class with no more than `labels` nodes gives half of them, and validation takes at most half the rest.
    """
    if labels < 1 or validation < 0:
        raise HogeError("A split needs at least one label a class, and a validation size of 0 or more.")
    rng = np.random.default_rng(seed)
    classes = shuffled_classes(graph, rng)
    taken = [nodes[: labels if len(nodes) > labels else (len(nodes) + 1) // 2] for nodes in classes]
    train = np.concatenate(taken)
    rest = rng.permutation(np.setdiff1d(np.concatenate(classes), train))
    cut = min(validation, (len(rest) + 1) // 2)
    return Split(np.sort(train), np.sort(rest[:cut]), np.sort(rest[cut:]))


def split_by_ids(graph: Labelled, split: Any) -> Split:
    """From three lists of ids, in order or by name. Ids are compared as text."""
    named = split if isinstance(split, Mapping) else dict(zip(Split._fields, split, strict=False))
    if len(split) != 3 or set(named) != set(Split._fields):
        raise HogeError("`split` is three lists of ids: train, validation and test.")
    row_of = {str(node): row for row, node in enumerate(graph.ids.tolist())}
    parts = [list(nodes.tolist() if hasattr(nodes, "tolist") else nodes) for nodes in Split(**named)]
    if any(len(nodes) > 2 and set(map(str, nodes)) <= {"0", "1", "False", "True"} for nodes in parts):
        raise HogeError(
            "`split` takes ids, and these are masks. Add them to the table of nodes, as the columns train_mask, "
            "val_mask and test_mask."
        )
    if unknown := [node for nodes in parts for node in nodes if str(node) not in row_of]:
        raise HogeError(f"The split lists {unknown[0]!r}, which is not the id of a node.")
    return check_split([[row_of[str(node)] for node in nodes] for nodes in parts], graph.labels, graph.ids)


def shuffled_classes(graph: Labelled, rng: np.random.Generator) -> list[Array]:
    if not len(graph.classes):
        raise HogeError("The graph has no labelled node, so there is nothing to train on.")
    return [rng.permutation(np.flatnonzero(graph.labels == c)) for c in range(len(graph.classes))]


def check_split(split: Any, labels: Array, ids: Array) -> Split:
    """The split as sorted row numbers, once it is known to be disjoint and labelled."""
    if not isinstance(split, (tuple, list)) or len(split) != 3:
        raise HogeError("A split is Split(train, validation, test), each row numbers or a boolean mask.")
    parts = {part: as_rows(nodes, part, len(labels)) for part, nodes in Split(*split)._asdict().items()}
    for part, rows in parts.items():
        if len(unlabelled := rows[labels[rows] < 0]):
            raise HogeError(f"Node {ids[unlabelled[0]]} is in the {part} set, but has no label.")
    shared = np.flatnonzero(np.bincount(np.concatenate(list(parts.values()))) > 1)
    if len(shared):
        places = " and ".join(part for part, rows in parts.items() if shared[0] in rows)
        raise HogeError(f"Node {ids[shared[0]]} is in more than one set: {places}.")
    if not len(parts["train"]):
        raise HogeError("The split has no training node.")
    return Split(**parts)


def as_rows(nodes: Any, part: str, count: int) -> Array:
    nodes = np.asarray(nodes)
    if nodes.dtype == bool and nodes.shape == (count,):
        return np.flatnonzero(nodes)
    is_whole = nodes.ndim == 1 and nodes.dtype.kind in "iu"
    if nodes.size and not (is_whole and 0 <= nodes.min() <= nodes.max() < count):
        raise HogeError(
            f"The {part} set must be row numbers from 0 to {count - 1}, or a mask of {count} booleans. "
            "For ids, use load(..., split=(train, validation, test))."
        )
    rows = np.unique(nodes).astype(np.int64)
    if len(rows) < nodes.size:
        raise HogeError(f"The {part} set lists a node twice. If it is a mask of 0 and 1, pass booleans.")
    return rows
