"""A NetworkX graph. Its node attributes are read as a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.data.opening import optional
from hoge_np.data.parts import Edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import as_cell
from hoge_np.data.tables.nodes import nodes_from
from hoge_np.data.tables.table import Table
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError


def from_networkx(graph: Any, origin: str, reading: Reading) -> Edges:
    if not len(graph):
        raise HogeError(f"{origin} has no nodes.")
    place = {node: number for number, node in enumerate(graph)}
    pairs = np.array([(place[a], place[b]) for a, b in graph.edges()], np.int64).reshape(-1, 2)
    edges = Edges(origin, list(place), pairs, weights_of(graph, origin, reading), ordered=True)
    if not graph.is_directed():
        edges.both_ways = np.ones(len(pairs), bool)
        if reading.directed:
            reading.note(
                origin, "it is undirected, so each edge goes both ways (in GML, `directed 1` changes that)"
            )
    elif not reading.directed:
        reading.note(origin, "any directions of its edges are not used (--directed keeps them)")

    defaults = graph.graph.get("node_default", {})
    rows = [{str(k): as_cell(v) for k, v in (defaults | own).items()} for own in graph.nodes.values()]
    names = list(dict.fromkeys(name for row in rows for name in row))
    keys = list(map(str, graph))
    columns: list[Sequence[str]] = [keys, *([row.get(name, "") for row in rows] for name in names)]
    table = Table(origin, ["(node)", *names], columns, keys, drawn=True, unit="node")
    reading.recall(names, "id_column")
    id_column = max(table.select([reading.id_column], reading.found), default=0) if reading.id_column else 0
    if id_column:
        reading.settled["id_column"] = table.names[id_column]
        edges.ids = list(table.columns[id_column])
        del table.names[0], table.columns[0]
        id_column -= 1
    if len(set(table.columns[id_column])) < len(keys):
        raise HogeError(f"{origin}: {table.names[id_column]!r} does not give each node an id of its own.")
    edges.nodes = nodes_from(table, id_column, reading, "nodes" if reading.own_labels else "features")
    return edges


def weights_of(graph: Any, origin: str, reading: Reading) -> Array | None:
    """An edge without a weight has the file's default, or else 1."""
    defaults = graph.graph.get("edge_default")
    defaults = defaults if isinstance(defaults, dict) else {}
    rows = [attributes for *_, attributes in graph.edges(data=True)]
    names = list(dict.fromkeys(name for row in [defaults, *rows] for name in row))
    if (name := weight_name(names, origin, reading)) is None:
        return None
    weights = (row.get(name, defaults.get(name)) for row in rows)
    try:
        return np.array([1 if w is None else w for w in weights], np.float64).reshape(len(rows))
    except (TypeError, ValueError) as error:
        if not reading.weighted:
            return None
        raise HogeError(f"{origin}: an edge's weight is not a number ({error}).") from error


def weight_name(names: list[Any], origin: str, reading: Reading) -> Any:
    """Which of the edges' attributes is their weight, or None."""
    reading.recall(names, "weight_column")
    wanted = reading.weight_column or "weight"
    for name in names:
        if plain(str(name)) == plain(wanted):
            if reading.weighted:
                reading.settled["weight_column"] = str(name)
            return name
    if reading.weighted and names:
        raise HogeError(
            f"The edges of {origin} have no {wanted!r}, only {some(names)}. Name the weights with --weight-column."
        )
    if unused := [name for name in names if name != "id"]:
        reading.note(origin, f"not used of its edges: {some(unused)} (--weight-column reads weights)")
    return None


def networkx(path: Path) -> Any:
    return optional("networkx", "networkx", path)
