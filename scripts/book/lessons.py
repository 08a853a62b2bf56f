"""A notebook as a chapter, with the outputs that it was stored with. docs/course.md lists the cells' tags."""

import ast
import base64
import json
import re
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from pathlib import Path

from book.listings import listing
from book.markup import markdown

MARKS = "exercise", "proof", "theorem", "paper"  # the outermost first
LEFT_OUT = {"notebook-only", "worked"}
PRINTING = {"exercise", "show_source", "show_text", "solution"}
DRAWING = {"matrices", "show", "slider"}


@dataclass
class Cell:
    source: str
    is_code: bool
    tags: set[str]
    outputs: list[dict]

    @property
    def opens_a_block(self) -> bool:
        return bool(re.match(r"exercise\(|> \*\*|\*\*Proof|\*On paper", self.source))


@dataclass
class Chapter:
    """Code that only draws or prepares is gathered at the end, and each output links to its own."""

    backstage: list[str] = field(default_factory=list)

    def blocks(self, cells: list[Cell], marks: tuple[str, ...] = MARKS) -> str:
        if not marks:
            return "".join(map(self.cell, cells))
        mark, parts = marks[0], []
        for is_marked, run in groupby(cells, lambda cell: mark in cell.tags):
            if not is_marked:
                parts.append(self.blocks(list(run), marks[1:]))
                continue
            for block in apart(list(run), marks[1:]):
                parts.append(f'<div class="{mark}">{self.blocks(block, marks[1:])}</div>')
        return "".join(parts)

    def cell(self, cell: Cell) -> str:
        if not cell.is_code:
            return markdown(cell.source)
        shown, hidden = split(cell.source, "fold" in cell.tags)
        if "attempt" in cell.tags:  # nobody can answer here, so there is nothing to mark
            return listing(shown.partition("\ntry:")[0], "python")
        outputs = "".join(map(output, cell.outputs))
        if hidden and only_imports(hidden):
            self.put_backstage(hidden, "")
        elif hidden and "exercise" in cell.tags and not outputs:
            outputs = f"<details><summary>Answer</summary>{listing(hidden, 'python')}</details>"
        elif hidden:
            outputs = self.put_backstage(hidden, outputs)
        return (listing(shown, "python") if shown else "") + outputs

    def put_backstage(self, code: str, outputs: str) -> str:
        number = len(self.backstage) + 1
        label = f'<a href="#output-{number}">Behind an output</a>' if outputs else "Preparation"
        self.backstage.append(
            f'<div id="code-{number}"><p class="label">{label}</p>{listing(code, "python")}</div>'
        )
        link = f'<div class="tools"><a class="behind" href="#code-{number}">code</a></div>'
        return f'<div class="result" id="output-{number}">{outputs}{link}</div>' if outputs else ""

    def appendix(self) -> str:
        summary = "<summary>The imports, and the code behind the figures</summary>"
        return (
            f'<details class="backstage">{summary}{"".join(self.backstage)}</details>'
            if self.backstage
            else ""
        )


def chapter(notebook: Path) -> str:
    cells = [read(cell) for cell in json.loads(notebook.read_bytes())["cells"]]
    made = Chapter()
    text = made.blocks([cell for cell in cells if not cell.tags & LEFT_OUT])
    return text + made.appendix()


def read(cell: dict) -> Cell:
    tags = set(cell["metadata"].get("tags", ()))
    if cell["cell_type"] == "code":
        tags.discard("paper")  # code is too wide for that box
    return Cell("".join(cell["source"]), cell["cell_type"] == "code", tags, cell.get("outputs", []))


def apart(run: list[Cell], inner_marks: tuple[str, ...]) -> list[list[Cell]]:
    """Neighbouring cells with one mark are one block, unless a second exercise or theorem begins."""
    blocks: list[list[Cell]] = []
    for cell in run:
        if not blocks or (cell.opens_a_block and cell.tags.isdisjoint(inner_marks)):
            blocks.append([])
        blocks[-1].append(cell)
    return blocks


def split(source: str, hide_all: bool) -> tuple[str, str]:
    """The code to read, and the code that only draws."""
    lines, start = re.sub(r"  # (?:noqa|fmt): .*", "", source).splitlines(), 0
    shown: list[str] = []
    hidden: list[str] = []
    for statement in ast.parse(source).body:
        text, start = lines[start : statement.end_lineno], statement.end_lineno or start
        if called(statement) not in PRINTING:
            (hidden if hide_all or called(statement) in DRAWING else shown).extend(text)
    (hidden if hide_all else shown).extend(lines[start:])
    return "\n".join(shown).strip(), "\n".join(hidden).strip()


def only_imports(code: str) -> bool:
    return all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in ast.parse(code).body)


def called(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name
    return None


def output(stored: dict) -> str:
    data = {kind: "".join(lines) for kind, lines in stored.get("data", {}).items()}
    if "text/markdown" in data:
        html = markdown(data["text/markdown"])
        is_a_result = (
            stored.get("output_type") == "execute_result" or "<table>" in html
        )  # and not the lesson's prose
        return f'<div class="report">{html}</div>' if is_a_result else html
    if "text/html" in data:
        kind = "report" if "</table>" in data["text/html"] else "output"
        return f'<div class="{kind}">{data["text/html"]}</div>'
    if "image/svg+xml" in data:
        data["image/svg+xml"] = base64.b64encode(data["image/svg+xml"].encode()).decode()
    text = data.get("text/plain") or "".join(stored.get("text", ""))
    for kind in ("image/svg+xml", "image/png"):
        if kind in data:
            image = f'<img alt="{escape(text)}" src="data:{kind};base64,{data[kind].strip()}">'
            return f'<figure class="drawing"><div class="panels">{image}</div></figure>'
    return listing(text.rstrip(), "text", "printed") if text.strip() else ""
