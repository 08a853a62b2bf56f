"""An exercise is written once, in plain text. Here it is made fit for a notebook, or for any console."""

import inspect
import re
import sys
from html import escape

TEX = {
    "Â": r"\hat A", "∘": r"\circ", "‖": r"\Vert", "Σ": r"\sum", "σ": r"\sigma", "β": r"\beta", "γ": r"\gamma",
    "ε": r"\varepsilon", "−": "-", "·": r"\cdot", "…": r"\dots", "←": r"\leftarrow", "²": "^2", "₂": "_2",
    "ᵀ": r"^\top", "√": r"\sqrt", "\\": r"\backslash", **{c: "\\" + c for c in "{}$%#&"},
}  # fmt: skip
ASCII = {
    "Â": "A_hat", "∘": "*", "‖": "||", "Σ": "sum", "σ": "sigma", "β": "beta", "γ": "gamma", "ε": "epsilon",
    "−": "-", "←": "<-", "₂": "_2", "ᵀ": ".T", "√": "sqrt", "∂": "d", "′": "'",
}  # fmt: skip
# A name with any subscript, an exponent or bracketed subscript, a root, a number such as 1e-5, or one sign.
TOKEN = (
    r"[A-Za-zβγ]\w*(?<![_²₂ᵀ])|[_^](?:\(.*?\)|−?[0-9/]+|−?[a-z])|√\((?:[^()]|\(.*?\))*\)|[0-9.]+e-[0-9]+|."
)


def printable(text: str) -> str:
    """The text, with any sign that the console lacks spelt out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return "".join(c if c.encode(encoding, "ignore") else ASCII.get(c, "?") for c in text)


def markdown(task: str) -> str:
    """Indented paragraphs hold equations and notes on shapes, set apart by new lines or three spaces."""
    parts = []
    for paragraph in inspect.cleandoc("Task\n" + task).removeprefix("Task").strip("\n").split("\n\n"):
        pieces = re.split(r"\n\s*|\s{3,}(?![\s=←])", paragraph.strip())
        equations = [piece for piece in pieces if re.search(" [=←] ", piece) and ";" not in piece]
        if not paragraph.startswith(" "):
            parts.append(prose(paragraph))
        elif not equations:
            parts.append(f"```text\n{inspect.cleandoc(chr(10) + paragraph)}\n```")
        else:
            rows = [re.sub(r"=|\\leftarrow", r"&\g<0>", tex(equation), count=1) for equation in equations]
            parts.append("$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$")
            if notes := [piece for piece in pieces if piece not in equations]:
                parts.append(prose("Shapes: " + "; ".join(notes) + "."))
    return "\n\n".join(parts)


def prose(text: str) -> str:
    return "<p>" + re.sub("`([^`]*)`", r"<code>\1</code>", escape(" ".join(text.split()))) + "</p>"


def tex(equation: str) -> str:
    # TeX ignores spaces, so those beside a word, and between two values, are spelt out.
    spaced = re.sub(r"(?<=[\w)\]']) +(?=\w)", "~", equation.replace(" ‖ ", "~‖~"))
    return " ".join(map(tex_of_token, re.findall(TOKEN, spaced.replace(" ", "")))).replace("~", r"\;")


def tex_of_token(token: str) -> str:
    if token[0] in "_^√":
        return TEX.get(token[0], token[0]) + "{" + tex(re.sub(r"^\((.*)\)$", r"\1", token[1:])) + "}"
    if number := re.fullmatch(r"([0-9.]+)e(-[0-9]+)", token):
        return rf"{number[1]} \cdot 10^{{{number[2]}}}".removeprefix(r"1 \cdot ")
    # W0, Wr and β1 have a subscript, as have W1_2 and score_ij. But reset_candidate is one name.
    name = re.fullmatch(r"([WUVHβ])(\d(?:_\w)?|[a-z]|out)", token) or re.fullmatch(r"(\w+)_(\w\w?)", token)
    if name:
        return f"{tex(name[1])}_{{{tex(name[2]) if name[2] == 'out' else name[2].replace('_', ',')}}}"
    return TEX.get(token, token) if len(token) == 1 else r"\mathrm{" + token.replace("_", r"\_") + "}"
