"""Derive the backward passes yourself, with a grader that names your mistake and finds its line."""

import argparse
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from hoge_np import exercises
from hoge_np.cli.options import add_json, add_out, add_overwrite, add_value, at_least
from hoge_np.cli.outputs import guard
from hoge_np.cli.printing import print_json
from hoge_np.errors import HogeError
from hoge_np.exercises import folders, marks, reward
from hoge_np.exercises.bank import BY_NUMBER, LESSON_OF, choose, find, place_in_course
from hoge_np.exercises.typesetting import printable
from hoge_np.files import write_file

HINTS_SEEN = ".hoge-np-hints.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    sub = {}
    for action in (list_, init, check, hint, train, grade):
        name, text = action.__name__.rstrip("_"), action.__doc__
        sub[name] = actions.add_parser(name, help=text, description=text, allow_abbrev=False)
        sub[name].set_defaults(action=action)

    def add(to: str, flag: str, metavar: str, text: str, **options: Any) -> None:
        for name in to.split():
            add_value(sub[name], flag, metavar, text, **options)

    add("init check train", "folder", "DIR", "your folder", nargs="?", default=".")
    add("check", "names", "NAME", "only these, and show what they print", nargs="*")
    add("check", "--gradescope", "FILE", "mark on fresh cases, and write Gradescope's results.json here")
    add("hint", "name", "NAME", "the exercise")
    add("grade", "submissions", "SUBMISSIONS", "a folder or zip, with a folder, zip or notebook per student")
    add_out(sub["grade"], "FILE", "the marks", default="marks.csv")
    add("grade", "--seed", "S", "repeat a marking (default: fresh cases)", type=at_least(0))
    add("init grade", "--only", "NAME", "only these exercises", nargs="+", default=())
    add("init check", "--student", "ID", "the id from which `your-layer` is made")
    add("list init check hint grade", "--bank", "FILE", "add an exercise by running FILE", action="append")
    add(
        "check grade", "--seconds", "S", "processor time for each answer", type=float, default=folders.SECONDS
    )
    add("check grade", "--megabytes", "MB", "memory for each answer", type=int, default=folders.MEGABYTES)
    add_json(sub["check"])
    add_overwrite(sub["check"])


def run(args: argparse.Namespace) -> int | None:
    return args.action(args)


def list_(args: argparse.Namespace) -> None:
    """List the exercises in the order of the lessons, each with its number."""
    numbers = {exercise.name: number for number, exercise in enumerate(BY_NUMBER, 1)}
    for exercise in sorted(choose(bank=args.bank), key=lambda exercise: place_in_course(exercise.name)):
        lesson = f"lesson {LESSON_OF[exercise.name]}" if exercise.name in LESSON_OF else ""
        print(f"{numbers.get(exercise.name, ''):2}  {exercise.name:19} {lesson:10} {exercise.title}")


def init(args: argparse.Namespace) -> None:
    """Write a starter file for each exercise. Existing work is never overwritten."""
    written = exercises.write_starters(args.folder, names=args.only, bank=args.bank, student=args.student)
    left = len(choose(args.only, args.bank)) - len(written)
    print(f"Wrote {len(written)} starters in {args.folder}, and left {left} as they were.")
    if args.student and not any("your_layer" in path.name for path in written):
        print(f"No starter was made from the id {args.student}. Move any your_layer file away to get one.")
    banks = "".join(f" --bank {file}" for file in args.bank or ())
    print(f"To see how you are doing, and which to do next:  hoge-np exercises check {args.folder}{banks}")


