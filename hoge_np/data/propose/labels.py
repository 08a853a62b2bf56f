"""Which column holds the classes, and which of its values mean no label."""

import re
from collections import Counter

from hoge_np.data.cells import as_cell, as_float, is_missing, is_number, is_text, present_in, spelling
from hoge_np.data.plan import Plan
from hoge_np.data.questions import Answer, Question, offers
from hoge_np.data.reading import NONE, Nodes, Reading, recalled
from hoge_np.data.table import Table
from hoge_np.data.words import GROUPING, LABEL, names_nodes, some, word
from hoge_np.errors import HogeError

GAPS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "?", "\\n"}
DOUBTFUL = re.compile(r"(?i)none|unk(nown)?|unlabell?ed|no.?label|missing|undefined|unassigned|--?|\.")
NO_LABELS: Answer = "no labels", {"label_column": NONE}


def choose_label(table: Table, plan: Plan, required: bool, reading: Reading) -> None:
    """A file of labels is `required` to have some. For a trained model, no other table is searched."""
    if reading.label_column:
        chosen = [table.require(reading.label_column, "--label-column")]
        if plan.roles[chosen[0]] == "id":
            raise HogeError(f"--label-column names the ids of {table.origin}. Name others with --id-column.")
        if fault := objection(table, chosen[0]):
            raise HogeError(f"{table.origin}: {fault} Name another, or use --label-column none.")
    elif reading.model and not required:
        return
    else:
        chosen = recalled(table, reading.stored("labels", "nodes"), "label")
        chosen = [i for i in chosen if not plan.roles[i]] or usual_label(table, plan, required)
    for column in chosen:
        plan.roles[column] = "label"
        choose_unlabelled(table, plan, column, reading)


def usual_label(table: Table, plan: Plan, required: bool) -> list[int]:
    """The one with a conventional name, or the only one that is not full of names."""
    free, words = plan.having(""), list(map(word, table.names))
    if required and not free:
        raise HogeError(f"{table.origin} needs ids and labels. If row n is node n, use --id-column {NONE}.")
    rest = free if required and len(free) == 1 else [i for i in free if not holds_names(table, i)]
    # In a graph file, "label" is usually a node's name. Beside a number x, a number y may be a coordinate.
    has_x = "x" in words and table.floats(words.index("x")) is not None
    named = [i for i in (rest if table.declared else free) if words[i] in LABEL]
    named = [i for i in named if not (has_x and words[i] == "y" and table.floats(i) is not None)]
    linqs = not table.has_header and len(free) > 2 and [i for i in free if is_text(table, i)] == free[-1:]
    chosen = named or (free[-1:] if linqs else rest)
    doubt = objection(table, chosen[0]) if len(chosen) == 1 else ""
    if len(chosen) == 1 and not doubt:
        if named or required or is_text(table, chosen[0]) or words[chosen[0]] in GROUPING:
            return chosen
        doubt = f"The values in {table.names[chosen[0]]!r} could be classes, or a feature."
    candidates = dict.fromkeys(named + (rest if len(rest) <= 20 else rest[:10] + rest[:-11:-1]))
    possible = [i for i in candidates if not objection(table, i) and len(table.distinct(i)) > 1]
    if not (possible or named or required):
        return []
    possible.sort(key=lambda i: (i not in named, not is_text(table, i), len(table.distinct(i))))
    vetoed = [table.names[i] for i in named if i not in possible]  # which must not become a feature instead
    without = {"ignore_columns": vetoed} if vetoed else {}
    answers = [(text, said | without) for text, said in [*offers(table, "label", possible), NO_LABELS]]
    raise Question(table, plan, f"which column holds the classes? {doubt}", answers)


def holds_names(table: Table, column: int) -> bool:
    """Text that seldom repeats, further ids, and a column that says nothing."""
    if table.has_fractions(column):
        return False
    values, rows = len(present_in(table, column)), len(table.places)
    if values == rows and (table.declared or names_nodes(table.names[column])):
        return True
    return not values or (is_text(table, column) and (too_many(values, rows) or values == rows > 2))


def too_many(classes: int, nodes: int) -> bool:
    return classes > max(20, nodes / 3) or classes == nodes > 5


def objection(table: Table, column: int) -> str:
    """Why these are not classes. Empty if they may be."""
    name = repr(table.names[column])
    present = {"0.5"} if table.has_fractions(column) else present_in(table, column)
    for cell in sorted(present):
        if is_number(cell) and not as_float(cell).is_integer():
            return f"{name} looks like a measurement. Group the values into classes first."
        parts = [part.strip() for part in cell.split(",")]
        if re.search(r"\S\s*[;|]\s*\S|^\[.*[, ].*\]$", cell) or (parts[1:] and present.intersection(parts)):
            return f"{cell[:40]!r} in {name} looks like several labels, and only one class for each node is supported."
    nodes = sum(count for cell, count in Counter(table.text(column)).items() if not is_missing(cell))
    if too_many(len(present), nodes):
        return f"{name} is as varied as names or measurements: {nodes:,} nodes have {len(present):,} values."
    return ""


def choose_unlabelled(table: Table, plan: Plan, column: int, reading: Reading) -> None:
    """An empty value among the user's says that those are all, and that any other is a class."""
    values, said = sorted(table.distinct(column) - {""}), set(map(spelling, reading.unlabelled))
    plan.unlabelled = [value for value in values if spelling(value) in said]
    values = [value for value in values if value not in plan.unlabelled and "" not in said]
    gaps = [value for value in values if value.lower() in GAPS]
    doubtful = list(filter(DOUBTFUL.fullmatch, values))
    if "NA" in gaps and all(re.fullmatch("[A-Z]{2}", value) for value in values):  # as with continents
        doubtful.append("NA")
    if -1 in (rest := set(map(spelling, values)) - GAPS) and rest != {-1, 1}:
        is_scale = rest == {-1, 0, 1} or -2 in rest
        (doubtful if is_scale else gaps).extend(value for value in values if spelling(value) == -1)
    if reading.model:  # training settled what the classes are
        classes = set(map(spelling, reading.model.classes.tolist()))
        stored = reading.stored("labels", "nodes", "attributes").unlabelled
        gaps = [v for v in values if v in gaps + doubtful + stored and spelling(v) not in classes]
    elif doubtful:
        sure = [*reading.unlabelled, *(value for value in gaps if value not in doubtful)]
        answers = [(f"{some(doubtful)} is a class", {"unlabelled": [*sure, ""]})]
        answers += [(f"{some(doubtful)} means no label", {"unlabelled": [*sure, *doubtful]})]
        if doubtful[0].lower().startswith("un"):
            answers.reverse()
        for value in doubtful if doubtful[1:] else ():
            answers.append((f"only {value!r} means no label", {"unlabelled": [*sure, value, ""]}))
        raise Question(table, plan, f"does the label {some(doubtful)} mean no label?", answers)
    plan.unlabelled += gaps


def check_given_labels(nodes: Nodes, from_file: bool, reading: Reading) -> None:
    """Labels that come as values, and not in a table. A file of arrays may keep names under the key for labels."""
    if nodes.labels is None or reading.model:
        return
    words = [label if isinstance(label, str) else "" for label in nodes.labels]
    table = Table(nodes.origin, ["label"], [words], range(len(words)), unit="row")
    if from_file and too_many(len(set(nodes.labels)), len(words)):
        table.columns = [list(map(as_cell, nodes.labels))]
        raise Question(table, None, "its labels are as varied as names. --labels gives others.", [NO_LABELS])
    choose_unlabelled(table, Plan(roles=["label"]), 0, reading)
