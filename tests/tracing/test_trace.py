import functools
import linecache

import numpy as np
import pytest

import hoge_np as hg
from hoge_np.arrays import dense
from hoge_np.tracing import record
from hoge_np.training.catalog import BUILT_IN
from tests.tracing.styles import STYLES, EdgeList, Plain, Recurrent

traced = functools.cache(lambda model: hg.trace(model if isinstance(model, str) else model()))
MODELS = [description.name for description in BUILT_IN] + STYLES


@pytest.mark.parametrize("model", MODELS)
def test_every_step_follows_from_its_operands_and_every_gradient_is_found(model):
    trace = traced(model)
    assert trace.returned and not trace.wrong and not trace.error
    for step in trace.steps:
        assert all(operand.index < step.index for operand in step.operands)
        if step.function:
            np.testing.assert_allclose(dense(step.redo()), dense(step.value), atol=1e-12, err_msg=step.code)
    for name, step in trace.returned.items():
        np.testing.assert_allclose(step.value, trace.gradient(name), atol=1e-7)
        assert trace.step(name).computed_by is not None


def test_the_numbers_are_those_of_the_equations():
    trace = traced("gcn")
    a, x, w0, w1 = (trace[name] for name in ("Â", "X", "W0", "W1"))
    assert not np.allclose(a, a.T) and all((4 * each % 1 == 0).all() for each in (a, x, w0, w1))
    np.testing.assert_allclose(trace["logits"], a @ np.maximum(a @ x @ w0, 0) @ w1)
    np.testing.assert_allclose(trace.gradient("gcn_layer#2.messages"), a.T @ trace.gradient("logits"))

    step = trace.step("gcn_layer#2.mixed")
    assert [(call.name, call.level) for call in step.path] == [
        ("forward", "model"),
        ("gcn_layer", "layer"),
        ("propagate", "op"),
    ]
    assert step.op == "matmul" and step.operands == [trace.step("Â"), trace.step("gcn_layer#2.messages")]
    assert "a_hat @ h" in step.code and step.equation.startswith("out = f(Â H W)")
    back = step.operands[1].computed_by
    assert back.call.name == "propagate_backward" and back.undoes is step
    assert "gcn_layer#2" in str(trace) and f"gradient in step {back.index}" in str(trace)


def test_a_name_that_is_ambiguous_or_unknown_gets_the_choices():
    with pytest.raises(hg.HogeError, match="'gcn_layer#1.messages', 'gcn_layer#2.messages'"):
        traced("gcn")["messages"]
    with pytest.raises(hg.HogeError, match="names are: .*W0"):
        traced("gcn")["nothing"]


def test_a_shared_weight_has_one_term_for_each_use():
    shared = traced(Recurrent).step("U")
    assert len(shared.uses) == 3 and all(use.computed_by.text == "near.T @ d_score" for use in shared.uses)
    np.testing.assert_allclose(sum(use.gradient for use in shared.uses), shared.gradient)


def test_a_layer_as_wide_as_the_graph_is_not_taken_for_nodes():
    trace = traced(Plain)
    assert trace["h"].shape == (5, 5) and trace.step("h").axes == ("node", None)
    assert trace.step("b").axes == (None,) and trace.step("Â").axes == ("node", "node")
    assert traced("gat").step("attention#1.shares").axes == ("edge",)


def test_writes_through_a_view_reach_the_whole_array():
    logits = traced(EdgeList).logits
    assert logits.op == "changed" and logits.operands[-1].text == "row *= 0.5"


def test_a_chosen_size_graph_and_weights_are_kept_and_the_seed_changes_only_weights():
    graph = hg.Graph.from_edges([(0, 1), (1, 2)], np.eye(3), ["a", None, "b"])
    assert hg.trace(hg.GCN(width=3, dropout=0.5), graph)["W0"].shape == (3, 3)
    params = hg.MLP(width=4).init(3, 2, np.random.default_rng(0))
    np.testing.assert_array_equal(hg.trace(hg.MLP(width=4), graph, params=params)["W0"], params["W0"])
    assert not np.array_equal(hg.trace("gcn", seed=1)["W0"], traced("gcn")["W0"])


@pytest.mark.parametrize(
    ("arguments", "keywords", "words"),
    [
        (("gcn", hg.Graph(np.eye(13), labels=np.arange(13) % 2)), {}, "at most 12 nodes"),
        (("gcn", hg.Graph(np.eye(3))), {}, "needs a label"),
        (("gcn", "karate"), {}, "Expected a Graph"),
        (("gcn",), {"params": {"W0": np.eye(2)}}, "these shapes"),
        ((hg.AHOGE(width=64, depth=8),), {}, "too large to trace"),
    ],
)
def test_what_cannot_be_traced_is_refused(arguments, keywords, words):
    with pytest.raises(hg.HogeError, match=words):
        hg.trace(*arguments, **keywords)


def in_a_cell(text, shown):
    file, names = f"/tmp/ipykernel_1/{abs(hash(text + shown))}.py", {"np": np, "Plain": Plain}
    linecache.cache[file] = (0, None, shown.splitlines(keepends=True), file)
    exec(compile(text, file, "exec"), names)
    return names["Mine"]()


CELL = """class Mine(Plain):
    def forward(self, params, x, blocks, rng=None):
        return super().forward(params, x + 1, blocks)
"""


def test_a_cell_is_followed_but_not_a_text_that_differs_from_what_runs():
    step = next(step for step in hg.trace(in_a_cell(CELL, CELL)).steps if step.call)
    assert (step.call.source.file, step.line, step.text) == ("your cell", 3, "x + 1")
    with pytest.raises(hg.HogeError, match="cannot be read, or has changed"):
        hg.trace(in_a_cell(CELL, CELL.replace("x + 1", "x - 1")))


def test_any_function_can_be_recorded_on_a_real_graph_and_gives_the_same_result():
    graph, model = hg.load("communities"), hg.AHOGE(depth=3)
    params = model.init(graph.n_features, graph.n_classes, np.random.default_rng(0))
    arguments = params, graph.features, [graph.a_hat] * model.hops
    tape = record(model.forward, *arguments)
    np.testing.assert_array_equal(tape.steps[-1].value, model.forward(*arguments)[0])
    gates = [step for step in tape.steps if "reset" in (name for _, name in step.names)]
    assert [gate.value.shape for gate in gates] == [(graph.n_nodes, 32)] * 2
