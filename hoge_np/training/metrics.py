"""Scores of predictions. Each takes the true class numbers, and (nodes, classes) probabilities."""

from collections.abc import Callable

import numpy as np

from hoge_np.arrays import Array
from hoge_np.graph import Graph, Split


def accuracy(truth: Array, probabilities: Array) -> float:
    return int(np.count_nonzero(probabilities.argmax(axis=1) == truth)) / len(truth)


def confusion_matrix(truth: Array, guess: Array, classes: int) -> Array:
    """Entry (i, j) counts the nodes of class i that were given class j."""
    return np.bincount(truth * classes + guess, minlength=classes**2).reshape(classes, classes)


def macro_f1(truth: Array, probabilities: Array) -> float:
    """The mean F1 of the classes that occur or are predicted. A class's F1 is 2 · hits / (members + guesses)."""
    guess, classes = probabilities.argmax(axis=1), probabilities.shape[1]
    hits = np.bincount(truth[guess == truth], minlength=classes)
    total = np.bincount(truth, minlength=classes) + np.bincount(guess, minlength=classes)
    return float(np.mean(2 * hits[total > 0] / total[total > 0]))


def roc_auc(truth: Array, probabilities: Array) -> float:
    """The chance that a class's member gets a higher probability of it than an outsider does. A tie counts half.

    With more than two classes it is the mean over those that occur. With only one, it is NaN.
    """
    present = np.unique(truth)
    if len(present) < 2:
        return float("nan")
    if probabilities.shape[1] == 2:
        present = present[1:]  # both classes give the same area
    areas = []
    for c in present:
        members, outsiders = probabilities[truth == c, c], np.sort(probabilities[truth != c, c])
        below, not_above = (np.searchsorted(outsiders, members, side) for side in ("left", "right"))
        areas.append((below + not_above).mean() / 2 / len(outsiders))
    return float(np.mean(areas))


METRICS: dict[str, Callable] = {"accuracy": accuracy, "macro-f1": macro_f1, "roc-auc": roc_auc}
TITLES = {"accuracy": "accuracy", "macro-f1": "macro-F1", "roc-auc": "ROC AUC"}
LOPSIDED = 0.7  # the largest class's share, from which answering it everywhere looks like success


def fitting_metric(training_labels: Array, validation_labels: Array) -> tuple[str, str]:
    """A metric for classes of these sizes, and a sentence that says why if it is not accuracy."""
    sizes = np.unique(training_labels, return_counts=True)[1]
    share = sizes.max() / sizes.sum()
    if share < LOPSIDED or len(sizes) < 2:
        return "accuracy", ""
    metric = "roc-auc" if len(sizes) == 2 == len(np.unique(validation_labels)) else "macro-f1"
    why = f"One class has {share:.0%} of the training labels, so models are judged by {TITLES[metric]}."
    return metric, why


def majority_guess(graph: Graph, split: Split) -> Array:
    """The probabilities that give every node the commonest training class."""
    commonest = np.eye(1, graph.n_classes, int(np.bincount(graph.labels[split.train]).argmax()))
    return np.broadcast_to(commonest, (graph.n_nodes, graph.n_classes))
