"""The model that a comparison ends by recommending, and the Python that trains it again."""

import dataclasses
from typing import Any, NamedTuple

from hoge_np import models
from hoge_np.training.abilities import as_tuples, model_fields
from hoge_np.training.run import Run


class Recommendation(NamedTuple):
    name: str  # of its row
    best: str  # the row with the highest mean on validation, of those that stood
    run: Run  # on the first split, with the settings that its validation nodes chose
    split: str  # Python for that split
    among: str = "the trained models"  # the rows that stood

    @property
    def settings(self) -> dict[str, Any]:
        """The model's fields and the settings of `fit`, without those that were left to their defaults."""
        values = model_fields(self.run.model) | dataclasses.asdict(self.run.settings)
        return {name: as_tuples(v) for name, v in values.items() if self.run.sources.get(name) != "default"}

    @property
    def code(self) -> str:
        kind, fields = type(self.run.model), model_fields(self.run.model)
        ours = getattr(models, kind.__name__, None) is kind
        own = ", ".join(f"{name}={value!r}" for name, value in self.settings.items() if name in fields)
        rest = "".join(f"{name}={value!r}, " for name, value in self.settings.items() if name not in fields)
        return f"hg.fit({'hg.' * ours}{kind.__name__}({own}), graph, split={self.split}, {rest}tuned=False)"

    def __str__(self) -> str:
        reason = (
            "it has the highest validation score, and no simpler one is level with it"
            if self.name == self.best
            else f"it is the simplest whose validation score is level with the highest, that of {self.best}"
        )
        settings = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        return f"Recommended: {self.name}. Of {self.among}, {reason}.\nIts settings on the first split: {settings}."
