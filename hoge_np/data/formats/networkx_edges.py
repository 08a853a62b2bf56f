"""What NetworkX's `write_edgelist` writes, as in  a b {'weight': 2.5}  or  (4, 7) (4, 8)."""

import re
from pathlib import Path

from hoge_np.data.formats.delimited import COMMENT
from hoge_np.data.formats.records import attribute_columns
from hoge_np.data.reading import Reading
from hoge_np.data.table import Table
from hoge_np.data.words import as_typed
from hoge_np.errors import HogeError

TUPLE = r"\((?:[^()]|\([^()]*\))*\)"
TUPLES = re.compile(rf"({TUPLE})[ ,;]({TUPLE})(?:[ ,;]([-+.\de]+)|[ ,;](\{{.*\}}))?")
ATTRIBUTE = re.compile(r"""['"]([^'"]+)['"]: (?:np\.\w+\()?([^,})]*)""")


def is_networkx_line(line: str) -> bool:
    return bool(re.search(r"[\s,;|]\{('\w.*)?\}\s*$", line) or TUPLES.fullmatch(line.strip()))


def read_networkx_edges(path: Path, reading: Reading) -> Table:
    pairs, records, places = [], [], []
    for number, line in enumerate(reading.text_of(path).split("\n"), 1):
        if COMMENT.match(line):
            continue
        if tuples := TUPLES.fullmatch(line.strip()):
            *ends, weight, attributes = tuples.groups("")
        else:
            before, brace, attributes = line.partition("{")
            ends, weight = before[:-1].split(before[-1:] or None) if brace else [], ""
        if len(ends) != 2:
            raise HogeError(
                f"{path}, line {number}: expected two nodes and then their edge's attributes. "
                "If names hold spaces, write the file with delimiter='\\t'."
            )
        pairs.append(list(map(as_typed, ends)))
        records.append({"weight": weight} if weight else dict(ATTRIBUTE.findall(attributes)))
        places.append(number)
    keys, values = attribute_columns(records)
    names, columns = ["(source)", "(target)", *keys], [*zip(*pairs, strict=True), *values]
    return Table(str(path), names, columns, places, declared={0: "source", 1: "target"})
