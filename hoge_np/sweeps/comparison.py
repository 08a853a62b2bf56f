"""Does the graph help, and does higher order? Every model is tuned and tested on the same splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split
from hoge_np.progress import progress_bar
from hoge_np.sweeps.contenders import (
    BASELINE,
    CONTENDERS,
    NO_EDGES,
    NOT_QUITE,
    Contender,
    contenders,
    space_of,
)
from hoge_np.sweeps.gains import MOST_BEHIND, YES, Gain, gain, jackknife
from hoge_np.sweeps.parallel import Workers
from hoge_np.sweeps.summaries import Difference, Table, as_html, as_text, spread
from hoge_np.sweeps.tuning import best_run
from hoge_np.sweeps.verdict import QUESTIONS, Answer, Recommendation, answer
from hoge_np.training.limits import within
from hoge_np.training.metrics import METRICS, TITLES, fitting_metric, majority_guess
from hoge_np.training.run import Run
from hoge_np.training.settings import checked, split_of

KEY = "In the table, ± is the sample standard deviation over the runs. In a gain, it is a 95% interval."


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` returns. It prints as a table, the two answers and a recommendation."""

    graph: Graph
    splits: list[Split]
    runs: dict[str, list[Run]]  # for each model, the run that validation chose on each split
    contenders: dict[str, Contender]  # every row, the baseline included
    probabilities: dict[str, dict[str, list[Array]]]  # by "validation" or "test", by row, and by split
    metric: str
    trials: int  # for each model on each split
    metric_note: str  # why the metric was chosen, if it was not left as accuracy
    first_split: str  # Python for it
    _jackknives: dict[tuple[str, str, str], Array] = field(default_factory=dict, init=False)

    def scores(self, name: str, part: str = "test", metric: str | None = None) -> Array:
        """On the "test" or "validation" nodes of each split, as a fraction. By default, of `self.metric`."""
        pairs = zip(self._nodes(part), self.probabilities[part][name], strict=True)
        return np.array([METRICS[metric or self.metric](self.graph.labels[rows], p) for rows, p in pairs])

    def accuracy(self, name: str) -> Array:
        return self.scores(name, metric="accuracy")

    def macro_f1(self, name: str) -> Array:
        return self.scores(name, metric="macro-f1")

    def gain(
        self, challengers: str | Sequence[str], holder: str | Sequence[str], metric: str = "accuracy"
    ) -> Difference:
        """In points, on the test nodes. Given several rows for a side, each run's validation nodes pick one.

        The interval covers both the spread over runs and the luck of which nodes were tested.
        """
        return self._gain(challengers, holder, "test", metric).difference

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """For "graph" and for "higher order"."""
        kinds = {name: row.kind for name, row in self.contenders.items()}
        measure = partial(self._gain, part="test", metric=self.metric)
        chosen, title = self.recommendation.name, TITLES[self.metric]
        return {key: answer(question, kinds, measure, chosen, title) for key, question in QUESTIONS.items()}

    @property
    def verdict(self) -> str:
        """The two answers in words, each on a line."""
        return "\n".join(f"{found.text} {found.remedy}".strip() for found in self.answers.values())

    @cached_property
    def recommendation(self) -> Recommendation:
        """The simplest model whose validation score is level with the highest. It reads no test label."""
        means = {name: self.scores(name, "validation").mean() for name in self.runs}
        best = max(means, key=means.__getitem__)

        def is_level(name: str, leader: str) -> bool:
            return self._gain(leader, name, "validation", self.metric).is_level

        # With neither features nor edges, a score is luck. So it counts only if the edges gain nothing either.
        informed = [n for n in means if self.graph.has_features or self.contenders[n].kind != NO_EDGES]
        leader = max(informed, key=means.__getitem__, default=best)
        if not informed or (not self.graph.has_features and is_level(BASELINE, leader)):
            informed, leader = list(means), best
        level = next(name for name in informed if is_level(name, leader))
        # Each gap has its own margin, but a simpler model that scores as much must not lose by that.
        name = next(name for name in informed if means[name] >= means[level] - 1e-9)
        among = "the trained models" if len(informed) == len(means) else "the models that see edges"
        return Recommendation(name, leader, self.runs[name][0], self.first_split, among)

    @property
    def advice(self) -> str:
        """The recommendation, and whatever the test nodes say against it."""
        name, lines = self.recommendation.name, [str(self.recommendation)]
        top = max(self.contenders, key=lambda row: self.scores(row).mean())
        behind = self.gain(top, name, self.metric)
        unproven = any(name in found.challengers and found.answer != YES for found in self.answers.values())
        if behind.sign > 0 or behind.mean > MOST_BEHIND:
            lead = f"on the test nodes, {top} is {behind.mean:.1f} points ahead"
            lines.append(f"Validation may have chosen badly: {lead}.")
        elif self.gain(name, BASELINE, self.metric).sign <= 0:
            lines.append(f"On the test nodes, {name} is not clearly better than the majority class.")
        elif unproven:
            lines.append(f"The test nodes do not show that {name} is needed: a simpler model may do as well.")
        return "\n".join(lines)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader should know before trusting the figures."""
        notes = [self.metric_note] * bool(self.metric_note)
        if not self.graph.has_features:
            notes.append("The graph has no features, so a model that sees no edges can only guess.")
        if untested := unscored(self.graph, np.concatenate(self._nodes("test")), "test"):
            notes.append(f"{untested} The figures are about the other classes.")
        if left_out := [name for name in CONTENDERS if name not in self.contenders]:
            notes.append(f"The answers ignore the rows that were left out: {', '.join(left_out)}.")
        quoted = [row for found in self.answers.values() for row in (found.challenger, found.control)]
        judged = [run for row in (*quoted, self.recommendation.name) for run in self.runs.get(row, ())]
        if 2 * sum(map(cut_short, judged)) >= len(judged):
            notes.append(
                "The leading models were still improving when their training stopped, so the answers may be "
                "wrong. Allow more epochs."
            )
        return notes

    @property
    def method(self) -> str:
        counts = [sorted({len(nodes) for nodes in part}) for part in zip(*self.splits, strict=True)]
        train, validation, test = (" to ".join(f"{n:,}" for n in sorted({c[0], c[-1]})) for c in counts)
        return (
            f"Each of {len(self.splits)} runs has {train} training, {validation} validation and {test} test nodes, "
            f"and tunes each model in up to {self.trials} trial{'s' * (self.trials > 1)}."
        )

    def summary(self) -> str:
        """All that is printed but the way to train the recommended model."""
        return as_text(self._parts())

    def __repr__(self) -> str:
        return f"{self.summary()}\nTo train it:\n{self.recommendation.code}"

    def _repr_html_(self) -> str:
        return as_html([*self._parts(), "To train it:"], self.recommendation.code)

    def _parts(self) -> list[str | Table]:
        columns = [("validation", self.metric), ("test", self.metric)]
        columns += [("test", metric) for metric in ("accuracy", "macro-f1") if metric != self.metric]
        table = Table(["model", "kind", *(f"{part} {TITLES[metric]}" for part, metric in columns)], [])
        for name, row in self.contenders.items():
            table.rows.append([name, row.kind, *(spread(100 * self.scores(name, *c)) for c in columns)])
        key = "\n".join([KEY, *[NOT_QUITE] * ("GraphSAGE" in self.runs)])
        return ["\n".join([self.method, *self.notes]), table, key, self.verdict, self.advice]

    def _nodes(self, part: str) -> list[Array]:
        return [getattr(split, part) for split in self.splits]

    def _gain(self, ours: str | Sequence[str], theirs: str | Sequence[str], part: str, metric: str) -> Gain:
        truth = self.graph.labels[np.unique(np.concatenate(self._nodes(part)))]
        return gain(metric, truth, self._points(ours, part, metric) - self._points(theirs, part, metric))

    def _points(self, names: str | Sequence[str], part: str, metric: str) -> Array:
        """A row's jackknife. Of several rows, each run takes the one that leads on its validation nodes."""
        if not isinstance(names, str):
            picks = np.argmax([self.scores(name, "validation") for name in names], axis=0)
            return np.transpose([self._points(names[k], part, metric)[:, run] for run, k in enumerate(picks)])
        if (key := (names, part, metric)) not in self._jackknives:
            guesses = self.probabilities[part][names]
            self._jackknives[key] = jackknife(metric, self.graph.labels, self._nodes(part), guesses)
        return self._jackknives[key]


