"""The library's own training loop, opened up so that single epochs can be timed."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np

import hoge_np as hg
from hoge_np.arrays import Matrix, Params
from hoge_np.graph.splits import split_by_fractions
from hoge_np.training.batches import batches_for
from hoge_np.training.inputs import training_input
from hoge_np.training.loop import train
from hoge_np.training.settings import Plan, plan
from hoge_np.training.threads import arithmetic, mapping

CITATIONS = ("cora", "citeseer", "pubmed")
RATES = {"input_dropout": 0.5, "dropout": 0.5}
MODELS = {
    "gcn": hg.GCN(16, **RATES),
    "mixhop": hg.MixHop(20, normalize=False, **RATES),
    "ahoge": hg.AHOGE(32, 7, output_dropout=0.5, **RATES),
    "grand": hg.GRAND(32, 8, **RATES),
    "deep-mixhop": hg.DeepMixHop(32, 8, **RATES),
    "gat": hg.GAT(8, 8, attention_dropout=0.5, **RATES),
}
THREADS = ExitStack()  # they last as long as the benchmark does
FIRST_THREE = ("gcn", "mixhop", "ahoge")


def starting_point(
    model: object, graph: hg.Graph, sixty: bool = False, prune: bool = True
) -> tuple[Plan, Matrix, Params]:
    """With `sixty`, 60% of the nodes train and 20% validate. Otherwise the split is the graph's own."""
    split = split_by_fractions(graph) if sixty else 0
    chosen = plan(model, graph, split, tuned=False, lr=0.01, l2=5e-4, epochs=10**9, prune=prune)
    x = training_input(graph, chosen)[0]
    return chosen, x, model.init(x.shape[1], graph.n_classes, np.random.default_rng(0))


def epochs(graph: hg.Graph, chosen: Plan, x: Matrix, params: Params, alone: bool = False) -> Iterator:
    """Each `next` is one training step and one validation pass. The threads are those of `fit` on two cores."""
    with arithmetic():
        training, validation = batches_for(chosen, graph, x, params)
    each = THREADS.enter_context(mapping(chosen.model.forward, len(validation.labels), 1 if alone else 2))
    return train(chosen.model, params, training, validation, chosen.settings, np.random.default_rng(0), each)
