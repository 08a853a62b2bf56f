"""Learn how many columns each of MixHop's powers deserves, then train that model."""

import argparse
import math

from hoge_np import search
from hoge_np.cli import options
from hoge_np.cli.printing import print_json, versions
from hoge_np.cli.source import add_source, load_source
from hoge_np.training.metrics import TITLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    group = parser.add_argument_group("search")
    size = group.add_mutually_exclusive_group()
    options.add_value(size, "--budget", "N", "columns to keep in a layer", type=int, default=60)
    options.add_value(size, "--percentile", "P", "instead, drop this percentage of the columns", type=float)
    options.add_value(
        group, "--powers", "J,J...", "the powers to choose among", type=options.whole_numbers, default="0,1,2"
    )
    options.add_count(group, "--depth", "layers", 2)
    options.add_count(group, "--width", "columns a power at the start", 200)
    options.add_value(group, "--strength", None, "of group lasso; by default it rises as needed", type=float)
    options.add_count(group, "--search-epochs", "for the wide network", 400)
    options.add_runs(parser)
    options.add_training(parser)


def run(args: argparse.Namespace) -> None:
    graph = load_source(args)
    settings = options.picked(args, "budget percentile powers depth width strength search_epochs seed")
    settings |= options.training_settings(args)
    found = search(graph, split=options.chosen_splits(args, graph, 1)[0], progress=True, **settings)
    if args.json:
        scores = ("test_accuracy", "validation_accuracy", "test_score", "validation_score", "tuned")
        result = {"source": graph.name, "powers": args.powers, "widths": found.widths}
        result |= {"alive": found.chosen.alive, "metric": found.run.settings.metric}
        result |= {name: getattr(found.run, name) for name in scores}
        print_json(result | {"warnings": found.warnings, "versions": versions()})
        return
    print(f"columns for powers {' / '.join(map(str, args.powers))}, measured at epoch {found.chosen.epoch}:")
    for layer, (widths, alive) in enumerate(zip(found.widths, found.chosen.alive, strict=True), 1):
        print(f"  layer {layer}: {' / '.join(map(str, widths))}  (group lasso left {alive} alive)")
    title = TITLES[found.run.settings.metric]
    test = f"test {title} {found.run.test_score:.1%}"
    if math.isnan(found.run.test_score):
        test = "and test nodes of only one class" if len(found.run.split.test) else "and no nodes to test on"
    print(f"trained afresh{' from the preset' * found.run.tuned}: ", end="")
    print(f"validation {title} {found.run.validation_score:.1%}, {test}")
    for warning in found.warnings:
        print(f"warning: {warning}")
