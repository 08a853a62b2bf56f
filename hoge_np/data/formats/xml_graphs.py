"""GraphML and GEXF, which NetworkX parses once they have been brought to the dialect that it knows."""

from pathlib import Path
from xml.etree import ElementTree

from hoge_np.data.formats.networkx_graphs import from_networkx, networkx
from hoge_np.data.opening import open_file
from hoge_np.data.parts import Edges
from hoge_np.data.reading import Reading
from hoge_np.errors import HogeError

GRAPHML, GEXF = "http://graphml.graphdrawing.org/xmlns", "http://www.gexf.net/1.2draft"
TYPES = ("boolean", "int", "integer", "long", "float", "double")  # any other is read as text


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
    reader, root = networkx(path).readwrite.gexf.GEXFReader(), read_xml(path, GEXF)
    for attribute in root.iterfind(".//{*}attribute"):
        tidy_type(attribute, "type")
    if root.find(".//{*}attributes[@mode='dynamic']/{*}attribute") is not None:
        reading.warn(f"{path} has attributes that change over time. Save the graph as it is at one moment")
    return from_networkx(reader.make_graph(only_graph(root, path)), str(path), reading)


def only_graph(root: ElementTree.Element, path: Path) -> ElementTree.Element:
    if len(graphs := root.findall("{*}graph")) != 1:
        raise HogeError(f"{path} must hold one <graph>, and has {len(graphs)}. Save the graph by itself.")
    return graphs[0]


def tidy_type(declaration: ElementTree.Element, field: str) -> None:
    kind = declaration.get(field, "").lower()
    declaration.set(field, kind if kind in TYPES else "string")


def read_graphml(path: Path, reading: Reading) -> Edges:
    reader, root = networkx(path).GraphMLReader(), read_xml(path, GRAPHML)
    main = only_graph(root, path)
    ungroup(main)
    tidy_keys(root)
    return from_networkx(reader.make_graph(main, *reader.find_graphml_keys(root)), str(path), reading)


def ungroup(main: ElementTree.Element) -> None:
    """Move what a group node holds up into the main graph, which is all that NetworkX reads."""
    for node in main.findall(".//{*}node"):
        node.attrib.pop("yfiles.foldertype", None)
        for inner in node.findall("{*}graph"):
            node.remove(inner)
            main.extend([*inner.findall("{*}node"), *inner.findall("{*}edge")])


def tidy_keys(root: ElementTree.Element) -> None:
    """Some programs give a key of the edges the same id as a key of the nodes."""
    of_nodes = {key.get("id") for key in root.findall("{*}key[@for='node']")}
    renamed = {}
    for key in root.findall("{*}key"):
        tidy_type(key, "attr.type")
        if key.get("for") == "edge" and (name := key.attrib["id"]) in of_nodes:
            renamed[name] = key.attrib["id"] = f"edge {name}"
    for data in root.iterfind(".//{*}edge/{*}data"):
        data.set("key", renamed.get(data.attrib["key"], data.attrib["key"]))
