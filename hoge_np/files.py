"""Writing files safely: never half of one, and never a formula where a user wrote text."""

import csv
import io
import os
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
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


def write_files(contents: Mapping[Path, bytes | str], *, overwrite: bool = False) -> None:
    """Write a draft beside each path, and move them into place only once all are complete. Text is UTF-8."""
    check_free(contents, overwrite)
    drafts = {path: path.parent / f".{path.name}.{os.getpid()}.draft" for path in contents}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content.encode(errors="replace") if isinstance(content, str) else content
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise HogeError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


def write_file(path: str | Path, content: bytes | str, *, overwrite: bool = False) -> None:
    write_files({Path(path): content}, overwrite=overwrite)


def csv_file(rows: Iterable[Sequence[Any]]) -> str:
    """Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without."""
    text = csv_text(rows)
    return text if text.isascii() else "\ufeff" + text


def write_csv(path: str | Path, rows: Iterable[Sequence[Any]], *, overwrite: bool = False) -> None:
    write_file(path, csv_file(rows), overwrite=overwrite)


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
