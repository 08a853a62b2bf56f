"""Matrix Market files."""

import io
import re
from pathlib import Path

from hoge_np.data.formats.arrays import from_arrays
from hoge_np.data.reading import Reading, Source
from hoge_np.errors import HogeError


def read_matrix_market(path: Path, reading: Reading) -> Source:
    from scipy.io import mminfo, mmread

    lines = [line.strip() for line in reading.text_of(path).split("\n") if line.strip()]
    # Some collections write the banner with one % sign, which SciPy does not take.
    text = re.sub(r"(?i)\A%+ *MatrixMarket", "%%MatrixMarket", "\n".join([*lines, ""]))
    content = re.sub(r"(?<=[\d.])[dD](?=[+-]?\d)", "e", text).encode()  # Fortran writes 20 as 2.0D+01
    try:
        _, _, entries, layout, field, _ = mminfo(io.BytesIO(content))
    except ValueError:
        raise HogeError(f"{path} lacks its banner or sizes. For plain edges, use --format edges.") from None
    if entries > len(content):
        raise HogeError(f"{path} promises {entries:,} entries, and is too short to hold them.")
    if entries and layout == "coordinate" and field != "pattern" and len(lines[-1].split()) == 2:
        raise HogeError(
            f"{path} promises {field} values, and its last entry has none. If no entry has one, write 'pattern' in "
            f"place of {field!r} in its first line."
        )
    # SciPy reads as much of a value as it understands, and drops the rest without a word.
    if odd := re.search(rb"(?m)^(?!%).*[^\d\s.eE+-].*", content):
        raise HogeError(f"{path}: the line {str(odd[0][:40])[1:]} must hold only plain numbers.")
    if field == "integer":  # which some files promise, and do not keep to
        content = re.sub(rb"(?i)integer", b"real", content, count=1)
    return from_arrays(path, {"adjacency": mmread(io.BytesIO(content), spmatrix=False)}, reading, first=1)
