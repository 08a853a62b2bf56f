"""The graph that everything else works on, validated once at the entrance."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array, triu

from hoge_np.arrays import Array, Sparse
from hoge_np.errors import HogeError
from hoge_np.graph.adjacency import as_matrix, clean_adjacency, normalize_adjacency
from hoge_np.graph.features import TableColumns, clean_features, one_hot_features
from hoge_np.graph.indexed import aligned, distinct_columns, in_one_order, is_indexed, is_pandas, names_nodes
from hoge_np.graph.labels import encode_labels
from hoge_np.graph.splits import Split, check_split, split_by_fractions


class Graph:
    """Nodes, edges, features and labels. The inputs are copied; treat the result as read-only.

    adjacency      (nodes, nodes), sparse or dense. Row i lists the nodes that i listens to
    features       (nodes, features), sparse or dense; None gives the sparse identity
    labels         one for each node, of any type; None, NaN, "" and −1 mean unlabelled
    ids            one distinct name for each node; row numbers by default
    directed       keep the edges' directions; otherwise each edge goes both ways
    weighted       keep the entries as weights; otherwise every edge counts 1
    splits         the data set's own splits, if it has any
    feature_names  one for each column, so that a saved model can match columns by name
    listed_features  the source lists only features that are not zero, so it may lack some of a model's
    node_data      other facts about nodes, by name. No model sees them
    name           for messages and reports
    notes          sentences on what was read and cleaned, which the command line prints
    presets        settings by model name, chosen on the graph's own splits. The named data sets bring theirs
    table          what `load` keeps of a table's columns, so that a model can fill gaps as its training did

    Features and labels in a Series, DataFrame or dict are matched to the ids by their index.
    Afterwards `labels` holds class numbers (−1 for unlabelled) and `classes` their names, in sorted order.
    """

    def __init__(
        self,
        adjacency: Any,
        features: Any = None,
        labels: Any = None,
        *,
        ids: Any = None,
        directed: bool = False,
        weighted: bool = False,
        splits: Sequence[Split] = (),
        feature_names: Sequence[str] | None = None,
        listed_features: bool = False,
        node_data: Mapping[str, Any] | None = None,
        name: str = "graph",
        notes: Sequence[str] = (),
        presets: Mapping[str, Mapping[str, Any]] | None = None,
        table: TableColumns | None = None,
    ) -> None:
        if names_nodes(adjacency):
            adjacency = in_one_order(adjacency, ids)
        matrix = as_matrix(adjacency, "adjacency")
        nodes = matrix.shape[0]
        if matrix.shape != (nodes, nodes) or nodes == 0:
            raise HogeError(
                f"The adjacency must be square with at least one node, but its shape is {matrix.shape}. "
                "For a list of edges, use Graph.from_edges."
            )
        self.name, self.notes, self.directed, self.weighted = name, tuple(notes), directed, weighted
        self.presets, self.table = dict(presets or {}), table
        self.plan: dict[str, dict[str, Any]] = {}  # how `load` read each file, for `like` to repeat
        self.ids: Array = np.arange(nodes) if ids is None else distinct_names(ids, nodes, "node id")
        if feature_names is None and is_pandas(features) and features.ndim == 2:
            feature_names = distinct_columns(features.columns)
        if is_indexed(features) or is_indexed(labels):
            features, labels = aligned(adjacency, ids, self.ids, features, labels)
        self.adjacency: Sparse = clean_adjacency(matrix, self.ids, directed, weighted)
        self.has_features, self.listed_features = features is not None, listed_features
        self.features = one_hot_features(nodes) if features is None else clean_features(features, self.ids)
        self.feature_names: tuple[str, ...] | None = None
        if feature_names is not None:
            names = distinct_names([str(name) for name in feature_names], self.n_features, "feature name")
            self.feature_names = tuple(names.tolist())
        self.labels, self.classes = encode_labels([None] * nodes if labels is None else labels)
        self.node_data = {key: np.array(values) for key, values in (node_data or {}).items()}
        for what, values in {"labels": self.labels, **self.node_data}.items():
            if values.shape[:1] != (nodes,):
                raise HogeError(f"The graph has {nodes} nodes, but {values.size} {what}.")
        splits = [splits] if isinstance(splits, Split) else splits
        self.splits = tuple(check_split(split, self.labels, self.ids) for split in splits)

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        features: Any = None,
        labels: Any = None,
        *,
        weights: Any = None,
        nodes: int | None = None,
        **options: Any,
    ) -> "Graph":
        """A graph from (source, target) pairs of row numbers, shaped (edges, 2). Messages go to the target.

        The number of nodes comes from `nodes`, the ids, the labels, the features or the largest row number.
        Giving `weights` makes the graph weighted. Other options are those of `Graph`.
        """
        rows = edges if isinstance(edges, np.ndarray) or not len(edges) else np.asarray(edges, object)
        if len(edges) and any(isinstance(end, str) for end in np.ravel(rows[:1])):
            raise HogeError(
                "Graph.from_edges takes row numbers. For text ids, use hoge_np.load(edges=pairs, labels=...), "
                "which also takes DataFrames, Series and dicts."
            )
        pairs = as_matrix(edges, "edge list") if len(edges) else np.empty((0, 2), int)
        if pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
            raise HogeError(
                f"Edges must be whole numbers shaped (edges, 2), not {pairs.dtype} shaped {pairs.shape}."
            )
        if nodes is None:
            given = [rows for rows in (options.get("ids"), labels, features) if rows is not None]
            sizes = [rows.shape[0] if hasattr(rows, "shape") else len(rows) for rows in given]
            nodes = sizes[0] if sizes else int(pairs.max(initial=-1)) + 1
            if given and given[0] is labels and is_indexed(labels):  # which may leave nodes out
                nodes = max(*sizes, int(pairs.max(initial=-1)) + 1)
        if len(outside := np.flatnonzero(((pairs < 0) | (pairs >= nodes)).any(axis=1))):
            raise HogeError(f"The edge {pairs[outside[0]].tolist()} names a row outside 0 to {nodes - 1}.")
        values = np.ones(len(pairs)) if weights is None else as_matrix([weights], "list of weights")[0]
        if len(values) != len(pairs):
            raise HogeError(f"There are {len(pairs)} edges, but {len(values)} weights.")
        adjacency = coo_array((values, (pairs[:, 1], pairs[:, 0])), shape=(nodes, nodes))
        return cls(adjacency, features, labels, **{"weighted": weights is not None, **options})

    @property
    def n_nodes(self) -> int:
        """Isolated and unlabelled nodes count too."""
        return len(self.ids)

    @property
    def n_features(self) -> int:
        """The number of feature columns: 0 if none were given."""
        return self.features.shape[1] if self.has_features else 0

    @property
    def n_classes(self) -> int:
        """The number of distinct labels."""
        return len(self.classes)

    @property
    def n_edges(self) -> int:
        """The length of `edges`."""
        return len(self.edges)

    @cached_property
    def edges(self) -> Array:
        """The distinct undirected pairs of row numbers, without self-loops, shaped (edges, 2)."""
        upper = triu(self.adjacency + self.adjacency.T, k=1, format="coo")
        return np.column_stack([upper.row, upper.col])

    @property
    def homophily(self) -> float:
        """Of the edges with both ends labelled, the share that join equal labels. NaN if there are none."""
        ends = self.labels[self.edges]
        ends = ends[(ends >= 0).all(axis=1)]
        return float(np.mean(ends[:, 0] == ends[:, 1])) if len(ends) else float("nan")

    @cached_property
    def a_hat(self) -> Sparse:
        """The normalised adjacency Â, in float32."""
        return normalize_adjacency(self.adjacency, self.directed)

    @property
    def weight_unit(self) -> float:
        """The median edge's weight. `fit` divides the weights by it, so that a self-loop counts as a typical edge."""
        return float(np.median(self.adjacency.data)) if self.weighted and self.adjacency.nnz else 1.0

    def in_units_of(self, unit: float) -> "Graph":
        """The same graph, with every edge's weight divided by `unit`."""
        if unit == 1:
            return self
        scaled = copy.copy(self)
        scaled.adjacency = self.adjacency / unit
        vars(scaled).pop("a_hat", None)  # this graph's, if it has been worked out
        return scaled

    def split(self, number: int = 0) -> Split:
        """The graph's own splits in turn or, if it has none, a stratified 60/20/20 split with this seed."""
        own = self.splits
        return own[number % len(own)] if own else split_by_fractions(self, seed=number)

    def __repr__(self) -> str:
        sizes = f"{self.n_nodes} nodes, {self.n_edges} edges, {self.n_features} features"
        return f"Graph({self.name!r}: {sizes}, {self.n_classes} classes)"


def distinct_names(names: Any, count: int, what: str) -> Array:
    values = names.tolist() if hasattr(names, "tolist") else list(names)
    if len(values) != count:
        raise HogeError(f"Expected {count} {what}s, but got {len(values)}.")
    if len(set(values)) != count:
        raise HogeError(f"The {what} {Counter(values).most_common(1)[0][0]!r} appears more than once.")
    if all(type(value) is int and abs(value) < 2**63 for value in values):
        return np.array(values, np.int64)
    return np.fromiter(values, object, count)  # not fixed-width text: one long name would widen them all


def check_graph(graph: Any) -> None:
    if not isinstance(graph, Graph):
        raise HogeError(f"Expected a Graph, not {type(graph).__name__}. See hg.load and hg.Graph.")
