"""Apply a saved model to a new or grown graph, and print each node's class as CSV.

Given labels (--labels or --label-column), it also says how well the predictions match them.
"""

import argparse
import io
import sys
import warnings
from pathlib import Path

import numpy as np

from hoge_np import Graph, Run, load_run
from hoge_np.cli import options, outputs
from hoge_np.cli.source import add_source, load_source
from hoge_np.data.reading import WARNING
from hoge_np.files import csv_file, csv_text, write_files
from hoge_np.training.abilities import reads_labels
from hoge_np.training.metrics import METRICS, TITLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_value(parser, "model", "MODEL", "the model.npz that `train --out` wrote")
    add_source(parser)
    options.add_out(parser, "PATH", "a .csv file for the predictions, or a folder for embeddings too")


def run(args: argparse.Namespace) -> None:
    out = Path(args.out or "")
    paths = [out] if out.suffix.lower() == ".csv" else [out / outputs.PREDICTIONS, out / outputs.EMBEDDINGS]
    outputs.guard(args, paths if args.out else [])
    trained = load_run(args.model)
    graph = load_source(args, like=trained)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        write_predictions(args, trained, graph, paths)
        for line in scores(trained, graph):
            print(line, file=sys.stderr)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(WARNING + message, file=sys.stderr)


def write_predictions(args: argparse.Namespace, trained: Run, graph: Graph, paths: list[Path]) -> None:
    tables = outputs.prediction_rows(trained, graph, with_split=False), outputs.embedding_rows(trained, graph)
    if not args.out:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # a file or a pipe, whatever the console's code page
        print(csv_text(tables[0]), end="")
        return
    write_files(dict(zip(paths, map(csv_file, tables), strict=False)), overwrite=args.overwrite)
    print(*(f"wrote {path}" for path in paths), sep="\n")


def scores(trained: Run, graph: Graph) -> list[str]:
    """Classes are matched by name, since this graph may lack some that training had, or have others."""
    nodes = np.flatnonzero(graph.labels >= 0)
    if reads_labels(trained.model):  # it is given every other label, and would only be repeating them
        nodes = nodes[np.isin(list(map(str, graph.ids[nodes].tolist())), trained.held_out)]
    if not len(nodes):
        return []
    known, here = (list(map(str, classes.tolist())) for classes in (trained.classes, graph.classes))
    new = [name for name in here if name not in known]
    if len(new) == len(here):
        return [f"{WARNING}The predictions are not scored: no label here is one of the model's classes."]
    truth = np.array([(known + new).index(name) for name in here])[graph.labels[nodes]]
    probabilities = np.pad(trained.probabilities(graph)[nodes], [(0, 0), (0, len(new))])
    found = {m: METRICS[m](truth, probabilities) for m in ("accuracy", "macro-f1", trained.settings.metric)}
    figures = ", ".join(f"{TITLES[m]} {score:.1%}" for m, score in found.items() if np.isfinite(score))
    lines = [
        f"On {len(nodes):,} labelled nodes: {figures}. "
        f"The commonest class has {np.bincount(truth).max() / len(truth):.1%} of them."
    ]
    if not reads_labels(trained.model):
        lines.append("Any that the model was trained on are counted too, and make these figures too high.")
    if unknown := np.count_nonzero(truth >= len(known)):
        lines.append(
            f"{WARNING}{unknown:,} of them count as wrong: the model has no class such as {new[0]!r}."
        )
    return lines
