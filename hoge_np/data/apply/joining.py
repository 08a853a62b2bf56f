"""Joining edges, features and labels by id into one Graph, and saying what had to be cleaned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hoge_np.arrays import Array, Matrix
from hoge_np.data.cells import spelling
from hoge_np.data.opening import MOST_FEATURES, MOST_NODES, within_limit
from hoge_np.data.reading import Edges, Nodes, Reading, check_distinct
from hoge_np.data.words import bare, counted, in_order, some
from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split
from hoge_np.graph.adjacency import as_matrix
from hoge_np.graph.features import TableColumns
from hoge_np.graph.labels import class_sizes
from hoge_np.graph.splits import check_split


def join(edges: Edges, features: Nodes | None, labels: Nodes | None, reading: Reading, name: str) -> Graph:
    parts = [part for part in (features, labels) if part is not None]
    ids = all_ids(edges, parts, features, reading)
    place = {str(node): row for row, node in enumerate(ids)}
    pairs = rows_of(edges.ids, place)[edges.pairs]
    x = table = None
    if features is not None:
        rows = rows_of(features.ids, place)
        x, table = spread_rows(features, rows, len(ids)), spread_columns(features, rows, len(ids))
    y = labels_in_order(labels, place, reading) if labels else None
    links, weights = links_of(edges, pairs, reading)
    graph = Graph.from_edges(
        links, x, y, weights=weights, ids=ids, directed=reading.directed, name=name, table=table,
        feature_names=features.feature_names if features else None,
        listed_features=bool(features and features.listed_features),
    )  # fmt: skip
    with_splits = [part for part in parts if part.splits]
    if with_splits and graph.n_classes and not (reading.says_none("split_column") or reading.model):
        part = with_splits[-1]  # the labels' own, if both have some
        rows = rows_of(part.ids, place)
        graph.splits = tuple(own_split(graph, rows, masks, part.origin, reading) for masks in part.splits)
    reading.notes.append(cleaning_note(graph, pairs))
    return graph


def all_ids(edges: Edges, parts: list[Nodes], features: Nodes | None, reading: Reading) -> list[Any]:
    """Nodes keep a graph file's own order. Otherwise they are sorted, so that the order of rows changes nothing."""
    check_distinct(edges.origin, edges.ids)
    in_edges = set(map(str, edges.ids))
    described = {node for part in parts for node in checked_ids(edges, in_edges, part)}
    within_limit(edges.origin, len(in_edges | described), MOST_NODES, "nodes")
    if parts and (strangers := in_order(in_edges - described)):
        text = f"{counted(len(strangers), 'node')} that only the edge list knows joined with no features and no label"
        is_end = not {"0", str(len(described))}.isdisjoint(strangers)
        shifted = ". If one file counts from 0 and another from 1, every node has the wrong row"
        reading.warn(f"{text}: {some(strangers, 3)}" + shifted * (is_end and "0" in in_edges ^ described))
    if features and features.features is not None and (absent := len(described) - len(features.ids)):
        reading.warn(f"{counted(absent, 'node')} missing from {features.origin} got zeros for features")
    if not edges.ordered:
        return in_order(in_edges | described)
    extra = in_order(described - in_edges)
    return edges.ids + [int(n) if edges.numbered and n.isdecimal() and n[0] != "0" else n for n in extra]


def rows_of(nodes: Sequence[Any], place: dict[str, int]) -> Array:
    return np.array([place[str(node)] for node in nodes], np.int64)


def links_of(edges: Edges, pairs: Array, reading: Reading) -> tuple[Array, Array | None]:
    """The pairs and any weights, with those that the source calls undirected a second time, turned round."""
    if edges.weights is None and reading.weighted:
        raise HogeError(f"--weighted needs weights, and {edges.origin} has none.")
    if edges.weights is not None and not reading.weighted and (edges.weights != 1).any():
        reading.note(edges.origin, "its edges have weights, which are not used (--weighted reads them)")
    weights = edges.weights if reading.weighted else None
    if edges.both_ways is None:
        return pairs, weights
    turned = edges.both_ways & (pairs[:, 0] != pairs[:, 1])
    links = np.concatenate([pairs, pairs[turned, ::-1]])
    return links, None if weights is None else np.concatenate([weights, weights[turned]])


def labels_in_order(part: Nodes, place: dict[str, int], reading: Reading) -> list[Any] | None:
    if part.labels is None:
        return None
    if len(part.labels) != len(part.ids):
        raise HogeError(f"{part.origin} has {len(part.labels)} labels for {len(part.ids)} nodes.")
    marks = set(map(spelling, reading.unlabelled))
    labels = [None if spelling(label) in marks else label for label in part.labels] if marks else part.labels
    label_of = dict(zip(map(str, part.ids), labels, strict=True))
    return [label_of.get(node) for node in place]


