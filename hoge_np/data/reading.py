"""One call of `load`: its options, the plans and notes that it gathers, and the parts of a graph that it passes on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Matrix
from hoge_np.data.opening import open_file
from hoge_np.data.plan import Plan
from hoge_np.data.table import Table
from hoge_np.data.words import plain
from hoge_np.errors import HogeError
from hoge_np.graph import Split

WARNING = "Warning: "
NONE = "none"  # in place of a column's name
# As pandas, NumPy and R write whole numbers.
AS_FLOAT = re.compile(r"-?(\d{1,15}\.0+|\d(\.\d+)?e\+(0\d|1[0-4]))", re.IGNORECASE)


@dataclass
class Reading:
    """`load` explains the options."""

    id_column: str | None = None
    label_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    split_column: str | None = None
    split_values: str = ""
    ignore_columns: Sequence[str] = ()
    feature_columns: Sequence[str] = ()
    unlabelled: Sequence[str] = ()
    format: str | None = None
    header: bool | None = None
    directed: bool = False
    weighted: bool = False
    encoding: str = "utf-8-sig"
    model: Any = None  # the `Inputs` of the trained model that the graph is read for
    beside: Sequence[str] = ()  # which of labels, nodes and features were given beside the edges
    found: set[str] = field(default_factory=set, init=False)  # the columns named above that some table had
    plans: dict[str, Plan] = field(default_factory=dict, init=False)  # for "edges", "nodes" and so on
    notes: list[str] = field(default_factory=list, init=False)

    def text_of(self, path: Path) -> str:
        with open_file(path, self.encoding) as file:
            text = file.read()
        if "\0" in text:
            raise UnicodeError
        return text

    def says_none(self, option: str) -> bool:
        return (getattr(self, option) or "").lower() == NONE

    @property
    def wants_own_labels(self) -> bool:
        """Whether the labels are to come from the graph's own file."""
        return not ({"labels", "nodes"} & set(self.beside) or self.says_none("label_column"))

    def begin(self, part: str, table: Table) -> Plan:
        """A plan in which only the format has given roles."""
        roles = [table.declared.get(column, "") for column in range(len(table.names))]
        self.plans[part] = Plan(Path(table.origin).name, "", list(table.names), roles)
        return self.plans[part]

    def stored(self, *parts: str) -> Plan:
        """The model's plan for the first of these parts that it has, or else an empty plan."""
        plans = (self.model and self.model.plan) or {}
        return next((Plan(**plans[part]) for part in parts if part in plans), Plan())

    def is_unrecorded(self, table: Table) -> bool:
        """Whether a run of format 1 or 2 was trained on this file, and did not record its ends."""
        is_old = self.model and "edges" in (self.model.plan or {}) and not self.stored("edges").file
        return bool(is_old and not self.stored("edges").names and self.model.name == Path(table.origin).name)

    def note(self, path: Any, text: str) -> None:
        self.notes.append(f"{Path(path).name}: {text}.")

    def warn(self, text: str) -> None:
        self.notes.append(f"{WARNING}{text}.")


def recalled(table: Table, stored: Plan, role: str) -> list[int]:
    """The column that had this role in training. Without a header, only a table of the same width has it."""
    if not table.has_header and stored.file and len(stored.names) != len(table.names):
        return []
    names = [stored.names[column] for column in stored.having(role)]
    for same in (str, plain):
        if len(found := [i for i, own in enumerate(table.names) if same(own) in map(same, names)]) == 1:
            return found
    return []


@dataclass
class Nodes:
    """What one source says about nodes."""

    origin: str
    ids: Sequence[Any]
    features: Matrix | None = None
    feature_names: list[str] | None = None
    listed_features: bool = False  # only the features that are not zero were written down
    labels: Sequence[Any] | None = None
    splits: Sequence[Split] = ()  # as masks over `ids`
    unencoded: dict[str, Array] | None = None  # as in `TableColumns`, if the features come from a table


@dataclass
class Edges:
    """What one source says about edges."""

    origin: str
    ids: list[Any]
    pairs: Array  # (edges, 2): the source's and the target's places in `ids`
    weights: Array | None = None
    ordered: bool = False  # `ids` is the source's own list of nodes, and not merely those that edges mention
    numbered: bool = False  # `ids` are only the numbers of a matrix's rows
    may_count_from_one: bool = False  # a table may number those rows from 1
    both_ways: Array | None = None  # a mask of the edges that the source calls undirected


class Source(NamedTuple):
    """A parsed source. Tables still need a plan. `Edges` and `Nodes` come from formats that leave no choice."""

    edges: Table | Edges
    nodes: Table | Nodes | None = None
    ids: list[Any] | None = None  # the nodes, if a format lists them beside its table of edges


@dataclass
class Given:
    """One of `nodes`, `features` and `labels`, or a graph file's own attributes."""

    part: str
    value: Any  # as the caller gave it
    content: Table | Nodes
    plan: Plan = field(default_factory=Plan)


def whole_ids(ids: Iterable[str], reading: Reading) -> dict[str, str]:
    """If all the ids are whole numbers, the plain spelling of those that are written as floats, such as 1.0."""
    spelling = {}
    for node in ids:
        if not node.removeprefix("-").isdecimal():
            if not (AS_FLOAT.fullmatch(node) and float(node).is_integer()):
                return {}
            spelling[node] = str(int(float(node)))
    # A model without features knows its nodes by the spelling that it was trained with.
    known_so = reading.model and not reading.model.n_features and spelling.keys() & set(reading.model.columns)
    return {} if known_so else spelling


def check_distinct(origin: str, ids: Iterable[Any]) -> None:
    for node, times in Counter(map(str, ids)).most_common(1):
        if times > 1:
            raise HogeError(f"{origin} must name each node once, and has {node!r} {times} times.")


def numbered_edges(origin: str, sources: Sequence, targets: Sequence, nodes: Iterable[str] = ()) -> Edges:
    """Edges between named nodes. `ids` begins with `nodes`."""
    place: dict[str, int] = defaultdict(count().__next__)  # a new id gets the next number
    for node in nodes:
        place[node]
    ends = [np.fromiter(map(place.__getitem__, cells), np.int64, len(cells)) for cells in (sources, targets)]
    return Edges(origin, list(place), np.column_stack(ends))
