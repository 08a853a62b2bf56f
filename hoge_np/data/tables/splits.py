"""The user's own split: a column of train, validation and test, or three columns of masks."""

import re

import numpy as np

from hoge_np.data.reading import Reading
from hoge_np.data.tables.cells import MISSING, TRUTH
from hoge_np.data.tables.table import Table
from hoge_np.data.words import plain, some
from hoge_np.errors import HogeError
from hoge_np.graph import Split

PART_OF = {
    "train": 0,
    "training": 0,
    "val": 1,
    "valid": 1,
    "validation": 1,
    "dev": 1,
    "test": 2,
    "testing": 2,
}
NO_PART = MISSING | {"unused", "unlabelled", "unlabeled"}
MASK = re.compile(rf"(?:is|in|mask)?({'|'.join(PART_OF)})(?:masks?|set)?")
YES_OR_NO = MISSING | {*TRUTH, "0", "1", "0.0", "1.0"}


def splits_from(table: Table, columns: list[int], reading: Reading) -> tuple[set[int], list[Split]]:
    """Those of the columns that hold a split, and the splits to use, as masks over the table's rows."""
    named = table.select([reading.split_column], reading.found) if reading.split_column else set()
    worded, masks = {}, {}
    for column in columns:
        cells = table.columns[column]
        values = set(map(str.lower, set(cells)))
        parts_named = {PART_OF[word] for word in values & PART_OF.keys()}
        strays = values - NO_PART - PART_OF.keys()
        if (match := MASK.fullmatch(plain(table.names[column]))) and values <= YES_OR_NO:
            masks[PART_OF[match[1]]] = column
        elif 0 in parts_named and (column in named or len(parts_named) > 1 and len(strays) < 3):
            worded[column] = sorted(strays)
        elif column in named:
            raise HogeError(
                f"--split-column: {table.names[column]!r} in {table.origin} must say train, validation or "
                f"test, or be empty, and some nodes must train. It says {some(sorted(values))}."
            )
    # Without a mask for training, "valid" or "is_dev" may well be a feature.
    masks = {
        part: i for part, i in masks.items() if 0 in masks or re.search("mask|istest", plain(table.names[i]))
    }
    holding = {*worded, *masks.values()}
    if reading.model or (reading.split_column and not named):
        return holding, []
    splits = []
    for column in (used := [column for column in worded if column in named or not named]):
        if worded[column]:
            reading.warn(
                f"nodes whose {table.names[column]!r} is {some(worded[column])} are in no part of the split. "
                "Write train, validation or test, or leave the cell empty"
            )
        parts = np.array([PART_OF.get(cell.lower(), -1) for cell in table.columns[column]])
        splits.append(Split(parts == 0, parts == 1, parts == 2))
    if not used and len(masks) > 1 and 0 in masks:
        used, empty = list(masks.values()), [""] * len(table.places)
        three = [table.columns[masks[part]] if part in masks else empty for part in range(3)]
        splits = [Split(*(np.isin(np.char.lower(cells), ("true", "yes", "1", "1.0")) for cells in three))]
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
