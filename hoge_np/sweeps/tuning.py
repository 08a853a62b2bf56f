"""`tune`: choosing a model and its settings on validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split
from hoge_np.progress import progress_bar
from hoge_np.sweeps.parallel import Workers
from hoge_np.sweeps.proposals import Proposal, changes, families, first_proposals, planned
from hoge_np.sweeps.summaries import Table, as_html, as_text
from hoge_np.training.abilities import model_fields
from hoge_np.training.catalog import model_name
from hoge_np.training.fit import carry_out, tested
from hoge_np.training.limits import within
from hoge_np.training.loop import Diverged
from hoge_np.training.metrics import TITLES, fitting_metric
from hoge_np.training.run import Run
from hoge_np.training.settings import Plan, split_of

ROUND = 6  # trials that run side by side. It is fixed, so that the result does not depend on the workers
# When a trial has had this share of its epochs, it may trail the leader at the same stage by this much,
# plus one standard error of the validation score.
CHECKPOINTS = {1 / 16: 0.08, 1 / 8: 0.04, 1 / 4: 0.015, 1 / 2: 0.0}
STEADYING = 10  # a trial is judged by its best stretch of this many epochs: the single best is partly luck
LOSS_PER_NODE = 0.2  # a validation loss that is higher by this much counts as one more node wrong


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `tune` returns. It prints as a table of each model's best trial."""

    run: Run  # the best trial, and the only one that has been scored on the test nodes
    trials: list[dict[str, Any]]  # best first: trial, model, merit, validation, epochs, dropped, settings
    notes: list[str]

    def table(self) -> str:
        """The notes, and each model's best trial."""
        return as_text(self._parts())

    def __repr__(self) -> str:
        return f"{self.table()}\n\n{self.run}"

    def _repr_html_(self) -> str:
        return as_html(self._parts(), str(self.run))

    def _parts(self) -> list[str | Table]:
        best: dict[str, dict[str, Any]] = {}
        for trial in self.trials:
            best.setdefault(trial["model"], trial)
        rows = []
        for name, trial in best.items():
            count = sum(other["model"] == name for other in self.trials)
            about = [f"{k}={v}" for k, v in trial["settings"].items()] + ["dropped early"] * trial["dropped"]
            scores = [f"{100 * trial[key]:.1f}" for key in ("validation", "merit")]
            rows.append([name, count, *scores, ", ".join(about)])
        score = f"validation {TITLES[self.run.settings.metric]}"
        key = (
            f"Merit is the mean {score} of the best {STEADYING} epochs in a row, minus a small amount that grows "
            "with the validation loss."
        )
        header = ["model", "trials", score, "merit", "its trial of highest merit"]
        return [*self.notes, Table(header, rows), key]


def tune(
    graph: Graph,
    models: Any = None,
    *,
    split: int | Split = 0,
    metric: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    space: Mapping[str, Sequence[Any]] | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    resume: str | Path | None = None,
    progress: bool | None = None,
) -> Tuning:
    """Search for the model and settings that do best on validation. Returns the best `.run`, and the `.trials`.

    models    a name, class or model, or a list of those. By default, all of the library's. A field that you
              set to something other than its default is not searched
    metric    "accuracy", "macro-f1" or "roc-auc". By default accuracy, unless the classes are lopsided
    trials    how many to train. By default 30, or on a large graph 18 or enough for every start
    settings  keyword arguments of `fit` to hold fixed
    space     {field or setting: values in rising order}, in place of what the models' descriptions offer

    The other arguments are those of `fit_many`. The same seed gives the same result with any workers.
    """
    nodes = split_of(graph, split)
    if not len(nodes.validation):
        raise HogeError("Tuning needs validation nodes, and this split has none.")
    held, notes = {"seed": seed, **(settings or {})}, []
    held["metric"] = metric or held.get("metric")
    if held["metric"] is None:
        held["metric"], why = fitting_metric(graph.labels[nodes.train], graph.labels[nodes.validation])
        notes += [why] * bool(why)
    waiting = first_proposals(families(models, space, held, len(nodes.train) / graph.n_nodes), graph)
    usual = max(default_trials(graph), len(waiting))
    budget = usual if trials is None else within("trials", trials, range(1, 100_001))
    blind = nodes._replace(test=nodes.test[:0])  # no trial has any test nodes to look at
    workers = Workers(jobs, scheduler, resume)
    rng = np.random.default_rng(within("seed", seed, range(2**128)))

    done: list[tuple[Proposal, Plan, dict[str, Any]]] = []
    seen: set[str] = set()
    leader: Run | None = None
    with progress_bar(budget, progress, "trial") as advance:
        while len(done) < budget:
            ranked = [item[:2] for item in sorted(done, key=lambda item: rank(item[2]))]
            batch: list[tuple[Proposal, Plan]] = []
            later = islice(changes(ranked, rng), 50 * ROUND)  # a small space runs out of new trials
            while len(batch) < min(ROUND, budget - len(done)):
                if (proposal := waiting.pop(0) if waiting else next(later, None)) is None:
                    break
                chosen = planned(proposal, graph, blind, held)
                key = repr((model_name(type(chosen.model)), model_fields(chosen.model), chosen.settings))
                if key not in seen:
                    seen.add(key)
                    batch.append((proposal, chosen))
            if not batch:
                break
            marks = [bars(leader, chosen) for _, chosen in batch]
            tasks = [partial(attempt, chosen, own) for (_, chosen), own in zip(batch, marks, strict=True)]
            runs = workers.do(graph, tasks, advance, [chosen.model for _, chosen in batch])
            for (proposal, chosen), own, run in zip(batch, marks, runs, strict=True):
                row = {"trial": len(done) + 1, "model": model_name(type(chosen.model)).rpartition(".")[2]}
                row |= outcome(run, own) | {"settings": proposal.choice}
                if isinstance(run, Run) and all(rank(row) < rank(other) for *_, other in done):
                    leader = run
                done.append((proposal, chosen, row))
    if leader is None:
        raise HogeError(f"Every trial failed. The first said: {done[0][2]['error']}")
    return Tuning(finished(leader, graph, nodes), sorted((row for *_, row in done), key=rank), notes)


