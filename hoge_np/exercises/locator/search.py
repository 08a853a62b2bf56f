"""Choosing, among the changes that work, those that show where the mistake was made.

The best is the one that leaves the fewest doubtful values: mending a mistake where it is made also mends
all that follows.
"""

import ast
import io
import warnings
from collections.abc import Callable, Collection
from contextlib import redirect_stderr, redirect_stdout

import numpy as np

from hoge_np.exercises.exercise import Exercise, Trial
from hoge_np.exercises.locator.program import Place, Program
from hoge_np.exercises.locator.repairs import ADJUSTMENTS, EXTRA, START, TERM
from hoge_np.exercises.locator.trace import Trace
from hoge_np.exercises.locator.trying import Change, State, Workbench
from hoge_np.exercises.locator.wording import Cure, are_too_many, one_mistake, two_changes
from hoge_np.exercises.report import Finding

BUDGET = 90_000  # statements, compiled and run. A count, so that the same code gets the same report


def locate(exercise: Exercise, function: Callable, trials: list[Trial]) -> list[Finding]:
    """A finding for each mistake whose line can be told. There are none if the source cannot be read."""
    quiet = io.StringIO()
    with redirect_stdout(quiet), redirect_stderr(quiet), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            bench = Workbench(exercise, Program(function), trials)
            # A file that was edited after it was imported no longer shows the code that ran.
            return search(bench) if bench.outcome() == bench.outcome(function) else []
        except Exception:  # no source, or code too odd to follow. The report stands without a line
            return []


