"""The formats that NetworkX parses: GML, GraphML, GEXF, Pajek and JSON. Each is mended only where it would misread."""

import io
import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hoge_np.data.formats.arrays import check_node_count
from hoge_np.data.formats.networkx_graphs import from_networkx
from hoge_np.data.reading import Edges, Reading, open_file, optional, read_text
from hoge_np.errors import HogeError

ENDS = ("source", "from"), ("target", "to")
GRAPHML, GEXF = "http://graphml.graphdrawing.org/xmlns", "http://www.gexf.net/1.2draft"
GRAPHML_TYPES = ("boolean", "int", "integer", "long", "float", "double")


def read_gml(path: Path, reading: Reading) -> Edges:
    text = re.sub(r""" "[^"]*" | [^\s"\[\]]+ """, respelled, read_text(path, reading), flags=re.VERBOSE)
    # NetworkX refuses a repeated edge unless the file says that it may have some.
    text = re.sub(r"(?m)(^|\s)graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    return from_networkx(networkx(path).parse_gml(text, label="id"), str(path), reading)


def respelled(token: re.Match) -> str:
    """GML has no Inf, NaN or _name. And NetworkX would take 1e-05 for 1, followed by an attribute e of −5."""
    if number := re.fullmatch(r"([+-]?\d+)([eE][+-]?\d+)", token[0]):
        return f"{number[1]}.0{number[2]}"
    return token[0].upper() if token[0].lstrip("+-") in ("Inf", "NaN") else token[0].lstrip("_")


def read_xml(path: Path, namespace: str) -> ElementTree.Element:
    """In the namespace that NetworkX knows, whichever version the file names, or if it names none."""
    with open_file(path) as file:  # XML names its own encoding
        root = ElementTree.parse(file).getroot()
    own = root.tag.rpartition("}")[0]
    for element in root.iter():
        space, _, name = element.tag.rpartition("}")
        if space == own:
            element.tag = f"{{{namespace}}}{name}"
    return root


def read_gexf(path: Path, reading: Reading) -> Edges:
    content = ElementTree.tostring(read_xml(path, GEXF))
    return from_networkx(networkx(path).read_gexf(io.BytesIO(content)), str(path), reading)


def read_graphml(path: Path, reading: Reading) -> Edges:
    root = read_xml(path, GRAPHML)
    if len(graphs := root.findall("{*}graph")) > 1:
        raise HogeError(f"{path} holds {len(graphs)} graphs. Save the one that you want by itself.")
    for graph in graphs:
        ungroup(graph)
    tidy_keys(root)
    return from_networkx(
        networkx(path).read_graphml(io.BytesIO(ElementTree.tostring(root))), str(path), reading
    )


def ungroup(main: ElementTree.Element) -> None:
    """Move what a group node holds up into the main graph, which is all that NetworkX reads."""
    for node in main.findall(".//{*}node"):
        node.attrib.pop("yfiles.foldertype", None)
        for inner in node.findall("{*}graph"):
            node.remove(inner)
            main.extend([*inner.findall("{*}node"), *inner.findall("{*}edge")])


def tidy_keys(root: ElementTree.Element) -> None:
    """Some programs have types of their own, or give a key of the edges the same id as a key of the nodes."""
    of_nodes = {key.get("id") for key in root.findall("{*}key[@for='node']")}
    renamed = {}
    for key in root.findall("{*}key"):
        kind = key.get("attr.type", "").lower()
        key.set("attr.type", kind if kind in GRAPHML_TYPES else "string")
        if key.get("for") == "edge" and (name := key.attrib["id"]) in of_nodes:
            renamed[name] = key.attrib["id"] = f"edge {name}"
    for data in root.iterfind(".//{*}edge/{*}data"):
        data.set("key", renamed.get(data.attrib["key"], data.attrib["key"]))


def read_pajek(path: Path, reading: Reading) -> Edges:
    """NetworkX reads one section of edges, needs a line for each vertex, and merges vertices of one name."""
    lines = [line.strip() for line in read_text(path, reading).split("\n")]
    text = "\n".join(line for line in lines if line and not line.startswith("%"))
    sections = [section.strip().split("\n") for section in re.split(r"(?m)^\*", text)[1:]]
    vertices: list[str] = []
    links: list[list[str]] = []
    count = left = 0
    directed = bool(re.search(r"(?im)^\*(arcs|matrix)[^\n]*\n[^*]", text))  # then an edge is two arcs
    for title, *rows in sections:
        kind = title.split()[0].lower()
        if kind == "vertices" and not vertices:
            # A second number makes a matrix two-mode: so many vertices are its rows, and the rest its columns.
            count, left, *_ = map(int, [*re.findall(r"\d+", title), 0])
            check_node_count(path, count, len(lines))
            listed = {row.split()[0]: row if len(row.split()) > 1 else f"{row} {row}" for row in rows}
            vertices = [listed.get(str(n), f"{n} {n}") for n in range(1, count + 1)]
        elif kind in ("arcs", "edges", "arcslist", "edgeslist"):
            for source, *rest in map(str.split, rows):
                for target, *weight in [[other] for other in rest] if "list" in kind else [rest[:2]]:
                    both = directed and kind.startswith("edges") and source != target
                    links += [[source, target, *weight], *[[target, source, *weight]] * both]
        elif kind == "matrix" and [len(row.split()) for row in rows] == [count - left] * (left or count):
            for i, row in enumerate(rows, 1):
                links += [
                    [str(i), str(j), cell] for j, cell in enumerate(row.split(), left + 1) if float(cell)
                ]
        elif kind != "network":
            raise HogeError(f"{path} has a section *{title[:40]}. Save it as one network of *Arcs or *Edges.")
    graph = networkx(path).parse_pajek(
        [f"*vertices {len(vertices)}", *vertices, "*arcs" if directed else "*edges", *map(" ".join, links)]
    )
    if len(graph) != len(vertices):
        raise HogeError(
            f"{path} must give each of its {len(vertices)} vertices its own name, and link only those."
        )
    return from_networkx(graph, str(path), reading)


def read_node_link(path: Path, reading: Reading) -> Edges:
    """As D3, NetworkX, Cytoscape, Sigma and vis.js write it. They differ in what they call things."""
    data = json.loads(read_text(path, reading))
    data = data.get("elements", data) if isinstance(data, dict) else {}
    links = data.get("links", data.get("edges")) if isinstance(data, dict) else None
    if links is None or "nodes" not in data:
        raise HogeError(
            f'{path} is not a graph: it needs "nodes", and "links" or "edges". Features go in --features.'
        )
    nodes, links = [unwrapped(node) for node in data["nodes"]], [unwrapped(link) for link in links]
    ends = [[link.pop(end, link.pop(other, None)) for end, other in ENDS] for link in links]
    mentioned = {str(end) for pair in ends for end in pair}
    for key in ("id", "key", "name"):
        ids = [node.get(key) for node in nodes]
        if None not in ids and len(names := set(map(str, ids))) == len(ids) and mentioned <= names:
            nodes = [{k: v for k, v in node.items() if k != key} for node in nodes]
            break
    else:  # the links may count the nodes from 0, unless the nodes have numbers of their own
        ids = list(range(len(nodes)))
        if not mentioned <= set(map(str, ids)) or any(str(node.get("id")).isdecimal() for node in nodes):
            raise HogeError(
                f'{path}: each node needs its own "id", and each "source" and "target" must be one of them.'
            )
    node_of = dict(zip(map(str, ids), ids, strict=True))  # a link may say "1" for the node 1
    for node, own in zip(nodes, ids, strict=True):
        node["(id)"] = own
    for link, (source, target) in zip(links, ends, strict=True):
        link.update(source=node_of[str(source)], target=node_of[str(target)])
    alike = {"directed": data.get("directed", True), "nodes": nodes, "edges": links}
    graph = networkx(path).node_link_graph(alike, name="(id)", key="(key)", edges="edges")
    return from_networkx(graph, str(path), reading)


def unwrapped(item: Any) -> dict[str, Any]:
    """Cytoscape keeps everything under "data". Others keep only the attributes there, or under "attributes"."""
    if not isinstance(item, dict):
        return {"source": item[0], "target": item[1]} if isinstance(item, list) else {"id": item}
    if isinstance(item.get("data"), dict) and item.keys().isdisjoint(("id", "source")):
        return item["data"]
    inner: dict = next(
        (item.pop(key) for key in ("data", "attributes") if isinstance(item.get(key), dict)), {}
    )
    return inner | item


def networkx(path: Path) -> Any:
    return optional("networkx", "networkx", path)
