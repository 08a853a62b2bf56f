"""The plan for a table of nodes: which column holds the ids, and what type of feature the others are."""

import re

from hoge_np.data.cells import as_categories, is_text, present_in, vectors
from hoge_np.data.plan import IGNORED, Plan
from hoge_np.data.propose.labels import choose_label
from hoge_np.data.propose.splits import choose_split
from hoge_np.data.questions import Answer, Question, offers
from hoge_np.data.reading import NONE, Reading, recalled
from hoge_np.data.table import ROW_NAMES, Table
from hoge_np.data.words import FEATURE, ID, looks_like_id, names_nodes, plain, some, word
from hoge_np.errors import HogeError
from hoge_np.graph.features import source_column

MOST_CATEGORIES = 50
LOOKS = {"graphics", "labelgraphics", "viz", "pos", "position", "selected", "shapetype"}
COLOUR = re.compile(r"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?|rgba?\(.*\)|")


def propose_nodes(table: Table, part: str, wanted: set[str], known: set[str], reading: Reading) -> Plan:
    """What is `wanted` of the table is its "labels", its "features" or both. `known` holds the edges' ids."""
    plan = reading.begin(part, table)
    stored = reading.stored(part) if table.declared else reading.stored(part, "nodes", "features", "labels")
    plan.give(IGNORED, set(table.select(reading.ignore_columns, reading.found)) - set(table.declared))
    if wanted == {"features"} and not table.declared and propose_triples(table, plan, known, reading):
        return plan
    choose_id(table, plan, stored, known, reading)
    plan.give(IGNORED, [i for i in plan.having("") if table.names[i] == ROW_NAMES])
    asked = table.select(reading.feature_columns, reading.found)
    plan.give("features", [i for i in asked if not plan.roles[i] and "features" in wanted])
    if "labels" in wanted and reading.label_column and not reading.says_none("label_column"):
        choose_label(table, plan, part == "labels", reading)
    if wanted and not reading.model:
        choose_split(table, plan, reading)
        set_drawing_aside(table, plan)
    if "labels" in wanted and not reading.label_column:
        choose_label(table, plan, part == "labels", reading)
    if "features" in wanted and reading.model and (reading.model.columns or not reading.model.n_features):
        recall_types(table, plan, stored, reading)
    elif "features" in wanted:
        choose_types(table, plan, reading)
    plan.give(IGNORED, plan.having("", "drawn"))
    return plan


def propose_triples(table: Table, plan: Plan, known: set[str], reading: Reading) -> bool:
    """(node, feature, value) rows, or just (node, feature): by the header, or without one if nodes repeat."""
    words = {i: word(table.names[i]) for i in plan.having("") if table.names[i] != ROW_NAMES}
    if len(words) not in (2, 3) or reading.says_none("id_column"):
        return False
    rank = {**dict.fromkeys(ID, 0), **dict.fromkeys(FEATURE, 2), "value": 4}
    columns = sorted(words, key=lambda i: rank.get(words[i], 1 if i == min(words) else 3))
    if table.has_header and words[columns[1]] not in FEATURE:
        return False
    nodes, rows = table.distinct(columns[0]), len(table.places)
    repeats = rows > len(nodes) * (1 if table.has_header else 1.2)  # a lone repeat is more likely a conflict
    said = "value" in words.values() or reading.stored("features").layout == "triples"
    # With just as many rows as the graph has nodes, it may be a table of features without ids.
    fits = len(known & nodes) > min(len(nodes), len(known)) / 2
    if fits and (said or repeats) and (rows != len(known) or (table.has_header and len(nodes) > 2)):
        plan.layout, plan.roles = "triples", [IGNORED] * len(plan.roles)
        for column, role in zip(columns, ("id", "feature", "value"), strict=False):
            plan.roles[column] = role
    return plan.layout == "triples"


def choose_id(table: Table, plan: Plan, stored: Plan, known: set[str], reading: Reading) -> None:
    same_columns = not stored.file or set(table.names) <= set(stored.names)
    as_in_training = stored.layout == "numbered rows" and same_columns and not reading.id_column
    if not table.declared and (reading.says_none("id_column") or as_in_training):
        plan.layout = "numbered rows"
        return
    named = table.select([reading.id_column] if reading.id_column else [], reading.found)
    named = named or [i for i in recalled(table, stored, "id") if same_columns or table.names[i] != ROW_NAMES]
    chosen = named or plan.having("id") or [usual_id(table, plan, known)]
    plan.give(IGNORED, plan.having("id"))
    plan.give("id", chosen)


def usual_id(table: Table, plan: Plan, known: set[str]) -> int:
    """The column that is called id, or else the first. Row numbers give way to the column after them."""

    def matched(column: int) -> int:
        return len(known & table.distinct(column))

    free, rows = plan.having("") or [0], len(table.places)
    likely = [i for i in free if could_be_ids(table, i, known)]
    has_index = table.unit == "row" and (table.indexed or table.names[0] == ROW_NAMES)
    # Beside a frame's index, "node" may be one word of a vocabulary.
    called_id = [i for i in (likely if has_index else free) if word(table.names[i]) in ID]
    chosen = (called_id or free)[0]
    if table.names[chosen] == ROW_NAMES and free[1:] and free[1] in likely:
        same = table.text(chosen) == table.text(free[1])
        chosen = free[1] if matched(free[1]) > matched(chosen) or (same and free[2:]) else chosen
    merely_first = table.has_header and not called_id and not table.indexed

    def is_rival(i: int) -> bool:
        as_good = matched(i) >= matched(chosen) and (merely_first or looks_like_id(table.names[i]))
        counts_rows = table.names[i] == ROW_NAMES and matched(chosen)
        return (as_good or matched(i) > 2 * matched(chosen)) and not counts_rows

    rivals = [i for i in likely if is_rival(i) and table.text(i) != table.text(chosen)]
    unlike_ids = len(table.distinct(chosen)) < rows or 2 * matched(chosen) < min(rows, len(known))
    rows_fit = ("0" in known) != (str(rows) in known) and all(n.isdecimal() and int(n) <= rows for n in known)
    by_order = unlike_ids and rows_fit and not called_id and not has_index
    if not (rivals or by_order):
        return chosen
    columns = sorted([i for i in likely if i == chosen] + rivals, key=matched, reverse=True)[:4]
    answers = offers(table, "id", columns)
    answers += [("row n is node n", {"id_column": NONE})] if by_order else []
    counts = ", ".join(f"{matched(i):,} of the values in {table.names[i]!r}" for i in [chosen, *rivals[:3]])
    raise Question(table, plan, f"which column holds the node ids? The edges mention {counts}.", answers)


