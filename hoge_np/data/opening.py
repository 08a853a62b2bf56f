"""Opening a file within the limits, with whatever goes wrong turned into one clear line."""

import gzip
import importlib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from hoge_np.errors import HogeError

MOST_NODES, MOST_FEATURES, MOST_BYTES = 20_000_000, 1_000_000, 2**30
MOST_ISOLATED = 1_000_000  # nodes that a file declares, beyond those that its edges could reach


def within_limit(origin: Any, count: int, most: int, what: str) -> None:
    if count > most:
        raise HogeError(f"{origin} asks for {count:,} {what}, and the limit is {most:,}.")


def no_file(path: Path) -> str:
    return f"There is no file {path.name} in the folder {path.absolute().parent}."


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong while reading a file into the project's own error."""
    if not path.is_file():
        raise HogeError(f"{path} is a folder, not a file." if path.is_dir() else no_file(path))
    try:
        if unpacked_size(path) > MOST_BYTES:
            raise HogeError(f"{path} holds more than the limit of {MOST_BYTES:,} bytes, unpacked.")
        yield
    except HogeError:
        raise
    except UnicodeError as error:
        raise HogeError(
            f"{path} is not text in the expected encoding (UTF-8 unless you say otherwise). "
            "Name the encoding that it was saved in with --encoding, or save it again as UTF-8."
        ) from error
    except Exception as error:  # every parser has errors of its own for a damaged file
        cause = f"{error} is missing or misspelt" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise HogeError(f"Cannot read {path}: {cause[:200] or type(error).__name__}.") from error


def open_file(path: Path, encoding: str | None = None) -> IO[Any]:
    """Text if given an encoding, and otherwise bytes. A name that ends in .gz is unpacked."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt" if encoding else "rb", encoding=encoding)


def optional(module: str, extra: str, path: Path) -> Any:
    """A library that only some formats need."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise HogeError(f'{path} needs {module}. In the checkout, run: pip install ".[{extra}]"') from error


def unpacked_size(path: Path) -> int:
    """Found without holding the content in memory. Of a gzipped file, no more is unpacked than passes the limit."""
    if zipfile.is_zipfile(path):  # as .npz and .xlsx are
        with zipfile.ZipFile(path) as archive:
            return sum(entry.file_size for entry in archive.infolist())
    with open_file(path) as file:
        return file.seek(MOST_BYTES + 1) if isinstance(file, gzip.GzipFile) else path.stat().st_size


def kind_of(path: Path) -> str:
    """The file's ending, without any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
