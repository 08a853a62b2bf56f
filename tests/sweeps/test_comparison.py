import dataclasses
import json
import shlex
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import hoge_np as hg
from hoge_np.plot import html_report
from hoge_np.sweeps import comparison, contenders, parallel
from hoge_np.sweeps.comparison import Comparison
from hoge_np.sweeps.contenders import BASELINE, CONTENDERS
from hoge_np.sweeps.verdict import Recommendation
from tests.training.test_outside_models import Textbook

QUICK = {"trials": 1, "epochs": 8, "jobs": 1}
NODES = 200
Trained = namedtuple("Trained", "name number history", defaults=[()])
Chosen = namedtuple("Chosen", "name")


def made_up(test, validation=None, features=True):
    """Two runs, in which each row gets so many percent right, or 50. A pair of figures has one for each run."""

    def probabilities(scores):
        percent = {name: np.broadcast_to(scores.get(name, 50), 2) for name in CONTENDERS}
        wrong = {name: np.arange(NODES) >= each[:, None] * NODES / 100 for name, each in percent.items()}
        return {name: list(np.eye(2)[each.astype(int)]) for name, each in wrong.items()}

    graph = SimpleNamespace(labels=np.zeros(2 * NODES, int), has_features=features, n_classes=1)
    splits = [hg.Split([], *np.arange(2 * NODES).reshape(2, -1))] * 2
    runs = {name: [Trained(name, 0), Trained(name, 1)] for name in CONTENDERS if name != BASELINE}
    parts = {"test": probabilities(test), "validation": probabilities(validation or test)}
    return Comparison(graph, splits, runs, CONTENDERS, parts, "accuracy", 1, "", "0")


@pytest.mark.parametrize(
    ("scores", "graph", "order"),
    [
        ({"MLP": 88, "GCN": 57, "MixHop": 83}, "no", "no"),  # beating GCN is not enough
        ({"Linear": 88, "GCN": 80}, "no", "no"),
        ({BASELINE: 88, "Linear": 80, "GCN": 80}, "no", "no"),
        ({"GCN": 60, "First-order MixHop": 85, "MixHop": 85}, "yes", "cannot tell"),
        ({"GraphSAGE": 90, "AHOGE": 80}, "yes", "no"),
        ({"Linear on structure": 80}, "yes", "no"),
        ({"Label propagation": 80, "MixHop": 70}, "yes", "no"),
        ({"GraphSAGE": 80, "AHOGE": 90}, "yes", "yes"),
        ({"GraphSAGE": 80, "DeepMixHop": 80.5}, "yes", "cannot tell"),
        ({"MLP": 80, "MixHop": 90}, "yes", "yes"),
    ],
    ids=str,
)
def test_each_question_has_the_best_control_that_lacks_the_idea(scores, graph, order):
    assert [found.answer for found in made_up(scores).answers.values()] == [graph, order]


def test_the_verdict_in_words():
    assert made_up({"GCN": 90, "MixHop": 80, "MLP": 60}).verdict.splitlines() == [
        "The graph helps: GCN scores +30.0 ± 6.6 points of accuracy against MLP, and beats every other row that "
        "sees no edges.",
        "Higher order does not help: no row gains 1 point by it. MixHop scores -10.0 ± 4.4 points of accuracy "
        "against GCN.",
    ]
    unsure = made_up({"MixHop": (55, 70)}).verdict
    assert unsure.startswith("Cannot tell whether the graph helps: MixHop scores +12.5 ± ")
    assert unsure.endswith("runs would settle it.")


def test_the_text_has_the_counts_and_validation_beside_test():
    result = made_up({"GCN": (60, 70)}, {"GCN": 80})
    splits = [split._replace(train=range(n)) for split, n in zip(result.splits, (1200, 9), strict=True)]
    vars(result).update(splits=splits, recommendation=Chosen("GCN"))
    lines = [" ".join(line.split()) for line in result.summary().splitlines()]
    assert lines[0].startswith("Each of 2 runs has 9 to 1,200 training, 200 validation and 200 test nodes")
    assert "| model | kind | validation accuracy | test accuracy | test macro-F1 |" in lines
    assert any(line.startswith("| GCN | first order | 80.0 ± 0.0 | 65.0 ± 7.1 |") for line in lines)


