"""A Geom-GCN folder: an edge list, a table of features and labels, and perhaps splits."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from hoge_np.data.formats.delimited import DelimitedFile
from hoge_np.data.formats.json_features import from_index_lists
from hoge_np.data.opening import readable
from hoge_np.data.reading import Nodes, Reading, Source
from hoge_np.data.table import Table
from hoge_np.data.words import in_order
from hoge_np.errors import HogeError
from hoge_np.graph import Split

EDGES, NODES = "out1_graph_edges.txt", "out1_node_feature_label.txt"


def read_table(path: Path, width: int, reading: Reading) -> Table:
    with readable(path):
        table = DelimitedFile(path, reading).table(lambda cells: cells[0] in ("node_id", "source"))
    if len(table.names) < width or table.uneven or "" in table.columns[0]:
        raise HogeError(f"{path} must have {width} columns between tabs, the first of which holds ids.")
    return table


def read_geom_gcn(folder: Path, reading: Reading) -> Source:
    edges, table = read_table(folder / EDGES, 2, reading), read_table(folder / NODES, 3, reading)
    edges.origin, edges.declared = str(folder.resolve()), {0: "source", 1: "target"}
    # As in "feature(feature_amount:931)", a count that is not reliable.
    listed = "amount" in table.names[1].lower()
    with readable(folder / NODES):
        rows = [[float(value) for value in cell.split(",") if value] for cell in table.text(1)]
        features = from_index_lists(table.origin, rows) if listed else csr_array(np.array(rows, np.float32))
    labels = [int(cell) if cell.removeprefix("-").isdecimal() else cell for cell in table.columns[2]]
    nodes = Nodes(table.origin, table.columns[0], features, None, listed, labels)

    # The masks count the nodes in order, and the table's rows may be shuffled.
    ids = in_order(edges.distinct(0) | edges.distinct(1) | table.distinct(0))
    place = {node: row for row, node in enumerate(ids)}
    order = [place[node] for node in table.columns[0]]
    for path in sorted(folder.glob("splits/*.npz")):
        with readable(path), open(path, "rb") as file, np.load(file, allow_pickle=False) as masks:
            parts = (masks[f"{part}_mask"][order] > 0 for part in ("train", "val", "test"))
            nodes.splits = [*nodes.splits, Split(*parts)]
    return Source(edges, nodes)
