"""Features that give the label away, found by what they do and not by their names.

A plain copy of the label is left out, and only training labels decide that. Anything else gets a warning,
which changes nothing, and so may look at all the labels.
"""

from collections import Counter
from collections.abc import Iterator
from math import lgamma, log

import numpy as np
from scipy.sparse import csc_array

from hoge_np.arrays import Array
from hoge_np.data.cells import TRUTH
from hoge_np.data.plan import IGNORED
from hoge_np.data.reading import Reading
from hoge_np.data.words import plain, some
from hoge_np.graph import Graph
from hoge_np.graph.features import TableColumns, one_hot_features, source_column

MOST_NODES = 3000  # more would only take longer
NEARLY = 0.1  # a leak leaves at most this share of the mistakes that the commonest answer makes


def check_leaks(graph: Graph, reading: Reading) -> None:
    if reading.model or not graph.has_features or graph.n_classes < 2:
        return
    if graph.table and not reading.feature_columns:
        for name in copies(graph, graph.table):
            reading.warn(f"{name!r} repeats the label, so it was left out of the features")
            leave_out(graph, name)
            graph.table.unencoded.pop(name, None)
            for plan in reading.plans.values():
                plan.give(IGNORED, [i for i in plan.having("number", "category") if plan.names[i] == name])
    for names in giveaways(graph) if graph.has_features else ():
        columns = dict.fromkeys(map(source_column, names))
        words = " ".join(column if column.isidentifier() else plain(column) for column in columns)
        reading.warn(
            f"the label can be read almost perfectly from {some(names, 12)}. If that is not known for new nodes, "
            + (f"use --ignore-columns {words}" if graph.table else "take it out of the features")
        )


def copies(graph: Graph, table: TableColumns) -> list[str]:
    """The columns that have one value for each class, on the training nodes."""
    rows = graph.split().train
    for split in graph.splits:  # one split's training node may be another's test node
        rows = np.setdiff1d(rows, np.concatenate([split.validation, split.test]))
    spelled = np.array([str(name).casefold() for name in graph.classes.tolist()], object)
    found, rows = [], thinned(rows)
    for name, values, known in columns_of(graph, rows):
        labels, values = graph.labels[rows][known], values[known]
        codes = np.unique(values, return_inverse=True)[1]
        pairs = np.unique(codes * graph.n_classes + labels)
        one_to_one = 1 < len(set(labels)) == codes.max() + 1 == len(pairs)
        of_names = values.dtype == object and not set(values) <= TRUTH.keys()
        alike = np.mean(values == spelled[labels]) if of_names else 0
        exact_copy = one_to_one and (alike == 1 or log_arrangements(labels) > log(100 * graph.n_features))
        copy_with_slips = (
            alike > 0.7 and not graph.splits and same_counts(graph, table.unencoded[name], spelled)
        )
        if exact_copy or copy_with_slips:
            found.append(name)
    return found


def same_counts(graph: Graph, column: Array, spelled: Array) -> bool:
    """Whether the column names each class as often as the labels do, but for a few gaps.

    Without a split of its own, any node may come to be a test node. These counts do not depend on which
    node has which label.
    """
    rows = np.flatnonzero(graph.labels >= 0)
    counts = Counter(filter(None, column[rows]))
    return counts.total() >= 0.95 * len(rows) and counts <= Counter(spelled[graph.labels[rows]])


def giveaways(graph: Graph) -> list[list[str]]:
    """Columns from which the label follows, one at a time or, like one-hot copies, together."""
    rows = thinned(np.flatnonzero(graph.labels >= 0))
    labels = graph.labels[rows]
    if len(rows) < 6 or log_arrangements(labels) < log(4 * graph.n_features):
        return []  # with so few labels, some column may fit them by chance
    alone, together = [], {}
    for name, values, known in columns_of(graph, rows):
        codes = np.unique(values[known], return_inverse=True)[1]
        groups = codes
        if len(codes) >= 100 and codes.max() > len(codes) / 5:  # a measurement
            groups = np.searchsorted(np.sort(codes), codes) // 5  # five neighbours at a time
        if follows(labels[known], groups):
            alone.append([name])
        elif follows(codes, labels[known]):
            together[name] = np.zeros(len(rows), np.int64)
            together[name][known] = codes + 1
    if len(together) > 1:
        table = np.column_stack(list(together.values()))
        whole = table.all(axis=1)
        if follows(labels[whole], np.unique(table[whole], axis=0, return_inverse=True)[1].ravel()):
            return [*alone, list(together)]
    return [[name for (name,) in alone]] if alone else []


def follows(answers: Array, groups: Array) -> bool:
    """Whether each group's commonest answer is nearly always right. A group of one proves nothing."""
    if not len(answers):
        return False
    commonest, width = np.bincount(answers).argmax(), answers.max() + 1
    lone = np.bincount(groups)[groups] == 1
    pairs, counts = np.unique(groups[~lone] * width + answers[~lone], return_counts=True)
    best = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(best, pairs // width, counts)
    mistakes = len(answers) - best.sum() - np.count_nonzero(answers[lone] == commonest)
    by_chance = np.count_nonzero(answers != commonest)
    return bool(by_chance > 1 and mistakes <= NEARLY * by_chance)


def columns_of(graph: Graph, rows: Array) -> Iterator[tuple[str, Array, Array]]:
    """Each column as it was before encoding: its name, its values on these rows, and which are not gaps."""
    if not len(rows):
        return
    x = csc_array(graph.features[rows])
    sizes = np.bincount(graph.labels[rows])
    names = graph.feature_names or [f"feature {place}" for place in range(graph.n_features)]
    unencoded = graph.table.unencoded if graph.table else {}
    columns = {name: values[rows] for name, values in unencoded.items()}
    # A column that is almost all zeros cannot mark even the smallest class, and most columns of words are.
    for place in np.flatnonzero(np.diff(x.indptr) >= sizes[sizes > 0].min() / 2):
        if names[place] not in unencoded and source_column(names[place]) not in unencoded:
            columns[names[place]] = x[:, [place]].toarray()[:, 0]
    described = np.count_nonzero(np.diff(x.tocsr().indptr))
    for name, values in columns.items():
        known = values != "" if values.dtype == object else ~np.isnan(values)
        if 2 * known.sum() >= described > 0:
            yield name, values, known


def leave_out(graph: Graph, column: str) -> None:
    names = graph.feature_names or ()
    kept = [place for place, name in enumerate(names) if column not in (name, source_column(name))]
    graph.has_features, graph.feature_names = bool(kept), tuple(names[place] for place in kept) or None
    graph.features = graph.features[:, kept] if kept else one_hot_features(graph.n_nodes)


def thinned(rows: Array) -> Array:
    rng = np.random.default_rng(0)
    return rows if len(rows) <= MOST_NODES else rng.choice(rows, MOST_NODES, replace=False)


def log_arrangements(labels: Array) -> float:
    """The logarithm of the number of ways to deal these labels out. A column fits one of them by chance."""
    return lgamma(len(labels) + 1) - sum(lgamma(count + 1) for count in np.bincount(labels))
