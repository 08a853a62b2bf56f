"""JSON of nodes and links."""

import json
from pathlib import Path
from typing import Any

from hoge_np.data.formats.records import Link, from_records
from hoge_np.data.reading import Reading, Source
from hoge_np.errors import HogeError

ENDS = ("source", "from"), ("target", "to")


def read_node_link(path: Path, reading: Reading) -> Source:
    """As D3, NetworkX, Cytoscape, Sigma and vis.js write it. They differ in what they call things."""
    data = json.loads(reading.text_of(path))
    data = data if isinstance(data, dict) else {}
    if "graphs" in data or "hyperedges" in data:
        raise HogeError(f"{path} holds several graphs or hyperedges, which is not supported. Save one.")
    directed = data.get("directed", (data.get("options") or {}).get("type") != "undirected")
    data = data.get("elements", data)
    links = data.get("links", data.get("edges")) if isinstance(data, dict) else None
    if links is None or "nodes" not in data:
        raise HogeError(f'{path} is not a graph of "nodes" and "links". Features go in --features.')
    nodes = data["nodes"]
    nodes = [{"id": key} | own for key, own in nodes.items()] if isinstance(nodes, dict) else nodes
    nodes, links = list(map(unwrapped, nodes)), list(map(unwrapped, links))
    ends = [[as_id(link.pop(end, link.pop(other, None))) for end, other in ENDS] for link in links]
    ids = take_ids(nodes, {str(end) for pair in ends for end in pair}, path)
    node_of = dict(zip(map(str, ids), ids, strict=True))  # a link may say "1" for the node 1
    pairs = [(node_of[str(source)], node_of[str(target)]) for source, target in ends]
    one_way = [link.pop("directed", directed) and not link.pop("undirected", False) for link in links]
    records = [Link(*pair, way, link) for pair, way, link in zip(pairs, one_way, links, strict=True)]
    return from_records(str(path), dict(zip(ids, nodes, strict=True)), records)


def take_ids(nodes: list[dict[str, Any]], mentioned: set[str], path: Path) -> list[Any]:
    """The attribute by which the links mention the nodes, which is taken out of them."""
    for key in ("id", "key", "name"):
        ids = [as_id(node.get(key)) for node in nodes]
        if None not in ids and len(names := set(map(str, ids))) == len(ids) and mentioned <= names:
            return [as_id(node.pop(key)) for node in nodes]
    # The links may count the nodes from 0, unless the nodes have numbers of their own.
    places = list(range(len(nodes)))
    if not mentioned <= set(map(str, places)) or any(str(node.get("id")).isdecimal() for node in nodes):
        raise HogeError(f'{path}: each node needs its own "id", and each end of a link must be one of them.')
    return places


def as_id(value: Any) -> Any:
    return tuple(map(as_id, value)) if isinstance(value, list) else value  # JSON has no tuples


def unwrapped(item: Any) -> dict[str, Any]:
    """Cytoscape keeps everything under "data". Others keep only the attributes there, or under "attributes"."""
    if not isinstance(item, dict):
        return {"source": item[0], "target": item[1]} if isinstance(item, list) else {"id": item}
    if isinstance(item.get("data"), dict) and item.keys().isdisjoint(("id", "source")):
        return item["data"]
    wrappers = [key for key in ("data", "attributes") if isinstance(item.get(key), dict)]
    inner = item.pop(wrappers[0]) if wrappers else {}
    return inner | item
