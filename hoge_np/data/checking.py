"""The one look at what was read: does it seem to be a misreading?

`load` calls the three checks in turn. The first two come before the edges are joined to any table of nodes, which
would otherwise be blamed for ids that do not match.
"""

import re
from collections.abc import Sequence
from itertools import combinations, compress

import numpy as np

from hoge_np.arrays import Array
from hoge_np.data.reading import EdgeColumns, Edges, Reading, counted, plain, some
from hoge_np.data.tables.cells import as_float, is_missing, is_number, names_in
from hoge_np.data.tables.edges import WEIGHTS, word
from hoge_np.data.tables.table import Table
from hoge_np.errors import HogeError
from hoge_np.graph import Graph

LISTS = "If each row is a node and its neighbours, use --format adjacency-list."
NAME_THE_ENDS = f"{LISTS} If each is one edge, name its ends with --source-column and --target-column."
UNKNOWN = {"unknown", "unk", "unlabelled", "unlabeled", "nolabel", "missing", "undefined", "unassigned"}
RATED = re.compile(r"(item|movie|product|book|song|track|artist|business)_?(id)?")
TIME = re.compile(r"t|time|time_?stamp|time_?step|date|day|year|wave")
KIND = re.compile(r"(source|src|from|head|x|target|dst|to|tail|y)_?(node_)?(type|kind)")
HANDFUL, ZEROS, DENIALS = 10, ("", "0", "0.0"), ("0", "0.0", "false", "no")


def check_columns(edges: Edges, reading: Reading) -> None:
    """Stop if the ends of the edges seem to be other columns than those that were read."""
    if edges.columns is None:
        return
    table, source, target, others, sure = edges.columns
    if not sure and (doubt := doubt_about_ends(edges.columns, set(edges.ids), reading)):
        raise HogeError(
            f"Which columns of {table.origin} hold the edges? {table.place(0).capitalize()} is "
            f"{some([cells[0] for cells in table.columns])}, and {doubt}"
        )
    for place in [place for place, node in enumerate(edges.ids) if not node or "\n" in node][:1]:
        where = f"{table.origin}, {table.place(int((edges.pairs == place).any(axis=1).argmax()))}"
        if edges.ids[place]:
            raise HogeError(f"{where}: an id runs over several lines. Look for a stray quotation mark.")
        advice = "List a lone node in --nodes or --labels." if sure and others else LISTS
        raise HogeError(
            f"{where}: an edge needs both a source and a target. Mend or delete the row. {advice}"
        )
    lists = [node for node in edges.ids[-1000:] if len(names_in(node)) > 1]
    if 4 * len(lists) > len(edges.ids[-1000:]):
        ids = set(edges.ids)
        one_sided = table.columns[target][0].startswith("[") and not table.columns[source][0].startswith("[")
        if one_sided or 2 * sum(ids.issuperset(names_in(node)) for node in lists) > len(lists):
            raise HogeError(f"{table.origin}: the id {lists[0][:40]!r} is a list of other ids. {LISTS}")
    warn_about_kinds(edges.columns, reading)
    if not sure:
        warn_about_ends(edges, edges.columns, reading)


