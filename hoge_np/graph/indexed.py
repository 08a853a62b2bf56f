"""A Series, DataFrame or dict says which node each value belongs to, and must not be read by position."""

import warnings
from collections.abc import Mapping
from typing import Any

from scipy.sparse import issparse

from hoge_np.arrays import Array
from hoge_np.errors import HogeError


def is_indexed(values: Any) -> bool:
    return (isinstance(values, Mapping) and not issparse(values)) or hasattr(values, "iloc")


def keys_of(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Mapping) else values.index.tolist()


def counts_rows(keys: list[Any]) -> bool:
    """Is this the index that pandas gives when it is given none?"""
    return keys == list(range(len(keys)))


def ids_from_index(nodes: int, *given: Any) -> list[Any] | None:
    """For a graph that was given no ids: the first index that names every node, and not by its row number."""
    for keys in (keys_of(values) for values in given if hasattr(values, "iloc")):
        if len(set(keys)) == len(keys) == nodes and set(keys) != set(range(nodes)):
            return keys
    return None


def named_adjacency(frame: Any, ids: Any, *given: Any) -> tuple[Any, Any]:
    """A DataFrame with its rows and columns in one order, and the ids that it gives to what has an index."""
    keys = keys_of(frame)
    if len(set(keys)) < len(keys):
        return frame, ids
    if ids is None and any(is_indexed(values) and set(keys_of(values)) <= set(keys) for values in given):
        ids = keys
    order = list(ids) if ids is not None and not counts_rows(keys) and set(ids) == set(keys) else keys
    return frame.loc[order, order], ids


def in_row_order(values: Any, ids: Array, given_ids: Any, what: str) -> Any:
    """The values in the order of `ids`. Only labels may leave nodes out. Ids are compared as text."""
    if not is_indexed(values):
        return values
    keys, names = keys_of(values), list(map(str, ids.tolist()))
    place = {str(key): row for row, key in enumerate(keys)}
    shared = len(place.keys() & names)
    if not isinstance(values, Mapping) and len(keys) == len(names):
        if hasattr(given_ids, "iloc") and keys_of(given_ids) == keys:  # two columns of one frame
            return values
        if shared < len(names) and (counts_rows(keys) or given_ids is None and len(place) < len(keys)):
            return values
        # A frame that was sorted or shuffled keeps its old row numbers, which numbered nodes have too.
        row_numbers = values.index.name is None and set(keys) == set(range(len(keys)))
        if row_numbers and given_ids is not None and list(place) != names:
            warnings.warn(
                f"The {what} were matched to the ids by their index, which may only number the rows. If they are in "
                'the order of the ids already, pass them with .to_numpy(). If not, say so with .rename_axis("id").',
                stacklevel=3,
            )
    if len(place) < len(keys) or shared < (min(len(keys), len(names)) if what == "labels" else len(names)):
        strange = [*(name for name in names if name not in place), *keys][0]
        raise HogeError(
            f"The {what} are matched to nodes by their index, which must name each node once, such as {strange!r}. "
            f"It begins {keys[:3]}. To match them by position, pass a list or use .to_numpy()."
        )
    if hasattr(values, "columns") and what != "labels":
        return values.iloc[[place[name] for name in names]]
    listed = list(values.values()) if isinstance(values, Mapping) else values.to_numpy(object).tolist()
    return [listed[place[name]] if name in place else None for name in names]
