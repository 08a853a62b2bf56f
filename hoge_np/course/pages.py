"""Putting text, source code and exercises on the page."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from IPython.display import display

from hoge_np.exercises.bank import find
from hoge_np.exercises.typesetting import markdown, prose

CHANGED = "*These are not the results that the text quotes. That is fine, if you have changed something.*"


def show_text(text: str) -> None:
    display({"text/markdown": text}, raw=True)


@contextmanager
def worked_example() -> Iterator[None]:
    """Around checks of the numbers that the text quotes. A reader who changes the example is not in error."""
    try:
        yield
    except (AssertionError, LookupError, ValueError) as error:  # another size of example gives the last two
        line = traceback.extract_tb(error.__traceback__)[1].line
        display({"text/markdown": CHANGED}, metadata={"departs": line}, raw=True)


def show_source(*things: Any, folded: str | None = None) -> None:
    """The library's own code, read from its files as this runs. `folded` hides it under that title."""
    listing = code("\n\n\n".join(inspect.cleandoc("\n" + inspect.getsource(thing)) for thing in things))
    show_text(fold(folded, listing) if folded else listing)


def exercise(name: str) -> None:
    """An exercise's task, with the code that it builds on and its hints folded away."""
    found = find(name)
    parts = [f"<p><b>Exercise <code>{name}</code>: {escape(found.title)}</b></p>"]
    parts.append(markdown(found.task))
    if found.shown:
        source = "\n\n".join(map(inspect.getsource, found.shown))
        parts.append(fold("The code that it builds on", code(source.rstrip())))
    parts += [fold(f"Hint {number}", prose(hint)) for number, hint in enumerate(found.hints, 1)]
    show_text("\n\n".join(parts))


def solution(name: str, *more: Any) -> None:
    """The library's answer to an exercise, and any functions that go with it, folded away."""
    show_source(find(name).solution, *more, folded="The library's version")


def code(text: str, language: str = "python") -> str:
    """JupyterLab breaks long lines in the middle of a word. In a box as wide as the longest, they scroll."""
    width = 0.62 * max(map(len, text.splitlines())) + 5
    box = f'<div class="listing" style="overflow-x: auto; margin-bottom: 1em"><div style="min-width: {width:.0f}em">'
    return f"{box}\n\n```{language}\n{text}\n```\n\n</div></div>"


def fold(title: str, body: str) -> str:
    return f"<details><summary>{escape(title, quote=False)}</summary>\n\n{body}\n\n</details>"
