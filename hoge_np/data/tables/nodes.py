"""From a table with a row for each node to labels, features and splits: each column gets one part."""

import re

from hoge_np.data.parts import Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.tables.features import features_from, keep_unused
from hoge_np.data.tables.ids import first_rows, is_another_id
from hoge_np.data.tables.labels import choose_label_column, read_labels
from hoge_np.data.tables.splits import split_columns, splits_from
from hoge_np.data.tables.table import ROW_NAMES, Table
from hoge_np.data.words import plain, some

LOOKS = "color colour fill shape shapetype graphics labelgraphics viz pos position selected xfact yfact ic bc"
COLOUR = re.compile(r"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?|rgba?\(.*\)|")


def nodes_from(table: Table, id_column: int, reading: Reading, role: str, label_name: str = "") -> Nodes:
    """`role` is "labels", "features", or "nodes" for both. `label_name` is a label that came from elsewhere."""
    ignored = table.select(reading.ignore_columns, reading.found)
    columns = [i for i in range(len(table.names)) if i != id_column and i not in ignored]
    if role == "labels":
        return labels_alone(table, id_column, columns, reading)
    table = first_rows(table, id_column, columns, reading)
    nodes = Nodes(table.origin, table.columns[id_column], from_table=True)
    asked = table.select(reading.feature_columns, reading.found)
    drawing = drawing_columns(table, columns) - asked
    label = namesake(table, label_name, [i for i in columns if i not in asked], reading)
    if role == "nodes":
        candidates = label_candidates(table, columns, split_columns(table, columns) | drawing | asked)
        if table.drawn:
            candidates = [i for i in candidates if not is_another_id(table.names[i], table.columns[i])]
        label = choose_label_column(table, id_column, candidates, reading, required=False)
        give_labels(nodes, table, label, id_column, reading)
    free = [i for i in columns if i != label]
    held, nodes.splits = splits_from(table, [i for i in free if i not in asked], reading)
    features_from(nodes, table, feature_columns(table, free, asked, held, drawing, reading), reading)
    keep_unused(nodes, table, columns)
    return nodes


def namesake(table: Table, label_name: str, columns: list[int], reading: Reading) -> int | None:
    """The column that is called as the label is. A name such as 0 means nothing: pandas gives it to any frame."""
    if not table.has_header or not label_name or label_name.isdecimal() or reading.wanted is not None:
        return None
    column = next((i for i in columns if table.names[i] == label_name), None)
    if column is not None:
        reading.note(
            table.origin, f"left out as the label's own name: {label_name!r} (see --feature-columns)"
        )
    return column


def labels_alone(table: Table, id_column: int, columns: list[int], reading: Reading) -> Nodes:
    """Rows may disagree about a node in any column but the label and the split."""
    held = split_columns(table, columns)
    candidates = label_candidates(table, columns, held | drawing_columns(table, columns))
    label = choose_label_column(table, id_column, candidates or columns, reading, required=True)
    table = first_rows(table, id_column, [i for i in columns if i == label or i in held], reading)
    nodes = Nodes(table.origin, table.columns[id_column], from_table=True)
    give_labels(nodes, table, label, id_column, reading)
    _, nodes.splits = splits_from(table, [i for i in columns if i != label], reading)
    return nodes


def label_candidates(table: Table, columns: list[int], taken: set[int]) -> list[int]:
    return [i for i in columns if i not in taken and table.names[i] != ROW_NAMES]


def give_labels(nodes: Nodes, table: Table, label: int | None, id_column: int, reading: Reading) -> None:
    if label is not None:
        nodes.labels, nodes.label_name = read_labels(table, label, reading), table.names[label]
        reading.note(table.origin, f"labels from {nodes.label_name!r}, ids from {table.names[id_column]!r}")


def feature_columns(
    table: Table, free: list[int], asked: set[int], held: set[int], drawing: set[int], reading: Reading
) -> list[int]:
    """Of the `free` columns. The user named those in `asked`, and the split is in `held`."""
    drawn = [table.names[i] for i in free if i in drawing]
    if drawn and not reading.model:
        reading.note(table.origin, f"left out as drawing attributes: {some(drawn)} (see --feature-columns)")
    if reading.wanted is not None:  # the model picks its own
        return free
    if reading.feature_columns:
        return [i for i in free if i in asked]
    return [i for i in free if i not in held | drawing]


def drawing_columns(table: Table, columns: list[int]) -> set[int]:
    """Positions, sizes and colours. A drawing is often coloured by class, and laid out by it too."""
    colours = {i for i in columns if all(map(COLOUR.fullmatch, table.columns[i])) and any(table.columns[i])}
    if not (table.drawn or colours or table.names[:2] == ["Id", "Label"]):  # the last is Gephi's table
        return set()
    # In PyTorch Geometric, x is a vector of features and y the class.
    words = {i: plain(table.names[i]) for i in columns if not table.columns[i][0].startswith("[")}
    names = set(LOOKS.split())
    for together in ({"x", "y"}, {"r", "g", "b"}):
        if together <= set(words.values()):
            names |= together | {"z", "size"}
    return colours | {i for i in columns if plain(table.names[i]) in names}
