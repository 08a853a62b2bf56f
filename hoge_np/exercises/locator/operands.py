"""Repairs that bring in another variable, and so need to know which there are and what shapes they have."""

import ast
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from hoge_np.exercises.locator.program import Slot, Statement, fresh, own_slots, written
from hoge_np.exercises.locator.repairs import (
    COMPLEMENT,
    FACTOR,
    FUNCTION,
    NUMBER,
    OPERAND,
    TARGET,
    TERM,
    Repair,
    changed,
    expressions,
    parts_of,
    place_of,
    text,
)
from hoge_np.exercises.locator.values import signature


def in_reach(scope: dict[str, Any]) -> dict[str, Any]:
    """The variables, and what lies inside them, by the shortest expression that reaches each."""
    found = {name: value for name, value in scope.items() if not callable(value)}
    seen, layer = {id(value) for value in found.values()}, dict(found)
    for depth in range(3):
        inner: dict[str, Any] = {}
        for name, value in layer.items():
            if hasattr(value, "_fields") or isinstance(value, SimpleNamespace):
                fields = vars(value) if isinstance(value, SimpleNamespace) else value._asdict()
                inner |= {f"{name}.{field}": item for field, item in fields.items()}
            elif isinstance(value, dict):
                inner |= {f"{name}[{key!r}]": item for key, item in value.items()}
            elif isinstance(value, (list, tuple)) and value and not depth:
                inner |= {f"{name}[{i}]": value[i] for i in (0, -1)}
        layer = {}
        for name, value in inner.items():
            if not callable(value) and (id(value) not in seen or isinstance(value, int)):
                seen.add(id(value))
                layer[name] = value
        found |= layer
    return found


def is_path(node: Any) -> bool:
    """`x`, `cache.x` or `params["W"]`."""
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, (ast.Constant, ast.Name)) and is_path(node.value)
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and is_path(node.value))


class Scope:
    """What a statement could have used when it first ran."""

    def __init__(self, variables: dict[str, Any], namespace: dict[str, Any]) -> None:
        self.namespace, self.variables = namespace, variables
        self.signatures = {name: signature(value) for name, value in in_reach(variables).items()}
        arrays = [name for name, value in variables.items() if isinstance(value, np.ndarray) and value.ndim]
        sizes = {
            size: f"{name}.shape[{i}]" for name in arrays for i, size in enumerate(variables[name].shape)
        }
        self.signatures |= dict.fromkeys(sizes.values(), ())

    def signature_of(self, node: ast.expr) -> Any:
        """None if it cannot be worked out, and "code" for a function or module."""
        variables = self.variables if is_path(node) else fresh(self.variables)
        try:
            value = eval(text(node), self.namespace | variables)
        except Exception:  # the student's code can raise anything
            return None
        return "code" if callable(value) or signature(value) == "module" else signature(value)

    def like(self, wanted: Any) -> list[str]:
        return [name for name, found in self.signatures.items() if found == wanted]

    def numeric(self) -> list[str]:
        return [name for name, found in self.signatures.items() if is_shape(found)]


def is_shape(found: Any) -> bool:
    return isinstance(found, tuple) and "tuple" not in found


def operand_repairs(statement: Statement, scope: Scope, any_shape: bool) -> Iterator[Repair]:
    """Another variable in the place of one, of the same shape unless `any_shape`."""
    for slot, _ in expressions(statement):
        old = slot.get()
        is_size = isinstance(old, ast.Call) and ast.unparse(old.func) == "len"
        is_number = isinstance(old, ast.Constant) and type(old.value) in (int, float)
        if not (is_path(old) or is_size or is_number) or (found := scope.signature_of(old)) == "code":
            continue
        others = scope.like(found)
        if found is None or (any_shape and is_shape(found) and not is_number):
            others = list(scope.signatures) if found is None else scope.numeric()
        options = [(OPERAND, name) for name in others if name != ast.unparse(old)]
        if is_shape(found) and not is_number:
            options += [
                (COMPLEMENT, f"1 - {text(old)}"),
                (COMPLEMENT, f"~{text(old)}"),
                (FUNCTION, f"{text(old)} ** 2"),
                (FUNCTION, f"{text(old)} ** 0.5"),
            ]
        yield from (Repair(statement, place_of(statement, old), slip, slot, new) for slip, new in options)
    if isinstance(statement.node, (ast.Assign, ast.AugAssign)):
        yield from target_repairs(statement, scope)


def target_repairs(statement: Statement, scope: Scope) -> Iterator[Repair]:
    """Store the value in another variable, or in other rows."""
    node, index = statement.node, statement.block.index(statement.node)
    target: Any = written(node)[0]
    if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
        for name in scope.numeric():
            yield Repair(statement, statement.place, NUMBER, Slot(target, "slice"), name)
    slot, items = Slot(statement.block, slice(index, index + 1)), getattr(target, "elts", [target])
    arrays = [name for name in scope.variables if is_shape(scope.signatures.get(name))]
    for old in (item for item in items if isinstance(item, ast.Name)):
        for name in (name for name in arrays if name != old.id):
            new = changed(old, id=name)
            if old is not target:
                new = changed(target, elts=[new if item is old else item for item in items])
            yield Repair(statement, statement.place, TARGET, slot, [changed(node, target=new, targets=[new])])


def missing_repairs(statement: Statement, scope: Scope) -> Iterator[Repair]:
    """One more factor or term."""
    wholes = [part.get() for slot in own_slots(statement.node) for part in parts_of(slot)]
    for slot, parent in expressions(statement):
        old = slot.get()
        is_whole = any(old is whole for whole in wholes)
        is_term = isinstance(getattr(parent, "op", None), (ast.Add, ast.Sub)) and not isinstance(
            old, ast.Constant
        )
        if not (is_whole or is_term) or not is_shape(shape := scope.signature_of(old)):
            continue
        fitting = [(), shape, shape[-1:], (*shape[:1], 1)]
        options = [(FACTOR, f"{text(old)} * {n}") for n in (2, 0.5)]
        for name, found in scope.signatures.items():
            if found in fitting:
                options += [(FACTOR, f"{text(old)} {symbol} {name}") for symbol in "*/"]
            if found == shape and is_whole:
                options += [(TERM, f"{text(old)} {symbol} {name}") for symbol in "+-"]
        yield from (Repair(statement, place_of(statement, old), slip, slot, new) for slip, new in options)
