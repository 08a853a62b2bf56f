"""What the values in a table of edges can say against a reading. A veto gives its reason, or else nothing."""

import re
from itertools import combinations

import numpy as np

from hoge_np.data.cells import TRUTH, is_missing, is_number, is_text, names_in
from hoge_np.data.plan import Plan
from hoge_np.data.questions import Answer, Question, offers
from hoge_np.data.reading import Reading, recalled, whole_ids
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import LABEL, ROW_KEYS, WEIGHT, bare, is_broken, named_ends, word

HANDFUL = 10
LISTS: Answer = "each row is a node and its neighbours", {"format": "adjacency-list"}
AS_WRITTEN: Answer = "each id is one node, just as it is written", {"format": "edges"}
TWO_KINDS: Answer = "each end is its own kind of node", {"format": "two-mode"}
NO_END = "is no node. Mend the row or, if each row is a node and its neighbours, use --format adjacency-list"
PLAIN_NUMBER = re.compile("0|[1-9][0-9]*")
KIND = re.compile(r"(source|src|from|head|x|target|dst|to|tail|y)(node)?(type|kind)")


def overlap(table: Table, one: int, other: int) -> tuple[int, float]:
    """How many values two columns have in common, and what share of all their values that is."""
    first, second = table.distinct(one), table.distinct(other)
    shared = len((first & second) - {""})
    return shared, shared / max(1, len(first) + len(second) - shared)


def mostly_loops(table: Table, one: int, other: int) -> bool:
    same = [a == b for a, b in zip(table.text(one)[:1000], table.text(other)[:1000], strict=True)]
    return sum(same) > 0.9 * len(same) > 2


def counts_rows(table: Table, column: int) -> bool:
    values = table.floats(column)
    return values is not None and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def stands_apart(table: Table) -> bool:
    """Whether nothing in the first row comes up again."""
    if table.has_header or table.unit != "line":
        return False
    first = [cells[0] for cells in table.columns]
    return all(sum(cells.count(c) for cells in table.columns) == first.count(c) for c in first[:3] if c)


def counts_the_rest(table: Table) -> str:
    first, rows = [cells[0] for cells in table.columns if cells[0]], len(table.places) - 1
    if list(table.uneven) == [table.places[0]] and rows > 2 and all(map(is_number, first)):
        return "Every other line has another length."
    if not all(map(str.isdecimal, first)) or int(first[-1]) not in (rows, rows / 2, rows * 2) or rows < 3:
        return ""
    nodes = len({*table.columns[0][1:], *table.columns[1][1:]})
    return "It could count the nodes and the edges." if nodes <= int(first[0]) <= 2 * nodes else ""


def is_square(table: Table) -> bool:
    """Whether it is a square of numbers that is symmetric, or all 0 and 1, or has zeros on its diagonal."""
    columns = [i for i, name in enumerate(table.names) if name != ROW_NAMES]
    if not len(table.places) == len(columns) > 2 or any(table.floats(i) is None for i in columns):
        return False
    entries = np.array([table.floats(i) for i in columns])
    symmetric = (entries == entries.T).all()
    return bool(symmetric or not entries.diagonal().any() or np.isin(entries, (0, 1)).all())


def may_be_matrix(table: Table) -> bool:
    """Whether it holds numbers, and is square but for any names, or has named rows and many zeros."""
    height, width = len(table.places), len(table.names)
    columns = range(1, min(width, 50))
    if width < 3 or table.uneven or any(is_text(table, i) for i in columns):
        return False
    zeros = sum(table.text(i).count(zero) for i in columns for zero in ("", "0", "0.0"))
    named = table.has_header and len(table.distinct(0)) == height
    return abs(height - width) <= 1 or (named and zeros > 0.3 * height * len(columns))


