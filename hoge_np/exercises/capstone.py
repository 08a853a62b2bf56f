"""An exercise that asks for a whole model, and its stages: the loss, each weight's gradient, and training."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np import ops
from hoge_np.arrays import Array, Params, Sparse
from hoge_np.exercises.calling import call, describe
from hoge_np.exercises.exercise import Draw, Exercise, Trial, has_slope
from hoge_np.exercises.layouts import as_array
from hoge_np.exercises.report import Finding, Report, Unusable, sentence
from hoge_np.exercises.rivals import Mistake, Router
from hoge_np.graph import normalize_adjacency
from hoge_np.optim import Moments, adam_step
from hoge_np.tracing.gradients import agree
from hoge_np.tracing.rewriting import Site
from hoge_np.tracing.running import Runner

SLIP = "slip"  # begins the kind of a mistake in the forward pass
ACCURACY, STEPS = 0.8, 30


class Equations(Router):
    """A forward pass that names its quantities, and knows how each can be miscomputed."""

    def __init__(self, mistake: Mistake | None = None) -> None:
        super().__init__(mistake)
        self.quantities: dict[str, Array] = {}

    def name(self, name: str, value: Array) -> Array:
        self.quantities[name] = value
        return value

    def unless(self, text: str, right: Any, wrong: Any) -> Any:
        """A slip, made throughout or only in the next quantity. `text` completes "You get your numbers …"."""
        right = self.slip(SLIP, text, right, wrong)
        return self.slip(f"{SLIP} in quantity {len(self.quantities)}", text, right, wrong)

    def hop(self, a_hat: Sparse, h: Array) -> Array:
        out = self.unless("with `Âᵀ` where `Â` belongs", super().hop(a_hat, h), a_hat.T @ h)
        return self.unless("without the product with `Â`", out, h)

    def relu(self, x: Array) -> Array:
        return self.unless("without ReLU", super().relu(x), x)

    def loss(self, logits: Array, labels: Array, train: Array) -> Array:
        logits = self.unless("with ReLU applied to the logits", logits, logits * (logits.real > 0))
        self.name("`logits`", logits[train])
        logits = self.unless("with softmax applied twice", logits, ops.softmax(logits)[0])
        text = "with softmax down each column, and not along each row"
        p = self.unless(text, ops.softmax(logits)[0], ops.softmax(logits.T)[0].T)
        losses = -np.log(p[np.arange(len(p)), labels])
        total, count = losses[train].sum(), len(train)
        loss = self.rival("average", "by summing over the training nodes", total / count, lambda: total)
        text = "by dividing by the number of all nodes, instead of the training nodes"
        loss = self.unless(text, self.rival("average", text, loss, lambda: total / len(p)), total / len(p))
        loss = self.unless("with a mean over all nodes, and not only the training nodes", loss, losses.mean())
        loss = self.unless("with a sum over the training nodes, and not their mean", loss, total)
        return self.name("`loss`", self.unless("without the minus sign", loss, -loss))


@dataclass(frozen=True, kw_only=True)
class Capstone(Exercise):
    model: Callable[[int], Any]  # the library's, from its width
    routed: Callable[[Equations, Params, Array, Sparse], Array]  # gives the logits

    def run(self, e: Equations, w: Params, x: Array, a_hat: Sparse, labels: Array, train: Array) -> Array:
        return e.loss(self.routed(e, w, x, a_hat), labels, train)

    def unpack(self, returned: Any) -> dict[str, Any]:
        """The loss alone, or with only some of the gradients, is a fair first stage."""
        if not isinstance(returned, (tuple, list)):
            returned = returned, None
        if len(returned) == 2 and (returned[1] is None or isinstance(returned[1], dict)):
            grads = {str(key).removeprefix("d").lstrip("_"): x for key, x in (returned[1] or {}).items()}
            returned = returned[0], [grads.get(key) for key in self.returns[1]]
        return super().unpack(returned)

    def trial(self, draw: Draw) -> Trial:
        is_square = draw.nodes == draw.width
        shapes = self.model(draw.width + (not is_square)).init(draw.width, draw.outputs, draw.rng)
        params = {name: 0.7 * draw.normal(*weight.shape) for name, weight in shapes.items()}
        labels, train = draw.rng.integers(draw.outputs, size=draw.nodes), draw.rng.permutation(draw.nodes)[3:]
        fixed = draw.hidden(), draw.a_hat(), labels, np.sort(train)
        truth = self.unpack(self.solution(params, *fixed))

        def would_give(mistake: Mistake, label: str, answer: Array) -> bool:
            def loss(weight: Array) -> Array:
                return self.run(Equations(mistake), params | {name: weight}, *fixed)

            name = label.removeprefix("d_")
            return agree(answer, truth[label]) if label == "loss" else has_slope(loss, params[name], answer)

        self.run(survey := Equations(), params, *fixed)
        mistakes = [mistake for mistake in survey.known if not mistake.kind.startswith(SLIP)]
        return Trial((params, *fixed), truth, mistakes, would_give)


class Numbers(Runner):
    """Every number that a function computes. So a quantity is found however it is laid out, or pieced together."""

    def __init__(self, function: Callable, arguments: tuple) -> None:
        self.results: list[tuple[list, Array]] = []  # each with its site, and those of the calls around it
        self.callers: list[Site | None] = []
        self.is_complex = False
        with suppress(Exception, SystemExit), np.errstate(all="ignore"):  # `call` reports any error
            self.run(function, *copy.deepcopy(arguments))
        numbers = np.concatenate([[np.inf], *(x for _, x in self.results)])
        self.sorted, first = np.unique(numbers, return_index=True)
        self.made_by = np.searchsorted(np.cumsum([len(x) for _, x in self.results]), first)

    def enter(self, site: Site | None, *call: Any) -> Any:
        self.callers.append(site)
        try:
            return super().enter(site, *call)
        finally:
            self.callers.pop()

    def operate(self, site: Site | None, function: Callable, arguments: tuple, keywords: dict) -> Any:
        result = function(*arguments, **keywords)
        made = arguments[0] if result is None and function == np.add.at else result
        self.is_complex |= isinstance(made, (complex, np.ndarray)) and np.iscomplexobj(made)
        is_numbers = isinstance(made, (float, np.floating, np.ndarray)) or issparse(made)
        if is_numbers and not self.is_complex and (numbers := as_array(made)) is not None:
            self.results.append(([*self.callers, site], numbers.ravel()))
        return result

    def finder(self, quantity: Array) -> int | None:
        """The operation by which all the quantity's entries had been computed, if they ever were."""
        wanted = np.ravel(quantity)
        slack = 1e-5 * np.abs(wanted) + 1e-6
        low, high = (np.searchsorted(self.sorted, wanted + side * slack) for side in (-1, 1))
        if (low == high).any():
            return None
        return max(self.made_by[start:stop].min() for start, stop in zip(low, high, strict=True))

    def are_nudged(self, trial: Trial) -> bool:
        """Nudging the weights leaves complex numbers, or a crowd of numbers that are almost the loss."""
        gaps = np.abs(self.sorted / trial.truth["loss"] - 1)
        near, further = np.sum((gaps > 1e-12) & (gaps < 1e-4)), np.sum((gaps > 1e-3) & (gaps < 1e-2))
        return self.is_complex or bool(near >= 4 + further / 10)


