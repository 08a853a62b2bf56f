"""Which columns of an edge list hold the source, the target and the weight."""

import re
from collections.abc import Sequence

import numpy as np

from hoge_np.arrays import Array
from hoge_np.data.parts import EdgeColumns, Edges, numbered_edges
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import is_number, numbers
from hoge_np.data.tables.table import Table
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError

# What a header calls the two ends: by a whole word, as in source_airport, or in a field's own terms.
ENDS = [
    (
        r"(source|src|from)_?(node)?_?(u?id)?|start_?id|(id|node)_?1",
        r"(target|dst|dest|destination|to)_?(node)?_?(u?id)?|end_?id|(id|node)_?2",
    ),
    (r"(source|src)_.+", r"(target|dst|dest|destination)_.+"),
    (r"ego|sender|origin", r"alter|receiver|recipient|destination"),
    (r"subject", r"object"),
]
WEIGHTS = {"weight", "weights", "edgeweight", "edge_weight", "w"}
ROW_NUMBERS = {"unnamed_0", "index", "id", "edgeid", "edge_id"}


def word(name: str) -> str:
    """In lower case, with _ for spaces and punctuation. Neo4j's additions go: :START_ID(Person), weight:float."""
    name = re.sub(r"\(.*\)$|:(int|long|float|double)$", "", name)
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def named_ends(words: dict[int, str]) -> tuple[list[int], list[int]]:
    for patterns in ENDS:
        sources, targets = ([i for i in words if re.fullmatch(end, words[i])] for end in patterns)
        if sources and targets:
            return sources, targets
    # A knowledge graph's edge runs from head to tail, and graph theory's from tail to head. Both put the source first.
    either = [i for i in words if words[i] in ("head", "tail")]
    return (either[:1], either[1:]) if len(either) == 2 else ([], [])


def is_header(cells: Sequence[str], reading: Reading | None = None) -> bool:
    options = ("source_column", "target_column", "weight_column")
    given = [getattr(reading, option) or reading.learned.get(option) for option in options] if reading else []
    named = {plain(name) for name in given if name and not name.isdecimal()}
    return not named.isdisjoint(map(plain, cells)) or all(named_ends(dict(enumerate(map(word, cells)))))


def edges_from(table: Table, reading: Reading) -> Edges:
    """The ends alone. Once they have been checked, `read_other_columns` goes on."""
    chosen = choose_columns(table, reading)
    sources, targets = table.columns[chosen.source], table.columns[chosen.target]
    # A gap in one column turns its 1 into 1.0, and leaves the other column alone.
    if sources[0].endswith(".0") != targets[0].endswith(".0") and all(
        cell.removesuffix(".0").isdecimal() for cell in {*sources, *targets}
    ):
        sources, targets = ([cell.removesuffix(".0") for cell in cells] for cells in (sources, targets))
        reading.note(table.origin, "ids such as 1.0 read as 1")
    if reading.format == "two-mode" or any(re.match(r"%\s*bip\b", line) for line in table.above):  # KONECT
        sources, targets = [c and f"left {c}" for c in sources], [c and f"right {c}" for c in targets]
        reading.note(table.origin, "the ends read as two kinds of node, called 'left ID' and 'right ID'")
    edges = numbered_edges(table.origin, "rows", sources, targets)
    edges.columns = chosen
    # Two words that never come up again are either a header or a pair of nodes that know only each other.
    lonely = len(edges.pairs) > 1 and edges.pairs[1:].min() == 2
    if lonely and not table.has_header and not any(is_number(cells[0]) for cells in table.columns):
        edges.doubtful = edges.ids[:2]
    return edges


def read_other_columns(edges: Edges, chosen: EdgeColumns, reading: Reading) -> None:
    """The weights, and Gephi's column that says of each edge whether it has a direction."""
    table, source, target, others, _ = chosen
    text, unused = f"edges from {table.names[source]!r} to {table.names[target]!r}", []
    if table.has_header or reading.source_column:
        reading.settled |= {"source_column": table.names[source], "target_column": table.names[target]}
    weight = choose_weights(table, chosen, reading) if reading.weighted else None
    if weight is not None:
        reading.settled["weight_column"] = table.names[weight]
        edges.weights = read_weights(table, weight, table.columns[source], table.columns[target])
        text += f", weights from {table.names[weight]!r}"
    for column in others:
        name, cells = table.names[column], table.columns[column]
        if word(name) == "type" and set(map(str.lower, cells)) <= {"directed", "undirected"}:
            edges.both_ways = np.array([cell.lower() == "undirected" for cell in cells])
        elif column != weight:
            unused.append(name)
    if unused:
        text += f"; not used: {some(unused)}{'' if reading.weighted else ' (--weight-column reads weights)'}"
    reading.note(table.origin, text)


