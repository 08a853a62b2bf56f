"""Whole models, written in very different styles, with and without mistakes. The answers are model-written."""

import linecache
import re
from pathlib import Path

import numpy as np
import pytest

from hoge_np import exercises
from hoge_np.exercises import grader
from hoge_np.exercises.bank import find
from hoge_np.exercises.capstone import Equations, train
from hoge_np.exercises.exercise import Draw
from tests.exercises.test_submissions import notebook, write

FILES = Path(__file__).parents[2] / "tutorials" / "from-scratch"
STYLES = {name: (FILES / f"{name}.py").read_text(encoding="utf-8") for name in ("gcn", "mixhop", "ahoge")}
STYLES["gcn in loops"] = """
import math
def times(a, b):
    return [[sum(a[i][k] * b[k][j] for k in range(len(b))) for j in range(len(b[0]))] for i in range(len(a))]
def flip(a):
    return [list(column) for column in zip(*a)]
def loss_and_grads(params, x, a_hat, labels, train):
    a, w0, w1 = a_hat.toarray().tolist(), params["W0"].tolist(), params["W1"].tolist()
    ax = times(a, x.tolist())
    h = [[max(v, 0.0) for v in row] for row in times(ax, w0)]
    ah = times(a, h)
    z = times(ah, w1)
    loss, dz = 0, [[0] * len(z[0]) for _ in z]
    for i in train:
        total = sum(math.exp(v) for v in z[i])
        loss += (math.log(total) - z[i][labels[i]]) / len(train)
        dz[i] = [(math.exp(v) / total - (c == labels[i])) / len(train) for c, v in enumerate(z[i])]
    dh = times(flip(a), times(dz, flip(w1)))
    dh = [[d * (v > 0) for d, v in zip(*rows)] for rows in zip(dh, h)]
    return loss, {"W0": times(flip(ax), dh), "W1": times(flip(ah), dz)}
"""
STYLES["mixhop in classes"] = """
import numpy as np
from scipy.special import log_softmax, softmax
class Branch:  # dense, in float32, and with a column for each node
    def __init__(self, a, w):
        self.a, self.w = a.astype(np.float32), w.astype(np.float32)
    def __call__(self, h):
        self.heard = h.astype(np.float32) @ self.a.T
        return self.w.T @ self.heard
    def back(self, d):
        self.grad = self.heard @ d.T
        return self.w @ d @ self.a
def loss_and_grads(params, x, a_hat, labels, train):
    a = [np.linalg.matrix_power(a_hat.toarray(), j) for j in range(3)]
    net = {key: Branch(a[int(key[-1])], w) for key, w in params.items() if key != "scores"}
    h = np.vstack([net[f"W0_{j}"](x.T) for j in range(3)]).clip(0)
    outs, q = np.stack([net[f"W1_{j}"](h) for j in range(3)]), softmax(params["scores"])
    log_p = log_softmax(np.einsum("j,jcn->cn", q, outs), axis=0)
    d = np.zeros_like(log_p)
    d[:, train] = (np.exp(log_p) - np.eye(len(d))[labels].T)[:, train] / train.size
    d_h = sum(net[f"W1_{j}"].back(q[j] * d) for j in range(3))
    for j, part in enumerate(np.split(d_h * (h > 0), 3)):
        net[f"W0_{j}"].back(part)
    d_scores = (np.diag(q) - np.outer(q, q)) @ np.einsum("jcn,cn->j", outs, d)
    return -log_p[labels[train], train].mean(), {k: b.grad for k, b in net.items()} | {"scores": d_scores}
"""


@pytest.fixture
def no_search(monkeypatch):
    """The search for the line is slow in a whole model, and has tests of its own."""
    monkeypatch.setattr(grader, "locate", lambda *_: [])


def check(style, *changes):
    source = STYLES[style]
    for right, wrong in zip(changes[::2], changes[1::2], strict=True):
        assert right in source, right
        source = source.replace(right, wrong)
    file, names = f"mine{abs(hash(source))}.py", {"__name__": "answer"}
    linecache.cache[file] = (0, None, source.splitlines(True), file)
    exec(compile(source, file, "exec"), names)
    return exercises.check(f"{style.split()[0]}-from-scratch", names["loss_and_grads"])


@pytest.mark.parametrize("style", STYLES)
def test_a_right_model_passes_in_any_style(style):
    report = check(style)
    assert (report.score, report.findings, report.borrowed) == (1, [], []), report
    assert "30 steps of Adam reach" in str(report)


def test_a_sparse_gradient_is_as_good_in_training_as_in_the_check():
    assert check("gcn", '"W0": d_w0', '"W0": __import__("scipy").sparse.csr_array(d_w0)').score == 1


# fmt: off
SLIPS = [
    ("gcn", ('np.maximum(a_hat @ (x @ params["W0"]), 0)', 'a_hat @ (x @ params["W0"])'), "`H`", "without ReLU"),
    ("gcn", ("logits = a_hat @", "logits = a_hat.T @"), "`logits`", "`Âᵀ` where `Â`"),
    ("gcn", ("log_p) / len(train)", "log_p) / len(logits)"), "`loss`", "number of all nodes"),
    ("gcn in loops", ("for i in train:", "for i in (train := range(len(x))):"), "`loss`", "mean over all nodes"),
    ("gcn in loops", ("ah = times(a, h)", "ah = h"), "`logits`", "without the product"),
    ("mixhop", ("range(j):", "range(min(j, 1)):"), "`Â² X W0_2`", "`Â` where `Â²`"),
    ("mixhop", ("range(j):", "range(min(j, 1)):", "log_p) / len(train)", "log_p)"),
     "`Â² X W0_2`", "`Â` where `Â²`"),
    ("mixhop in classes", ("matrix_power(a_hat.toarray(), j)", "matrix_power(a_hat.toarray() ** j, min(j, 1))"),
     "`Â² X W0_2`", "entry of `Â` squared"),
    ("mixhop in classes", ('softmax(params["scores"])', 'params["scores"]'), "`q`", "scores themselves"),
    ("ahoge", ("gate * kept + (1 - gate) * candidate", "(1 - gate) * kept + gate * candidate"),
     "`H1`", "two sides swapped"),
    ("ahoge", ("layer(h, h1,", "layer(h, h,"), "`G` of layer 3", "reads the last layer's"),
    ("ahoge", ("range(5)", "range(4)"), "`N` of layer 6", "four high-order layers"),
    ("ahoge", ("near + reset * h)", "near - reset * h)"), "`C` of layer 1", None),
]
# fmt: on


