"""Which runs use threads, and the work that a helper takes off a training step."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hoge_np.arrays import Data, Matrix, Params, is_data
from hoge_np.models import Model
from hoge_np.ops import dropout
from hoge_np.training.abilities import is_thread_safe
from hoge_np.training.batches import Batch
from hoge_np.training.fields import with_fields
from hoge_np.training.first_hops import hops_worth_taking, shifts, stacked
from hoge_np.training.products import shared_blocks
from hoge_np.training.settings import Settings
from hoge_np.training.threads import Team, allowed_threads

LEAST_ROWS = 1800  # of a training batch. Below this, handing work to another thread costs more than it saves
# Above this size, memory matters more: validating beside a step can raise the peak by half.
MOST_ROWS = 200_000  # of a batch


def team_for(model: Model, training: Batch) -> Team:
    worthwhile = is_thread_safe(model) and training.x.shape[0] >= LEAST_ROWS
    return Team(allowed_threads() if worthwhile else 1)


def fits_beside_a_step(batch: Batch) -> bool:
    return batch.x.shape[0] <= MOST_ROWS


def arranged(
    model: Any, training: Batch, validation: Batch, settings: Settings, team: Team
) -> tuple[Any, Batch, Batch]:
    """The model to take steps with, and the two batches, arranged for speed. A user's own are left as they are."""
    if not is_thread_safe(model):
        return model, training, validation
    # Dropping nodes makes a new input for each pass, and a longer validation leaves a helper no time.
    small, has_time = fits_beside_a_step(training), validation.x.shape[0] <= training.x.shape[0]
    ahead = small and has_time and not settings.node_dropout
    hops = hops_worth_taking(model, training) if small and fits_beside_a_step(validation) else 0
    training, validation = (
        batch._replace(blocks=shared_blocks(batch.blocks, team)) for batch in (training, validation)
    )
    validation = after_hops(validation, hops)
    if not hasattr(model, "input_dropout"):
        return model, training, validation
    if not (model.input_dropout or settings.node_dropout):  # every step has the same input
        training, hops = after_hops(training, hops), 0
    return PreparedInput(model, training.blocks[:hops], team if ahead else None), training, validation


def after_hops(batch: Batch, hops: int) -> Batch:
    first, rest = batch.blocks[:hops], batch.blocks[hops:]
    return batch._replace(x=stacked(batch.x, first), blocks=[*shifts(first), *rest])


class PreparedInput:
    """Stands in for a model in training. It applies the input's dropout and `first_hops`, and marks the result as data.

    Given a team, a helper prepares the next input during the backward pass. That dropout is the first thing to draw
    from the generator in a forward pass, and a backward pass draws nothing, so the order of the draws is as ever.
    """

    def __init__(self, model: Any, first_hops: Sequence[Any], team: Team | None) -> None:
        self.model, self.rate, self.team = with_fields(model, input_dropout=0.0), model.input_dropout, team
        self.first_hops, self.shifts = first_hops, shifts(first_hops)
        self.ready: Callable[[], Matrix] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    def forward(self, params: Params, x: Matrix, blocks: Sequence[Any], rng: np.random.Generator) -> Any:
        def prepare(x: Matrix) -> Matrix:
            x = stacked(dropout(x, self.rate, rng)[0], self.first_hops)
            return x if is_data(x) else x.view(Data)

        blocks = [*self.shifts, *blocks[len(self.shifts) :]]
        result = self.model.forward(params, self.ready() if self.ready else prepare(x), blocks, rng)
        self.ready = self.team.offer(prepare, x) if self.team else None
        return result
