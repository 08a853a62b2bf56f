"""Small changes to one statement, each of which would undo one kind of slip."""

import ast
import itertools
from collections.abc import Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from hoge_np.tracing.rewriting import Edits, is_path
from hoge_np.tracing.source import changed
from hoge_np.tracing.steps import is_array

# Each completes the sentence "Suspect …".
TRANSPOSE = "a transpose that is missing or misplaced"
ORDER = "two things in the wrong order"
OPERATOR = "the wrong operator"
SIGN = "a wrong sign"
ADDING = "`=` and `+=` mixed up"
OPERAND = "a wrong or stale variable"
TARGET = "a result that is not stored where it should be"
NUMBER = "a wrong number or index"
AXIS = "the wrong axis"
LOOP = "a loop with the wrong order or bounds"
EXTRA = "a factor, term or step that does not belong"
FACTOR = "a factor too few or too many"
TERM = "a term too few or too many"
COMPLEMENT = "a value mixed up with one minus itself"
FUNCTION = "a wrong or missing function or power"
ARGUMENT = "a missing argument"
START = "a value that should be zero"
POSITION = "the line's position or indentation"
ALIAS = (
    "two names for one array: `a = b` makes no copy, so changing `a` in place, as `+=` does, changes `b` too"
)
REPEATS = "repeated indices: `a[rows] += …` keeps only one term for each row, where `np.add.at` adds them all"

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Div, ast.MatMult, ast.Add, ast.Pow],
    ast.Div: [ast.Mult], ast.MatMult: [ast.Mult], ast.Pow: [ast.Mult],
}  # fmt: skip
CONFUSED = [
    {"sum", "mean", "max"}, {"zeros", "ones"}, {"zeros_like", "ones_like"}, {"hstack", "vstack"},
    {"maximum", "minimum"}, {"repeat", "tile"}, {"dot", "multiply", "outer"}, {"indices", "indptr"},
    {"sigmoid_backward", "tanh_backward"}, {"row", "col"},
]  # fmt: skip
AXES = "axis=0", "axis=1", "axis=0, keepdims=True", "axis=1, keepdims=True", "axis=(0, 2)", "axis=None"


class Scope:
    """What a statement could have used when it first ran."""

    def __init__(self, variables: dict[str, Any], namespace: dict[str, Any]) -> None:
        self.names, self.variables = namespace | variables, dict(variables)
        layer = {name: x for name, x in variables.items() if not name.startswith("_")}
        self.reach: dict[str, Any] = {}  # the variables and what they hold, by the expressions for them
        for _ in range(4):
            seen = {id(x) for x in self.reach.values() if not isinstance(x, int)}
            layer = {name: x for name, x in layer.items() if id(x) not in seen or "[-1]" in name}
            layer = {name: x for name, x in layer.items() if not callable(x)}
            self.reach |= layer
            layer = {name + suffix: part for name, x in layer.items() for suffix, part in contents(x)}
        arrays = {name: x for name, x in variables.items() if is_array(x)}
        sizes = {n: f"{name}.shape[{i}]" for name, x in arrays.items() for i, n in enumerate(x.shape)}
        self.reach |= {text: n for n, text in sizes.items()}

    def value_of(self, text: str) -> Any:
        """None if it cannot be worked out."""
        try:
            return eval(text, self.names)
        except Exception:  # the user's code can raise anything
            return None

    def like(self, *kinds: Any) -> list[str]:
        return [name for name, x in self.reach.items() if kind_of(x) in kinds]


def contents(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, dict):
        return [(f"[{key!r}]", item) for key, item in value.items()]
    if hasattr(value, "_fields"):
        return [(f".{name}", item) for name, item in value._asdict().items()]
    if isinstance(value, (list, tuple)):
        return [(f"[{i}]", value[i]) for i in (0, -1) if value]
    is_plain = isinstance(value, SimpleNamespace) or not (is_array(value) or isinstance(value, type(ast)))
    return [(f".{name}", item) for name, item in getattr(value, "__dict__", {}).items() if is_plain]


def kind_of(value: Any) -> tuple | str:
    """Its shape, or else its type. Values of one kind can stand in for one another."""
    has_shape = is_array(value) or isinstance(value, (int, float, np.number))
    return np.shape(value) if has_shape else type(value).__name__


