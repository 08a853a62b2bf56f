"""Columns of text, which is what a delimited file, a spreadsheet, a DataFrame or node attributes become."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError

ROW_NAMES = "Unnamed: 0"  # the first column, when pandas or R gave it no header


@dataclass
class Table:
    origin: str
    names: list[str]  # "column 1", "column 2", … if there is no header
    columns: list[Sequence[str]]
    places: Sequence[object]  # for each row, its line number, its row number or its node
    has_header: bool = True
    separator: str = ""
    above: Sequence[str] = ()  # the comments and titles above the table
    shifted: bool = False  # the header was one cell short, so the first column was taken for row names
    indexed: bool = False  # the source itself says that the first column holds the ids
    all_features: bool = False  # and that every other column is a feature, whatever it is called
    drawn: bool = False  # the source is one in which drawing programs keep positions and colours
    unit: str = "line"  # what `places` counts

    def place(self, row: int) -> str:
        return f"{self.unit} {self.places[row]}"

    def where(self, row: int, column: int) -> str:
        return f"{self.origin}, {self.place(row)}, {self.names[column]!r}"

    def find(self, name: str) -> int | None:
        """A column by its name, in any letter case, or by its number from 1."""
        for same in (str, plain):
            matches = [i for i, own in enumerate(self.names) if same(own) == same(name)]
            if len(matches) == 1:
                return matches[0]
        return int(name) - 1 if name.isdecimal() and 1 <= int(name) <= len(self.names) else None

    def require(self, name: str, flag: str) -> int:
        if (column := self.find(name)) is None:
            raise HogeError(
                f"{flag}: {self.origin} has no column {name!r}. Its columns are {some(self.names, 12)}."
            )
        return column

    def select(self, names: Iterable[str], found: set[str]) -> set[int]:
        """Those of the columns that this table has. Their names are added to `found`."""
        columns = {name: column for name in names if (column := self.find(name)) is not None}
        found.update(columns)
        return set(columns.values())

    def word_for(self, column: int) -> str:
        """What to type after a flag to name this column, in any shell."""
        name = self.names[column]
        for word in (name, plain(name), str(column + 1)):
            if self.has_header and re.fullmatch(r"\w+", word) and self.find(word) == column:
                return word
        return str(column + 1) if self.find(str(column + 1)) == column else f'"{name}"'

    def with_rows(self, rows: Sequence[int]) -> "Table":
        columns: list[Sequence[str]] = [[cells[row] for row in rows] for cells in self.columns]
        return replace(self, columns=columns, places=[self.places[row] for row in rows])

    def without_columns(self, gone: set[int]) -> "Table":
        kept = [i for i in range(len(self.names)) if i not in gone]
        if not kept:
            raise HogeError(f"--ignore-columns leaves no column of {self.origin}.")
        return replace(self, names=[self.names[i] for i in kept], columns=[self.columns[i] for i in kept])

    def with_first_row_as_header(self) -> "Table":
        names = column_names([cells[0] for cells in self.columns])
        return replace(self.with_rows(range(1, len(self.places))), names=names, has_header=True)


def column_names(header: Sequence[str]) -> list[str]:
    return [name or (f"column {i + 1}" if i else ROW_NAMES) for i, name in enumerate(header)]
