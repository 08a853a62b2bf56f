"""One recorded run of the user's code, which shows where its values begin to depart from the truth."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from hoge_np.arrays import Array, dense
from hoge_np.tracing.gradients import agree
from hoge_np.tracing.problems import Knowledge, Problem
from hoge_np.tracing.repairs import Scope
from hoge_np.tracing.rewriting import Edits, Rewriter, Site
from hoge_np.tracing.source import Source
from hoge_np.tracing.steps import Step, is_array, leaves
from hoge_np.tracing.tape import Tape

MOST_STEPS = 5000
# Code that touches the outside world must not be run thousands of times, least of all with changes.
OUTSIDE = {"open", "input", "breakpoint", "os", "sys", "shutil", "subprocess", "time", "pdb", "display"}
OUTSIDE |= {"plt", "Path", "pathlib", "logging", "save", "savez", "savetxt", "tofile", "write", "write_text"}


class Suspects(Tape):
    """A tape that also knows which of the user's statements ran, and which steps each made or handed on."""

    def __init__(self, problem: Problem, knowledge: Knowledge, edits: Edits) -> None:
        super().__init__(MOST_STEPS)
        self.trusted, self.edits, self.is_safe = problem.trusted, edits, True
        self.sites: dict[ast.stmt, Site] = {}
        self.scopes: dict[ast.stmt, Scope] = {}
        self.own: dict[ast.stmt, list[Step]] = defaultdict(list)
        self.sources: set[Source] = set()  # the functions that hold those statements, and their callers
        self.numbers: dict[tuple, ast.stmt] = {}  # what set each plain number, which has no step
        wrong: list = []
        with suppress(Exception, SystemExit):  # the user's code can raise anything
            results = problem.run(self)
            wrong = [x for key, truth in problem.answers.items() if not agree(x := results.get(key), truth)]
        self.makers: dict[Step, ast.stmt] = {}
        for step in (step for step in self.steps if step.op != "constant"):
            for statement in self.statements_around(step)[-1:]:
                self.makers[step] = statement
                self.own[statement].append(step)

        # A step is in doubt if its value is unknown, and no true value was made from it.
        unknown = {step for step in self.makers if knowledge.number(dense(step.value)) is None}
        known = [step for step in self.makers.keys() - unknown if step.value.dtype.kind == "f"]
        true = [step for step in known if not knowledge.is_given(dense(step.value))]
        self.doubtful = unknown - ancestors(true, set(self.steps))
        self.doubtful |= {step for step in known if any(np.array_equal(dense(step.value), x) for x in wrong)}

    def rewriter(self, source: Source) -> Rewriter:
        if not source.room and any(map(reaches_outside, ast.walk(source.tree))):
            self.is_safe = False
            raise PermissionError
        return super().rewriter(source)

    def begin(self, site: Site) -> None:
        if self.current and not site.source.room and site.source not in self.trusted:
            self.sources |= {call.source for call in self.current.path}
            if site.statement not in self.sites and not mirrors(site.node, self.trusted):
                frame = sys._getframe(1)
                self.sites[site.statement] = site
                self.scopes[site.statement] = Scope(frame.f_locals, frame.f_globals)

    def end(self, site: Site, values: Any) -> Any:
        if site.statement in self.sites:
            self.own[site.statement] += [self.step_of(x, site) for x in leaves(values) if is_array(x)]
            named = zip(site.names, values if site.names else (), strict=True)
            self.numbers |= {(site.source, name): site.statement for name, x in named if type(x) is float}
        return super().end(site, values)

    def statements_around(self, step: Step) -> list[ast.stmt]:
        """The user's statements that were running when it was made, from the outermost."""
        sites = [*(call.site for call in step.path), step.site]
        return [site.statement for site in sites if site and site.statement in self.sites]

    def makers_of(self, steps: Iterable[Step]) -> list[ast.stmt]:
        in_order = sorted(steps, key=lambda step: step.index)
        return list(dict.fromkeys(self.makers[step] for step in in_order if step in self.makers))

    def neighbours(self, statement: ast.stmt) -> list[ast.stmt]:
        """Those that feed it, call it or read it. One that makes no array, such as a loop, may do any of these."""
        own = set(self.own[statement])
        near = own | {x for step in own for x in step.operands}
        near |= {step for step in self.steps if own & set(step.operands)}
        callers = [outer for step in self.own[statement] for outer in self.statements_around(step)]
        makers = set(self.makers.values())
        return [*(s for s in self.sites if s not in makers), *self.makers_of(near), *callers]

    def feeders(self, statement: ast.stmt, value: Array) -> list[ast.stmt]:
        """The other statements whose doubtful values led to this value."""
        steps = [step for step in self.own[statement] if np.array_equal(dense(step.value), value)]
        before = ancestors(self.doubtful.intersection(steps), self.doubtful)
        read = [(self.sites[statement].source, getattr(node, "id", "")) for node in ast.walk(statement)]
        others = self.makers_of(before) + [self.numbers[key] for key in read if key in self.numbers]
        return [other for other in others if other is not statement]


def ancestors(steps: Iterable[Step], within: set[Step]) -> set[Step]:
    """The steps themselves, and all that they depend on by way of `within`."""
    found = new = set(steps)
    while new := within.intersection(x for step in new for x in step.operands) - found:
        found = found | new
    return found


def mirrors(statement: ast.stmt, forward: Iterable[Source]) -> bool:
    """Whether it unpacks a cache into the very names that the forward pass packed it from."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Name()):
            names = [ast.unparse(target) for target in targets]
            for node in (node for source in forward for node in ast.walk(source.tree)):
                packed = [ast.unparse(item) for item in getattr(node, "elts", [])]
                in_place = [old == new for old, new in zip(packed, names, strict=False) if old in names]
                if len(packed) == len(names) < 2 * len(in_place) and all(in_place):
                    return True
    return False


def reaches_outside(node: ast.AST) -> bool:
    return isinstance(node, ast.Global) or getattr(node, "id", getattr(node, "attr", "")) in OUTSIDE
