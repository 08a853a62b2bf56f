"""Were the right two columns of a table taken for the ends of the edges?"""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from hoge_np.data.parts import EdgeColumns, Edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import as_float, is_number, names_in
from hoge_np.data.tables.edges import WEIGHTS, word
from hoge_np.data.tables.table import Table
from hoge_np.data.words import counted, some
from hoge_np.errors import HogeError

LISTS = "If each row is a node and its neighbours, use --format adjacency-list."
NAME_THE_ENDS = f"{LISTS} If each is one edge, name its ends with --source-column and --target-column."
TIME = re.compile(r"t|time_?stamp|time_?step|day|year|wave|(.+_)?(time|date)")
HANDFUL, ZEROS = 10, ("", "0", "0.0")


def check_columns(edges: Edges, columns: EdgeColumns, reading: Reading) -> None:
    """Stop if the ends of the edges seem to be other columns than those that were read."""
    table = columns.table
    if not columns.sure and (doubt := doubt_about_ends(columns, set(edges.ids), reading)):
        raise HogeError(
            f"Which columns of {table.origin} hold the edges? {table.place(0).capitalize()} is "
            f"{some([cells[0] for cells in table.columns])}, and {doubt}"
        )
    check_broken_ids(edges, columns)
    check_lists_as_ids(edges, columns)


def check_broken_ids(edges: Edges, columns: EdgeColumns) -> None:
    place = next((place for place, node in enumerate(edges.ids) if not node or "\n" in node), None)
    if place is None:
        return
    row = int((edges.pairs == place).any(axis=1).argmax())
    where = f"{columns.table.origin}, {columns.table.place(row)}"
    if edges.ids[place]:
        raise HogeError(f"{where}: an id runs over several lines. Look for a stray quotation mark.")
    advice = "List a lone node in --nodes or --labels." if columns.sure and columns.others else LISTS
    raise HogeError(f"{where}: an edge needs both a source and a target. Mend or delete the row. {advice}")


def check_lists_as_ids(edges: Edges, columns: EdgeColumns) -> None:
    table, source, target, *_ = columns
    lists = [node for node in edges.ids[-1000:] if len(names_in(node)) > 1]
    if 4 * len(lists) > len(edges.ids[-1000:]):
        ids = set(edges.ids)
        one_sided = table.columns[target][0].startswith("[") and not table.columns[source][0].startswith("[")
        if one_sided or 2 * sum(ids.issuperset(names_in(node)) for node in lists) > len(lists):
            raise HogeError(f"{table.origin}: the id {lists[0][:40]!r} is a list of other ids. {LISTS}")


def doubt_about_ends(columns: EdgeColumns, ids: set[str], reading: Reading) -> str:
    """Why the first two columns may not be the ends, and what to do. Empty if nothing speaks against them."""
    table, source, target, others, _ = columns
    if not others and not table.shifted:
        return ""
    if doubt := another_layout(columns, ids):
        return doubt
    too_many = f"its rows seem to name more nodes than two, or fewer. {NAME_THE_ENDS}"
    sources, targets = set(table.columns[source]), set(table.columns[target])
    neighbours = "" in targets or any(holds_neighbours(columns, i, ids, reading) for i in others[:HANDFUL])
    if neighbours and 4 * overlap(sources, targets)[0] > len(targets):
        return too_many  # a time or a relation would share nothing with the other end
    doubt = better_ends(columns, sources, targets) or unlike_nodes(columns, sources, targets)
    return doubt or (too_many if neighbours else "")


def another_layout(columns: EdgeColumns, ids: set[str]) -> str:
    """The table may be an edge list on its side, or a matrix."""
    table, _, target, others, _ = columns
    rows, unnamed = len(table.places), not table.has_header or is_number(table.names[-1])
    if rows <= 3 and len(others) > (2 if rows == 2 else HANDFUL) and unnamed:
        return "there is hardly any other. If the rows are the sources and the targets, save their transpose."
    mostly_empty = (2 * sum(map(table.columns[i].count, ZEROS)) >= rows for i in [target, *others[:1]])
    if rows > 2 and (ids <= {*ZEROS, "1", "1.0"} or (len(others) > 1 and all(mostly_empty))):
        return f"its cells are mostly 0, 1 or empty. For an adjacency matrix, use --format matrix. {NAME_THE_ENDS}"
    return ""


def better_ends(columns: EdgeColumns, sources: set[str], targets: set[str]) -> str:
    """Two other columns may have more in common than the two that were read."""
    table, source, target, others, _ = columns
    counter = is_counter(table.columns[source])
    first, second = likeliest_ends(columns)
    ours, our_share = overlap(sources, targets)
    shared, share = overlap(set(table.columns[first]), set(table.columns[second]))
    # "From" and "to" after two columns of nodes may be dates, and dates have much in common too.
    margin = 1 if counter and first == target else 2  # row numbers look much like ids
    better = share > margin * our_share or (first < target and shared > 2 * ours)
    enough = share >= 0.3 and shared > (2 if all(map(is_number, targets)) else 1)
    if better and enough and not are_measures(columns, first, second, counter):
        names = f"{table.names[first]!r} and {table.names[second]!r}"
        flags = flags_for_ends(table, first, second)
        return f"{names} have the most values in common. If they are the ends, use {flags}. {LISTS}"
    if not ours and is_relation(columns):
        return (
            f"{table.names[target]!r} has only {counted(len(targets), 'value')}, as a relation would. If it is one, "
            f"use {flags_for_ends(table, source, others[0])}. If not, give it to --target-column."
        )
    return ""


