"""The trace's page and worksheet, in a real browser. Needs the `dev` extra, and Chromium or Chrome on the PATH."""

import json
import math
import re
import shutil
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest

import hoge_np as hg
from hoge_np.arrays import dense
from hoge_np.tracing.worksheet import printed
from hoge_np.training.catalog import BUILT_IN
from tests.tracing.styles import Closures, EdgeList, Plain

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not BROWSER, reason="there is no Chromium on the PATH")

MARKUP = "</script><img src=x onerror='alert(1)'>&amp;"
CELL = "<div id=cell tabindex=0 onmousedown='return false'>As in JupyterLab</div>"
PHONE = {"width": 360, "height": 700}
WRITTEN = """steps.map((step) => cellsOf(step).map((cell) =>
    arithmetic(cell)?.textContent ?? feeders(cell).map((source) => [source.step.index, source.entry])))"""
WIDEST = """Math.max(...stops.filter((stop) => !stop.step || stop.index % 5 === 0).map((stop) => {
    show(stop);
    if (/undefined|null|\\[object/.test(document.querySelector("main").textContent)) throw Error(stop.address);
    return document.documentElement.scrollWidth;
}))"""


class Gated:
    """A user's own model, with a shared weight, a gate written out, and operations that ours do not use."""

    hops = 2

    def init(self, features, classes, rng):
        return {"W": rng.normal(size=(features, classes)), MARKUP: rng.normal(size=(classes, classes))}

    def forward(self, params, x, blocks, rng=None):
        h, seen = np.dot(x, params["W"]), []  # </script><b id="injected">Â</b>
        for a in blocks:
            near = a.dot(h)
            gate = 1 / (1 + np.exp(-np.einsum("nc,cd->nd", near, params[MARKUP])))
            seen.append((a, near, gate))
            h = np.where(near.real > -99, near, 0) * gate
        return h, (x, params, seen)

    def backward(self, d_h, cache):
        x, params, seen = cache
        d_shared = 0
        for a, near, gate in reversed(seen):
            d_score = d_h * near * (gate - gate**2)
            d_shared = d_shared + near.T @ d_score
            d_h = a.T @ (d_h * gate + d_score @ params[MARKUP].T)
        return {"W": x.T @ d_h, MARKUP: d_shared}


def awkward_graph():
    names = [
        MARKUP,
        "Wolfeschlegelsteinhausenbergerdorff",
        "東京都千代田区丸の内",
        "محمد عبد الله",
        *"abcdefgh",
    ]
    rng = np.random.default_rng(1)
    adjacency = (rng.random((12, 12)) < 0.2) * rng.integers(1, 4, (12, 12)) * (1 - np.eye(12))
    labels = [MARKUP, "茶", None] * 4
    return hg.Graph(adjacency, rng.normal(size=(12, 2)), labels, ids=names, directed=True, weighted=True)


@cache
def traced(name):
    return hg.trace(Gated(), awkward_graph()) if name == "own" else hg.trace(name)


@cache
def without_gradients(model):
    """Much quicker, where the true gradients do not matter."""
    with patch("hoge_np.tracing.following.find_gradients"), patch("hoge_np.training.tracing.DRAWS", 2):
        return traced.__wrapped__(model)


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=BROWSER, args=["--disable-gpu", "--disable-software-rasterizer"]
        )
        yield browser.new_page(offline=True, has_touch=True, reduced_motion="reduce")
        browser.close()


@pytest.fixture
def visit(tab, tmp_path):
    """Fails the test if the page asks for anything else, or has a script fail."""
    faults = []
    listeners = {
        "request": lambda request: request.url.startswith(tmp_path.as_uri()) or faults.append(request.url),
        "pageerror": lambda error: faults.append(error.stack or error.message),
    }

    def visit(html, address="", size=None):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        path.write_text(html, "utf-8")
        tab.set_viewport_size(size or {"width": 1280, "height": 900})
        tab.goto(f"{path.as_uri()}#{address}")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def calculated(text):
    """What a reader with a calculator makes of it."""
    text = re.sub("·10([⁻⁰¹²³⁴-⁹]+)", r"e\1", text).translate(
        str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−×÷", "-0123456789-*/")
    )
    for sign, python in {"^": "**", " = ": " == ", "≥": ">=", "≤": "<=", "≠": "!=", "√": "sqrt"}.items():
        text = text.replace(sign, python)
    return float(eval(text, vars(math) | {"ln": math.log, "max": lambda *values: max(values)}))


