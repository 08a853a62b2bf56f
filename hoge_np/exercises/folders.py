"""Marking a student's folder, and a whole class's. Each answer runs in its own process."""

import json
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hoge_np.data.words import plain
from hoge_np.errors import HogeError
from hoge_np.exercises.answers import Answer, file_name, files_in
from hoge_np.exercises.bank import Banks, choose
from hoge_np.exercises.bank.personal import personal_exercise, plain_id
from hoge_np.exercises.exercise import Exercise
from hoge_np.exercises.grader import failure
from hoge_np.exercises.marks import Marked, feedback_folder, write_feedback, write_marks
from hoge_np.exercises.report import NOT_RUN, Report
from hoge_np.exercises.submissions import Work, collect, scratch_folder, some, students_in
from hoge_np.files import check_free
from hoge_np.progress import progress_bar

SECONDS, MEGABYTES = 10.0, 2048
OUT_OF_TIME = 124  # the worker's exit status
MOST_VERSIONS = 4  # of one answer


class Terms(NamedTuple):
    """What every answer in one marking gets."""

    seed: int
    seconds: float
    megabytes: int


def terms_of(seed: int | None, seconds: float = SECONDS, megabytes: int = MEGABYTES) -> Terms:
    if not (0 < seconds < 1e6 and megabytes >= 512):
        raise HogeError("An answer needs more than 0 seconds, and at least 512 MB for Python and NumPy.")
    return Terms(secrets.randbits(32) if seed is None else int(seed), seconds, megabytes)


def check_folder(
    folder: str | Path,
    names: Sequence[str] = (),
    *,
    seed: int | None = None,
    seconds: float = SECONDS,
    megabytes: int = MEGABYTES,
    bank: Banks = None,
    student: str | None = None,
) -> list[Report]:
    """A report for each named exercise, or for all. With no seed, the cases are fresh ones.

    `bank` adds an instructor's exercises. `student` overrides the id that the answer to `your-layer` gives.
    """
    terms = terms_of(seed, seconds, megabytes)
    return mark_student([Path(folder)], choose(names, bank, student), terms).reports


def mark_student(places: list[Path], exercises: list[Exercise], terms: Terms) -> Marked:
    from joblib import cpu_count

    with scratch_folder() as scratch, ThreadPoolExecutor(cpu_count()) as pool:
        work = collect(places, exercises, scratch)
        parts = list(pool.map(lambda exercise: mark_exercise(exercise, work, terms), exercises))
    notes = work.unread + [note for part in parts for note in part.notes]
    if work.ignored:
        notes.append(f"Not marked, as no answer was found there: {some(work.ignored)}.")
    layer_id = next((part.layer_id for part in parts if part.layer_id is not None), None)
    absent = tuple(name for name, answers in work.answers.items() if not answers and not work.unread)
    return Marked([part.reports[0] for part in parts], notes, layer_id, absent)


def mark_exercise(exercise: Exercise, work: Work, terms: Terms) -> Marked:
    answers = work.answers[exercise.name]
    if not (answers and answers[0].touched):
        return Marked([unmarked(exercise, work)], [])
    tried = []
    for answer in answers[:MOST_VERSIONS]:
        # The personal exercise is made from the id in the answer, unless the marker gave one.
        own = personal_exercise(answer.student) if exercise.student == "" else exercise
        tried.append((check_in_process(own, answer, terms), answer, own))
    report, answer, own = max(tried, key=lambda one: (one[0].score, one[0].needs_a_look, one[0].attempted))
    notes, best = [], answer.path.name
    if len(answers) > 1:
        files = some([other.path.name for other in answers[:MOST_VERSIONS]])
        notes.append(f"{exercise.name} has {len(answers)} answers. Of {files}, the best is in {best}.")
    if report.needs_a_look:
        notes.append(f"{exercise.name} needs a look, in {best}. {report.findings[0].text}")
    return Marked([report], notes, own.student if report.attempted else None)


