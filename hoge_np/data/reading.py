"""One call of `load`: its options, and its notes on what was read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hoge_np.data.words import plain

WARNING = "Warning: "
NONE = "none"  # in place of a column's name


@dataclass
class Reading:
    """One call of `load`, which explains the options."""

    id_column: str | None = None
    label_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    split_column: str | None = None
    ignore_columns: Sequence[str] = ()
    feature_columns: Sequence[str] = ()
    unlabelled: Sequence[str] = ()
    format: str | None = None
    directed: bool = False
    weighted: bool = False
    encoding: str = "utf-8-sig"
    model: Any = None  # the `Inputs` of the trained model that the graph is read for
    own_labels: bool = True  # False if the labels come from elsewhere than the graph's file
    has_tables: bool = False  # are there tables of nodes beside the edges?
    found: set[str] = field(default_factory=set)  # those of the columns named above that some table had
    notes: list[str] = field(default_factory=list)
    settled: dict[str, str] = field(default_factory=dict)  # how it was read, for the graph's `read_with`

    def follow(self, model: Any) -> None:
        self.model = model
        self.directed = self.directed or model.directed
        self.weighted = self.weighted or model.weighted

    @property
    def learned(self) -> dict[str, str]:
        """The options with which the model's own graph was read."""
        return (self.model and self.model.read_with) or {}

    def recall(self, names: list[Any], *options: str) -> None:
        """Take the columns that the model's graph had, if they are all among `names` and the user named none."""
        words = [plain(str(name)) for name in names]
        if all(
            o in self.learned and words.count(plain(self.learned[o])) == 1 and not getattr(self, o)
            for o in options
        ):
            vars(self).update({option: self.learned[option] for option in options})

    @property
    def wanted(self) -> Sequence[str] | None:
        """The features that the model needs, if they have names."""
        return self.model and (self.model.columns if self.model.n_features else ())

    def says_none(self, option: str) -> bool:
        return (getattr(self, option) or "").lower() == NONE

    def note(self, path: Any, text: str) -> None:
        self.notes.append(f"{Path(path).name}: {text}.")

    def warn(self, text: str) -> None:
        self.notes.append(f"{WARNING}{text}.")