@pytest.mark.parametrize(("style", "changes", "quantity", "slip"), SLIPS)
def test_a_wrong_forward_pass_is_explained(style, changes, quantity, slip, no_search):
    text = str(check(style, *changes))
    assert f"never computes is {quantity}." in text, text
    assert slip in text if slip else "You get your numbers" not in text, text


def test_a_slip_that_shows_inside_a_helper_is_traced_to_its_caller():
    text = str(check("ahoge", "layer(h, h1,", "layer(h, h,"))
    assert re.search(r"line \d+ of \S+ \(`gate = sigmoid\(.*`\) and line", text), text


@pytest.mark.parametrize(
    ("style", "changes", "score", "words"),
    [
        ("gcn", ("return loss, backward(", "return loss  # ("), 1 / 4, "`d_W1` and `d_W0` are still to come"),
        ("gcn", ('"W0": d_w0, ', ""), 2 / 4, "`d_W0` is still to come"),
        ("gcn", ("d_h * (h > 0)", "d_h"), 2 / 4, "without the slope"),
        ("mixhop", ("hops(a_hat.T", "hops(a_hat"), 3 / 9, "`Â` where `Âᵀ`"),
        ("ahoge", ("grads[name] += d_weight", "grads[name] = d_weight"), 7 / 12, "`=` where `+=`"),
    ],
)
def test_each_stage_earns_its_share(style, changes, score, words, no_search):
    report = check(style, *changes)
    assert report.score == pytest.approx(score) and words in str(report), report


NUMERICAL = """def loss_and_grads(params, x, a_hat, labels, train):
    def f(**moved):
        return cross_entropy(forward(params | moved, x, a_hat)[0], labels, train)[0]
    grads = by_hand(params, x, a_hat, labels, train)[1]
    for name in NAMES:
        w = params[name]
        grads[name] = np.reshape([SLOPE for e in np.eye(w.size).reshape(-1, *w.shape)], w.shape)
    return f(), grads
def by_hand("""


@pytest.mark.parametrize(
    ("style", "names", "slope"),
    [
        ("gcn", "params", "(f(**{name: w + 1e-7 * e}) - f()) / 1e-7"),
        ("gcn", "params", "(f(**{name: w + 1e-3 * e}) - f(**{name: w - 1e-3 * e})) / 2e-3"),
        ("gcn", "params", "f(**{name: w + 1e-20j * e}).imag * 1e20"),
        ("mixhop", "['scores']", "(f(**{name: w + 1e-5 * e}) - f(**{name: w - 1e-5 * e})) / 2e-5"),
    ],
)
def test_numerical_gradients_do_not_pass(style, names, slope):
    report = check(style, "def loss_and_grads(", NUMERICAL.replace("NAMES", names).replace("SLOPE", slope))
    assert report.score == 0 and "nudges the weights" in str(report), report


@pytest.mark.parametrize("name", ["gcn-from-scratch", "mixhop-from-scratch", "ahoge-from-scratch"])
def test_the_librarys_model_follows_the_equations_but_does_not_pass(name):
    exercise = find(name)
    trial = exercise.trial(Draw(np.random.default_rng(0), 0))
    assert exercise.run(Equations(), *trial.arguments) == pytest.approx(trial.truth["loss"])
    report = exercises.check(name, lambda *arguments: exercise.solution(*arguments))
    assert report.score == 0 and "hoge_np.models" in str(report)


def test_gradients_that_point_uphill_do_not_train():
    exercise = find("gcn-from-scratch")

    def uphill(*arguments):
        loss, grads = exercise.solution(*arguments)
        return loss, {name: -gradient for name, gradient in grads.items()}

    assert train(exercise, uphill) < 0.4


def test_they_go_through_init_hint_and_grade(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["gcn-from-scratch", "mixhop-from-scratch"]
    cli("exercises", "init", "class/ada", "--only", *names)
    assert "is unchanged" in cli("exercises", "check", "class/ada", names[0])[1]
    assert "check the loss" in cli("exercises", "hint", names[0])[1]
    starter = min((tmp_path / "class/ada").iterdir())
    starter.write_text(starter.read_text(encoding="utf-8") + STYLES["gcn in loops"], encoding="utf-8")
    cells = STYLES["mixhop in classes"].split("def loss_and_grads")
    book = notebook(cells[0], "def my_mixhop_from_scratch" + cells[1])
    write(tmp_path / "class/bo", {"lab.ipynb": book, "tutorials/from-scratch/gcn.py": STYLES["gcn"]})
    marks = exercises.grade_class("class", "marks.csv", names)
    assert {student: [r.score for r in reports] for student, reports in marks.items()} == {
        "ada": [1, 0],
        "bo": [0, 1],
    }
