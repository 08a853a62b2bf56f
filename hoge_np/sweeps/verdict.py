"""What a comparison concludes: the answers to its two questions, and the model that it recommends."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hoge_np import models
from hoge_np.sweeps.contenders import BASELINE, EDGES_ONLY, FIRST_ORDER, HIGHER_ORDER, NO_EDGES, OTHER
from hoge_np.sweeps.gains import CANNOT_TELL, NO, WORTHWHILE, YES, Gain
from hoge_np.sweeps.summaries import Difference
from hoge_np.training.abilities import as_tuples, model_fields
from hoge_np.training.run import Run


class Question(NamedTuple):
    subject: str
    challengers: tuple[str, ...]  # kinds of model
    controls: tuple[str, ...]  # without a trained row of the last kind, there is no answer
    against: str


# Were GCN alone the control for higher order, a weight for the node itself would pass for a second hop.
# And beating first order is no use where ignoring the edges is better.
SEES_EDGES, SIMPLER = (EDGES_ONLY, FIRST_ORDER, HIGHER_ORDER, OTHER), (NO_EDGES, EDGES_ONLY, FIRST_ORDER)
QUESTIONS = {
    "graph": Question("the graph", SEES_EDGES, (NO_EDGES,), "that sees no edges"),
    "higher order": Question("higher order", (HIGHER_ORDER,), SIMPLER, "of first order or simpler"),
}


class Answer(NamedTuple):
    question: str
    answer: str  # "yes", "no" or "cannot tell"
    gain: Difference  # of the challenger over the control on the test nodes, in points of the metric
    challenger: str  # the two rows that the text quotes
    control: str
    challengers: list[str]  # all the rows on each side
    controls: list[str]
    text: str
    remedy: str  # what would settle it, if the answer is "cannot tell"


def answer(
    question: Question, kinds: Mapping[str, str], gain: Callable[[str, str], Gain], chosen: str, metric: str
) -> Answer:
    """`kinds` has each row's kind, `gain` measures one row against another, and validation has `chosen` a row.

    Yes needs the chosen row to beat every control, and no needs every challenger to fall short of some control.
    So no control is ever picked, and neither answer can contradict the table or the recommendation.
    """
    subject, asked = question.subject, f"Does {question.subject} help?"
    ours, theirs = ([name for name in kinds if kinds[name] in side] for side in question[1:3])
    if not ours or not any(kinds[name] == question.controls[-1] for name in theirs if name != BASELINE):
        text = f"Cannot tell whether {subject} helps: the rows that would show it were left out."
        return Answer(asked, CANNOT_TELL, Difference(math.nan, math.nan), "", "", ours, theirs, text, "")

    def strength(pair: tuple[str, str]) -> tuple[int, float]:
        found = gain(*pair)
        return [NO, CANNOT_TELL, YES].index(found.answer), found.mean

    hardest = {name: min(((name, control) for control in theirs), key=strength) for name in ours}
    in_running = chosen in ours and gain(*hardest[chosen]).answer != NO
    challenger, control = hardest[chosen] if in_running else max(hardest.values(), key=strength)
    found = gain(challenger, control)
    gap = f"{challenger} scores {found.difference} points of {metric} against {control}"

    word, text = CANNOT_TELL, f"Cannot tell whether {subject} helps: "
    if found.answer == YES and challenger == chosen:
        word = YES
        text = f"{subject.capitalize()} helps: {gap}, and beats every other row {question.against}."
    elif found.answer == NO and chosen not in ours:
        word = NO
        text = f"{subject.capitalize()} does not help: no row gains {WORTHWHILE:g} point by it. {gap}."
    elif found.answer != CANNOT_TELL:
        text += f"validation and test disagree. Validation chose {chosen}, but on the test nodes {gap}."
    elif math.isnan(found.margin):
        text += f"a class has too few test nodes, so it cannot be scored by {metric}."
    else:
        text += f"{gap}."
    return Answer(asked, word, found.difference, challenger, control, ours, theirs, text, found.remedy)


class Recommendation(NamedTuple):
    name: str  # of its row
    best: str  # the row with the highest mean on validation, of those that stood
    run: Run  # on the first split, with the settings that its validation nodes chose
    split: str  # Python for that split
    among: str = "the trained models"  # the rows that stood

    @property
    def settings(self) -> dict[str, Any]:
        """The model's fields and the settings of `fit`, without those that were left to their defaults."""
        values = model_fields(self.run.model) | vars(self.run.settings)
        return {name: as_tuples(v) for name, v in values.items() if self.run.sources.get(name) != "default"}

    @property
    def code(self) -> str:
        kind, fields = type(self.run.model), model_fields(self.run.model)
        ours = getattr(models, kind.__name__, None) is kind
        own = ", ".join(f"{name}={value!r}" for name, value in self.settings.items() if name in fields)
        rest = "".join(f"{name}={value!r}, " for name, value in self.settings.items() if name not in fields)
        return f"hg.fit({'hg.' * ours}{kind.__name__}({own}), graph, split={self.split}, {rest}tuned=False)"

    def __str__(self) -> str:
        reason = "it has the highest validation score, and no simpler one is level with it"
        if self.name != self.best:
            reason = (
                f"it is the simplest whose validation score is level with the highest, that of {self.best}"
            )
        settings = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        return f"Recommended: {self.name}. Of {self.among}, {reason}.\nIts settings on the first split: {settings}."
