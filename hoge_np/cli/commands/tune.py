"""Search for the best model and settings for a graph, on validation."""

import argparse
from pathlib import Path

from hoge_np import tune
from hoge_np.cli import options, outputs
from hoge_np.cli.model_flags import training_words
from hoge_np.cli.printing import print_json
from hoge_np.cli.results import print_scores, summary
from hoge_np.cli.source import add_source, load_source
from hoge_np.training.catalog import CATALOG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    only = f"search only this model, and any others named likewise: {', '.join(CATALOG)}"
    options.add_value(parser, "--model", "NAME", only, action="append", **options.A_MODEL)
    options.add_count(parser, "--trials", "how many to train (default: 30, or 18 on a large graph)")
    options.add_out(parser, "DIR", "write the model, predictions, scores and curves here")
    options.add_runs(parser)
    options.add_workers(parser)


def run(args: argparse.Namespace) -> None:
    outputs.guard(args, [Path(args.out, name) for name in outputs.FILES if args.out])
    graph = load_source(args)
    split, held = options.chosen_splits(args, graph, 1)[0], options.picked(args, "class_weights")
    given = options.picked(args, "metric trials seed jobs scheduler resume")
    found = tune(graph, args.model, split=split, settings=held, progress=True, **given)
    command = options.same_graph("train", args, training_words(found.run))
    result = summary(graph, [found.run]) | {"trials": found.trials, "command": command}
    result["notes"] = [*result["notes"], *found.notes]
    if args.out:
        outputs.write_run_folder(found.run, graph, Path(args.out), args.overwrite)
    if args.json:
        print_json(result)
        return
    print(f"\n{found.table()}\n")
    print_scores(result, [found.run])
    print(f"\nTo train it again:\n{command}")
    if args.out:
        print(f"wrote {', '.join(outputs.FILES)} in {args.out}")
