"""What one pass is given: the part of the graph within reach of the nodes that it scores, or else all of it."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, Matrix, Params
from hoge_np.graph import Graph, receptive_field
from hoge_np.models import Model
from hoge_np.training.abilities import operator_of
from hoge_np.training.settings import Plan


class Batch(NamedTuple):
    x: Matrix
    blocks: list[Any]
    labels: Array  # one for each row of x; −1 leaves a row out of the loss
    classes: int = 0
    class_weights: Array | None = None  # of each class in the loss


def whole_graph(graph: Graph, x: Matrix, blocks: list[Any], targets: Array) -> Batch:
    """Every node, with only the targets' labels."""
    labels = np.full(graph.n_nodes, -1)
    labels[targets] = graph.labels[targets]
    return Batch(x, blocks, labels, graph.n_classes)


def batches_for(chosen: Plan, graph: Graph, x: Matrix, params: Params) -> tuple[Batch, Batch]:
    """The batches for training and for validation. With no validation nodes, the training nodes stand in."""
    model, settings, split = chosen.model, chosen.settings, chosen.split
    blocks = [operator_of(model, graph.in_units_of(graph.weight_unit))] * model.hops
    judges = split.validation if len(split.validation) else split.train
    training, validation = (whole_graph(graph, x, blocks, targets) for targets in (split.train, judges))
    if settings.prune and params:
        validation = pruned(model, params, validation)
        if not settings.consistency:  # that loss reads every node
            training = pruned(model, params, training)
    if settings.class_weights:
        weights = class_weights(graph.labels[split.train], graph.classes, settings.class_weights)
        training = training._replace(class_weights=weights)
    return training, validation


def pruned(model: Model, params: Params, whole: Batch) -> Batch:
    """The part within reach of the labelled rows, if the model treats them there as it does on the whole graph.

    One that takes a mean over all nodes, or looks further than its `hops`, does not, and so gets the whole.
    """
    targets = np.flatnonzero(whole.labels >= 0)
    if not all(map(issparse, whole.blocks)):
        return whole
    nodes, blocks = receptive_field(whole.blocks[0], targets, model.hops) if model.hops else (targets, [])
    part = Batch(whole.x[nodes], blocks, whole.labels[nodes], whole.classes)

    rng = np.random.default_rng(0)
    # A branch whose weights start at zero would hide a difference.
    params = {name: w + rng.normal(0, 0.05, w.shape).astype(w.dtype) for name, w in params.items()}

    def outcome(batch: Batch) -> list[Array]:
        """The targets' logits, and the gradients: a backward pass may count on Â = Âᵀ, or on equal blocks."""
        logits, cache = model.forward(params, batch.x, batch.blocks)
        d_logits = np.zeros_like(logits)
        d_logits[batch.labels >= 0] = np.random.default_rng(1).normal(size=(len(targets), logits.shape[1]))
        grads = model.backward(d_logits, cache)
        return [logits[batch.labels >= 0], np.concatenate([np.ravel(grads[name]) for name in params])]

    try:
        logits, grads, whole_logits, whole_grads = *outcome(part), *outcome(whole)
        alike = are_close(logits, whole_logits, 1e-5) and are_close(grads, whole_grads, 1e-3)
    except Exception:  # such as a model that holds an array of its own, with a row for each node
        alike = False
    return part if alike else whole


def are_close(a: Array, b: Array, tolerance: float) -> bool:
    return bool(np.linalg.norm(a - b) <= tolerance * np.linalg.norm(b) < np.inf)


def class_weights(labels: Array, classes: Array, asked: Any) -> Array:
    """Scaled so that their mean over the training labels is 1, which leaves the loss its usual size."""
    if asked == "balanced":
        weights = 1 / np.maximum(np.bincount(labels, minlength=len(classes)), 1)
    else:
        weights = np.array([asked.get(str(name), 1.0) for name in classes.tolist()])
    return (weights / weights[labels].mean()).astype(np.float32)
