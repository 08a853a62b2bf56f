"""Say why a saved model gives a node its class: the hops, neighbours and features for and against."""

import argparse
from pathlib import Path

from hoge_np import load_run
from hoge_np.cli import options, outputs
from hoge_np.cli.printing import print_json, versions
from hoge_np.cli.source import add_source, load_source
from hoge_np.errors import HogeError
from hoge_np.files import write_file

PICTURES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_value(parser, "model", "MODEL", "the model.npz that `train --out` wrote")
    add_source(parser)
    options.add_value(parser, "--node", "ID", "the node's id, as your files have it", required=True)
    options.add_value(parser, "--against", "CLASS", "the class to compare with (default: the runner-up)")
    options.add_json(parser)
    options.add_out(parser, "PATH", "a .png, .svg or .pdf file, or a folder for explanation.png")


def run(args: argparse.Namespace) -> None:
    out = Path(args.out or "")
    out = out / "explanation.png" if out.is_dir() or not out.suffix else out
    if out.suffix.lower() not in PICTURES:
        raise HogeError(f"The picture can be {', '.join(PICTURES)}, but not {out.suffix}.")
    outputs.guard(args, [out] if args.out else [])
    trained = load_run(args.model)
    why = trained.explain(load_source(args, like=trained), args.node, against=args.against)
    if args.out:
        from hoge_np.plot.reasons import explanation  # slow to import
        from hoge_np.plot.style import as_bytes

        write_file(out, as_bytes(explanation(why), out.suffix.lower()[1:]), overwrite=args.overwrite)
    if not args.json:
        print(why, *[f"\nwrote {out}"] * bool(args.out), sep="\n")
        return
    print_json({
        "node": str(why.node),
        "class": str(why.label),
        "against": str(why.against),
        **{name: getattr(why, name) for name in ("probability", "lead", "blank", "unexplained", "hops")},
        "neighbours": [{"id": str(n), "hop": why.distances[n], "share": s} for n, s in why.neighbours.items()],
        "features": [{"name": n, "share": s, "own": why.own_features[n]} for n, s in why.features.items()],
        "gates": [{"hop": hop, **layer} for hop, layer in why.gates.items()],
        "versions": versions(),
    })  # fmt: skip
