"""What readers return: the edges of a graph, and facts about its nodes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Matrix
from hoge_np.data.opening import MOST_NODES, within_limit
from hoge_np.graph import Split


class Index(NamedTuple):
    """What was made of the index of a Series, DataFrame or dict."""

    ids: list[Any]
    in_order: bool  # the index was passed over, and row i is node i
    doubt: str


@dataclass
class Nodes:
    """What one source says about nodes."""

    origin: str
    ids: Sequence[Any]
    features: Matrix | None = None
    feature_names: list[str] | None = None
    listed_features: bool = False  # only the features that are not zero were written down
    labels: Sequence[Any] | None = None
    label_name: str = ""
    splits: Sequence[Split] = ()  # as masks over `ids`
    from_table: bool = False
    index: Index | None = None  # if the ids came from one
    means: dict[str, float] = field(default_factory=dict)  # these two become the graph's `TableColumns`
    unencoded: dict[str, Array] = field(default_factory=dict)


class EdgeColumns(NamedTuple):
    """Where in a `Table` the edges were found."""

    table: Any
    source: int
    target: int
    others: list[int]
    sure: bool  # the user or the header named the two ends


@dataclass
class Edges:
    """What one source says about edges. A graph file may bring nodes along."""

    origin: str
    ids: list[Any]
    pairs: Array  # (edges, 2): the source's and the target's places in `ids`
    weights: Array | None = None
    ordered: bool = False  # `ids` is the source's own list of nodes, and not merely those that edges mention
    numbered: bool = False  # `ids` are only the numbers of a matrix's rows
    may_count_from_one: bool = False  # a table may number those rows from 1
    row_names: list[str] = field(default_factory=list)  # what an index calls those rows
    nodes: Nodes | None = None
    both_ways: Array | None = None  # a mask of the edges that the source calls undirected
    columns: EdgeColumns | None = None
    layout: str = ""  # "rows", "lists" or "matrix", if the edges were in cells whose meaning is not declared
    doubtful: Sequence[str] = ()  # the words of the first line, if it might be a header or a title


def numbered_edges(
    origin: str, layout: str, sources: Sequence[str], targets: Sequence[str], nodes: Sequence[str] = ()
) -> Edges:
    """Edges between named nodes. `ids` begins with `nodes`, and then the first edge's ends."""
    place: dict[str, int] = defaultdict(count().__next__)  # a new id gets the next number
    for node in chain(nodes, sources[:1], targets[:1]):
        place[node]
    ends = [np.fromiter(map(place.__getitem__, cells), np.int64, len(cells)) for cells in (sources, targets)]
    within_limit(origin, len(place), MOST_NODES, "nodes")
    return Edges(origin, list(place), np.column_stack(ends), layout=layout)