def unmarked(exercise: Exercise, work: Work) -> Report:
    if work.unread:
        return failure(exercise, NOT_RUN, f"No answer was found. {work.unread[0]}")
    if not work.answers[exercise.name]:
        return failure(
            exercise, "not attempted", f"There is no file {file_name(exercise)}. `init` writes it."
        )
    answer = work.answers[exercise.name][0]
    what = answer.path.name if answer.whole_file else f"Its function in {answer.path.name}"
    advice = "its bug is still there" if exercise.bug else "open it to begin"
    return failure(exercise, "not attempted", f"{what} is unchanged: {advice}.")


def check_in_process(exercise: Exercise, answer: Answer, terms: Terms) -> Report:
    # BLAS reserves memory for each thread, which would count against the answer's limit.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    environment["PYTHONPATH"] = f"{Path(__file__).parents[2]}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"
    job = terms._asdict() | {"name": exercise.name, "bank": exercise.bank, "student": exercise.student}
    job |= {"path": str(answer.path.resolve()), "whole_file": answer.whole_file}
    with scratch_folder() as scratch:
        result, nowhere = Path(scratch, "result.json"), subprocess.DEVNULL
        process = subprocess.Popen(
            [sys.executable, "-B", "-m", "hoge_np.exercises.worker", json.dumps(job), str(result)],
            stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd=scratch, env=environment, start_new_session=True,
        )  # fmt: skip
        try:
            # The worker counts its own processor time. This is for an answer that waits, or never lets it count.
            status = process.wait(5 * terms.seconds + 10)
        except subprocess.TimeoutExpired:
            status = OUT_OF_TIME
        finally:
            with suppress(OSError, AttributeError):  # whatever it started goes too, where there are groups
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
        try:
            return Report.from_dict(json.loads(result.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError):
            late = f"It ran out of time. Is there a loop that never ends? (`--seconds` is {terms.seconds:g}.)"
            ended = f"Its process ended with status {status} before it could be marked."
            return failure(exercise, NOT_RUN, late if status == OUT_OF_TIME else ended)


def grade_class(
    submissions: str | Path,
    out: str | Path,
    names: Sequence[str] = (),
    *,
    seed: int | None = None,
    seconds: float = SECONDS,
    megabytes: int = MEGABYTES,
    overwrite: bool = False,
    bank: Banks = None,
) -> dict[str, list[Report]]:
    """Mark each student's work. Writes the CSV `out`, and a text file for each in a folder beside it.

    `submissions` is a folder or a zip, with a folder, zip or notebook for each student.
    """
    terms = terms_of(seed, seconds, megabytes)
    marks = mark_class(Path(submissions), Path(out), choose(names, bank), terms, overwrite)
    return {student: marked.reports for student, marked in marks.items()}


def mark_class(submissions: Path, out: Path, exercises: list, terms: Terms, overwrite: bool) -> dict:
    ours = [feedback_folder(out), *(Path(exercise.bank) for exercise in exercises if exercise.bank)]
    marks = {}
    with scratch_folder() as scratch:
        students = students_in(submissions, exercises, scratch, ours)
        check_free([out, feedback_folder(out)], overwrite, [*handed_in(submissions, ".csv"), *ours])
        with progress_bar(len(students), True, "student") as advance:
            for student, places in students.items():
                marks[student] = mark_student(places, exercises, terms)
                advance()
    write_feedback(out, marks, terms.seed)
    for student, marked in marks.items():  # these are for the instructor, so they come after the feedback
        marked.notes.extend(doubts_about_id(student, marks))
    write_marks(out, marks, overwrite)
    return marks


def handed_in(folder: Path, but: str) -> list[Path]:
    """What marks must never replace: every file there, but for those with the suffix of earlier marks."""
    return [path for path in files_in(folder) if path.suffix.lower() != but]


def doubts_about_id(student: str, marks: dict[str, Marked]) -> list[str]:
    """A copied answer to the personal exercise brings its author's id with it."""
    given = marks[student].layer_id
    if not given:
        return [] if given is None else ["your-layer is the practice layer, made from no id."]
    others = [s for s, m in marks.items() if s != student and plain_id(m.layer_id or "") == plain_id(given)]
    if others:
        return [f"your-layer is made from the id {given}, as is that of {some(others)}."]
    if plain(plain_id(given)) != plain(plain_id(student)):
        return [f"your-layer is made from the id {given}. Check that it is this student's."]
    return []