def search(bench: Workbench) -> list[Finding]:
    state = bench.state()
    if state.right == bench.labels:
        return []
    changes = bench.changes(state, BUDGET // 2)
    whole = best(bench, state, changes, bench.labels)
    if whole and whole.clean:
        return one_mistake(bench, whole, state.right)

    # Perhaps there are two mistakes. Make a repair that helps, and look again.
    for first, equals in first_steps(bench, state, changes):
        if bench.spent(BUDGET):
            break
        with bench.applying(first):
            between = bench.state()
            later = bench.changes(between, min(bench.cost + BUDGET // 4, BUDGET))
            second = best(bench, between, later, bench.labels)
        # A transplant hides whatever came before it, so it cannot vouch for the first repair.
        if second and second.clean and (not second.changes[0].is_transplant or between.right > state.right):
            firsts = [first, *(other for other in equals if cure_together(bench, other, second.changes[0]))]
            start = Cure(firsts, places_of(bench, state, firsts), True)
            return two_changes(bench, start, second, separate=between.right > state.right)

    return one_mistake(bench, cure, state.right) if (cure := best_part(bench, state, changes)) else []


def best_part(bench: Workbench, state: State, changes: list[Change]) -> Cure | None:
    """Settle for a cure that is less sure, or that mends only some of the results."""
    gains = [change for change in changes if change.right > state.right and state.ran]

    def is_symptom(change: Change) -> bool:
        earlier = state.trace.ancestors(change.node) - {change.node}
        return change.is_transplant and any(c.right > change.right and c.node in earlier for c in gains)

    causes = [change for change in gains if not is_symptom(change)]
    cures = [best(bench, state, causes, right) for right in {change.right for change in causes}]
    return min(
        (cure for cure in cures if cure and not are_too_many(cure.places)),
        key=lambda cure: (not cure.clean, -len(cure.changes[0].right), len(cure.places), cure.places),
        default=None,
    )


def best(bench: Workbench, state: State, changes: list[Change], right: frozenset[str]) -> Cure | None:
    """The most telling of the changes that make just these results right."""
    changes = [change for change in changes if change.right == right]
    # A transplant that comes after a line that can be repaired only covers up for that line.
    repaired = {change.node for change in changes if not change.is_transplant}
    changes = [c for c in changes if not (c.is_transplant and repaired & state.trace.ancestors(c.node))]
    if not changes:
        return None

    def score(change: Change) -> tuple[int, bool]:
        with bench.applying(change):
            return len(bench.traced()[0].doubtful) + is_evasion(change, state), change.is_transplant

    scores = [score(change) for change in changes]
    changes = [change for change, own in zip(changes, scores, strict=True) if own == min(scores)]
    feeders = doubtful_feeders(bench, state, changes) if changes[0].is_transplant else set()
    places = places_of(bench, state, changes, feeders)
    if are_too_many(places):  # the report will say that the cause may lie earlier
        places = places_of(bench, state, changes)
    return Cure(changes, places, clean=not feeders)


def places_of(
    bench: Workbench, state: State, changes: list[Change], feeders: Collection[ast.stmt] = ()
) -> list[Place]:
    places = {change.repair.place for change in changes}
    others = set(feeders).union(*(alternatives(change, state.trace) for change in changes))
    if changes[0].is_transplant and (others or len(places) > 1):
        places -= {change.repair.place for change in changes if hands_on(change)}
    return sorted(places | {s.place for s in bench.program.statements() if s.node in others})


def hands_on(change: Change) -> bool:
    """Whether it changes a bare name, as in `return d_h`."""
    return isinstance(change.repair.slot.get(), ast.Name)


def alternatives(change: Change, trace: Trace) -> set[ast.stmt]:
    """The lines in which the same change could as well be made, because they alone make or read the value."""
    node, old = change.node, change.repair.slot.get()
    if change.repair.slip not in ADJUSTMENTS and not change.is_transplant:
        return set()
    found = set()
    if hands_on(change):
        found |= {maker for maker in trace.makers(node, old.id) if trace.readers(maker) == {node}}
    if change.repair.slip == TERM and isinstance(node, ast.AugAssign):  # any line of a sum may lack a term
        found |= trace.makers(node, getattr(node.target, "id", ""))
    if old is getattr(node, "value", None) and node not in trace.doubtful and len(trace.readers(node)) == 1:
        found |= trace.readers(node)  # nothing is wrong so far, so the next line may have skipped a step
    return found


def is_evasion(change: Change, state: State) -> bool:
    """Cutting a doubtful line short leaves an earlier, true value in it, which proves nothing."""
    return change.repair.slip in (EXTRA, START) and change.node in state.trace.doubtful


def doubtful_feeders(bench: Workbench, state: State, changes: list[Change]) -> set[ast.stmt]:
    """The doubtful lines, and the loops, from which the changed statements get their values."""
    loops = {statement.node: set(statement.loops) for statement in bench.program.statements()}
    # If these statements raise no doubt themselves, the wrong term may be anywhere in their sum.
    nodes, computing = {c.node for c in changes}, {c.node for c in changes if not hands_on(c)}
    suspects = state.trace.doubtful | (set() if computing & state.trace.doubtful else state.trace.growing)
    reached, waiting = set(nodes), list(nodes)
    while waiting:
        parents = state.trace.parents[node := waiting.pop()]
        finished_loops = {loop for parent in parents for loop in loops[parent]} - loops[node]
        in_those = {parent for parent in parents if loops[parent] & finished_loops}
        for feeder in (parents & suspects | finished_loops | in_those) - reached:
            if not bench.feeds_a_right_result(feeder, state):
                reached.add(feeder)
                waiting.append(feeder)
    return reached - nodes


def first_steps(bench: Workbench, state: State, changes: list[Change]) -> list[tuple[Change, list[Change]]]:
    """Repairs that make more results right, or more values, or that get further before an error.

    The best come first, each with those that get just as far.
    """
    repairs = [change for change in changes if not change.is_transplant]
    if gains := [change for change in repairs if change.right > state.right]:
        repairs = gains
    else:
        repairs = [change for change in repairs if change.repair.slip != START]  # zeros never raise a doubt
        repairs = [change for change in repairs if change.node in state.trace.doubtful or not state.ran]
    by_progress: dict[tuple, list[Change]] = {}
    for change in repairs:
        if bench.spent(BUDGET * 3 // 4):
            break
        with bench.applying(change):
            trace, ran = bench.traced()
        progress = len(change.right), ran, trace.sound - is_evasion(change, state)
        if progress > (len(state.right), state.ran, state.trace.sound):
            by_progress.setdefault(progress, []).append(change)
    return [(change, equals) for _, equals in sorted(by_progress.items(), reverse=True) for change in equals]


def cure_together(bench: Workbench, first: Change, second: Change) -> bool:
    with bench.applying(first), bench.applying(second):
        return bench.outcome().right == bench.labels
