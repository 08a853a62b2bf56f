"""Parsing what `load` is given. A file's reader is chosen by `--format`, by its ending, or by how it begins."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.data.cells import as_cell, is_number
from hoge_np.data.formats import adjacency_list, geom_gcn, gml, matlab, npz, pajek, pyg, xml_graphs
from hoge_np.data.formats.arrays import from_arrays
from hoge_np.data.formats.delimited import COMMENT, FOREIGN_ENDING, DelimitedFile
from hoge_np.data.formats.frames import from_frame, read_parquet
from hoge_np.data.formats.json_features import read_json_features
from hoge_np.data.formats.matrix_market import read_matrix_market
from hoge_np.data.formats.networkx_edges import is_networkx_line, read_networkx_edges
from hoge_np.data.formats.node_link import read_node_link
from hoge_np.data.formats.records import from_networkx
from hoge_np.data.opening import kind_of, no_file, open_file, readable
from hoge_np.data.reading import NONE, Given, Nodes, Reading, Source
from hoge_np.data.table import Table
from hoge_np.data.words import ID, bare, named_ends, plain, word
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import distinct_columns, is_indexed, is_pandas, keys_of
from hoge_np.graph.labels import as_list

TABLES = ("edges", "two-mode", "matrix")
READERS: dict[str, Callable[[Path, Reading], Source]] = {
    "adjacency-list": adjacency_list.read_adjacency_list,
    "sif": adjacency_list.read_sif,
    "gml": gml.read_gml,
    "graphml": xml_graphs.read_graphml,
    "gexf": xml_graphs.read_gexf,
    "pajek": pajek.read_pajek,
    "json": read_node_link,
    "npz": npz.read_npz,
    "mtx": read_matrix_market,
    "mat": matlab.read_mat,
}
FORMATS = (*TABLES, *READERS)
ENDINGS = {".adjlist": "adjacency-list", ".cyjs": "json", **{f".{name}": name for name in READERS}}
BEGINNINGS = {
    "mtx": r"%+ *MatrixMarket",
    "gml": r"(#.*\n\s*)*(Creator .*\n\s*)?(Version .*\n\s*)?graph\s*\[",
    "graphml": r"(?=<)(?s:.*)<(\w+:)?graphml",
    "gexf": r"(?=<)(?s:.*)<(\w+:)?gexf",
    "pajek": r"(.*\n)*[ \t]*\*vertices[ \t]+\d|(%.*\n\s*)*\*network\b",
    "json": r'\{\s*"',
}
FOREIGN_BEGINNINGS = {
    "a web page, or XML of another kind": r"<[!?]|<html",
    "in Graphviz's format": r"(/[/*].*\n\s*)*(strict +)?(di)?graph\b[^\n,;]*\s*\{",
    "in UCINET's format": r"dl\s*(\n|[ ,]n *=)",
    "in the DIMACS format": r"(c\b.*\n\s*)+p +\w+ +\d+ +\d+",
    "NetworkX's multi-line adjacency list": r"(#.*\n)*(\S+ 0\n)*\S+ \d+\n\S+ \{.*\}\n",
    "in GUESS's format": r"nodedef>",
    "in LEDA's format": r"(#.*\n\s*)*LEDA\.GRAPH",
}


def is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def parse_source(source: Any, reading: Reading) -> Source:
    if hasattr(source, "is_directed") and hasattr(source, "adj") and hasattr(source, "nodes"):
        return from_networkx(source, "the NetworkX graph")
    if hasattr(source, "columns") and is_pandas(source):
        return edge_frame(source, "the edges", reading)
    if not is_path(source):
        return pyg.from_pyg(source, reading) if pyg.is_pyg(source) else from_pairs(source, reading)
    path = Path(source)
    if (path / geom_gcn.EDGES).exists():
        return geom_gcn.read_geom_gcn(path, reading)
    if any(path.glob("*_graph_indicator.txt")) or len(list(path.glob("*.cites"))) > 1:
        raise HogeError(f"{path} holds many graphs, which is not supported. Name one's files with --edges.")
    if path.is_dir():
        raise HogeError(f"{path} is not a Geom-GCN or LINQS folder. Name its files with --edges and --nodes.")
    with readable(path):
        if kind_of(path) == ".parquet":
            return edge_frame(read_parquet(path), str(path), reading)
        kind = format_of(path, reading)
        return READERS[kind](path, reading) if kind in READERS else edge_table(path, reading)


def format_of(path: Path, reading: Reading) -> str | None:
    """None for a table whose layout nobody has stated."""
    kind = reading.format or ENDINGS.get(kind_of(path))
    if kind == "gml" and not reading.format:  # which some people use as short for GraphML
        return "graphml" if re.match(BEGINNINGS["graphml"], beginning(path, reading)) else "gml"
    if kind not in (None, *TABLES, "adjacency-list"):
        return kind
    start = beginning(path, reading)
    for name, mark in BEGINNINGS.items():
        if kind is None and re.match(mark, start, re.I):
            return name
    for what, mark in FOREIGN_BEGINNINGS.items():
        if re.match(mark, start, re.I):
            raise HogeError(f"{path} is {what}, which cannot be read. Save the graph as CSV or GraphML.")
    stored = reading.stored("edges").layout
    names_ends = reading.source_column or named_ends(re.split(r"[\s,;|]+", first_line(start)))
    return kind or (stored if stored in READERS and start and not names_ends else None)


def first_line(start: str) -> str:
    return next((line for line in start.split("\n") if not COMMENT.match(line)), "")


def edge_table(path: Path, reading: Reading) -> Source:
    if is_networkx_line(first_line(beginning(path, reading))):
        return Source(read_networkx_edges(path, reading))
    file = DelimitedFile(path, reading)
    table = file.table(partial(is_header, reading), headless=reading.header is False)
    if not table.has_header and re.match(r"%\s*(bip|a?sym)\b", table.comment):  # KONECT
        table.declared = dict(enumerate(["source", "target", "weight"][: len(table.names)]))
    return Source(table)


def is_header(reading: Reading, cells: list[str]) -> bool:
    """It names the ends, or a column that the user or the model's plan names."""
    stored = reading.stored("edges")
    given = [stored.names[column] for column in stored.having("source", "target", "weight")]
    given += filter(None, [reading.source_column, reading.target_column, reading.weight_column])
    named = {plain(name) for name in given if not name.isdecimal() and not name.startswith("(")}
    return not named.isdisjoint(map(plain, cells)) or bool(named_ends(cells))