def in_stages(exercise: Capstone, function: Callable, trials: list[Trial], examine: Callable) -> Report:
    """The report on the loss and the gradients, with the forward pass explained and training added."""
    first, second = trials[:2]
    loss = call(exercise, function, first, first.arguments).results["loss"]
    numbers = Numbers(function, first.arguments)
    has_loss = loss is not None and loss.ndim == 0 and bool(np.isfinite(loss).all())
    if numbers.are_nudged(first) and Numbers(function, second.arguments).are_nudged(second):
        raise Unusable("numerical", "It nudges the weights. That checks gradients, but here you derive them.")
    report = examine()
    findings, right = report.findings, report.right | {"training": False}
    if has_loss and not right["loss"]:
        # The gradients of another function say nothing more.
        others = [finding for finding in findings if not finding.labels]
        findings = [forward_finding(exercise, first, numbers, loss), *others]
        return replace(report, right=right, findings=findings)
    if missing := next((finding for finding in findings if finding.kind == "return"), None):
        text = sentence(missing.labels, "is still to come")
        findings[findings.index(missing)] = Finding("to come", missing.labels, text)
    if not all(report.right.values()):
        return replace(report, right=right)
    try:
        accuracy = train(exercise, function)
        remark = f"With your gradients, {STEPS} steps of Adam reach a test accuracy of {accuracy:.0%}."
    except Exception as error:  # the student's code can raise anything
        accuracy, remark = 0, f"On the larger graph it fails. {describe(error)}"
    right["training"] = accuracy >= ACCURACY
    if not right["training"]:
        findings.append(Finding("training", ["training"], f"Training must reach {ACCURACY:.0%}."))
    return replace(report, right=right, remark=remark)


