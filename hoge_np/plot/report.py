"""A comparison as one HTML page that needs no other file.

Users' names appear only as text, never in a picture, so the reader's browser finds a font for any script.
"""

import base64
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np

from hoge_np.plot import charts, style
from hoge_np.sweeps.comparison import Comparison
from hoge_np.sweeps.contenders import NOT_QUITE
from hoge_np.sweeps.gains import WORTHWHILE
from hoge_np.sweeps.summaries import spread
from hoge_np.sweeps.verdict import Answer
from hoge_np.training.metrics import TITLES, confusion_matrix
from hoge_np.version import __version__

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 1.5em auto; padding: 0 1em; color: #222;
       background: #fff; overflow-wrap: anywhere }
h1 { font-size: 1.6em; line-height: 1.2 } h2 { font-size: 1.2em; margin: 1.6em 0 0.4em } p { margin: 0.5em 0 }
section { border-left: 5px solid #999; padding-left: 0.8em } section h2 { margin-top: 1em }
.yes { border-color: #009E73 } .no { border-color: #D55E00 }
table { border-collapse: collapse; width: 100%; margin: 0.8em 0; font-size: 0.9em; font-variant-numeric: tabular-nums }
td, th { padding: 0.35em 0.3em; text-align: left; vertical-align: top; border-bottom: 1px solid #ddd }
th { border-color: #888; overflow-wrap: normal; vertical-align: bottom }
td + td, th + th { text-align: right; padding-left: 0.6em } td + td { white-space: nowrap }
th[colspan] { padding-top: 1em } tr:has(mark) { background: #fff6d6 } mark { background: none; font-weight: bold }
small { display: block; font-size: 13px; color: #555; line-height: 1.3 } img { width: 26em; max-width: 100% }
pre { white-space: pre-wrap; background: #f3f3f3; padding: 0.7em; user-select: all }
pre span { display: inline-block; max-width: 100% }
"""


def html_report(comparison: Comparison, command: str | None = None) -> str:
    """The result of `compare` as one self-contained page. It shows `command`, if given, in place of Python."""
    graph, chosen, title = comparison.graph, comparison.recommendation, TITLES[comparison.metric]
    dots, ax = style.figure(1, 1, (4.0, 1 + 0.25 * len(comparison.contenders)))
    charts.scores(ax, {n: 100 * comparison.scores(n) for n in comparison.contenders}, f"test {title}, %")
    curves, ax = style.figure(1, 1, (4.8, 3.2))  # as wide as its legend
    charts.training_curves(ax, chosen.run)
    style.one_legend(curves)
    caption = f"The loss of {chosen.name} by epoch, in the first run"

    facts = [f"{graph.n_nodes:,} nodes, {graph.n_edges:,} edges, {graph.n_features:,} features."]
    if np.isfinite(graph.homophily):
        facts.append(f"Homophily, the share of edges that join equal labels: {graph.homophily:.2f}.")
    others = [
        [escape(name), spread(100 * comparison.accuracy(name)), spread(100 * comparison.macro_f1(name))]
        for name in comparison.contenders
    ]
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(graph.name)}: does higher order help?</title>
<style>{STYLE}</style>
<h1>{text(graph.name)}</h1>
{paragraphs([comparison.method, *comparison.notes])}
{"".join(map(answer, comparison.answers.values()))}
<h2>Which model to use</h2>
{paragraphs([*comparison.advice.splitlines(), "To train it:"])}
<pre>{unbroken(command or chosen.code)}</pre>
<h2>The models, by {title} in %</h2>
{models(comparison)}
<p>Each figure is the mean ± the sample standard deviation over the runs. Validation chose each model's settings and
epoch, so its scores run high. The test nodes of a run chose nothing in it.
{NOT_QUITE * ("GraphSAGE" in comparison.runs)}</p>
{image(dots, f"The test {title} of each model")}
<details><summary>Accuracy and macro-F1 of each model</summary>
{table(["model", "test accuracy, %", "macro-F1, %"], others)}</details>
<h2>{escape(chosen.name)}, class by class</h2>
{classes(comparison)}
<p>Precision and recall are in %, on the test nodes of all the runs together.</p>
{image(curves, caption) if chosen.run.params else ""}
<h2>How the answers were reached</h2>
<p>The ± of a gain is a 95% interval, which covers both the spread over runs and the luck of which nodes were tested.
The answer is yes if the recommended model uses the idea, and the whole interval of its gain lies above 0 against every
row that does not. It is no if the recommended model does without the idea, and for each row that uses it, the interval
lies below {WORTHWHILE:g} point against some row that does not.</p>
<h2>The graph</h2>
<ul>{"".join(f"<li>{escape(fact)}</li>" for fact in [*facts, *graph.notes])}</ul>
<p>Made by hoge_np {__version__}.</p>
</html>
"""


def answer(found: Answer) -> str:
    return f"""<section class="{found.answer.replace(" ", "-")}">
<h2>{found.question} {found.answer.capitalize()}.</h2>
{paragraphs([f"{found.text} {found.remedy}".strip()])}
</section>
"""


def models(comparison: Comparison) -> str:
    rows: list[list[str]] = []
    for kind in dict.fromkeys(row.kind for row in comparison.contenders.values()):
        rows.append([kind.capitalize()])
        for name, row in comparison.contenders.items():
            if row.kind == kind:
                chosen = name == comparison.recommendation.name
                label = f"<mark>{escape(name)}<small>Recommended</small></mark>" if chosen else escape(name)
                scores = [spread(100 * comparison.scores(name, part)) for part in ("validation", "test")]
                rows.append([f"{label}<small>{escape(row.about)}</small>", *scores])
    return table(["model", "validation", "test"], rows)


def classes(comparison: Comparison) -> str:
    graph, guesses = comparison.graph, comparison.probabilities["test"][comparison.recommendation.name]
    truth = np.concatenate([graph.labels[split.test] for split in comparison.splits])
    matrix = confusion_matrix(truth, np.concatenate(guesses).argmax(axis=1), graph.n_classes)
    rows = []
    for c, name in enumerate(graph.classes.tolist()):
        totals = matrix[:, c].sum(), matrix[c].sum()
        shares = [f"{100 * matrix[c, c] / total:.0f}" if total else "–" for total in totals]
        rows.append([text(name), f"{np.count_nonzero(graph.labels == c):,}", *shares])
    return table(["class", "nodes", "precision", "recall"], rows)


def unbroken(command: str) -> str:
    """A browser would break a line at any hyphen. Here it may break only between words, and not after a flag."""
    return re.sub(r"(--\S+ (?!--))?\S+", r"<span>\g<0></span>", escape(command))


def text(name: Any) -> str:
    """A name that is written from right to left must not turn what is beside it."""
    return f"<bdi>{escape(str(name))}</bdi>"


def paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(f"<p>{escape(line)}</p>" for line in texts)


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells are HTML already. A row of one cell is a heading for those below it."""
    lines = ["".join(f"<th>{cell}</th>" for cell in header)]
    for first, *rest in rows:
        cells = "".join(f"<td>{cell}</td>" for cell in (first, *rest))
        lines.append(cells if rest else f'<th colspan="{len(header)}">{first}</th>')
    return "\n".join(["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"])


def image(figure: Any, description: str) -> str:
    data = base64.b64encode(style.as_bytes(figure, dpi=200, metadata={"Software": None})).decode()
    return f'<p><img alt="{escape(description)}" src="data:image/png;base64,{data}"></p>'