def beginning(path: Path, reading: Reading) -> str:
    if kind_of(path) == ".xlsx" or FOREIGN_ENDING.fullmatch(kind_of(path)):
        return ""
    with open_file(path, reading.encoding) as file:
        start = file.read(4096).lstrip()
    if re.match(r"version \S+git-lfs", start):
        raise HogeError(f"{path} only points to a file in Git LFS. Fetch it with git lfs pull.")
    return start


def edge_frame(frame: Any, origin: str, reading: Reading) -> Source:
    """The index matters only if it has a name, or names the rows of a matrix."""
    square = len(frame) == frame.shape[1] and set(frame.index) == set(frame.columns)
    matrix = square or reading.format == "matrix"
    named_rows = frame.index.dtype.kind not in "iu" and not named_ends(list(map(str, frame.columns)))
    table = from_frame(frame, origin, with_index=(matrix or named_rows) and frame.shape[1] > 2)
    if reading.format == "adjacency-list":
        rows = list(zip(*map(table.text, range(len(table.names))), strict=True))
        return adjacency_list.from_lists(origin, rows, reading)
    table.has_header = table.names != list(map(str, range(len(table.names)))) or matrix
    return Source(table)


def from_pairs(source: Any, reading: Reading) -> Source:
    """An edge_index of row numbers, or rows of (source, target) or (source, target, weight)."""
    try:
        index: Any = np.empty(0) if issparse(source) else np.asarray(source)
    except (ValueError, TypeError):  # rows of several lengths
        index = np.empty(0)
    text = index.dtype.kind in "UO"
    if index.ndim == 2 and index.size and index.shape[1] in ((2, 3) if text else (2,) * (len(index) > 2)):
        columns = [list(map(as_cell, cells)) if text else cells for cells in index.T]
        names = ["source", "target", "weight"][: len(columns)]
        declared = dict(enumerate(names))
        return Source(Table("the edges", names, columns, range(len(index)), unit="row", declared=declared))
    if index.ndim != 2 or len(index) != 2:
        raise HogeError(
            "Edges in Python are a DataFrame, a list of pairs, a NetworkX graph, a PyTorch Geometric Data object, "
            "or an edge_index shaped (2, edges). For a matrix, see Graph."
        )
    return from_arrays("edge_index", {"edge_index": index}, reading)


