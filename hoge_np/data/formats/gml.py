"""GML, which NetworkX parses once it has been mended where NetworkX would misread it."""

import re
from pathlib import Path

from hoge_np.data.formats.records import from_networkx
from hoge_np.data.opening import optional
from hoge_np.data.reading import Reading, Source

# Text in quotation marks is matched only so that nothing inside it is.
ODD_TOKEN = re.compile(r""""[^"]*"|#.*|(?<![^\s"\[\]])(?:_|[+-]*(?:Inf|NaN|\d+[eE]))[^\s"\[\]]*""")


def read_gml(path: Path, reading: Reading) -> Source:
    text = ODD_TOKEN.sub(respelled, reading.text_of(path))
    # NetworkX refuses a repeated edge unless the file says that it may have some.
    text = re.sub(r"(?m)(^|\s)graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    return from_networkx(optional("networkx", "networkx", path).parse_gml(text, label="id"), str(path))


def respelled(token: re.Match) -> str:
    """GML has no Inf, NaN or _name. And NetworkX would take 1e-05 for 1, followed by an attribute e of −5."""
    if token[0].startswith("#"):  # a quotation mark in a comment would open a string
        return ""
    if token[0].startswith('"'):  # NetworkX knows only some of the ways in which one runs over several lines
        return token[0].replace("\n", " ")
    if number := re.fullmatch(r"([+-]?\d+)([eE][+-]?\d+)", token[0]):
        return f"{number[1]}.0{number[2]}"
    return token[0].upper() if token[0].lstrip("+-") in ("Inf", "NaN") else token[0].lstrip("_")