def doubt_about_ends(columns: EdgeColumns, ids: set[str], reading: Reading) -> str:
    """Why the first two columns may not be the ends, and what to do. Empty if nothing speaks against them."""
    table, source, target, others, _ = columns
    if not others and not table.shifted:
        return ""
    rows, sources, targets = len(table.places), set(table.columns[source]), set(table.columns[target])
    unnamed = not table.has_header or is_number(table.names[-1])
    if rows <= 3 and len(others) > (2 if rows == 2 else HANDFUL) and unnamed:
        return "there is hardly any other. If the rows are the sources and the targets, save their transpose."
    mostly_empty = (2 * sum(map(table.columns[i].count, ZEROS)) >= rows for i in [target, *others[:1]])
    if rows > 2 and (ids <= {*ZEROS, "1", "1.0"} or (len(others) > 1 and all(mostly_empty))):
        return f"its cells are mostly 0, 1 or empty. For an adjacency matrix, use --format matrix. {NAME_THE_ENDS}"

    too_many = f"its rows seem to name more nodes than two, or fewer. {NAME_THE_ENDS}"
    neighbours = "" in targets or any(holds_neighbours(columns, i, ids, reading) for i in others[:HANDFUL])
    ours, our_share = overlap(sources, targets)
    if neighbours and 4 * ours > len(targets):  # a time or a relation would share nothing with the other end
        return too_many
    counter = counts_rows(table.columns[source])
    first, second = likeliest_ends(columns, without_source=counter and len(others) > 0)
    example = flags_for_ends(table, first, second)
    shared, share = overlap(set(table.columns[first]), set(table.columns[second]))
    # "From" and "to" after two columns of nodes may be dates, and dates have much in common too.
    margin = 1 if counter and first == target else 2  # row numbers look much like ids
    better = share > margin * our_share or (first < target and shared > 2 * ours)
    numeric = all(map(is_number, targets))
    if better and share >= 0.3 and shared > 1 + numeric and not are_measures(columns, first, second):
        names = f"{table.names[first]!r} and {table.names[second]!r}"
        return f"{names} have the most values in common. If they are the ends, use {example}. {LISTS}"
    if not ours and is_relation(columns):
        return (
            f"{table.names[target]!r} has only {counted(len(targets), 'value')}, as a relation would. If it is one, "
            f"use {flags_for_ends(table, source, others[0])}. If not, give it to --target-column."
        )
    if TIME.fullmatch(word(table.names[source])):
        return f"{table.names[source]!r} is a time. {NAME_THE_ENDS}"
    if len(others) > 2 and not table.has_header:
        return (
            f"there is no header. Name the ends, as in {example}. {LISTS} For a matrix, use --format matrix."
        )
    for end, values in (target, targets), (source, sources):
        fractions = all(map(is_number, values)) and not all(as_float(cell).is_integer() for cell in values)
        if fractions and (our_share < 0.3 or "0" in values or "0.0" in values):  # 1.1 and 1.2 may be names
            return f"{table.names[end]!r} holds fractions. For a matrix, use --format matrix. {NAME_THE_ENDS}"
    return too_many if neighbours else ""


def flags_for_ends(table: Table, source: int, target: int) -> str:
    return f"--source-column {table.word_for(source)} --target-column {table.word_for(target)}"


def is_relation(columns: EdgeColumns) -> bool:
    """Whether the second column is the middle of a triple: a few words, before a column of many names."""
    table, _, target, others, _ = columns
    middle, after = set(table.columns[target]), set(table.columns[others[0]] if others else ())
    few = len(middle) <= (1 if table.has_header else HANDFUL) and len(after) >= 4 * len(middle)
    return few and not any(map(is_number, middle)) and 2 * sum(x[:1].isalpha() for x in after) > len(after)


def are_measures(columns: EdgeColumns, first: int, second: int) -> bool:
    """Whether two columns have values in common only because small counts and scores do."""
    table, source, target, *_ = columns
    one, other = table.columns[first], table.columns[second]
    if second < target or not all(map(is_number, set(other))):
        return False
    # Two small numbers are often equal by chance, and an edge seldom joins a node to itself.
    loops, ours = equal_rows(one, other), equal_rows(table.columns[source], table.columns[target])
    if first > source and (10 * loops > len(one) or (loops > ours and counts_rows(table.columns[source]))):
        return True
    # Between a source and its target may stand a relation, which has few values, or the source's own name.
    between = table.columns[target]
    many = len(set(between)) >= max(HANDFUL, len(set(other)))
    varied = len(set(zip(one, between, strict=True))) > len(set(one))
    return first == source and many and varied and not TIME.fullmatch(word(table.names[target]))


def counts_rows(cells: Sequence[str]) -> bool:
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
    # Small whole numbers may be weights. They are neighbours if each node has one row, with no name twice.
    repeats = equal_rows(cells, sources) + equal_rows(cells, table.columns[columns.target])
    one_row_each = len(sources) == len(set(sources)) > 4 and not repeats
    return not all(map(is_number, values)) or (one_row_each and 3 * len(values) >= len(sources))


def warn_about_kinds(columns: EdgeColumns, reading: Reading) -> None:
    """A table may give each end a type, and number the nodes of each type afresh."""
    table, source, target, others, _ = columns
    kinds = [i for i in others if KIND.fullmatch(word(table.names[i]))]
    if len(kinds) != 2 or reading.format == "two-mode":
        return
    first: dict[str, str] = {}
    for end, column in zip(sorted((source, target)), kinds, strict=True):
        for node, kind in zip(table.columns[end], table.columns[column], strict=True):
            if kind and first.setdefault(node, kind) != kind:
                reading.warn(
                    f"{node!r} in {table.origin} is of two types, {first[node]!r} and {kind!r}, and was read as one "
                    "node. If it is two, put the type into each id"
                )
                return


