"""Choosing the reader for a source: by `--format`, by the file's ending, or by how the file begins."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.data.checking.columns import LISTS, NAME_THE_ENDS
from hoge_np.data.formats import (
    adjacency_list,
    frames,
    geom_gcn,
    gml,
    matlab,
    matrix_market,
    node_link,
    npz,
    pajek,
    xml_graphs,
)
from hoge_np.data.formats.arrays import from_arrays
from hoge_np.data.formats.delimited import COMMENT, DelimitedFile
from hoge_np.data.formats.networkx_edges import read_networkx_edges
from hoge_np.data.formats.networkx_graphs import from_networkx
from hoge_np.data.named import NAMES
from hoge_np.data.opening import kind_of, open_file, readable
from hoge_np.data.parts import Edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import as_cell
from hoge_np.data.tables.edges import edges_from, ignored_in, is_header
from hoge_np.data.tables.matrix import edges_from_matrix, is_matrix
from hoge_np.data.tables.table import Table
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import is_pandas

TABLES = ("edges", "two-mode", "matrix")
READERS: dict[str, Callable[[Path, Reading], Edges]] = {
    "adjacency-list": adjacency_list.read_adjacency_list,
    "sif": adjacency_list.read_sif,
    "gml": gml.read_gml,
    "graphml": xml_graphs.read_graphml,
    "gexf": xml_graphs.read_gexf,
    "pajek": pajek.read_pajek,
    "json": node_link.read_node_link,
    "npz": npz.read_npz,
    "mtx": matrix_market.read_matrix_market,
    "mat": matlab.read_mat,
}
FORMATS = (*TABLES, *READERS)
ENDINGS = {".adjlist": "adjacency-list", ".cyjs": "json", **{f".{name}": name for name in READERS}}
BEGINNINGS = {
    "mtx": r"%+ *MatrixMarket",
    "gml": r"(#.*\n\s*)*(Creator .*\n\s*)?(Version .*\n\s*)?graph\s*\[",
    "graphml": r"(?=<)(?s:.*)<graphml",
    "gexf": r"(?=<)(?s:.*)<gexf",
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
}


def is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def read_source(source: Any, reading: Reading) -> Edges:
    if hasattr(source, "is_directed") and hasattr(source, "adj"):
        return from_networkx(source, "the NetworkX graph", reading)
    if hasattr(source, "columns") and is_pandas(source) and not is_edge_index(source):
        return from_table(edge_frame(source, "the edges", reading), reading)
    if not is_path(source):
        return from_pairs(source, reading)
    path = Path(source)
    if not path.exists():
        raise HogeError(
            f"{source} is neither a file nor a named data set. The names are: {', '.join(NAMES)}."
        )
    if path.is_dir():
        if not (path / geom_gcn.EDGES).exists():
            raise HogeError(
                f"{path} is not a Geom-GCN or LINQS folder. Name its files with --edges, --nodes and --labels."
            )
        return geom_gcn.read_geom_gcn(path, reading)
    with readable(path):
        kind = format_of(path, reading)
        if kind in READERS:
            return READERS[kind](path, reading)
        return from_table(edge_table(path, reading), reading)


def is_edge_index(frame: Any) -> bool:
    """Two long rows of whole numbers, whose columns have no names."""
    long = len(frame) == 2 and frame.shape[1] > 4 and list(frame.columns) == list(range(frame.shape[1]))
    return long and all(dtype.kind in "iu" for dtype in frame.dtypes)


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
    return kind


def edge_table(path: Path, reading: Reading) -> Table:
    if kind_of(path) == ".parquet":
        return edge_frame(frames.read_parquet(path), str(path), reading)
    first = next((line for line in beginning(path, reading).split("\n") if not COMMENT.match(line)), "")
    if re.search(r"[\s,;|]\{('\w.*)?\}\s*$", first):  # a dict of attributes ends the line
        return read_networkx_edges(path, reading)
    named = bool(reading.source_column and reading.target_column)
    advice = ("", "") if named or reading.format == "matrix" else (f" {NAME_THE_ENDS}", f" {LISTS}")
    return open_table(path, "edges", reading).table(partial(is_header, reading=reading), named, advice)


def beginning(path: Path, reading: Reading) -> str:
    if kind_of(path) in (".xlsx", ".parquet"):
        return ""
    check_ending(path)
    with open_file(path, reading.encoding) as file:
        start = file.read(4096).lstrip()
    if re.match(r"version \S+git-lfs", start):
        raise HogeError(
            f"{path} is a pointer to a file in Git LFS, and not the file. Fetch it with git lfs pull."
        )
    return start


def check_ending(path: Path) -> None:
    if re.fullmatch(FOREIGN_ENDINGS, kind_of(path)):
        raise HogeError(
            f"{path}: a {kind_of(path)} file cannot be read. Unpack it, or save its content as CSV."
        )


def open_table(path: Path, role: str, reading: Reading) -> DelimitedFile:
    check_ending(path)
    return DelimitedFile(
        path, reading, frames.read_sheet(path, role, reading) if kind_of(path) == ".xlsx" else None
    )


def edge_frame(frame: Any, origin: str, reading: Reading) -> Table:
    """The index matters only if it has a name, or names the rows of a matrix."""
    matrix = reading.format == "matrix" or (
        len(frame) == frame.shape[1] and set(frame.index) == set(frame.columns)
    )
    return frames.from_frame(frame, origin, with_index=matrix and frame.shape[1] > 2)


def from_table(table: Table, reading: Reading) -> Edges:
    if not reading.format and reading.learned.get("format") == "two-mode":  # which decides what the ids are
        reading.format = "two-mode"
    if reading.format == "adjacency-list":
        return adjacency_list.from_lists(table.origin, list(zip(*table.columns, strict=True)), reading)
    said = reading.format and not (reading.format == "two-mode" and table.has_header)
    unsaid = not (said or reading.source_column or is_header(table.names))
    if reading.format == "matrix" or unsaid:
        square = table.without_columns(ignored_in(table, reading))
        if reading.format == "matrix" or is_matrix(square):
            return edges_from_matrix(square, reading)
    return edges_from(table, reading)


def from_pairs(source: Any, reading: Reading) -> Edges:
    """An edge_index of row numbers, or rows of (source, target) or (source, target, weight)."""
    index: Any = np.empty(0) if issparse(source) else np.asarray(source)
    text = index.dtype.kind in "UO"
    if index.ndim == 2 and index.size and index.shape[1] in ((2, 3) if text else (2,) * (len(index) > 2)):
        columns: list[Any] = [list(map(as_cell, cells)) for cells in index.T]
        names = ["source", "target", "weight"][: len(columns)]
        return from_table(Table("the edges", names, columns, range(len(index)), unit="row"), reading)
    if index.ndim != 2 or len(index) != 2:
        raise HogeError(
            "Edges in Python are a DataFrame, a list of pairs, or an edge_index shaped (2, edges). "
            "For a matrix, see Graph."
        )
    return from_arrays("edge_index", {"edge_index": index}, reading)
