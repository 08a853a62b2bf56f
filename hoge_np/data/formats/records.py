"""Graphs whose nodes and edges carry attributes, as in NetworkX and most graph files. They become two tables."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hoge_np.data.cells import as_cell
from hoge_np.data.reading import Source, check_distinct
from hoge_np.data.table import Table
from hoge_np.errors import HogeError


class Link(NamedTuple):
    source: Any
    target: Any
    directed: bool
    attributes: Mapping[Any, Any]


def from_records(origin: str, nodes: dict[Any, Any], links: list[Link]) -> Source:
    """`nodes` holds each node's attributes. A node that only an edge mentions is added to them."""
    nodes = nodes | {end: {} for link in links for end in link[:2] if end not in nodes}
    if not (keys := list(map(str, nodes))):
        raise HogeError(f"{origin} has no nodes.")
    check_distinct(origin, keys)
    names, columns = attribute_columns(nodes.values())
    node_table = Table(origin, ["(node)", *names], [keys, *columns], keys, unit="node", declared={0: "id"})

    key_of = dict(zip(nodes, keys, strict=True))
    own = {
        "source": [key_of[link.source] for link in links],
        "target": [key_of[link.target] for link in links],
        "direction": ["directed" if link.directed else "undirected" for link in links],
    }
    names, columns = attribute_columns(link.attributes for link in links)
    names, columns = [*(f"({role})" for role in own), *names], [*own.values(), *columns]
    places, roles = range(1, len(links) + 1), dict(enumerate(own))
    edges = Table(origin, names, columns, places, unit="edge", declared=roles)
    return Source(edges, node_table, list(nodes))


def attribute_columns(records: Iterable[Mapping[Any, Any]]) -> tuple[list[str], list[list[str]]]:
    rows = list(records)
    names = list(dict.fromkeys(name for row in rows for name in row))
    return list(map(str, names)), [[as_cell(row.get(name)) for row in rows] for name in names]


def from_networkx(graph: Any, origin: str) -> Source:
    """NetworkX keeps a file's default values apart from the nodes and edges."""
    defaults = [graph.graph.get(key) for key in ("node_default", "edge_default")]
    of_nodes, of_edges = (values if isinstance(values, dict) else {} for values in defaults)
    links = [Link(a, b, graph.is_directed(), of_edges | own) for a, b, own in graph.edges(data=True)]
    return from_records(origin, {node: of_nodes | own for node, own in graph.nodes.items()}, links)
