"""A trace as a page: its data, and the scripts in assets/ that draw it, joined into one file.

`trace` is a `Trace` throughout. That class imports this file, and so cannot be named here.
"""

import ast
import html
import json
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array, issparse

from hoge_np.arrays import dense
from hoge_np.files import write_file
from hoge_np.tracing.recipes import recipe_of
from hoge_np.tracing.rewriting import Site
from hoge_np.tracing.steps import Call, Step
from hoge_np.tracing.tape import operand_nodes

ASSETS = files("hoge_np.tracing") / "assets"
IMPORT = re.compile(r'^import [^;]* from "\./(\w+\.js)";\n', re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Page:
    """One HTML file that needs nothing else. As a notebook cell's last line, it shows itself."""

    title: str
    html: str

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        write_file(path, self.html, overwrite=overwrite)

    def _repr_html_(self) -> str:
        """A frame keeps its keys and styles to itself. Its script fits the height, and removes the note."""
        inside = self.html.replace("&", "&amp;").replace("'", "&#39;")
        return (
            f'<div class="hoge-trace"><iframe title="{html.escape(self.title)}" srcdoc=\'{inside}\' '
            'style="display:block;width:100%;height:760px;border:0"></iframe>'
            f"<p>{html.escape(self.title)}: run this cell, or trust the notebook, to see the page.</p></div>"
        )

    def __repr__(self) -> str:
        return f"<{self.title}: a page for a browser>"


def joined(title: str, kind: str, data: dict) -> Page:
    """The data is written as JavaScript, which has NaN and Infinity. With no < in it, it cannot end the script."""
    written = json.dumps(data, separators=(",", ":"), default=plain).replace("<", "\\u003c")
    styles = "".join((ASSETS / f"{name}.css").read_text("utf-8") for name in ("shared", kind))
    return Page(
        title,
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{styles}</style>"
        "<body><noscript>This page needs JavaScript.</noscript>"
        f'<script>"use strict";\nconst DATA = {written};\n{script(f"{kind}.js", set())}</script></body></html>\n',
    )


def script(name: str, seen: set[str]) -> str:
    """A module after those that it imports, each once, as one plain script."""
    if name in seen:
        return ""
    seen.add(name)
    text = (ASSETS / name).read_text("utf-8")
    before = "".join(script(other, seen) for other in IMPORT.findall(text))
    return before + re.sub(r"^(export | +)", "", IMPORT.sub("", text), flags=re.MULTILINE)


def data_of(trace: Any) -> dict[str, Any]:
    calls = list(dict.fromkeys(call for step in trace.steps for call in step.path))
    sources = list(dict.fromkeys(call.source for call in calls))
    operators = [step.value for step in trace.steps if step.op == "input" and issparse(step.value)]
    edges = coo_array(operators[0] if operators else trace.graph.adjacency)
    return fields(trace, "title logits loss wrong verdict") | {
        "nodes": [str(node) for node in trace.graph.ids],
        "classes": [str(name) for name in trace.graph.classes],
        "edges": np.column_stack([edges.row, edges.col]).tolist(),  # listener, speaker
        "sources": [fields(source, "file listing") for source in sources],
        "calls": [call_data(call) | {"source": sources.index(call.source)} for call in calls],
        "steps": [step_data(step) for step in trace.steps],
        "weights": [(step, trace.returned.get(name)) for name, step in trace.weights.items()],
        "fault": trace.wrong_line and fields(trace.wrong_line, "text step should_be"),
    }


def call_data(call: Call) -> dict[str, Any]:
    return fields(call, "name label level doc parent site outputs") | {"inputs": list(call.inputs.items())}


def step_data(step: Step) -> dict[str, Any]:
    """An operand goes by its name in the line, if the line names it."""
    nodes = operand_nodes(step.site.node, len(step.arguments)) if step.site and step.function else []
    pairs = zip(step.arguments, nodes, strict=True) if len(nodes) == len(step.arguments) else []
    written = {x: ast.unparse(node) for x, node in pairs if isinstance(x, Step)}
    return fields(step, "name text op phase call site value axes gradient computed_by gradient_of undoes") | {
        "names": [name for _, name in step.names],
        "operands": [(written.get(x) or step.name_of(x), x) for x in dict.fromkeys(step.operands)],
        "recipe": recipe_of(step),
        "uses": [(use.step, use.computed_by, use.gradient) for use in step.uses if len(step.uses) > 1],
    }


def fields(record: Any, names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names.split() if getattr(record, name) is not None}


def plain(value: Any) -> Any:
    """For JSON. A step goes by its number, a call by its label, and a site by where it starts and ends."""
    if isinstance(value, (Step, Call)):
        return value.index if isinstance(value, Step) else value.label
    if isinstance(value, Site):
        node, lines = value.node, value.source.lines
        first, last = (len(lines[n - 1].rstrip().encode()) for n in (node.lineno, node.end_lineno))
        # Columns count bytes, and back from the line's end, since the listing has less indentation.
        return node.lineno, first - node.col_offset, node.end_lineno, last - node.end_col_offset
    numbers = [float(f"{x:.9g}") for x in dense(value).real.astype(float).ravel()]
    kind = "sparse" if issparse(value) else value.dtype.kind
    return {"shape": value.shape, "values": numbers, "kind": kind}
