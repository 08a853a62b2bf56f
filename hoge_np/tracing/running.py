"""Running the rewritten copy of a function, and of each function that it calls in turn."""

import functools
import operator
from collections.abc import Callable
from types import CellType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Matrix
from hoge_np.tracing.rewriting import OPERATIONS, Edits, Rewriter, Site
from hoge_np.tracing.source import Source, source_of
from hoge_np.tracing.steps import is_array

rewriter_for = functools.lru_cache(maxsize=1024)(Rewriter)
COPYING = {operator.iadd: operator.add, operator.isub: operator.sub, operator.imul: operator.mul}


def total(terms: list, start: Any = 0) -> Any:
    """Python's `sum`, under a name that tells it from NumPy's."""
    return sum(terms, start)


class Runner:
    """What rewritten code calls. By itself it changes nothing and records nothing."""

    detail = OPERATIONS
    edits: Edits = {}  # to make in the code that it runs
    key = np.s_
    phase = "forward"  # of the operations to come

    def given(self, name: str, array: Matrix) -> Matrix:
        """What to use for an input: a copy, since the code may write into it."""
        return array.copy()

    def run(self, function: Callable, /, *arguments: Any, **keywords: Any) -> Any:
        return self.call(None, function, *arguments, **keywords)

    def call(self, site: Site | None, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(function, functools.partial):
            return self.call(site, function.func, *function.args, *arguments, **function.keywords | keywords)
        if isinstance(function, MethodType) and source_of(function.__func__):
            function, arguments = function.__func__, (function.__self__, *arguments)
        elif not isinstance(function, FunctionType) and source_of(type(function).__call__):
            function, arguments = type(function).__call__, (function, *arguments)
        if (source := source_of(function)) and self.follows(source):
            return self.enter(site, source, self.copy_of(function, source), arguments, keywords)

        if function is map or function is functools.reduce:
            arguments = (functools.partial(self.call, site, arguments[0]), *arguments[1:])
            return function(*arguments, **keywords)
        if function is sum:
            function, arguments = total, (list(arguments[0]), *arguments[1:])
        elif is_array(owner := getattr(function, "__self__", None)):  # x.sum(), as np.ndarray.sum(x)
            function, arguments = getattr(type(owner), function.__name__), (owner, *arguments)
        return self.operate(site, function, arguments, keywords)

    def follows(self, source: Source) -> bool:
        return True

    def copy_of(self, function: FunctionType, source: Source) -> Callable:
        rewriter = self.rewriter(source)
        code = rewriter.code(self.edits)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        cells |= {"_tape": CellType(self), "_sites": CellType(rewriter.sites)}
        closure = tuple(cells[name] for name in code.co_freevars)
        twin = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
        twin.__kwdefaults__ = function.__kwdefaults__
        return twin

    def rewriter(self, source: Source) -> Rewriter:
        return rewriter_for(source, self.detail)

    def enter(self, site: Site | None, source: Source, twin: Any, arguments: tuple, keywords: dict) -> Any:
        """Call a function that we follow."""
        return twin(*arguments, **keywords)

    def operate(self, site: Site | None, function: Callable, arguments: tuple, keywords: dict) -> Any:
        """Call one that we do not."""
        return function(*arguments, **keywords)

    def apply(self, site: Site, *operands: Any) -> Any:
        return self.operate(site, site.function, operands, {})

    def look_up(self, site: Site, box: Any, key: Any) -> Any:
        return self.operate(site, operator.getitem, (box, key), {}) if is_array(box) else box[key]

    def into(self, site: Site, box: Any) -> "Store":
        return Store(self, site, box)

    def store(self, site: Site, box: Any, key: Any, value: Any) -> None:
        if is_array(box):
            self.operate(site, operator.setitem, (box, key, value), {})
        else:
            box[key] = value

    def update(self, site: Site, box: Any, key: Any, value: Any) -> None:
        """`box[key] += value`, in the three steps that Python takes. An array changes only in the last."""
        function = COPYING.get(site.function, site.function) if is_array(box) else site.function
        self.store(site, box, key, self.operate(site, function, (self.look_up(site, box, key), value), {}))


class Direct(Runner):
    """Runs a function as it is, at full speed."""

    def follows(self, source: Source) -> bool:
        return False


class Store(NamedTuple):
    """Stands in for the `box` of `box[key] = value`."""

    runner: Runner
    site: Site
    box: Any

    def __setitem__(self, key: Any, value: Any) -> None:
        self.runner.store(self.site, self.box, key, value)