def best_run(graph: Graph, **options: Any) -> Run:
    """As a task. Many such searches run side by side, so each starts no workers of its own."""
    return tune(graph, jobs=1, progress=False, **options).run


def default_trials(graph: Graph) -> int:
    size = graph.adjacency.nnz + 10 * graph.n_nodes  # roughly, the cost of a layer
    return 30 if size < 150_000 else 18


def attempt(chosen: Plan, bars: dict[int, float], graph: Graph) -> Run | str:
    """Settings that diverge cost one trial, and not the search."""
    try:
        return carry_out(graph, chosen, hopeless=partial(hopeless, bars))
    except Diverged as error:
        return str(error)


def bars(leader: Run | None, chosen: Plan) -> dict[int, float]:
    """By epoch, the score that a trial must have reached to go on."""
    if leader is None:
        return {}
    best = leader.validation_score
    noise = np.sqrt(best * (1 - best) / len(leader.split.validation))
    reached = np.maximum.accumulate(leader.scores)
    found = {}
    for share, slack in CHECKPOINTS.items():
        same_stage = min(int(share * leader.settings.epochs), len(reached) - 1)
        found[max(1, round(share * chosen.settings.epochs))] = float(reached[same_stage] - slack - noise)
    return found


def hopeless(bars: dict[int, float], epoch: int, best: float) -> bool:
    return best < bars.get(epoch, -np.inf)


def outcome(run: Run | str, bars: dict[int, float]) -> dict[str, Any]:
    if isinstance(run, str):
        return {"merit": 0.0, "validation": 0.0, "epochs": 0, "dropped": True, "error": run}
    score, epochs, loss = run.validation_score, len(run.history), run.history[run.best_epoch].validation_loss
    dropped = epochs < run.settings.epochs and hopeless(bars, epochs, score)
    return {"merit": merit(run), "validation": score, "loss": loss, "epochs": epochs, "dropped": dropped}


def merit(run: Run) -> float:
    """What trials are ranked by. On a few dozen nodes the score is too coarse alone, so the loss has a say."""
    stretch = min(STEADYING, len(run.scores))
    steady_score = np.convolve(run.scores, np.ones(stretch) / stretch, "valid").max()
    nodes_wrong = run.history[run.best_epoch].validation_loss / LOSS_PER_NODE
    return float(steady_score - nodes_wrong / len(run.split.validation))


def rank(row: Mapping[str, Any]) -> float:
    """Best first, and failed trials last."""
    return np.inf if "error" in row else -row["merit"]


def finished(run: Run, graph: Graph, split: Split) -> Run:
    """The winner with its test score. Its epochs become those that it ran, so that `fit` can repeat it exactly."""
    epochs = len(run.history) if run.params else run.settings.epochs
    return tested(replace(run, split=split, settings=replace(run.settings, epochs=epochs)), graph)