def unlike_nodes(columns: EdgeColumns, sources: set[str], targets: set[str]) -> str:
    """The two that were read may not look like ends, whatever the others do."""
    table, source, target, others, _ = columns
    if TIME.fullmatch(word(table.names[source])):
        return f"{table.names[source]!r} is a time. {NAME_THE_ENDS}"
    if equal_rows(table.columns[source], table.columns[target]) > 0.9 * len(table.places) > 2:
        return f"nearly every row would join a node to itself. {NAME_THE_ENDS}"
    if len(others) > 2 and not table.has_header:
        flags = flags_for_ends(table, *likeliest_ends(columns))
        return f"there is no header. Name the ends, as in {flags}. {LISTS} For a matrix, use --format matrix."
    for end, values in (target, targets), (source, sources):
        fractions = all(map(is_number, values)) and not all(as_float(cell).is_integer() for cell in values)
        # 1.1 and 1.2 may be names, if both ends use them.
        if fractions and (overlap(sources, targets)[1] < 0.3 or "0" in values or "0.0" in values):
            return f"{table.names[end]!r} holds fractions. For a matrix, use --format matrix. {NAME_THE_ENDS}"
    return ""


def flags_for_ends(table: Table, source: int, target: int) -> str:
    return f"--source-column {table.word_for(source)} --target-column {table.word_for(target)}"


def is_relation(columns: EdgeColumns) -> bool:
    """Whether the second column is the middle of a triple: a few words, before a column of many names."""
    table, _, target, others, _ = columns
    middle, after = set(table.columns[target]), set(table.columns[others[0]] if others else ())
    few = len(middle) <= (1 if table.has_header else HANDFUL) and len(after) >= 4 * len(middle)
    return few and not any(map(is_number, middle)) and 2 * sum(x[:1].isalpha() for x in after) > len(after)


def are_measures(columns: EdgeColumns, first: int, second: int, counter: bool) -> bool:
    """Whether two columns share values only as small counts and scores do. A `counter` source numbers the rows."""
    table, source, target, *_ = columns
    one, other = table.columns[first], table.columns[second]
    if second < target or not all(map(is_number, set(other))):
        return False
    between = table.columns[target]
    if (
        first > source
    ):  # two small numbers are often equal by chance, and an edge seldom joins a node to itself
        loops = equal_rows(one, other)
        return 10 * loops > len(one) or (counter and loops > equal_rows(table.columns[source], between))
    # Between a source and its target may stand a relation, which has few values, or the source's own name.
    many = len(set(between)) >= max(HANDFUL, len(set(other)))
    varied = len(set(zip(one, between, strict=True))) > len(set(one))
    return first == source and many and varied and not TIME.fullmatch(word(table.names[target]))


def is_counter(cells: Sequence[str]) -> bool:
    """Whether the column numbers the rows, from 0 or from 1."""
    return cells[0] in ("0", "1") and all(cell == str(n) for n, cell in enumerate(cells, int(cells[0])))


def equal_rows(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(a == b != "" for a, b in zip(one, other, strict=True))


def holds_neighbours(columns: EdgeColumns, column: int, ids: set[str], reading: Reading) -> bool:
    """Whether an unused column is full of node ids."""
    table = columns.table
    cells, sources = table.columns[column], table.columns[columns.source]
    weights = table.find(reading.weight_column) if reading.weight_column else None
    values = set(cells) - {""}
    if (
        column == weights
        or word(table.names[column]) in WEIGHTS
        or len(values & ids) < max(2, 0.7 * len(values))
    ):
        return False
    if not all(map(is_number, values)):
        return True
    # Whole numbers may be weights. As neighbours they reach as high as the ids, in one row for each node, with no
    # name twice.
    return (
        len(sources) == len(set(sources)) > 4
        and 3 * len(values) >= len(sources)
        and max(map(as_float, values)) > 0.6 * len(sources)
        and not equal_rows(cells, sources)
        and not equal_rows(cells, table.columns[columns.target])
    )


def overlap(one: set[str], other: set[str]) -> tuple[int, float]:
    """How many values two columns have in common, and what share of all their values that is."""
    shared = len((one & other) - {""})
    return shared, shared / (len(one) + len(other) - shared)


def likeliest_ends(columns: EdgeColumns) -> tuple[int, int]:
    """The two ends of the edges draw on one set of nodes, and a time, a relation or a weight does not."""
    table, source, target, others, _ = columns
    rest = [0, *others[:HANDFUL]] if table.shifted else others[:HANDFUL]
    rest = [i for i in rest if word(table.names[i]) not in WEIGHTS]
    ours = [target] if others and rest and is_counter(table.columns[source]) else [source, target]
    values = {i: set(table.columns[i]) for i in ours + rest}
    pair = max(combinations(values, 2), key=lambda pair: np.prod(overlap(values[pair[0]], values[pair[1]])))
    return min(pair), max(pair)