def sides(text):
    left, sign, right = re.fullmatch(r"(.*)( = | ≈ | is \w+: )(.*)", text).groups()
    return calculated(left), sign.strip(), calculated(right)


def place(page):
    return page.locator(".place").inner_text()


def lit_edges(page):
    ends = page.locator(".edge.lit").evaluate_all(
        "all => all.map(e => [nodes[e.dataset.from], nodes[e.dataset.to]])"
    )
    return {" to ".join(pair) for pair in ends}


def table(page, name):
    return page.get_by_role("grid", name=name, exact=True).first.locator("td")


@pytest.mark.parametrize(
    "name", [*(description.name for description in BUILT_IN), Plain, Closures, EdgeList, "own"]
)
def test_the_written_arithmetic_gives_every_entry_of_every_step(name, visit):
    trace = without_gradients(name)
    html = trace.page().html
    assert len(html.encode()) < 400_000
    written = json.loads(visit(html).evaluate(f"JSON.stringify({WRITTEN})"))
    for step, texts in zip(trace.steps, written, strict=True):
        for value, text in zip(dense(step.value).ravel().astype(float), texts, strict=True):
            if isinstance(text, str):
                left, sign, right = sides(text)
                assert right == pytest.approx(value, rel=0.00501, abs=1e-12), (step, text)
                assert left == pytest.approx(
                    right, rel=1e-9 if sign == "=" else 0.00501, abs=1e-8 if right else 1e-5
                ), (
                    step,
                    text,
                )
            elif text:
                ((source, entry),) = text
                assert trace[source].ravel()[entry] == pytest.approx(value), step
            else:
                assert value == 0 or value in step.arguments or not (step.operands and step.function), step


def test_a_tiny_number_is_not_taken_for_a_zero(visit):
    graph = hg.Graph([[0, 1, 0], [1, 0, 0], [0, 0, 0]], np.eye(3), ["a", "b", None])
    trace = hg.trace("label-propagation", graph)
    written = visit(trace.page().html).evaluate(WRITTEN)[trace.logits.index][-1]
    assert sides(written)[::2] == pytest.approx([trace["logits"][-1, -1]] * 2, rel=0.005)


def test_buttons_keys_swipes_and_the_address_move_through_the_model(visit):
    page = visit(traced("gcn").page().html)
    assert place(page) == "Inputs"
    for action, expected in [
        ("Next", "Forward › gcn_layer"),
        ("Into", "Forward › gcn_layer › step 5 of"),
        ("ArrowRight", "Forward › gcn_layer › step 6 of"),
        ("Over", "Forward › gcn_layer"),
        ("Shift+ArrowRight", "Loss › cross_entropy"),
        ("Back over", "Forward › gcn_layer"),
        ("ArrowLeft", "Forward › gcn_layer › relu › step 8 of"),
        ("End", "Gradients"),
    ]:
        if "Arrow" in action or action == "End":
            page.keyboard.press(action)
        else:
            page.get_by_role("button", name=re.compile(f"^{action}")).click()
        assert re.sub(r"of \d+", "of", place(page)) == expected

    page.locator(".block").first.tap()
    touches = page.context.new_cdp_session(page)
    for kind, points in [("Start", [{"x": 400, "y": 205}]), ("Move", [{"x": 250, "y": 205}]), ("End", [])]:
        touches.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_url("**#5")
    page.reload()
    assert "step 5 of" in place(page)


