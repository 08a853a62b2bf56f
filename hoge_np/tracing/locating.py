"""Finding the line that holds a mistake, with no list of mistakes.

One recorded run shows where the values begin to depart from the truth. Changes are tried there, and the best
is the one that leaves the most true values: mending a mistake where it is made also mends all that follows.
"""

import ast
import io
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from hoge_np.arrays import Array
from hoge_np.tracing.problems import Knowledge, Problem
from hoge_np.tracing.repairs import EXTRA, FACTOR, TERM, repairs
from hoge_np.tracing.rewriting import Edits, Site
from hoge_np.tracing.steps import Step
from hoge_np.tracing.suspects import Suspects
from hoge_np.tracing.tape import TooLong
from hoge_np.tracing.trying import Bench, Change, Outcome

REPAIRS, TRANSPLANTS, MANY = range(3)  # the kinds of change to try, from the quickest
MOST_PLACES = 3  # to name more lines than this would be no help
MOST_TURNS = 8  # of a loop that get a transplant, besides its last
MOST_RUNS = 2500  # of each search. A count, so that the same code gets the same report
MOST_SECONDS = 10.0  # of processor time, for code that is very slow


@dataclass(frozen=True)
class WrongLine:
    """Where a backward pass first departs from the truth."""

    hint: str  # where to look and what to suspect. It gives no answer away
    lines: tuple[int, ...]  # several if the mistake could be mended as well in any of them
    mends: list  # the labels of the results that are right once it is mended
    mended: str = ""  # the statement with a small change that works, if one was found
    value: Array | None = None  # the first wrong array, if the line ran
    should_be: Array | None = None
    step: Step | None = None  # in a trace, the step that holds that array

    @property
    def text(self) -> str:
        return self.hint + f" This works: `{self.mended}`" * bool(self.mended)

    def __str__(self) -> str:
        if self.value is None or self.should_be is None:
            return self.text
        show = partial(np.array2string, precision=4, threshold=30, edgeitems=2, suppress_small=True)
        return f"{self.text}\nThe first wrong array is\n{show(self.value)}\nand should be\n{show(self.should_be)}"


GAVE_UP = WrongLine("The search for the wrong line reached its limit, and names none.", (), [])


def wrong_lines(problems: Iterable[Problem]) -> list[WrongLine]:
    """One for each mistake whose line can be told, from the first of the problems in which a result is wrong."""
    quiet = io.StringIO()
    with redirect_stdout(quiet), redirect_stderr(quiet), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            for problem in problems:
                search = Search(problem, Knowledge(problem), {})
                if not (search.suspects.sites and search.suspects.is_safe):
                    break
                if search.start.right != search.labels:
                    return search.mistakes() or [GAVE_UP] * search.is_spent
        except Exception as error:  # code that is too odd to follow gets no line
            return [GAVE_UP] * isinstance(error, TooLong)
    return []


