"""The record of a run: a step for each array that was computed, and the calls in which the steps nest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import sparray, spmatrix

from hoge_np.arrays import Array, Matrix
from hoge_np.tracing.rewriting import Site
from hoge_np.tracing.source import Source

# An operation has one name however it is written, and that is NumPy's.
SAME_AS = {
    "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power", "neg": "negative",
    "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal", "ne": "not_equal",
    "iadd": "add", "isub": "subtract", "imul": "multiply", "itruediv": "divide", "ipow": "power",
    "imatmul": "matmul", "getitem": "index", "setitem": "store", "amax": "max", "amin": "min",
}  # fmt: skip


@dataclass(eq=False, repr=False)
class Call:
    """One call of a function that was followed."""

    source: Source
    parent: "Call | None"
    site: Site | None  # where the parent called it
    level: str  # "model" for the outermost call and its object's methods, "op" in hoge_np.ops, else "layer"
    label: str  # "relu#1" for the first call of a function named relu, "relu#2" for the second, and so on
    doc: str  # its docstring or, for a method that has none, its class's
    names: "dict[Step, str]" = field(default_factory=dict)  # what arrays are called here
    inputs: "dict[str, Step]" = field(default_factory=dict)  # the arguments that are arrays
    outputs: "list[Step]" = field(default_factory=list)  # the arrays that it returned, but for its cache
    ticks: range = range(0)  # those of the operations that ran in it

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def path(self) -> "list[Call]":
        """The calls that it lies in, from the outermost, and then itself."""
        return [*(self.parent.path if self.parent else []), self]

    @property
    def equation(self) -> str:
        """The lines of the docstring that have an equals sign."""
        return "\n".join(line.strip() for line in self.doc.splitlines() if " = " in line or " ← " in line)

    def __repr__(self) -> str:
        return " > ".join(call.label for call in self.path)


@dataclass(eq=False, repr=False)
class Step:
    """One array, as it was when it was made or changed.

    It is `function(*arguments, **keywords)`, where the arguments hold earlier steps in place of arrays. Three
    kinds have no function: an "input", a "constant" that was made out of sight, and an array that was "changed"
    by a write into another that shares its memory. Their arguments say what they depend on.
    """

    index: int
    value: Matrix
    op: str  # NumPy's name for it, such as "matmul", "exp", "sum" or "add.at"; or "index", "store" or "total"
    phase: str
    call: Call | None = None  # None for an input
    site: Site | None = None
    function: Callable | None = None
    arguments: tuple = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    part: int | None = None  # which of the function's results it is, if there are several
    overwrites: "Step | None" = None  # what the same array held until now
    tick: int | None = None  # how many operations had run. It finds the step again in another run
    names: list[tuple[Call | None, str]] = field(default_factory=list)  # each variable that came to hold it

    # The tape leaves the rest to a trace.
    axes: tuple[str | None, ...] = ()  # "node", "edge" (Â's stored entries, in order) or None for each axis
    gradient: Array | None = None  # the true one, for a forward step that can be nudged
    computed_by: "Step | None" = None  # the first backward step that has that value
    uses: "list[Use]" = field(default_factory=list)
    gradient_of: "list[Step]" = field(default_factory=list)  # for a backward step: whose gradient it is
    undoes: "Step | None" = None  # for a backward step: the forward step that it helps to go back through

    @property
    def name(self) -> str:
        """The first variable that held it or, failing that, its expression."""
        return self.names[0][1] if self.names else self.text

    @property
    def text(self) -> str:
        return self.site.text if self.site else self.op

    @property
    def line(self) -> int:
        return self.site.node.lineno if self.site else 0

    @property
    def code(self) -> str:
        """Its line of source."""
        return self.site.source.lines[self.line - 1].strip() if self.site else ""

    @property
    def path(self) -> list[Call]:
        return self.call.path if self.call else []

    @property
    def equation(self) -> str:
        """That of the innermost layer that has one or, failing that, of its op or its model."""
        levels = "layer", "op", "model"
        calls = [call for level in levels for call in reversed(self.path) if call.level == level]
        return next((call.equation for call in calls if call.equation), "")

    @property
    def operands(self) -> "list[Step]":
        return [x for x in leaves((self.arguments, self.keywords)) if isinstance(x, Step)]

    def name_of(self, operand: "Step") -> str:
        """What this step's own function calls an earlier array."""
        return (self.call.names.get(operand) if self.call else None) or operand.name

    def redo(self, value_of: "Callable[[Step], Any]" = lambda step: step.value) -> Matrix:
        """Work it out again, with other values for its operands if you wish."""
        assert self.function is not None
        copies = {step: value_of(step).copy() for step in self.operands}
        noted = self.arguments, self.keywords
        arguments, keywords = mapped(lambda x: copies[x] if isinstance(x, Step) else x, noted)
        result = self.function(*arguments, **keywords)
        if self.overwrites:
            return copies[self.overwrites]
        return result if self.part is None else result[self.part]

    def __repr__(self) -> str:
        return f"Step({self.index}: {self.name}, {self.op}, {self.value.shape})"


@dataclass(eq=False)
class Use:
    """One of the steps that read an array. The array's gradient is the sum of those of its uses."""

    step: Step
    position: int  # among that step's operands
    gradient: Array | None = None
    computed_by: Step | None = None


def is_array(value: Any) -> bool:
    """Dense or sparse. One of NumPy's own floats, such as a loss, counts too."""
    return isinstance(value, (np.ndarray, np.inexact, sparray, spmatrix))


def leaves(value: Any) -> Iterator[Any]:
    """Whatever lies in plain lists, tuples and dicts."""
    if type(value) in (list, tuple, dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def mapped(function: Callable, value: Any) -> Any:
    """The same lists, tuples and dicts, with the function applied to each leaf."""
    if type(value) is dict:
        return {key: mapped(function, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(mapped(function, item) for item in value)
    return function(value)
