"""What NetworkX's `write_edgelist` writes: two nodes and then the attributes, as in  a b {'weight': 2.5}."""

import re
from collections.abc import Sequence
from pathlib import Path

from hoge_np.data.formats.delimited import COMMENT
from hoge_np.data.opening import read_text
from hoge_np.data.reading import Reading
from hoge_np.data.tables.table import Table
from hoge_np.data.words import as_typed
from hoge_np.errors import HogeError

ATTRIBUTE = re.compile(r"'([^']+)': (?:np\.\w+\()?([^,})]*)")


def read_networkx_edges(path: Path, reading: Reading) -> Table:
    rows, places = [], []
    for number, line in enumerate(read_text(path, reading.encoding).split("\n"), 1):
        if not COMMENT.match(line):
            ends, _, attributes = line.partition("{")
            separator = ends[-1:] or None  # whatever stands before the brace
            names = [as_typed(name) for name in ends[:-1].split(separator)]
            if len(names) != 2:
                raise HogeError(
                    f"{path}, line {number}: expected two nodes and then their edge's attributes. "
                    "If names hold spaces, write the file with delimiter='\\t'."
                )
            rows.append(
                {"weight": "1", **dict(ATTRIBUTE.findall(attributes)), "source": names[0], "target": names[1]}
            )
            places.append(number)
    names = list(dict.fromkeys(["source", "target", *(name for row in rows for name in row)]))
    columns: list[Sequence[str]] = [[row.get(name, "") for row in rows] for name in names]
    return Table(str(path), names, columns, places)
