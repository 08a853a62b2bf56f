"""Writing marks down: a table for the instructor, feedback for each student, and Gradescope's file."""

import json
from pathlib import Path
from typing import NamedTuple

from hoge_np.exercises.report import Report
from hoge_np.files import write_csv, write_file


class Marked(NamedTuple):
    """One student's work."""

    reports: list[Report]
    notes: list[str]  # about what was handed in: what could not be read, and what was chosen
    layer_id: str | None = None  # the id of the personal exercise, if it was attempted
    absent: tuple[str, ...] = ()  # the exercises for which there is not even a starter

    @property
    def total(self) -> float:
        return sum(report.score for report in self.reports)


def feedback_folder(out: str | Path) -> Path:
    return Path(out).parent / f"{Path(out).stem}-feedback"


def write_feedback(out: Path, marks: dict[str, Marked], seed: int) -> None:
    for student, marked in marks.items():
        heading = f"{student}: {marked.total:.2f} of {len(marked.reports)} (marked with seed {seed})"
        text = "\n\n".join([heading, *marked.notes, *map(str, marked.reports)])
        write_file(feedback_folder(out) / f"{student}.txt", text + "\n", overwrite=True)


def write_marks(out: Path, marks: dict[str, Marked], overwrite: bool) -> None:
    names = [report.exercise for report in next(iter(marks.values())).reports]
    rows: list[list] = [["student", "total", "passed", *names, "flagged", "notes"]]
    for student, marked in marks.items():
        reports = marked.reports
        scores = [r.status if r.needs_a_look else round(r.score, 2) for r in reports]
        flagged = " ".join(report.exercise for report in reports if report.borrowed)
        passed = sum(report.passed for report in reports)
        rows.append([student, round(marked.total, 2), passed, *scores, flagged, " ".join(marked.notes)])
    write_csv(out, rows, overwrite=overwrite)


def write_gradescope(path: Path, marked: Marked, seed: int, overwrite: bool) -> None:
    """The `results.json` of Gradescope's autograder specification, with one test for each exercise."""
    tests = []
    for report in marked.reports:
        tags = ["flagged"] * bool(report.borrowed) + [report.status] * report.needs_a_look
        score = {"score": round(report.score, 4), "max_score": 1.0}
        tests.append({"name": report.exercise, **score, "output": str(report), "tags": tags})
    results = {"output": "\n".join([*marked.notes, f"Marked with seed {seed}."]), "tests": tests}
    write_file(path, json.dumps(results, indent=2), overwrite=overwrite)
