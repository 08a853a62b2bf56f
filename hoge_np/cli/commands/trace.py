"""Step through a model's forward and backward pass on a small graph, with every number.

It prints a listing. With --out it writes a page for a browser, and with --worksheet problems to work on paper.
"""

import argparse
from pathlib import Path

from hoge_np import trace
from hoge_np.cli import options, outputs
from hoge_np.cli.model_flags import add_model_fields, chosen_model
from hoge_np.cli.source import add_source, load_source, source_words
from hoge_np.tracing.worksheet import key_path
from hoge_np.training.catalog import CATALOG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_value(parser, "model", "MODEL", ", ".join(CATALOG), **options.A_MODEL)
    add_source(parser)
    options.add_switch(parser, "--worksheet", "write problems to print, and their key")
    options.add_seed(parser, "chooses the numbers")
    options.add_out(parser, "FILE", "write the page here, such as page.html", type=Path)
    add_model_fields(parser)


def run(args: argparse.Namespace) -> None:
    model, paths = chosen_model(args.model, args), [args.out] if args.out else []
    if args.worksheet:
        sheet = args.out or Path(f"{args.model}-worksheet-{args.seed}.html")
        paths = [sheet, key_path(sheet)]
    outputs.guard(args, paths)
    found = trace(model, load_source(args, quiet=True) if any(source_words(args)) else None, seed=args.seed)
    if args.worksheet:
        found.worksheet(sheet, seed=args.seed, overwrite=args.overwrite)
    elif args.out:
        found.save(args.out, overwrite=args.overwrite)
    print(f"wrote {' and '.join(map(str, paths))}" if paths else found)
