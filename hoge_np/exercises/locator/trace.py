"""A record of the student's values, beside those of a right answer."""

import ast
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.exercises.locator.program import Statement, blocks_of, names_in, own_slots, written
from hoge_np.exercises.locator.values import TrueValues, arrays_of, fingerprint


class Trace:
    """What each statement of the student's code saw and wrote in one run."""

    def __init__(self, truth: TrueValues) -> None:
        self.truth = truth
        self.order: list[Statement] = []  # as they began
        self.scopes: dict[ast.stmt, dict[str, Any]] = {}  # the local variables, when each first began
        self.turns: dict[ast.stmt, int] = defaultdict(int)
        self.first_doubt: dict[ast.stmt, int] = {}  # the turn on which it first wrote an unknown value
        self.filled: dict[ast.stmt, Array | None] = {}  # the array of which it wrote a part
        self.unfinished: set[ast.stmt] = set()  # those that left that array as a whole unknown
        self.growing: set[ast.stmt] = set()  # those that added a known term to an unfinished sum
        self.previous: dict[str, float] = {}

    @cached_property
    def doubtful(self) -> set[ast.stmt]:
        """The statements that wrote a value that no right answer is known to have."""
        # The last turn of a long loop often prepares for a turn that never comes.
        return self.unfinished | {s for s, turn in self.first_doubt.items() if not 4 <= turn == self.turns[s]}

    @property
    def sound(self) -> int:
        """How many statements ran and raised no doubt."""
        return len(self.scopes) - len(self.doubtful)

    @property
    def last(self) -> ast.stmt:
        """The statement that returned, or that raised the error."""
        return self.order[-1].node

    def before(self, statement: Statement, scope: dict[str, Any]) -> None:
        node = statement.node
        self.order.append(statement)
        self.turns[node] += 1
        if node not in self.scopes:
            self.scopes[node] = dict(scope)
        for target in written(node):
            if isinstance(target, ast.Subscript):
                self.filled[node] = scope.get(getattr(target.value, "id", ""))

    def after(self, statement: Statement, value: Any) -> None:
        node = statement.node
        if node in self.first_doubt or isinstance(node, ast.For):
            return
        prints = [fingerprint(x) for x in arrays_of(value) if x.ndim or x.dtype.kind == "f"]
        known = all(map(self.truth.knows, prints))
        if len(prints) == 1 and (targets := written(node)):
            # A sum that is still growing is sound if the term that was just added is.
            name = getattr(targets[0], "id", "")
            if not known and (known := self.truth.knows(prints[0] - self.previous.get(name, 0))):
                self.growing.add(node)
            self.previous[name] = prints[0]
        if isinstance(whole := self.filled.get(node), np.ndarray):
            self.unfinished -= {node}
            self.unfinished |= set() if self.truth.knows(fingerprint(whole)) else {node}
        elif not known:
            self.first_doubt[node] = self.turns[node]

    @cached_property
    def parents(self) -> dict[ast.stmt, set[ast.stmt]]:
        """For each statement, those that wrote what it read."""
        parents: dict[ast.stmt, set[ast.stmt]] = defaultdict(set)
        writers: dict[tuple[str, str], set[ast.stmt]] = defaultdict(set)  # by function and variable
        returns = defaultdict(set)
        for node, function, *_ in self.order:
            if isinstance(node, ast.Return):
                returns[function].add(node)
        for node, function, *_ in self.order:
            read = {name for slot in own_slots(node) for name in names_in(slot.get())}
            changed = {name for target in written(node) for name in names_in(target)}
            assigned = {name for target in written(node) for name in names_in(target, ast.Store)}
            for name in read | (assigned | changed if isinstance(node, ast.AugAssign) else set()):
                parents[node] |= writers[function, name] | returns[name]
            for name in assigned:
                writers[function, name] = {node}
            for target in written(node):
                while isinstance(target, ast.Subscript):
                    target = target.value
                    parents[node] |= {
                        w for name in changed - names_in(target) for w in writers[function, name]
                    }
                writers[function, getattr(target, "id", "")].add(node)
        return parents

    def makers(self, node: ast.stmt, name: str) -> set[ast.stmt]:
        """The statements that gave this one the variable."""
        return {s for s in self.parents[node] if any(name in names_in(t, ast.Store) for t in written(s))}

    def readers(self, node: ast.stmt) -> set[ast.stmt]:
        """The other statements that compute with what it wrote. A test or a loop's range only steers."""
        return {s for s, parents in self.parents.items() if node in parents and not blocks_of(s)} - {node}

    def inputs(self, node: ast.stmt) -> set[ast.stmt]:
        """Its parents, and the loops that it lies in."""
        return self.parents[node].union(next((s.loops for s in self.order if s.node is node), ()))

    def are_neighbours(self, one: ast.stmt, other: ast.stmt) -> bool:
        return one is other or one in self.inputs(other) or other in self.inputs(one)

    def ancestors(self, node: ast.stmt) -> set[ast.stmt]:
        """The statement itself, and all that its value depends on."""
        found, waiting = {node}, [node]
        while waiting:
            new = self.inputs(waiting.pop()) - found
            found |= new
            waiting += new
        return found
