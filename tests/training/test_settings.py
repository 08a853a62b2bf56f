"""Every setting has an effect, and comes from where the run says that it does."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import hoge_np as hg
from hoge_np import data
from hoge_np.data import NAMES, homophily_graph
from hoge_np.training.abilities import model_fields, with_fields
from hoge_np.training.batches import class_weights, whole_graph
from hoge_np.training.catalog import CATALOG, build_model
from hoge_np.training.loop import supervised_gradients
from hoge_np.training.objective import consistency_gradients
from hoge_np.training.settings import SETTINGS, plan

GRAPH = homophily_graph(0.5, nodes=150, classes=3)
FEW = hg.split_per_class(GRAPH, 2)  # so that pruning leaves rows out, and dropout falls differently
BASE = {"epochs": 30, "consistency": 1.0, "patience": None}
CHANGES = {
    "seed": 1, "epochs": 2, "patience": 1, "lr": 0.03, "l2": 0.3, "scaling": "l2", "consistency": 5.0, "passes": 3,
    "temperature": 0.1, "node_dropout": 0.1, "prune": False, "metric": "roc-auc", "class_weights": {0: 9},
    "structural": True,
}  # fmt: skip


def weights(run):
    return np.concatenate([weight.ravel() for weight in run.params.values()]).tolist()


@pytest.mark.parametrize("name", SETTINGS)
def test_every_setting_changes_the_weights(name):
    base = BASE | {
        "prune": {"consistency": 0.0, "split": FEW},
        "patience": {"lr": 0.3},
        "metric": {"lr": 0.3},
    }.get(name, {})
    first, second = (hg.fit(hg.GCN(), GRAPH, **settings) for settings in (base, base | {name: CHANGES[name]}))
    assert weights(first) != weights(second)


@pytest.mark.parametrize("name", list(CATALOG))
def test_every_dropout_field_changes_the_weights(name):
    model = build_model(CATALOG[name].kind, CATALOG[name].examples[0])
    rates = [field for field in model_fields(model) if field.endswith("dropout")]
    none = with_fields(model, **dict.fromkeys(rates, 0.0))
    assert len(rates) >= 2 or name == "label-propagation"
    for rate in rates:
        runs = [hg.fit(variant, GRAPH, epochs=2) for variant in (none, with_fields(none, **{rate: 0.5}))]
        assert weights(runs[0]) != weights(runs[1]), rate


def test_l2_shrinks_the_weights_and_consistency_makes_the_passes_confident():
    def size(l2):
        return np.linalg.norm(
            weights(hg.fit(hg.GCN(), GRAPH, epochs=40, l2=l2, split=GRAPH.split()._replace(validation=[])))
        )

    def loss(consistency):
        run = hg.fit(
            hg.GCN(), GRAPH, epochs=100, consistency=consistency, temperature=0.1, node_dropout=0.0, lr=0.03
        )
        return run.history[-1].validation_loss

    assert size(0.3) < 0.8 * size(0.0)
    assert loss(20.0) > loss(0.0) + 0.05  # it has grown sure of its mistakes too


def test_the_callers_settings_beat_presets_which_beat_the_defaults():
    graph = hg.load("karate")
    graph.presets = {"gcn": {"l2": 0.123, "dropout": 0.11, "input_dropout": 0.22}}
    for split in (0, graph.split()):
        run = hg.fit(hg.GCN(8, dropout=0.0), graph, epochs=1, split=split)
        assert (run.tuned, run.settings.l2, run.model.dropout, run.model.input_dropout) == (
            False,
            0.123,
            0.0,
            0.22,
        )
        expected = {
            "width": "given",
            "dropout": "given",
            "epochs": "given",
            "l2": "preset",
            "input_dropout": "preset",
            "structural": "tuned",  # the club has no features, so validation chose
        }
        assert {name: source for name, source in run.sources.items() if source != "default"} == expected
    for options in ({"tuned": False}, {"split": hg.split_per_class(graph, 3)}, {"consistency": 1}):
        run = hg.fit(hg.GCN(), graph, epochs=1, **options)
        assert not run.tuned and run.settings.l2 != 0.123


def test_a_name_alone_brings_no_presets(communities):
    namesake = hg.Graph(
        communities.adjacency,
        communities.features,
        communities.labels,
        splits=communities.splits,
        name="communities",
    )
    assert [hg.fit(hg.GCN(), graph, epochs=1).tuned for graph in (communities, namesake)] == [True, False]


def test_only_grand_trains_for_consistency_unasked():
    assert [name for name in CATALOG if plan(CATALOG[name].kind(), GRAPH).settings.consistency] == ["grand"]
    assert plan(hg.GRAND(), GRAPH, consistency=0).settings.consistency == 0


def test_presets_and_descriptions_name_only_what_exists():
    def known(name):
        return {*SETTINGS, *(field.name for field in dataclasses.fields(CATALOG[name].kind))}

    presets = json.loads(Path(data.__file__).with_name("presets.json").read_bytes())
    assert presets.keys() <= set(NAMES)
    for key, values in (item for by_model in presets.values() for item in by_model.items()):
        assert values.keys() <= known(key.partition("+")[0])
    for name, description in CATALOG.items():
        for part in (description.defaults, description.for_words, description.limits, description.space):
            assert part.keys() - {"prior"} <= known(name)
        assert all(start.keys() <= description.space.keys() for start in description.starts), name


def test_class_weights_win_back_a_rare_class():
    rng, labels = np.random.default_rng(0), (np.arange(1000) < 80).astype(int)
    graph = hg.Graph.from_edges([(0, 1)], rng.normal(size=1000) + 1.2 * labels, labels)

    def recall(weights):
        run = hg.fit(hg.MLP(8), graph, epochs=60, metric="macro-f1", class_weights=weights)
        return run.predict(graph)[:80].mean()

    assert recall("balanced") > recall(None) + 0.1


def test_structural_features_let_a_featureless_graph_grow(tmp_path):
    def stars(count):
        edges = [(6 * star, 6 * star + leaf) for star in range(count) for leaf in range(1, 6)]
        return hg.Graph.from_edges(edges, labels=["hub", *["leaf"] * 5] * count)

    hg.fit(hg.MLP(), stars(10), structural=True, epochs=50).save(tmp_path / "run.npz")
    assert hg.load_run(tmp_path / "run.npz").predict(stars(11))[-6:].tolist() == ["hub", *["leaf"] * 5]


def test_label_propagation_needs_labels_and_never_reads_the_held_out_ones():
    run = hg.fit(hg.LabelPropagation(), GRAPH)
    assert np.mean((run.predict(GRAPH) == GRAPH.labels)[run.split.test]) == pytest.approx(run.test_accuracy)
    assert run.test_accuracy < 0.9
    with pytest.raises(hg.HogeError, match="spreads known labels"):
        run.predict(hg.Graph(GRAPH.adjacency))


@pytest.mark.parametrize(("columns", "rate"), [(7, 0.0), (8, 0.4)])
def test_input_dropout_spares_a_few_measurements(columns, rate):
    karate = hg.load("karate")
    graph = hg.Graph(karate.adjacency, np.random.default_rng(0).normal(size=(34, columns)), karate.labels)
    assert hg.fit(hg.GCN(), graph, epochs=1).model.input_dropout == rate


def test_structural_features_join_a_single_feature():
    karate = hg.load("karate")
    graph = hg.Graph(karate.adjacency, np.arange(34.0), karate.labels)
    alone, joined = (hg.fit(hg.GCN(), graph, epochs=1, structural=on).params["W0"] for on in (False, True))
    assert len(joined) == len(alone) + 5  # four measures, and a column of ones


def test_no_patience_is_a_choice_and_not_a_gap():
    assert plan(hg.GCN(), GRAPH, 0, patience=None).settings.patience is None
    assert plan(hg.GCN(), GRAPH, 0).settings.patience == 100


def test_structural_features_alone_get_the_defaults_of_measurements():
    words = hg.Graph(GRAPH.adjacency, np.eye(150), GRAPH.labels)
    rates = [plan(hg.GCN(), words, 0, structural=choice).model.input_dropout for choice in (False, "only")]
    assert rates == [0.5, 0.0]


def test_node_dropout_works_without_consistency():
    whole, dropped = (hg.fit(hg.MLP(), GRAPH, epochs=1, node_dropout=rate) for rate in (0.0, 0.5))
    assert whole.history[0].train_loss != dropped.history[0].train_loss


def test_passes_that_are_all_alike_give_the_gradient_of_one():
    model, settings, split, *_ = plan(hg.GCN(input_dropout=0.0, dropout=0.0), GRAPH, 0, passes=3)
    rng, batch = (
        np.random.default_rng(0),
        whole_graph(GRAPH, GRAPH.features, [GRAPH.a_hat] * model.hops, split.train),
    )
    arguments = model, model.init(GRAPH.n_features, 3, rng), batch, settings, rng
    (loss, grads), (mean_loss, mean_grads) = (
        supervised_gradients(*arguments),
        consistency_gradients(*arguments),
    )
    assert mean_loss == pytest.approx(loss)
    np.testing.assert_allclose(mean_grads["W0"], grads["W0"], atol=1e-6)


def test_balanced_weights_give_a_class_of_one_its_full_share():
    assert class_weights(np.array([0, 0, 0, 1]), np.arange(2), "balanced") == pytest.approx([2 / 3, 2])
