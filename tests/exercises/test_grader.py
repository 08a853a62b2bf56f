from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from hoge_np import HogeError, exercises, ops
from hoge_np.exercises.bank import BY_NUMBER, find
from hoge_np.exercises.exercise import Draw, GradientExercise, ValueExercise, run
from hoge_np.exercises.rivals import Router
from hoge_np.exercises.starters import starter
from tests.exercises.planted import PLANTED, answer


@pytest.mark.parametrize(
    "name", [name for name in exercises.NAMES if name != "your-layer" and "scratch" not in name]
)
def test_every_starter_fails_and_every_solution_passes(name):
    exercise, names = find(name), {}
    exec(starter(exercise), names)
    report = exercises.check(name, names[exercise.solution.__name__])
    assert not report.passed
    assert report.attempted == name.startswith("bug")
    report = exercises.check(name, answer(name), seed=1)
    assert (report.passed, report.score) == (True, 1), report


@pytest.mark.parametrize(
    ("name", "right", "wrong", "kind", "words"), PLANTED, ids=[f"{p[0]}: {p[4]}" for p in PLANTED]
)
def test_each_planted_mistake_gets_its_own_diagnosis_and_no_other(name, right, wrong, kind, words):
    report = exercises.check(name, answer(name, (right, wrong)), seed=len(wrong))
    assert {finding.kind for finding in report.findings} - {"error"} == {kind}, report
    assert words in str(report)


@pytest.mark.parametrize(
    "exercise", [e for e in BY_NUMBER if isinstance(e, GradientExercise) and e.routed], ids=lambda e: e.name
)
def test_a_rival_changes_the_derivative_and_never_the_value(exercise):
    inputs = exercise.draw(Draw(np.random.default_rng(0), 0))
    point = exercise.point_in(inputs)
    nudged = {
        path: x + 1e-20j * np.random.default_rng(x.size).normal(size=x.shape) for path, x in point.items()
    }
    expected, survey = run(exercise.forward, inputs, nudged)[0], Router()
    routed = run(partial(exercise.routed, survey), inputs, nudged)[0]
    assert_allclose([routed.real, routed.imag * 1e20], [expected.real, expected.imag * 1e20], atol=1e-10)
    for mistake in survey.known:
        rival = run(partial(exercise.routed, Router(mistake)), inputs, nudged)[0]
        assert_allclose(rival.real, expected.real, atol=1e-10)
        assert not np.allclose(rival.imag * 1e20, expected.imag * 1e20), mistake


@pytest.mark.parametrize(
    "exercise", [e for e in BY_NUMBER if isinstance(e, ValueExercise)], ids=lambda e: e.name
)
def test_a_routed_solution_is_right_unless_it_makes_a_mistake(exercise):
    trial = exercise.trial(Draw(np.random.default_rng(0), 0))
    for mistake in (None, *trial.mistakes):
        results = exercise.unpack(exercise.routed(Router(mistake), *trial.arguments))
        assert all(np.allclose(results[label], x) for label, x in trial.truth.items()) == (mistake is None)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("linear", lambda d, c: [np.einsum("ik,jk", d, c.weight).tolist(), np.einsum("ij,ik", c.x, d)]),
        ("relu", lambda d, c: (np.where(c.active, d, 0).astype(np.float32),)),
        ("propagate", lambda d, c: csr_array(d.T @ c.a_hat.toarray()).T),
        ("power", lambda d, c: np.linalg.matrix_power(c.blocks[0].toarray().T, len(c.blocks)) @ d),
        ("group_lasso", lambda d, c: d * c.strength * c.weight / (np.linalg.norm(c.weight, axis=0) + 1e-8)),
    ],
)
def test_right_answers_written_another_way_pass(name, function):
    report = exercises.check(name, function)
    assert (report.passed, report.borrowed) == (True, [])


def test_an_answer_that_is_off_by_a_ten_thousandth_fails():
    assert not exercises.check("relu", lambda d, c: 1.0001 * d * c.active)


@pytest.mark.parametrize(
    "pack",
    [
        lambda a, b, c: {"d_fresh": c, "d_gate": a, "d_kept": b},
        lambda *results: np.stack(results),
        lambda *results: [result.tolist() for result in results],
    ],
)
def test_a_right_answer_passes_in_any_reasonable_container(pack):
    assert exercises.check("blend", lambda d, c: pack(d * (c.kept - c.fresh), d * c.gate, d * (1 - c.gate)))
    assert not exercises.check(
        "blend", lambda d, c: pack(d * (c.kept - c.fresh), d * (1 - c.gate), d * c.gate)
    )


def test_a_dict_of_results_may_be_flat_and_what_is_left_out_costs_only_its_share():
    right = answer("first-order-unit")

    def packed(pack):
        return exercises.check("first-order-unit", lambda d_out, cache: pack(*right(d_out, cache))).score

    assert packed(lambda d_h, grads: grads | {"d_h": d_h}) == 1
    assert packed(lambda d_h, grads: (d_h, {"Wz": grads["Wz"]})) == 2 / 5
    assert packed(lambda d_h, grads: (d_h, None)) == 1 / 5


def test_a_mistake_with_no_name_is_not_given_one():
    for seed in range(4):
        report = exercises.check("tanh", lambda d, c: d * (1 - np.abs(c.out)), seed=seed)
        assert [finding.kind for finding in report.findings] == ["line", "unknown"]
        assert "worst entry" in str(report)


def test_with_two_mistakes_it_says_what_is_right_and_where_to_look():
    mistakes = [(" + d_kept", ""), ('["Uz"].T', '["Uz"]'), ('"Uz": cache.near.T', '"Uz": -cache.near.T')]
    report = exercises.check("first-order-unit", answer("first-order-unit", *mistakes))
    assert [(finding.kind, finding.labels) for finding in report.findings] == [
        ("sign", ["d_Uz"]),
        ("unknown", ["d_h"]),
    ]
    assert report.score == 3 / 5
    assert "`d_Wz`, `d_Wr` and `d_Ur` are right" in str(report)
    assert "Look at `d_Uz` first" in str(report)


def test_an_exception_shows_the_students_line_as_text():
    def mine(d_out, cache):
        return ops.relu_backward(d_out, "<script>")

    report = exercises.check("relu", mine)
    assert 'ops.relu_backward(d_out, "<script>")' in str(report)
    assert "<script>" not in report._repr_html_()


def test_calling_the_librarys_answer_is_flagged_but_using_helpers_is_not():
    assert exercises.check("relu", ops.relu_backward).borrowed == ["relu_backward"]
    assert "Flagged" in str(exercises.check("relu", lambda d, c: ops.relu_backward(d, c)))
    assert exercises.check("first-order-unit", answer("first-order-unit")).borrowed == []


def test_misuse():
    for function, arguments in [
        (exercises.check, ("relo", print)),
        (exercises.check, ("relu", 3)),
        (exercises.hint, ("relu", 4)),
    ]:
        with pytest.raises(HogeError):
            function(*arguments)


def test_an_answer_that_assumes_relu_is_not_passed():
    mine = answer(
        "gcn-layer", ("cache.activation.backward(d_out, cache.activated)", "d_out * cache.activated.active")
    )
    assert not exercises.check("gcn-layer", mine)


def test_an_exercise_is_found_by_name_number_or_file():
    assert {find(name).name for name in ("Cross_Entropy", "6", "ex06_cross_entropy.py")} == {"cross-entropy"}
