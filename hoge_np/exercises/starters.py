"""The text that a student starts from: a Python file for each exercise, or a cell of a notebook."""

import inspect
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np import models, ops, optim
from hoge_np.exercises.answers import exercise_named_by, file_name, files_in, notebook_name
from hoge_np.exercises.bank import BY_NUMBER, Banks, choose
from hoge_np.exercises.bank.personal import PRACTICE
from hoge_np.exercises.calling import arrays_in
from hoge_np.exercises.exercise import Draw, Exercise
from hoge_np.exercises.layouts import sketch
from hoge_np.files import write_file


def write_starters(
    folder: str | Path, *, names: list[str] | None = None, bank: Banks = None, student: str | None = None
) -> list[Path]:
    """Write the starters that the folder lacks, and return their paths. Existing work is never touched.

    `bank` adds an instructor's exercises, and `student` is the id from which `your-layer` is made.
    """
    written, exercises = [], choose(names or (), bank, student)
    existing = {path: exercise_named_by(path, exercises) for path in files_in(Path(folder))}
    for exercise in exercises:
        path = Path(folder) / file_name(exercise)
        found = [other for other, name in existing.items() if name == exercise.name]
        # The practice layer makes way for the student's own, if it is still just as we wrote it.
        is_own = bool(exercise.student) and found == [path]
        is_practice = is_own and path.read_bytes() == starter(PRACTICE).encode()
        if not found or is_practice:
            write_file(path, starter(exercise), overwrite=is_practice)
            written.append(path)
    return written


def starter(exercise: Exercise) -> str:
    option = f" --bank {Path(exercise.bank).name}" if exercise.bank else ""
    task = f"{exercise.name}: {exercise.title}\n{textwrap.dedent(exercise.task)}"
    task = task.replace("\\", "\\\\").replace('"""', '\\"""')  # an instructor's text stays text
    parts = [
        f'"""{task}\n\nCheck it:  hoge-np exercises check . {exercise.name}{option}\n'
        f'Stuck?     hoge-np exercises hint {exercise.name}{option}\n"""',
        preamble(exercise),
        notes(exercise),
    ]
    return "\n\n".join(filter(None, parts)) + f"\n\n\n{definition(exercise, exercise.solution.__name__)}"


def notes(exercise: Exercise) -> str:
    parts = [
        commented("The code behind it, for reference:", "\n".join(map(inspect.getsource, exercise.shown))),
        commented("The inputs of one call (the sizes may change from call to call):", sizes(exercise)),
    ]
    return "\n#\n".join(filter(None, parts))


def cell(exercise: Exercise) -> str:
    name = notebook_name(exercise)
    options = ", student=STUDENT" * (exercise.student is not None)
    options += f", bank={Path(exercise.bank).name!r}" if exercise.bank else ""
    check = f'exercises.check("{exercise.name}", {name}{options})'
    if exercise.bug:
        check = f"# When you have found it, remove the # below.\n# {check}"
    imports = preamble(exercise, "from hoge_np import exercises")
    return f"{imports}\n\n\n{definition(exercise, name)}\n\n{check}"


def commented(heading: str, text: str) -> str:
    lines = [f"#   {line}".rstrip() for line in text.splitlines()]
    return "\n".join([f"# {heading}", "#", *lines]) if lines else ""


def sizes(exercise: Exercise) -> str:
    example = exercise.trial(Draw(np.random.default_rng(0), 0)).arguments
    # What lies deeper, or inside a layer's or an activation's cache, is for the helpers to read.
    arrays = [
        f"{name} {x.shape or 'is one number'}"
        for name, x in arrays_in(exercise, example).items()
        if name.count(".") <= 2 and not any(part in name for part in (".layers[", ".activated."))
    ]
    if isinstance(layers := getattr(example[-1], "layers", None), list):
        arrays.append(f"cache.layers: a list of {len(layers)} caches")
    return "\n".join(arrays)


def preamble(exercise: Exercise, *more_imports: str) -> str:
    """The imports of what the answer may use, and what those functions return."""
    rooms: dict[str, list[str]] = {}
    for room, name in map(home_of, exercise.helpers):
        rooms.setdefault(room, []).append(name)
    imports = [f"from {room} import {', '.join(sorted(names))}" for room, names in sorted(rooms.items())]
    results = {e.solution: return_line(e) for e in BY_NUMBER if e.solution.__name__.endswith("_backward")}
    notes = [
        f"# {helper.__name__}({', '.join(inspect.signature(helper).parameters)}) returns {results[helper]}"
        for helper in exercise.helpers
        if helper in results
    ]
    parts = ["import numpy as np", "\n".join([*more_imports, *imports]), "\n".join(notes)]
    if exercise.student is not None:
        literal = repr(exercise.student) if exercise.student else '""'
        parts.append(f"STUDENT = {literal}  # the id that the layer is made from")
    return "\n\n".join(filter(None, parts))


def home_of(helper: Any) -> tuple[str, str]:
    """The module to import it from, and its name there."""
    for room in (ops, models, optim):
        for name in room.__all__:
            if getattr(room, name) is helper:
                return room.__name__, name
    return helper.__module__, helper.__name__


def return_line(exercise: Exercise) -> str:
    return exercise.return_line or ", ".join(map(sketch, exercise.returns))


def definition(exercise: Exercise, name: str) -> str:
    if exercise.bug:
        body = f"    # One line below is wrong. Try to find it before you run the check.{exercise.bug.rstrip()}\n"
    else:
        body = f"    # return {return_line(exercise)}\n    raise NotImplementedError  # replace this line\n"
    return f"def {name}({', '.join(inspect.signature(exercise.solution).parameters)}):\n{body}"
