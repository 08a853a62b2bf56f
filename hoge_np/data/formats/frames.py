"""pandas: a DataFrame as a table, and through pandas the .parquet and .xlsx formats."""

from pathlib import Path
from typing import Any

from hoge_np.data.cells import as_cell
from hoge_np.data.opening import optional
from hoge_np.data.reading import Reading
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError
from hoge_np.graph.indexed import may_number_rows


def from_frame(frame: Any, origin: str, with_index: bool = True) -> Table:
    """The index comes first, as it does in the frame's CSV file."""
    if frame.empty:
        raise HogeError(f"{origin} is empty.")
    names, columns = [as_cell(name) for name in frame.columns], [cells_of(c) for _, c in frame.items()]
    levels = list(frame.index.names)
    if len(levels) > 1 and all(levels):
        names = [*levels, *names]
        columns = [*(cells_of(frame.index.get_level_values(level)) for level in levels), *columns]
    elif with_index or levels[0]:
        name = ROW_NAMES if levels[0] is None or str(levels[0]) in names else str(levels[0])
        names, columns = [name, *names], [cells_of(frame.index.to_flat_index()), *columns]
    return Table(origin, names, columns, range(len(frame)), unit="row", indexed=not may_number_rows(frame))


def cells_of(column: Any) -> Any:
    """Numbers stay an array. Anything else becomes the text that the frame's CSV file would hold."""
    if column.dtype.kind in "biuf" and (values := column.to_numpy()).dtype.kind in "biuf":
        return values
    values = (column.astype(str) if column.dtype.kind == "M" else column).tolist()
    return ["" if gap else as_cell(value) for value, gap in zip(values, column.isna().tolist(), strict=True)]


def read_parquet(path: Path) -> Any:
    optional("pyarrow", "pandas", path)
    return optional("pandas", "pandas", path).read_parquet(path)


def read_sheet(path: Path, role: str, reading: Reading) -> str:
    """As CSV text: the sheet that is called `role`, such as "edges", or else the first."""
    optional("openpyxl", "pandas", path)
    pandas = optional("pandas", "pandas", path)
    with pandas.ExcelFile(path, engine="openpyxl") as book:
        named = [name for name in book.sheet_names if plain(name) == role]
        sheet = (named or book.sheet_names)[0]
        if len(book.sheet_names) > 1 and not named:
            sheets = some(book.sheet_names)
            reading.warn(
                f"of the sheets {sheets} in {path}, the first was read. To choose another, call it {role!r}"
            )
        cells = pandas.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    return cells.to_csv(header=False, index=False, lineterminator="\n")
