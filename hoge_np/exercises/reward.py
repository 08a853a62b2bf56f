"""Training the real models with a student's own backward passes."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hoge_np.data import load
from hoge_np.errors import HogeError
from hoge_np.exercises.answers import load_answer
from hoge_np.exercises.bank import choose
from hoge_np.exercises.calling import describe
from hoge_np.exercises.exercise import Exercise
from hoge_np.exercises.folders import check_in_process, terms_of
from hoge_np.exercises.layouts import repack, unpack
from hoge_np.exercises.submissions import collect, scratch_folder
from hoge_np.models import AHOGE, GCN, MixHop
from hoge_np.training.fit import fit

# For each model: which exercise goes into which field.
SEAMS: dict[Any, dict[str, str]] = {
    GCN: {"gcn-layer": "layer_backward"},
    MixHop: {"power-layer": "layer_backward", "weighted-output": "output_backward"},
    AHOGE: {"first-order-unit": "first_unit_backward", "high-order-unit": "unit_backward"},
}


class Race(NamedTuple):
    model: str
    exercises: list[str]  # the answers that were plugged in
    yours: float  # test accuracy
    library: float


def passing_answers(folder: str | Path) -> dict[str, Callable]:
    """The folder's right answers that fit into a model. They are run here, in this process."""
    exercises, answers = choose([name for seams in SEAMS.values() for name in seams]), {}
    with scratch_folder() as scratch:
        work = collect([Path(folder)], exercises, scratch)
        for exercise in exercises:
            for answer in work.answers[exercise.name]:
                if answer.touched and check_in_process(exercise, answer, terms_of(None)):
                    answers[exercise.name] = packed_as_the_library(load_answer(answer, exercise), exercise)
                    break
    return answers


def packed_as_the_library(answer: Callable, exercise: Exercise) -> Callable:
    """The grader accepts results in several containers, and a model in only one."""
    return lambda d_out, cache: repack(unpack(answer(d_out, cache), exercise.returns), exercise.returns)


def race(answers: Mapping[str, Callable]) -> Iterator[Race]:
    """Train each model that has one of the answers twice on `communities`, from the same seed."""
    graph = load("communities")
    for kind, seams in SEAMS.items():
        if used := [name for name in seams if name in answers]:
            mine = kind(**{seams[name]: answers[name] for name in used})
            # An answer may take every block for Â itself, which holds only on the whole graph.
            try:
                yours = fit(mine, graph, prune=False).test_accuracy
            except Exception as error:  # the student's code can raise anything
                raise HogeError(f"Your {' and '.join(used)} failed to train. {describe(error)}") from error
            library = fit(kind(), graph, prune=False).test_accuracy
            yield Race(kind.__name__, used, yours, library)
