"""Figures: their captions and numbers, the rows of their panels, and sliders."""

import re

from bs4 import BeautifulSoup, Tag

from book.contents import Page
from book.markup import element

WIDEST = 870  # pixels: --wide in frame.css, less the indent of a proof
SQUEEZE = 0.86  # panels may shrink this far to save a row


def arrange(page: Page) -> None:
    for picture in page.body.select("p > img:only-child"):
        frame_picture(page.body, picture)
    number_figures(page)
    for figure in page.body.select("figure.drawing"):
        offer_to_enlarge(page.body, figure)
        for slider in figure.select(".slider"):
            tidy_slider(slider)
        for panels in figure.select(".panels:has(> img[width])"):
            set_in_rows(panels)


def frame_picture(body: BeautifulSoup, picture: Tag) -> None:
    """The caption is the paragraph after the picture if that is all in italics, and otherwise the alt text."""
    figure, after = picture.parent, picture.parent.find_next_sibling()
    if figure.text.strip():
        return
    figure.name, figure["class"] = "figure", ["drawing"]
    picture.wrap(element(body, "div", "scroll")).wrap(element(body, "div", "panels scroller"))
    if after and after.name == "p" and after.em and after.em.text == after.text:
        after.em.unwrap()
        after.name = "figcaption"
        figure.append(after)
    else:
        figure.append(body.new_tag("figcaption", string=picture["alt"]))


def number_figures(page: Page) -> None:
    for count, caption in enumerate(page.body.select("figure.drawing > figcaption"), 1):
        number = f"{page.number}.{count}" if page.number else str(count)
        caption.parent["id"] = f"figure-{number}"
        for text in caption.find_all(string=True, recursive=False):
            text.replace_with(re.sub(r"(?<=\w)'(?=s?\W)", "’", text))
        caption.insert(0, element(page.body, "b", "number", f"Figure {number}"), " ")
    for label in page.body.select(".backstage .label a"):
        result = page.body.find(id=label["href"][1:])
        heading = result.find_previous("h2")
        if figure_number := result.select_one("figcaption .number"):
            label.string = figure_number.text
        elif heading:
            label.string = f"In “{heading.text}”"


def set_in_rows(panels: Tag) -> None:
    images = panels.find_all("img")
    row = even_row([int(image["width"]) for image in images], round(WIDEST / SQUEEZE))
    if len({image["width"] for image in images}) == 1:
        panels["class"] = ["panels", "alike"]
    for image in images:
        image["width"] = str(int(int(image["width"]) * min(1, WIDEST / row)))
    panels["style"] = f"--row: {min(row, WIDEST)}px"


def even_row(widths: list[int], most: int) -> int:
    """The least width at which panels need no more rows than at `most`, so that four stand two by two."""

    def rows(room: int) -> int:
        count, used = 1, 0
        for width in widths:
            count, used = (count + 1, width) if used + width > room else (count, used + width)
        return count

    return next((room for room in range(max(widths), most) if rows(room) == rows(most)), most)


def tidy_slider(slider: Tag) -> None:
    """On paper every frame is shown, in order and under its own label."""
    for stand_in in slider.select("style, .positions"):
        stand_in.decompose()
    name = slider.select_one(".knob").contents[0].text
    for frame in sorted(slider.select(".frame"), key=lambda frame: int(frame["data-position"])):
        frame["data-name"] = name
        frame.parent["class"] = ["frames"]
        frame.parent.append(frame)


def offer_to_enlarge(body: BeautifulSoup, figure: Tag) -> None:
    """Where one cell drew several figures, its link to the code goes to the first."""
    tools = element(body, "div", "tools")
    result = figure.find_parent(class_="result")
    if result and (cell_tools := result.find(class_="tools", recursive=False)):
        tools = cell_tools
    tools.append(element(body, "button", "enlarge", "enlarge"))
    figure.wrap(element(body, "div", "result")).append(tools)
