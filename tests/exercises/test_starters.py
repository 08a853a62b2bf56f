import inspect
import re

import numpy as np
import pytest

import hoge_np as hg
from hoge_np import exercises
from hoge_np.exercises.answers import notebook_name
from hoge_np.exercises.bank import EXERCISES, LESSON_OF, find
from hoge_np.exercises.bank.personal import design
from hoge_np.exercises.exercise import Draw
from hoge_np.exercises.layouts import labels_of, unpack
from hoge_np.exercises.starters import return_line, starter
from tests.exercises.independent import function


@pytest.mark.parametrize("name", exercises.NAMES)
def test_the_offered_names_and_the_return_line_work_in_a_file_and_in_a_cell(name):
    exercise = find(name)
    texts = {exercise.solution.__name__: starter(exercise), notebook_name(exercise): exercises.cell(name)}
    for defined, text in texts.items():
        names = {}
        exec(text, names)
        assert (
            inspect.signature(names[defined]).parameters.keys()
            == inspect.signature(exercise.solution).parameters.keys()
        )
        assert all(any(helper is value for value in names.values()) for helper in exercise.helpers)
        # A function that the task or a hint tells the student to call must be there.
        for called in re.findall(
            r"(?<![.\w])(\w+_backward|\w+_edges|row_\w+)\b", " ".join([exercise.task, *exercise.hints])
        ):
            assert called in names or called == exercise.solution.__name__, called
        if not exercise.return_line:
            labels = {label: label for label in labels_of(exercise.returns)}
            variables = {label.rstrip("'"): label for label in labels}
            assert unpack(eval(return_line(exercise), names | variables), exercise.returns) == labels
    assert not re.search(r"(?i)ignore (this|that|the) line", texts[exercise.solution.__name__])


@pytest.mark.parametrize(
    "name", [name for name in exercises.NAMES if name != "your-layer" and "scratch" not in name]
)
def test_an_answer_written_from_the_equations_passes_unflagged(name):
    report = exercises.check(name, function(name))
    assert (report.passed, report.borrowed) == (True, []), report


def test_every_exercise_has_a_lesson_and_the_first_release_keeps_its_file_names(tmp_path):
    assert LESSON_OF.keys() == EXERCISES.keys()
    assert [exercises.NAMES.index(name) for name in ("training-step", "your-layer")] == [23, 31]
    written = [path.name for path in exercises.write_starters(tmp_path, names=["linear", "adam", "22"])]
    assert written == ["ex01_linear.py", "ex19_adam.py", "ex22_bug_shared_weights.py"]


def test_a_class_is_shown_before_the_function_that_takes_it():
    text = starter(find("high-order-unit"))
    assert text.index("class Highway") < text.index("def high_order_unit(")


def test_an_answer_for_the_whole_graph_trains_with_the_defaults(communities):
    mine = hg.fit(hg.AHOGE(first_unit_backward=function("first-order-unit")), communities, epochs=5)
    ours = hg.fit(hg.AHOGE(), communities, epochs=5)
    for name, weight in ours.params.items():
        np.testing.assert_allclose(mine.params[name], weight, atol=2e-3)


def test_students_get_different_layers_of_the_same_size():
    layers = [design(f"s{number}")[1] for number in range(200)]
    assert len(set(layers)) >= 195
    assert len({(code.count("@"), code.count("\n"), code.count("@ w")) for code in layers}) == 1
    assert starter(find("your-layer", student="ADA ")).replace("ADA", "ada") == starter(
        find("your-layer", student="ada")
    )


def adas_backward(d_out, c):
    d_s = d_out * (c.b - c.a) * c.g * (1 - c.g)
    d_e = d_s @ c.u.T
    d_d = d_e @ c.w.T
    d_c = d_e + c.a_hat.T @ d_d
    d_b = d_out * c.g + d_c * c.h
    d_t = (d_out * (1 - c.g) + c.a_hat.T @ d_b) * (1 - c.a**2)
    return d_t @ c.w.T + d_c * c.b - d_d, c.d.T @ d_e + c.h.T @ d_t, c.e.T @ d_s


def test_an_answer_to_one_students_layer_is_wrong_for_another():
    assert exercises.check("your-layer", adas_backward, student="ada")
    trial = find("your-layer", student="bo").trial(Draw(np.random.default_rng(0), 0))
    assert not np.allclose(adas_backward(*trial.arguments)[0], trial.truth["d_h"], atol=1e-3)
