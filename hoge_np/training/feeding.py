"""What a model is given as x: the scaled features, structural features beside them, or the known labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, issparse

from hoge_np.arrays import Array, Matrix
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.graph.adjacency import compact
from hoge_np.graph.features import Scaling, apply_scaling, learn_scaling
from hoge_np.graph.graph import check_graph
from hoge_np.graph.neighbours import STRUCTURAL_NAMES, structural_features
from hoge_np.models import Model
from hoge_np.training.abilities import reads_labels
from hoge_np.training.inputs import Inputs, check_edges, describe_inputs, prepare_features
from hoge_np.training.settings import Plan, Settings, uses_features


def training_input(graph: Graph, chosen: Plan) -> tuple[Matrix, Inputs, Scaling | None, tuple[str, ...]]:
    """x, and the three things that a `Run` must keep in order to make x again for another graph."""
    model, settings, split = chosen.model, chosen.settings, chosen.split
    featured = uses_features(graph.has_features, settings.structural) and not reads_labels(model)
    inputs = describe_inputs(graph, learn_scaling(graph.features, settings.scaling if featured else "none"))
    if reads_labels(model):
        unseen = np.setdiff1d(np.flatnonzero(graph.labels >= 0), split.train)
        held_out = tuple(map(str, graph.ids[unseen].tolist()))
        return known_labels(graph, graph.classes, held_out), inputs, None, held_out
    x = apply_scaling(graph.features, inputs.scaling) if featured else None
    if not settings.structural:
        return x, inputs, None, ()
    shape = structural_features(graph.adjacency)
    structure = learn_scaling(shape, "standard")
    return joined(x, apply_scaling(shape, structure)), inputs, structure, ()


def later_input(graph: Graph, run: Any) -> Matrix:
    """x for any graph, made as it was when the `Run` was trained."""
    check_graph(graph)
    check_edges(graph, run.inputs)
    if reads_labels(run.model):
        return known_labels(graph, run.classes, run.held_out)
    featured = uses_features(run.inputs.n_features > 0, run.settings.structural)
    x = prepare_features(graph, run.inputs) if featured else None
    if run.structure is None:
        return x
    return joined(x, apply_scaling(structural_features(graph.adjacency), run.structure))


def input_names(model: Model, settings: Settings, inputs: Inputs) -> list[str]:
    """A name for each column of x."""
    if reads_labels(model):
        return [f"label {name}" for name in inputs.classes.tolist()]
    names = []
    if uses_features(inputs.n_features > 0, settings.structural):
        if inputs.n_features:
            names = list(inputs.columns or (f"feature {column}" for column in range(inputs.n_features)))
        else:
            names = [f"being node {node}" for node in inputs.columns or ()]
        names += ["constant"] * (inputs.scaling.method == "standard")
    return names + [*STRUCTURAL_NAMES, "constant"] * bool(settings.structural)


def joined(x: Matrix | None, extra: Array) -> Matrix:
    if x is None:
        return extra
    return compact(hstack([x, csr_array(extra)]), np.float32) if issparse(x) else np.hstack([x, extra])


def known_labels(graph: Graph, classes: Array, held_out: Sequence[str]) -> Array:
    """One-hot rows for the graph's labels, less those that training held out: they must not predict themselves."""
    names = [np.array(list(map(str, labels.tolist())), object) for labels in (graph.classes, classes)]
    one_hot = np.vstack([names[0][:, None] == names[1], np.zeros(len(classes))])  # label −1 is the last row
    hidden = set(held_out)
    y = one_hot[graph.labels].astype(np.float32)
    y[[str(node) in hidden for node in graph.ids.tolist()]] = 0
    if not y.any():
        raise HogeError(
            "This model has no weights: it spreads known labels along the edges, and this graph has none that it can "
            "use. Load the graph with its labels (--labels or --label-column), those of the training nodes included."
        )
    return y
