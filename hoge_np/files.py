"""Writing files safely: never half of one, and never a formula where a user wrote text."""

import csv
import io
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hoge_np.errors import HogeError


def can_write(folder: Path) -> bool:
    """Found out by trying, since `os.access` knows nothing of Windows permissions."""
    probe = folder / f".{uuid.uuid4().hex}.draft"
    try:
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def check_free(paths: Iterable[Path], overwrite: bool, inputs: Iterable[str | Path] = ()) -> None:
    """Call this before long work, so that the work is not lost for want of a place to put it.

    `inputs` are the files that the work reads. None is ever replaced, under whatever name or link.
    """
    inputs = [file for file in inputs if os.path.isfile(file)]
    for path in paths:
        # Writing makes any missing folders, so new/../nodes.csv would come to mean nodes.csv.
        path = path if path.parent.exists() else Path(os.path.realpath(path))
        if path.exists() and any(map(path.samefile, inputs)):
            raise HogeError(f"{path} is an input, so it is never replaced. Choose another name.")
        if path.exists() and not overwrite:
            raise HogeError(
                f"{path} already exists. Choose another name, or use --overwrite (overwrite=True)."
            )
        if path.is_dir() and path.suffix:
            raise HogeError(f"Cannot write {path}: it is a folder.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not can_write(folder):
            raise HogeError(f"Cannot write {path}: {folder} is not a folder that you can write in.")


def write_file(path: str | Path, content: bytes | str, *, overwrite: bool = False) -> None:
    """Write a draft beside `path`, and move it into place only once it is complete. Text is written as UTF-8."""
    path = Path(path)
    check_free([path], overwrite)
    draft = path.parent / f".{path.name}.{os.getpid()}.draft"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise HogeError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def write_together(folder: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """A draft folder to write into. Its files move into `folder` only once all of them are complete."""
    draft = folder / f".{uuid.uuid4().hex}.draft"
    is_new = not folder.exists()
    try:
        draft.mkdir(parents=True)
        yield draft
        files = sorted(draft.iterdir())
        check_free([folder / file.name for file in files], overwrite)
        for file in files:
            file.replace(folder / file.name)
    except OSError as error:
        raise HogeError(f"Cannot write in {folder}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if is_new and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def write_csv(path: str | Path, rows: Iterable[Sequence[Any]], *, overwrite: bool = False) -> None:
    text = csv_text(rows)
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    write_file(path, text if text.isascii() else "\ufeff" + text, overwrite=overwrite)


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """A table for a spreadsheet. Text is quoted, and text that would run as a formula gets a leading '."""
    buffer, rows = io.StringIO(), iter(rows)
    csv.writer(buffer, lineterminator="\n").writerow(next(rows))  # each heading starts with a word of ours
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([as_text(cell) for cell in row] for row in rows)
    return buffer.getvalue()


def as_text(cell: Any) -> Any:
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula and not re.fullmatch(r"[+-]\d+(\.\d+)?", cell) else cell
