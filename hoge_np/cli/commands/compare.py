"""Find out whether the graph helps and whether higher order does, and which model to use."""

import argparse
from pathlib import Path
from typing import Any

from hoge_np import compare
from hoge_np.cli import options, outputs
from hoge_np.cli.model_flags import training_words
from hoge_np.cli.printing import describe, print_json, versions
from hoge_np.cli.source import add_source, load_source
from hoge_np.files import write_file
from hoge_np.sweeps.comparison import Comparison
from hoge_np.training.catalog import CATALOG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    options.add_count(parser, "--runs", "splits and seeds", 5, least=2)
    options.add_count(parser, "--trials", "for each model in each run (default: 3, or 2 on a large graph)")
    options.add_count(parser, "--epochs", "the most to train", 200)
    parser.add_argument(
        "--model", type=str.lower, choices=CATALOG, action="append", default=[], metavar="NAME",
        help="add a row for this model, such as gat or appnp; may be repeated",
    )  # fmt: skip
    parser.add_argument(
        "--without", action="append", default=[], metavar="ROW",
        help="leave out this row, such as ahoge or residual-mlp; may be repeated",
    )  # fmt: skip
    options.add_objective(parser)
    options.add_seed(parser)
    options.add_json(parser)
    parser.add_argument(
        "--out", metavar="PATH", help="an .html file for the report, or a folder for report.html"
    )
    options.add_overwrite(parser)
    options.add_resume(parser)
    options.add_splits(parser)
    options.add_workers(parser)


def run(args: argparse.Namespace) -> None:
    out = Path(args.out or "")
    out = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    if args.out:
        outputs.guard(args, [out])
    graph = load_source(args)
    if not args.json:
        print(describe(graph), flush=True)
    result = compare(
        graph, options.chosen_splits(args, graph, args.runs), models=args.model, metric=args.metric,
        class_weights=args.class_weights, trials=args.trials, seed=args.seed, epochs=args.epochs, jobs=args.jobs,
        without=args.without, scheduler=args.scheduler, resume=args.resume, progress=True,
    )  # fmt: skip
    command = options.same_graph("train", args, training_words(result.recommendation.run))
    if args.json:
        print_json(as_json(result, command))
    else:
        print(f"\n{result.summary()}\nTo train it:\n{command}")
    if args.out:
        from hoge_np.plot.report import html_report  # slow to import, so only when it is wanted

        write_file(out, html_report(result, command), overwrite=args.overwrite)
        if not args.json:
            print(f"\nwrote {out}")


def as_json(result: Comparison, command: str) -> dict[str, Any]:
    models = {
        name: {
            "kind": row.kind,
            "validation_score": result.scores(name, "validation").tolist(),
            "test_score": result.scores(name).tolist(),
            "test_accuracy": result.accuracy(name).tolist(),
            "macro_f1": result.macro_f1(name).tolist(),
        }
        for name, row in result.contenders.items()
    }
    answers = {
        key.replace(" ", "_"): found._asdict() | {"gain": found.gain.mean, "margin": found.gain.margin}
        for key, found in result.answers.items()
    }
    chosen = result.recommendation
    return {
        "metric": result.metric,
        "splits": [{part: len(nodes) for part, nodes in split._asdict().items()} for split in result.splits],
        "models": models,
        "answers": answers,
        "verdict": result.verdict,
        "recommendation": {
            "model": chosen.name,
            "best_on_validation": chosen.best,
            "settings": chosen.settings,
            "command": command,
            "text": result.advice,
        },
        "notes": [*result.graph.notes, *result.notes],
        "versions": versions(),
    }
