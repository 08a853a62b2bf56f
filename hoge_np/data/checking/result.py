"""Has something that is no node, edge or class been read as one?"""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from hoge_np.arrays import Array
from hoge_np.data.checking.columns import HANDFUL
from hoge_np.data.checking.ends import warn_about_ends, warn_about_kinds
from hoge_np.data.parts import EdgeColumns, Edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import TRUTH, as_float, is_missing, is_number
from hoge_np.data.tables.labels import too_many_classes
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.graph.labels import class_sizes

UNKNOWN = {"unknown", "unk", "unlabelled", "unlabeled", "nolabel", "missing", "undefined", "unassigned"}
DENIALS = ("0", "0.0", "false", "no")


def check_first_line(edges: Edges, described: set[str], reading: Reading) -> None:
    """It may be a header, a title, or the numbers of nodes and edges. `described` is as in `check_graph`."""
    line = f"the first line of {edges.origin}"
    if edges.doubtful and not described:
        named = "give its words to --source-column and --target-column, or " if edges.columns else ""
        reading.warn(
            f"{line}, {some(edges.doubtful, 3)}, was read as nodes. If it is a header or a title, "
            f"{named}start it with '# '"
        )
    elif edges.doubtful and described.isdisjoint(edges.doubtful):
        reading.note(
            edges.origin, f"the first line, {some(edges.doubtful, 3)}, names no node and was skipped"
        )
        if edges.columns:
            reading.settled |= {"source_column": edges.doubtful[0], "target_column": edges.doubtful[1]}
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
    if edges.columns:
        warn_about_kinds(edges.columns, reading)
        if not edges.columns.sure:
            warn_about_ends(edges, edges.columns, described, reading)
    ids = [str(node) for node in graph.ids.tolist()] if edges.layout else []
    if odd := [node for node in ids if not node.isdecimal() or (node[0] == "0" and node != "0")]:
        warn_about_twins(ids, edges.origin, reading)
        if edges.layout == "rows":
            warn_about_gaps(odd, described, edges.origin, reading)
        if edges.layout == "lists":
            warn_about_words(edges, reading)
    if edges.layout in ("rows", "matrix") and not graph.weighted:
        check_unused_values(edges, reading)
    if not reading.model:
        warn_about_classes(graph, reading)


def warn_about_classes(graph: Graph, reading: Reading) -> None:
    sizes = class_sizes(graph.labels)
    # A count, such as of a word's uses, has a long tail of values that come up once, with gaps between them.
    long_tail = np.count_nonzero(sizes == 1) > min(HANDFUL, max(3, len(sizes) / 2))
    counts = long_tail and graph.classes.dtype.kind == "i" and np.ptp(graph.classes) > 2 * len(sizes)
    if too_many_classes(len(sizes), sizes.sum()) or (counts and not reading.label_column):
        or_none = ", or use --label-column none" if reading.own_labels or counts else ""
        reading.warn(
            f"{sizes.sum():,} nodes have {len(sizes):,} different labels, such as {some(graph.classes[:2].tolist())}, "
            f"as names or measurements would. Give classes with --labels{or_none}"
        )
    for name in graph.classes.tolist():
        if isinstance(name, str) and plain(name) in UNKNOWN:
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
    if twins:
        reading.note(origin, f"{twins[0][0]!r} and {twins[0][1]!r} were read as two nodes")


def bare(node: str) -> str:
    """An id without letter case, brackets, or zeros that do not change its value."""
    if re.fullmatch(r"\d(\.\d+)?[eE]\+\d\d", node):  # as R writes 100000, and NumPy any number
        return f"{float(node):.16g}"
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
    if edges.columns:
        check_denials(edges.columns, complete, reading)
    if edges.weights is not None and (edges.weights < 0).any():
        reading.warn(f"the negative entries of {origin} were read as edges too. Write 0 for no edge")
    elif complete:
        advice = ""
        if edges.layout == "matrix":
            advice = ". To tell the pairs apart, use --weighted"
        elif edges.columns and edges.columns.others:
            advice = ". If a column holds their strength, name it with --weight-column"
        reading.warn(f"{origin} joins every pair of nodes, so the edges tell a model nothing{advice}")


def check_denials(columns: EdgeColumns, complete: bool, reading: Reading) -> None:
    """Look for an unused column that says 0 or no. `complete` means that the rows list every pair."""
    table = columns.table
    for column in columns.others:
        cells = table.columns[column]
        if not complete and len({cell.lower() for cell in cells[:100]}) > HANDFUL:
            continue  # not a yes, a no or a grade, so the rest of a long column need not be read
        values = {cell.lower() for cell in set(cells)}
        if len(values) == 1 or values.isdisjoint(DENIALS):
            continue
        name, flag, denial = table.names[column], table.word_for(column), min(values.intersection(DENIALS))
        weights = values <= TRUTH.keys() or all(is_number(value) and as_float(value) >= 0 for value in values)
        remedy = f"use --weight-column {flag}" if weights else "delete those rows"
        if complete:
            raise HogeError(
                f"{table.origin} lists every pair of nodes, and {name!r} is {denial} for some. If that means no "
                f"edge, {remedy}. If every pair is joined, use --ignore-columns {flag}."
            )
        if len(values) <= HANDFUL and weights or len(values) == 2:
            reading.note(
                table.origin,
                f"rows in which {name!r} is {denial} are edges too (if it means no edge, {remedy})",
            )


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
