"""`check_gradients`, for one function or a whole model, and the library's own list of checks."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from hoge_np import models, ops
from hoge_np.arrays import Array, Params, dense
from hoge_np.errors import HogeError
from hoge_np.gradcheck import GradientReport, check_function
from hoge_np.graph import Graph, normalize_adjacency
from hoge_np.tracing.locating import wrong_lines
from hoge_np.tracing.problems import from_pair
from hoge_np.training.abilities import has_input_gradient, operator_of, reads_labels
from hoge_np.training.catalog import CATALOG, as_model, build_model
from hoge_np.training.limits import check_count
from hoge_np.training.tracing import narrowed


def check_gradients(
    subject: Any,
    backward: Callable | None = None,
    inputs: Mapping[str, Any] | None = None,
    *,
    graph: Graph | None = None,
    method: str = "both",
    entries: int = 40,
    seed: int = 0,
) -> GradientReport:
    """Compare hand-written gradients with numerical ones, in float64.

    check_gradients(model)
        checks every weight, on `graph` or else on a small directed, weighted graph. If the model
        gives its input's gradient, that is checked too.
    check_gradients(forward, backward, inputs)
        calls `out, cache = forward(**inputs)` and `backward(d_out, cache)`, which must return one gradient
        for each input that is an array of floats or a dict of them, in order or in a dict by name. Numbers,
        lists and integer arrays are checked if they get a gradient too. Other inputs are held fixed, and a
        random generator is rewound for each call, so dropout can stay on.

    `method` is "complex", "central" or "both". Every entry is covered: those of each array are moved
    in at most `entries` groups. If a gradient is wrong, the report ends with the line to blame, when that
    can be told for sure.
    """
    check_count("entries", entries, 1)
    if backward is not None and isinstance(inputs, Mapping):
        pairs = [(subject, backward, inputs)]
        return checked(pairs, pairs, method, entries, seed)
    if isinstance(backward, Graph) and graph is None:
        graph = backward
    elif backward is not None or (callable(subject) and not hasattr(subject, "forward")):
        raise HogeError("To check a function, pass its forward, its backward and a dict of its inputs.")
    model = as_model(subject)
    # A mistake nearly always shows in a narrow model on a small graph too, where it is much quicker to find.
    small = (pair for g in (None, graph) for pair in model_pairs(model if g else narrowed(model), g, seed))
    return checked(model_pairs(model, graph, seed), small, method, entries, seed)


def checked(pairs: Iterable, to_search: Iterable, method: str, entries: int, seed: int) -> GradientReport:
    def lines() -> str:
        return "\n\n".join(map(str, wrong_lines(from_pair(*pair) for pair in to_search)))

    try:
        reports = [check_function(f, b, inputs, method, entries, seed) for f, b, inputs in pairs]
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        # Shapes may fit long after they went wrong, so the line that raised is not always the one to blame.
        if not isinstance(error, HogeError) and (note := lines()):
            vars(error).setdefault("__notes__", []).append(note)
        raise
    rows = [row for report in reports for row in report.rows]
    return GradientReport(rows, lines() if any(row.wrong for row in rows) else "")


def model_pairs(model: Any, graph: Graph | None, seed: int) -> Iterator[tuple[Callable, Callable, dict]]:
    """A forward pass, its backward pass and its inputs: for the weights, and then for the model's input."""
    rng = np.random.default_rng(seed)
    graph = graph or awkward_graph(rng)
    classes = max(graph.n_classes, 2)
    x: Any = rng.random((graph.n_nodes, classes)) if reads_labels(model) else graph.features.astype(float)
    operator = operator_of(model, graph)
    blocks = [operator.astype(np.float64) if issparse(operator) else operator] * model.hops
    # Weights that begin at zero or all alike could hide a mistake.
    start = model.init(x.shape[1], classes, rng)
    params = {name: w + rng.normal(0, 0.1, np.shape(w)) for name, w in start.items()}

    def logits(params: Params, rng: np.random.Generator) -> tuple[Array, Any]:
        return model.forward(params, x, blocks, rng)

    def backward(d_logits: Array, cache: Any) -> dict[str, Params]:
        grads = model.backward(d_logits, cache)
        if not isinstance(grads, Mapping):
            raise HogeError(
                f"A model's `backward` must return one dict, with a gradient under each of the keys {list(params)}, "
                f"but it returned a {type(grads).__name__}. The gradient of x is not part of it."
            )
        if missing := [name for name in params if grads.get(name) is None]:
            raise HogeError(f"The model's `backward` gives no gradient for {missing}, only {list(grads)}.")
        return {"params": dict(grads)}

    if params:
        yield logits, backward, {"params": params, "rng": rng}
    if has_input_gradient(model):
        forward = partial(model.forward, params, blocks=blocks)
        yield forward, model.input_gradient, {"x": dense(x)}
    elif not params:
        raise HogeError("There is nothing to check: the model has no weights, and no `input_gradient`.")


