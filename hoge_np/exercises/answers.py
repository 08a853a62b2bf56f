"""Finding the answers in what a student handed in: starter files under any name, notebooks and scripts."""

import ast
import re
import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from hoge_np.exercises.bank import EXERCISES
from hoge_np.exercises.capstone import Capstone
from hoge_np.exercises.cells import GIVEN, Cell, execute, execute_for, is_python, names_in, read_cells
from hoge_np.exercises.exercise import Exercise
from hoge_np.exercises.report import NOT_RUN, Unusable

NOT_WORK = {"__macosx", "__pycache__", "site-packages", "hoge_np", "thumbs.db", "desktop.ini"}
IN_EVERY_LESSON = "import numpy as np, hoge_np as hg; from hoge_np import models, ops"


class Answer(NamedTuple):
    path: Path
    whole_file: bool  # a starter file, which is run. From anything else, only the answer is taken
    touched: bool  # it is not just the starter
    student: str = ""  # the id that it gives, for the personal exercise


def file_name(exercise: Exercise) -> str:
    number = "" if exercise.bank else f"{list(EXERCISES).index(exercise.name) + 1:02}"
    return f"ex{number}_{exercise.name.replace('-', '_')}.py"


def notebook_name(exercise: Exercise) -> str:
    return f"my_{exercise.name.replace('-', '_')}"


def files_in(folder: Path) -> Iterator[Path]:
    """Its files at any depth, without hidden ones, links to folders, or copies of Python and this library."""
    if folder.is_file():
        yield folder
    elif folder.is_dir() and not (folder / "pyvenv.cfg").exists():
        for path in sorted(folder.iterdir()):
            is_ignored = path.name.startswith(".") or path.name.lower() in NOT_WORK
            if not is_ignored and not (path.is_symlink() and path.is_dir()):
                yield from files_in(path)


def exercise_named_by(path: Path, exercises: Sequence[Exercise]) -> str | None:
    """The exercise that a file's name points to, despite what browsers and learning platforms add to it."""
    words = re.sub(r"[\W_]+", "-", re.sub(r"(\.py|\.txt)+$", "", path.name.lower())).strip("-")
    banks = {e.name: e.bank for e in exercises if e.bank}
    if not is_python(path) or str(path.resolve()) in banks.values():
        return None
    for name in sorted({*EXERCISES, *banks}, key=len, reverse=True):  # `power-layer` before `power`
        if re.search(rf"(^|-)ex-?\d*-{name}(-|$)", words):
            return name
        if name not in banks and re.fullmatch(rf"{name}(-copy)?(-\d+)?", words):
            return name
    return None


def answer_cell(cells: list[Cell], exercise: Exercise) -> tuple[Cell, str] | None:
    """The last cell with an attempt at the exercise, or else with its starter, and the function's name."""

    def defining(names: list[str]) -> list[tuple[Cell, str]]:
        found = [(cell, name) for cell in cells for name in names if defines(cell, name)]
        return sorted(found, key=lambda pair: is_attempt(pair[0], pair[1], exercise))

    pattern = rf"check\(\s*['\"]{exercise.name.replace('-', '[-_]')}['\"]\s*,\s*(\w+)\s*[,)]"
    checked = [name for cell in cells for name in re.findall(pattern, cell.source, re.IGNORECASE)]
    usual = defining([notebook_name(exercise)])
    if usual and is_attempt(*usual[-1], exercise):
        return usual[-1]
    # The student may have chosen another name. But a lesson also checks wrong answers of its own, as examples.
    own = exercise.solution.__name__
    names = [name for name in checked if not usual or name.startswith("my") or name == own]
    if cells and ".ipynb" not in cells[0].name.lower():  # a script may hold several starters' functions
        is_hunt = cells[0].source.lstrip("\"' \n").startswith("bug-")
        # All the capstones have one function name, so a script must say which it is for.
        is_meant = exercise.name in cells[0].source or not isinstance(exercise, Capstone)
        names += [own] * (is_meant and is_hunt == bool(exercise.bug))
    # One name may serve several exercises in turn, so prefer what it meant when this one was last checked.
    last = max((n for n, cell in enumerate(cells) if re.search(pattern, cell.source)), default=len(cells))
    found = [pair for pair in defining(names) if pair[0] in cells[: last + 1]] or defining(names) or usual
    return found[-1] if found else None