def forward_finding(exercise: Capstone, trial: Trial, numbers: Numbers, loss: Any) -> Finding:
    """The first quantity that the answer never computes, and the slip that accounts for most of what it does."""

    def quantities(slip: Mistake) -> dict[str, Array]:
        with np.errstate(all="ignore"):
            exercise.run(equations := Equations(slip), *trial.arguments)
        return equations.quantities

    def progress(values: dict[str, Array]) -> int:
        """How many of the quantities the answer computes, before the first that it does not."""
        if agree(loss, np.asarray(values["`loss`"])):
            return len(values)
        return [numbers.finder(x) is None or name == "`loss`" for name, x in values.items()].index(True)

    exercise.run(survey := Equations(), *trial.arguments)
    right, slipped = survey.quantities, {m: quantities(m) for m in survey.known if m.kind.startswith(SLIP)}
    reach = {slip: progress(values) for slip, values in slipped.items()}
    slip, reached = max(reach, key=reach.__getitem__), min(progress(right), len(right) - 1)
    start = f"The loss is {loss:.5g}, and should be {right['`loss`']:.5g}."
    never = f"{start} The first quantity in the equations that your code never computes is"
    if reach[slip] <= reached:  # no slip accounts for more than the equations do
        return Finding("forward", ["loss"], f"{never} {list(right)[reached]}." if numbers.results else start)
    changed = [np.allclose(slipped[slip][name], x, 1e-9) for name, x in right.items()].index(False)
    name = list(right)[min(changed, reached) if numbers.results else changed]
    text, made = f"{never} {name}. You get your numbers {slip.text}.", numbers.finder(slipped[slip][name])
    return Finding("slip", ["loss"], text if made is None else text + pointer(numbers.results[made][0]))


def pointer(sites: list[Site | None]) -> str:
    """A helper may well be right and be handed the wrong array, so the line that calls it is quoted too."""
    own = [(site.node.lineno, site.source) for site in sites if site and not site.source.room]
    lines = dict.fromkeys(f"line {n} of {source.file} (`{source.lines[n - 1].strip()}`)" for n, source in own)
    return f" Look at {' and '.join(list(lines)[-2:])}, and at what is read there." if own else ""


def train(exercise: Capstone, function: Callable) -> float:
    """The accuracy after training on half the nodes of three communities, whose features alone often mislead."""
    rng, labels, rows = np.random.default_rng(0), np.arange(60) % 3, np.arange(30)
    friends = np.triu(rng.random((60, 60)) < np.where(labels == labels[:, None], 0.5, 0.01), 1)
    a_hat = normalize_adjacency(friends + friends.T, False, np.float64)
    x, model = np.eye(3, 4)[labels] + 0.6 * rng.normal(size=(60, 4)), exercise.model(6)
    params = {name: w.astype(float) for name, w in model.init(4, 3, rng).items()}
    moments = dict.fromkeys(params, Moments(0, 0, 0))  # type: ignore[arg-type]
    for _ in range(STEPS):
        grads = exercise.unpack(function(*copy.deepcopy((params, x, a_hat, labels, rows))))
        for name, weight in params.items():
            params[name], moments[name] = adam_step(weight, grads[f"d_{name}"], moments[name], 0.05)
    logits, _ = model.forward(params, x, [a_hat] * model.hops)
    return float(np.mean((logits.argmax(axis=1) == labels)[len(rows) :]))