@pytest.mark.parametrize(("nodes", "trials"), [(9_999, 3), (10_000, 2)])
def test_a_large_graph_gets_fewer_trials(nodes, trials):
    assert (
        comparison.default_trials(SimpleNamespace(adjacency=SimpleNamespace(nnz=2), n_nodes=nodes)) == trials
    )


def test_a_gain_between_lists_of_rows_picks_on_each_splits_validation_nodes():
    result = made_up({"MixHop": 60, "AHOGE": 90, "GCN": 70}, {"MixHop": (99, 60), "AHOGE": 70})
    assert result.gain(["MixHop", "AHOGE"], "GCN").mean == pytest.approx(5)


def test_a_control_that_validation_passed_over_still_counts():
    result = made_up({"MLP": 50, "GCN": 100, "MixHop": 99}, {"MLP": 90, "GCN": 80, "MixHop": 100})
    found = result.answers["higher order"]
    assert (found.answer, found.control, found.gain.mean) == ("cannot tell", "GCN", pytest.approx(-1))


@pytest.mark.parametrize(
    ("test", "validation"), [({"MixHop": 90}, {"GCN": 90}), ({"GCN": 90}, {"MixHop": 90})], ids=["yes", "no"]
)
def test_where_validation_and_test_disagree_it_says_so(test, validation):
    found = made_up(test, validation).answers["higher order"]
    assert found.answer == "cannot tell" and "validation and test disagree" in found.text


@given(st.lists(st.sampled_from([50, 70, 72, 90, (60, 90)]), min_size=24, max_size=24), st.booleans())
def test_headline_table_and_recommendation_agree(scores, alike):
    test, validation = (dict(zip(CONTENDERS, part, strict=True)) for part in (scores[:12], scores[12:]))
    result = made_up(test, None if alike else validation)
    table, chosen = (
        {name: 100 * result.scores(name).mean() for name in CONTENDERS},
        result.recommendation.name,
    )
    for found in result.answers.values():
        ours, theirs = (max(table[name] for name in side) for side in (found.challengers, found.controls))
        assert found.gain.mean == pytest.approx(table[found.challenger] - table[found.control])
        assert found.answer != "yes" or (chosen == found.challenger and table[chosen] > theirs)
        assert found.answer != "no" or (chosen not in found.challengers and ours < theirs + 1)


@pytest.mark.parametrize(("gcn", "name"), [(80, "GCN"), (51, "MLP")])
def test_with_no_features_a_lucky_guess_is_not_recommended_over_a_model_that_works(gcn, name):
    assert made_up({}, {"MLP": 90, "GCN": gcn}, features=False).recommendation.name == name


@pytest.mark.parametrize(
    ("test", "doubt"),
    [
        (
            {"MixHop": 70, "GCN": 90},
            "Validation may have chosen badly: on the test nodes, GCN is 20.0 points ahead.",
        ),
        ({}, "On the test nodes, MixHop is not clearly better than the majority class."),
        ({"MixHop": 90, "GCN": 90}, "The test nodes do not show that MixHop is needed"),
        ({"MixHop": 90}, "Chosen"),
    ],
)
def test_the_recommendation_admits_what_the_test_nodes_say_against_it(test, doubt):
    result = made_up(test)
    vars(result).update(recommendation=Chosen("MixHop"))
    assert result.advice.splitlines()[-1].startswith(doubt)


def test_higher_order_does_not_win_at_karate():
    result = hg.compare(hg.load("karate"), seed=1, trials=1, epochs=20, jobs=1)
    assert result.answers["higher order"].answer == "cannot tell" and "are too few" in result.verdict
    assert result.scores(result.recommendation.name).mean() > 0.9
    assert "best" not in str(result)


def with_classes(*sizes):
    rng, labels = np.random.default_rng(0), np.repeat(["common", "rare", "third"][: len(sizes)], sizes)
    return hg.Graph.from_edges(rng.integers(120, size=(300, 2)), rng.normal(size=(120, 2)), labels)


