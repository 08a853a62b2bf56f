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


def shared(model: Model, batch: Batch, team: Team) -> Batch:
    """The same batch, with blocks whose products the team shares. A user's own model keeps plain matrices."""
    return batch._replace(blocks=shared_blocks(batch.blocks, team)) if is_thread_safe(model) else batch


def for_steps(model: Model, training: Batch, validation: Batch, settings: Settings, team: Team) -> Any:
    """The model, with its input prepared ahead if it is one of the library's."""
    if not (is_thread_safe(model) and hasattr(model, "input_dropout")):
        return model
    # Dropping nodes makes a new input for each pass, and a longer validation leaves a helper no time.
    has_time = validation.x.shape[0] <= training.x.shape[0]
    ahead = not settings.node_dropout and has_time and fits_beside_a_step(training)
    return PreparedInput(model, team if ahead else None)


class PreparedInput:
    """Stands in for a model in training. It applies the dropout on the input, and marks the result as data.

    Given a team, a helper prepares the next input during the backward pass. That dropout is the first thing to draw
    from the generator in a forward pass, and a backward pass draws nothing, so the order of the draws is as ever.
    """

    def __init__(self, model: Any, team: Team | None) -> None:
        self.model, self.rate, self.team = with_fields(model, input_dropout=0.0), model.input_dropout, team
        self.ready: Callable[[], Matrix] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    def forward(self, params: Params, x: Matrix, blocks: Sequence[Any], rng: np.random.Generator) -> Any:
        def prepare(x: Matrix) -> Matrix:
            x, _ = dropout(x, self.rate, rng)
            return x if is_data(x) else x.view(Data)

        result = self.model.forward(params, self.ready() if self.ready else prepare(x), blocks, rng)
        self.ready = self.team.offer(prepare, x) if self.team else None
        return result
