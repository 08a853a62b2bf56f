"""Asking a model for its settings, and for what it can do beyond the least. `hoge_np.models.Model` lists that.

Its settings, or fields, are the arguments of its class, read back from the attributes of the same names.
"""

import dataclasses
import inspect
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.graph import Graph
from hoge_np.graph.adjacency import compact


def field_defaults(kind: type) -> dict[str, Any]:
    """Each argument of the class, with its default, or with None if it has none."""
    defaults = {
        name: None if argument.default is argument.empty else argument.default
        for name, argument in inspect.signature(kind).parameters.items()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    }
    for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
        if field.name in defaults and callable(field.default_factory):
            defaults[field.name] = field.default_factory()
    return defaults


def all_fields(model: Any) -> dict[str, Any]:
    return {name: getattr(model, name) for name in field_defaults(type(model)) if hasattr(model, name)}


def model_fields(model: Any) -> dict[str, Any]:
    """The settings, with tuples and arrays as lists. Backward passes are code, and are left out."""
    return {name: plain(value) for name, value in all_fields(model).items() if not callable(value)}


def with_fields(model: Any, **changes: Any) -> Any:
    """A copy of the model with some settings changed, or the model itself if there are none."""
    if not changes:
        return model
    if dataclasses.is_dataclass(type(model)):
        return dataclasses.replace(model, **changes)
    return type(model)(**all_fields(model) | changes)


def plain(value: Any) -> Any:
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value


def as_tuples(value: Any) -> Any:
    return tuple(as_tuples(item) for item in value) if isinstance(value, list) else value


def has_input_gradient(model: Any) -> bool:
    """An inherited one does not count if a subclass has replaced the passes that it was derived for."""
    for owner in (model, *type(model).__mro__):
        own = getattr(owner, "__dict__", {})
        if own.keys() & {"input_gradient", "forward", "backward", "gradients"}:
            return bool(own.get("input_gradient"))
    return False


def reads_labels(model: Any) -> bool:
    return bool(getattr(model, "reads_labels", False))


def is_penalised(model: Any, weight: str) -> bool:
    return not (hasattr(model, "unpenalised") and model.unpenalised(weight))


def operator_of(model: Any, graph: Graph) -> Any:
    """What each of the model's blocks is cut from: Â, unless the model makes something else of the graph."""
    if not hasattr(model, "operator"):
        return graph.a_hat
    operator = model.operator(graph)
    return compact(operator, np.float32) if issparse(operator) else operator
