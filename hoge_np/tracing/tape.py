"""Recording every array that a function computes, and what it was computed from."""

import ast
import inspect
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Matrix
from hoge_np.errors import HogeError
from hoge_np.tracing.rewriting import STATEMENTS, Site
from hoge_np.tracing.running import Runner
from hoge_np.tracing.source import Source
from hoge_np.tracing.steps import SAME_AS, Call, Step, is_array, leaves, mapped


class Tape(Runner):
    """`tape.run(function, ...)` returns what the function does, and adds to `tape.steps`.

    Each step keeps a copy of its array, so a run takes about twice the memory of all that it computes.
    """

    detail = STATEMENTS

    def __init__(self, most_steps: float = np.inf) -> None:
        self.steps: list[Step] = []
        self.ticks, self.most_steps = 0, most_steps
        self.current: Call | None = None
        self.counts: Counter[str] = Counter()
        self.outermost: Any = None  # the object whose method was run
        # By id, each array with its latest step. Holding the array keeps its id from being used again.
        self.live: dict[int, tuple[Matrix, Step]] = {}
        self.writes: list[tuple[Matrix, Step]] = []

    def run(self, function: Callable, /, *arguments: Any, **keywords: Any) -> Any:
        self.outermost = getattr(function, "__self__", self)
        return super().run(function, *arguments, **keywords)

    def given(self, name: str, array: Matrix) -> Matrix:
        self.add(array := array.copy(), "input", phase="input").names.append((None, name))
        return array

    def step_of(self, array: Matrix, site: Site | None = None) -> Step:
        """The step that holds the array as it is now. One that was made out of sight gets a step here."""
        if id(array) not in self.live:
            return self.row(array, site) or self.add(array, "constant", site)
        step = self.live[id(array)][1]
        if self.writes and isinstance(array, np.ndarray) and differs(array, step):
            writers = [write for target, write in self.writes if np.may_share_memory(target, array)]
            later = [write for write in writers if write.index > step.index]
            return self.add(array, "changed", site, arguments=(step, *later), names=step.names[:1])
        return step

    def row(self, array: Matrix, site: Site | None) -> Step | None:
        """A loop over an array hands out its rows with no operation to be seen."""
        base = getattr(array, "base", None)
        for whole, _ in reversed(list(self.live.values())) if base is not None else ():
            if isinstance(whole, np.ndarray) and whole.ndim > 1 and (whole is base or whole.base is base):
                for i, row in enumerate(whole if whole.shape[1:] == array.shape else ()):
                    if row.__array_interface__ == array.__array_interface__:
                        arguments = self.step_of(whole, site), i
                        return self.add(array, "index", site, function=operator.getitem, arguments=arguments)
        return None

    def add(self, array: Matrix, op: str, site: Site | None = None, **details: Any) -> Step:
        if len(self.steps) >= self.most_steps:
            raise TooLong(f"It takes more than {self.most_steps:,} steps, which is too many to follow.")
        details = {"phase": self.phase, "call": self.current, "site": site} | details
        step = Step(len(self.steps), array.copy() if issparse(array) else np.array(array), op, **details)
        self.steps.append(step)
        self.live[id(array)] = array, step
        return step

    def operate(self, site: Site | None, function: Callable, arguments: tuple, keywords: dict) -> Any:
        self.ticks += 1
        tick, arrays = self.ticks, [x for x in leaves((arguments, keywords)) if is_array(x)]
        before = len(self.steps)
        noted = mapped(lambda x: self.step_of(x, site) if is_array(x) else x, (arguments, keywords))
        if site and any(step.op == "constant" and not step.names for step in self.steps[before:]):
            for node, step in zip(operand_nodes(site.node, len(arguments)), noted[0], strict=False):
                if isinstance(step, Step) and not step.names and step.op == "constant":
                    self.name(step, ast.unparse(node))
        result = function(*arguments, **keywords)
        details = {"function": function, "arguments": noted[0], "keywords": noted[1], "tick": tick}

        target = written_array(result, arguments, arrays)
        if target is not None and (is_a_write(site, function) or differs(target, self.live[id(target)][1])):
            old = self.live[id(target)][1]
            step = self.add(target, name_of(function), site, overwrites=old, **details)
            if name := self.current and self.current.names.get(old):
                self.name(step, name)
            self.writes.append((target, step))
        elif is_array(result) and id(result) not in self.live:
            self.add(result, name_of(function), site, **details)
        elif type(result) in (list, tuple) and arrays:
            for part, item in enumerate(result):
                if is_array(item) and id(item) not in self.live:
                    self.add(item, name_of(function), site, part=part, **details)
        return result

    def enter(self, site: Site | None, source: Source, twin: Any, arguments: tuple, keywords: dict) -> Any:
        parent, owner = self.current, arguments[0] if source.owner and arguments else None
        level = "model" if parent is None or owner is self.outermost else "layer"
        level = "op" if source.room == "ops" else level
        doc = ast.get_docstring(source.tree) or (owner is not None and type(owner).__doc__) or ""
        self.counts[source.name] += 1
        call = Call(
            source, parent, site, level, f"{source.name}#{self.counts[source.name]}", inspect.cleandoc(doc)
        )
        names = source.code.co_varnames[: source.code.co_argcount]
        for name, value in [*zip(names, arguments, strict=False), *keywords.items()]:
            if is_array(value):
                call.inputs[name] = step = self.step_of(value, site)
                call.names[step] = name
                if step.op == "constant" and not step.names:
                    step.names.append((call, name))
        self.current, before = call, self.ticks
        try:
            result = twin(*arguments, **keywords)
        finally:
            self.current, call.ticks = parent, range(before + 1, self.ticks + 1)
        results = result if type(result) is tuple else [result]
        call.outputs = [self.step_of(x, site) for x in results if is_array(x)]
        return result

    def store(self, site: Site, box: Any, key: Any, value: Any) -> None:
        super().store(site, box, key, value)
        if isinstance(box, (dict, list)) and is_array(value):
            target = getattr(site.node, "target", site.node)
            self.name(self.step_of(value, site), f"{ast.unparse(target.value)}[{key!r}]")

    def begin(self, site: Site) -> None:
        """A statement is about to run."""

    def end(self, site: Site, values: Any) -> Any:
        """A statement has set these variables, or is about to return this."""
        for name, value in zip(site.names, values if site.names else (), strict=True):
            if is_array(value) and name != "_":
                self.name(self.step_of(value, site), name)
        return values

    def name(self, step: Step, name: str) -> None:
        if self.current and (self.current, name) not in step.names:
            self.current.names[step] = name
            step.names.append((self.current, name))


