"""A table from a text file, whatever its separator, with comments, titles and empty rows left out."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice, takewhile, tee
from pathlib import Path
from typing import IO, NamedTuple

from hoge_np.data.cells import is_missing, is_number
from hoge_np.data.formats.frames import read_sheet
from hoge_np.data.opening import MOST_FEATURES, kind_of, open_file, within_limit
from hoge_np.data.reading import Reading
from hoge_np.data.table import Table, column_names
from hoge_np.data.words import as_typed, counted
from hoge_np.errors import HogeError

SEPARATORS = "\t;,|"  # a tie goes to the earlier one: 1;2;0,5 is three cells. Failing all of them, spaces
SAMPLE, MOST_TITLES = 300, 8  # lines
COMMENT = re.compile(r"\s*([#%]([\s#%]|$)|//\s|[-:|+= ]*[-=]{3}[-:|+= ]*$|$)")  # or a rule, or an empty line
FOREIGN_ENDING = re.compile(r"\.(pkl|g?pickle|pt|npy|xls|ods|zip|tar|rds|gephi|tgf|lgl|lgr|graphmlz)")
IsHeader = Callable[[list[str]], bool]
Parsed = tuple[int, list[str], str]  # as in `Row`, but quicker to make


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str  # its first line as written, which shows whether a # stands inside quotation marks


class DelimitedFile:
    """The layout is worked out from the first rows. Of a workbook, the sheet for this `part` is read as CSV."""

    def __init__(self, path: Path, reading: Reading, part: str = "edges") -> None:
        if FOREIGN_ENDING.fullmatch(kind_of(path)):
            raise HogeError(
                f"{path} is of a kind that cannot be read. Unpack it, or save its content as CSV."
            )
        self.path, self.reading = path, reading
        self.text = read_sheet(path, part, reading) if kind_of(path) == ".xlsx" else None
        with self.open() as file:
            self.top = list(takewhile(COMMENT.match, file))
        with self.open() as file:
            lines = list(islice(file, len(self.top), len(self.top) + SAMPLE))
        if any("\0" in line for line in lines):
            raise UnicodeError
        self.separator = choose_separator(lines) if self.text is None else ","
        self.sample = sampled(lines, self.separator, len(self.top) + 1)
        if not self.sample:
            raise HogeError(f"{path} has no rows.")
        self.width = usual_width(self.sample)
        within_limit(path, self.width, MOST_FEATURES, "columns")
        # "#python" may be an id, and "#1,2" an edge that someone has commented out.
        marked = sum(row.cells[0].startswith(("#", "%")) for row in self.sample)
        self.marked_ids = 2 * marked > len(self.sample) or any(
            cell.startswith("#") and not is_missing(cell) for row in self.sample for cell in row.cells[1:2]
        )
        numbers = sum(is_number(row.cells[0]) for row in self.sample)
        self.numeric_ids = 2 * numbers >= len(self.sample) - marked

    def open(self) -> IO[str]:
        return open_file(self.path, self.reading.encoding) if self.text is None else io.StringIO(self.text)

    def table(self, is_header: IsHeader, headless: bool = False) -> Table:
        """`is_header` knows a header by its words. Rows of the wrong length are cut or filled up, and recorded."""
        titles, headed = self.find_header(is_header, headless)
        if titles:
            self.reading.note(self.path, f"skipped {counted(titles, 'line')} above the table")
        start, top, _ = self.sample[titles]
        header = [top[0].lstrip("#%"), *top[1:]] if headed else self.header_in_comment(is_header)
        lines, cells, uneven = self.cells(islice(self.rows(start), headed, None), header)
        if not cells:
            raise HogeError(f"{self.path} has no rows below its header.")
        columns = [cells[i :: self.width] for i in range(self.width)]
        # R writes no header above its row names, which are all different.
        one_short = len(header) == self.width - 1 > 0 and any(columns[-1])
        shifted = one_short and len(set(columns[0])) == len(lines)
        named = padded(["", *header] if shifted else header, self.width)
        names = column_names(named) if header else [f"column {i + 1}" for i in range(self.width)]
        kept = [i for i in range(self.width) if named[i] or any(columns[i])]
        first = start + headed
        gaps = (n for n, line in enumerate(lines, first) if n != line)
        return Table(
            str(self.path), [names[i] for i in kept], [columns[i] for i in kept], lines, bool(header),
            separator=self.separator, comment="".join(self.top[:1]), uneven=uneven,
            empty_line=next(gaps) if lines[-1] >= first + len(lines) else 0, shifted=shifted,
        )  # fmt: skip

    def find_header(self, is_header: IsHeader, headless: bool) -> tuple[int, bool]:
        """How many rows are titles, and whether the row below them is a header."""
        top = list(takewhile(lambda row: not is_number(row.cells[0]), self.sample[:MOST_TITLES]))
        wide = [i for i, row in enumerate(top) if sum(map(bool, row.cells)) > 1 and self.fits(row.cells, 1)]
        for i in [] if headless else wide:
            if is_header(top[i].cells) and not numbered_alike(self.sample[i : i + 3]):
                return i, True
        numbers_follow = len(top) < min(MOST_TITLES, len(self.sample))
        first = next((i for i in wide if self.fits(top[i].cells)), len(top) if numbers_follow else 0)
        cells, *below = (row.cells for row in self.sample[first:])
        if not headless and (written_by_program(cells, below) or word_above_numbers(cells, below)):
            return first, True
        if not headless and first - 1 in wide and len({row[0] for row in [cells, *below]}) > len(below):
            return first - 1, True  # one cell short, above row names
        return next((i for i in range(first) if names_nodes(self.sample[i:])), first), False

    def header_in_comment(self, is_header: IsHeader) -> list[str]:
        """NumPy and SNAP write the header as the last comment above the table."""
        remark = next((line for line in reversed(self.top) if line.strip()), "").lstrip("#%/ \t")
        names = [cell for row in sampled([remark], self.separator) for cell in row.cells]
        return names if len(names) == self.width and is_header(names) else []

    def fits(self, cells: list[str], short: int = 0) -> bool:
        return len(cells) >= self.width - short and not any(cells[self.width :])

    def cells(self, rows: Iterable[Parsed], header: list[str]) -> tuple[array, list[str], dict[int, str]]:
        """Each row's line, all the cells in one list, and the uneven rows. Joined files repeat their header."""
        uneven: dict[int, str] = {}
        numbers, cells, width = array("q"), [], self.width
        for line, row, text in rows:
            if row == header or (row[0] < "0" and self.is_comment(row, line, text)):
                continue
            if len(row) != width and not self.fits(row) and len(uneven) < 2:
                uneven[line] = (
                    f"line {line}: {counted(len(row), 'cell')}, where the other rows have {width}. "
                    f"It begins {row[0][:40]!r}. Mend the row, or start it with '# ' to skip it."
                )
            numbers.append(line)
            cells += row if len(row) == width else padded(row, width)
        return numbers, cells, uneven

    def rows(self, start: int) -> Iterator[Parsed]:
        with self.open() as file:
            yield from parse(islice(file, start - 1, None), self.separator, start, self.path)

    def is_comment(self, cells: list[str], number: int, line: str) -> bool:
        line = line.strip()
        if not line.startswith(("#", "%")):
            return False
        if not self.fits(cells):
            return True
        if self.marked_ids or self.numeric_ids:
            return not self.marked_ids
        raise HogeError(
            f"{self.path}, line {number}: {line[:40]!r} could be a comment or a row. "
            f"Put a space after the {line[0]} of a comment, or quotation marks around an id."
        )