class Search:
    """Among the changes to the code as `edits` leave it."""

    def __init__(self, problem: Problem, knowledge: Knowledge, edits: Edits) -> None:
        self.problem, self.knowledge, self.edits = problem, knowledge, edits
        self.deadline = time.process_time() + MOST_SECONDS / (2 if edits else 1)
        self.labels = frozenset(problem.answers)
        self.suspects = Suspects(problem, knowledge, edits)
        self.bench = Bench(problem, knowledge, self.suspects)
        self.found: list[Change] = []  # those that help

    @cached_property
    def start(self) -> Outcome:
        return self.bench.outcome(self.edits, {})

    @property
    def is_spent(self) -> bool:
        return self.bench.runs > MOST_RUNS or time.process_time() > self.deadline

    def mistakes(self) -> list[WrongLine]:
        """A repair that mends everything is the best evidence, and a change that mends only a part the least."""
        cures = self.cures()
        if cures and cures[0].slip:
            return self.report(cures)
        gains = [c for c in self.found if c.after.right > self.start.right and self.is_clean([c])]
        return self.two_mistakes(cures) or self.report(cures) or self.report(best(gains) * self.start.ran)

    def two_mistakes(self, cures: list[Change]) -> list[WrongLine]:
        """Make the repair that helps most, and look again."""
        helpful = [change for change in self.found if change.slip]
        if one_would_do := self.is_clean(cures):
            helpful = best([change for change in helpful if change.after.known > self.start.known + 1])[:1]
        for first in sorted(helpful, key=lambda change: change.merit, reverse=True)[:2]:
            later = Search(self.problem, self.knowledge, first.edits)
            second = later.cures()
            # A transplant hides whatever came before it, so it cannot vouch for the first repair.
            stands_alone = first.after.right > self.start.right and not one_would_do
            if later.is_clean(second) and (second[0].slip or stands_alone):
                is_same = any(change.site.statement is first.site.statement for change in second)
                return self.report([first]) + ([] if is_same else later.report(second))
        return []

    def cures(self) -> list[Change]:
        """The best changes that make every result right."""
        doubted = self.suspects.makers_of(self.suspects.doubtful)
        likely = [doubted[0], *self.suspects.neighbours(doubted[0])] if doubted else []
        plan = tasks([REPAIRS, TRANSPLANTS], likely + doubted[:4]) + tasks([MANY], doubted[:2])
        plan += tasks([REPAIRS, TRANSPLANTS, MANY], [*doubted, *reversed(self.suspects.sites)])
        tried, cures = set(), []
        while (plan := [task for task in plan if task not in tried]) and not self.is_spent:
            tried.add(plan[0])
            self.try_changes(*plan[0])
            if cures := best([change for change in self.found if change.after.right == self.labels]):
                plan = self.tasks_near(cures)
        return cures

    def tasks_near(self, cures: list[Change]) -> list[tuple[int, ast.stmt]]:
        """A change may only make up for a slip next to it, so its neighbours still get their turn."""
        places = [site.statement for site in self.places(cures)]
        near = [other for place in places for other in [place, *self.suspects.neighbours(place)]]
        if not cures[0].slip:
            return tasks([REPAIRS, TRANSPLANTS], near) + tasks([MANY], places)
        return tasks([REPAIRS, MANY] if cures[0].slip in (FACTOR, TERM, EXTRA) else [REPAIRS], near)

    def try_changes(self, kind: int, statement: ast.stmt) -> None:
        made = self.transplants(statement) if kind == TRANSPLANTS else self.repairs(statement, kind == MANY)
        for change in made:
            if self.is_spent:
                break
            if change.after.right >= self.start.right and change.after.merit > self.start.merit:
                self.found.append(change)
        self.bench.restore()

    def repairs(self, statement: ast.stmt, many: bool) -> Iterator[Change]:
        source, scope = self.suspects.sites[statement].source, self.suspects.scopes[statement]
        current = (self.edits.get(statement) or [statement])[0]
        for slip, node, edits in repairs(current, source.tree, scope, not self.start.ran, many):
            edits = self.edits | {statement if old is current else old: new for old, new in edits.items()}
            yield Change(
                Site(source, node, statement), slip, edits, self.start, self.bench.outcome(edits, {})
            )

    def transplants(self, statement: ast.stmt) -> Iterator[Change]:
        """Each time that an expression is worked out, give it the true value that does the most good."""
        truths = self.knowledge.truths
        for node, site in {s.node: s for s, _ in self.start.seen if s.statement is statement}.items():
            now, turn = self.start, 0
            made: dict = {}
            while turn < len(values := [x for other, x in now.seen if other.node is node]):
                fitting = [x for x in truths if x.shape == values[turn].shape and now.ran] or truths
                is_passed_over = MOST_TURNS <= turn < len(values) - 1
                options = [] if is_passed_over else [made | {(node, turn): x} for x in fitting]
                tries = [(self.bench.outcome(self.edits, option), option) for option in options]
                # It must do more good than to make itself true.
                if gains := [t for t in tries if t[0].right > now.right or t[0].known > now.known + 1]:
                    now, made = max(gains, key=lambda gain: gain[0].merit)
                    yield Change(site, "", self.edits, self.start, now)
                turn += 1

    def places(self, changes: list[Change]) -> list[Site]:
        """Where they are made and, since a transplant hides what came before it, what feeds those."""
        sites = {change.site.statement: change.site for change in reversed(changes)}
        found: dict[ast.stmt, Site] = {}
        for change in changes:
            statement = change.site.statement
            feeders = [] if change.slip else self.suspects.feeders(statement, change.values[0])
            if sites.keys().isdisjoint(feeders):  # or else it only hands on what another of them made
                found |= {other: self.suspects.sites[other] for other in feeders}
                found[statement] = sites[statement]
        return list(found.values())

    def is_clean(self, changes: list[Change]) -> bool:
        return bool(changes) and set(self.places(changes)) <= {change.site for change in changes}

    def report(self, changes: list[Change]) -> list[WrongLine]:
        places = self.places(changes)
        return [worded(changes, places, self.labels)] if 0 < len(places) <= MOST_PLACES else []


def tasks(kinds: list[int], statements: Iterable[ast.stmt]) -> list[tuple[int, ast.stmt]]:
    return [(kind, statement) for kind in kinds for statement in statements]


def best(changes: list[Change]) -> list[Change]:
    """Those of the most merit, the shortest first."""
    most = max((change.merit for change in changes), default=None)
    changes = [change for change in changes if change.merit == most]
    changes = [change for change in changes if not change.only_hands_on] or changes
    return sorted(changes, key=lambda change: (not change.mended, len(change.mended)))


def worded(changes: list[Change], places: list[Site], labels: frozenset) -> WrongLine:
    change = changes[0]
    where = " or ".join(map(quoted, sorted(places, key=lambda site: site.node.lineno)))
    slips = {c.site.statement: c.slip for c in reversed(changes)}  # a line's first repair is its simplest
    if change.slip:
        hint = f"Look at {where}. Suspect {', or '.join(dict.fromkeys(reversed(slips.values())))}."
    else:
        hint = f"The first wrong value appears in {where}. Check what is read there, and that no step is missing."
    if change.after.right == labels:
        hint += " Once that is mended, every result is right."
    else:
        hint += " One small change there is not enough: look for the same slip nearby."
    lines = tuple(sorted({line for site in places for line in lines_of(site)}))
    mends = sorted(change.after.right - change.before.right)
    mended = change.mended if len(places) == 1 and change.after.right == labels else ""
    return WrongLine(hint, lines, mends, mended, *change.values)


def lines_of(site: Site) -> range:
    """A loop's own lines are those of its header."""
    last = getattr(site.node, "iter", site.node) if hasattr(site.node, "body") else site.node
    return range(site.node.lineno, last.end_lineno + 1)


def quoted(site: Site) -> str:
    first, *more = lines_of(site)
    code = site.source.lines[first - 1].split("  #")[0].strip()
    code = code[:99] + " …" * (len(code) > 99 or bool(more))
    return f"{f'lines {first} to {more[-1]}' if more else f'line {first}'} of {site.source.file} (`{code}`)"