def could_be_ids(table: Table, column: int, known: set[str]) -> bool:
    numbers = None if table.has_fractions(column) else table.floats(column)
    if numbers is not None and numbers.max() + 1 < numbers.min() + len(numbers) / 2:
        return False  # as in a column of word counts, of which there may be thousands
    if table.has_fractions(column) and str(table.columns[column][0]) not in known:
        return False
    values = table.distinct(column)
    return 2 * len(values) > len(table.places) and 2 * len(values & known) > min(len(values), len(known))


def set_drawing_aside(table: Table, plan: Plan) -> None:
    """A drawing is often coloured by class, and laid out by it too. Only x, y, z and size are in doubt."""
    texts = [i for i in plan.having("") if table.floats(i) is None]
    plan.give(IGNORED, [i for i in texts if all(map(COLOUR.fullmatch, table.distinct(i)))])
    has_names = [*map(plain, table.names[:2])] == ["id", "label"] and len(table.places) > 2
    is_gephis = has_names and len(table.distinct(1)) == len(table.places)
    if is_gephis and not plan.roles[1] and plan.having("")[1:]:
        plan.roles[1] = IGNORED  # the nodes' names
    place = {plain(table.names[i]): i for i in plan.having("") if table.declared or is_gephis}
    plan.give(IGNORED, [place[name] for name in LOOKS & place.keys()])
    drawn = [place[name] for name in ("x", "y", "z", "size", "r", "g", "b") if name in place]
    if {"r", "g", "b"} <= place.keys():
        plan.give(IGNORED, drawn)
    elif {"x", "y"} <= place.keys() and not table.text(place["x"])[0].startswith("["):  # PyG's x is a vector
        plan.give("drawn", drawn)


def recall_types(table: Table, plan: Plan, stored: Plan, reading: Reading) -> None:
    """The names of a trained model's features say which columns it needs, and of what type."""
    features = set(reading.model.columns if reading.model.n_features else ())
    types = {source_column(name): "category" if "=" in name else "list" for name in features}
    for column in plan.having("features", ""):
        name = table.names[column]
        plan.roles[column] = "number" if name in features else types.get(name, IGNORED)
    # Without a header, a feature's name is its position. Only columns after the last feature can go unnoticed.
    moved = stored.file and not table.has_header and len(stored.names) != len(table.names)
    if moved and types.keys() != {f"column {n + 2}" for n in range(len(types))}:
        raise HogeError(
            f"{table.origin} has no header and {len(table.names)} columns, where training's had {len(stored.names)}. "
            "The model takes them by position, so keep every column in its place, if need be filled with NA."
        )


def choose_types(table: Table, plan: Plan, reading: Reading) -> None:
    labels = reading.plans.get("labels", Plan())
    # A label's name such as 0 means nothing: pandas gives it to any frame.
    namesakes = {labels.names[i] for i in labels.having("label") if not labels.names[i].isdecimal()}
    for column in plan.having("features"):
        plan.roles[column] = feature_type(table, column, asked=True)
    if reading.feature_columns:
        return
    ids = [table.text(i) for i in plan.having("id")]
    for column in plan.having(""):
        is_copy = not table.is_typed(column) and table.columns[column] in ids
        is_label = table.has_header and table.names[column] in namesakes
        plan.roles[column] = IGNORED if is_copy or is_label else feature_type(table, column)
    if drawn := [table.names[i] for i in plan.having("drawn")]:
        every = [table.names[i] for i in plan.having("drawn", "number", "category", "list")]
        answers: list[Answer] = [("they only place the nodes in a drawing", {"ignore_columns": drawn})]
        answers.append(("they are features", {"feature_columns": every}))
        plan.give("", plan.having("drawn"))
        raise Question(table, plan, f"are {some(drawn)} features, or part of a drawing?", answers)


def feature_type(table: Table, column: int, asked: bool = False) -> str:
    """Further ids, and text that is as varied as names, are left out unless the user asked for them."""
    rows = len(table.places)
    may_be_ids = names_nodes(table.names[column]) and not asked and not table.has_fractions(column)
    if may_be_ids and len(table.distinct(column)) == rows:
        return IGNORED
    if (values := table.floats(column)) is not None:
        return "number" if (values == values).any() else IGNORED
    if not present_in(table, column):
        return IGNORED
    if vectors(table.text(column)) is not None:
        return "list"
    if not is_text(table, column):
        return "number"
    few = len(set(as_categories(table.text(column)))) <= min(MOST_CATEGORIES, rows - 1, max(rows / 2, 5))
    return "category" if few or asked else IGNORED
