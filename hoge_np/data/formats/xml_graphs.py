"""GraphML and GEXF, in any version's namespace."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, parse

from hoge_np.data.formats.records import Link, from_records
from hoge_np.data.opening import open_file
from hoge_np.data.reading import Reading, Source
from hoge_np.errors import HogeError

TIMES = {"start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals"}


def read_xml(path: Path) -> tuple[Element, Element]:
    """The root, and its one graph."""
    with open_file(path) as file:  # XML names its own encoding
        root = parse(file).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if len(graphs := root.findall("graph")) != 1:
        raise HogeError(f"{path} must hold one <graph>, and has {len(graphs)}. Save the graph by itself.")
    return root, graphs[0]


def declared(attributes: list[Element], title: str) -> tuple[dict[str, str], dict[str, Any]]:
    """Each attribute's name by its id, and the defaults by name."""
    names = {one.attrib["id"]: one.get(title, one.attrib["id"]) for one in attributes}
    defaults = {names[one.attrib["id"]]: one.findtext("default", "") for one in attributes}
    return names, {name: text for name, text in defaults.items() if text.strip()}


def read_graphml(path: Path, reading: Reading) -> Source:
    """What a group node holds is part of the one graph."""
    root, main = read_xml(path)
    for tag, what in {"hyperedge": "hyperedges", "locator": "parts that are kept in other files"}.items():
        if main.find(f".//{tag}") is not None:
            raise HogeError(f"{path} has {what}, which are not supported. Save it as plain nodes and edges.")
    keys = [(key, key.get("for", "all")) for key in root.findall("key")]
    of_nodes = declared([key for key, kind in keys if kind in ("node", "all")], "attr.name")
    of_edges = declared([key for key, kind in keys if kind in ("edge", "all")], "attr.name")
    nodes = {node.attrib["id"]: graphml_data(node, *of_nodes) for node in main.iter("node")}
    links = []
    for graph in main.iter("graph"):
        usual = str(graph.get("edgedefault", main.get("edgedefault")) == "directed")
        for edge in graph.findall("edge"):
            directed = edge.get("directed", usual).lower() in ("true", "1")
            values = graphml_data(edge, *of_edges)
            links.append(Link(edge.attrib["source"], edge.attrib["target"], directed, values))
    return from_records(str(path), nodes, links)


def graphml_data(owner: Element, names: dict[str, str], defaults: dict[str, Any]) -> dict[str, Any]:
    """yEd keeps a drawing inside <data>, of which only the caption is read."""
    values = dict(defaults)
    for data in owner.findall("data"):
        if not len(data):
            values[names.get(data.attrib["key"], data.attrib["key"])] = data.text
        elif caption := data.findtext(".//NodeLabel"):
            values.setdefault("label", caption)
    return values


def read_gexf(path: Path, reading: Reading) -> Source:
    _, graph = read_xml(path)
    if any(graph.find(mark) is not None for mark in (".//node/nodes/node", ".//node[@pid]", ".//parent")):
        raise HogeError(f"{path} is a nested GEXF graph, which is not supported. Save it with no groups.")
    if any(TIMES & inner.attrib.keys() for part in graph for inner in part.iter()):
        raise HogeError(f"{path} is a dynamic GEXF graph, which is not supported. Save it at one moment.")
    of_nodes = declared(graph.findall("attributes[@class='node']/attribute"), "title")
    of_edges = declared(graph.findall("attributes[@class='edge']/attribute"), "title")
    nodes = {node.attrib["id"]: gexf_values(node, "label", *of_nodes) for node in graph.iter("node")}
    links = []
    for edge in graph.iter("edge"):
        directed = edge.get("type", graph.get("defaultedgetype")) == "directed"
        values = gexf_values(edge, "weight", *of_edges)
        links.append(Link(edge.attrib["source"], edge.attrib["target"], directed, values))
    return from_records(str(path), nodes, links)


def gexf_values(owner: Element, own: str, titles: dict[str, str], defaults: dict[str, Any]) -> dict[str, Any]:
    """A node has its `own` label, and an edge its weight. An attribute with the title "label" goes before that."""
    values = dict(defaults)
    if own in owner.attrib:
        values["name" if own == "label" and own in titles.values() else own] = owner.attrib[own]
    for value in owner.iterfind("attvalues/attvalue"):
        key = value.get("for") or value.attrib["id"]  # the second is version 1.0's
        values[titles.get(key, key)] = value.attrib["value"]
    return values
