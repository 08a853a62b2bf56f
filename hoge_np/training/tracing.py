"""`trace`: choosing a graph, a size and weights that can be checked on paper, and following a model on them."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, Params, dense
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.graph.graph import check_graph
from hoge_np.tracing.following import Case, follow, recorded
from hoge_np.tracing.trace import Trace
from hoge_np.training.abilities import field_defaults, model_fields, operator_of, reads_labels, with_fields
from hoge_np.training.catalog import as_model
from hoge_np.training.limits import check_count

MOST_NODES, MOST_FEATURES = 12, 12
SMALL = {"width": 2, "hidden": 2, "heads": 2, "depth": 4, "steps": 3, "towers": 3}
DRAWS = 12


def trace(
    model: Any, graph: Graph | None = None, *, params: Mapping[str, Array] | None = None, seed: int = 0
) -> Trace:
    """Run a model's forward pass, the loss and its backward pass on a small graph, and record every step.

    model   a model, its class or its name. A size left at its default, such as `width`, is cut to fit a page
    graph   at most 12 nodes and 12 features. By default it is five people and who listens to whom
    params  weights of your own, in which case the model keeps its size. By default they are round numbers
    seed    chooses those numbers
    """
    check_count("seed", seed, 0)
    model = as_model(model)
    with suppress(Exception):  # a model may keep things in itself as it runs, so run a copy if there is one
        model = copy.deepcopy(model)
    graph = five_people() if graph is None else graph
    check_size(graph)
    with np.errstate(all="ignore"):
        if params is None:
            case = telling_case(narrowed(model), graph, np.random.default_rng(seed))
        else:
            case = case_on(graph, model, checked(params, model, graph))
        return follow(case, graph, lambda: case_on(with_one_more_node(graph), case.model, case.params))


def five_people() -> Graph:
    """Everyone listens to one other or to three, so Â holds only halves and quarters."""
    listens = [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 0, 0, 1, 1], [0, 0, 0, 0, 1], [1, 0, 0, 0, 0]]
    features = [[1, 0, 3], [0, 2, 0], [3, -1, 0], [-1, 1, 1], [0, -3, 1]]
    labels, ids = ["tea", "coffee", "tea", "coffee", "tea"], ["Ada", "Ben", "Cy", "Dee", "Eli"]
    return Graph(listens, features, labels, ids=ids, directed=True, name="five people")


def check_size(graph: Graph) -> None:
    check_graph(graph)
    nodes, features = graph.features.shape
    if nodes > MOST_NODES or features > MOST_FEATURES:
        raise HogeError(
            f"A trace shows every number, so its graph may have at most {MOST_NODES} nodes and "
            f"{MOST_FEATURES} features. This one has {nodes:,} and {features:,}."
        )
    if not graph.n_classes:
        raise HogeError("A trace ends in a loss, so at least one node needs a label.")


def narrowed(model: Any) -> Any:
    """The model, with each size that its user did not choose made small."""
    usual, fields = field_defaults(type(model)), model_fields(model)
    large = [name for name in SMALL if isinstance(fields.get(name), int) and fields[name] > SMALL[name]]
    small = {name: SMALL[name] for name in large if fields[name] == usual[name]}
    if "powers" in fields and "depth" in small:  # each layer is several already, and may normalise its rows
        small |= {"depth": 2} | ({"width": 3} if "width" in small else {})
    with suppress(Exception):  # a user's class may tie its sizes together, or keep them under other names
        smaller = with_fields(model, **small)
        recorded(case_on(five_people(), smaller, smaller.init(3, 2, np.random.default_rng(0))))
        return smaller
    return model


def case_on(graph: Graph, model: Any, params: Mapping[str, Array]) -> Case:
    operator = operator_of(model, graph)
    operator = operator.astype(np.float64) if issparse(operator) else operator
    params = {name: np.array(weight, np.float64) for name, weight in params.items()}
    return Case(model, params, features_for(model, graph), operator, graph.labels)


def features_for(model: Any, graph: Graph) -> Array:
    if not reads_labels(model):
        return dense(graph.features).astype(np.float64)
    return (graph.labels[:, None] == np.arange(max(graph.n_classes, 2))).astype(np.float64)


def fresh_weights(model: Any, graph: Graph, rng: np.random.Generator) -> Params:
    return model.init(features_for(model, graph).shape[1], max(graph.n_classes, 2), rng)


def checked(params: Mapping[str, Array], model: Any, graph: Graph) -> Mapping[str, Array]:
    fresh = fresh_weights(model, graph, np.random.default_rng(0))
    expected = {name: np.shape(w) for name, w in fresh.items()}
    if not isinstance(params, Mapping) or {name: np.shape(w) for name, w in params.items()} != expected:
        raise HogeError(f"On this graph, `params` must be a dict of arrays with these shapes: {expected}.")
    return params


def telling_case(model: Any, graph: Graph, rng: np.random.Generator) -> Case:
    """Of several draws of round weights, the one that shows most.

    Round numbers often cancel. A ReLU that is off everywhere or on everywhere then teaches nothing, and at
    exactly 0 it has no slope. Large numbers are hard on paper, and hold a gate wide open or shut.
    """

    def drawn(parts: int) -> Case:
        params = {}
        for name, w in fresh_weights(model, graph, rng).items():
            w = w + rng.normal(0, 0.3, np.shape(w))
            params[name] = np.sign(w) * np.maximum(np.round(parts * abs(w)), 1) / parts
        return case_on(graph, model, params)

    def dullness(case: Case) -> float:
        steps = [step for step in recorded(case).steps if step.op != "input"]
        arrays = [dense(step.value) for step in steps if step.value.dtype.kind == "f"]
        zeros = sum(np.mean(x == 0) ** 2 for x in arrays if x.size)
        zeros += sum(w.size - np.unique(w, axis=-1).size for w in case.params.values() if w.ndim == 2)
        too_large = np.log([np.abs(x).max(initial=4) / 4 for x in arrays]).sum()
        return zeros + too_large + len(arrays) - len({(x + 0.0).tobytes() for x in arrays})

    def is_smooth(case: Case) -> bool:
        """Whether every mask stays as it is when the weights move a hair's breadth either way."""
        hair, masks = {name: rng.normal(0, 1e-7, w.shape) for name, w in case.params.items()}, []
        for sign in (1, -1):
            moved = replace(case, params={name: w + sign * hair[name] for name, w in case.params.items()})
            masks.append([dense(s.value).tobytes() for s in recorded(moved).steps if s.value.dtype == bool])
        return masks[0] == masks[1]

    for parts in (2, 2, 2, 10, 100):
        cases = sorted((drawn(parts) for _ in range(DRAWS)), key=dullness)
        if smooth := next(filter(is_smooth, cases[: DRAWS // 2]), None):
            return smooth
    return cases[0]


def with_one_more_node(graph: Graph) -> Graph:
    """It is joined both ways to the first node, and is otherwise a copy of it."""
    adjacency = np.pad(graph.adjacency.toarray(), (0, 1))
    adjacency[0, -1] = adjacency[-1, 0] = 1
    rows = [*range(graph.n_nodes), 0]
    features, labels = dense(graph.features)[rows], graph.labels[rows]
    return Graph(adjacency, features, labels, directed=graph.directed, weighted=graph.weighted)