def awkward_graph(rng: np.random.Generator) -> Graph:
    """Directed and weighted, with a different size on every axis: a missing transpose cannot hide."""
    weights = rng.uniform(0.5, 2, (9, 9)) * (rng.random((9, 9)) < 0.3)
    return Graph(weights, rng.normal(size=(9, 5)), np.arange(9) % 3, directed=True, weighted=True)


def library_checks(graph: Graph, rng: np.random.Generator) -> Iterator[tuple[str, tuple]]:
    """A name and the arguments of `check_gradients` for every operation, layer and model."""
    usual, special = example_inputs(graph, rng)
    for room in (ops, models):
        for name in (name.removesuffix("_backward") for name in room.__all__ if name.endswith("_backward")):
            forward, values = getattr(room, name), usual | special.get(name, {})
            inputs = {key: values[key] for key in inspect.signature(forward).parameters if key in values}
            data = "x" if name == "feature_transform" else "target"  # floats that get no gradient
            if data in inputs:
                forward = partial(forward, **{data: inputs.pop(data)})
            yield name, (forward, getattr(room, f"{name}_backward"), inputs)
    for description in CATALOG.values():
        for number, fields in enumerate(description.examples, 1):
            title = description.kind.__name__ + f", example {number}" * (len(description.examples) > 1)
            yield title, (build_model(description.kind, fields),)


def example_inputs(graph: Graph, rng: np.random.Generator) -> tuple[dict[str, Any], dict[str, dict]]:
    """What an argument of each name usually is, and then what it is in the functions where it differs."""

    def normal(names: str, *shape: int) -> Params:
        return {name: rng.normal(size=shape) for name in names.split()}

    a_hat, n = normalize_adjacency(graph.adjacency, graph.directed, np.float64), graph.n_nodes
    nodes = np.arange(n)
    usual: dict[str, Any] = normal("h x z out logits target own near gate kept fresh", n, 4)
    usual |= normal("weight", 4, 3) | normal("w_reset u_reset", 4, 4) | normal("a", 4, 2)
    usual |= normal("bias gain shift coefficients", 4) | normal("epsilon", 1)
    usual |= normal("listener speaker", n) | normal("scores entries", a_hat.nnz)
    usual |= {"a_hat": a_hat, "pattern": a_hat, "adjacency": graph.adjacency, "blocks": [a_hat] * 3}
    usual |= {"pairs": np.column_stack(a_hat.nonzero()), "members": csr_array(np.eye(3)[:, nodes % 3])}
    usual |= {"labels": (nodes + 1) % 5 - 1, "powers": (0, 1, 3), "strength": 0.3, "rate": 0.4, "rng": rng}
    residual = normal("W1", 12, 4) | normal("W2", 4, 4) | normal("gain shift b1 b2", 4)
    highway = models.Highway(**normal("h1 score", n, 4))
    return usual, {
        "link_loss": normal("scores", n) | {"truth": nodes % 2},
        "weighted_output": normal("h", n, 6) | normal("scores", 2),
        "power_layer": {"weights": {j: rng.normal(size=(4, 2 + j)) for j in (0, 1, 3)}},
        "first_order_unit": {"params": normal("Wr Ur Wz Uz", 4, 4)},
        "high_order_unit": {"params": normal("Wr' Ur' Ua", 4, 4), "highway": highway},
        "residual_layer": {"params": residual},
    }
