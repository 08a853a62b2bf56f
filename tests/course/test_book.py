"""The book, opened from a folder in real browsers. Needs the `dev` extra, Node.js, and Chromium or Firefox."""

import io
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest

from tests.course import browsers

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PHONE, DESK = 390, 1280

playwright = pytest.importorskip("playwright.sync_api")
pypdf = pytest.importorskip("pypdf")
pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="there is no Node.js on the PATH")

ALL = "const all = selector => [...document.querySelectorAll(selector)];"
NARROW_FAULTS = f"""(async () => {{
    {ALL}
    for (const fold of all("details:not(.backstage)")) fold.open = true;
    await new Promise(done => setTimeout(done, 50));
    await {browsers.SETTLED};
    const isOffPage = element => element.getBoundingClientRect().right > document.documentElement.clientWidth;
    const isCut = box => box.scrollWidth > box.clientWidth + 2;
    const hasSign = box => getComputedStyle(box.parentElement, "::after").content != "none";
    const canGrow = image => image.closest(".result")?.querySelector(".enlarge");
    return [
        ...all("html").filter(isCut),
        ...all(".katex-base").filter(piece => !piece.closest(".scroll") && isOffPage(piece)),
        ...all(".scroll").filter(box => !box.closest(".backstage") && isCut(box) != hasSign(box)),
        ...all("article img").filter(image => !image.naturalWidth || !canGrow(image)),
        ...all("article img:first-child").filter(image => !image.alt),
    ].map(element => element.outerHTML.slice(0, 200));
}})()"""
# A page takes two seconds, so by default only those with the widest contents are tried at a phone's width.
WIDEST = "*" if os.environ.get("EVERY_PAGE") else "index 02-* 11-* 14-* results maths"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    subprocess.run([sys.executable, ROOT / "scripts" / "build_book.py", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def driven():
    if not CHROMIUM:
        pytest.skip("there is no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(driven, book):
    """Fails the test if the page asks for anything outside the book, lacks a file, or has a script fail."""
    page, faults = driven.new_page(viewport={"width": PHONE, "height": 800}, offline=True), []
    page.set_default_timeout(60_000)
    inside = book.as_uri(), "data:"
    page.on("request", lambda request: request.url.startswith(inside) or faults.append(request.url))
    page.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def chromium(page):
    return browsers.Chromium(page)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("there is no Firefox on the PATH")
    with browsers.firefox(FIREFOX, tmp_path_factory.mktemp("profile")) as started:
        yield started


def lesson(book, number):
    return next(book.glob(f"tutorials/{number:02}-*.html"))


def test_every_page_is_whole(book):
    links, targets, titles = set(), {(path, "") for path in book.rglob("*")}, []
    for path in book.rglob("*.html"):
        html = re.sub(r"""srcdoc=("[^"]*"|'[^']*')""", "", path.read_text(encoding="utf-8"))
        anchors = re.findall(r' id="([^"]*)"', html)
        assert len(set(anchors)) == len(anchors), path.name
        assert not re.search(r'<span class="math[^>]*>[^<]', html), (
            f"{path.name} has a formula that is not typeset"
        )
        if path.name[0].isdigit():
            assert not re.search(
                r"<p[^>]*>Next:|Shift.?Enter|JupyterLab|>not yet\n|[Nn]ot attempted", html
            ), path.name
        for address, anchor in map(urldefrag, re.findall(r' (?:href|src)="([^":]*)"', html)):
            links.add((Path(os.path.normpath(path.parent / address)) if address else path, unquote(anchor)))
        targets |= {(path, anchor) for anchor in anchors}
        titles += re.findall("<h1>(.*)</h1>", html)
    assert not links - targets
    assert len(set(titles)) == len(titles) > len([*ROOT.glob("tutorials/*.ipynb"), *ROOT.glob("docs/*.md")])


def test_pages_fit_a_phone(chromium, book):
    faults = {}
    for path in [path for name in WIDEST.split() for path in book.rglob(f"{name}.html")]:
        chromium.open(path, PHONE)
        faults[path.name] = chromium.run(NARROW_FAULTS)
    assert len(faults) > 5 and not {name: found for name, found in faults.items() if found}


def test_the_manuals_wide_drawings_do_not_shrink_on_a_phone(chromium, book):
    chromium.open(book / "docs" / "results.html", PHONE)
    scales = chromium.run("[...document.querySelectorAll('article img')].map(i => i.width / i.naturalWidth)")
    assert min(scales) > 0.5


def test_firefox_fits_a_lesson_on_a_phone(firefox, book):
    firefox.open(lesson(book, 14), PHONE)
    assert not firefox.run(NARROW_FAULTS)
    assert firefox.run(
        "[...document.fonts].some(font => font.family.includes('KaTeX') && font.status == 'loaded')"
    )


def letters(text):
    return re.sub(r"[^a-zA-Z0-9Δ]", "", unicodedata.normalize("NFKC", text).replace("∆", "Δ"))


@pytest.mark.parametrize(("name", "paper"), [("chromium", "A4"), ("firefox", "Letter")])
def test_a_printed_lesson_has_everything(request, book, name, paper):
    browser = request.getfixturevalue(name)
    browser.open(lesson(book, 5), DESK)
    wanted = browser.run(f"""(() => {{
        {ALL}
        const lastWords = all("details > p").map(answer => answer.lastChild)
            .filter(end => end.nodeType == Node.TEXT_NODE).map(end => end.data.slice(-25));
        const frames = all(".frame").map(frame => `${{frame.dataset.name}}: ${{frame.dataset.label}}`);
        return [...lastWords, ...frames, ...all(".line").map(line => line.textContent)];
    }})()""")
    sheets = pypdf.PdfReader(io.BytesIO(browser.pdf(paper))).pages
    text = letters("".join(re.sub(r"^\d+|\d+$", "", sheet.extract_text().strip()) for sheet in sheets))
    assert len(wanted) > 100 and not [
        piece for piece in wanted if letters(piece).strip("0123456789") not in text
    ]
    assert not re.search("Skiptothetext|Copy|enlarge|scrollformore", text)
    assert browser.run("document.querySelectorAll('details[open]').length") == 0


@pytest.mark.parametrize("name", ["tutorials/05-*", "docs/results"])
def test_nothing_runs_off_the_paper(chromium, book, name):
    chromium.page.emulate_media(media="print", color_scheme="dark")
    chromium.open(next(book.glob(f"{name}.html")), 665)  # A4, less its margins
    chromium.run("dispatchEvent(new Event('beforeprint'))")
    outside = chromium.run(f"""(() => {{
        {ALL}
        const edge = element => element.getBoundingClientRect().right;
        const isOutside = piece => edge(piece) > edge(piece.closest(".scroller") ?? document.body) + 1;
        return all(".katex-base, table, article img").filter(isOutside).map(piece => piece.textContent.slice(0, 80));
    }})()""")
    assert not outside and not chromium.page.get_by_role("slider").count()
    assert chromium.run("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_a_step_through_is_printed_whole(chromium, book):
    chromium.open(lesson(book, 4), DESK)
    chromium.run("dispatchEvent(new Event('beforeprint'))")
    chromium.page.emulate_media(media="print")
    frame, room = (chromium.page.locator(part).first for part in (".hoge-trace iframe", ".hoge-trace"))
    assert frame.evaluate("frame => frame.contentDocument.body.offsetHeight <= frame.offsetHeight")
    size = frame.bounding_box()
    assert size["width"] < 665 and size["height"] <= room.bounding_box()["height"] + 1 < 900


def test_a_slider_changes_its_picture_also_after_a_reload(page, book):
    page.goto(lesson(book, 1).as_uri())
    slider = page.locator(".slider").first
    knob, picture = slider.get_by_role("slider"), slider.locator("img:visible").first
    first = picture.get_attribute("src"), knob.input_value()
    for _ in range(2):
        assert (picture.get_attribute("src"), knob.input_value()) == first
        knob.press("End")
        assert picture.get_attribute("src") != first[0]
        page.reload()


def test_a_figure_can_be_enlarged_and_its_code_copied(page, book):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(lesson(book, 1).as_uri())
    result = page.locator(".result", has=page.locator("#figure-1\\.1")).last
    assert result.locator("figcaption").inner_text().startswith("Figure 1.1 ")
    result.get_by_role("button", name="enlarge").click()
    small, large = (place.locator("img").first.bounding_box() for place in (result, page.locator("dialog")))
    assert large["width"] > 1.4 * small["width"]
    page.keyboard.press("Escape")
    result.get_by_role("link", name="code").click()
    page.locator("dialog").get_by_role("button", name="Copy").click()
    page.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "show(" in copied and compile(copied, "copied", "exec")


def test_an_answer_unfolds_and_the_next_lesson_follows(page, book):
    page.goto(lesson(book, 6).as_uri())
    answer = page.locator("details", has=page.get_by_text("Answer", exact=True)).first
    assert not answer.locator("p").first.is_visible()
    answer.locator("summary").click()
    assert answer.locator("p").first.is_visible()
    page.locator("[rel=next]").click()
    page.wait_for_url(lesson(book, 7).as_uri())
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download the notebook").click()
    assert (
        saved.value.path().read_bytes() == (ROOT / "tutorials" / saved.value.suggested_filename).read_bytes()
    )
    page.get_by_role("button", name="Contents").click()
    page.locator("#contents").get_by_role("link", name="Changelog").click()
    page.wait_for_url("**/CHANGELOG.html")


def test_the_dark_theme_lasts_and_reaches_the_figures(page, book):
    from PIL import Image

    page.goto((book / "docs" / "course.html").as_uri())
    page.locator(".theme").click()
    page.goto(lesson(book, 1).as_uri())
    picture = Image.open(io.BytesIO(page.locator(".drawing img").first.screenshot())).convert("L")
    assert max(picture.getcolors())[1] < 40  # the commonest shade
    in_formula, in_code = (page.locator(f"{place} .graph").first for place in (".katex", ".code"))
    for symbol in (in_formula, in_code):
        assert symbol.evaluate("symbol => getComputedStyle(symbol).color") == "rgb(98, 180, 238)"


def test_the_front_page_has_three_ways_in_and_steps_through_a_model(page, book):
    page.goto((book / "index.html").as_uri())
    assert page.locator(".ways h2").all_inner_texts() == ["Learn", "Teach", "Use"]
    assert page.locator(".lessons li").count() == len([*ROOT.glob("tutorials/*.ipynb")])
    trace = page.frame_locator(".live iframe").locator("body")
    before = trace.inner_text()
    trace.get_by_role("button", name="Next").first.click()
    assert trace.inner_text() != before


def test_search_gives_excerpts_and_opens_at_the_passage(page, book):
    page.goto(f"{(book / 'search.html').as_uri()}?q=transpose")
    results, box = page.locator("main li a"), page.get_by_role("searchbox")
    assert results.first.locator("p mark").first.inner_text().lower().startswith("transpos")
    box.fill("oversmoothing")
    assert any("12. " in title for title in results.all_inner_texts()[:2])
    box.fill("<img src=x> qqqq")
    assert "“<img src=x> qqqq”" in page.get_by_role("status").inner_text() and not results.count()
    box.fill("nothing in it adds one block to another")  # a folded answer of lesson 5
    results.filter(has_text="sets its blocks side by side").click()
    playwright.expect(page.locator("details[open] .arrived mark").first).to_be_in_viewport(timeout=60_000)