def text(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def parsed(code: str, like: ast.AST) -> Any:
    """A statement that claims to stand where `like` does."""
    statement = ast.parse(code).body[0]
    for part in ast.walk(statement):
        ast.copy_location(part, like)
    return statement


def replaced(node: Any, old: ast.AST, new: ast.AST) -> Any:
    """A copy of a statement with one expression replaced. The statements inside it stay the same objects."""
    if isinstance(node, list):
        return [item if isinstance(item, ast.stmt) else replaced(item, old, new) for item in node]
    if node is old or not isinstance(node, ast.AST):
        return new if node is old else node
    return changed(node, **{name: replaced(value, old, new) for name, value in ast.iter_fields(node)})


def expressions(parent: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Every expression that a statement reads, with its parent."""
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, (ast.stmt, ast.JoinedStr)):
            is_slice = any(type(n) in (ast.Slice, ast.Starred) for n in [node, *getattr(node, "elts", [])])
            is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if is_read and not is_slice and node is not getattr(parent, "func", None):
                yield node, parent
            yield from expressions(node)


def swaps(items: list) -> Iterator[list]:
    for i, j in itertools.combinations(range(len(items)), 2):
        yield [*items[:i], items[j], *items[i + 1 : j], items[i], *items[j + 1 :]]


def by_syntax(node: Any) -> Iterator[tuple[str, Any]]:
    """(slip, new expression) for the changes that the kind of expression suggests."""
    match node:
        case ast.BinOp(left, symbol, right):
            for other in OPERATORS.get(type(symbol), []):
                is_sign = {type(symbol), other} == {ast.Add, ast.Sub}
                yield SIGN if is_sign else OPERATOR, changed(node, op=other())
            if isinstance(symbol, ast.Mult):
                yield OPERATOR, text(node).replace(" * ", " @ ")
            if isinstance(symbol, (ast.Sub, ast.Div, ast.MatMult)):
                yield SIGN if isinstance(symbol, ast.Sub) else ORDER, changed(node, left=right, right=left)
            if isinstance(symbol, ast.MatMult):
                a, b = text(left), text(right)
                yield from ((TRANSPOSE, new) for new in (f"{a}.T @ {b}.T", f"{b}.T @ {a}", f"{b} @ {a}.T"))
            yield from ((EXTRA, left), (EXTRA, right))
        case ast.UnaryOp(_, operand):
            yield SIGN, operand
        case ast.Compare(_, [_], _):
            for other in (ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq):
                yield OPERATOR, changed(node, ops=[other()])
        case ast.Constant(float(number)):
            numbers = 1 - number, -number, number + 1, number - 1, 2 * number, 0.9, 0.999, 1e-8
            yield from ((NUMBER, repr(other)) for other in numbers)
        case ast.Attribute(value, name):
            yield from [(TRANSPOSE, value)] * (name == "T")
            yield from ((OPERAND, changed(node, attr=other)) for other in confused_with(name))
        case ast.Subscript(value):
            yield EXTRA, value
            for items in swaps(getattr(node.slice, "elts", [])):
                yield AXIS, changed(node, slice=changed(node.slice, elts=items))
        case ast.Tuple(items) | ast.List(items) if len(items) <= 5:
            yield from ((ORDER, changed(node, elts=other)) for other in swaps(items))
        case ast.Dict(_, items):
            yield from ((ORDER, changed(node, values=other)) for other in swaps(items))
        case ast.Call(function, arguments):
            name = getattr(function, "attr", getattr(function, "id", ""))
            for word in confused_with(name):
                yield FUNCTION, changed(node, func=changed(function, attr=word, id=word))
            yield from ((ORDER, changed(node, args=other)) for other in swaps(arguments))
            yield from ((EXTRA, part) for part in [*arguments[:1], getattr(function, "value", None)] if part)
            for axis in AXES if name in ("sum", "mean", "norm", "max", "concatenate", "repeat") else ():
                yield AXIS, changed(node, keywords=parsed(f"f({axis})", node).value.keywords)


def confused_with(name: str) -> list[str]:
    return [other for group in CONFUSED if name in group for other in sorted(group - {name})]


def by_value(node: Any, parent: Any, scope: Scope, any_shape: bool) -> Iterator[tuple[str, str]]:
    """(slip, new expression) for the changes that depend on what the expression holds."""
    this, value = text(node), scope.value_of(text(node))
    if node is getattr(parent, "iter", None):
        yield from ((LOOP, f"list({this})[{cut}]") for cut in ("::-1", "1:", ":-1"))
    is_index = value is None and isinstance(parent, (ast.Subscript, ast.Slice))
    if is_index or isinstance(value, (int, np.integer)):
        slip = AXIS if isinstance(parent, ast.keyword) else NUMBER
        yield from ((slip, new) for new in (f"{this} + 1", f"{this} - 1"))
        yield from [(slip, f"-{this}")] * isinstance(node, ast.Constant)
    if isinstance(node, ast.Call):
        usual = {type(x) for x in getattr(scope.value_of(text(node.func)), "__defaults__", None) or ()}
        for name in (name for name, x in scope.names.items() if type(x) in usual - {type(None)}):
            yield ARGUMENT, text(changed(node, args=[*node.args, ast.Name(name)]))
    if is_path(node) or isinstance(node, ast.Constant) or this.startswith("(len("):
        is_free = value is None or (any_shape and is_array(value))
        others = list(scope.reach) if is_free else scope.like(kind_of(value))
        yield from ((OPERAND, name) for name in others if f"({name})" != this)
    if not (is_array(value) or isinstance(value, float)) or isinstance(node, ast.Constant):
        return
    yield from ((TRANSPOSE, f"{this}.T"), (AXIS, f"{this}[:, None]"), (COMPLEMENT, f"1 - {this}"))
    yield from ((COMPLEMENT, f"~{this}"), (FUNCTION, f"{this} ** 2"), (FUNCTION, f"{this} ** 0.5"))
    is_term = isinstance(getattr(parent, "op", None), (ast.Add, ast.Sub))
    if is_term or isinstance(parent, (ast.stmt, ast.Tuple, ast.List, ast.Dict, ast.Call)):
        yield from ((SIGN, f"-{this}"), (START, f"0 * {this}"), (AXIS, f"{this}.sum(axis=0)"))
        shape = np.shape(value)
        factors = ["2", *scope.like((), shape, shape[-1:], (*shape[:1], 1))]
        yield from ((FACTOR, f"{this} {symbol} {name}") for name in factors for symbol in "*/")
    if isinstance(parent, (ast.stmt, ast.Tuple, ast.Dict)):
        terms = scope.like(np.shape(value))
        yield from ((TERM, f"{this} {symbol} {name}") for name in terms for symbol in "+-")


def rewordings(node: Any, scope: Scope) -> Iterator[tuple[str, Any]]:
    """(slip, new statement) for the changes to what a statement stores, and how."""
    target: Any = getattr(node, "targets", [getattr(node, "target", None)])[0]
    for items in swaps(getattr(target, "elts", [])):
        yield ORDER, replaced(node, target, changed(target, elts=items))
    if not hasattr(node, "body"):
        yield EXTRA, "pass"
    if isinstance(node, ast.Expr) and is_array(lost := scope.value_of(text(node.value))):
        for name, symbol in itertools.product(scope.like(kind_of(lost)), ("=", "+=")):
            yield TARGET, f"{name} {symbol} {text(node.value)}"
    if not isinstance(node, (ast.Assign, ast.AugAssign)):
        return
    value, left = text(node.value), ast.unparse(target)
    if isinstance(node, ast.AugAssign):
        yield ALIAS, f"{left} = {text(ast.BinOp(target, node.op, node.value))}"
        yield ADDING, f"{left} = {value}"
        for other in (ast.Add, ast.Sub, ast.Mult, ast.Div):
            yield SIGN if other in (ast.Add, ast.Sub) else OPERATOR, changed(node, op=other())
    else:
        yield ALIAS, f"{left} = {value}.copy()"
        yield from ((ADDING, f"{left} += {value}"), (ADDING, f"{left} = {left} + {value}"))
    if isinstance(target, ast.Subscript):
        box, key = text(target.value), ast.unparse(target.slice)
        yield ADDING, f"{left} = {box}.get({key}, 0) + {value}"
        adder = "subtract" if isinstance(getattr(node, "op", None), ast.Sub) else "add"
        rows = f"np.s_[{key}]" if ":" in key else text(target.slice)
        yield REPEATS, f"np.{adder}.at({box}, {rows}, {value})"
    for name in (name for name, x in scope.variables.items() if is_array(x)):
        if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            yield NUMBER, replaced(node, target.slice, parsed(name, node).value)
        for old in getattr(target, "elts", [target]):
            if isinstance(old, ast.Name) and isinstance(node, ast.Assign):
                yield TARGET, replaced(node, old, changed(old, id=name))


def moves(node: Any, function: ast.FunctionDef) -> Iterator[Edits]:
    """Swap the statement with the next one, or move it into or out of a loop."""
    for outer in ast.walk(function):
        block = getattr(outer, "body", [])
        if isinstance(block, list) and node in block and not hasattr(node, "body"):
            before, after = block[: block.index(node)], block[block.index(node) + 1 :]
            if isinstance(outer, (ast.For, ast.While)):
                yield from ({node: [], outer: order} for order in ([outer, node], [node, outer]))
            if before and isinstance(before[-1], (ast.For, ast.While)):
                yield {node: [], before[-1].body[-1]: [before[-1].body[-1], node]}
            if after and not hasattr(after[0], "body"):
                yield {node: [], after[0]: [after[0], node]}


def repairs(statement: Any, function: Any, scope: Scope, any_shape: bool, many: bool) -> Iterator[tuple]:
    """(slip, the node that it changes, edits) for missing factors and terms, which are `many`, or else for the rest.

    With `any_shape`, a variable may be replaced by one of another shape.
    """
    if not many:
        yield from ((POSITION, statement, edits) for edits in moves(statement, function))
        for slip, new in rewordings(statement, scope):
            with suppress(SyntaxError):
                yield slip, statement, {statement: [parsed(new, statement) if isinstance(new, str) else new]}
    whole: Any = getattr(statement, "value", None)
    is_repeatable = whole and all(scope.value_of(text(whole)) is not None for _ in range(2))
    for old, parent in expressions(statement):
        for slip, new in [*by_syntax(old), *by_value(old, parent, scope, any_shape)]:
            if many == (slip in (FACTOR, TERM)):
                new = replaced(statement, old, parsed(new if isinstance(new, str) else text(new), old).value)
                if not is_repeatable or scope.value_of(text(new.value)) is not None:  # most fail at once
                    yield LOOP if isinstance(new, ast.For) else slip, old, {statement: [new]}
