"""Small changes to one statement, each of which would undo one kind of slip."""

import ast
import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from hoge_np.exercises.locator.program import (
    Place,
    Slot,
    Statement,
    blocks_of,
    own_slots,
    parsed,
    written,
)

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
START = "a value that should be zero"
POSITION = "the line's position or indentation"
ALIAS = "an array that is changed in place while another name still needs it"
# These do something more to a value, which can be done where it is made or where it is used.
ADJUSTMENTS = {TRANSPOSE, SIGN, FACTOR, TERM, COMPLEMENT, FUNCTION, AXIS}

OPERATORS = {
    ast.Add: ("-", "*"),
    ast.Sub: ("+",),
    ast.Mult: ("/", "@", "+", "**"),
    ast.Div: ("*",),
    ast.MatMult: ("*",),
    ast.Pow: ("*",),
}
SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**"}
CONFUSED = [
    {"sum", "mean", "max"},
    {"zeros", "ones"},
    {"zeros_like", "ones_like"},
    {"hstack", "vstack"},
    {"maximum", "minimum"},
    {"repeat", "tile"},
    {"dot", "multiply", "outer"},
    {"sigmoid_backward", "tanh_backward"},
    {"indices", "indptr"},
    {"row", "col"},
]


class Repair(NamedTuple):
    statement: Statement
    place: Place
    slip: str
    slot: Slot
    new: str | list[ast.stmt]


