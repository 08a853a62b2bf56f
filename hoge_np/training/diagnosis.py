"""Diagnosing a run: its loss curves and its layers, and the ways in which training goes wrong, with their signs."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from hoge_np.arrays import Params
from hoge_np.data.plan import in_columns
from hoge_np.errors import HogeError
from hoge_np.gradcheck import check_function
from hoge_np.graph import Graph
from hoge_np.tracing.following import Case
from hoge_np.tracing.layers import Layer, measure_layers
from hoge_np.training.abilities import model_fields, operator_of
from hoge_np.training.batches import Batch
from hoge_np.training.gradient_checks import model_pairs
from hoge_np.training.loop import Epoch
from hoge_np.training.objective import evaluate

FORMATS = {"size": ".3g", "gradient": ".1e", "dead": ".0%", "saturated": ".0%", "alike": ".2f"}


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """What `Run.diagnose` returns. It prints as two tables and a conclusion."""

    history: list[Epoch]
    start: list[Layer]  # with the first weights
    layers: list[Layer]  # with the weights that were kept
    fault: str | None  # such as "too high a rate", or None if nothing was found
    advice: str  # the evidence, the likely cause and what to try

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        tables = {"start": self.start, "layers": self.layers}
        rows = {name: [layer._asdict() for layer in layers] for name, layers in tables.items()}
        return {"fault": self.fault, "advice": self.advice, **rows}

    def __repr__(self) -> str:
        epochs = np.unique(np.geomspace(1, len(self.history), 8).round().astype(int))
        curves = [
            ["epoch", *map(str, epochs)],
            ["training loss", *(f"{self.history[epoch - 1].train_loss:.2f}" for epoch in epochs)],
            ["validation loss", *(f"{self.history[epoch - 1].validation_loss:.2f}" for epoch in epochs)],
        ]
        columns = [name for name in FORMATS if any(cell(name, layer) for layer in self.layers)]
        layers = [["layer (start -> kept)", *columns]] + [
            [kept.name, *(cell(name, first, kept) for name in columns)]
            for first, kept in zip(self.start, self.layers, strict=True)
        ]
        tables = ["\n".join(in_columns(rows)) for rows in (curves, layers) if len(rows[0]) > 1]
        return "\n\n".join([*tables, textwrap.fill(self.advice, 100)]).rstrip()


def cell(column: str, *layers: Layer) -> str:
    values = [getattr(layer, column) for layer in layers]
    return " -> ".join(format(value, FORMATS[column]) for value in values if not np.isnan(value))


def layers_of(model: Any, batch: Batch, *weights: Params) -> list[list[Layer]]:
    """The model's layers on the batch, with each set of weights."""
    rng, features = np.random.default_rng(0), batch.x.shape[1]
    fresh = model.init(features, batch.classes, rng)
    # On a small ring, with weights of both signs, every ReLU is seen both on and off.
    params = {name: rng.normal(0, 0.05 + np.abs(w)) for name, w in fresh.items()}
    nodes = min({5, 7, 11, 13, 17, 19, 23}.difference(*map(np.shape, params.values())))
    ring = Graph(np.roll(np.eye(nodes), 1, axis=1), directed=True)
    x = rng.normal(0, features**-0.5, (nodes, features))
    x, operator = csr_array(x) if issparse(batch.x) else x, batch.blocks[0] if batch.blocks else None
    tiny = Case(model, params, x, operator_of(model, ring), np.arange(nodes) % 2, dropout=False)
    return measure_layers(tiny, *(Case(model, w, batch.x, operator, batch.labels, False) for w in weights))


class State(NamedTuple):
    """The model with one set of weights, on the training nodes and with dropout off."""

    weights: Any  # all of them, in one long row
    layers: list[Layer]
    loss: float
    accuracy: float


def diagnose(run: Any, training: Batch) -> Diagnosis:
    """The first fault that fits. They come in an order in which none is the mere effect of a later one."""

    def state(params: Params, layers: list[Layer]) -> State:
        weights = np.concatenate([np.ravel(params[name]) for name in first])
        return State(weights, layers, *evaluate(run.model, params, training)[:2])

    first = run.model.init(training.x.shape[1], training.classes, np.random.default_rng(run.settings.seed))
    if not first:
        return Diagnosis(run.history, [], [], None, "This model has no weights, so it is not trained.")
    start, kept = map(state, (first, run.params), layers_of(run.model, training, first, run.params))
    found = [*bad_beginnings(run, start, training), *bad_steps(run, start, kept)]

    shares = np.unique(training.labels[training.labels >= 0], return_counts=True)[1] / len(run.split.train)
    stalled = kept.loss > -0.75 * shares @ np.log(shares)  # little better than knowing the classes' shares
    found += stalls(run, start, kept) if stalled else memorising(run, kept, training.classes)
    healthy = "No fault was found in training."
    if stalled:
        healthy += " Yet the model explains little even of the training labels. `tune` tries other models."
    fault, advice = found[0] if found else (None, healthy)
    return Diagnosis(run.history, start.layers, kept.layers, fault, advice)


