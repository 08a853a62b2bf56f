"""A Series, DataFrame or dict says which node each value belongs to, and must not be read by position.

The exception is an index of whole numbers that has no name. pandas may have made it up, and it stays on the rows
when a frame is sorted, filtered or joined. `in_node_order` decides, for `Graph` and for `load`.
"""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import Any

from scipy.sparse import issparse

from hoge_np.arrays import Array
from hoge_np.errors import HogeError


def in_node_order(values: Any, what: str, names: list[str], unnamed: bool) -> bool:
    """Whether row i is node i. `names` are the nodes in order, and come from `row_names` if the graph is `unnamed`."""
    keys = keys_of(values)
    if not is_pandas(values) or len(keys) != len(names):
        return False
    if keys == names:
        if not (unnamed and numbers_from_one(keys, len(keys)) and keys != row_numbers(len(keys), first=1)):
            return True
    elif not may_number_rows(values) or set(keys) == set(names) != set(row_numbers(len(keys))):
        return False
    elif set(keys) != set(names):
        partly_ids = not set(names).isdisjoint(keys) and values.index.is_unique
        if counts_rows(values) or not (partly_ids or set(keys) == set(row_numbers(len(keys)))):
            return True
    raise HogeError(
        f"The index of the {what} may only number the rows, and matching by it gives another graph than matching in "
        'order. If it holds ids, say so with .rename_axis("id"). If it gives the order of the nodes, call '
        ".sort_index(). If the rows are in that order already, pass them with .to_numpy()."
    )


def row_names(nodes: int, *given: Any) -> list[str]:
    """For a graph that has no ids: the first index that has a row for each node, and not merely its number."""
    for values in filter(is_pandas, given):
        if len(values) == nodes and set(keys_of(values)) != set(row_numbers(nodes)):
            return keys_of(values)
    return row_numbers(nodes)


def in_row_order(values: Any, what: str, names: list[str], unnamed: bool, ids: Any) -> Any:
    """The values in the order of `names`. Only labels may leave nodes out. `ids` are as the caller gave them."""
    keys = keys_of(values)
    if is_pandas(values) and is_pandas(ids) and keys_of(ids) == keys:  # two columns of one frame
        return values
    if in_node_order(values, what, names, unnamed):
        return values
    place = {key: row for row, key in enumerate(keys)}
    needed = min(len(keys), len(names)) if what == "labels" else len(names)
    if len(place) < len(keys) or len(place.keys() & names) < needed:
        strange = next((name for name in names if name not in place), keys[0])
        raise HogeError(
            f"The {what} are matched to nodes by their index, which must name each node once, such as {strange!r}. "
            f"It begins {keys[:3]}. To match them by position, pass a list or use .to_numpy()."
        )
    if hasattr(values, "columns") and what != "labels":
        return values.iloc[[place[name] for name in names]]
    listed = list(values.values()) if isinstance(values, Mapping) else values.to_numpy(object).tolist()
    return [listed[place[name]] if name in place else None for name in names]


def aligned(adjacency: Any, ids: Any, own_ids: Array, features: Any, labels: Any) -> tuple[Any, Any]:
    """The features and the labels, with a row for each of the graph's `own_ids`. The caller gave `ids`."""
    given = {"features": features, "labels": labels}
    indexed = {what: values for what, values in given.items() if is_indexed(values)}
    unnamed = ids is None
    names = row_names(len(own_ids), features, labels) if unnamed else as_keys(own_ids.tolist())
    may_be_ids = any(map(may_number_rows, indexed.values()))
    if unnamed and names_nodes(adjacency) and (may_be_ids or not counts_rows(adjacency)):
        names, unnamed = keys_of(adjacency), False
    for what, values in indexed.items():
        given[what] = in_row_order(values, what, names, unnamed, ids)
    check_id_column(given["features"], names)
    return given["features"], given["labels"]


def check_id_column(features: Any, names: list[str]) -> None:
    for column, values in features.items() if hasattr(features, "columns") else ():
        if str(column).lower() == "id" and (keys := as_keys(values)) != names and set(keys) == set(names):
            raise HogeError(
                f"The features' column {column!r} holds the nodes in another order. To match the rows by it, call "
                f".set_index({column!r}). If it is a feature, pass the frame with .to_numpy()."
            )


def names_nodes(adjacency: Any) -> bool:
    """Whether this is a DataFrame with the same names, once each, along both sides."""
    if not (is_pandas(adjacency) and adjacency.ndim == 2):
        return False
    return adjacency.index.is_unique and set(adjacency.index) == set(adjacency.columns)


def in_one_order(adjacency: Any, ids: Any) -> Any:
    """The frame with its columns in the order of its rows, and both in the order of `ids` if it has those."""
    by_ids = ids is not None and not counts_rows(adjacency) and set(ids) == set(adjacency.index)
    order = list(ids if by_ids else adjacency.index)
    return adjacency.loc[order, order]


def distinct_columns(columns: Iterable[Any]) -> list[str]:
    """Frames that were joined side by side may repeat a name. Then x, x become x, x.1, as pandas would read them."""
    names: dict[str, None] = {}
    for name in map(str, columns):
        spellings = chain([name], (f"{name}.{n}" for n in count(1)))
        names[next(spelling for spelling in spellings if spelling not in names)] = None
    return list(names)


def is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def is_indexed(values: Any) -> bool:
    return is_pandas(values) or (isinstance(values, Mapping) and not issparse(values))


def keys_of(values: Any) -> list[str]:
    return as_keys(values if isinstance(values, Mapping) else values.index.tolist())


def as_keys(ids: Iterable[Any]) -> list[str]:
    """Ids are compared as text. One gap turns pandas' whole numbers into floats, so 1.0 is 1."""
    return [str(int(key) if isinstance(key, float) and key.is_integer() else key) for key in ids]


def row_numbers(rows: int, first: int = 0) -> list[str]:
    return list(map(str, range(first, first + rows)))


def numbers_from_one(keys: list[str], nodes: int) -> bool:
    """Whether the keys are 1 to `nodes`, in any order."""
    return set(keys) == set(row_numbers(nodes, first=1))


def may_number_rows(values: Any) -> bool:
    return is_pandas(values) and values.index.name is None and values.index.dtype.kind in "iu"


def counts_rows(values: Any) -> bool:
    """Is its index the one that pandas gives when it is given none?"""
    return may_number_rows(values) and keys_of(values) == row_numbers(len(values))
