"""What `train` and `tune` say about their runs."""

import math
import sys
from typing import Any

import numpy as np

from hoge_np import MLP, Graph, Run, fit
from hoge_np.cli.printing import versions
from hoge_np.sweeps.summaries import deviation
from hoge_np.training.abilities import model_fields
from hoge_np.training.catalog import model_name
from hoge_np.training.metrics import METRICS, TITLES, fitting_metric, majority_guess


def majority_score(graph: Graph, run: Run, nodes: Any) -> float:
    """What giving every node the commonest training class would score."""
    if not len(nodes):
        return float("nan")
    return METRICS[run.settings.metric](graph.labels[nodes], majority_guess(graph, run.split)[nodes])


def figures_of(run: Run, graph: Graph) -> dict[str, Any]:
    """`best_epoch` counts from 0, as an index into the history, and `best_epoch_number` from 1."""
    figures: dict[str, Any] = {"seed": run.settings.seed}
    for part in ("test", "validation"):
        figures |= {name: getattr(run, name) for name in (f"{part}_accuracy", f"{part}_score")}
        figures[f"majority_{part}_score"] = majority_score(graph, run, getattr(run.split, part))
    epochs = {"best_epoch": run.best_epoch, "best_epoch_number": run.best_epoch + 1}
    return figures | epochs | {"epochs": len(run.history)}


def summary(graph: Graph, runs: list[Run]) -> dict[str, Any]:
    """The JSON."""
    first, each = runs[0], [figures_of(run, graph) for run in runs]
    figures = {key: [run[key] for run in each] for key in each[0] if key.endswith(("_accuracy", "_score"))}
    result: dict[str, Any] = {
        "source": first.inputs.name,
        "model": model_name(type(first.model)),
        "metric": first.settings.metric,
        **{key: float(np.mean(values)) for key, values in figures.items()},
        **{f"{key}_std": deviation(figures[key]) for key in ("test_accuracy", "test_score")},
        "runs": each,
        "settings": model_fields(first.model) | vars(first.settings),
        "sources": first.sources,
        "tuned": first.tuned,
        "notes": [*graph.notes, *notes(runs)],
        "versions": versions(),
    }
    return result | {"warnings": doubts(graph, first, result)}


def notes(runs: list[Run]) -> list[str]:
    """Each once. One that not every run has is given with the seeds of those that do."""
    seeds: dict[str, list[str]] = {}
    for run in runs:
        for note in run.notes:
            seeds.setdefault(note, []).append(str(run.settings.seed))
    return [f"Seed {', '.join(some)}: " * (len(some) < len(runs)) + note for note, some in seeds.items()]


def doubts(graph: Graph, run: Run, result: dict[str, Any]) -> list[str]:
    weak = [p for p in ("test", "validation") if result[f"{p}_score"] <= result[f"majority_{p}_score"]]
    text = "On the {} nodes the model does not beat answering the commonest class every time."
    found = [text.format(part) for part in weak[:1]]
    metric, _ = fitting_metric(graph.labels[run.split.train], graph.labels[run.split.validation])
    if run.settings.metric == "accuracy" != metric:
        found.append(
            f"The classes are lopsided, so accuracy says little. Try --metric {metric} and --class-weights balanced."
        )
    return found


def features_alone(graph: Graph, runs: list[Run], command: str) -> list[str]:
    """A warning if an MLP does better on the validation nodes of the first few runs. It sees no test node."""
    runs, chosen = runs[:3], runs[0].settings
    if not (graph.has_features and runs[0].model.hops and len(runs[0].split.validation)):
        return []
    alike = {name: getattr(chosen, name) for name in ("epochs", "patience", "metric", "class_weights")}
    blind = [(run.settings.seed, run.split._replace(test=run.split.test[:0])) for run in runs]
    rivals = [fit(MLP(), graph, seed=seed, split=split, progress=True, **alike) for seed, split in blind]
    ours, theirs = (np.mean([run.validation_score for run in side]) for side in (runs, rivals))
    warning = (
        f"The features alone beat this model on validation: an MLP, which sees no edges, has {theirs:.1%} "
        f"{TITLES[chosen.metric]} against {ours:.1%}. To look for a model that suits this graph, run: {command}"
    )
    return [warning] if round(theirs, 3) > round(ours, 3) else []


def origin(run: Run) -> str:
    """A preset was tuned as a whole, so it is tuned no longer once the user has changed any of it."""
    if run.tuned or run.sources["epochs"] == "tuned":  # as a preset, or by `tune` just now
        return "settings tuned on this graph's validation nodes"
    if "preset" not in run.sources.values():
        return "no tuned settings"
    own = [name for name, source in run.sources.items() if source == "given" and name != "seed"]
    return f"this graph's preset with your own {', '.join(own)}"


def print_scores(result: dict[str, Any], runs: list[Run]) -> None:
    first, title = runs[0], TITLES[result["metric"]]
    length = f"best epoch {first.best_epoch + 1} of {len(first.history)} (counting from 1)"
    print(f"{type(first.model).__name__}, {first.model.hops} hops, {origin(first)}, ", end="")
    print(f"{len(runs)} runs" if len(runs) > 1 else length)
    judges = "validation" if len(first.split.validation) else "training (no validation nodes)"
    lines = {f"{judges} {title}": f"{result['validation_score']:.1%}"}
    if not len(first.split.test):
        lines[f"test {title}"] = "none: the split leaves no node to test on"
    elif math.isnan(result["test_score"]):
        lines[f"test {title}"] = "none: the test nodes are all of one class"
    else:
        lines["majority class, test"] = f"{result['majority_test_score']:.1%}"
        spread = f" ± {100 * result['test_score_std']:.1f} (sample standard deviation)" * (len(runs) > 1)
        lines[f"test {title}"] = f"{result['test_score']:.1%}{spread}"
    for label, figure in lines.items():
        print(f"{label:{max(map(len, lines))}}  {figure}")
    for note in notes(runs):
        print(note)
    for warning in result["warnings"]:
        print(f"Warning: {warning}", file=sys.stderr)
