"""From a table with a row for each node to labels, features and splits: each column gets one part."""

import re

from hoge_np.data.parts import Nodes
from hoge_np.data.reading import Reading
from hoge_np.data.tables.features import features_from, keep_unused
from hoge_np.data.tables.ids import first_rows, is_another_id
from hoge_np.data.tables.labels import choose_label_column, read_labels
from hoge_np.data.tables.splits import splits_from
from hoge_np.data.tables.table import ROW_NAMES, Table
from hoge_np.data.words import plain, some

LOOKS = "color colour fill shape shapetype graphics labelgraphics viz pos position selected xfact yfact ic bc"
COLOUR = re.compile(r"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?|rgba?\(.*\)|")


def nodes_from(table: Table, id_column: int, reading: Reading, role: str, label_name: str = "") -> Nodes:
    """`role` is "labels", "features", or "nodes" for both. `label_name` is a label that came from elsewhere."""
    ignored = table.select(reading.ignore_columns, reading.found)
    asked = table.select(reading.feature_columns, reading.found) if role != "labels" else set()
    free = [i for i in range(len(table.names)) if i != id_column and i not in ignored]
    if role != "labels":
        table = first_rows(table, id_column, free, reading)
    held, _ = splits_from(table, free, Reading())
    drawing = drawing_columns(table, free) - asked
    label = None
    if role != "features":
        aside = held | drawing | asked
        candidates = [i for i in free if i not in aside and table.names[i] != ROW_NAMES]
        if table.drawn and role == "nodes":
            candidates = [i for i in candidates if not is_another_id(table.names[i], table.columns[i])]
        label = choose_label_column(
            table, id_column, candidates or free * (role == "labels"), reading, role == "labels"
        )
    elif table.has_header and label_name in table.names:
        label = table.names.index(label_name)
    if role == "labels":
        table = first_rows(table, id_column, [i for i in free if i == label or i in held], reading)
    free = [i for i in free if i != label]

    nodes = Nodes(table.origin, table.columns[id_column], from_table=True)
    if label is not None and role != "features":
        nodes.labels, nodes.label_name = read_labels(table, label, reading), table.names[label]
        reading.note(table.origin, f"labels from {nodes.label_name!r}, ids from {table.names[id_column]!r}")
    held, nodes.splits = splits_from(table, [i for i in free if i not in asked], reading)
    if role != "labels":
        if drawn := [table.names[i] for i in free if i in drawing and not reading.model]:
            reading.note(
                table.origin, f"left out as drawing attributes: {some(drawn)} (see --feature-columns)"
            )
        usable = [i for i in free if (i in asked if reading.feature_columns else i not in held | drawing)]
        features_from(nodes, table, free if reading.wanted is not None else usable, reading)
        keep_unused(nodes, table, [i for i in range(len(table.names)) if i not in ignored and i != id_column])
    return nodes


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