@pytest.mark.parametrize("rare", [1, 2, 3])
@pytest.mark.parametrize("metric", [None, "accuracy"])
def test_one_class_alone_is_not_scored(rare, metric):
    with pytest.raises(hg.HogeError, match=rf"class 'rare' \({rare} labelled\) cannot be scored"):
        hg.compare(with_classes(120 - rare, rare), metric=metric)


@pytest.mark.parametrize("sizes", [(116, 4), (60, 1, 59), (100, 2, 18)])
def test_a_rare_class_is_said_to_be_beyond_scoring(sizes):
    result = hg.compare(with_classes(*sizes), range(2), **QUICK | {"epochs": 2})
    for text in str(result), html_report(result).split("<img")[0]:
        assert "cannot be scored" in text and "nan" not in text
    assert result.macro_f1(BASELINE).max() < 0.5


@pytest.mark.parametrize(("mlp", "name"), [(87.5, "MLP"), (86.5, "GCN")])
def test_the_simplest_that_is_level_on_validation_is_recommended(mlp, name):
    result = made_up({"MixHop": 99}, {"MLP": mlp, "GCN": 89.5, "AHOGE": 90})
    assert result.recommendation[:3] == (name, "AHOGE", Trained(name, 0))


@pytest.fixture(scope="module")
def lopsided():
    """Edges join equal labels, and the features are noise."""
    rng, labels = np.random.default_rng(0), (np.arange(120) % 4 == 0).astype(int)
    edges = rng.integers(120, size=(700, 2))
    edges = edges[labels[edges[:, 0]] == labels[edges[:, 1]]]
    return hg.Graph.from_edges(edges, rng.normal(size=(120, 2)), labels)


SPLITS = [hg.Split(*np.roll(np.arange(80), shift).reshape(2, -1), np.arange(80, 120)) for shift in (0, 20)]


@pytest.fixture(scope="module")
def result(lopsided):
    return hg.compare(lopsided, SPLITS, models=[Textbook(2)], seed=3, **QUICK | {"trials": 3})


def test_lopsided_classes_get_a_fitting_metric_which_is_said_aloud(result):
    assert "75% of the training labels, so models are judged by ROC AUC" in str(result)
    assert "2 runs has 40 training, 40 validation and 40 test nodes" in str(result)
    assert result.verdict.startswith("The graph helps")
    assert (result.accuracy(BASELINE).tolist(), result.scores(BASELINE).tolist()) == ([0.75] * 2, [0.5] * 2)
    assert result.macro_f1(BASELINE) == pytest.approx([3 / 7] * 2)
    for name, runs in result.runs.items():
        assert [(run.settings.metric, run.settings.seed) for run in runs] == [("roc-auc", 3), ("roc-auc", 4)]
        assert result.scores(name) == pytest.approx([run.test_score for run in runs], abs=0.01)
        assert result.scores(name, "validation") == pytest.approx(
            [r.validation_score for r in runs], abs=0.01
        )


def test_rows_can_be_left_out_and_a_comparison_resumes(lopsided, tmp_path, monkeypatch):
    unwanted = ["residual-mlp", "gcn", "first-order mixhop", "GraphSAGE", "deep-mixhop", "AHOGE"]
    options = QUICK | {"trials": 2, "resume": tmp_path}
    first = hg.compare(lopsided, SPLITS, without=unwanted, **options)
    assert list(first.runs) == ["Linear", "MLP", "Label propagation", "Linear on structure", "MixHop"]
    assert "were left out: Residual MLP, GCN" in str(first)
    assert first.answers["higher order"].text.endswith("the rows that would show it were left out.")
    monkeypatch.setattr(parallel, "numbered", None)
    again = hg.compare(lopsided, SPLITS, without=unwanted, **options)
    assert str(again) == str(first) and html_report(again) == html_report(first)
    assert [runs[1].model for runs in again.runs.values()] == [runs[1].model for runs in first.runs.values()]
    assert len(hg.compare(lopsided, SPLITS, without=[*unwanted, "mlp"], **options).runs) == 4