def check(args: argparse.Namespace) -> int:
    """Show your progress, and the next thing to fix. The exit status is 1 until everything passes."""
    chosen = choose(args.names, args.bank, args.student)
    if not args.names:
        chosen.sort(key=lambda exercise: place_in_course(exercise.name))
    terms = folders.terms_of(None if args.gradescope else 0, args.seconds, args.megabytes)
    if args.gradescope:
        guard(args, [Path(args.gradescope)], folders.handed_in(Path(args.folder), ".json"))
    marked = folders.mark_student([Path(args.folder)], chosen, terms)
    if args.gradescope:
        marks.write_gradescope(Path(args.gradescope), marked, terms.seed, args.overwrite)
    reports = marked.reports
    # What has a file comes first: the folder may have been made with --only.
    unfinished = sorted((r for r in reports if not r.passed), key=lambda r: r.exercise in marked.absent)
    if args.json:
        summary = {"passed": len(reports) - len(unfinished), "total": len(reports)}
        following = unfinished[0].exercise if unfinished else None
        details = {"exercises": [report.to_dict() for report in reports], "notes": marked.notes}
        print_json(summary | {"next": following} | details)
    elif args.names:
        texts = [f"{r}\n  It printed:\n{r.output}" if r.output else r for r in reports]
        print(*marked.notes, *texts, sep="\n")
    else:
        print_progress(marked)
        done = f"Now run:  hoge-np exercises train {args.folder}"
        print(f"Next is {unfinished[0]}" if unfinished else done)
    return 1 if unfinished and not args.gradescope else 0


def print_progress(marked: marks.Marked) -> None:
    for note in marked.notes:
        print(note)
    reports = [report for report in marked.reports if report.exercise not in marked.absent]
    for report in reports:
        flag = " (flagged: it calls the library)" * bool(report.borrowed)
        print(f"{report.exercise:19} {report.status if report.attempted else '-'}{flag}")
    more = f" Another {len(marked.absent)} have no file here." * bool(marked.absent)
    print(f"\n{sum(report.passed for report in reports)} of {len(reports)} passed.{more}")


def hint(args: argparse.Namespace) -> None:
    """Give the next of an exercise's three hints. A hidden file in the current folder keeps count."""
    exercise, seen = find(args.name, args.bank), {}
    name = exercise.name
    with suppress(OSError, ValueError, TypeError, AttributeError):  # missing or damaged: start again
        seen = {key: max(0, int(count)) for key, count in json.loads(Path(HINTS_SEEN).read_bytes()).items()}
    seen[name] = min(3, seen.get(name, 0) + 1)
    print(f"Hint {seen[name]} of 3: {printable(exercise.hints[seen[name] - 1])}")
    write_file(HINTS_SEEN, json.dumps(seen), overwrite=True)


def train(args: argparse.Namespace) -> None:
    """Train GCN, MixHop and AHOGE with your own backward passes, beside the library's."""
    answers = reward.passing_answers(args.folder)
    if not answers:
        needed = ", ".join(name for seams in reward.SEAMS.values() for name in seams)
        raise HogeError(f"None of the exercises that fit into a model passes yet. They are: {needed}.")
    for model, used, yours, library in reward.race(answers):
        scores = f"test accuracy {yours:.1%} (the library's: {library:.1%})"
        print(f"{model} with your {' and '.join(used)}: {scores}", flush=True)
    print("A small gap is rounding: adding in another order changes a last digit, which training magnifies.")


def grade(args: argparse.Namespace) -> None:
    """Mark a class. This runs the students' code, and is not a security sandbox."""
    terms = folders.terms_of(args.seed, args.seconds, args.megabytes)
    chosen = choose(args.only, args.bank)
    results = folders.mark_class(Path(args.submissions), Path(args.out), chosen, terms, args.overwrite)
    for student, marked in results.items():
        reports = marked.reports
        attempted = sum(report.status in ("passed", "not yet right") for report in reports)
        unrun = sum(report.needs_a_look for report in reports)
        flagged = sum(bool(report.borrowed) for report in reports)
        text = f"{student}: {sum(report.passed for report in reports)} of {attempted} attempted pass"
        text += f", {marked.total:.2f} marks of {len(reports)}"
        text += f", {flagged} flagged but counted" * bool(flagged)
        print(text + f", and {unrun} to look at" * bool(unrun))
        for note in marked.notes:
            print(f"  {note}")
    print(f"Marks are in {args.out}, and feedback in {marks.feedback_folder(args.out)}.")