def own_split(graph: Graph, rows: Array, masks: Split, origin: str, reading: Reading) -> Split:
    """A node without a label can neither train nor be scored, so it is left out of its set."""
    parts = [rows[mask] for mask in masks]
    labelled = [part[graph.labels[part] >= 0] for part in parts]
    if left_out := sum(map(len, parts)) - sum(map(len, labelled)):
        reading.note(origin, f"{counted(left_out, 'unlabelled node')} left out of the split")
    if not len(labelled[1]):
        reading.warn(f"the split in {origin} has no validation nodes, so the training nodes choose the epoch")
    try:
        return check_split(labelled, graph.labels, graph.ids)
    except HogeError as error:
        raise HogeError(f"{origin}: {error} Mend the split, or use --split-column none.") from error


def checked_ids(edges: Edges, in_edges: set[str], part: Nodes) -> set[str]:
    check_distinct(part.origin, part.ids)
    ids = set(map(str, part.ids))
    shared = len(ids & in_edges)
    if 2 * shared < min(len(ids), len(in_edges)):
        raise HogeError(
            f"The ids barely overlap: only {shared:,} of the {len(ids):,} in {part.origin}, such as "
            f"{some([node for node in part.ids if str(node) not in in_edges], 3)}, appear in {edges.origin}, "
            f"which has {some(edges.ids, 3)}. Ids must match exactly, so 01 is not 1. "
            "If they are in another column, use --id-column (none for row numbers)."
        )
    if len(ids) == len(in_edges) > 10 and ids ^ in_edges == {"0", str(len(ids))}:
        zero, one = (part.origin, edges.origin) if "0" in ids else (edges.origin, part.origin)
        raise HogeError(f"{zero} numbers its nodes from 0, and {one} from 1. Renumber one of them.")
    # A table with a row for each node may list two that are spelt nearly alike. Rows of features cannot say so.
    unmatched = in_edges if part.listed_features and shared < len(ids) else in_edges - ids
    spellings = {bare(node): node for node in unmatched}
    for node in sorted(ids - in_edges):
        if twin := spellings.get(bare(node)):
            raise HogeError(f"The edges have {twin!r}, and {part.origin} has {node!r}. Write them alike.")
    return ids


def spread_rows(part: Nodes, rows: Array, nodes: int) -> Matrix | None:
    """Row i of the features goes to `rows[i]`, and the other nodes get zeros."""
    if part.features is None:
        return None
    features = as_matrix(part.features, f"features in {part.origin}")
    if features.shape[0] != len(rows):
        raise HogeError(f"{part.origin} has {features.shape[0]} rows of features for {len(rows)} nodes.")
    within_limit(part.origin, features.shape[1], MOST_FEATURES, "feature columns")
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, np.arange(len(rows)))), shape=(nodes, len(rows))) @ features


def spread_columns(part: Nodes, rows: Array, nodes: int) -> TableColumns | None:
    """Likewise for what is kept of a table's columns."""
    if part.unencoded is None:
        return None
    table = TableColumns(len(rows), {})
    for column, values in part.unencoded.items():
        table.unencoded[column] = np.full(nodes, "" if values.dtype == object else 0, values.dtype)
        table.unencoded[column][rows] = values
    return table


def cleaning_note(graph: Graph, pairs: Array) -> str:
    """One line, which leaves out whatever there was none of."""
    ends = pairs if graph.directed else np.sort(pairs, axis=1)
    keys = np.sort(ends[:, 0] * graph.n_nodes + ends[:, 1])
    linked = np.zeros(graph.n_nodes, bool)
    linked[pairs[pairs[:, 0] != pairs[:, 1]]] = True
    counts = {
        "repeated edge": np.count_nonzero(keys[1:] == keys[:-1]),
        "self-loop": np.count_nonzero(graph.adjacency.diagonal()),
        "isolated node": np.count_nonzero(~linked),
        "unlabelled node": np.count_nonzero(graph.labels < 0) if graph.n_classes else 0,
    }
    facts = [f"{counted(len(pairs), 'edge row')}, {'directed' if graph.directed else 'made undirected'}"]
    facts += [counted(int(count), noun) for noun, count in counts.items() if count]
    if lonely := graph.classes[class_sizes(graph.labels) == 1].tolist():
        facts.append(f"classes of one node, which may be misspellings: {some(lonely)}")
    return "; ".join(facts) + "."