def text(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def children(node: ast.AST) -> Iterator[Slot]:
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield Slot(node, field)
        elif isinstance(value, list):
            yield from (Slot(value, i) for i, item in enumerate(value) if isinstance(item, ast.AST))


def parts_of(slot: Slot) -> list[Slot]:
    """The separate values in an expression: the items of `a, {"W": b}`, or else the expression itself."""
    node = slot.get()
    items = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", None)
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", getattr(node.func, "attr", ""))
        items = node.args if name[:1].isupper() or name == "append" else None
    return [part for i in range(len(items)) for part in parts_of(Slot(items, i))] if items else [slot]


def place_of(statement: Statement, node: Any) -> Place:
    """The statement's lines or, in a long tuple or dict, just those of the item that holds the node."""
    for part in (part.get() for slot in own_slots(statement.node) for part in parts_of(slot)):
        if part is not getattr(statement.node, "value", None) and any(node is n for n in ast.walk(part)):
            return Place(statement.function, part.lineno, part.end_lineno)
    return statement.place


def expressions(statement: Statement) -> Iterator[tuple[Slot, Any]]:
    """Every expression that the statement reads, with its parent."""

    def below(slot: Slot, parent: Any) -> Iterator[tuple[Slot, Any]]:
        node = slot.get()
        is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_slice = any(isinstance(n, (ast.Slice, ast.Starred)) for n in [node, *getattr(node, "elts", [])])
        if is_read and not is_slice:
            yield slot, parent
        for child in children(node):
            yield from below(child, node)

    if isinstance(statement.node, ast.Assert) or ast.unparse(statement.node).startswith("print("):
        return
    for slot in own_slots(statement.node):
        yield from below(slot, statement.node)
    for target in written(statement.node) if not isinstance(statement.node, ast.Expr) else ():
        for child in children(target):
            yield from below(child, target)


def changed(node: Any, **fields: Any) -> Any:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def swaps(items: list) -> Iterator[list]:
    for j in range(len(items)):
        for i in range(j):
            yield [*items[:i], items[j], *items[i + 1 : j], items[i], *items[j + 1 :]]


def rewritings(node: Any, parent: Any, is_loop: bool) -> Iterator[tuple[str, str]]:
    """(slip, new text) for the changes that need no knowledge of the variables."""
    called = ast.unparse(parent.func).rpartition(".")[2] if isinstance(parent, ast.Call) else ""
    if called and parent.func is node:
        yield from (
            (FUNCTION, text(node).replace(f"{called})", f"{name})")) for name in confused_with(called)
        )
    else:
        yield from rewritings_around(node, parent, called, is_loop)
        yield from rewritings_inside(node, parent)


def confused_with(name: str) -> list[str]:
    return [other for group in CONFUSED if name in group for other in sorted(group - {name})]


def rewritings_around(node: Any, parent: Any, called: str, is_loop: bool) -> Iterator[tuple[str, str]]:
    """Those that the expression's surroundings suggest. `called` is the function that it is passed to."""
    this = text(node)
    if is_loop:
        yield from ((LOOP, f"list({this})[{cut}]") for cut in ("::-1", "1:", ":-1"))
    if isinstance(node, ast.Attribute) and node.attr == "T":
        yield TRANSPOSE, text(node.value)
    elif called in ("dot", "matmul") or isinstance(getattr(parent, "op", None), ast.MatMult):
        yield TRANSPOSE, f"{this}.T"
    elif isinstance(parent, (ast.stmt, ast.Tuple, ast.List, ast.Dict)) and not is_loop:
        yield from ((TRANSPOSE, f"{this}.T"), (SIGN, f"-{this}"), (ALIAS, f"{this}.copy()"))
        yield START, f"0 * {this}"
        yield from ((AXIS, f"{this}{how}") for how in (".sum(axis=0)", "[:, None]", ".ravel()"))
    elif isinstance(parent, ast.BinOp) and not isinstance(node, ast.Constant):
        yield AXIS, f"{this}[:, None]"
    if called == "range" or isinstance(parent, ast.Slice):
        yield from ((LOOP if called else NUMBER, f"{this} {step}") for step in ("+ 1", "- 1"))


def rewritings_inside(node: Any, parent: Any) -> Iterator[tuple[str, str]]:
    """Those that the kind of expression suggests."""
    if isinstance(node, ast.BinOp) and type(node.op) in SYMBOLS:
        left, right, symbol = text(node.left), text(node.right), SYMBOLS[type(node.op)]
        for other in OPERATORS[type(node.op)]:
            yield SIGN if {symbol, other} == {"+", "-"} else OPERATOR, f"{left} {other} {right}"
        if symbol in "-/@":
            yield SIGN if symbol == "-" else ORDER, f"{right} {symbol} {left}"
        if symbol == "@":
            yield from (
                (TRANSPOSE, f"{left}.T @ {right}.T"),
                (ORDER, f"{right}.T @ {left}"),
                (ORDER, f"{right} @ {left}.T"),
            )
        yield from ((EXTRA, left), (EXTRA, right))
    elif isinstance(node, ast.UnaryOp):
        yield SIGN, text(node.operand)
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        for symbol in ("<", "<=", ">", ">=", "==", "!="):
            yield OPERATOR, f"{text(node.left)} {symbol} {text(node.comparators[0])}"
    elif isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        numbers = [node.value + 1, node.value - 1, -node.value]
        if isinstance(node.value, float):
            numbers += [1 - node.value, 2 * node.value, 0.9, 0.999, 1e-8]
        yield from ((AXIS if isinstance(parent, ast.keyword) else NUMBER, f"({n!r})") for n in numbers)
    elif isinstance(node, ast.Subscript):
        yield EXTRA, text(node.value)
        if isinstance(node.slice, ast.Tuple):
            for items in swaps(node.slice.elts):
                yield AXIS, text(changed(node, slice=changed(node.slice, elts=items)))
    elif isinstance(node, (ast.Tuple, ast.List)) and len(node.elts) <= 5:
        yield from ((ORDER, text(changed(node, elts=items))) for items in swaps(node.elts))
    elif isinstance(node, ast.Dict):
        yield from ((ORDER, text(changed(node, values=items))) for items in swaps(node.values))
    elif isinstance(node, ast.IfExp):
        yield ORDER, text(changed(node, body=node.orelse, orelse=node.body))
    elif isinstance(node, ast.Attribute):
        yield from ((OPERAND, text(changed(node, attr=name))) for name in confused_with(node.attr))
    elif isinstance(node, ast.Call):
        yield from ((ORDER, text(changed(node, args=items))) for items in swaps(node.args))
        yield from ((EXTRA, text(n)) for n in [*node.args[:1], getattr(node.func, "value", None)] if n)
        if ast.unparse(node.func).endswith(("sum", "mean", "norm", "max", "concatenate", "repeat")):
            for axis in ("axis=0", "axis=1", "axis=1, keepdims=True", "axis=(0, 2)", "axis=None"):
                yield AXIS, text(changed(node, keywords=parsed(f"f({axis})", node).keywords))


def statement_rewritings(statement: Statement) -> Iterator[tuple[str, int, list[ast.stmt]]]:
    """(slip, how many statements it replaces, the new ones)."""
    node, block = statement.node, statement.block
    following = block[block.index(node) + 1 :][:1]
    if isinstance(node, ast.AugAssign):
        yield ADDING, 1, [ast.copy_location(ast.Assign([node.target], node.value), node)]
        for operator in (ast.Add, ast.Sub, ast.Mult, ast.Div):
            yield SIGN if operator in (ast.Add, ast.Sub) else OPERATOR, 1, [changed(node, op=operator())]
        whole = ast.unparse(ast.BinOp(node.target, node.op, node.value))
        yield ALIAS, 1, [parsed(f"{ast.unparse(node.target)} = {whole}", node, "exec")]
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], (ast.Name, ast.Subscript)):
        yield ADDING, 1, [ast.copy_location(ast.AugAssign(node.targets[0], ast.Add(), node.value), node)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.BinOp):
        with suppress(SyntaxError):
            yield TARGET, 1, [parsed(f"{text(node.value.left)} = {text(node.value)}", node, "exec")]
    for target in written(node):
        for items in swaps(target.elts) if isinstance(target, ast.Tuple) else ():
            new = changed(target, elts=items)
            yield ORDER, 1, [changed(node, target=new, targets=[new])]
    if not blocks_of(node):
        yield EXTRA, 1, [ast.copy_location(ast.Pass(), node)]
        if following and not blocks_of(following[0]):
            yield POSITION, 2, [following[0], node]


