"""Parsing the source of the edges. Its reader is chosen by `--format`, by its ending, or by how it begins."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.data.cells import as_cell
from hoge_np.data.formats import adjacency_list, frames, geom_gcn, gml, matlab, npz, pajek, pyg, xml_graphs
from hoge_np.data.formats.arrays import from_arrays
from hoge_np.data.formats.delimited import COMMENT, DelimitedFile
from hoge_np.data.formats.matrix_market import read_matrix_market
from hoge_np.data.formats.networkx_edges import is_networkx_line, read_networkx_edges
from hoge_np.data.formats.node_link import read_node_link
from hoge_np.data.formats.records import from_networkx
from hoge_np.data.opening import kind_of, open_file, readable
from hoge_np.data.reading import Edges, Reading, Source
from hoge_np.data.table import Table
from hoge_np.data.words import named_ends, plain
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import is_pandas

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
FOREIGN_ENDINGS = r"\.(pkl|g?pickle|pt|npy|xls|ods|zip|tar|rds|gephi|tgf|lgl|lgr|graphmlz)"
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
        kind = format_of(path, reading)
        source = READERS[kind](path, reading) if kind in READERS else edge_table(path, reading)
    if isinstance(source.edges, Edges):
        source.edges.may_count_from_one = source.edges.numbered and kind != "npz"
    return source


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
    if kind_of(path) == ".parquet":
        return edge_frame(frames.read_parquet(path), str(path), reading)
    if is_networkx_line(first_line(beginning(path, reading))):
        return Source(read_networkx_edges(path, reading))
    file = open_table(path, "edges", reading)
    table = file.table(partial(is_header, reading=reading), headless=reading.header is False)
    if not table.has_header and re.match(r"%\s*(bip|a?sym)\b", table.comment):  # KONECT
        table.declared = dict(enumerate(["source", "target", "weight"][: len(table.names)]))
    return Source(table)


def is_header(cells: list[str], reading: Reading) -> bool:
    """It names the ends, or a column that the user or the model's plan names."""
    stored = reading.stored("edges")
    given = [stored.names[column] for column in stored.having("source", "target", "weight")]
    given += filter(None, [reading.source_column, reading.target_column, reading.weight_column])
    named = {plain(name) for name in given if not name.isdecimal() and not name.startswith("(")}
    return not named.isdisjoint(map(plain, cells)) or bool(named_ends(cells))


def beginning(path: Path, reading: Reading) -> str:
    if kind_of(path) in (".xlsx", ".parquet"):
        return ""
    check_ending(path)
    with open_file(path, reading.encoding) as file:
        start = file.read(4096).lstrip()
    if re.match(r"version \S+git-lfs", start):
        raise HogeError(f"{path} only points to a file in Git LFS. Fetch it with git lfs pull.")
    return start


def check_ending(path: Path) -> None:
    if re.fullmatch(FOREIGN_ENDINGS, kind_of(path)):
        raise HogeError(f"{path} is of a kind that cannot be read. Unpack it, or save its content as CSV.")


def open_table(path: Path, role: str, reading: Reading) -> DelimitedFile:
    check_ending(path)
    sheet = frames.read_sheet(path, role, reading) if kind_of(path) == ".xlsx" else None
    return DelimitedFile(path, reading, sheet)


def edge_frame(frame: Any, origin: str, reading: Reading) -> Source:
    """The index matters only if it has a name, or names the rows of a matrix."""
    square = len(frame) == frame.shape[1] and set(frame.index) == set(frame.columns)
    matrix = square or reading.format == "matrix"
    named_rows = frame.index.dtype.kind not in "iu" and not named_ends(list(map(str, frame.columns)))
    table = frames.from_frame(frame, origin, with_index=(matrix or named_rows) and frame.shape[1] > 2)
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