def padded(cells: list[str], width: int) -> list[str]:
    """Cut to this width, or filled up with empty cells."""
    return cells[:width] + [""] * (width - len(cells))


def parse(lines: Iterable[str], separator: str, first: int = 1, path: Path | None = None) -> Iterator[Parsed]:
    """The rows that are not empty or plainly comments. Given a `path`, bad quoting is an error."""
    lines, written = tee(lines)
    if separator == " ":
        lines = (f" {line}".partition(" # ")[0].strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=path is not None)
    tidy, done = cache(as_typed), 0  # each distinct cell is stored once, however many edges name it
    try:
        for cells, text in zip(reader, written, strict=False):
            if any(cells := list(map(tidy, cells))) and (text[0].isalnum() or not COMMENT.match(text)):
                yield first + done, cells, text
            while (done := done + 1) < reader.line_num:  # a quoted cell ran over several lines
                next(written)
    except csv.Error as error:
        if path:
            raise HogeError(f"{path}, line {first + done}: {error}. Is a quotation mark astray?") from error


def sampled(lines: list[str], separator: str, first: int = 1) -> list[Row]:
    return [Row(*row) for row in parse(lines, separator, first)]


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells. A tie goes to the lower rows, and rows of one cell may be titles."""
    widths = Counter(len(row.cells) for row in reversed(rows) if len(row.cells) > 1)
    return max(widths, key=widths.__getitem__) if widths else 1


def choose_separator(lines: list[str]) -> str:
    lines = lines[: max(20, 100_000 // max(map(len, ["-", *lines])))]  # fewer of them, if they are long
    rows = {mark: sampled(lines, mark) for mark in f"{SEPARATORS} " if mark in "".join(lines) + " "}

    def agreeing(mark: str) -> float:
        width = usual_width(rows[mark])
        return sum(len(row.cells) == width > 1 for row in rows[mark]) / max(len(rows[mark]), 1)

    def splitting(mark: str) -> int:
        return sum(len(row.cells) > 1 for row in rows[mark])

    # Numbers hold no spaces, so those between them separate, even beside tabs or decimal commas.
    spaced = [cell for row in rows[" "] for cell in row.cells]
    numbers = {cell for cell in set(spaced) if is_number(cell) and cell.strip(",") == cell}
    marked = set(spaced) if "\t" in rows else {cell for cell in spaced if re.search("[,;|]", cell)}
    widest = usual_width(rows[" "]) > max(2, usual_width(rows.get("\t", [])))
    if agreeing(" ") == 1 and marked <= numbers and widest:
        return " "
    if "\t" in rows and all("\t" in row.text.strip() for row in rows["\t"]):
        return "\t"  # whatever commas the cells hold
    marks = [mark for mark in rows if splitting(mark) >= max(1, (len(rows[mark]) - MOST_TITLES) / 2)]
    return max(marks, key=lambda mark: agreeing(mark) / (2 if mark == " " else 1), default=" ")


def numbered_alike(rows: list[Row]) -> bool:
    """Whether the rows differ only in their digits. Above "node2 node7", "node1 node2" is an edge."""
    shapes = {re.sub(r"\d+", "0", " ".join(row.cells)) for row in rows}
    return len(shapes) == 1 and rows[0].cells != rows[-1].cells


def names_nodes(rows: list[Row]) -> bool:
    """Whether most of the first row comes up again below it, so that it is no title."""
    below, cells = {cell for row in rows[1:] for cell in row.cells}, list(filter(None, rows[0].cells))
    return 2 * sum(cell in below for cell in cells) > len(cells) and not rows[0].text.startswith(("#", "%"))


def written_by_program(first: list[str], below: list[list[str]]) -> bool:
    """Whether this is a header that pandas or R made up, which may be all numbers."""
    if not below:
        return False
    side = [cells[0] for cells in below]
    nothing_above_row_names = not first[0] and all(side)
    unlike_a_row = len(first) > 4 or not any(map(is_number, side))
    counting = first == list(map(str, range(len(first)))) and unlike_a_row
    names_of_a_matrix = len(first) == len(below[0]) - 1 > 2 and first[: len(side)] == side[: len(first)]
    return nothing_above_row_names or counting or names_of_a_matrix


def word_above_numbers(first: list[str], below: list[list[str]]) -> bool:
    """Whether every column of numbers has a word on top. One odd cell is a fault in a row, not a header."""
    rows = [cells for cells in below if len(cells) >= len(first) and not cells[0].startswith(("#", "%"))]
    columns = [[cell for cell in column if not is_missing(cell)] for column in zip(*rows, strict=False)]
    tops = [top for top, cells in zip(first, columns, strict=False) if cells and all(map(is_number, cells))]
    return not any(map(is_number, tops)) and not all(map(is_missing, tops))