def defines(cell: Cell, name: str) -> bool:
    if cell.error:
        return bool(re.search(rf"def +{re.escape(name)}\b", cell.source))
    return name in cell.source and any(name in names_in(s).sets for s in cell.statements)


def is_attempt(cell: Cell, name: str, exercise: Exercise) -> bool:
    """Is the function anything but the starter's? Comments, spacing and line endings do not count."""

    def plain(body: list[ast.stmt]) -> str:
        return re.sub(r"\b(ops|models)\.", "", "\n".join(map(ast.unparse, body)))

    bindings = [statement for statement in cell.statements if name in names_in(statement).sets]
    if not bindings or not isinstance(bindings[-1], ast.FunctionDef):
        return True
    starters = [ast.parse(textwrap.dedent(body)).body for body in (exercise.bug, "raise NotImplementedError")]
    try:
        return plain(bindings[-1].body) not in map(plain, starters)
    except RecursionError:
        return True


def student_in(cells: list[Cell]) -> str:
    """The id in the last `STUDENT = "…"`, or else in `student="…"`."""
    ids = []
    for statement in (statement for cell in cells for statement in cell.statements):
        if "STUDENT" in names_in(statement).sets:
            ids.append((1, getattr(statement, "value", None)))
        ids += [(0, n.value) for n in ast.walk(statement) if type(n) is ast.keyword and n.arg == "student"]
    given = [(rank, str(node.value)) for rank, node in ids if isinstance(node, ast.Constant) and node.value]
    return unicodedata.normalize("NFC", sorted(given, key=lambda pair: pair[0])[-1][1][:200]) if given else ""


def answers_in(path: Path, exercises: Sequence[Exercise]) -> dict[str, Answer]:
    """By exercise. Nothing is run. Raises ValueError or OSError if the file cannot be read."""
    cells, named = read_cells(path), exercise_named_by(path, exercises)
    student, answers = student_in(cells), {}
    for exercise in exercises:
        if exercise.name == named:
            touched = is_attempt(cells[0], exercise.solution.__name__, exercise)
            answers[named] = Answer(path, True, touched, student)
        elif not named and (found := answer_cell(cells, exercise)):
            answers[exercise.name] = Answer(path, False, is_attempt(*found, exercise), student)
    if not named and not answers and is_python(path) and cells[0].error:
        raise ValueError(f"it is not valid Python: {cells[0].error}")
    return answers


def load_answer(answer: Answer, exercise: Exercise) -> Callable:
    """Run a starter file, or just those statements of a notebook that the answer needs."""
    sys.modules["answer"] = module = ModuleType("answer")  # a dataclass looks its module up
    cells, names = read_cells(answer.path), vars(module)
    names |= GIVEN | {"__file__": str(answer.path)}
    home, name = (cells[0], exercise.solution.__name__) if answer.whole_file else answer_cell(cells, exercise)  # type: ignore[misc]
    if home.error:
        raise home.error
    sys.path.append(str(answer.path.parent))  # an answer may import the student's earlier ones
    if answer.whole_file:
        execute(home, home.statements, names)
    else:
        names |= {helper.__name__: helper for helper in exercise.helpers if callable(helper)}
        exec(IN_EVERY_LESSON, names)
        execute_for(name, cells, home, names)
    if not callable(names.get(name)):
        raise Unusable(NOT_RUN, f"The file must define a function called `{name}`.")
    return names[name]