class TooLong(HogeError):
    """The run passed the tape's `most_steps`."""


def record(function: Callable, /, *arguments: Any, **keywords: Any) -> Tape:
    """Run any function once, and keep its steps."""
    tape = Tape()
    tape.run(function, *arguments, **keywords)
    return tape


def written_array(result: Any, arguments: tuple, arrays: list[Matrix]) -> Matrix | None:
    """The operand that a function may have written into: the one that it returned, or else its first."""
    target = arguments[0] if result is None and arguments else result
    return target if isinstance(target, np.ndarray) and any(target is x for x in arrays) else None


def operand_nodes(node: Any, count: int) -> list[ast.expr]:
    """The expressions that gave an operation its operands."""
    if isinstance(node, ast.Call):
        return [getattr(node.func, "value", node.func), *node.args][-count:]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def is_a_write(site: Site | None, function: Callable) -> bool:
    """Whether it counts as a step even if it leaves the numbers as they were."""
    return function is operator.setitem or isinstance(site and site.node, ast.AugAssign)


def differs(array: Matrix, step: Step) -> bool:
    return array.tobytes() != step.value.tobytes()


def name_of(function: Callable) -> str:
    name, owner = getattr(function, "__name__", type(function).__name__), getattr(function, "__self__", None)
    return f"{owner.__name__}.{name}" if isinstance(owner, np.ufunc) else SAME_AS.get(name, name)