def holds_nodes(table: Table, free: list[int]) -> bool:
    """Whether the third column is full of the ids in the first two. Small weights are ids too, but few of them."""
    if len(free) < 3:
        return False
    ids, values = table.distinct(free[0]) | table.distinct(free[1]), table.distinct(free[2]) - {""}
    few = 1 if is_text(table, free[2]) else max(4, 0.6 * len(ids))
    return len(values & ids) >= 0.7 * len(values) and len(values & ids) > few


def against_named_ends(table: Table, ends: tuple[int, int], free: list[int]) -> str:
    if table.shifted and not counts_rows(table, 0):
        return "The header is one cell short."
    earlier = [i for i in free if i < min(ends) and word(table.names[ends[0]]) in ("from", "origin")]
    if any(overlap(table, *pair)[1] > 0.3 for pair in combinations(earlier[:HANDFUL], 2)):
        return "Two earlier columns have many values in common, so these two may be dates or places."
    return ""


def against_first_two(table: Table, free: list[int]) -> str:
    """For a table of two columns, and for `u v weight` without a header."""
    source, target, third = free[0], free[1], free[-1]
    share = overlap(table, source, target)[1]
    if is_square(table):
        return "The table is a square of numbers."
    if share < 0.3 and (table.has_fractions(source) or table.has_fractions(target)):
        return "One of the first two holds fractions."
    if mostly_loops(table, source, target):
        return "The first two would join nearly every node to itself."
    if third == target or table.has_fractions(third):
        return ""
    shared, closest = max((overlap(table, end, third) for end in (source, target)), key=lambda pair: pair[1])
    fewest = min(len(table.distinct(source)), len(table.distinct(target)))
    like_an_end = holds_nodes(table, free) or (shared > 4 and closest > max(0.3, 2 * share))
    as_varied = share < 0.05 and len(table.distinct(third)) > max(HANDFUL, fewest)
    return "The third may be no weight." if is_text(table, third) or like_an_end or as_varied else ""


def check_edges(table: Table, plan: Plan, described: set[str], reading: Reading) -> None:
    """The ends are chosen. Is each row an edge, and each id one node? --format says so."""
    source, target = plan.having("source", "target")
    ids = table.distinct(source) | table.distinct(target)
    if table.unit == "edge":  # a graph file leaves no doubt
        return
    broken = {node for node in ids if "\n" in node}
    for end in (source, target) if broken or "" in ids else ():
        table.refuse_any(end, [node in broken for node in table.text(end)], "has a stray quotation mark")
        table.refuse_any(end, [not node for node in table.text(end)], NO_END)
    if not (reading.weighted or reading.weight_column or reading.model):
        check_denials(table, plan)
    stored = reading.stored("edges")
    as_in_training = recalled(table, stored, "source") or reading.is_unrecorded(table)
    if reading.format or plan.layout or (as_in_training and not stored.file):
        return
    for doubt, answers in [
        (list_of_ids(table, source, target, ids - described), [LISTS, AS_WRITTEN]),
        (odd_ids(ids, described, reading) or two_types(table, plan), [AS_WRITTEN]),
        ("" if as_in_training else two_kinds(table, source, target), [TWO_KINDS, AS_WRITTEN]),
    ]:
        if doubt:
            raise Question(table, plan, f"which nodes do its ids stand for? {doubt}", answers)


def list_of_ids(table: Table, source: int, target: int, ids: set[str]) -> str:
    cells = [cell for cell in table.text(target)[:1000] if cell in ids and not cell.startswith("(")]
    lists = {cell: parts for cell in cells if len(parts := names_in(cell)) > 1 and not table.declared}
    of_ids = [cell for cell, parts in lists.items() if all(p in ids or is_number(p) for p in parts)]
    bracketed = table.text(target)[0].startswith("[") and not table.text(source)[0].startswith("[")
    is_doubtful = lists and (bracketed or 2 * len(of_ids) > len(lists))
    return f"{next(iter(lists))[:40]!r} may be a list of other ids." if is_doubtful else ""


