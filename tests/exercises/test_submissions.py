"""What a class hands in. Most of these only find and load the answers, which needs no process for each."""

import csv
import json
import os
import zipfile

import pytest

from hoge_np import HogeError, exercises
from hoge_np.exercises import submissions
from hoge_np.exercises.answers import load_answer
from hoge_np.exercises.bank import choose, find
from hoge_np.exercises.submissions import collect, scratch_folder, students_in
from tests.exercises.independent import source

RELU = source("relu")
BANK = '''"""A soft gate

    out = x ∘ tanh(x W)
"""
import numpy as np


def draw(rng):
    return {"x": rng.normal(size=(5, 3)), "w": rng.normal(size=(3, 3))}


def forward(x, w):
    return x * np.tanh(x @ w)
'''
SOFT_GATE = """import numpy as np
def soft_gate_backward(d_out, cache):
    t = np.tanh(cache.x @ cache.w)
    d_sum = d_out * cache.x * (1 - t**2)
    d_x = d_out * t + d_sum @ cache.w.T
    return d_x, cache.x.T @ d_sum
"""


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]})


def write(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
                for inner, text in content.items():
                    zipped.writestr(inner, text)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def work_in(tmp_path, files, names=("relu",)):
    (tmp_path / "scratch").mkdir()
    return collect([write(tmp_path / "work", files)], choose(names), tmp_path / "scratch")


@pytest.mark.parametrize(
    "files",
    [
        {"ex02_relu (1).py": RELU},
        {"Copy of EX02_Relu.py": RELU.replace("\n", "\r\n").encode("utf-8-sig")},
        {"ex02_relu.py.txt": RELU},
        {"homework.py": RELU},
        {"lab.zip": {"lab\\ex02_relu.py": RELU, "__MACOSX/._ex02_relu.py": "\0"}},
        {"lesson (2).ipynb": notebook("%pip install x", RELU.replace("relu_backward", "my_relu"))},
        {
            "lesson.ipynb": notebook(
                "import numpy as np\nOFF = 0",
                "def mine(d, c):\n    return np.where(c.active, d, OFF)",
                "exercises.check('relu', mine)",
            )
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_an_answer_is_found_under_any_name(tmp_path, files, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # so that the path is put back afterwards
    work = work_in(tmp_path, files)
    (answer,) = work.answers["relu"]
    assert (answer.touched, work.unread) == (True, [])
    assert exercises.check("relu", load_answer(answer, find("relu")))


def test_only_a_notebooks_answer_is_run_and_its_line_is_the_cells(tmp_path):
    cell = "def my_tanh(d_out, cache):\n    t = cache.out\n    return d_out * (1 - t)\n\n1 / 0"
    files = {"lesson.ipynb": notebook("raise SystemExit", "t = 1 / 0", "def broken(", cell)}
    (answer,) = work_in(tmp_path, files, ["tanh"]).answers["tanh"]
    assert "line 3 of lesson.ipynb, code cell 4 (`return d_out * (1 - t)`)" in str(
        exercises.check("tanh", load_answer(answer, find("tanh")))
    )


def test_untouched_cells_are_not_attempts(tmp_path):
    work = work_in(tmp_path, {"all.ipynb": notebook(*map(exercises.cell, exercises.NAMES))}, exercises.NAMES)
    assert [[answer.touched for answer in answers] for answers in work.answers.values()] == [[False]] * len(
        exercises.NAMES
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.zip": {"../ex02_relu.py": RELU}}, "leads outside"),
        ({"a.zip": {"/ex02_relu.py": RELU}}, "leads outside"),
        ({"a.zip": {"ex02_relu.py": " " * 2**21}}, "more than 1 MB"),
        ({"a.zip": "PK"}, "damaged"),
        ({"a.rar": "Rar!"}, "only zips"),
        ({"a.ipynb": notebook(RELU)[:-9]}, "damaged"),
        ({"answers.pdf": "%PDF"}, "No answer could be found in answers.pdf"),
    ],
)
def test_work_that_cannot_be_read_is_never_called_not_attempted(tmp_path, monkeypatch, files, words):
    monkeypatch.setattr(submissions, "STUDENT_MEGABYTES", 1)
    (report,) = exercises.check_folder(write(tmp_path, files), ["relu"])
    assert report.status == "needs a look"
    assert words in str(report)


def test_a_platforms_loose_files_are_sorted_by_student(tmp_path):
    names = ["ada_12_901_ex02_relu.py", "ada_12_902_ex04_tanh-1.py", "bo_LATE_13_903_lab.zip", "cy.ipynb"]
    write(tmp_path, {"class.zip": dict.fromkeys(names, "")})
    students = students_in(tmp_path / "class.zip", choose(), tmp_path, [])
    assert {name: len(paths) for name, paths in students.items()} == {"ada_12": 2, "bo_13": 1, "cy": 1}


def test_the_marks_say_what_was_not_read(tmp_path):
    write(
        tmp_path / "class",
        {"ada.zip": {"ex02_relu (1).py": RELU}, "bo/lab.ipynb": "{", "cy/ex04_tanh.py": ""},
    )
    exercises.grade_class(tmp_path / "class", tmp_path / "marks.csv", ["relu"])
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["student"], row["relu"]) for row in rows] == [
        ("ada", "1.0"),
        ("bo", "needs a look"),
        ("cy", "0.0"),
    ]
    assert "lab.ipynb could not be read" in rows[1]["notes"]


def test_a_folder_that_cannot_be_removed_does_not_end_the_marking(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    with monkeypatch.context() as patch, scratch_folder() as folder:
        patch.setattr(os, "rmdir", refuse)
    assert os.path.isdir(folder)
    os.rmdir(folder)


def test_an_instructors_exercise_goes_from_init_to_gradescope(cli, tmp_path):
    bank, lab, results = (
        write(tmp_path, {"soft_gate.py": BANK}) / "soft_gate.py",
        tmp_path / "lab",
        tmp_path / "results.json",
    )
    cli("exercises", "init", lab, "--bank", bank, "--only", "soft-gate")
    assert "# return d_x, d_w\n" in (lab / "ex_soft_gate.py").read_text(encoding="utf-8")
    write(lab, {"ex_soft_gate.py": SOFT_GATE.replace("cache.w.T", "cache.w")})
    assert (
        cli("exercises", "check", lab, "soft-gate", "relu", "--bank", bank, "--gradescope", results)[0] == 0
    )
    written = json.loads(results.read_text())
    # Gradescope needs a score for each test where there is none for the whole.
    assert written.keys() == {"output", "tests"}
    assert all(test.keys() == {"name", "score", "max_score", "output", "tags"} for test in written["tests"])
    assert [(t["name"], t["score"], t["max_score"]) for t in written["tests"]] == [
        ("soft-gate", 0.5, 1),
        ("relu", 0, 1),
    ]
    assert "Look at line 5" in written["tests"][0]["output"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def draw", "def make", "two functions"),
        ("x @ w", "x @ v", "NameError"),
        ("return x *", "return np.random.rand() *", "is random"),
        ("(5, 3)", "(5000, 3)", "1 to 1000 floats"),
    ],
)
def test_an_unusable_exercise_is_refused(tmp_path, old, new, words):
    with pytest.raises(HogeError, match=words):
        exercises.show("gate", bank=write(tmp_path, {"gate.py": BANK.replace(old, new)}) / "gate.py")