def compare(
    graph: Graph,
    splits: Sequence[int | Split] = range(5),
    *,
    models: Any = (),
    without: str | Sequence[str] = (),
    metric: str | None = None,
    class_weights: str | Mapping[Any, float] | None = None,
    trials: int | None = None,
    seed: int = 0,
    epochs: int = 200,
    jobs: int = -1,
    scheduler: str | None = None,
    resume: str | Path | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Say whether the graph helps and whether higher order does, and recommend a model.

    splits   one for each run. Each split's own validation nodes choose its settings
    models   names, classes or models to add to the table
    without  rows to leave out, by name
    metric   "accuracy", "macro-f1" or "roc-auc". By default accuracy, unless the classes are lopsided
    trials   the most that `tune` trains of each model on each split. By default 3, or 2 on a large graph
    epochs   the most in a trial

    The other arguments are those of `fit` and `fit_many`.
    """
    if isinstance(splits, (int, Split)) or len(splits) < 2:
        raise HogeError("A comparison needs at least two runs, to measure the noise. Try splits=range(5).")
    nodes = [split_of(graph, split) for split in splits]
    if not all(len(split.validation) and len(split.test) for split in nodes):
        raise HogeError("A comparison needs validation and test nodes, and there are too few labels.")
    for part in ("test", "validation"):
        for rows in (getattr(split, part) for split in nodes):
            if len(np.unique(graph.labels[rows])) < 2:
                raise HogeError(
                    f"{unscored(graph, rows, part)} On the one class that is left, a model that always answers it "
                    "would be perfect. Label more nodes, or give splits with two classes in every part."
                )
    labels = graph.labels[nodes[0].train], graph.labels[nodes[0].validation]
    metric, note = (checked("metric", metric, graph), "") if metric else fitting_metric(*labels)
    trials = default_trials(graph) if trials is None else within("trials", trials, range(1, 100_001))
    seed, rows = checked("seed", seed, graph), contenders(models, without)
    settings = {"metric": metric, "epochs": epochs, "class_weights": class_weights}

    trained = [name for name in rows if name != BASELINE]
    tasks = []
    for row in (rows[name] for name in trained):
        search = partial(best_run, models=row.model, space=space_of(row), settings={**settings, **row.held})
        tasks += [partial(search, split=split, seed=seed + n, trials=trials) for n, split in enumerate(nodes)]
    with progress_bar(len(tasks), progress, "search") as advance:
        trainees = [rows[name].model for name in trained for _ in nodes]
        done = iter(Workers(jobs, scheduler, resume).do(graph, tasks, advance, trainees))
    runs = {name: [next(done) for _ in nodes] for name in trained}
    first = "comparison.splits[0]" if isinstance(splits[0], (tuple, list)) else str(splits[0])
    return Comparison(graph, nodes, runs, rows, predictions(graph, nodes, runs), metric, trials, note, first)


def cut_short(run: Run) -> bool:
    """Whether the validation loss was still falling by a thousandth an epoch, over the last quarter."""
    losses = [epoch.validation_loss for epoch in run.history]
    quarter = max(1, len(losses) // 4)
    return len(losses) > 1 and losses[-1] < min(losses[:-quarter]) * (1 - 0.001 * quarter)


def unscored(graph: Graph, nodes: Array, part: str) -> str:
    """A sentence that names the classes with no member among these nodes, if there are any."""
    absent = np.setdiff1d(np.arange(graph.n_classes), graph.labels[nodes])
    names = [f"{str(graph.classes[c])!r} ({np.sum(graph.labels == c):,} labelled)" for c in absent[:5]]
    more = f" and {len(absent) - 5} more" * (len(absent) > 5)
    subject = f"The class{'es' * (len(absent) > 1)} {', '.join(names)}{more}"
    return f"{subject} cannot be scored, for want of {part} nodes." if names else ""


def default_trials(graph: Graph) -> int:
    return 3 if graph.adjacency.nnz + 10 * graph.n_nodes < 100_000 else 2


def predictions(graph: Graph, splits: Sequence[Split], runs: Mapping[str, Sequence[Run]]) -> dict[str, dict]:
    found: dict[str, dict[str, list[Array]]] = {"validation": {}, "test": {}}
    for number, split in enumerate(splits):
        guesses = {name: own[number].probabilities(graph) for name, own in runs.items()}
        for name, everywhere in ({BASELINE: majority_guess(graph, split)} | guesses).items():
            for part, by_row in found.items():
                by_row.setdefault(name, []).append(everywhere[getattr(split, part)])
    return found
