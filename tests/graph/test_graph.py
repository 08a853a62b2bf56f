import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import hoge_np as hg
from hoge_np.graph import receptive_field
from hoge_np.graph.features import apply_scaling, learn_scaling

pytestmark = pytest.mark.filterwarnings("error")
from_edges = hg.Graph.from_edges


def scaled(x, method):
    return sparse.csr_array(apply_scaling(x, learn_scaling(x, method))).toarray()


def test_an_isolated_node_keeps_its_value():
    assert_allclose(from_edges([(0, 1)], nodes=3).a_hat @ np.array([1, 3, 7]), [2, 2, 7])


@pytest.mark.parametrize("edges", [[(0, 0), (0, 1)], [(0, 1), (0, 1), (1, 0)]])
def test_loops_and_repeats_count_once(edges):
    graph = from_edges(edges)
    assert graph.n_edges == 1
    assert_allclose(graph.a_hat.toarray(), 0.5)


def test_weighted_repeats_add_and_the_larger_direction_wins():
    assert_array_equal(
        from_edges([(0, 1), (0, 1), (1, 0)], weights=[2, 3, 4]).adjacency.toarray(), [[0, 5], [5, 0]]
    )


def test_a_directed_edge_carries_a_message_to_its_target():
    assert_allclose(from_edges([(0, 1)], weights=[3], directed=True).a_hat.toarray(), [[1, 0], [0.75, 0.25]])


@pytest.mark.parametrize("weight", [-3, np.nan, np.inf])
def test_a_bad_weight_names_its_edge(weight):
    with pytest.raises(hg.HogeError, match="from b to c"):
        from_edges([(0, 1), (1, 2)], weights=[1, weight], ids=["a", "b", "c"])


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_sparse_format_is_taken_and_left_alone(form, kind):
    dense = np.array([[0, 2, 0], [0, 0, 1], [0, 0, 0]])
    matrix = getattr(sparse, f"{form}_{kind}")(dense)
    graph = hg.Graph(matrix, matrix)
    assert_array_equal(graph.adjacency.toarray(), [[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    assert_array_equal(graph.features.toarray(), dense)
    assert_array_equal(matrix.toarray(), dense)
    assert graph.a_hat.dtype == np.float32


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_integer_features_are_scaled_in_a_copy(kind):
    rows = [[1, 3], [0, 0], [1, -1]]
    x = kind(rows)
    assert_allclose(scaled(hg.Graph(np.eye(3), x).features, "l1"), [[0.25, 0.75], [0, 0], [0.5, -0.5]])
    assert_array_equal(sparse.csr_array(x).toarray(), rows)


def test_standard_scaling_copes_with_offsets_and_constants():
    x = hg.Graph(np.eye(3), [[1.7e9, 0.1], [1.7e9 + 1, 0.1], [1.7e9 + 2, 0.1]]).features
    assert_allclose(scaled(x, "standard"), [[-1.2247, 0, 1], [0, 0, 1], [1.2247, 0, 1]], atol=1e-4)


def test_max_l2_scaling_ignores_units():
    x = np.array([[1.0, 0, 2], [1, 0, 0], [0, 0, 4]])
    assert_allclose(scaled(x * [1, 1, 1e9], "max-l2"), scaled(x, "max-l2"))


@pytest.mark.parametrize(
    ("labels", "codes", "classes"),
    [
        (["b", "a", "c", "a"], [1, 0, 2, 0], ["a", "b", "c"]),
        ([10, None, 9, np.nan], [1, -1, 0, -1], [9, 10]),
        (np.array([1.0, np.nan, 0, np.nan]), [1, -1, 0, -1], [0, 1]),
        ([0, -1, 1, 1], [0, -1, 1, 1], [0, 1]),
        ([1, -1, 1, -1], [1, 0, 1, 0], [-1, 1]),
        ([True, False, None, True], [1, 0, -1, 1], [False, True]),
        (["x", 3, "", (1, 2)], [2, 1, -1, 0], ["(1, 2)", "3", "x"]),
        (np.ma.masked_equal([5, 9, 7, 5], 9), [0, -1, 1, 0], [5, 7]),
    ],
)
def test_labels_of_any_type(labels, codes, classes):
    graph = hg.Graph(np.eye(4), labels=labels)
    assert (graph.labels.tolist(), graph.classes.tolist()) == (codes, classes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adjacency": np.ones((3, 2))}, "square"),
        ({"adjacency": [[1, 2], [3]]}, "matrix of numbers"),
        ({"adjacency": sparse.csr_array(([1.0], [9], [0, 1, 1, 1]), shape=(3, 3))}, "matrix of numbers"),
        ({"features": np.ones((2, 2))}, "need 3 rows"),
        ({"features": [[1], ["red"], [2]]}, "matrix of numbers"),
        ({"features": [[1, 1], [1, np.nan], [2, 1]], "ids": list("abc")}, "Feature 1 of node b"),
        ({"labels": [0, 1]}, "3 nodes, but 2 labels"),
        ({"labels": np.eye(3)}, "one-hot"),
        ({"ids": ["a", "b", "a"]}, "'a' appears more than once"),
        (
            {"labels": [0, None, 1], "ids": list("abc"), "splits": [([0, 1], [2], [])]},
            "Node b is in the train set",
        ),
        ({"labels": [0, 1, 1], "splits": [([0, 1], [2], [1])]}, "train and test"),
        ({"labels": [0, 1, 1], "splits": [([0, 3], [2], [1])]}, "from 0 to 2"),
        ({"labels": [0, 1, 1], "splits": [([1, 1, 0], [], [])]}, "mask of 0 and 1"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(hg.HogeError, match=message):
        hg.Graph(**{"adjacency": np.eye(3)} | options)


def test_the_default_split_is_stratified_and_serves_tiny_classes():
    labels = [0] * 100 + [1] * 3 + [2] * 2 + [3] + [None] * 4
    graph = hg.Graph(sparse.eye(len(labels)), labels=labels)
    counts = [np.bincount(graph.labels[nodes], minlength=4).tolist() for nodes in graph.split()]
    assert counts == [[60, 2, 1, 1], [20, 1, 1, 0], [20, 0, 0, 0]]
    assert sorted(np.concatenate(graph.split())) == list(range(106))
    assert_array_equal(graph.split(1).train, graph.split(1).train)
    assert set(graph.split(1).train) != set(graph.split(0).train)


def test_k_labels_a_class(communities):
    split = hg.split_per_class(communities, 7, seed=3)
    assert np.bincount(communities.labels[split.train]).tolist() == [7] * 4
    assert len(split.validation) == 500
    assert sorted(np.concatenate(split)) == list(range(2000))


def test_a_gcn_on_pubmed_needs_a_seventh_of_the_rows(data_folder):
    graph = hg.load("pubmed")
    assert len(receptive_field(graph.a_hat, graph.split().train, 2).nodes) == 2798


def test_edges_may_be_a_view_that_cannot_be_sliced():
    networkx = pytest.importorskip("networkx")
    assert hg.Graph.from_edges(networkx.path_graph(5).edges).n_edges == 4