def test_shuffled_test_labels_change_nothing_that_is_chosen(lopsided, result):
    labels = lopsided.labels.copy()
    np.random.default_rng(0).shuffle(labels[80:])
    graph = hg.Graph(lopsided.adjacency, lopsided.features, labels)
    other = hg.compare(graph, SPLITS, models=[Textbook(2)], seed=3, **QUICK | {"trials": 3})
    for name, runs in result.runs.items():
        for ours, theirs in zip(runs, other.runs[name], strict=True):
            assert (ours.model, ours.settings, ours.history) == (
                theirs.model,
                theirs.settings,
                theirs.history,
            )
        assert_array_equal(result.probabilities["test"][name], other.probabilities["test"][name])
    assert str(result.recommendation) == str(other.recommendation)
    assert result.recommendation.code == other.recommendation.code
    assert other.answers["graph"].answer != "yes"


def test_no_row_may_search_its_way_into_another_kind(lopsided, result):
    edgeless = hg.Graph(np.zeros((120, 120)), lopsided.features, lopsided.labels)
    featureless = hg.Graph(lopsided.adjacency, np.zeros((120, 2)), lopsided.labels)
    for name, (run, _) in result.runs.items():
        row = result.contenders[name]
        assert not {"powers", "consistency"} & contenders.space_of(row).keys()
        assert ("structural" in contenders.space_of(row)) == (row.kind != "no edges" and bool(run.params))
        unmoved = [
            np.array_equal(run.probabilities(g), run.probabilities(lopsided)) for g in (edgeless, featureless)
        ]
        assert unmoved == [row.kind == "no edges", row.kind == "edges only"], name


def test_added_models_take_their_side_and_replace_no_row():
    rows = contenders.contenders(
        [hg.MixHop(powers=(0, 1)), hg.MixHop, "gat", "appnp", Textbook(0), Textbook()]
    )
    assert {name: row.kind for name, row in rows.items() if name not in CONTENDERS} == {
        "MixHop 2": "first order",
        "MixHop 3": "higher order",
        "GAT": "first order",
        "APPNP": "higher order",
        "Textbook": "no edges",
        "Textbook 2": "other",
    }
    assert rows["MixHop"] is CONTENDERS["MixHop"]


def test_the_python_for_any_row_trains_it_again(lopsided, result):
    assert str(result).endswith(result.recommendation.code)
    for name, (run, _) in result.runs.items():
        code = Recommendation(name, name, run, result.first_split).code
        again = eval(code, {"hg": hg, "graph": lopsided, "comparison": result, "Textbook": Textbook})
        assert again.history == run.history, code


def test_the_page(result):
    names = ["<b>$x$_", "جمهوري"]
    graph = hg.Graph(result.graph.adjacency, None, np.array(names)[result.graph.labels], name="<script>")
    page = html_report(
        dataclasses.replace(result, graph=graph), "train --edges '<i>' --no-structural --untuned"
    )
    assert (
        "<span>--edges &#x27;&lt;i&gt;&#x27;</span> <span>--no-structural</span> <span>--untuned</span>"
        in page
    )
    assert not any(tag in page for tag in ("<b>", "<i>", "<script>"))
    wanted = [
        "&lt;b&gt;$x$_</bdi></td><td>90<",
        names[1],
        'name="viewport"',
        "Does the graph help? Yes.",
        result.method,
    ]
    assert all(words in page for words in wanted)
    assert all(row.about.split("'")[0] in page for row in result.contenders.values())


