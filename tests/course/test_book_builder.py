"""What the book's builder makes of a small project, and of faults in it."""

import json
import shutil
import sys
from pathlib import Path

import pytest

pytest.importorskip("mdit_py_plugins")
sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))

from book import BookError, formulas, front, site, symbols  # noqa: E402
from book.markup import parse  # noqa: E402

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="there is no Node.js on the PATH")

COURSE = "# The course\n\n## First\n\nA part.\n\n| lesson |\n| --- |\n| [1. One](01-one.ipynb) |\n"


def text(source, *tags):
    return {"cell_type": "markdown", "source": source, "metadata": {"tags": tags}}


def code(source, printed, *tags):
    return text(source, *tags) | {"cell_type": "code", "outputs": [{"text": printed}]}


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setattr(front, "cover", lambda templates, parts: "")

    def build(*cells, title="One"):
        (tmp_path / "tutorials").mkdir()
        (tmp_path / "README.md").write_text("# The library")
        (tmp_path / "tutorials" / "README.md").write_text(COURSE)
        notebook = {"cells": [text(f"# 1. {title}"), *cells]}
        (tmp_path / "tutorials" / "01-one.ipynb").write_text(json.dumps(notebook))
        site.build(tmp_path, tmp_path / "book")
        return parse((tmp_path / "book" / "tutorials" / "01-one.html").read_text(encoding="utf-8"))

    return build


def test_tags_make_blocks_and_leave_cells_out(build):
    page = build(
        text("Press Shift and Enter.", "notebook-only"),
        text("> **Theorem 1.1.** So:\n>\n> $$\n> a = b \\tag{1.1}\n> $$", "theorem"),
        text("**Proof.** By (1.1), and not (7.7).", "proof"),
        text("*On paper.* Two.", "proof", "paper"),
        text("Done.", "proof"),
        *[
            code('exercise("x")', "A task", "exercise", "fold"),
            code("mine = 0", "not yet", "exercise", "attempt"),
        ]
        * 2,
        code("secret = 1", "seen", "fold"),
    )
    assert not any(words in page.article.text for words in ("Shift", "not yet", ">"))
    assert [len(page.select(mark)) for mark in (".theorem", ".proof", ".proof .paper", ".exercise")] == [
        1,
        1,
        1,
        2,
    ]
    assert [link["href"] for link in page.select(".proof a")] == ["#equation-1.1"]
    assert page.find(id="equation-1.1").select_one(".number").text == "(1.1)"
    assert "secret" in page.select_one(page.select_one(".behind")["href"]).text


def test_an_exercise_has_its_indices_set_and_its_names_kept(build):
    page = build(text("**Exercise.** Â^k W_ij, (Aᵀ)^j e^−x, d_h, a_hat and `x_i`", "exercise"))
    assert (
        page.select_one(".exercise p + p").decode_contents().strip()
        == "Â<sup>k</sup> W<sub>ij</sub>, (Aᵀ)<sup>j</sup> e<sup>−x</sup>, d_h, a_hat and <code>x_i</code>"
    )


def test_no_row_of_a_printed_table_wraps(build):
    page = build(code("report()", "   GCN: 0.9\nMixHop: 0.1\nThe second is better."))
    assert [line.text for line in page.select(".printed .sentence")] == ["The second is better.\n"]


def test_text_stays_text(build):
    tag = "<img src=x>"
    page = build(text(f"## `{tag}`\n\n$a<b>c$"), code(f'print("{tag}")', tag), title=f"`{tag}`")
    assert not page.select("img[src=x], article b") and page.h1.text == tag
    assert page.select_one(".printed").text.strip() == tag


def test_every_fault_is_named(build):
    with pytest.raises(BookError) as caught:
        build(text(r"[a](lost.md) [b](README.md#lost) [c](README.md#first) $\unknown$"), title="The course")
    faults = str(caught.value).splitlines()
    wanted = "lost.md", "README.md#lost", "called 'The course'", r"\unknown"
    assert all(words in fault for words, fault in zip(wanted, faults, strict=True))


@pytest.mark.parametrize(
    ("tex", "coloured"),
    [
        (r"\hat A^2 X W_{j}", r"[graph \hat A^2] [feature X] [weight W_{j}]"),
        (
            r"dH' = \mathrm{ReLU}(G) \text{ And Here}",
            r"[gradient dH'] = \mathrm{ReLU}([gate G]) \text{ And Here}",
        ),
        (r"\tilde A_{ij} \hat{H} a_{hidden}", r"[graph \tilde A_{ij}] [feature \hat{H}] a_{hidden}"),
        (r"\hat A ^{j} W_{r} '", r"[graph \hat A ^{j}] [weight W_{r} ']"),
        (r"\Vert \mathbb R \cdot Y_W", r"\Vert \mathbb R \cdot Y_W"),
    ],
)
def test_only_symbols_are_coloured(tex, coloured):
    expected = coloured.replace("[", r"{\htmlClass{").replace("]", "}}")
    for kind in symbols.IN_TEX:
        expected = expected.replace(f"{kind} ", kind + "}{")
    assert symbols.colour_tex(tex) == expected


def test_a_display_is_cut_only_between_whole_formulas():
    inside = r"\begin{cases} a \quad b \end{cases} \left( c \quad d \right) \{"
    assert formulas.clauses(inside + r"\qquad e") == [inside, " e"]
