"""The user's own split: a column of train, validation and test, or three columns of masks."""

import re
from itertools import combinations

import numpy as np

from hoge_np.arrays import Array
from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import MISSING, TRUTH
from hoge_np.data.tables.table import Table
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError
from hoge_np.graph import Split

TRAIN, VALIDATION, TEST = range(3)
SPELLINGS = {TRAIN: "train training", VALIDATION: "val valid validation dev", TEST: "test testing"}
PART_OF = {word: part for part, words in SPELLINGS.items() for word in words.split()}
EVERYDAY_WORDS = {"training", "testing", "dev"}
NO_PART = MISSING | {"unused", "unlabelled", "unlabeled"}
MASK = re.compile(rf"(?:is|in|mask)?({'|'.join(PART_OF)})(?:masks?|set)?")
YES_OR_NO = MISSING | {*TRUTH, "0", "1", "0.0", "1.0"}


def splits_from(table: Table, columns: list[int], reading: Reading) -> tuple[set[int], list[Split]]:
    """Those of the columns that hold a split, and the splits to use, as masks over the table's rows."""
    named = table.select([reading.split_column], reading.found) if reading.split_column else set()
    worded, departments = worded_columns(table, columns, named)
    masks = mask_columns(table, columns, named)
    holding = {*worded, *masks.values()}
    if reading.model or (reading.split_column and not named):
        return holding, []
    for column in departments:
        reading.note(table.origin, f"{table.names[column]!r} was not taken for a split (see --split-column)")
    used = [column for column in worded if column in named or not named]
    splits = [from_words(table, column, reading) for column in used]
    if not used and TRAIN in masks and len(masks) > 1:
        used, splits = list(masks.values()), [from_masks(table, masks)]
    if used:
        reading.note(table.origin, f"the split from {some([table.names[i] for i in used])}")
    elif named:
        raise HogeError(
            f"--split-column: {reading.split_column!r} is a mask, and needs val_mask or test_mask too."
        )
    elif masks:
        reading.warn(
            f"{some([table.names[i] for i in masks.values()])} in {table.origin} was not used. A split needs "
            "train_mask, and val_mask or test_mask too"
        )
    return holding, splits


def split_columns(table: Table, columns: list[int]) -> set[int]:
    worded, _ = worded_columns(table, columns, set())
    return {*worded, *mask_columns(table, columns, set()).values()}


def worded_columns(table: Table, columns: list[int], named: set[int]) -> tuple[list[int], list[int]]:
    """Those that say train, validation or test, and those passed over because they may list departments.

    One that the user has `named` may say other things too.
    """
    worded, departments = [], []
    for column in columns:
        values = values_of(table, column)
        parts = {PART_OF[word] for word in values & PART_OF.keys()}
        plainly = len(parts) > 1 and len(strays_in(values)) < 3
        if column not in named and may_be_departments(table, column, values):
            departments.append(column)
        elif TRAIN in parts and (plainly or column in named):
            worded.append(column)
        elif column in named and mask_part(table, column) is None:
            raise HogeError(
                f"--split-column: {table.names[column]!r} in {table.origin} must say train, validation or "
                f"test, or be empty, and some nodes must train. It says {some(sorted(values))}."
            )
    return worded, departments


def may_be_departments(table: Table, column: int, values: set[str]) -> bool:
    """Whether "training" and "testing" stand beside other words, such as "sales", too often to be slips."""
    words = values & PART_OF.keys()
    everyday = "training" in words and len(words) > 1 and words <= EVERYDAY_WORDS
    if not everyday or "split" in plain(table.names[column]):
        return False
    strays = strays_in(values)
    return bool(np.mean([cell.lower() in strays for cell in table.columns[column]]) > 0.05)


def mask_columns(table: Table, columns: list[int], named: set[int]) -> dict[int, int]:
    """For each part, its column. A bare word such as "train" or "valid" may just as well be a feature."""
    part_of = {i: part for i in columns if (part := mask_part(table, i)) is not None}
    words = {part: i for i, part in part_of.items() if plain(table.names[i]) in PART_OF}
    masks = {part: i for i, part in part_of.items() if plain(table.names[i]) not in PART_OF}
    with_words = words | masks
    if words and (named & part_of.keys() or share_out([marked(table, i) for i in with_words.values()])):
        masks = with_words
    if TRAIN in masks:
        return masks
    return {part: i for part, i in masks.items() if re.search("mask|istest", plain(table.names[i]))}


def share_out(masks: list[Array]) -> bool:
    """Whether they mark every row, or keep apart as a split does, and not merely because they are rare."""
    times_marked = np.sum(masks, axis=0)
    covered, shared = np.mean(times_marked > 0), np.sum(times_marked > 1)
    by_chance = sum(one.sum() * other.mean() for one, other in combinations(masks, 2))
    return bool(covered == 1 or (shared <= by_chance / 4 and (by_chance > 10 or covered >= 0.5)))


def marked(table: Table, column: int) -> Array:
    return np.isin(np.char.lower(table.columns[column]), ("true", "yes", "1", "1.0"))


def mask_part(table: Table, column: int) -> int | None:
    match = MASK.fullmatch(plain(table.names[column]))
    return PART_OF[match[1]] if match and values_of(table, column) <= YES_OR_NO else None


def from_words(table: Table, column: int, reading: Reading) -> Split:
    if strays := strays_in(values_of(table, column)):
        reading.warn(
            f"nodes whose {table.names[column]!r} is {some(sorted(strays))} are in no part of the split. "
            "Write train, validation or test, or leave the cell empty. If the column is no split, use "
            "--split-column none"
        )
    parts = np.array([PART_OF.get(cell.lower(), -1) for cell in table.columns[column]])
    return Split(parts == TRAIN, parts == VALIDATION, parts == TEST)


def from_masks(table: Table, masks: dict[int, int]) -> Split:
    nobody = np.zeros(len(table.places), bool)
    return Split(*(marked(table, masks[part]) if part in masks else nobody for part in SPELLINGS))


def values_of(table: Table, column: int) -> set[str]:
    return set(map(str.lower, set(table.columns[column])))


def strays_in(values: set[str]) -> set[str]:
    return values - NO_PART - PART_OF.keys()