@pytest.mark.parametrize("name", ["Linear on structure", "Label propagation", "GraphSAGE"])
def test_the_printed_command_trains_the_recommended_model(cli, lopsided, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(contenders, "CONTENDERS", {n: CONTENDERS[n] for n in (BASELINE, name, "MixHop")})
    monkeypatch.setattr(
        Comparison, "recommendation", property(lambda c: Recommendation(name, name, c.runs[name][0], "0"))
    )
    edges = [f"n{a};n{b};{1 + (a + b) % 3}" for a, b in zip(*lopsided.adjacency.nonzero(), strict=True)]
    nodes = [f"n{n};{x:.3f};{y:.3f};{'ab'[lopsided.labels[n]]}" for n, (x, y) in enumerate(lopsided.features)]
    (tmp_path / "Ann's edges.csv").write_text("\n".join(["from;to;calls", *edges]))
    (tmp_path / "nodes.csv").write_text("\n".join(["id;x;-y;the party", *nodes]))
    status, out, _ = cli(
        "compare", "--edges", "Ann's edges.csv", "--nodes", "nodes.csv", "--label-column", "the party", "--directed",
        "--weight-column", "calls", "--ignore-columns=-y", "--fractions", 0.4, 0.3, "--seed", 5, "--runs", 2,
        "--epochs", 6, "--trials", 3, "--metric", "macro-f1", "--class-weights", '{"b": 3}', "--jobs", 1, "--json",
    )  # fmt: skip
    found = json.loads(out)
    assert (status, found["metric"], found["splits"][0]) == (
        0,
        "macro-f1",
        {"train": 48, "validation": 36, "test": 36},
    )
    assert found["answers"]["higher_order"]["text"] in found["verdict"]
    _, *words = shlex.split(found["recommendation"]["command"])
    trained = json.loads(cli(*words, "--json")[1])
    assert (trained["settings"]["seed"], trained["settings"]["class_weights"]) == (5, {"b": 3})
    for key in ("validation_score", "test_score"):
        assert trained[key] == pytest.approx(found["models"][name][key][0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"splits": range(1)}, "at least two runs"),
        ({"splits": 5}, r"splits=range\(5\)"),
        ({"splits": [SPLITS[0], SPLITS[0]._replace(test=[])]}, "validation and test nodes"),
        ({"splits": [SPLITS[0], SPLITS[0]._replace(validation=[])]}, "validation and test nodes"),
        ({"metric": "f2"}, "metric"),
        ({"splits": [SPLITS[0], SPLITS[0]._replace(validation=[41, 42])]}, "for want of validation nodes"),
        ({"without": "resnet"}, "The rows are: Linear, MLP"),
        ({"without": list(CONTENDERS)[1:]}, "Every row"),
        ({"trials": 0}, "trials"),
        ({"models": ["resnet"]}, "no model called"),
    ],
)
def test_bad_arguments_are_refused_before_any_training(lopsided, options, words, monkeypatch):
    monkeypatch.delattr(comparison, "Workers")
    with pytest.raises(hg.HogeError, match=words):
        hg.compare(lopsided, **options)


@pytest.mark.parametrize(("fall", "warned"), [(0.99, True), (0.9999, False), (1.01, False)])
def test_it_says_when_training_was_cut_short(fall, warned):
    result = made_up({"MLP": 90})
    history = [SimpleNamespace(validation_loss=fall**epoch) for epoch in range(40)]
    for runs in result.runs.values():
        runs[:] = [run._replace(history=history) for run in runs]
    assert any("still improving" in note for note in result.notes) == warned


def test_a_few_epochs_are_cut_short_and_many_are_not():
    short, long = (hg.fit(hg.GCN(), hg.load("karate"), epochs=epochs) for epochs in (8, 300))
    assert comparison.cut_short(short)
    assert not comparison.cut_short(long)


def test_the_baseline_is_the_commonest_class_wherever_it_is_listed(lopsided):
    graph = hg.Graph(lopsided.adjacency, lopsided.features, 1 - lopsided.labels)
    result = hg.compare(graph, SPLITS, **QUICK)
    assert result.accuracy(BASELINE).tolist() == [0.75] * 2
    assert all(
        f"{name}={value}" in str(result.recommendation)
        for name, value in result.recommendation.settings.items()
    )


def test_a_simpler_model_with_the_same_score_is_recommended_first():
    result = made_up({}, {"MLP": 86.5, "GCN": 86.5, "AHOGE": 90})
    for probabilities in result.probabilities["validation"]["GCN"]:  # its mistakes fall on other nodes
        probabilities[:] = probabilities[::-1].copy()
    gaps = [result._gain("AHOGE", name, "validation", "accuracy") for name in ("MLP", "GCN")]
    assert [gap.is_level for gap in gaps] == [False, True]
    assert result.recommendation.name == "MLP"
