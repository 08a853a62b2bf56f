"""The plan for a table of edges: its first line, its layout, and which columns are the ends and the weights."""

import re
from itertools import combinations

from hoge_np.data.cells import is_number, is_text, present_in
from hoge_np.data.plan import IGNORED, Plan
from hoge_np.data.propose import vetoes
from hoge_np.data.questions import FIRST_LINE, Answer, Question, offers
from hoge_np.data.reading import Reading, recalled
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import ROW_KEYS, WEIGHT, bare, named_ends, plain, some, word
from hoge_np.errors import HogeError


def propose_edges(table: Table, described: set[str], reading: Reading) -> tuple[Table, Plan]:
    """`described` holds what the tables of nodes may call their nodes. The first line may become the header."""
    header = first_line(table, described, reading)
    if header and not table.has_header:
        counts = table.places[0] in table.uneven or is_number(table.text(0)[0])
        table = table.below_first_row(as_header=reading.format == "matrix" or not counts)
    plan = reading.begin("edges", table)
    plan.header = header
    # Beside a table of nodes, a column's number or the name of an end means a column of that table.
    names = [n for n in reading.ignore_columns if not (reading.beside and re.fullmatch(r"(column ?)?\d+", n))]
    kept = {*table.declared, *(sum(named_ends(table.names), ()) if reading.beside else ())}
    plan.give(IGNORED, set(table.select(names, reading.found)) - kept)
    if len(plan.roles) - len(plan.having(IGNORED)) < 2:
        raise HogeError(f"{table.where(0, 0)}: an edge needs two columns, a source and a target.")
    plan.layout = layout_of(table, plan, reading)
    if "matrix" in plan.layout:
        plan.give("edges", plan.having(""))
        return table, plan
    ends = given_ends(table, plan, reading) or usual_ends(table, plan, reading)
    if table.has_header and not table.declared:  # otherwise a row needs only its ends
        table.check_even()
    plan.give("", plan.having("source", "target"))
    plan.roles[ends[0]], plan.roles[ends[1]] = "source", "target"
    choose_weights(table, plan, reading)
    vetoes.check_edges(table, plan, described, reading)
    for column in plan.having(""):  # Gephi's column Type says of each edge whether it has a direction
        kinds = set(map(str.lower, table.distinct(column))) if word(table.names[column]) == "type" else {""}
        plan.roles[column] = "direction" if kinds <= {"directed", "undirected"} else IGNORED
    return table, plan


def first_line(table: Table, described: set[str], reading: Reading) -> bool | None:
    """Whether a first line that is not plainly a header is to be passed over. None if it is plainly a row."""
    if reading.header is not None or table.has_header or table.declared or table.unit != "line":
        return reading.header
    if reading.format == "matrix" or len(table.places) < 2 or len(table.names) < 2:
        return None
    first, second = ([cells[row] for cells in table.columns] for row in (0, 1))
    if not any(map(is_number, first)) and vetoes.stands_apart(table):
        if set(second[:2]) & described:
            return described.isdisjoint(first)
        twins = re.fullmatch(r"(\D{3,})(1 \1[2]|a \1b)", " ".join(map(plain, first[:2])))
        if twins and twins[1] not in plain(second[0]):  # such as gene1 and gene2
            return True
        doubt = "No other line names these."
    elif not (doubt := vetoes.counts_the_rest(table)):
        return None
    if reading.stored("edges").header is not None:
        return reading.stored("edges").header
    raise Question(table, None, f"is the first line, {some(first)}, an edge? {doubt}", FIRST_LINE)


def layout_of(table: Table, plan: Plan, reading: Reading) -> str:
    """Empty if each row is an edge between two nodes of one kind."""
    rest = table.with_columns([i for i, role in enumerate(plan.roles) if role != IGNORED])
    has_ends = reading.source_column or table.declared or named_ends(rest.names)
    stored = "" if reading.format else reading.stored("edges").layout
    if reading.format == "two-mode" or "two-mode" in stored:
        is_matrix = not has_ends and table.has_header and stored != "two-mode" and vetoes.may_be_matrix(rest)
        return "two-mode matrix" if is_matrix else "two-mode"
    if reading.format or stored == "edges":
        return "matrix" if reading.format == "matrix" else "" if table.declared else "edges"
    if has_ends:
        return "two-mode" if re.match(r"%\s*bip\b", table.comment) else ""  # as KONECT says it
    top, side = rest.names[1:], rest.text(0)
    same_names = len(top) == len(side) and (set(top) == set(side) or [*map(bare, top)] == [*map(bare, side)])
    names_both_sides = table.has_header and len(top) > 1 and same_names
    was_matrix = stored == "matrix" or (reading.is_unrecorded(table) and len(rest.names) > 3)
    return "matrix" if names_both_sides or (was_matrix and vetoes.may_be_matrix(rest)) else ""


def given_ends(table: Table, plan: Plan, reading: Reading) -> list[int]:
    """Those that the user, the format or the model's plan names. A header may name the end that the user did not."""
    if not (reading.source_column or reading.target_column):
        ends = [i for role in ("source", "target") for i in recalled(table, reading.stored("edges"), role)]
        return plan.having("source", "target") or (ends if len(ends) == 2 else [])
    ends = list((named_ends(table.names) or [(-1, -1)])[0])
    for end, name in enumerate([reading.source_column, reading.target_column]):
        ends[end] = table.require(name, ["--source-column", "--target-column"][end]) if name else ends[end]
    if -1 in ends or ends[0] == ends[1]:
        raise HogeError(f"Name two columns of {table.origin}, with --source-column and --target-column.")
    return ends