def parse_nodes(value: Any, part: str, known: set[str], reading: Reading) -> Given:
    """`known` holds what may be ids in the edges, which helps to tell a header from a first row."""
    if hasattr(value, "to_frame") and part != "labels":
        value = value.to_frame()
    if not (is_path(value) or hasattr(value, "columns")):
        return Given(part, value, from_values(value, part))
    if is_path(value) and kind_of(Path(value)) == ".json":
        if part != "features":
            raise HogeError(f"{value}: JSON is read as --features or as a whole graph. Save a table as CSV.")
        return Given(part, value, read_json_features(Path(value), reading))
    table = file_table(value, part, known, reading) if is_path(value) else from_frame(value, f"the {part}")
    if part == "features" and table.unit == "row":
        table.names = distinct_columns(table.names)
    if twice := [name for name, count in Counter(table.names).items() if count > 1]:
        raise HogeError(f"{table.origin} has more than one column called {twice[0]!r}. Rename or remove one.")
    return Given(part, value, table)


def file_table(value: Any, part: str, known: set[str], reading: Reading) -> Table:
    path = Path(value)
    if part == "labels" and isinstance(value, str) and not (path.suffix or path.exists()):
        raise HogeError(f"{no_file(path)} To name a column, use --label-column.")
    with readable(path):
        if kind_of(path) == ".parquet":
            table = from_frame(read_parquet(path), str(value))
        else:
            table = DelimitedFile(path, reading, part).table(partial(is_node_header, reading, known))
    table.check_even()
    if not table.has_header and len(table.places) > 1:
        repeated = any(cells[0] and cells.count(cells[0]) > 1 for cells in table.columns)
        unlisted = set(map(bare, known.difference(*(cells[1:] for cells in table.columns[:2]))))
        names_a_node = any(cells[0] in known or bare(cells[0]) in unlisted for cells in table.columns)
        if not (repeated or names_a_node or any(is_number(cells[0]) for cells in table.columns)):
            table = table.below_first_row()
    last = table.text(1 if table.unit == "row" and not table.indexed else 0)[-1]  # past a frame's row numbers
    if plain(last) in ("total", "totals", "grandtotal", "sum") and last not in known and table.places[1:]:
        reading.warn(f"the last row of {table.origin}, {last!r}, was left out as a row of totals")
        table = table.with_rows(range(len(table.places) - 1))
    return table


def is_node_header(reading: Reading, known: set[str], cells: list[str]) -> bool:
    names = reading.id_column, reading.label_column, *reading.ignore_columns, *reading.feature_columns
    given = {word(name) for name in names if name and not name.isdecimal()}
    return cells[0] not in known and not ((ID | given | {"label"}) - {NONE}).isdisjoint(map(word, cells))


def from_values(value: Any, part: str) -> Nodes:
    """An array has no ids, until it is matched to the graph's."""
    origin, ids = f"the {part}", keys_of(value) if is_indexed(value) else []
    if part == "nodes":
        raise HogeError("`nodes` must be a DataFrame or a path. Arrays go in `features` and `labels`.")
    if isinstance(value, Mapping) and is_indexed(value):
        value = list(value.values())
        if any(isinstance(row, Mapping) for row in value):
            raise HogeError(f"The {part} are a dict of dicts. Give them as a DataFrame, a row to a node.")
    return Nodes(origin, ids, labels=as_list(value)) if part == "labels" else Nodes(origin, ids, value)
