"""The guard on what any command writes, and the files of `train --out` and `predict`."""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hoge_np import Graph, Run
from hoge_np.arrays import Array
from hoge_np.files import check_free, csv_file, write_files
from hoge_np.training.metrics import confusion_matrix
from hoge_np.training.saving import run_file

PREDICTIONS, EMBEDDINGS = "predictions.csv", "embeddings.csv"
TABLES = PREDICTIONS, "probabilities.csv", EMBEDDINGS, "classes.csv", "confusion.csv"
FILES = "model.npz", *TABLES, "curves.png"
OUTPUT_FLAGS = ("out", "gradescope")
NEVER_READ = (".html", ".png", ".svg", ".pdf")


def guard(args: argparse.Namespace, paths: Iterable[Path], inputs: Iterable[str | Path] = ()) -> None:
    """Every command calls this before its work. Only --overwrite replaces a file, and nothing replaces an input.

    The inputs are the files that the other arguments name, those in a folder that is the SOURCE, and `inputs`.
    """
    given = [value for name, value in vars(args).items() if name not in OUTPUT_FLAGS]
    words = [word for value in given for word in (value if isinstance(value, list) else [value])]
    read = [*inputs, *(word for word in words if isinstance(word, (str, Path)))]
    if os.path.isdir(getattr(args, "source", None) or ""):
        inside = [*Path(args.source).glob("*"), *Path(args.source).glob("splits/*")]
        read += [file for file in inside if file.name not in FILES and file.suffix not in NEVER_READ]
    check_free(paths, args.overwrite, read)


def prediction_rows(run: Run, graph: Graph, with_split: bool) -> Iterator[list]:
    """Each node's most probable class. Only the training graph has a split."""
    probabilities = run.probabilities(graph)
    parts = np.where(graph.labels < 0, "unlabelled", "unused").astype(object)
    if with_split:
        for part, rows in run.split._asdict().items():
            parts[rows] = part
    yield ["id", "class", "probability", *["split"] * with_split]
    for node, row, part in zip(graph.ids, probabilities, parts, strict=True):
        yield [str(node), str(run.classes[row.argmax()]), round(float(row.max()), 4), *[part] * with_split]


def number_rows(graph: Graph, headings: Iterable[str], matrix: Array) -> Iterator[list]:
    yield ["id", *headings]
    for node, row in zip(graph.ids, matrix, strict=True):
        yield [str(node), *(float(f"{value:.6g}") for value in row.tolist())]


def class_tables(run: Run, graph: Graph) -> tuple[list[list], list[list]]:
    """Each class's precision and recall, and the confusion matrix, on the validation nodes and on the test nodes."""
    guess, names = run.probabilities(graph).argmax(axis=1), list(map(str, run.classes.tolist()))
    scores: list[list] = [["split", "class", "nodes", "precision", "recall"]]
    confusion: list[list] = [["split", "true class", *(f"predicted {name}" for name in names)]]
    for part, nodes in {"validation": run.split.validation, "test": run.split.test}.items():
        matrix = confusion_matrix(graph.labels[nodes], guess[nodes], len(names))
        for c, name in enumerate(names if len(nodes) else ()):
            totals = matrix[:, c].sum(), matrix[c].sum()  # a share of no nodes at all is left empty
            shares = [round(float(matrix[c, c] / total), 4) if total else "" for total in totals]
            scores.append([part, name, int(matrix[c].sum()), *shares])
            confusion.append([part, name, *matrix[c].tolist()])
    return scores, confusion


def embedding_rows(run: Run, graph: Graph) -> Iterator[list]:
    vectors = run.embed(graph)
    yield from number_rows(graph, (f"e{column}" for column in range(vectors.shape[1])), vectors)


def write_run_folder(run: Run, graph: Graph, folder: Path, overwrite: bool) -> None:
    from hoge_np import plot  # slow to import, so only when it is wanted

    probabilities = number_rows(graph, [f"p({name})" for name in run.classes], run.probabilities(graph))
    by_node = prediction_rows(run, graph, with_split=True), probabilities, embedding_rows(run, graph)
    tables = map(csv_file, [*by_node, *class_tables(run, graph)])
    figure, axes = plot.figure(1, 2)
    for ax, metric in zip(axes, ("loss", run.settings.metric), strict=True):
        plot.training_curves(ax, run, metric)
    plot.one_legend(figure)
    contents: list = [run_file(vars(run)), *tables, plot.style.as_bytes(figure)]
    write_files({folder / name: x for name, x in zip(FILES, contents, strict=True)}, overwrite=overwrite)
