"""Names as people type them: comparing them, quoting them, and knowing the conventional names of columns.

A conventional name counts only as a whole, without letter case or punctuation.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

ENDS = [
    (r"(source|src|from)(node)?(id)?|startid", r"(target|dst|dest|destination|to)(node)?(id)?|endid"),
    (r"(id|node)1", r"(id|node)2"),
    (r"ego|sender|origin|subject|parent", r"alter|receiver|recipient|destination|object|child"),
]
WEIGHT = {"weight", "weights", "edgeweight", "w"}
ID = {"id", "node", "nodeid", "vertex"}
LABEL = {"label", "labels", "class", "classes", "target", "y"}
GROUPING = {"community", "cluster", "group", "category", "type"}  # whole numbers under these are no counts
FEATURE = {"feature", "featureid", "featureindex", "featurename", "word", "wordid", "term", "token"}
SPLIT = re.compile(r"(split|set|subset|part|partition|fold)\d*")
PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2, "testing": 2}
ROW_KEYS = {"id", "key", "unnamed0"}  # in a table of edges, these name the row
MASK = re.compile(rf"(is|in|mask)?(?P<part>{'|'.join(PARTS)})(masks?|set)?")


def as_typed(text: str) -> str:
    """One spelling for text that looks the same: é as one character, ordinary spaces, and none at the ends.

    The ' that keeps a spreadsheet from running @name or =A1, in the files that we write, is taken off again.
    """
    text = (text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")).strip()
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def plain(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def bare(node: str) -> str:
    """An id without letter case or width, a closing mark, or zeros that do not change its value."""
    return re.sub(r"^0*(\d+)(\.0*)?$", r"\1", unicodedata.normalize("NFKC", node).strip("'\";.").casefold())


def is_broken(node: str) -> bool:
    """Whether an id opens a bracket that it does not close, as the first half of (4, 7) does."""
    return node[:1] in ("(", "[", "{") and {"(": ")", "[": "]", "{": "}"}[node[0]] not in node


def in_order(ids: set[str]) -> list[Any]:
    """By number if they are all whole numbers, and otherwise alphabetically. They stay text."""
    ordered = sorted(ids)
    return sorted(ordered, key=len) if all(map(str.isdecimal, ordered)) else ordered


def some(names: Sequence[Any], most: int = 6) -> str:
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def word(name: str) -> str:
    """Neo4j's additions go too: :START_ID(Person) is startid, weight:float is weight, and userId:ID is id."""
    return plain(re.sub(r"^.*:(?=ID\b)|(?<=ID)\(.*\)$|:(int|long|float|double)$", "", name))


def named_ends(names: Sequence[str]) -> list[tuple[int, int]]:
    """Every pair of columns that a header calls the source and the target."""
    words = list(map(word, names))
    for patterns in ENDS if {"node3", "id3"}.isdisjoint(words) else ():  # which would head a matrix
        sources, targets = ([i for i, w in enumerate(words) if re.fullmatch(end, w)] for end in patterns)
        if sources and targets:
            return [(source, target) for source in sources for target in targets]
    # A knowledge graph's edge runs from head to tail, and graph theory's from tail to head. Both put the source first.
    either = [i for i, w in enumerate(words) if w in ("head", "tail")]
    return [(either[0], either[1])] if len(either) == 2 else []


def mask_part(name: str) -> int | None:
    """The part of a split that a column such as train_mask or is_test would mark."""
    match = MASK.fullmatch(word(name))
    return PARTS[match["part"]] if match else None


def names_nodes(name: str) -> bool:
    return looks_like_id(name) or plain(name) in ("label", "name", "sharedname")


def looks_like_id(name: str) -> bool:
    """Such a name gives no role. It keeps a column of distinct values out of the features."""
    ending = re.search(r"[\W_](id|ID|Id)(\(.*\))?$|[a-z](Id|ID)$", name)
    return bool(ending) or plain(name) in ID | {"unnamed0", "unnamed01", "index", "suid"}
