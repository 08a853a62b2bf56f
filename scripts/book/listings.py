"""Code as HTML. Syntax is shown by weight and shade, which leaves colour to the symbols."""

import re
from collections.abc import Iterator
from html import escape

from pygments.lexers import PythonLexer
from pygments.token import Comment, Keyword, Name, Operator, String

from book.symbols import kind_of_name

FITS_THE_TEXT = 78  # characters
SYNTAX = {
    Comment: "comment",
    String.Doc: "comment",
    String: "string",
    Keyword: "keyword",
    Operator.Word: "keyword",
    Name.Function: "defined",
    Name.Class: "defined",
}


def listing(text: str, language: str, kind: str = "code") -> str:
    """Each line is an element, so that on paper a long one can wrap with an indent."""
    text = text.strip("\n")
    marked = "".join(python(text)) if language == "python" else escape(text)
    lines = "".join(
        f'<span class="line{" sentence" * (kind == "printed" and may_wrap)}">{line}\n</span>'
        for line, may_wrap in zip(marked.split("\n"), sentences(text.split("\n")), strict=False)
    )
    wide = " wide" if max(map(len, text.split("\n"))) > FITS_THE_TEXT else ""
    return f'<div class="scroller {kind}{wide}"><pre class="scroll">{lines}</pre></div>\n'


def sentences(lines: list[str]) -> list[bool]:
    """Which lines are no rows of a table. A row has padding, or is as long as one that has."""
    row_lengths = {len(line) for line in lines if re.search(r"  |\|", line)}
    return [len(line) not in row_lengths for line in lines]


def python(text: str) -> Iterator[str]:
    for start, token, word in PythonLexer().get_tokens_unprocessed(text):
        style = next((style for family, style in SYNTAX.items() if token in family), None)
        if token is Name and not text.startswith(("(", "="), start + len(word)):
            style = kind_of_name(word)
        yield "\n".join(styled(part, style) for part in word.split("\n"))


def styled(text: str, style: str | None) -> str:
    return f'<span class="{style}">{escape(text)}</span>' if style and text else escape(text)
