"""Find out whether the graph helps and whether higher order does, and which model to use."""

import argparse
from pathlib import Path
from typing import Any

from hoge_np import compare
from hoge_np.cli import options, outputs
from hoge_np.cli.model_flags import training_words
from hoge_np.cli.printing import print_json, versions
from hoge_np.cli.source import add_source, load_source
from hoge_np.files import write_file
from hoge_np.sweeps.comparison import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    options.add_count(parser, "--runs", "splits and seeds", 5, least=2)
    options.add_count(parser, "--trials", "for each model in each run (default: 3, or 2 on a large graph)")
    options.add_count(parser, "--epochs", "the most to train", 200)
    more = "add a row for this model, such as gat or appnp; may be repeated"
    options.add_value(parser, "--model", "NAME", more, action="append", default=[], **options.A_MODEL)
    fewer = "leave out this row, such as ahoge or residual-mlp; may be repeated"
    options.add_value(parser, "--without", "ROW", fewer, action="append", default=[])
    options.add_out(parser, "PATH", "an .html file for the report, or a folder for report.html")
    options.add_runs(parser)
    options.add_workers(parser)


def run(args: argparse.Namespace) -> None:
    out = Path(args.out or "")
    out = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    outputs.guard(args, [out] if args.out else [])
    graph = load_source(args)
    given = options.picked(args, "without metric class_weights trials seed epochs jobs scheduler resume")
    splits = options.chosen_splits(args, graph, args.runs)
    result = compare(graph, splits, models=args.model, progress=True, **given)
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