def ignored_in(table: Table, reading: Reading) -> set[int]:
    """Beside a table of nodes, a column's number means a column of that table."""
    names = [
        n for n in reading.ignore_columns if not (reading.has_tables and re.fullmatch(r"(column ?)?\d+", n))
    ]
    return table.select(names, reading.found)


def choose_columns(table: Table, reading: Reading) -> EdgeColumns:
    """Those that the user names, or the header does. Failing both the first two, which `checking` looks at."""
    reading.recall(table.names, "source_column", "target_column")
    reading.recall(table.names, "weight_column")
    ignored, all_words = ignored_in(table, reading), dict(enumerate(map(word, table.names)))
    words = {i: all_words[i] for i in all_words if i not in ignored}
    # The ends keep their part even if a table of nodes has a column of the same name, which is ignored.
    sources, targets = named_ends(all_words if reading.has_tables else words)
    if reading.source_column:
        sources = [table.require(reading.source_column, "--source-column")]
    if reading.target_column:
        targets = [table.require(reading.target_column, "--target-column")]
    if sources and targets:
        source, target = sources[0], targets[0]
        late = source > 1 and all_words[source] in ("from", "origin")  # which may be a date or a place
        by_header = len(sources) == len(targets) == 1 and not (table.shifted or late)
        sure = by_header or bool(reading.source_column and reading.target_column)
    else:
        (source, target), sure = first_two(table, words, reading), False
    if source == target:
        raise HogeError(f"The source and the target are the same column of {table.origin}.")
    others = [i for i in words if i not in (source, target) and words[i] != "unnamed_0"]
    return EdgeColumns(table, source, target, others, sure)


def first_two(table: Table, words: dict[int, str], reading: Reading) -> list[int]:
    """Of the columns in `words`, but for weights and row numbers."""
    if reading.source_column or reading.target_column:
        raise HogeError(
            f"Name both ends of the edges in {table.origin}: --source-column and --target-column."
        )
    weight = table.find(reading.weight_column) if reading.weight_column else None
    free = [i for i in words if i != weight and (len(words) == 2 or words[i] not in WEIGHTS - {"w"})]
    if len(free) > 2 and words[free[0]] in ROW_NUMBERS:
        del free[0]
    if len(free) < 2:
        raise HogeError(
            f"{table.origin}, {table.place(0)}: an edge needs a source and a target, and this has only "
            f"{table.columns[0][0][:40]!r}. Separate them with a comma, a tab or a space."
        )
    return free[:2]


def choose_weights(table: Table, chosen: EdgeColumns, reading: Reading) -> int:
    if reading.weight_column:
        column = table.require(reading.weight_column, "--weight-column")
        if column in (chosen.source, chosen.target):
            raise HogeError(f"--weight-column: {table.names[column]!r} is one end of the edges.")
        return column
    named = [i for i in chosen.others if word(table.names[i]) in WEIGHTS]
    columns = named or [i for i in chosen.others if i > chosen.target]
    if len(columns) == 1:
        return columns[0]
    fault = f"--weighted needs one column of weights, but beside its edges {table.origin} has"
    if not chosen.others:
        raise HogeError(f"{fault} none.")
    names, example = [table.names[i] for i in chosen.others], table.word_for((columns or chosen.others)[0])
    raise HogeError(f"{fault} {some(names)}. Say which, such as --weight-column {example}.")


def read_weights(table: Table, column: int, sources: Sequence[str], targets: Sequence[str]) -> Array:
    cells, weights = table.columns[column], numbers(table, column)
    good = np.array(list(map(is_number, cells))) if weights is None else np.isfinite(weights) & (weights >= 0)
    if weights is None or not good.all():
        row = int(good.argmin())
        raise HogeError(
            f"{table.origin}, {table.place(row)}, the edge from {sources[row]} to {targets[row]}: the weight "
            f"{cells[row][:40]!r} in {table.names[column]!r} must be a finite number that is not negative. "
            "If the weights are in another column, name it with --weight-column."
        )
    return weights
