"""Which columns hold the user's own split: words such as train and test, or masks."""

from itertools import permutations

from hoge_np.data.cells import MISSING, TRUTH, spelling
from hoge_np.data.plan import IGNORED, Plan
from hoge_np.data.questions import Answer, Question
from hoge_np.data.reading import NONE, Reading
from hoge_np.data.table import Table
from hoge_np.data.words import PARTS, SPLIT, mask_part, some, word
from hoge_np.errors import HogeError

YES_OR_NO = MISSING | {*TRUTH, "0", "1", "0.0", "1.0"}
NO_SPLIT: Answer = "no split", {"split_column": NONE}


def choose_split(table: Table, plan: Plan, reading: Reading) -> None:
    words = {i: word(table.names[i]) for i in plan.having("") if not table.has_fractions(i)}
    any_masks = [i for i in words if mask_part(words[i]) is not None and values_of(table, i) <= YES_OR_NO]
    masks = [i for i in any_masks if words[i] not in PARTS]  # a bare "train" may be one word of a vocabulary
    texts = {i: values_of(table, i) for i in words if table.floats(i) is None}
    worded = [i for i in texts if {PARTS[value] for value in texts[i] & PARTS.keys()} > {0}]
    called_split = [i for i in words if SPLIT.fullmatch(words[i]) and ("split" in words[i] or i in worded)]
    if reading.says_none("split_column"):
        chosen = []
    elif reading.split_column:
        chosen = table.select([reading.split_column], reading.found)
        chosen = chosen or table.select(reading.split_column.split(","), reading.found)
        reading.found.update([reading.split_column] if chosen else [])
        if set(chosen) & set(any_masks) and not reading.split_values:
            chosen = masks if chosen[0] in masks else any_masks
    else:
        chosen = called_split or masks
        coded = [i for i in words if words[i].endswith("split") and 1 < len(table.distinct(i)) < 4]
        doubtful = worded or coded or (any_masks if are_enough(table, any_masks) else [])
        if doubtful and not called_split and not are_enough(table, masks):
            names = some([table.names[i] for i in doubtful])
            answer = f"the split from {names}", {"split_column": ",".join(map(table.word_for, doubtful))}
            raise Question(table, plan, f"is the split in {names}?", [answer, NO_SPLIT])
    # Whatever is chosen, these are no features.
    only_parts = [i for i in worded if texts[i] <= MISSING | PARTS.keys()]
    plan.give(IGNORED, {*masks, *called_split, *only_parts} - set(chosen))
    if set(chosen) <= set(any_masks) and not reading.split_values:
        if chosen and not are_enough(table, chosen):
            text = f"{table.names[chosen[0]]!r} is only part of a split, which needs train_mask and another mask."
            raise Question(table, plan, text, [NO_SPLIT])
    else:
        plan.split_values = reading.split_values.split(",") if reading.split_values else []
        for column in chosen:
            check_words(table, plan, column)
    plan.give("split", chosen)


def check_words(table: Table, plan: Plan, column: int) -> None:
    """Only the user knows which of 0, 1 and 2 is which part."""
    values, name = sorted(table.distinct(column) - {""}), table.names[column]
    trains = {spelling(plan.split_values[0])} if plan.split_values else {"train", "training"}
    if trains.intersection(map(spelling, values)):
        return
    if plan.split_values or not 1 < len(values) < 4:
        raise HogeError(
            f"{name!r} in {table.origin} says {some(values)}, and no node trains. Write train, validation or test, "
            f"name the three with --split-values, or use --split-column {NONE}."
        )
    parts = ("train", "validation", "test") if len(values) == 3 else ("train", "test")
    answers: list[Answer] = []
    for order in permutations(values):
        meaning = ", ".join(f"{value} is {part}" for value, part in zip(order, parts, strict=True))
        answers.append((meaning, {"split_values": ("," if len(order) == 3 else ",,").join(order)}))
    raise Question(table, plan, f"which value of {name!r} is which part of the split?", [*answers, NO_SPLIT])


def values_of(table: Table, column: int) -> set[str]:
    return set(map(str.lower, table.distinct(column)))


def are_enough(table: Table, masks: list[int]) -> bool:
    return {mask_part(table.names[i]) for i in masks} > {0}
