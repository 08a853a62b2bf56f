"""What all readers share: the options, the notes on what was read, the limits, and the parts that they return."""

import gzip
import importlib
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Matrix
from hoge_np.errors import HogeError
from hoge_np.graph import Split

MOST_NODES, MOST_FEATURES, MOST_BYTES = 20_000_000, 1_000_000, 2**30
MOST_ISOLATED = 1_000_000  # nodes that a file declares, beyond those that its edges could reach
WARNING = "Warning: "
NONE = "none"  # in place of a column's name


@dataclass
class Reading:
    """One call of `load`, which explains the options."""

    id_column: str | None = None
    label_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    split_column: str | None = None
    ignore_columns: Sequence[str] = ()
    feature_columns: Sequence[str] = ()
    unlabelled: Sequence[str] = ()
    format: str | None = None
    directed: bool = False
    weighted: bool = False
    encoding: str = "utf-8-sig"
    model: Any = None  # the `Inputs` of the trained model that the graph is read for
    own_labels: bool = True  # False if the labels come from elsewhere than the graph's file
    has_tables: bool = False  # are there tables of nodes beside the edges?
    found: set[str] = field(default_factory=set)  # those of the columns named above that some table had
    notes: list[str] = field(default_factory=list)
    settled: dict[str, str] = field(default_factory=dict)  # becomes the graph's `read_with`

    @property
    def learned(self) -> dict[str, str]:
        """The options with which the model's own graph was read."""
        return (self.model and self.model.read_with) or {}

    def recall(self, names: list[Any], *options: str) -> None:
        """Take the columns that the model's graph had, if they are all among `names` and the user named none."""
        words = [plain(str(name)) for name in names]
        if all(
            o in self.learned and words.count(plain(self.learned[o])) == 1 and not getattr(self, o)
            for o in options
        ):
            vars(self).update({option: self.learned[option] for option in options})

    @property
    def wanted(self) -> Sequence[str] | None:
        """The features that the model needs, if they have names."""
        return self.model and (self.model.columns if self.model.n_features else ())

    def says_none(self, option: str) -> bool:
        return (getattr(self, option) or "").lower() == NONE

    def note(self, path: Any, text: str) -> None:
        self.notes.append(f"{Path(path).name}: {text}.")

    def warn(self, text: str) -> None:
        self.notes.append(f"{WARNING}{text}.")


class Index(NamedTuple):
    """What was made of the index of a Series, DataFrame or dict."""

    ids: list[Any]
    in_order: bool  # the index was passed over, and row i is node i
    doubt: str


@dataclass
class Nodes:
    """What one source says about nodes."""

    origin: str
    ids: Sequence[Any]
    features: Matrix | None = None
    feature_names: list[str] | None = None
    listed_features: bool = False  # only the features that are not zero were written down
    labels: Sequence[Any] | None = None
    label_name: str = ""
    splits: Sequence[Split] = ()  # as masks over `ids`
    from_table: bool = False
    index: Index | None = None  # if the ids came from one
    means: dict[str, float] = field(default_factory=dict)  # these two become the graph's `TableColumns`
    unencoded: dict[str, Array] = field(default_factory=dict)


class EdgeColumns(NamedTuple):
    """Where in a `Table` the edges were found."""

    table: Any
    source: int
    target: int
    others: list[int]
    sure: bool  # the user or the header named the two ends


@dataclass
class Edges:
    """What one source says about edges. A graph file may bring nodes along."""

    origin: str
    ids: list[Any]
    pairs: Array  # (edges, 2): the source's and the target's places in `ids`
    weights: Array | None = None
    ordered: bool = False  # `ids` is the source's own list of nodes, and not merely those that edges mention
    numbered: bool = False  # `ids` are only the numbers of a matrix's rows
    may_count_from_one: bool = False  # a table may number those rows from 1
    row_names: list[str] = field(default_factory=list)  # what an index calls those rows
    nodes: Nodes | None = None
    both_ways: Array | None = None  # a mask of the edges that the source calls undirected
    columns: EdgeColumns | None = None
    layout: str = ""  # "rows", "lists" or "matrix", if the edges were in cells whose meaning is not declared
    doubtful: Sequence[str] = ()  # the words of the first line, if it might be a header or a title


def numbered_edges(
    origin: str, layout: str, sources: Sequence[str], targets: Sequence[str], nodes: Sequence[str] = ()
) -> Edges:
    """Edges between named nodes. `ids` begins with `nodes`, and then the first edge's ends."""
    place: dict[str, int] = defaultdict(count().__next__)  # a new id gets the next number
    for node in chain(nodes, sources[:1], targets[:1]):
        place[node]
    ends = [np.fromiter(map(place.__getitem__, cells), np.int64, len(cells)) for cells in (sources, targets)]
    within_limit(origin, len(place), MOST_NODES, "nodes")
    return Edges(origin, list(place), np.column_stack(ends), layout=layout)


def within_limit(origin: Any, count: int, most: int, what: str) -> None:
    if count > most:
        raise HogeError(f"{origin} asks for {count:,} {what}, and the limit is {most:,}.")


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong while reading a file into the project's own error."""
    if not path.is_file():
        raise HogeError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    try:
        check_size(path)
        yield
    except HogeError:
        raise
    except UnicodeError as error:
        raise HogeError(
            f"{path} is not text in the expected encoding (UTF-8 unless you say otherwise). "
            "Name its encoding with --encoding, such as cp1252 or utf-16."
        ) from error
    except Exception as error:  # every parser has errors of its own for a damaged file
        cause = f"{error} is missing or misspelt" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise HogeError(f"Cannot read {path}: {cause[:200] or type(error).__name__}.") from error


def open_file(path: Path, encoding: str | None = None) -> IO[Any]:
    """Text if given an encoding, and otherwise bytes. A name that ends in .gz is unpacked."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt" if encoding else "rb", encoding=encoding)


def read_text(path: Path, reading: Reading) -> str:
    with open_file(path, reading.encoding) as file:
        text = file.read()
    if "\0" in text:
        raise UnicodeError
    return text


def optional(module: str, extra: str, path: Path) -> Any:
    """A library that only some formats need."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise HogeError(f'{path} needs {module}. In the checkout, run: pip install ".[{extra}]"') from error


def check_unzipped_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
    within_limit(path, size, MOST_BYTES, "bytes, unpacked")


def check_size(path: Path) -> None:
    """Refuse a file that would unpack past the limit, without holding it in memory."""
    with open_file(path) as file:
        size = file.seek(MOST_BYTES + 1) if isinstance(file, gzip.GzipFile) else path.stat().st_size
    if size > MOST_BYTES:
        raise HogeError(f"{path} holds more than the limit of {MOST_BYTES:,} bytes, unpacked.")


def kind_of(path: Path) -> str:
    """The file's ending, without any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def as_typed(text: str) -> str:
    """One spelling for text that looks the same: é as one character, ordinary spaces, and none at the ends.

    The ' that keeps a spreadsheet from running @name or =A1, in the files that we write, is taken off again.
    """
    text = (text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")).strip()
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def plain(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def in_order(ids: set[str]) -> list[Any]:
    """By number if they are all whole numbers, and otherwise alphabetically. They stay text."""
    ordered = sorted(ids)
    return sorted(ordered, key=len) if all(map(str.isdecimal, ordered)) else ordered


def some(names: Sequence[Any], most: int = 6) -> str:
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