def small_repairs(statement: Statement) -> Iterator[Repair]:
    node, block = statement.node, statement.block
    for slot, parent in expressions(statement):
        is_loop = slot.key == "iter"
        for slip, new in rewritings(slot.get(), parent, is_loop):
            slip = LOOP if isinstance(node, ast.For) and slip in (EXTRA, NUMBER, SIGN) else slip
            yield Repair(statement, place_of(statement, slot.get()), slip, slot, new)
    index = block.index(node)
    for slip, count, nodes in statement_rewritings(statement):
        place = (
            statement.place._replace(last=block[index + 1].end_lineno or 0) if count > 1 else statement.place
        )
        yield Repair(statement, place, slip, Slot(block, slice(index, index + count)), nodes)
    if isinstance(node, (ast.For, ast.While)):
        yield from moves(statement, index)


def moves(loop: Statement, index: int) -> Iterator[Repair]:
    """Move a statement into or out of the loop. The first of a loop's body is our own guard."""
    node, block, body = loop.node, loop.block, loop.node.body
    options = [(body[-1], 1, [changed(node, body=body[:-1]), body[-1]])]
    options += [(s, 1, [s, changed(node, body=[t for t in body if t is not s])]) for s in body[1:]]
    options += [(s, 2, [changed(node, body=[*body, s])]) for s in block[index + 1 : index + 2]]
    for moved, count, new in options:
        place = Place(loop.function, moved.lineno, moved.end_lineno)
        yield Repair(loop, place, POSITION, Slot(block, slice(index, index + count)), new)
