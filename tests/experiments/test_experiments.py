import io
import json
from functools import partial

import numpy as np
import pytest
from scipy import stats

import hoge_np as hg
from hoge_np import experiments
from hoge_np.experiments.lab import Lab
from hoge_np.experiments.public_splits import best_half
from hoge_np.experiments.random_splits import random_split
from hoge_np.experiments.sparsity import thinned
from hoge_np.sweeps.summaries import Difference, difference, paired_difference


@pytest.mark.parametrize("name", experiments.NAMES)
def test_each_stored_result_has_a_table_and_a_picture(name):
    assert experiments.table(name).count("\n") >= 3
    assert "nan" not in experiments.table(name)
    figure = experiments.picture(name)
    figure.savefig(io.BytesIO())
    assert all(ax.has_data() for ax in figure.axes)


def test_a_quick_run_writes_its_data_table_and_picture(cli, tmp_path):
    status, out, _ = cli("reproduce", "receptive-fields", "--quick", "--jobs", 1, "--out", tmp_path)
    stem = tmp_path / "receptive-fields-quick"
    saved = json.loads(stem.with_suffix(".json").read_bytes())
    assert status == 0 and saved["format_version"] == 1
    assert experiments.table("receptive-fields", saved["records"]) in out
    assert stem.with_suffix(".md").read_text(encoding="utf-8") in out
    assert stem.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_the_experiments_are_listed_and_a_wrong_name_is_refused(cli):
    assert [line.split()[0] for line in cli("reproduce", "--list")[1].splitlines()] == list(experiments.NAMES)
    status, _, error = cli("reproduce", "everything")
    assert status == 2 and "public-splits" in error


def test_an_experiment_resumes_but_redoes_what_is_damaged_or_different(tmp_path, communities, capsys):
    lab, karate = Lab(tmp_path, jobs=1), hg.load("karate")

    def work(task, graph):
        print(task)  # a list of tasks would count as part of the code, and it would change
        return {"result": task * graph.n_nodes}

    one, two = partial(work, 1), partial(work, 2)
    lab.do(karate, [one])
    (first,) = tmp_path.iterdir()
    assert lab.do(karate, [one, two]) == [{"result": 34}, {"result": 68}]
    assert capsys.readouterr().out.split() == ["1", "2"]
    first.write_text("{")
    lab.do(karate, [one, two])
    assert lab.do(communities, [two]) == [{"result": 4000}]
    assert capsys.readouterr().out.split() == ["1", "2"]


def test_the_best_half_is_chosen_without_the_test_accuracy():
    runs = [{"validation": v, "test": t} for v, t in [(0.5, 0.9), (0.7, 0.1), (0.7, 0.8), (0.8, 0.2)]]
    assert list(best_half(runs)) == [20, 10]


def test_a_random_split_never_tests_on_a_label_that_chose_the_settings(communities):
    public, split = communities.split(), random_split(communities, 0)
    assert list(np.bincount(communities.labels[split.train])) == [100] * 4
    assert not np.isin(split.test, np.concatenate([public.train, public.validation, split.train])).any()


def test_a_search_chooses_the_same_whatever_its_test_labels_are(tmp_path, communities):
    split = random_split(communities, 0)
    labels = communities.labels.copy()
    labels[split.test] = (labels[split.test] + 1) % 4
    spoiled = hg.Graph(communities.adjacency, communities.features, labels)
    space = {"l2": (1e-4, 1e-2, 1.0), "input_dropout": (0.0, 0.9)}
    search = Lab(tmp_path).search(hg.GCN(), split, 0, space, 5, epochs=15)
    found, misled = (search(graph) for graph in (communities, spoiled))
    assert found.pop("test") > 0.6 > 0.25 > misled.pop("test")
    assert found == misled and found.keys() == {*space, "validation"}


def test_thinning_keeps_a_share_of_the_edges_and_all_the_nodes(communities):
    thin = thinned(communities, 0.25, 0)
    assert (thin.n_nodes, thin.n_edges) == (communities.n_nodes, round(communities.n_edges / 4))
    assert (thin.adjacency > communities.adjacency).nnz == 0


def test_the_intervals_are_those_of_the_t_tests():
    a, b = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 8))
    for ours, theirs in [
        (difference(a, b[:5]), stats.ttest_ind(a, b[:5], equal_var=False)),
        (paired_difference(a, b), stats.ttest_rel(a, b)),
    ]:
        assert np.allclose([ours.mean - ours.margin, ours.mean + ours.margin], theirs.confidence_interval())


def test_a_difference_that_rounds_to_zero_has_no_minus_sign():
    assert [f"{Difference(mean, 1.14)}" for mean in (-0.04, -0.06)] == ["+0.0 ± 1.1", "-0.1 ± 1.1"]
