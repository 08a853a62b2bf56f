"""Parsing `nodes`, `features` and `labels`, which may be a file, a DataFrame, a Series, a dict or an array."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hoge_np.data.cells import is_number
from hoge_np.data.formats.frames import from_frame, read_parquet
from hoge_np.data.formats.json_features import read_json_features
from hoge_np.data.opening import kind_of, no_file, readable
from hoge_np.data.reading import NONE, Given, Nodes, Reading
from hoge_np.data.sources import is_path, open_table
from hoge_np.data.table import Table
from hoge_np.data.words import ID, bare, plain, word
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import distinct_columns, is_indexed, keys_of, may_number_rows
from hoge_np.graph.labels import as_list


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
    table = file_table(value, part, known, reading) if is_path(value) else frame_table(value, part)
    if twice := [name for name, count in Counter(table.names).items() if count > 1]:
        raise HogeError(f"{table.origin} has more than one column called {twice[0]!r}. Rename or remove one.")
    return Given(part, value, table)


def file_table(value: Any, part: str, known: set[str], reading: Reading) -> Table:
    path = Path(value)
    if part == "labels" and isinstance(value, str) and not (path.suffix or path.exists()):
        raise HogeError(f"{no_file(path)} To name a column, use --label-column.")
    with readable(path):
        if kind_of(path) == ".parquet":
            table = frame_table(read_parquet(path), part, str(value))
        else:
            table = open_table(path, part, reading).table(partial(is_header, reading=reading, known=known))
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


def is_header(cells: list[str], reading: Reading, known: set[str]) -> bool:
    names = reading.id_column, reading.label_column, *reading.ignore_columns, *reading.feature_columns
    given = {word(name) for name in names if name and not name.isdecimal()}
    return cells[0] not in known and not ((ID | given | {"label"}) - {NONE}).isdisjoint(map(word, cells))


def frame_table(frame: Any, part: str, origin: str = "") -> Table:
    table = from_frame(frame, origin or f"the {part}")
    table.names = distinct_columns(table.names) if part == "features" else table.names
    table.indexed |= not may_number_rows(frame)
    return table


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
