"""Graphs stored as named arrays, whatever the file. Entry (i, j) of a matrix is an edge from i to j."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from hoge_np.arrays import Array, Matrix, dense
from hoge_np.data.opening import MOST_BYTES, MOST_ISOLATED, MOST_NODES, within_limit
from hoge_np.data.plan import IGNORED, Plan
from hoge_np.data.reading import Edges, Nodes, Reading, Source
from hoge_np.data.words import some
from hoge_np.errors import HogeError
from hoge_np.graph import Split
from hoge_np.graph.adjacency import as_matrix

# The names under which each part is usually stored, in lower case.
ADJACENCY = ("adj", "adj_matrix", "adjacency", "network", "a", "w")
EDGES, WEIGHTS = ("edges", "edge_index"), ("edge_weight", "edge_weights", "weights")
FEATURES = ("attr", "attr_matrix", "node_features", "node_feat", "features", "feat", "attributes", "x")
LABELS = ("labels", "node_labels", "node_label", "label", "group", "gnd", "class", "y")
NAMES = ("node_names", "names")
MASKS = [(f"{part}_masks", f"{part}_mask") for part in ("train", "val", "test")]
ROLES = {
    "edges": ADJACENCY + EDGES,
    "weight": WEIGHTS,
    "features": (*FEATURES, "attr_names"),
    "label": (*LABELS, "class_names"),
    "id": NAMES,
    "split": sum(MASKS, ()),
}
OTHER_LABELS = "Only one class for each node is supported. Give --labels, or use --label-column none."
KEYS = {key: role for role, keys in ROLES.items() for key in keys}


def check_node_count(origin: Any, nodes: int, edges: int) -> None:
    """A few bytes can declare millions of nodes."""
    within_limit(origin, nodes, MOST_NODES, "nodes")
    within_limit(origin, nodes - 2 * edges, MOST_ISOLATED, "nodes that have no edge")


def take(unread: dict[str, Any], *names: str) -> Any:
    """The first of these arrays that is there, which is then no longer unread."""
    return next((unread.pop(name) for name in names if name in unread), None)


def from_arrays(origin: Any, arrays: Mapping, reading: Reading, first: int = 0, count: int = 0) -> Source:
    """An array that was left unopened is None. The format numbers its rows from `first`, and may `count` them."""
    unread = {key.lower(): array for key, array in arrays.items() if array is not None}
    features, names = take(unread, *FEATURES), take(unread, *NAMES)
    labels = take(unread, *LABELS) if reading.wants_own_labels else None
    weights: Array | None
    if (adjacency := take(unread, *ADJACENCY)) is not None:
        count, pairs, weights = from_adjacency(origin, adjacency, reading)
    else:
        pairs, weights = stored_edges(origin, unread, first, reading), take(unread, *WEIGHTS)
        weights = None if weights is None else weights.ravel()
        # Edges do not know of isolated nodes at the end. Features do, and so do labels and names.
        sizes = [v.size if 1 in v.shape else v.shape[0] for v in (labels, names) if v is not None]
        sizes = [features.shape[0]] if features is not None else sizes
        count = count or next(iter(sizes), int(pairs.max(initial=-1)) + 1)
        check_node_count(origin, count, len(pairs))
        if pairs.max(initial=0) >= count:
            raise HogeError(f"An edge in {origin} names row {pairs.max()}, but there are {count} nodes.")

    ids: list[Any] = list(range(count)) if names is None else [str(name).strip() for name in names.ravel()]
    if len(ids) != count:
        raise HogeError(f"{origin} must name each of its {count} nodes once.")
    nodes = Nodes(str(origin), ids, features)
    if labels is not None:
        nodes.labels = label_list(origin, labels, count, take(unread, "class_names"))
    nodes.splits = stored_splits(origin, unread, count)
    if features is not None and "attr_names" in unread:
        nodes.feature_names = list(map(str, unread.pop("attr_names")))
    if len(arrays) > 1:
        is_read = {key: arrays[key] is not None and key.lower() not in unread for key in arrays}
        roles = [KEYS[key.lower()] if is_read[key] else IGNORED for key in arrays]
        reading.plans["arrays"] = Plan(Path(origin).name, "", list(arrays), roles)
    edges = Edges(str(origin), ids, pairs, weights, ordered=True, numbered=names is None)
    edges.may_count_from_one = edges.numbered and first == 1
    return Source(edges, nodes)


def stored_edges(origin: Any, unread: dict[str, Any], first: int, reading: Reading) -> Array:
    """(edges, 2) row numbers from 0, which MATLAB stores as floats from 1."""
    is_edge_index = "edges" not in unread
    if (pairs := take(unread, *EDGES)) is None:
        raise HogeError(f"{origin} holds no graph: it has none of {some(ADJACENCY + EDGES, 8)}.")
    pairs = as_matrix(pairs.T if is_edge_index else pairs, f"edge list in {origin}")
    pairs = pairs.T if pairs.shape[1] != 2 == pairs.shape[0] else pairs
    if pairs.shape[1] != 2 or not ((pairs >= 0) & (pairs < 2**62) & (pairs == pairs.round())).all():
        raise HogeError(f"The edges in {origin} must be pairs of row numbers. Their shape is {pairs.shape}.")
    if first and pairs.min(initial=1) > 0:
        pairs = pairs - 1
        reading.note(origin, "its edges count the rows from 1")
    return pairs.astype(np.int64)


def stored_splits(origin: Any, unread: dict[str, Any], count: int) -> list[Split]:
    """Each mask is a vector, or a stack of them that runs either way. One vector may serve a whole stack."""
    masks = [take(unread, *keys) for keys in MASKS]
    if masks[0] is None:
        return []
    masks = [np.zeros(count, bool) if mask is None else mask for mask in masks]
    if not all(count in mask.shape and np.isin(mask, (0, 1)).all() for mask in masks):
        raise HogeError(f"The masks of {origin} must say true or false for each of its {count:,} nodes.")
    stacks = [np.atleast_2d(mask if mask.shape[-1] == count else mask.T).astype(bool) for mask in masks]
    return [Split(*parts) for parts in zip(*np.broadcast_arrays(*stacks), strict=True)]


def from_adjacency(origin: Any, adjacency: Matrix, reading: Reading) -> tuple[int, Array, Array]:
    """The number of nodes, the pairs and their weights."""
    check_node_count(origin, max(adjacency.shape, default=0), adjacency.size)
    entries = coo_array(as_matrix(adjacency, f"adjacency in {origin}"))
    if entries.shape[0] != entries.shape[1]:
        raise HogeError(f"The adjacency in {origin} must be square, but its shape is {entries.shape}.")
    entries.eliminate_zeros()
    if reading.directed:
        reading.note(origin, "entry (i, j) is an edge from i to j, so of a Graph save the transpose")
    return entries.shape[0], np.column_stack([entries.row, entries.col]), entries.data


def label_list(origin: Any, labels: Matrix, count: int, class_names: Any) -> list[Any]:
    """From a vector, or from one-hot rows."""
    within_limit(origin, int(np.prod(labels.shape, dtype=object)), MOST_BYTES, "label cells")
    labels = dense(labels)
    if labels.size != count and labels.ndim == 2:
        marks = np.count_nonzero(labels, axis=1)
        if marks.max(initial=0) > 1:
            raise HogeError(f"{origin}: row {marks.argmax()} has several labels. {OTHER_LABELS}")
        labels = np.where(marks > 0, (labels != 0).argmax(axis=1), -1)
    values = labels.ravel().tolist()
    if labels.dtype.kind == "f":
        if any(value % 1 > 0 for value in values):
            raise HogeError(f"{origin}: the labels look like measurements. {OTHER_LABELS}")
        values = [int(value) if np.isfinite(value) else None for value in values]
    if class_names is None or labels.dtype.kind not in "iu":
        return values
    return [None if value < 0 else str(class_names.ravel()[value]) for value in values]
