"""Rerun one of the experiments, and print our figures beside the published ones."""

import argparse

from hoge_np.cli import options, outputs
from hoge_np.errors import HogeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_value(parser, "name", "NAME", "the experiment; --list names them", nargs="?")
    options.add_switch(parser, "--list", "name the experiments")
    options.add_switch(parser, "--quick", "few graphs, seeds and epochs: under a minute")
    out = "for the data, table and picture, and the finished runs from which it resumes"
    options.add_out(parser, "DIR", out, default="reproduced")
    options.add_workers(parser, resumes=False)


def run(args: argparse.Namespace) -> None:
    from hoge_np.experiments import catalog  # slow to import, so only when it is wanted

    if args.list:
        for name in catalog.NAMES:
            print(f"{name:17} {catalog.experiment(name).__doc__}")
        return
    if args.name is None:
        raise HogeError(f"Name an experiment: {', '.join(catalog.NAMES)}.")
    outputs.guard(args, catalog.result_files(args.name, args.out, args.quick))
    records = catalog.reproduce(args.name, args.out, **options.picked(args, "quick jobs scheduler overwrite"))
    print(f"{catalog.experiment(args.name).__doc__}\n\n{catalog.table(args.name, records)}\n")
    if args.quick:
        print("A quick run only shows that the experiment works: its models are barely trained.")
    print(f"The data, the table and a picture are in {args.out}.")