def usual_ends(table: Table, plan: Plan, reading: Reading) -> list[int]:
    """Those with conventional names, the only two columns, or the first two of `u v weight`."""
    free = [i for i in plan.having("") if not is_weight(table, i, reading)]
    free = [i for i in free if table.names[i] != ROW_NAMES or len(free) == 2] if free[1:] else plan.having("")
    named = named_ends(["" if role else name for name, role in zip(table.names, plan.roles, strict=True)])
    stored, ends, doubt = reading.stored("edges"), [], ""
    if table.uneven and not (table.has_header and named):
        doubt = f"Its rows differ in length. See {table.uneven[min(table.uneven)]}"
    elif len(named) == 1:
        ends, doubt = list(named[0]), vetoes.against_named_ends(table, named[0], free)
    elif reading.is_unrecorded(table):
        ends = free[:2]
    elif stored.having("source", "target") not in ([], [0, 1]):
        doubt = f"It lacks the columns that the model was trained with, {some(stored.names)}."
    elif len(free) == 2 or (not table.has_header and len(free) == 3):
        ends, doubt = free[:2], vetoes.against_first_two(table, free)
    if ends and not doubt:
        return ends
    answers = likely_readings(table, free, named, reading)
    raise Question(table, plan, f"which columns hold the two ends of an edge? {doubt}", answers)


def likely_readings(table: Table, free: list[int], named: list[tuple], reading: Reading) -> list[Answer]:
    """The two ends draw on one set of nodes, so pairs of columns that have much in common come first."""

    def rank(ends: tuple[int, int]) -> tuple:
        shared, share = vetoes.overlap(table, *ends)
        variety = min(len(table.distinct(end)) for end in ends)
        counting = any(vetoes.counts_rows(table, end) for end in ends)
        usual = ends == (0, 1) and share > 0.25 and not table.has_header
        hopeless = variety == 1 or vetoes.mostly_loops(table, *ends)
        return hopeless, counting, not usual, -shared * share, -variety

    columns = [i for i in sorted({0, *free})[:10] if not table.has_fractions(i)]
    pairs = sorted(dict.fromkeys([*named, *combinations(columns, 2)]), key=rank)
    answers: list[Answer] = []
    for source, target in dict.fromkeys([*pairs[:2], *named[:1], (free[0], free[1]), *pairs[2:3]]):
        options = {"source_column": table.word_for(source), "target_column": table.word_for(target)}
        answers.append((f"edges from {table.names[source]!r} to {table.names[target]!r}", options))
    if not reading.format and vetoes.may_be_matrix(table):
        matrices: list[Answer] = [("an adjacency matrix", {"format": "matrix"})]
        if table.has_header and len(table.distinct(0)) == len(table.places):
            matrices.append(("a matrix between two kinds of node", {"format": "two-mode"}))
        return matrices + answers[:1] if table.names[3:] or vetoes.is_square(table) else answers + matrices
    has_gaps = any("" in table.distinct(i) for i in free[1:3])
    if not reading.format and (table.uneven or has_gaps or vetoes.holds_nodes(table, free)):
        answers.insert(0 if len(table.distinct(free[0])) == len(table.places) else len(answers), vetoes.LISTS)
    return answers


def is_weight(table: Table, column: int, reading: Reading) -> bool:
    named = reading.weight_column and table.find(reading.weight_column) == column
    return bool(named) or word(table.names[column]) in WEIGHT


def choose_weights(table: Table, plan: Plan, reading: Reading) -> None:
    """The named column, or else the one with a conventional name, or else the only one after the ends."""
    others = [i for i in plan.having("", "weight") if word(table.names[i]) not in ROW_KEYS]
    usual = plan.having("weight") or [i for i in others if word(table.names[i]) in WEIGHT]
    plan.give("", others)
    if reading.weight_column:
        column = table.require(reading.weight_column, "--weight-column")
        if plan.roles[column] in ("source", "target"):
            raise HogeError(f"--weight-column: {table.names[column]!r} is one end of the edges.")
        return plan.give("weight", [column])
    if not reading.weighted:
        if any(table.distinct(i) - {"", "1", "1.0"} for i in usual):
            reading.note(table.origin, "its edges have weights, which are not used (--weighted reads them)")
        return None
    stored = reading.stored("edges")
    after = others if others and others[0] > max(plan.having("source", "target")) else []
    chosen = recalled(table, stored, "weight") or (others if stored.having("weight") else usual or after)
    if len(chosen) == 1 and not plan.roles[chosen[0]]:
        return plan.give("weight", chosen)
    numeric = [i for i in others if not is_text(table, i) and present_in(table, i)]
    if not numeric:
        raise HogeError(f"--weighted needs weights, and {table.origin} has no numbers beside its edges.")
    numeric.sort(key=lambda i: (i not in usual, i < max(plan.having("source", "target"))))
    raise Question(table, plan, "which column holds the weights?", offers(table, "weight", numeric))