def warn_about_ends(edges: Edges, columns: EdgeColumns, reading: Reading) -> None:
    table, source, target, *_ = columns
    few, many = sorted(int(np.count_nonzero(np.bincount(end))) for end in edges.pairs.T)
    oddity = ""
    if few <= HANDFUL and many >= max(HANDFUL, 4 * few):
        oddity = f"one end of the edges in {table.origin} has only {counted(few, 'value')}, as classes would"
    elif len(edges.ids) == 2 * len(edges.pairs) > 2 * HANDFUL:
        oddity = f"no node in {table.origin} has a second edge, as if its rows were nodes"
    if oddity:
        reading.warn(f"{oddity}. If these are the edges, say so with {flags_for_ends(table, source, target)}")
    names = table.names[source], table.names[target]
    if "user" in word(names[0]) and RATED.fullmatch(word(names[1])) and few + many > len(edges.ids):
        reading.warn(
            f"{names[0]!r} and {names[1]!r} in {table.origin} share ids. "
            "If they are two kinds of node, use --format two-mode"
        )


def overlap(one: set[str], other: set[str]) -> tuple[int, float]:
    """How many values two columns have in common, and what share of all their values that is."""
    shared = len((one & other) - {""})
    return shared, shared / (len(one) + len(other) - shared)


def likeliest_ends(columns: EdgeColumns, without_source: bool) -> tuple[int, int]:
    """The two ends of the edges draw on one set of nodes, and a time, a relation or a weight does not."""
    table, source, target, others, _ = columns
    rest = [i for i in [*[0] * table.shifted, *others[:HANDFUL]] if word(table.names[i]) not in WEIGHTS]
    values = {i: set(table.columns[i]) for i in (source, target, *rest)[without_source and bool(rest) :]}
    first, second = max(
        combinations(values, 2), key=lambda pair: np.prod(overlap(*map(values.__getitem__, pair)))
    )
    return min(first, second), max(first, second)


def check_first_line(edges: Edges, described: set[str], reading: Reading) -> None:
    """It may be a header, a title, or the numbers of nodes and edges. `described` is as in `check_graph`."""
    line = f"the first line of {edges.origin}"
    if edges.doubtful and not described:
        named = "give its words to --source-column and --target-column, or " * bool(edges.columns)
        reading.warn(
            f"{line}, {some(edges.doubtful, 3)}, was read as nodes. If it is a header or a title, "
            f"{named}start it with '# '"
        )
    elif edges.doubtful and described.isdisjoint(edges.doubtful):
        reading.note(
            edges.origin, f"the first line, {some(edges.doubtful, 3)}, names no node and was skipped"
        )
        nodes = np.array([node not in edges.doubtful for node in edges.ids])
        kept = nodes[edges.pairs].all(axis=1)
        edges.ids, edges.pairs = list(compress(edges.ids, nodes)), np.cumsum(nodes)[edges.pairs[kept]] - 1
        edges.weights = None if edges.weights is None else edges.weights[kept]
    elif edges.columns and not edges.columns.table.has_header and (rows := len(edges.pairs) - 1) >= HANDFUL:
        nodes, *_, count = (cells[0] for cells in edges.columns.table.columns)
        enough = nodes.isdecimal() and float(nodes) >= len(edges.ids) - 2
        if enough and count in (str(rows), f"{rows / 2:.0f}") and nodes != edges.columns.table.columns[0][1]:
            reading.warn(
                f"{line} was read as an edge. If it counts the nodes and the edges, start it with '# '"
            )


def check_graph(graph: Graph, edges: Edges, described: set[str], reading: Reading) -> None:
    """`described` holds the ids that a table of nodes lists."""
    ids = [str(node) for node in graph.ids.tolist()] if edges.layout else []
    if odd := [node for node in ids if not node.isdecimal() or node[0] == "0"]:
        warn_about_twins(ids, edges.origin, reading)
        if edges.layout == "rows":
            warn_about_gaps(odd, described, edges.origin, reading)
        if edges.layout == "lists":
            warn_about_words(edges, reading)
    if edges.layout in ("rows", "matrix") and not graph.weighted:
        check_unused_values(edges, reading)
    for name in graph.classes.tolist():
        if isinstance(name, str) and plain(name) in UNKNOWN and not reading.model:
            reading.warn(f'{name!r} was read as a class. If it means no label, use --unlabelled "{name}"')