def bad_beginnings(run: Any, start: State, training: Batch) -> Iterator[tuple[str, str]]:
    with suppress(HogeError):  # a model that cannot be checked may still be diagnosed
        # Only the verdicts are needed. `check_gradients` would go on to search for the line, which is slow.
        pairs = model_pairs(run.model, graph=None, seed=0)
        reports = [check_function(f, b, inputs, method="both", entries=1, seed=0) for f, b, inputs in pairs]
        if wrong := dict.fromkeys(row.name for report in reports for row in report.rows if row.wrong):
            yield "a wrong gradient", (
                f"The backward pass gives a wrong gradient for {', '.join(wrong)}, so the steps do not go downhill. "
                "Run `check_gradients` on the model to find the line."
            )  # fmt: skip
    if start.loss > 4 * (guess := np.log(training.classes)):
        seen = f"Before any step the loss is {start.loss:.3g}, where an even guess has {guess:.2f}."
        if run.settings.scaling == "none" and (largest := abs(training.x).max()) > 20:
            yield "unscaled features", f"{seen} The features reach {largest:.3g}. Let `fit` scale them."
        yield "too large a start", f"{seen} The first weights are too large. Draw them with `ops.glorot`."
    if not start.weights.any():
        yield "a start at zero", "Every weight starts at 0, so no gradient reaches any. Use `ops.glorot`."


def bad_steps(run: Any, start: State, kept: State) -> Iterator[tuple[str, str]]:
    losses = np.array([epoch.train_loss for epoch in run.history])
    flung = np.linalg.norm(kept.weights) > 2 * np.linalg.norm(start.weights)
    if flung and losses.max() > 2.5 * losses[0] and losses[-10:].mean() > losses[0] / 3:
        yield "too high a rate", (
            f"The training loss leapt from {losses[0]:.2f} to {losses.max():.3g}, and the weights were flung far out. "
            f"The learning rate is too high. Try {run.settings.lr / 10:g} or less."
        )  # fmt: skip
    for first, layer in zip(start.layers, kept.layers, strict=True):
        if layer.dead > 0.9:
            cure = "They were from the start: draw weights of both signs, and start biases at 0."
            yield "dead ReLUs", (
                f"In {layer.name}, {layer.dead:.0%} of the ReLUs are off at every node, so no gradient passes. "
                + (cure if first.dead > 0.9 else "Training killed them: try a lower learning rate, or less L2.")
            )  # fmt: skip


def stalls(run: Any, start: State, kept: State) -> Iterator[tuple[str, str]]:
    """Why a run has not even fitted its training nodes."""
    seen = f"The loss on the training nodes is still {kept.loss:.2f}"
    if len(run.history) * run.settings.lr < 0.25:  # Adam moves a weight by about the rate in each step
        yield "too low a rate", (
            f"{seen}, and {len(run.history)} steps at a rate of {run.settings.lr:g} can hardly move a weight. "
            "Try a higher learning rate, or more epochs."
        )  # fmt: skip
    left = np.linalg.norm(kept.weights) / (np.linalg.norm(start.weights) or 1)
    if run.settings.l2 > 0.02 and left < 0.5:  # a lighter penalty wins only when something else is wrong
        yield "too much L2", (
            f"{seen}, and the weights have shrunk to {left:.2g} of their first size. "
            f"The L2 penalty outweighs the data. Try {min(run.settings.l2 / 10, 0.005):g} or less."
        )  # fmt: skip
    if run.model.hops >= 8 and (alike := start.layers[-1].alike) > 0.9:
        yield "over-smoothing", (
            f"{seen}, and {run.model.hops} hops make the nodes look alike from the start ({alike:.2f}, where 1 is "
            "the same). Try fewer hops, or a model that keeps a path from its early layers, such as AHOGE."
        )  # fmt: skip
    if (rate := top_dropout(run)) >= 0.9:
        yield "too much dropout", f"{seen}, and dropout of {rate:g} leaves little to learn from. Try 0.5."
    if (size := start.layers[-1].size) < 1e-4:
        yield "a vanishing signal", (
            f"{seen}, and the logits start at a size of {size:.0e}, so gradients vanish too. "
            "Try larger first weights, or fewer layers."
        )  # fmt: skip


def memorising(run: Any, kept: State, classes: int) -> Iterator[tuple[str, str]]:
    """Every model fits its training nodes best. The fault is that nothing stops it, or that it learns nothing else."""
    training, validation, _ = np.array(run.history).T
    lowest, last, gap = validation.min(), validation[-10:].mean(), kept.accuracy - run.validation_accuracy
    unchecked = top_dropout(run) < 0.2 and training[-10:].mean() < 0.05 * np.log(classes) and gap > 0.05
    if last > 1.15 * lowest and (unchecked or (lowest > 0.95 * np.log(classes) and gap > 0.3)):
        yield "memorising", (
            f"The training loss fell to {training[-1]:.2f} while the validation loss rose from {lowest:.2f} to "
            f"{last:.2f}. The model is memorising its training nodes. Try more dropout, more L2 or more labels."
        )  # fmt: skip


def top_dropout(run: Any) -> float:
    rates = [rate or 0 for name, rate in model_fields(run.model).items() if name.endswith("dropout")]
    return max([run.settings.node_dropout, *rates])
