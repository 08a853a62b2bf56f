"""A DataFrame of numbers with a row for each node of a graph is a matrix of features, as it is for `Graph`.

Its columns may be words from a vocabulary, so a name such as "node" or "value" gives a column no other part.
"""

from collections.abc import Sequence
from typing import Any

from hoge_np.data.parts import Edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.ids import looks_like_id
from hoge_np.data.tables.table import Table
from hoge_np.graph.indexed import row_numbers


def is_feature_matrix(frame: Any, table: Table, edges: Edges, reading: Reading) -> bool:
    """`table` is the frame with its index as the first column."""
    if reading.id_column or "id_column" in reading.learned or frame.index.nlevels > 1:
        return False
    if not edges.ordered or len(frame) != len(edges.ids) or any(t.kind not in "biuf" for t in frame.dtypes):
        return False
    ids = set(edges.row_names or map(str, edges.ids))
    return not any(holds_ids(*column, ids) for column in zip(table.names[1:], table.columns[1:], strict=True))


def holds_ids(name: str, cells: Sequence[str], ids: set[str]) -> bool:
    """A column of ranks has the same values as ids that count the nodes, so then only its name can tell."""
    if looks_like_id(name):
        return 2 * len(ids.intersection(cells)) > len(ids)
    return set(cells) == ids and all(ids != set(row_numbers(len(ids), first)) for first in (0, 1))


def warn_about_ids(table: Table, reading: Reading) -> None:
    ignored, ids = table.select(reading.ignore_columns, reading.found), table.columns[0]
    for column, (name, cells) in enumerate(zip(table.names, table.columns, strict=True)):
        if column in ignored | {0} or not all(map(str.isdecimal, cells)) or len(set(cells)) < len(cells):
            continue
        if not table.indexed and set(cells) == set(ids) and cells != ids:
            reading.warn(
                f"{name!r} has the same values as the node ids, but the features were not matched by it. If it "
                f"holds the ids, pass id_column={name!r}. If not, pass the features with .to_numpy()"
            )
        elif looks_like_id(name) and not (reading.model or reading.feature_columns):
            reading.warn(
                f"{name!r} looks like ids, but was taken as a feature. To drop it, pass ignore_columns={name!r}"
            )