def test_a_number_shows_its_arithmetic_and_lights_what_fed_it(visit):
    trace = traced("gcn")
    page = visit(trace.page("gcn_layer#1.mixed").html)
    cells, answer = table(page, "mixed"), page.locator(".numbers .answer")
    cells.nth(3).hover()
    assert "mixed[Ben,1]" in re.sub(r"[\u2068\u2069\s]", "", answer.text_content())
    assert lit_edges(page) == {"Ben to Ben", "Cy to Ben"}
    fed = page.locator(".tables .matrix:not(.truth *) td.lit").all_inner_texts()
    assert [*map(calculated, fed)] == [0.5, 0.5, *trace["gcn_layer#1.messages"][1:3, 1]]
    gradient = calculated(answer.locator(".aside b").inner_text())
    assert gradient == pytest.approx(trace.gradient("gcn_layer#1.mixed")[1, 1], rel=0.005)
    assert page.locator(".current mark").inner_text() == "a_hat @ h"

    cells.nth(0).tap()
    assert lit_edges(page) == {"Ada to Ada", "Ben to Ada"}
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    assert lit_edges(page) == {"Ada to Cy", "Cy to Cy", "Dee to Cy", "Eli to Cy"}
    answer.locator(".number").last.click()
    assert "step 5 of" in place(page) and "Eli" in answer.text_content()


def test_backward_the_arrows_turn_round_and_the_forward_step_is_in_view(visit):
    trace = traced("gcn")
    page = visit(trace.page(trace.step("gcn_layer#1.messages").computed_by.index).html)
    table(page, "d_messages").nth(2).hover()
    assert lit_edges(page) == {"Ada to Ben", "Ben to Ben"}  # forward, Ben spoke to Ada
    assert page.locator(".undone mark").inner_text() == "a_hat @ h"
    assert table(page, "∂loss/∂messages").all_inner_texts() == table(page, "d_messages").all_inner_texts()


def test_gates_fill_the_nodes_and_a_shared_gradient_adds_up(visit):
    trace = traced("own")
    gate = next(step for step in trace.steps if step.name == "gate")
    page = visit(trace.page(gate.index).html)
    table(page, "gate").first.hover()
    heights = page.locator(".node.gate .level").evaluate_all("all => all.map(e => e.getBBox().height / 36)")
    assert heights == pytest.approx(gate.value[:, 0], abs=0.01)

    first, last = trace.weights[MARKUP].uses
    for use, name, total in [(last, "so far", last.gradient), (first, "in all", trace.gradient(MARKUP))]:
        page = visit(trace.page(use.computed_by.index).html)
        assert [*map(calculated, table(page, name).all_inner_texts())] == pytest.approx(
            total.ravel(), rel=0.005
        )


def untransposed(d_out, cache):
    d_mixed = cache.activation.backward(d_out, cache.activated)
    d_messages = cache.propagate.a_hat @ d_mixed
    return hg.ops.linear_backward(d_messages, cache.linear)


def test_the_page_opens_at_a_wrong_line_with_what_it_should_have_been(visit):
    trace = hg.trace(hg.GCN(depth=1, layer_backward=untransposed))
    page = visit(trace.page().html)
    assert "transpose" in page.locator(".alarm").inner_text()
    assert "d_messages = cache.propagate.a_hat @ d_mixed" in page.locator(".line.wrong").inner_text()
    gave, truth = trace["Â"] @ trace.gradient("logits"), trace.gradient("messages")
    for note, values in {"what it gave": gave, "what it should be": truth}.items():
        marked = page.locator(f"figure:has-text('{note}') .differs").all_inner_texts()
        assert [*map(calculated, marked)] == pytest.approx(values[~np.isclose(gave, truth)], rel=0.005)


def test_it_fits_a_phone_and_names_stay_text(visit):
    page = visit(traced("own").page().html, size=PHONE)
    assert page.evaluate(WIDEST) <= PHONE["width"]
    page.evaluate("show(stops[1])")
    assert not page.locator("img, #injected").count()
    assert page.locator(".node title").all_text_contents() == list(traced("own").graph.ids)


