"""Write docs/api.md from the public names and their docstrings:  python scripts/write_api.py"""

import importlib
import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import hoge_np as hg
from hoge_np.exercises import Report
from hoge_np.models import Model
from hoge_np.tracing import Trace

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
MAIN = (
    "load", "Graph", "fit", "Run", "tune", "compare", "check_gradients", "trace", "register_model", "fit_many",
)  # fmt: skip
GUIDES = {  # where a page of the manual explains the arguments, we link to it and do not repeat them
    "load": "[Your own graph](data.md)",
    "compare": "[Comparing models](choosing.md#comparing-models)",
    "check_gradients": "[Checking a gradient](maths.md#checking-a-gradient)",
    "trace": "[Stepping through a model](tracing.md)",
    "fit_many": "[Many runs](training.md#many-runs)",
}
MEMBERS = {"Graph": hg.Graph, "Run": hg.Run, "trace": Trace}
MODELS = [name for name in hg.__all__ if hasattr(getattr(hg, name), "init")]
LISTED = {  # modules whose names speak for themselves, or are explained on another page
    "plot": "draws pictures. A function that takes matplotlib Axes, `ax`, draws on them and returns them",
    "exercises": "sets and marks [the exercises](exercises.md)",
    "experiments": "holds and reruns [the results](results.md)",
    "data": "makes the [built-in and synthetic graphs](data.md#named-data-sets)",
    "graph": "makes [Â](maths.md#notation) and [receptive fields](training.md#only-the-rows-that-the-loss-needs)",
    "optim": "is [Adam](maths.md#adam)",
}
INTRODUCTION = """# API reference

These names stay supported, and anything else may change. `help(name)` says more about each, and
`hoge-np COMMAND --help` explains every flag. Bad input raises `HogeError`."""
PAIRS = """Each of these returns its output and a cache, and has a backward pass that is named like
`linear_backward(d_out, cache)`. [The maths](maths.md) has their equations."""


def call(name: str, thing: Any) -> str:
    """The signature, without annotations or the seams for a student's backward pass."""
    if not callable(thing) or thing in (hg.HogeError, hg.Run, Model, Report):
        return name
    parameters = [
        p.replace(annotation=p.empty)
        for p in inspect.signature(thing).parameters.values()
        if p.name not in ("self", "cls") and not inspect.isfunction(p.default)
    ]
    text = name + re.sub("<class '(.*?)'>", r"\1", str(inspect.Signature(parameters)))
    return re.sub(r"Activation\(forward=<function (\w+).*?\)", lambda found: found[1].upper(), text)


def doc(thing: Any) -> str:
    """A constant has no docstring of its own, and a named tuple's may be only its signature."""
    text = thing.__doc__ if callable(thing) or hasattr(thing, "__get__") else None
    return "" if not text or re.match(r"\w+\(.*\)$", text) else inspect.cleandoc(text)


def first_sentence(thing: Any) -> str:
    paragraph = doc(thing).partition("\n\n")[0]
    return re.split(r"(?<=[a-z)`\]]\.) ", " ".join(paragraph.split()))[0]


def described(things: dict[str, Any]) -> str:
    """A line for each, with the first sentence of its docstring. Those that have none share the last line."""
    firsts = {name: first_sentence(thing) for name, thing in things.items()}
    lines = [f"- `{call(name, things[name])}`: {first}" for name, first in firsts.items() if first]
    others = {name: things[name] for name, first in firsts.items() if not first}
    return "\n".join(lines + [f"- Also {listed(others)}"] * bool(others))


def listed(things: dict[str, Any]) -> str:
    return ", ".join(f"`{call(name, thing)}`" for name, thing in things.items()) + "."


def block(things: dict[str, Any], *after: str) -> str:
    """Each signature on a line of its own, and then any text that goes with them."""
    calls = (textwrap.fill(call(*item), 110, subsequent_indent="    ") for item in things.items())
    return "```text\n" + "\n\n".join(["\n".join(calls), *after]) + "\n```"


def section(name: str) -> str:
    thing = getattr(hg, name)
    if name in GUIDES:
        body = f"{block({name: thing})}\n\n{first_sentence(thing)} See {GUIDES[name]}."
    else:
        body = block({name: thing}, doc(thing))
    parts = [f"## {name}", body]
    if kind := MEMBERS.get(name):
        fields = getattr(kind, "__dataclass_fields__", {})
        members = {key: getattr(kind, key) for key in vars(kind) if key[0] != "_" and key not in fields}
        parts += [f"Its fields are {listed(dict.fromkeys(fields))}"] * (kind is hg.Run)
        parts += [described({key: member for key, member in members.items() if doc(member)})]
    return "\n\n".join(parts)


def public(room: str) -> dict[str, Any]:
    module = importlib.import_module(f"hoge_np.{room}")
    return {name: getattr(module, name) for name in module.__all__ if name not in hg.__all__}


def layers() -> list[str]:
    parts = ["## Operations and layers", PAIRS]
    for room in ("ops", "models"):
        things = public(room)
        pairs = {name: thing for name, thing in things.items() if f"{name}_backward" in things}
        rest = {name: things[name] for name in things if name.removesuffix("_backward") not in pairs}
        parts += [
            f"In `hoge_np.{room}`:",
            block(pairs),
            f"These have no backward pass: {listed(rest)}",
        ]
    return parts


def page() -> str:
    others = {name: getattr(hg, name) for name in hg.__all__ if name not in (*MAIN, *MODELS, "__version__")}
    models = f"[Training](training.md#models) gives the settings of {listed(dict.fromkeys(MODELS))}"
    parts = [
        INTRODUCTION,
        *map(section, MAIN),
        "## The rest of `hoge_np`",
        models,
        described(others),
        *layers(),
    ]
    parts += [
        "## Other modules",
        "`hoge_np.analysis` measures models and graphs:",
        described(public("analysis")),
    ]
    parts += [f"`hoge_np.{room}` {job}:\n\n{block(public(room))}" for room, job in LISTED.items()]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
