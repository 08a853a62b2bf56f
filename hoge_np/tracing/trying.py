"""Running the user's code with a change, to see which results it makes right and which values it passes through.

There are two kinds of change. A repair is a small edit. A transplant replaces a value by one that a right
answer has, and so works whatever the mistake is.
"""

import ast
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array
from hoge_np.tracing.gradients import agree
from hoge_np.tracing.problems import Knowledge, Problem
from hoge_np.tracing.repairs import OPERAND
from hoge_np.tracing.rewriting import CALLS, Edits, Rewriter, Site, as_statement, is_path
from hoge_np.tracing.running import Runner
from hoge_np.tracing.source import Source, changed
from hoge_np.tracing.suspects import Suspects

MOST_TURNS = 20_000  # of all loops together, so that a change cannot make one endless


class Outcome(NamedTuple):
    right: frozenset  # the labels of the right results
    ran: bool
    seen: list[tuple[Site, Array]]  # each array that a statement computed, in order
    known: int  # how many different known values are among them

    @property
    def merit(self) -> tuple:
        return len(self.right), self.ran, self.known


class Change(NamedTuple):
    site: Site  # what it changes
    slip: str  # "" for a transplant
    edits: Edits
    before: Outcome
    after: Outcome

    @property
    def merit(self) -> tuple:
        return len(self.after.right), bool(self.slip), self.after.merit

    @property
    def only_hands_on(self) -> bool:
        """Whether it does more to the `d_h` of `return d_h`, which is better done where that is made."""
        value = self.site.statement.value if isinstance(self.site.statement, ast.Return) else None
        items = [value, *getattr(value, "elts", []), *getattr(value, "values", [])]
        return isinstance(self.site.node, ast.Name) and self.site.node in items and self.slip != OPERAND

    @property
    def mended(self) -> str:
        """The statement as a repair leaves it, without any that lie inside it."""
        new = self.edits.get(self.site.statement, []) if self.slip else []
        return ast.unparse(new[0]).splitlines()[0] if new else ""

    @property
    def values(self) -> tuple[Any, Any]:
        """The first array that it changes, in its own statement if possible: as it was, and as it is now."""
        for is_own in (True, False):
            old, new = (
                [x for site, x in outcome.seen if (site.statement is self.site.statement) == is_own]
                for outcome in (self.before, self.after)
            )
            for pair in zip(old, new, strict=False):
                if not agree(*pair):
                    return pair
        return None, None


class Prober(Rewriter):
    """Passes what each statement computes through `_tape.probe`, and an array that it changed to `_tape.wrote`."""

    def statement(self, node: Any, stands_for: ast.stmt) -> list[ast.stmt]:
        new: Any = super().statement(node, stands_for)[0]
        match node:
            case ast.Expr(ast.Call(ast.Attribute(_, "append" | "at"), [*_, last])):
                new.value.args[-1] = self.probed(last, new.value.args[-1])
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Return() if node.value:
                new.value = self.probed(node.value, new.value)
            case ast.For() | ast.While():
                new.body.insert(0, as_statement(self.report("turn", node)))
        match node:
            case ast.Expr(ast.Call(ast.Attribute(_, "at"), [box, *_])) | ast.Assign([ast.Subscript(box)]):
                boxes = [box]
            case ast.AugAssign(target):  # in `a[key] += …`, the array is either `a` or `a[key]`
                boxes = [getattr(target, "value", target), target]
            case _:
                return [new]
        boxes = [changed(box, ctx=ast.Load()) for box in boxes if is_path(box)]
        return [new, as_statement(self.report("wrote", node, *boxes))]

    def probed(self, old: Any, new: Any) -> Any:
        """Each item of a tuple or a dict has a probe of its own, since it may have a line of its own."""
        for field in {ast.Tuple: ["elts"], ast.Dict: ["values"]}.get(type(old), []):
            return changed(new, **{field: list(map(self.probed, getattr(old, field), getattr(new, field)))})
        return new if isinstance(old, ast.Starred) else self.report("probe", old, new)


class Bench(Runner):
    """Only the functions that lead to the suspects are entered, and only the suspects are probed."""

    def __init__(self, problem: Problem, knowledge: Knowledge, suspects: Suspects) -> None:
        self.problem, self.knowledge, self.runs = problem, knowledge, 0
        probed = {site.source for site in suspects.sites.values()}
        self.rewriters = {s: (Prober if s in probed else Rewriter)(s, CALLS) for s in suspects.sources}
        # Changed code may write into arrays that outlive the run, such as a model's own or a module's.
        arrays = [x for scope in suspects.scopes.values() for x in scope.reach.values()]
        arrays += [x for x, _ in suspects.live.values()]
        distinct = {id(x): x.data if issparse(x) else x for x in arrays}.values()
        self.kept = [(x, x.copy()) for x in distinct if isinstance(x, np.ndarray) and x.flags.writeable]

    def restore(self) -> None:
        for array, old in self.kept:
            array[...] = old

    def outcome(self, edits: Edits, transplants: Mapping[tuple, Array]) -> Outcome:
        """`transplants` has values by a probe's node and the number of arrays that have passed it before."""
        self.edits, self.transplants, self.turns = edits, transplants, 0
        self.seen: list[tuple[Site, Array]] = []
        self.counts: dict[ast.AST, int] = defaultdict(int)
        self.runs += 1
        self.restore()
        try:
            results, ran = self.problem.run(self), True
            right = [key for key, x in self.problem.answers.items() if agree(results.get(key), x)]
        except (Exception, SystemExit):  # changed code can raise anything
            right, ran = [], False
        return Outcome(frozenset(right), ran, self.seen, self.knowledge.count([x for _, x in self.seen]))

    def follows(self, source: Source) -> bool:
        return source in self.rewriters

    def rewriter(self, source: Source) -> Rewriter:
        return self.rewriters[source]

    def probe(self, site: Site, value: Any) -> Any:
        """A list or dict may have other names, so only a tuple is made anew."""
        if type(value) is tuple:
            return tuple(self.probe(site, item) for item in value)
        if not isinstance(value, (np.ndarray, np.floating)) or value.dtype.kind != "f":
            return value
        other = self.transplants.get((site.node, self.counts[site.node]))
        value = value if other is None else other.copy()
        self.counts[site.node] += 1
        self.seen.append((site, np.array(value, np.float64)))
        return value

    def wrote(self, site: Site, *boxes: Any) -> None:
        for box in [box for box in boxes if isinstance(box, np.ndarray)][:1]:
            if (new := self.probe(site, box)) is not box:
                box[...] = new

    def turn(self, site: Site) -> None:
        self.turns += 1
        if self.turns > MOST_TURNS:
            raise TimeoutError