def test_frames_fit_follow_the_theme_and_keep_to_themselves(visit):
    embedded = traced("gcn")._repr_html_() + traced("own").page("backward")._repr_html_()
    page = visit(f"<meta charset=utf-8><body data-theme=light><input autofocus>{CELL}{embedded}")
    first, second = page.frames[1:]
    page.keyboard.type("typed")
    page.keyboard.press("ArrowRight")
    assert page.locator("input").input_value() == "typed" and place(first) == "Inputs"
    first.get_by_role("button", name="Next").click()
    assert place(first).startswith("Forward") and place(second).startswith("Backward")
    page.locator("#cell").click()
    assert page.evaluate("document.activeElement.id") == "cell"
    assert page.url.endswith("#") and not page.locator("p, img").count()
    first.wait_for_function("Math.abs(innerHeight - document.body.offsetHeight) <= 1")

    def is_dark():
        return (
            first.evaluate("getComputedStyle(document.documentElement).backgroundColor")
            != "rgb(255, 255, 255)"
        )

    assert not is_dark()
    for mark in ("theme = 'dark'", "jpThemeLight = 'true'", "jpThemeLight = 'false'"):
        page.evaluate(f"document.body.dataset.{mark}")
        assert is_dark() == ("true" not in mark)


PROBLEMS = """[...document.querySelectorAll("section")].map((problem) => ({
    signs: [...problem.querySelectorAll(".sign")].map((sign) => sign.textContent),
    tables: [...problem.querySelectorAll("tbody")].map((body) =>
        [...body.rows].map((row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent))),
}))"""


@pytest.mark.parametrize("name", ["mixhop", "own"])
def test_a_worksheet_can_be_solved_from_what_is_printed_and_its_key_agrees(name, visit, tmp_path):
    without_gradients(name).worksheet(tmp_path / "sheet.html")
    sheet, key = ((tmp_path / file).read_text("utf-8") for file in ("sheet.html", "sheet-key.html"))
    answers = {}
    for problem in visit(sheet).evaluate(PROBLEMS):
        *operands, result = problem["tables"]
        a, b = (
            np.array(
                [
                    [answers[x] if x in answers else calculated(x.replace("·", "0", x == "·")) for x in row]
                    for row in rows
                ]
            )
            for rows in operands
        )
        worked = {"@": np.matmul, "∘": np.multiply, "+": np.add, "−": np.subtract}[problem["signs"][0]](a, b)
        for text, value in zip(np.ravel(result), worked.ravel(), strict=True):
            by_hand = (
                round(value * (1 + 1e-9), 2)
                if abs(value) >= 0.1
                else float(f"{round(value, 12) * (1 + 1e-9):.2g}")
            )
            assert by_hand == (answers.setdefault(text, by_hand) if text[-1].isalpha() else calculated(text))

    page = visit(key)
    names = page.locator(".answer .label").all_inner_texts()
    lines = [sides(text) for text in page.locator(".arithmetic").all_text_contents()]
    assert len(answers) >= 10 and dict(zip(names, (right for *_, right in lines), strict=True)) == answers
    assert all(
        left == pytest.approx(right, rel=1e-9 if sign == "=" else 0.051) for left, sign, right in lines
    )


def test_a_blank_stays_blank_when_it_is_transposed_even_if_it_is_zero():
    transposed = next(s for s in traced("gcn").steps if s.op == "transpose" and s.operands[0].name == "X")
    (x,) = transposed.operands
    assert x.value[0, 1] == 0
    assert printed(transposed, 5, {(x, 1): ("1a", 0.0)}) == ("1a", 0.0)


def test_a_sheet_holds_no_number_that_is_not_printed_and_each_seed_has_its_own(
    cli, tmp_path, monkeypatch, visit
):
    monkeypatch.chdir(tmp_path)
    sheets = []
    for seed in "12":
        assert cli("trace", "gcn", "--worksheet", "--seed", seed)[0] == 0
        page = visit((tmp_path / f"gcn-worksheet-{seed}.html").read_text("utf-8"))
        sheets.append(page.locator("td").all_text_contents())
        held = page.evaluate("DATA.steps.flatMap((step) => step.values.map((x) => format(x)))")
        assert set(held) <= {*sheets[-1], "0"}
        assert page.evaluate("DATA.steps.every((step) => !step.gradient && !step.uses.length)")
    assert sheets[0] != sheets[1]
    (tmp_path / "gcn-worksheet-1.html").unlink()
    assert "-key.html already exists" in cli("trace", "gcn", "--worksheet", "--seed", "1")[2]
