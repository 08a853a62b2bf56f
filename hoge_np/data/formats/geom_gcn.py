"""A Geom-GCN folder: an edge list, a table of features and labels, and perhaps splits."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from hoge_np.data.formats.delimited import DelimitedFile
from hoge_np.data.formats.npz import open_npz
from hoge_np.data.opening import readable
from hoge_np.data.parts import Edges, Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.tables.edges import edges_from, is_header
from hoge_np.data.tables.ids import first_rows
from hoge_np.data.tables.labels import read_labels
from hoge_np.data.tables.listed_features import from_index_lists
from hoge_np.data.words import in_order
from hoge_np.errors import HogeError
from hoge_np.graph import Split

EDGES, NODES = "out1_graph_edges.txt", "out1_node_feature_label.txt"


def read_geom_gcn(folder: Path, reading: Reading) -> Edges:
    with readable(folder / EDGES):
        edges = edges_from(DelimitedFile(folder / EDGES, reading).table(is_header), reading)
    edges.origin = str(folder.resolve())
    with readable(folder / NODES):
        table = DelimitedFile(folder / NODES, reading).table(lambda cells: cells[0] == "node_id")
    table = first_rows(table, 0, range(len(table.names)), reading)
    if len(table.names) != 3:
        raise HogeError(f"{table.origin} must have three columns between tabs: id, features and label.")
    # As in "feature(feature_amount:931)", a count that is not reliable.
    listed = "amount" in table.names[1].lower()
    rows: list = []
    for row, cell in enumerate(table.columns[1]):
        try:
            rows.append([(int if listed else float)(value) for value in cell.split(",") if cell])
        except ValueError as error:
            raise HogeError(f"{table.where(row, 1)}: features must be numbers between commas.") from error
        if (listed and min(rows[-1], default=0) < 0) or (not listed and len(rows[-1]) != len(rows[0])):
            raise HogeError(
                f"{table.where(row, 1)}: these features are not of the same kind as the other rows'."
            )
    features = from_index_lists(table.origin, rows) if listed else csr_array(np.array(rows, np.float32))
    edges.nodes = Nodes(
        table.origin, table.columns[0], features, None, listed, read_labels(table, 2, reading)
    )

    # The masks count the nodes in order, and the table's rows may be shuffled.
    place = {node: row for row, node in enumerate(in_order({*edges.ids, *table.columns[0]}))}
    order, splits = [place[node] for node in table.columns[0]], []
    for path in sorted(folder.glob("splits/*.npz")):
        with readable(path), open_npz(path) as masks:  # the masks are uint8 in some files, and bool in others
            splits.append(
                Split(*(masks[f"{part}_mask"].astype(bool)[order] for part in ("train", "val", "test")))
            )
    edges.nodes.splits = splits
    return edges
