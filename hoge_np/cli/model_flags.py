"""A flag for each field of each known model, derived from the models' descriptions."""

import argparse
import inspect
import json
from contextlib import suppress
from typing import Any

from hoge_np.cli.printing import flag
from hoge_np.models import Model
from hoge_np.training.abilities import field_defaults, model_fields
from hoge_np.training.catalog import CATALOG, build_model, find_model, model_name
from hoge_np.training.run import Run

PREFIX = "model field "  # keeps a field apart from any other option of the same name
MEANINGS = {
    "width": "hidden columns; mixhop also takes one for each power, as in 20,10,0",
    "depth": "layers",
    "powers": "powers of the graph's matrix, as in 0,1,2",
    "groups": "output groups for each power",
    "normalize": "scale hidden rows to unit length",
    "highway": "the shortcut from the first hop",
    "towers": "use powers 0 to N-1",
    "head": "how the towers are joined",
    "steps": "hops",
    "alpha": "appnp's chance of a restart; label propagation's of another hop",
    "learn": "train the polynomial's coefficients, which makes it GPR-GNN",
    "heads": "attention heads in a hidden layer",
    "output_heads": "attention heads in the last layer",
    "input_dropout": "dropout on the features",
    "dropout": "dropout on hidden layers",
    "output_dropout": "dropout on the embedding",
    "attention_dropout": "dropout on the edges' shares",
}


def add_model_fields(parser: argparse.ArgumentParser) -> None:
    """Call this last: a field whose flag is already taken gets none."""
    owners: dict[str, list[str]] = {}
    for description in CATALOG.values():
        for name, default in field_defaults(description.kind).items():
            if not callable(default):
                owners.setdefault(name, []).append(description.name)
    group = parser.add_argument_group("model")
    for name, models in owners.items():
        first = CATALOG[models[0]]
        argument, limit = inspect.signature(first.kind).parameters[name], first.limits.get(name)
        options: dict[str, Any] = {"type": literal, "metavar": "VALUE"}
        if isinstance(argument.default, bool) or "bool" in str(argument.annotation):
            options = {"action": argparse.BooleanOptionalAction}
        elif isinstance(limit, list) and len(models) == 1:
            options = {"type": literal, "choices": limit}
        whose = ", ".join(models) if len(models) <= 4 else "most models"
        options |= {"dest": PREFIX + name, "help": f"{MEANINGS.get(name, '')} ({whose})"}
        with suppress(argparse.ArgumentError):
            group.add_argument(flag(name), **options)


def literal(text: str) -> Any:
    """A number, numbers between commas, JSON such as [[8,8],[4,4]], or else the text itself."""
    readers: list[Any] = [int, float, json.loads, lambda text: [int(part) for part in text.split(",")]]
    for read in readers:
        with suppress(ValueError):
            return read(text)
    return text


def chosen_model(name: str, args: argparse.Namespace) -> Model:
    kind = find_model(name)
    given = {key: value for key, value in vars(args).items() if key.startswith(PREFIX) and value is not None}
    fields = {key.removeprefix(PREFIX): value for key, value in given.items()}
    for key, default in field_defaults(kind).items():
        if isinstance(default, tuple) and key in fields and not isinstance(fields[key], list):
            fields[key] = [fields[key]]
    return build_model(kind, fields)


def training_words(run: Run) -> list[str]:
    """The options with which `hoge-np train` repeats a run, given the same graph and split."""
    words = ["--model", model_name(type(run.model))]
    for name, value in (model_fields(run.model) | vars(run.settings)).items():
        if run.sources.get(name) == "default" or name == "prune" or (value is None and name != "patience"):
            continue
        if name == "structural":
            words.append({True: "--structural", "only": "--structural-only", False: "--no-structural"}[value])
        elif isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif isinstance(value, (list, dict)):
            text = json.dumps(value, separators=(",", ":"))
            words += [flag(name), text[1:-1] if isinstance(value, list) and text.count("[") == 1 else text]
        else:
            words += [flag(name), str(0 if value is None else value)]
    return [*words, "--untuned"]
