"""What a class hands in: folders, zips and loose files, sorted by student and by exercise."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hoge_np.errors import HogeError
from hoge_np.exercises.answers import NOT_WORK, Answer, answers_in, exercise_named_by, files_in
from hoge_np.exercises.bank import EXERCISES
from hoge_np.exercises.cells import is_python
from hoge_np.exercises.exercise import Exercise

STUDENT_MEGABYTES, CLASS_MEGABYTES, MOST_FILES = 100, 2000, 20_000  # unpacked
MOST_ZIPS = 20  # for one student, those inside others included
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".txt")
# What learning platforms put before a file's own name. The groups name the student.
PREFIXES = (
    r"(.+?)(?:_late)?(_\d+)_\d+_.+",  # name_12345_67890_file, where 12345 tells namesakes apart
    r".+_(.+?)_attempt_\d{4}-.+",  # Assignment_name_attempt_date_file
    r"(.+?_\d+)_assignsubmission_file_.+",  # name_12345_assignsubmission_file_file
    r"(?!copy of )(.+?)[-_ ]+(?:ex\d*_.+\.py|\d\d-[a-z-]+.*\.ipynb)",  # name_ex01_linear.py
)


class Work(NamedTuple):
    """One student's."""

    answers: dict[str, list[Answer]]  # by exercise
    unread: list[str]  # what may hold answers but could not be read, and why
    ignored: list[str]  # files in which there was no answer


@contextmanager
def scratch_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="hoge-np-")
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # Windows can hold a killed process's files for a while


def unzip(archive: Path, folder: Path, room: int) -> int:
    """Unpack at most `room` bytes into `folder`, and return how many. Raises ValueError, with the reason."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [member for member in zipped.infolist() if not member.filename.endswith(("/", "\\"))]
            size = sum(member.file_size for member in members)  # `zipfile` reads no more than is declared
            if size > room or len(members) > MOST_FILES:
                raise ValueError(f"it unpacks to more than {room // 2**20} MB or {MOST_FILES:,} files")
            paths = [PurePosixPath(member.filename.replace("\\", "/")) for member in members]
            if any(path.is_absolute() or ".." in path.parts or ":" in str(path)[:2] for path in paths):
                raise ValueError("it holds a path that leads outside its own folder")
            if any(m.flag_bits & 1 or m.compress_type not in (0, zipfile.ZIP_DEFLATED) for m in members):
                raise ValueError("it has a password, or an unusual kind of compression")
            for member, path in zip(members, paths, strict=True):
                member.filename = str(path)
                zipped.extract(member, folder)  # a link becomes a plain file
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise ValueError("it is damaged, or is not a zip") from error
    except OSError as error:
        raise ValueError(error.strerror or str(error)) from error
    return size


def collect(places: Sequence[Path], exercises: Sequence[Exercise], scratch: str) -> Work:
    """The answers in one student's folders and files. Zips are unpacked under `scratch`."""
    if missing := [place for place in places if not os.path.lexists(place)]:
        raise HogeError(
            f"There is no folder {missing[0]}. To start one, run `hoge-np exercises init DIR`. "
            "To check one exercise in this folder, run `hoge-np exercises check . NAME`."
        )
    everything = list((EXERCISES | {e.name: e for e in exercises}).values())
    banks = {exercise.bank for exercise in exercises}
    work = Work({e.name: [] for e in exercises}, [], [])
    depths: dict[Path, int] = {}
    room, zips, holds_answers, others = STUDENT_MEGABYTES * 2**20, 0, False, []
    waiting = [(place, 0) for place in places]
    while waiting:
        place, depth = waiting.pop(0)
        try:
            paths = [path for path in files_in(place) if str(path.resolve()) not in banks]
        except OSError as error:
            work.unread.append(f"{place.name} could not be read: {error.strerror}.")
            continue
        for path in paths:
            suffix, depths[path] = path.suffix.lower(), depth + max(len(path.relative_to(place).parts), 1)
            try:
                if suffix == ".zip":
                    if (zips := zips + 1) > MOST_ZIPS:
                        raise ValueError(f"there are more than {MOST_ZIPS} zips")
                    room -= unzip(path, folder := Path(tempfile.mkdtemp(dir=scratch)), room)
                    waiting.append((folder, depths[path]))
                elif suffix in OTHER_ARCHIVES:
                    raise ValueError("of archives, only zips are opened")
                elif is_python(path) or ".ipynb" in path.name.lower():
                    found = answers_in(path, everything)
                    holds_answers |= bool(found)
                    for name in found.keys() & work.answers.keys():
                        work.answers[name].append(found[name])
                    work.ignored.extend([] if found else [path.name])
                else:
                    others.append(path)
            except (ValueError, OSError) as error:
                reason = getattr(error, "strerror", None) or error
                work.unread.append(f"{path.name} could not be read: {reason}.")
    work.ignored.extend(path.name for path in others if path.suffix.lower() in DOCUMENTS or not holds_answers)
    if work.ignored and not holds_answers:
        work.unread.append(f"No answer could be found in {some(work.ignored)}.")
        work.ignored.clear()
    for answers in work.answers.values():
        answers[:] = worth_marking(answers, depths)
    return work


