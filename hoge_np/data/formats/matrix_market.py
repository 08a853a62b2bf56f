"""Matrix Market files."""

import io
import re
from pathlib import Path

from hoge_np.data.formats.arrays import check_node_count, from_arrays
from hoge_np.data.opening import read_text
from hoge_np.data.parts import Edges
from hoge_np.data.reading import Reading
from hoge_np.errors import HogeError


def read_matrix_market(path: Path, reading: Reading) -> Edges:
    from scipy.io import mminfo, mmread

    lines = [line.strip() for line in read_text(path, reading.encoding).split("\n") if line.strip()]
    # Some collections write the banner with one % sign, which SciPy does not take.
    text, banners = re.subn(r"(?i)\A%+ *MatrixMarket", "%%MatrixMarket", "\n".join([*lines, ""]))
    if not banners:
        raise HogeError(
            f"{path} does not begin with %%MatrixMarket. For a list of edges, use --format edges."
        )
    content = text.encode()
    try:
        rows, columns, entries, layout, field, _ = mminfo(io.BytesIO(content))
    except ValueError as error:
        raise HogeError(
            f"{path} must give its kind, and then its rows, columns and entries on a line ({error}). "
            "If only edges follow the comments, use --format edges."
        ) from error
    if entries > len(content):
        raise HogeError(f"{path} promises {entries:,} entries, and is too short to hold them.")
    if entries and layout == "coordinate" and field != "pattern" and len(lines[-1].split()) == 2:
        raise HogeError(
            f"{path} promises {field} values, and its last entry has none. If no entry has one, write 'pattern' in "
            f"place of {field!r} in its first line."
        )
    check_node_count(path, max(rows, columns), entries)
    return from_arrays(path, {"adjacency": mmread(io.BytesIO(content), spmatrix=False)}, reading)
