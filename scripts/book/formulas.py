"""Formulas, typeset by KaTeX while the book is built, so that a page needs no script to show them."""

import json
import re
import subprocess
from html import escape
from xml.etree import ElementTree

from bs4 import Tag
from bs4.element import PreformattedString

from book import HERE
from book.assets import program
from book.symbols import colour_tex

NUMBER = re.compile(r"\\tag\{([^}]*)\}")
NESTING = re.compile(
    r"(?P<open>\{|\\(?:left|begin)\b)|(?P<close>\}|\\(?:right|end)\b)|(?P<gap>\\q?quad\b)|\\."
)
RAISED = str.maketrans("0123456789+−()ijkln⊤′∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲᵏˡⁿᵀ′*")
LOWERED = str.maketrans("0123456789+−()ijklmnst", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₗₘₙₛₜ")
ACCENTS = {"^": "\u0302", "ˉ": "\u0304", "~": "\u0303"}


def inline(tex: str) -> str:
    return f'<span class="math">{escape(tex)}</span>'


def displayed(tex: str) -> str:
    parts = "".join(
        f'<span class="math shown">{escape(with_room(part))}</span> ' for part in clauses(NUMBER.sub("", tex))
    )
    html = f'<span class="scroller"><span class="scroll">{parts}</span></span>'
    if tagged := NUMBER.search(tex):
        number = escape(tagged[1])
        return f'<span class="equation" id="equation-{number}">{html}<span class="number">({number})</span></span>'
    return f'<span class="equation">{html}</span>'


def with_room(tex: str) -> str:
    """KaTeX lets tall rows all but touch. A short, empty row goes between them."""
    if tex.count(r"\begin") == 1 and r"\begin{aligned}" in tex and re.search(r"\\frac|\\sum", tex):
        return re.sub(r"\\\\(?!\[)", r"\g<0> \g<0>[-1.1em]", tex)
    return tex


def clauses(tex: str) -> list[str]:
    """Formulas that stand side by side, which a narrow screen may put one below another."""
    found, start, depth = [], 0, 0
    for mark in NESTING.finditer(tex):
        depth += (mark.lastgroup == "open") - (mark.lastgroup == "close")
        if mark.lastgroup == "gap" and depth == 0:
            found.append(tex[start : mark.start()])
            start = mark.end()
    return [clause for clause in [*found, tex[start:]] if clause.strip()]


def typeset(formulas: list[Tag]) -> list[str]:
    """Replaces each element's TeX, notes its plain text for the search, and returns KaTeX's complaints."""
    asked = [{"tex": colour_tex(tag.text), "displayMode": "shown" in tag["class"]} for tag in formulas]
    command = [program("node"), str(HERE / "typeset.js")]
    answers = subprocess.run(command, input=json.dumps(asked).encode(), stdout=subprocess.PIPE, check=True)
    faults = []
    for tag, answer in zip(formulas, json.loads(answers.stdout), strict=True):
        if "error" in answer:
            faults.append(f"The formula {tag.text.strip()} cannot be typeset: {answer['error']}")
            continue
        html = re.sub(r"(?s)<annotation .*</annotation>", "", answer["html"])
        mathml = html[html.index("<math") : html.index("</math>")] + "</math>"
        tag["data-text"] = plain(ElementTree.fromstring(mathml))
        tag.string = PreformattedString(html)
    return faults


def plain(element: ElementTree.Element) -> str:
    """MathML as one line of text."""
    parts = [plain(child) for child in element]
    match element.tag.rpartition("}")[2]:
        case "msup":
            return parts[0] + script(parts[1], RAISED, "^")
        case "msub" | "munder":
            return parts[0] + script(parts[1], LOWERED, "_")
        case "msubsup" | "munderover":
            return parts[0] + script(parts[1], LOWERED, "_") + script(parts[2], RAISED, "^")
        case "mover":
            return parts[0] + ACCENTS.get(parts[1], "")
        case "mfrac":
            return "/".join(map(bracketed, parts))
        case "msqrt":
            return "√" + bracketed("".join(parts))
        case "mtr" | "mtable":
            return " ".join(parts)
        case "mo" if element.text in ("=", "+", "−", "∘", "×", "<", ">", "≤", "≥", "≠", "≈"):
            return f" {element.text} "
    return (element.text or "") + "".join(parts)


def script(text: str, small: dict[int, int], sign: str) -> str:
    text = text.replace(" ", "")
    return text.translate(small) if all(ord(letter) in small for letter in text) else sign + bracketed(text)


def bracketed(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"
