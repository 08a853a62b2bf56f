"""Which colour a symbol has, in a formula and in code. The lessons' figures use the same five."""

import re

IN_TEX = {
    "gradient": r"d(?:\\hat |\\tilde )?(?:[A-Za-z]|\\(?:alpha|beta|varepsilon|gamma|theta)(?![a-z]))",
    "graph": "A",
    "feature": "[XHx]|h(?=_)",
    "weight": "[WUV]|w(?=_)",
    "gate": "[GRZ]",
}
IN_CODE = {
    "gradient": r"d_\w+|grads?|gradients?",
    "graph": r"a_hat\w*|a_bar|adjacency|blocks",
    "feature": r"x|h\d?|h_\w+",
    "weight": r"[wv]\d|w|[wu]_\w+|weights?|params",
    "gate": r"gates?|(?!my_)\w+_gate|reset|update",
}

GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
SCRIPTS = rf"(?: ?'| ?[_^](?:{GROUP}|\\[a-zA-Z]+(?:{GROUP})?|[^\\{{]))*"
WORDS = rf"\\(?:text\w*|math\w+|operatorname\*?|begin\{{array\}}|begin|end)\s*(?:{GROUP}|\w)"
ACCENT = r"\\(?:hat|bar|tilde)"
INDEX = r"[_^](?:\w|\{[a-z]+\})"
SYMBOL = "|".join(
    rf"(?P<{kind}>{ACCENT}\{{(?:{pattern})\}}|(?:{ACCENT} )?(?:{pattern}))"
    for kind, pattern in IN_TEX.items()
)
PIECE = re.compile(rf"{WORDS}|(?:{SYMBOL}){SCRIPTS}|\\[a-zA-Z]+|\\.|{INDEX}")


def colour_tex(tex: str) -> str:
    """Words, commands and lone indices are matched too, so that no letter inside them is taken for a symbol."""

    def colour(piece: re.Match[str]) -> str:
        return rf"{{\htmlClass{{{piece.lastgroup}}}{{{piece[0]}}}}}" if piece.lastgroup else piece[0]

    if re.search(r"(?m)(?:^|\})\s*A &=", tex):  # a list of steps that are lettered A, B, C
        return tex
    return PIECE.sub(colour, tex)


def kind_of_name(name: str) -> str | None:
    return next((kind for kind, pattern in IN_CODE.items() if re.fullmatch(pattern, name)), None)
