"""How an answer's results are packed. A layout is a label, or a dict or tuple of layouts.

A right answer is accepted in any reasonable packing: lists or stacked arrays for tuples, a dict under the
starter's own names, or everything in one flat tuple.
"""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from hoge_np.arrays import Array, dense
from hoge_np.exercises.report import Unusable
from hoge_np.gradcheck.packing import leaves, rebuilt


def labels_of(layout: Any) -> list[str]:
    return list(leaves((), layout).values())


def sketch(layout: Any) -> str:
    """The layout as the student would write it after `return`."""
    if isinstance(layout, str):
        return layout
    if isinstance(layout, Mapping):
        return "{" + ", ".join(f"{key!r}: {sketch(part)}" for key, part in layout.items()) + "}"
    return type(layout).__name__.removeprefix("tuple") + "(" + ", ".join(map(sketch, layout)) + ")"


def unpack(returned: Any, returns: tuple) -> dict[str, Any]:
    """What an answer returned, by label."""
    if len(returns) > 1:
        return matched(returned, returns)
    is_wrapped = isinstance(returned, (tuple, list)) and len(returned) == 1
    return matched(returned[0] if is_wrapped else returned, returns[0])


def repack(results: Mapping[str, Any], returns: tuple) -> Any:
    """The reverse of `unpack`: the results, packed just as the library packs them."""
    return rebuilt((), returns, {path: results[label] for path, label in leaves((), returns).items()})


def as_array(value: Any) -> Array | None:
    try:
        return None if value is None else np.array(dense(value), np.float64)
    except (TypeError, ValueError):
        return None


def matched(value: Any, layout: Any) -> dict[str, Any]:
    named, labels = by_name(value) or {}, labels_of(layout)
    if isinstance(layout, str):
        return {layout: next(iter(named.values())) if len(named) == 1 else value}
    if all(look_up(named, label) is not None for label in labels):
        return {label: look_up(named, label) for label in labels}
    parts = by_name(layout) or dict(enumerate(layout))
    items = in_order(value, parts, is_dict=isinstance(layout, Mapping))
    if len(items) == len(parts):
        pairs = zip(items, parts.values(), strict=True)
        return {label: x for item, part in pairs for label, x in matched(item, part).items()}
    if len(items) != len(labels):
        raise Unusable("return", f"Expected {len(parts)} results, {sketch(layout)}, but got {len(items)}.")
    return dict(zip(labels, items, strict=True))


def in_order(value: Any, parts: Mapping, is_dict: bool) -> list:
    """What the value holds. Where a dict is asked for, some of its keys may be left out."""
    if value is None:
        return [None] * len(parts)
    if (named := by_name(value)) is not None:
        items = [look_up(named, key, part) for key, part in parts.items()]
        missing = sum(item is None for item in items)
        if not missing or (is_dict and len(named) + missing == len(parts)):
            return items
        if not isinstance(value, tuple):
            wanted = list(parts) if is_dict else labels_of(parts)
            raise Unusable("return", f"Expected exactly the keys {wanted}, but got {list(named)[:8]}.")
    is_stack = isinstance(value, np.ndarray) and (value.ndim == 3 or value.dtype == object)
    return list(value) if isinstance(value, (tuple, list)) or (is_stack and value.ndim) else [value]


def by_name(value: Any) -> Mapping | None:
    if isinstance(value, SimpleNamespace) or hasattr(value, "__dataclass_fields__"):
        return vars(value)
    return value._asdict() if hasattr(value, "_fields") else value if isinstance(value, Mapping) else None


def look_up(named: Mapping, *names: Any) -> Any:
    """The value under any of the names, with or without `d_`, and with or without a prime."""

    def plain(name: Any) -> str:
        return str(name).removeprefix("d_").rstrip("'")

    wanted = {plain(name) for name in names if isinstance(name, (str, int))}
    exact = [named[name] for name in names if isinstance(name, (str, int)) and name in named]
    return next(iter(exact + [item for key, item in named.items() if plain(key) in wanted]), None)
