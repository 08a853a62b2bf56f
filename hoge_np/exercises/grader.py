"""Marking one answer, and naming its mistake when the evidence allows only one."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from hoge_np.exercises.calling import Call, arrays_in, call, line_that_writes
from hoge_np.exercises.capstone import Capstone, in_stages
from hoge_np.exercises.exercise import Draw, Exercise, Trial
from hoge_np.exercises.report import Finding, Report, Unusable, sentence
from hoge_np.exercises.rivals import Mistake
from hoge_np.tracing import record
from hoge_np.tracing.gradients import agree
from hoge_np.tracing.locating import wrong_lines
from hoge_np.tracing.problems import Problem, from_forward
from hoge_np.tracing.running import Runner

TRIALS = 3
HAS_NO_LINE = ("not attempted", "to come", "slip", "numerical", "borrowed", "training")  # or has it already
LESS_USEFUL = {"line": 1, "shape": 2, "unknown": 3, "error": 4, "to come": 5}  # than a mistake with a name

Verdict = tuple[str, str]  # on one result: the kind of mistake, and the rest of a sentence about it


def failure(exercise: Exercise, kind: str, text: str) -> Report:
    return Report(exercise.name, dict.fromkeys(exercise.labels, False), [Finding(kind, [], text)])


def grade(exercise: Exercise, function: Callable, seed: int | None) -> Iterator[Report]:
    """The report as soon as the mark is known, and again after the slower search for the line."""
    rng = np.random.default_rng(seed)
    trials = draw_trials(exercise, rng, square=False)
    try:
        look = partial(examine, exercise, function, trials)
        report = in_stages(exercise, function, trials, look) if isinstance(exercise, Capstone) else look()
    except Unusable as unusable:
        report = failure(exercise, *unusable.args)
    # A missing transpose usually raises an error. With all sizes equal it gives a number that we can recognise.
    if report.findings and report.findings[0].kind == "error":
        with suppress(Unusable):
            findings = examine(exercise, function, draw_trials(exercise, rng, square=True)).findings
            for finding in (finding for finding in findings if finding.kind == "transpose"):
                text = f"With square inputs it runs, and {finding.text}"
                report.findings.append(finding._replace(text=text))
    yield report
    # Changed copies of an answer that ran out of memory would take nearly as much, and minutes to run.
    is_huge = any("MemoryError" in finding.text for finding in report.findings)
    is_open = any(finding.kind not in HAS_NO_LINE for finding in report.findings)
    if is_open and not is_huge and not all(report.right.values()):
        located = locate(exercise, function, trials)
        unnamed = [finding for finding in report.findings if finding.kind == "unknown"]
        if located and len(unnamed) > 1:  # a worst entry for each would only bury the line
            labels = [label for finding in unnamed for label in finding.labels]
            report.findings[:] = [finding for finding in report.findings if finding not in unnamed]
            report.findings.append(Finding("unknown", labels, sentence(labels, "is wrong")))
        report.findings.extend(located)
    report.findings.sort(key=lambda finding: LESS_USEFUL.get(finding.kind, 0))
    yield report


def locate(exercise: Exercise, function: Callable, trials: list[Trial]) -> list[Finding]:
    """A finding for each mistake whose line can be told. It quotes that line, and never the mended one."""
    found = wrong_lines(problem_of(exercise, function, trial) for trial in trials)
    return [Finding("line", line.mends, line.hint, line.lines) for line in found]


def draw_trials(exercise: Exercise, rng: np.random.Generator, square: bool) -> list[Trial]:
    return [exercise.trial(Draw(rng, number, square)) for number in range(TRIALS)]


def examine(exercise: Exercise, function: Callable, trials: list[Trial]) -> Report:
    calls = [call(exercise, function, trial, trial.arguments) for trial in trials]
    labels, findings = trials[0].truth, []
    right = {label: all(agree(c.results[label], c.trial.truth[label]) for c in calls) for label in labels}
    if wrong := [label for label in right if not right[label]]:
        again = [call(exercise, function, t, t.other_arguments) for t in trials if t.other_arguments]
        findings = diagnose(wrong, calls, again)
    if changed := [name for made in calls for name in made.changed]:
        lines, where = line_that_writes(exercise, function, trials[0].arguments)
        text = (
            f"It changed its input `{changed[0]}`, which its caller still needs{where}. "
            "Work on a copy: `*=`, `a[…] =` and `.reverse()` all change the original."
        )
        findings.append(Finding("changed input", [], text, lines))
    return Report(exercise.name, right, findings, sorted({name for made in calls for name in made.borrowed}))


def diagnose(wrong: list[str], evidence: list[Call], again: list[Call]) -> list[Finding]:
    """One mistake that accounts for the whole answer or, failing that, what can be said of each result.

    `again` are the calls with another upstream gradient, if there is one.
    """
    whole = matching_rivals(list(evidence[0].trial.truth), evidence)
    labels_by: dict[Verdict, list[str]] = defaultdict(list)
    for label in wrong:
        labels_by[whole[0] if len(whole) == 1 else verdict(label, evidence, again)].append(label)
    return [Finding(kind, labels, sentence(labels, text)) for (kind, text), labels in labels_by.items()]


def matching_rivals(labels: list[str], evidence: list[Call]) -> list[Verdict]:
    def gives(mistake: Mistake, seen: Call, label: str) -> bool:
        answer, trial = seen.results[label], seen.trial
        comparable = answer is not None and answer.shape == trial.truth[label].shape
        return comparable and mistake in trial.mistakes and trial.would_give(mistake, label, answer)

    return [
        (mistake.kind, f"is what you get {mistake.text}")
        for mistake in evidence[0].trial.mistakes
        if all(gives(mistake, seen, label) for seen in evidence for label in labels)
    ]


def verdict(label: str, evidence: list[Call], again: list[Call]) -> Verdict:
    pairs = [(seen.results[label], seen.trial.truth[label]) for seen in evidence]
    if any(answer is None for answer, _ in pairs):
        return "return", "is missing, or not an array of numbers (with a sparse array, use `@`, not `np.dot`)"
    if not all(np.isfinite(answer).all() for answer, _ in pairs):
        return "not finite", "holds NaN or infinity: look for a division by zero"
    if all(not answer.any() and answer.shape == truth.shape for answer, truth in pairs):
        return "path", "is all zeros: no gradient gets there"
    explanations = [*simple_explanations(label, evidence, again), *matching_rivals([label], evidence)]
    if len(explanations) == 1:
        return explanations[0]
    for answer, truth in pairs:
        if answer.shape != truth.shape:
            return "shape", f"has shape {answer.shape}, but must have shape {truth.shape}"
    answer, truth = next(pair for pair in pairs if not agree(*pair))
    worst = np.unravel_index(np.abs(answer - truth).argmax(), truth.shape)
    place = f"the worst entry, at {[int(i) for i in worst]}," if worst else "it"
    return "unknown", f"is wrong: {place} is {answer[worst]:.4g} and should be {truth[worst]:.4g}"


def simple_explanations(label: str, evidence: list[Call], again: list[Call]) -> Iterator[Verdict]:
    """The ways in which a result can be a plain transform of the truth."""
    answers = [seen.results[label] for seen in evidence]
    truths = [seen.trial.truth[label] for seen in evidence]

    def answers_are(expected: list) -> bool:
        return all(x is not None and agree(answer, x) for answer, x in zip(answers, expected, strict=True))

    if again and answers_are([seen.results[label] for seen in again]):
        yield "upstream", "ignores the upstream gradient: the chain rule multiplies by the first argument"
    if answers_are([truth.T for truth in truths]):
        yield "transpose", "is the transpose of the right answer"
    for other in evidence[0].trial.truth:
        if other != label and answers_are([seen.trial.truth[other] for seen in evidence]):
            yield "swap", f"is the right value for `{other}`: check the order and the names of the results"
    if answers[0].shape == truths[0].shape and truths[0].any():
        factor = np.sum(answers[0] * truths[0]) / np.sum(truths[0] ** 2)
        if answers_are([-truth for truth in truths]):
            yield "sign", "has the wrong sign"
        elif answers_are([factor * truth for truth in truths]):
            yield "factor", f"is {factor:.4g} times the right answer"


def problem_of(exercise: Exercise, function: Callable, trial: Trial) -> Problem:
    """For the search for a wrong line."""

    def run(runner: Runner) -> dict:
        return trial.consequences(exercise.unpack(runner.run(function, *copy.deepcopy(trial.arguments))))

    if trial.differentiated:
        return from_forward(run, trial.truth, *trial.differentiated)
    first, *others = trial.arguments
    # An answer may leave multiplying by d_loss until the end.
    starts = [first, 1.0] if isinstance(first, float) else [first]
    tapes = [record(exercise.solution, *copy.deepcopy([start, *others])) for start in starts]
    steps = [step for tape in tapes for step in tape.steps]
    terms = {x for step in steps if step.op in ("add", "subtract") for x in step.operands}
    terms -= {x for step in steps if step.op not in ("add", "subtract") for x in step.operands}
    truths, parts = [s.value for s in steps if s not in terms], [s.value for s in steps if s in terms]
    return Problem(run, trial.truth, truths, parts, list(arrays_in(exercise, trial.arguments).values()))
