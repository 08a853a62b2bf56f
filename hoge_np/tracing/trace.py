"""A model's forward pass, its loss and its backward pass, step by step."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hoge_np.arrays import Array, dense
from hoge_np.errors import HogeError
from hoge_np.files import write_files
from hoge_np.graph import Graph
from hoge_np.tracing.locating import WrongLine
from hoge_np.tracing.page import Page, data_of, joined
from hoge_np.tracing.steps import Call, Step
from hoge_np.tracing.worksheet import key_path, sheet_and_key


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """What `hoge_np.trace` returns. It prints as a listing.

    trace["h1"]                       an array, by the name of a variable that held it
    trace["gcn_layer#2.messages"]     the same, within the second call of `gcn_layer`
    trace.gradient("h1")              its true gradient
    trace.step("h1"), trace.steps     all that is known of it, and of every step
    """

    model: Any
    graph: Graph
    steps: list[Step]  # in order. Their phases are "input", "forward", "loss" and "backward"
    weights: dict[str, Step]
    returned: dict[str, Step]  # the gradients that the backward pass gave, by the weight's name
    logits: Step
    loss: Step
    wrong: list[str] = field(default_factory=list)  # the weights whose gradients are wrong or missing
    error: str = ""  # if the backward pass raised one, and so stops short
    wrong_line: WrongLine | None = None  # if one can be named for sure

    @property
    def title(self) -> str:
        return type(self.model).__name__

    def step(self, name: str | int) -> Step:
        """A step, by its number or its name. A variable that one call sets several times gives its last value."""
        if isinstance(name, int):
            return self.steps[name]
        for step in self.steps:
            if step.op == "input" and step.name == name:
                return step
        ends = {"logits": self.logits, "loss": self.loss}
        if name in ends:
            return ends[name]
        found: dict[Call, Step] = {}
        for step in self.steps:
            for call, own in step.names:
                if call and name in (own, f"{call.name}.{own}", f"{call.label}.{own}"):
                    found[call] = step
        depth = min((len(call.path) for call in found), default=0)
        found = {call: step for call, step in found.items() if len(call.path) == depth}
        if len(set(found.values())) == 1:
            return found.popitem()[1]
        if found:
            choices = ", ".join(repr(f"{call.label}.{call.names[step]}") for call, step in found.items())
            raise HogeError(f"Several arrays are called {name!r}. Choose one of {choices}.")
        names = dict.fromkeys(own for step in self.steps for _, own in step.names)
        raise HogeError(f"No array is called {name!r}. The names are: {', '.join(names)}.")

    def __getitem__(self, name: str | int) -> Array:
        return dense(self.step(name).value)

    def gradient(self, name: str | int) -> Array:
        """The true gradient of the loss with respect to that array."""
        if (found := self.step(name).gradient) is None:
            raise HogeError(f"{name!r} has no gradient: only dense floats in the forward pass have one.")
        return found

    def page(self, at: str | int | None = None) -> Page:
        """The page, opened at a step's name or number, at a call such as "gcn_layer#2", or at "backward"."""
        places = {"inputs", "backward", "gradients", *(call.label for s in self.steps for call in s.path)}
        start = at if at is None or at in places else str(self.step(at).index)
        return joined(f"{self.title}, step by step", "page", data_of(self) | {"start": start})

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the page as one HTML file, which needs no network."""
        self.page().save(path, overwrite=overwrite)

    def worksheet(self, path: str | Path, *, seed: int = 0, overwrite: bool = False) -> None:
        """Write problems to print, and beside them their key: sheet.html has sheet-key.html."""
        sheet, key = sheet_and_key(self, seed)
        write_files({Path(path): sheet.html, key_path(path): key.html}, overwrite=overwrite)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def __repr__(self) -> str:
        size = f"{self.graph.n_nodes} nodes: {len(self.steps)} steps, loss {self['loss']:.4f}"
        return "\n".join([f"{self.title} on {size}", *listing(self.steps), "", self.verdict])

    @property
    def verdict(self) -> str:
        if not self.wrong:
            return "Every gradient that the backward pass returns is the true one."
        wrong = f"Wrong gradients: {', '.join(self.wrong)}."
        what = f"The backward pass raised {self.error}" if self.error else wrong
        return f"{what}\n{self.wrong_line}" if self.wrong_line else what


def listing(steps: list[Step]) -> Iterator[str]:
    """A line for each step, indented under the calls that it lies in."""
    phase, path = "", list[Call]()
    for step in steps:
        if step.phase != phase:
            yield f"\n{(phase := step.phase).upper()}"
        for depth, call in enumerate(step.path):
            if call not in path:
                equation = "" if "\n" in call.equation else re.split(r"\.\s|\.$|, with ", call.equation)[0]
                yield f"{'':5}{'  ' * depth}{call.label}    {equation}".rstrip()
        path = step.path
        what = f"{'  ' * len(path)}{statement(step)}"
        yield f"{step.index:>3}  {what:<64} {'×'.join(map(str, step.value.shape)):<6} {remark(step)}".rstrip()


def statement(step: Step) -> str:
    if step.function is None:
        return step.name + f" ({step.op})" * (step.op != "input")
    if step.overwrites and step.site:
        return ast.unparse(step.site.statement)
    return f"{step.name} = {step.text}" if step.names else step.text


def remark(step: Step) -> str:
    """The first few numbers, and the step's partner in the other pass."""
    values = dense(step.value).ravel().astype(float).round(12)
    numbers = " ".join(f"{x + 0.0:.3g}" for x in values[:3]) + " …" * (values.size > 3)
    if step.computed_by:
        return f"{numbers:<28} gradient in step {step.computed_by.index}"
    if step.gradient_of:
        return f"{numbers:<28} gradient of step {', '.join(str(other.index) for other in step.gradient_of)}"
    return numbers
