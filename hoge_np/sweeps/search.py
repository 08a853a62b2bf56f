"""Learning MixHop's widths: build wide, train with group lasso, measure, cut, and train afresh."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Params
from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split
from hoge_np.models import MixHop
from hoge_np.ops import shrink_columns, softmax
from hoge_np.ops.penalties import column_norms
from hoge_np.optim import BETA2, EPSILON, adam_init, adam_step
from hoge_np.progress import progress_bar
from hoge_np.training.batches import Batch, batches_for
from hoge_np.training.fit import fit
from hoge_np.training.inputs import training_input
from hoge_np.training.limits import FROM_ZERO, MOST_WIDTH, check_count, within
from hoge_np.training.loop import check_finite, supervised_gradients
from hoge_np.training.objective import evaluate
from hoge_np.training.run import Run
from hoge_np.training.settings import plan
from hoge_np.training.threads import arithmetic

START, RISE, FALL = 0.1, 1.03, 0.97  # the first strength, as a share of a column's gradient; its changes
CHECK_EVERY = 5  # epochs between validation passes, which cost more than steps in a wide network
SETTLING = 10  # validation passes to go on for, once enough columns have died
SLACK = 1.5  # "enough": no hidden layer has more than this many times the budget alive
ByPower = dict[int, Array]  # for one layer: a number or a boolean for each column of each power


class Snapshot(NamedTuple):
    """The wide network at one validation pass."""

    epoch: int
    validation_accuracy: float
    strengths: list[float]  # of the penalty, for each layer
    norms: list[ByPower]  # for each layer, {power: the norm of each column}

    @property
    def alive(self) -> list[int]:
        """For each layer, the columns that are not exactly zero."""
        return [sum(int(np.count_nonzero(norms)) for norms in layer.values()) for layer in self.norms]


@dataclass(frozen=True, eq=False, repr=False)
class Search:
    """What `search` returns."""

    history: list[Snapshot]
    chosen: Snapshot  # the best by validation, among those in which enough columns had died
    widths: list[list[int]]  # the columns kept in each layer, by power
    model: MixHop  # the small architecture
    run: Run  # that architecture, trained afresh with L2
    warnings: list[str]  # reasons not to trust the widths; empty if there are none

    @property
    def norms(self) -> list[ByPower]:
        return self.chosen.norms

    @property
    def test_accuracy(self) -> float:
        return self.run.test_accuracy

    def __repr__(self) -> str:
        return "\nWarning: ".join([f"Search(widths {self.widths}, {self.run})", *self.warnings])


def search(
    graph: Graph,
    *,
    budget: int = 60,
    percentile: float | None = None,
    powers: Sequence[int] = (0, 1, 2),
    depth: int = 2,
    width: int = 200,
    strength: float | None = None,
    search_epochs: int = 400,
    seed: int = 0,
    split: int | Split = 0,
    progress: bool | None = None,
    **settings: Any,
) -> Search:
    """Find out how many columns each power deserves on this graph.

    budget         the most columns that a layer may keep. The last keeps at least one group of classes
    percentile     instead of a budget: drop this percentage of each layer's columns
    width          columns for each power in the wide network
    strength       of the group lasso. By default each layer's rises until its columns fit the budget
    search_epochs  the most epochs for the wide network
    settings       further arguments of `fit`, for training the small model
    """
    budget = checked_budget(budget, percentile, width, len(powers))
    check_count("depth", depth, 2)
    check_count("search_epochs", search_epochs, CHECK_EVERY)
    strength = None if strength is None else within("strength", strength, FROM_ZERO)
    # Normalised rows would let every column shrink together at no cost, so the wide network has none.
    wide: Any = MixHop(width, depth, powers, groups=max(1, width // max(1, graph.n_classes)), normalize=False)
    wide_plan = plan(wide, graph, split, seed=seed, **settings)
    wide_plan = wide_plan._replace(settings=replace(wide_plan.settings, consistency=0.0))
    wide = wide_plan.model

    rng = np.random.default_rng(seed)
    x, *_ = training_input(graph, wide_plan)
    params = wide.init(x.shape[1], graph.n_classes, rng)
    training, validation = batches_for(wide_plan, graph, x, params)
    steps = lasso_steps(wide_plan, params, training, budget, strength, rng)

    def sparse_enough(snapshot: Snapshot) -> bool:
        return max(snapshot.alive[:-1]) <= SLACK * budget

    history: list[Snapshot] = []
    with arithmetic(), progress_bar(search_epochs, progress, "epoch") as advance:
        for epoch in range(1, search_epochs + 1):
            advance()
            params, strengths = next(steps)
            if epoch % CHECK_EVERY == 0:
                loss, accuracy, _ = evaluate(wide, params, validation)
                check_finite(loss, epoch)
                history.append(Snapshot(epoch, accuracy, strengths, layer_norms(wide, params)))
                best = max(reversed(history), key=lambda s: (sparse_enough(s), s.validation_accuracy))
                if best is history[-1]:
                    chosen, chosen_params = best, params
                if sum(map(sparse_enough, history)) >= SETTLING:
                    break

    small = cut(wide, chosen_params, budget)
    model = MixHop(small.width, depth, tuple(powers), small.groups)
    settings["structural"] = wide_plan.settings.structural  # the widths were learned for that input
    run = fit(model, graph, seed=seed, split=split, progress=bool(progress), **settings)
    widths = [[layer.get(j, 0) for j in powers] for layer in model.layout]
    widths[-1] = [groups * graph.n_classes for groups in widths[-1]]
    return Search(history, chosen, widths, model, run, doubts(history, chosen, run, budget))


def lasso_steps(
    wide: Any, params: Params, batch: Batch, budget: int, fixed: float | None, rng: np.random.Generator
) -> Iterator[tuple[Params, list[float]]]:
    """Each epoch: an Adam step on the data, then a proximal step on the penalty. Yields weights and strengths."""
    model, settings = wide.model, wide.settings
    moments = {name: adam_init(weight) for name, weight in params.items()}
    layers = [[f"W{i}_{j}" for j in layer] for i, layer in enumerate(model.layout)]
    classes = sum(params[name].shape[1] for name in layers[-1]) // len(params["scores"])
    targets = [budget] * (model.depth - 1) + [max(budget, classes)]  # the last layer needs one whole group
    strengths: list[float] = []
    while True:
        _, grads = supervised_gradients(model, params, batch, settings, rng)
        params = dict(params)
        for name, weight in params.items():
            params[name], moments[name] = adam_step(weight, grads[name], moments[name], settings.lr)
        if not strengths:
            pulls = [np.mean([column_norms(grads[name]).mean() for name in names]) for names in layers]
            strengths = [START * float(pull) if fixed is None else fixed for pull in pulls]
        for i, names in enumerate(layers):
            for name in names:
                # Adam divided this column's step by the size of its gradient. The penalty's step must be
                # divided likewise, or a column that the loss hardly uses would be pushed as hard as any.
                size = np.sqrt(moments[name].square.mean(axis=0) / (1 - BETA2 ** moments[name].steps))
                params[name] = shrink_columns(params[name], settings.lr * strengths[i] / (size + EPSILON))
            if fixed is None:
                alive = sum(np.count_nonzero(params[name].any(axis=0)) for name in names)
                strengths[i] *= RISE if alive > SLACK * targets[i] else FALL
        yield params, list(strengths)


def checked_budget(budget: int, percentile: float | None, width: int, powers: int) -> int:
    within("width", width, range(1, MOST_WIDTH + 1))
    if percentile is not None:
        if not 0 < percentile < 100:
            raise HogeError(f"The percentile must lie between 0 and 100, not {percentile}.")
        budget = round(width * powers * (1 - percentile / 100))
    if not isinstance(budget, (int, np.integer)) or budget < 1:
        raise HogeError(
            f"A budget of {budget} is impossible: every layer needs a whole number of columns, 1 or more."
        )
    if budget >= width * powers:
        raise HogeError(
            f"A budget of {budget} is impossible: the wide network has only {width * powers} columns a layer "
            f"({width} for each of {powers} powers), so nothing would be cut. Lower it, or raise the width."
        )
    return int(budget)


def doubts(history: list[Snapshot], chosen: Snapshot, run: Run, budget: int) -> list[str]:
    warnings = []
    if (alive := max(chosen.alive[:-1])) > SLACK * budget:
        warnings.append(
            f"The penalty left {alive} columns alive for a budget of {budget}, so the widths say little. "
            "Allow more search epochs, or use a greater strength."
        )
    if min(chosen.alive) == 0:
        warnings.append("The penalty killed a whole layer, so the widths mean nothing. Use a lower strength.")
    best = max(snapshot.validation_accuracy for snapshot in history)
    margin = 0.02 + 2 * np.sqrt(best * (1 - best) / max(len(run.split.validation), 1))
    for stage, accuracy in ("penalised", chosen.validation_accuracy), ("small", run.validation_accuracy):
        if accuracy < best - margin:
            warnings.append(
                f"The {stage} network reached {accuracy:.1%} on validation, against {best:.1%} while wide. "
                "The budget may be too small, or the penalty too strong."
            )
    return warnings


def layer_norms(model: MixHop, params: Params) -> list[ByPower]:
    return [{j: column_norms(params[f"W{i}_{j}"]) for j in layer} for i, layer in enumerate(model.layout)]


def group_sizes(model: MixHop, params: Params) -> ByPower:
    """How much each group of the last layer can add to the logits: its norm, times its share q."""
    layer = model.layout[-1]
    shares = np.split(softmax(params["scores"])[0], np.cumsum(list(layer.values()))[:-1])
    norms = layer_norms(model, params)[-1]
    groups = zip(layer, shares, strict=True)
    return {j: q * np.linalg.norm(norms[j].reshape(len(q), -1), axis=1) for j, q in groups}


def largest(sizes: ByPower, count: int) -> ByPower:
    """Mark the `count` largest, across all powers. Zeros are never kept, unless nothing else is left."""
    flat = np.concatenate(list(sizes.values()))
    count = max(1, min(count, int(np.count_nonzero(flat))))
    kept = np.zeros(len(flat), bool)
    kept[np.argsort(-flat, kind="stable")[:count]] = True
    ends = np.cumsum([len(part) for part in sizes.values()])
    return dict(zip(sizes, np.split(kept, ends[:-1]), strict=True))


def cut(model: MixHop, params: Params, budget: int) -> MixHop:
    """The architecture that keeps each hidden layer's `budget` largest columns, and the last layer's best groups."""
    norms = layer_norms(model, params)
    classes = sum(map(len, norms[-1].values())) // len(params["scores"])
    kept = [largest(layer, budget) for layer in norms[:-1]]
    kept.append(largest(group_sizes(model, params), budget // classes))
    *widths, groups = (tuple(int(np.sum(layer.get(j, 0))) for j in model.powers) for layer in kept)
    return replace(model, width=tuple(widths), groups=groups)
