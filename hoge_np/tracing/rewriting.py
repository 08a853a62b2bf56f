"""Compiling a copy of a function in which its operations report to a tape.

    out = f(a @ b)    becomes    out = _tape.call(site, f, _tape.apply(site, a, b))

where each site says which piece of the source is being worked out.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any

from hoge_np.tracing.source import DEFINITIONS, Source, changed

# How much a copy reports. The less, the quicker it runs.
CALLS, OPERATIONS, STATEMENTS = range(3)

OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.MatMult: "matmul",
    ast.Pow: "pow", ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.BitAnd: "and", ast.BitOr: "or",
    ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift", ast.USub: "neg", ast.Invert: "invert",
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
}  # fmt: skip
NEED_THEIR_FRAME = {"super", "locals", "globals", "vars", "eval", "exec"}

Edits = dict[ast.AST, list[ast.stmt]]  # the statements that take the place of each


def transpose(x: Any) -> Any:
    return x.T


@dataclass(frozen=True, eq=False, repr=False)
class Site:
    """An expression or a statement in a function's source."""

    source: Source
    node: Any
    statement: Any  # that it is part of
    function: Any = None  # for an operator: what it does
    names: tuple[str, ...] = ()  # for an assignment: the variables that it sets

    @cached_property
    def text(self) -> str:
        return ast.unparse(self.node)


def operation(symbol: ast.AST, in_place: bool = False) -> Callable:
    return getattr(operator, f"__{'i' * in_place}{OPERATORS[type(symbol)]}__")


def is_path(node: Any) -> bool:
    """`x`, `cache.x` or `params["W"]`: an expression that only looks something up."""
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, (ast.Constant, ast.Name)) and is_path(node.value)
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and is_path(node.value))


def variables(target: Any) -> Iterator[ast.expr]:
    """The names and attributes in an assignment's target."""
    if isinstance(target, (ast.Tuple, ast.List)):
        for item in target.elts:
            yield from variables(item)
    elif is_path(target) and not isinstance(target, ast.Subscript):
        yield changed(target, ctx=ast.Load())


class Rewriter:
    """It leaves the source's own tree as it is, and remembers each statement that it has rewritten."""

    def __init__(self, source: Source, detail: int) -> None:
        self.source, self.detail = source, detail
        self.sites: list[Site] = []
        self.done: dict[ast.stmt, list[ast.stmt]] = {}
        self.edits: Edits = {}
        self.current: Any = None
        self.statements = set(ast.walk(source.tree))
        self.codes: dict[tuple, CodeType] = {}  # by the edits that they have

    def code(self, edits: Edits) -> CodeType:
        """The code, with some statements replaced by others."""
        own = tuple((old, *new) for old, new in edits.items() if old in self.statements)
        if own not in self.codes:
            self.edits = edits
            self.codes[own] = self.source.compiled(self.block(self.source.tree.body))
        return self.codes[own]

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        found = []
        for old in statements:
            for new in self.edits.get(old, [old]):
                if new is not old or hasattr(new, "body"):
                    found += self.statement(new, new if new in self.statements else old)
                else:
                    found += self.done.get(old) or self.done.setdefault(old, self.statement(old, old))
        return found

    def statement(self, node: Any, stands_for: ast.stmt) -> list[ast.stmt]:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, (*DEFINITIONS, ast.Global, ast.Nonlocal)):
            return [node]  # an inner function is followed when it is called, as any other is
        self.current = stands_for
        is_update = isinstance(node, ast.AugAssign) and self.detail >= OPERATIONS
        new: Any = self.update(node) if is_update else self.parts(node)
        if self.detail < STATEMENTS:
            return [new]
        begin, end = as_statement(self.report("begin", node)), self.ending(node)
        if isinstance(node, ast.For):  # it sets its variables at the start of each turn
            new.body, end = end + new.body, []
        elif isinstance(node, ast.Return) and node.value:
            new.value = self.report("end", node, new.value)
        return [begin, new, *end]

    def ending(self, node: Any) -> list[ast.stmt]:
        """The statement that hands the tape whatever an assignment has set."""
        if isinstance(node, ast.AnnAssign) and not node.value:
            return []
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        named = [] if isinstance(node, ast.Delete) else [name for t in targets for name in variables(t)]
        if not named:
            return []
        values = ast.copy_location(ast.Tuple(named, ast.Load()), node)
        return [as_statement(self.report("end", node, values, names=tuple(map(ast.unparse, named))))]

    def update(self, node: ast.AugAssign) -> ast.stmt:
        """`x += y`, or `x[key] += y`."""
        target, value, function = node.target, self.expression(node.value), operation(node.op, in_place=True)
        if isinstance(target, ast.Subscript):
            box, key = self.expression(target.value), self.key(target)
            return as_statement(self.report("update", node, box, key, value, function=function))
        new = self.report("apply", node, changed(target, ctx=ast.Load()), value, function=function)
        return ast.copy_location(ast.Assign([target], new), node)

    def parts(self, node: Any) -> Any:
        """A copy of the node, with everything in it rewritten."""
        statement, fields = self.current, {}
        for name, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                fields[name], self.current = self.block(value), statement
            elif isinstance(value, list):
                fields[name] = [self.expression(item) for item in value]
            elif name not in ("annotation", "pattern"):
                fields[name] = self.expression(value)
        return changed(node, **fields)

    def expression(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        if isinstance(node, (ast.Name, ast.Constant, ast.Lambda)):
            return node
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") not in NEED_THEIR_FRAME:
            new = self.parts(node)
            return changed(self.report("call", node, new.func, *new.args), keywords=new.keywords)
        if self.detail == CALLS:
            return self.parts(node)
        match node:
            case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in OPERATORS:
                operands = self.expression(a), self.expression(b)
                return self.report("apply", node, *operands, function=operation(sign))
            case ast.UnaryOp(ast.USub() | ast.Invert(), operand):
                return self.report("apply", node, self.expression(operand), function=operation(node.op))
            case ast.Attribute(value, "T", ast.Load()):
                return self.report("apply", node, self.expression(value), function=transpose)
            case ast.Subscript(value, _, ast.Load()):
                return self.report("look_up", node, self.expression(value), self.key(node))
            case ast.Subscript(value, _, ast.Store()):
                return changed(self.parts(node), value=self.report("into", node, self.expression(value)))
        return self.parts(node)

    def key(self, node: ast.Subscript) -> ast.expr:
        """The `:, 1` of `x[:, 1]`, as a value."""
        return changed(node, value=on_tape("key", node), slice=self.expression(node.slice), ctx=ast.Load())

    def report(self, method: str, node: ast.AST, *arguments: ast.expr, **details: Any) -> ast.expr:
        """`_tape.method(site, arguments)`."""
        self.sites.append(Site(self.source, node, self.current, **details))
        where = position(node)
        number = ast.Constant(len(self.sites) - 1, **where)
        site = ast.Subscript(ast.Name("_sites", ast.Load(), **where), number, ast.Load(), **where)
        return ast.Call(on_tape(method, node), [site, *arguments], [], **where)


def position(node: ast.AST) -> dict[str, Any]:
    return {name: getattr(node, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")}


def on_tape(name: str, like: ast.AST) -> ast.expr:
    # One line long, so that an error in a long expression is still reported on its first line.
    where = position(like) | {"end_lineno": like.lineno, "end_col_offset": like.col_offset}  # type: ignore[attr-defined]
    return ast.Attribute(ast.Name("_tape", ast.Load(), **where), name, ast.Load(), **where)


def as_statement(node: ast.expr) -> ast.stmt:
    return ast.Expr(node, **position(node))
