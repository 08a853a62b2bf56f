"""What depth does to a network: the size of gradients, and how far a node really looks."""

from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.graph import Graph
from hoge_np.models import Model
from hoge_np.training.batches import batches_for
from hoge_np.training.diagnosis import layers_of
from hoge_np.training.explanation import Neighbourhood
from hoge_np.training.inputs import training_input
from hoge_np.training.run import Run
from hoge_np.training.settings import plan
from hoge_np.training.threads import arithmetic


def gradient_norms(model: Model | str, graph: Graph, scale: float = 1.0, seed: int = 0) -> Array:
    """‖∂loss / ∂H‖ before any training, for each layer that takes a hop (or for all, if none does).

    Every weight but W0 and Wout is multiplied by `scale`. In AHOGE, those are the gates' weights.
    """
    chosen = plan(model, graph)
    x, *_ = training_input(graph, chosen)
    batch, _ = batches_for(chosen, graph, x, params={})  # with no weights to try, it gives the whole graph
    first = chosen.model.init(x.shape[1], graph.n_classes, np.random.default_rng(seed))
    # float64, because these norms can leave the range of float32.
    params = {name: w.astype(float) * (1 if name in ("W0", "Wout") else scale) for name, w in first.items()}
    [layers] = layers_of(chosen.model, batch, params)
    return np.array([layer.gradient for layer in [layer for layer in layers if layer.hops] or layers])


def influence_by_hop(run: Run, graph: Graph, nodes: Any) -> Array:
    """(nodes, hops + 1): the share of a node's prediction that is owed to the nodes at each distance.

    Node u's influence on v is the length of the gradient, with respect to u's scaled features, of v's
    winning logit less its mean logit. `nodes` are row numbers.
    """
    x, blocks, shares = run._input(graph), run._blocks(graph), []
    for node in nodes:
        with arithmetic():
            around = Neighbourhood(run.model, run.params, graph, x, blocks, node)
            logits, cache = around.forward(around.x)
            d_logits = np.full_like(logits, -1 / len(logits))
            d_logits[logits.argmax()] += 1
            influence = np.linalg.norm(around.input_gradient(d_logits, cache), axis=1)
        totals = np.bincount(around.distances, influence, run.model.hops + 1)
        shares.append(totals / (totals.sum() or 1))
    return np.array(shares)
