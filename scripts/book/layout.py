"""Turning a page's plain HTML into the book's: anchors, numbered figures, and tables that can scroll."""

import re
from collections import Counter

from bs4 import BeautifulSoup, Tag

from book import figures
from book.contents import Page
from book.markup import element, parse

INDEX = re.compile(r"(?<=[\w)])(?<!\bd)((?:_|\^−?)(?:[a-z]{1,2}|\d))(?![a-z0-9_])")
TOGETHER = re.compile(r"\(\w, \w\)|\d(?: → \d)+| ∎")


def lay_out(page: Page) -> None:
    drop_notebook_styles(page.body)
    name_headings(page.body)
    for opening in page.body.select(".exercise > p:first-child:not(:has(> b))"):
        give_title(opening)
    for text in page.body.select(".exercise p"):
        set_indices(page.body, text)
    for paragraph in page.body.find_all("p"):
        keep_together(paragraph)
    figures.arrange(page)
    for table in page.body.find_all("table"):
        frame_table(page.body, table)


def drop_notebook_styles(body: BeautifulSoup) -> None:
    """JupyterLab needs them written on each element. The book has a style sheet."""
    for tag in body.select("details[style], figure.drawing, figure.drawing [style]"):
        del tag["style"]
    for box in body.select(".listing > div, .listing"):
        box.unwrap()


def name_headings(body: BeautifulSoup) -> None:
    """As GitHub names them, so that a link to a section works in both places."""
    seen: Counter[str] = Counter()
    for heading in body.find_all(["h2", "h3", "h4"]):
        name = re.sub(r"[^\w\- ]", "", heading.text.lower()).replace(" ", "-")
        heading["id"] = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def give_title(opening: Tag) -> None:
    """An exercise that is not the grader's begins with its task."""
    if opening.text.startswith("Exercise") and opening.strong:
        opening.strong.decompose()
    opening.insert_before(parse("<p><b>Exercise</b></p>"))


def set_indices(body: BeautifulSoup, paragraph: Tag) -> None:
    """An exercise's prose is written for a terminal, with W_j and Â^k. But d_h is a name in its code."""
    for text in paragraph.find_all(string=INDEX, recursive=False):
        pieces: list[Tag | str] = list(INDEX.split(text))
        pieces[1::2] = [
            body.new_tag({"_": "sub", "^": "sup"}[index[0]], string=index[1:]) for index in pieces[1::2]
        ]
        text.replace_with(*pieces)


def keep_together(paragraph: Tag) -> None:
    """A line does not end inside an edge (0, 1) or a path 0 → 1 → 2, nor just before a proof's last mark."""
    for text in paragraph.find_all(string=TOGETHER, recursive=False):
        text.replace_with(TOGETHER.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text))


def frame_table(body: BeautifulSoup, table: Tag) -> None:
    """On a phone, a table of sentences becomes a list, with its headings repeated. Any other scrolls."""
    table.wrap(element(body, "div", "scroll")).wrap(element(body, "div", "scroller table"))
    for cell in table.find_all("td"):
        cell["class"] = [kind_of_cell(cell.text)]
    headings = [heading.text for heading in table.select("thead th")]
    is_crowded = len(headings) > 2 or table.select_one("td:first-child:is(.phrase, .sentence) code")
    if (
        is_crowded
        and len(table.select(".sentence")) >= len(table.select("tbody tr")) / 4
        and not table.select("th .math")
    ):
        table["class"] = ["of-sentences"]
        for row in table.select("tbody tr"):
            for heading, cell in zip(headings, row.find_all(["th", "td"]), strict=False):
                cell["data-heading"] = heading


def kind_of_cell(text: str) -> str:
    """A figure such as "82.0 ± 0.7" stays on one line, and words get room for several."""
    if len(text) > 40 or text.endswith("?"):
        return "sentence"
    if len(text) < 28 and not re.search("[a-z]{3}", text):
        return "figure"
    return "phrase" if len(text) > 16 else "word"