def warn_about_gaps(ids: Sequence[str], described: set[str], origin: str, reading: Reading) -> None:
    if words := [node for node in ids if is_missing(node) and node not in described]:
        reading.warn(
            f"{words[0]!r} in {origin} was read as a node, which joins every row that names it. If it means no "
            "node, delete those rows, and list lone nodes in --nodes or --labels"
        )


def warn_about_twins(ids: Sequence[str], origin: str, reading: Reading) -> None:
    first: dict[str, str] = {}
    twins = [(twin, node) for node in ids if (twin := first.setdefault(bare(node), node)) != node]
    # Two ids in a large graph may differ only in letter case on purpose, but not one in five.
    for twin, node in twins:
        if (numbers := is_number(twin) and is_number(node)) or 5 * len(twins) > len(ids) > HANDFUL:
            how = "as numbers" if numbers else "but for brackets or letter case"
            reading.warn(
                f"the ids {twin!r} and {node!r} are equal {how}, "
                "and were read as two nodes. If they are one, write them alike"
            )
            return
    for twin, node in twins[:1]:
        reading.note(origin, f"{twin!r} and {node!r} were read as two nodes")


def bare(node: str) -> str:
    """An id without letter case, brackets, or zeros that do not change its value."""
    return re.sub(r"^0*(\d+)(\.0*)?$", r"\1", node.strip("()[]{}'\";").rstrip(".").casefold())


def warn_about_words(edges: Edges, reading: Reading) -> None:
    """Lists of numbered nodes may have a column of names among their neighbours."""
    worded = np.array([any(map(str.isalpha, node)) for node in edges.ids])[edges.pairs]
    if not worded[:, 0].any() and 0 < worded[:, 1].sum() < len(worded):
        name = edges.ids[edges.pairs[worded[:, 1].argmax(), 1]]
        reading.warn(
            f"the nodes of {edges.origin} are numbers, but {name[:40]!r} was read as a neighbour. If its column "
            "holds none, name that column in a header, and give the name to --ignore-columns"
        )


def check_unused_values(edges: Edges, reading: Reading) -> None:
    """A pair may be listed in order to say that it is not joined."""
    complete, origin = lists_every_pair(edges.pairs), edges.origin
    table, _, _, others, _ = edges.columns or EdgeColumns(None, 0, 0, [], True)
    for column in others:
        values = {cell.lower() for cell in set(table.columns[column])}
        if len(values) == 1 or values.isdisjoint(DENIALS):
            continue
        name, flag = table.names[column], table.word_for(column)
        if complete:
            raise HogeError(
                f"{origin} lists every pair of nodes, and {name!r} is 0 for some. If 0 means no edge, use "
                f"--weight-column {flag}. If every pair is joined, use --ignore-columns {flag}."
            )
        if len(values) == 2:
            reading.note(
                origin, f"rows in which {name!r} is 0 are edges too (--weight-column {flag} drops them)"
            )
    if edges.weights is not None and (edges.weights < 0).any():
        reading.warn(f"the negative entries of {origin} were read as edges too. Write 0 for no edge")
    elif complete:
        advice = ". If a column holds their strength, name it with --weight-column" * bool(others)
        advice += ". To tell the pairs apart, use --weighted" * (edges.layout == "matrix")
        reading.warn(f"{origin} joins every pair of nodes, so the edges tell a model nothing{advice}")


def lists_every_pair(pairs: Array) -> bool:
    """Of all the nodes, or of a source and a target, where those are two kinds of node."""
    nodes = pairs.max(initial=0) + 1
    sources, targets = (np.bincount(end, minlength=nodes) > 0 for end in pairs.T)
    linked = (sources | targets).sum()
    two_kinds = not (sources & targets).any() and min(sources.sum(), targets.sum()) > 3
    possible = sources.sum() * targets.sum() if two_kinds else linked * (linked - 1) // 2
    if not len(pairs) >= possible >= HANDFUL:
        return False
    return len(np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]) @ [nodes, 1])) == possible
