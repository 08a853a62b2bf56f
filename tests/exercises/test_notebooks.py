"""A right answer keeps its mark whatever else its notebook holds, and whichever release wrote its starter."""

import io
import json
import re
import sys

import pytest

import hoge_np as hg
from hoge_np import exercises
from hoge_np.cli.main import main
from hoge_np.exercises.answers import load_answer
from hoge_np.exercises.bank import find
from hoge_np.exercises.typesetting import markdown
from tests.exercises.test_submissions import RELU, notebook, work_in, write

ANSWER = "def my_linear(d_out, cache):\n    return ONE * d_out @ cache.weight.T, cache.x.T @ d_out\n"
ONE = "ONE = 1\n"
NOTEBOOKS = [
    ["np.dot?\n" + ONE + ANSWER + "??np.sum"],
    ["t = %timeit -o 1 + 1\nfiles = !ls\n" + ONE + ANSWER],
    ["\n\n%%time\n" + ONE + ANSWER],
    ["%time ONE = 1", ANSWER],
    [
        "%%bash\necho $(ls",
        ONE + ANSWER.replace("    return", "    display(d_out)\n    %precision 3\n    return"),
    ],
    ["def one():\n    return 1", "ONE = one()", ANSWER],
    ["import math", "ONE = math.sqrt(1)", ANSWER],
    ["try:\n    from nowhere import ONE\nexcept ImportError:\n    from numpy import True_ as ONE", ANSWER],
    ["ONE = 0\nfor _ in range(4):\n    ONE += 0.25", ANSWER, "ONE = 2"],
    ["parts = []\nparts.append(0)\nparts[0] = 1", "if parts:\n    ONE = parts[0]", ANSWER],
    ["ONE = misspelt", "class K:\n    one = 1\nONE = K.one", ANSWER],
    ["from fractions import *", "ONE = float(Fraction(2, 2))", ANSWER],
    [ANSWER, "ONE = 1"],
    [
        ONE + ANSWER.replace("my_linear", "mine"),
        "exercises.check('linear', mine)",
        "def mine(d, c):\n    return d",
    ],
    ["d_out = cache = 1 / 0\nimport nowhere\nwhile True:\n    pass", ONE + ANSWER],
]


@pytest.mark.parametrize("has_ipython", [True, False])
@pytest.mark.parametrize("cells", NOTEBOOKS, ids=lambda cells: cells[0][:20])
def test_a_right_answer_passes_beside_anything_else(tmp_path, monkeypatch, cells, has_ipython):
    monkeypatch.syspath_prepend(tmp_path)  # so that the path is put back afterwards
    if not has_ipython:
        monkeypatch.setitem(sys.modules, "IPython.core.inputtransformer2", None)
    (answer,) = work_in(tmp_path, {"lab.ipynb": notebook(*cells)}, ["linear"]).answers["linear"]
    assert exercises.check("linear", load_answer(answer, find("linear")))


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["%run constants.py", ANSWER], "'ONE' is not defined"),
        (["ONE = 2", "from mine import ONE", ANSWER], "'mine'"),
    ],
)
def test_what_cannot_be_run_needs_a_look_and_gradescope_is_told(cli, tmp_path, cells, reason):
    lab, results = write(tmp_path, {"lab.ipynb": notebook(*cells)}), tmp_path / "results.json"
    cli("exercises", "check", lab, "linear", "--gradescope", results)
    (test,) = json.loads(results.read_text())["tests"]
    assert test["tags"] == ["needs a look"] and reason in test["output"]


def test_marks_never_replace_a_students_file(cli, tmp_path):
    answer = write(tmp_path, {"ada/ex02_relu.py": RELU, "results.json": "{}"}) / "ada/ex02_relu.py"
    for command in (["check", answer.parent, "--gradescope"], ["grade", tmp_path, "--out"]):
        assert "is an input" in cli("exercises", *command, answer, "--overwrite")[2]
    assert (
        "already exists" in cli("exercises", "check", tmp_path, "--gradescope", tmp_path / "results.json")[2]
    )
    assert answer.read_text(encoding="utf-8") == RELU


OF_VERSION_0_2 = {
    "ex10_power_layer.py": """import numpy as np
from hoge_np.ops import linear_backward, own_rows_backward, propagate_power_backward
def power_layer_backward(d_out, cache):
    d = cache.activation.backward(d_out, cache.activated)
    d_h, grads = 0, {}
    for j, (first, second) in cache.branches.items():
        part, d = np.hsplit(d, [first.weight.shape[1]])
        d_own, grads[j] = linear_backward(propagate_power_backward(part, second), first)
        d_h = d_h + own_rows_backward(d_own, cache.own_rows[j])
    return d_h, grads
""",
    "ex29_layer_norm.py": """from hoge_np.ops.normalize import row_dots, row_means
def layer_norm_backward(d_out, c):
    d = d_out * c.gain
    d_h = (d - row_means(d) - c.standard * row_dots(d, c.standard) / d.shape[1]) / c.spread
    return d_h, (d_out * c.standard).sum(0), d_out.sum(0)
""",
}


def test_a_folder_from_the_last_release_is_marked_as_it_was(tmp_path):
    reports = exercises.check_folder(write(tmp_path, OF_VERSION_0_2), ["power-layer", "layer-norm"])
    assert [report.status for report in reports] == ["passed", "passed"], reports


def test_an_error_in_a_notebook_is_in_your_cell():
    names = {}
    exec(compile("def mine(d, c):\n    1 / 0", "/tmp/ipykernel_71/2848178264.py", "exec"), names)
    assert "line 2 of your cell" in str(exercises.check("relu", names["mine"]))


def test_a_model_is_sent_to_the_gradient_checker():
    with pytest.raises(hg.HogeError, match="check_gradients"):
        exercises.check("mixhop", hg.MixHop())


def test_a_console_without_greek_gets_the_signs_spelt_out(monkeypatch, tmp_path):
    monkeypatch.setattr(
        sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    )
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    exercises.show("reset-gate")
    print(exercises.check("propagate", lambda d, c: c.a_hat @ d), exercises.hint("sigmoid", 2))
    monkeypatch.chdir(tmp_path)
    main(["exercises", "hint", "linear"])
    shown = console.buffer.getvalue().decode("cp1252")
    assert all(text in shown for text in ("tanh(N + R * H)", "`Â.T`", "sigma'", "= sum_j X"))


def test_equations_are_typeset_and_shapes_stay_words():
    page = markdown("\n  Go <on>.\n\n      out = σ(Â^j H Wr') ∘ β1^t        H (nodes, width)")
    assert r"\mathrm{out}&=\sigma(\hatA^{j}\;H\;W_{r}')\circ\beta_{1}^{t}" in page.replace(" ", "")
    assert page.startswith("<p>Go &lt;on&gt;.</p>") and "H (nodes, width)" in page
    for name in exercises.NAMES:
        assert all(tex.isascii() for tex in re.findall(r"(?s)\$\$.*?\$\$", markdown(find(name).task))), name
