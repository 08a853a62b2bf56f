"""How often `compare` answers yes, no and cannot tell, on graphs where the truth is known.

    python benchmarks/calibration.py

Each graph's predictions are kept in --keep. So the command resumes, and a new rule for the answers is tried without
training again. Empty that folder after changing a model or a graph. It fails if either question gets a yes on more
than one in twenty graphs where the truth is no, or if higher order is found on under half of those that need it.
"""

import argparse
import io
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import hoge_np as hg
from hoge_np.files import write_file
from hoge_np.graph.neighbours import neighbour_mean
from hoge_np.sweeps.comparison import Comparison
from hoge_np.sweeps.contenders import BASELINE, CONTENDERS
from hoge_np.sweeps.gains import CANNOT_TELL, NO, YES
from hoge_np.sweeps.summaries import markdown
from hoge_np.training.memory import keep_freed_memory

SIZES = (30, 45, 60, 80, 100, 150, 200, 300, 30, 45, 60, 80, 100, 150, 200, 300, 500, 500, 1000, 2000)


def random_edges(rng: np.random.Generator, nodes: int) -> np.ndarray:
    return rng.integers(nodes, size=(nodes * rng.integers(2, 6), 2))


def random_labels(rng: np.random.Generator, nodes: int, turn: int) -> hg.Graph:
    """In turn: two classes, three classes, and two classes with no features."""
    labels = rng.permutation(nodes) % (3 if turn == 1 else 2)
    x = None if turn == 2 else rng.normal(size=(nodes, 4))
    return hg.Graph.from_edges(np.vstack([random_edges(rng, nodes), [0, nodes - 1]]), x, labels)


def features_suffice(rng: np.random.Generator, nodes: int, turn: int) -> hg.Graph:
    """In turn: three noisy classes, lopsided classes, and a class that is not linear in the features."""
    x, order = rng.normal(size=(nodes, 4)), rng.permutation(nodes)
    if turn == 2:
        labels = upper_half(x[:, 0] * x[:, 1] + 0.3 * rng.normal(size=nodes))
    else:
        labels = order % 3 if turn == 0 else (order % 4 == 0).astype(int)
        x += 1.2 * np.eye(4)[labels]
    return hg.Graph.from_edges(random_edges(rng, nodes), x, labels)


def one_hop(rng: np.random.Generator, nodes: int, turn: int) -> hg.Graph:
    """The class follows the neighbours' mean of a feature. In turn: plus a feature of its own, times one, alone."""
    x, edges = rng.normal(size=(nodes, 4)), random_edges(rng, nodes)
    around = neighbour_mean(hg.Graph.from_edges(edges, x).adjacency) @ x[:, 1]
    around /= around.std()
    signal = [around + x[:, 0], around * x[:, 0], around][turn]
    return hg.Graph.from_edges(edges, x, upper_half(signal + 0.3 * rng.normal(size=nodes)))


def far_back(hops: int, product: bool, rng: np.random.Generator, nodes: int, turn: int) -> hg.Graph:
    """Each node hears from two others. The class follows the mean, exactly `hops` back, of a feature or a product.

    Two first-order layers would reach a plain feature two hops back. A product takes one more layer to form.
    """
    x = rng.normal(size=(nodes, 4))
    edges = np.column_stack([rng.integers(nodes, size=2 * nodes), np.repeat(np.arange(nodes), 2)])
    mean = neighbour_mean(hg.Graph.from_edges(edges, x, directed=True).adjacency)
    signal = x[:, 0] * x[:, 1] if product else x[:, 0]
    for _ in range(hops):
        signal = mean @ signal
    labels = upper_half(signal / signal.std() + 0.1 * rng.normal(size=nodes))
    return hg.Graph.from_edges(edges, x, labels, directed=True)


def upper_half(signal: np.ndarray) -> np.ndarray:
    return (signal > np.median(signal)).astype(int)


class Kind(NamedTuple):
    make: Callable[[np.random.Generator, int, int], hg.Graph]
    sizes: Sequence[int]
    truths: tuple[str, str]  # about the graph, and about higher order
    runs: int = 5
    trials: int | None = (
        1  # None is the default of `compare`, whose later trials make the first-order rows deep
    )


KINDS = {
    "random labels": Kind(random_labels, SIZES, (NO, NO)),
    "the features suffice": Kind(features_suffice, SIZES, (NO, NO)),
    "one hop suffices": Kind(one_hop, SIZES, (YES, NO)),
    "a product two hops back, default trials": Kind(
        partial(far_back, 2, True), [1000], (YES, YES), trials=None
    ),
    "minesweeper": Kind(lambda *_: hg.load("minesweeper"), [10_000], (YES, YES), trials=None),
    "a product two hops back": Kind(partial(far_back, 2, True), [1000] * 4, (YES, YES)),
    "a feature four hops back": Kind(partial(far_back, 4, False), [1000], (YES, YES), trials=None),
    "minesweeper, one trial": Kind(lambda *_: hg.load("minesweeper"), [10_000], (YES, YES), runs=3),
}


def compared(graph: hg.Graph, file: Path, count: int, trials: int | None, jobs: int) -> Comparison:
    """The answers need only the predictions, so no trained model is read again."""
    if not file.exists():
        found = hg.compare(graph, range(count), trials=trials, jobs=jobs, resume=file.parent / "runs")
        arrays: Any = {
            f"{part} {name}": each
            for part, rows in found.probabilities.items()
            for name, each in rows.items()
        }
        np.savez(output := io.BytesIO(), metric=found.metric, **arrays)
        write_file(file, output.getvalue())
    with np.load(file) as kept:
        guesses = {
            part: {n: list(kept[f"{part} {n}"]) for n in CONTENDERS} for part in ("validation", "test")
        }
        metric = str(kept["metric"])
    runs: Any = {name: [None] for name in CONTENDERS if name != BASELINE}
    splits = [graph.split(number) for number in range(count)]
    return Comparison(graph, splits, runs, CONTENDERS, guesses, metric, 0, "", "0")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, default=Path("reproduced/calibration"), metavar="DIR")
    parser.add_argument(
        "--full", action="store_true", help="default runs and trials throughout: hours of CPU"
    )
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other graphs")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    keep_freed_memory()  # as the command line does

    tally: dict[tuple[str, str, str], Counter] = defaultdict(Counter)
    for place, (kind, (make, sizes, truths, *effort)) in enumerate(KINDS.items()):
        for number, nodes in enumerate(sizes):
            graph = make(np.random.default_rng([args.seed, place, number]), nodes, number % 3)
            runs, trials = (5, None) if args.full else effort
            file = args.keep / f"{args.seed}-{trials}-{place}-{number}.npz"
            result = compared(graph, file, runs, trials, args.jobs)
            for (question, found), truth in zip(result.answers.items(), truths, strict=True):
                tally[kind, question, truth][found.answer] += 1
                print(f"{kind}, {nodes} nodes: {found.text}", file=sys.stderr)
    answers = (YES, CANNOT_TELL, NO)
    rows = [[*key, *(counts[answer] for answer in answers)] for key, counts in tally.items()]
    print(markdown(["graphs", "question", "truth", *answers], rows))

    def claimed(question: str, truth: str) -> float:
        counts = sum((counts for key, counts in tally.items() if key[1:] == (question, truth)), Counter())
        return counts[YES] / counts.total()

    return int(
        max(claimed("graph", NO), claimed("higher order", NO)) > 0.05 or claimed("higher order", YES) < 0.5
    )


if __name__ == "__main__":
    sys.exit(main())
