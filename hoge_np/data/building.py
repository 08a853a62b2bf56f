"""The three steps: parse the sources into tables, propose a plan for each, and apply the plans."""

from pathlib import Path
from typing import Any

from hoge_np.data.apply.aligning import align, ids_of
from hoge_np.data.apply.edges import edges_from
from hoge_np.data.apply.joining import join
from hoge_np.data.apply.nodes import nodes_from
from hoge_np.data.cells import is_number
from hoge_np.data.propose.edges import propose_edges
from hoge_np.data.propose.labels import check_given_labels
from hoge_np.data.propose.nodes import propose_nodes
from hoge_np.data.propose.vetoes import stands_apart
from hoge_np.data.questions import settled
from hoge_np.data.reading import NONE, Edges, Given, Nodes, Reading, Source, check_distinct
from hoge_np.data.sources import READERS, parse_nodes, parse_source
from hoge_np.data.table import Table
from hoge_np.errors import HogeError
from hoge_np.graph import Graph

SUPPLIERS = {"labels": ("labels", "nodes", "attributes"), "features": ("features", "nodes", "attributes")}


def build(source: Any, beside: dict[str, Any], reading: Reading) -> Graph:
    """`beside` holds whichever of `labels`, `nodes` and `features` were given, in that order."""
    parsed = {}

    def planned(reading: Reading) -> tuple[Edges, dict[str, Given]]:
        reader = (reading.format, reading.header) if reading.format in READERS else None
        if reader not in parsed:  # so that trying the answers to a question seldom reads a file again
            parsed[reader] = parse(source, beside, reading)
        return propose(*parsed[reader], reading)

    return apply(*settled(planned, reading), reading)


def parse(value: Any, beside: dict[str, Any], reading: Reading) -> tuple[Source, dict[str, Given]]:
    source = parse_source(value, reading)
    givens = {} if source.nodes is None else {"attributes": Given("attributes", None, source.nodes)}
    known = possible_ids(source.edges) if beside else set()
    if isinstance(source.edges, Table) and stands_apart(source.edges):  # its first line may be a header
        known -= {cells[0] for cells in source.edges.columns if not is_number(cells[0])}
    return source, givens | {part: parse_nodes(value, part, known, reading) for part, value in beside.items()}


def propose(source: Source, givens: dict[str, Given], reading: Reading) -> tuple[Edges, dict[str, Given]]:
    """The plan of the edges is applied at once, since the tables of nodes are held against their ids."""
    edges = source.edges
    if isinstance(edges, Table):
        described = set().union(*(possible_ids(givens[part].content) for part in reading.beside))
        edges = edges_from(*propose_edges(edges, described, reading), source.ids, reading)
    for part, given in givens.items():
        wanted = {what for what in SUPPLIERS if supplier(what, givens) == part}
        if isinstance(given.content, Table):
            given.plan = propose_nodes(given.content, part, wanted, possible_ids(edges), reading)
        elif "labels" in wanted:
            check_given_labels(given.content, part == "attributes", reading)
        if part == "attributes" and given.plan.having("id") > [0]:  # an attribute names the nodes
            edges.ids = ids_of(given)
            check_distinct(f"--id-column: {edges.origin}", edges.ids)
    check_options_were_used(reading)
    return edges, givens


def apply(edges: Edges, givens: dict[str, Given], reading: Reading) -> Graph:
    align([givens[part] for part in reversed(reading.beside)], edges, reading)
    suppliers = [supplier(what, givens) for what in ("features", "labels")]
    parts = {part: nodes_from(givens[part], edges, reading) for part in givens if part in suppliers}
    if edges.may_count_from_one and any(parts[part].ids is not edges.ids for part in reading.beside):
        number_from_one(edges, {str(node) for part in reading.beside for node in parts[part].ids}, reading)
    return join(edges, parts.get(suppliers[0]), parts.get(suppliers[1]), reading, Path(edges.origin).name)


def supplier(what: str, givens: dict[str, Given]) -> str:
    return next((part for part in SUPPLIERS[what] if part in givens), "")


def possible_ids(content: Table | Edges | Nodes) -> set[str]:
    """Of a table that has no plan yet, whatever its first columns hold."""
    if not isinstance(content, Table):
        return set(map(str, content.ids))
    columns = [i for i in range(min(len(content.names), 6)) if i < 2 or not content.has_fractions(i)]
    return set().union(*map(content.distinct, columns))


def check_options_were_used(reading: Reading) -> None:
    """A misspelt column must not pass in silence."""
    for option in ("id_column", "split_column", "ignore_columns", "feature_columns"):
        value = () if option == "split_column" and reading.model else getattr(reading, option) or ()
        for name in [value] if isinstance(value, str) else value:
            if name not in reading.found and name.lower() != NONE:
                raise HogeError(f"--{option.replace('_', '-')}: no table has a column {name!r}.")
    roles = {role for plan in reading.plans.values() for role in plan.roles}
    if reading.label_column and not reading.says_none("label_column") and "label" not in roles:
        raise HogeError("--label-column needs a table to look in: give one with --nodes or --labels.")
    if (reading.source_column or reading.target_column) and "source" not in roles:
        raise HogeError("--source-column and --target-column need a table of edges: add --format edges.")


def number_from_one(edges: Edges, ids: set[str], reading: Reading) -> None:
    """Matrix Market and MATLAB count from 1, but the tables that go with them often count from 0."""
    last = str(len(edges.ids))
    if ("0" in ids) == (last in ids):
        raise HogeError(
            f"Do the tables number the rows of {edges.origin} from 0 or from 1? They must list either node 0 or "
            f"node {last}, if need be with an empty label, and not both: it has only {last} rows."
        )
    reading.note(edges.origin, f"its rows are numbered from {int(last in ids)}, as in the tables")
    edges.ids[:] = [row + (last in ids) for row in edges.ids]