def odd_ids(ids: set[str], described: set[str], reading: Reading) -> str:
    """Words for a gap, halves of an id, and two spellings of one. What a table of nodes lists is a node."""
    if whole_ids(ids, reading) or all(map(PLAIN_NUMBER.fullmatch, ids)):
        return ""
    first: dict[str, str] = {}
    for node in sorted(ids):
        if (twin := first.setdefault(bare(node), node)) != node and not {twin, node} <= described:
            return f"{twin!r} and {node!r} may be two spellings of one. If so, write them alike."
        if is_missing(node) and node not in described:
            return f"{node!r} may mean no node, and would join every row that names it. If so, delete those rows."
        if is_broken(node) and node not in described:
            return f"{node[:40]!r} opens a bracket that it does not close. If it was cut, put tabs between the ids."
    return ""


def two_types(table: Table, plan: Plan) -> str:
    """A table may give each end a type, and number the nodes of each type afresh."""
    kinds = [i for i in plan.having("") if KIND.fullmatch(word(table.names[i]))]
    if len(kinds) != 2:
        return ""
    ids, types = ([*table.text(a), *table.text(b)] for a, b in (plan.having("source", "target"), kinds))
    typed = {(node, kind) for node, kind in zip(ids, types, strict=True) if kind}
    return "An id is of two types. If it is two nodes, rename one." if len(dict(typed)) < len(typed) else ""


def two_kinds(table: Table, source: int, target: int) -> str:
    """The ends may be two things, such as students and courses, that are each numbered afresh."""
    names = table.names[source], table.names[target]
    stems = {re.sub(r"\d+|(?<=[\W_])[ab]$|start_id|end_id", "", name.casefold()) for name in names}
    id_spaces = all("_ID(" in name for name in names)  # Neo4j's
    alike = table.has_header and (len(stems) == 1 or (named_ends(names) and not id_spaces))
    if alike or table.declared or not overlap(table, source, target)[0]:
        return ""
    doubt = f"{names[0]!r} and {names[1]!r} share some values, but may number two kinds of thing."
    if id_spaces or (one := table.floats(source)) is None or (other := table.floats(target)) is None:
        return doubt if id_spaces else ""
    afresh = one.min() == other.min() <= 1
    ratio = (min(one.max(), other.max()) + 1) / max(one.max(), other.max(), 1)
    if not table.has_header or min(map(len, names)) < 3:  # then only if no number is left out
        full = all(len(table.distinct(i)) == np.ptp(v) + 1 for i, v in [(source, one), (target, other)])
        return doubt if afresh and full and ratio < 0.85 else ""
    ids = all(word(name).endswith("id") for name in names)
    differ = ratio < 0.85 or (one == other).any()
    return doubt if ratio < 0.4 or (afresh and ids) or ((afresh or ids) and differ) else ""


def check_denials(table: Table, plan: Plan) -> None:
    """A pair may be listed in order to say that it is not joined: as one of all pairs, or with a label of 0."""
    sources, targets = map(table.distinct, plan.having("source", "target"))
    nodes = len(sources | targets)
    pairs = nodes * (nodes - 1) // 2 if sources & targets else len(sources) * len(targets)
    rows = zip(*map(table.text, plan.having("source", "target")), strict=True)
    every_pair = HANDFUL <= pairs <= len(table.places) and pairs <= len(set(map(frozenset, rows)))
    for column in plan.having(""):
        name = table.names[column]
        if word(name) in ROW_KEYS or not (every_pair or word(name) in LABEL | WEIGHT):
            continue
        values = {TRUTH.get(cell.lower(), cell).removesuffix(".0") for cell in table.distinct(column)}
        if values == {"0", "1"} or (every_pair and values > {"0"}):
            answers = offers(table, "weight", [column])
            answers.append(("every row is an edge", {"ignore_columns": [name]}))
            raise Question(table, plan, f"is a row an edge if its {name!r} is 0?", answers)