def worth_marking(answers: list[Answer], depths: dict[Path, int]) -> list[Answer]:
    """The attempts, or else one starter. A file in a deeper folder is taken for an old copy."""
    attempts = [answer for answer in answers if answer.touched]
    depth = min((depths[answer.path] for answer in attempts if answer.whole_file), default=0)
    attempts = [answer for answer in attempts if not answer.whole_file or depths[answer.path] == depth]
    distinct = {answer.path.read_bytes(): answer for answer in reversed(attempts)}
    return sorted(distinct.values(), key=lambda a: (not a.whole_file, len(a.path.name))) or answers[:1]


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def students_in(submissions: Path, exercises: Sequence, scratch: str, ours: Sequence[Path]) -> dict:
    """Each student's folders and files. `ours` are paths that are no student's."""
    root, skipped = submissions, {path.resolve() for path in ours}
    if submissions.is_file():
        root = Path(scratch, "class")
        try:
            unzip(submissions, root, CLASS_MEGABYTES * 2**20)
        except ValueError as error:
            raise HogeError(f"Cannot unpack {submissions}: {error}.") from error

    def is_bare_answer(path: Path) -> bool:
        is_answer = exercise_named_by(path, exercises) or re.match(r"\d\d-[a-z-]+.*\.ipynb", path.name)
        return bool(is_answer) and not owner(path)

    def entries(folder: Path) -> list[Path]:
        found = [path for path in sorted(folder.glob("*")) if path.resolve() not in skipped]
        found = [p for p in found if not p.name.startswith((".", "__")) and p.name.lower() not in NOT_WORK]
        kinds = (".zip", ".ipynb", ".pdf", ".doc", ".docx", *OTHER_ARCHIVES)
        return [p for p in found if p.is_dir() or is_python(p) or p.suffix.lower() in kinds or owner(p)]

    paths = entries(root)
    if root != submissions and len(paths) == 1 and "assignsubmission" not in paths[0].name:
        inside = entries(paths[0])  # a zip often wraps everything in one folder
        paths = inside if inside and not any(map(is_bare_answer, inside)) else paths
    if all(map(is_bare_answer, paths)):
        raise HogeError(
            f"{submissions} must be a folder or zip that holds a folder, zip or notebook for each student. "
            "To mark one student's folder, run `hoge-np exercises check`."
        )
    students: dict[str, list[Path]] = {}
    for path in paths:
        name = path.name if path.is_dir() or is_bare_answer(path) else owner(path) or path.stem
        students.setdefault(name, []).append(path)
    return students


def owner(path: Path) -> str | None:
    """The student that a loose file's name begins with."""
    matches = (re.fullmatch(prefix, path.name, re.IGNORECASE) for prefix in PREFIXES)
    return next(("".join(match.groups()) for match in matches if match), None)
