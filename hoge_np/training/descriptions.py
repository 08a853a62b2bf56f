"""One description for each of the library's models. Flags, saving, tuning and `gradcheck` all read these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hoge_np import models
from hoge_np.errors import HogeError
from hoge_np.training.limits import MOST_HOPS, MOST_WIDTH, RATE, SWITCH, Limit, within


@dataclass(frozen=True)
class Description:
    """What the rest of the program knows about a model. The keys are its fields, or settings of `fit`.

    Among the defaults, "prior" is L2 times the number of training labels: the loss is a mean, so a fixed
    prior weighs less as labels are added.
    """

    name: str
    kind: type
    defaults: Mapping[str, Any] = field(default_factory=dict)  # for whatever is left as None
    for_words: Mapping[str, Any] = field(default_factory=dict)  # the same, where features are word counts
    limits: Mapping[str, Limit] = field(default_factory=dict)
    check: Callable[[Any], None] | None = None  # for limits that tie several fields together
    space: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # what `tune` tries, in rising order
    starts: Sequence[Mapping[str, Any]] = ({},)  # what `tune` tries first
    examples: Sequence[Mapping[str, Any]] = ({},)  # small models that use every path, to check gradients on


def check_powers(model: Any) -> None:
    powers = np.ravel(np.array(model.powers, object)).tolist() if np.iterable(model.powers) else []
    for power in powers:
        within("Each power", power, range(MOST_HOPS + 1))
    if not powers or len(set(powers)) < len(powers):
        raise HogeError(f"The powers must be a list in which none repeats, not {model.powers!r}.")


def check_layout(model: models.MixHop) -> None:
    check_powers(model)
    try:
        for number in (*np.ravel(np.array(model.width, object)), *np.ravel(np.array(model.groups, object))):
            if not np.iterable(number):  # ragged rows fail below
                within("Each width and number of groups", number, range(MOST_WIDTH + 1))
        layout = model.layout
    except HogeError:
        raise
    except (TypeError, ValueError) as error:
        raise HogeError(
            f"Width {model.width} and groups {model.groups} do not fit powers {model.powers} at depth "
            f"{model.depth}. Give one number, or one for each power; width may have a row for each hidden layer."
        ) from error
    if not all(layout):
        raise HogeError(f"Layer {layout.index({}) + 1} has no columns: give some power a width above 0.")


WIDTH, DEPTH, STEPS = range(1, MOST_WIDTH + 1), range(1, MOST_HOPS + 1), range(MOST_HOPS + 1)
HEADS = range(1, 257)
RATES: dict[str, Limit] = {"input_dropout": RATE, "dropout": RATE}
GATED_LIMITS: dict[str, Limit] = RATES | {"width": WIDTH, "depth": DEPTH[1:], "output_dropout": RATE}
GATED_FOR_WORDS = {"prior": 1.0, "input_dropout": 0.6, "output_dropout": 0.2}
DROPPING = {"input_dropout": 0.2, "dropout": 0.3}

# The part of the search space that suits any model with weights.
TRAINING_SPACE: dict[str, Sequence[Any]] = {
    "l2": (0.0, 1e-5, 1e-4, 5e-4, 2e-3, 5e-3, 2e-2),
    "lr": (0.005, 0.01, 0.02, 0.04),
    "structural": (False, True),
    "consistency": (0.0, 1.0),
}
SPACE = TRAINING_SPACE | {"input_dropout": (0.0, 0.2, 0.5, 0.7, 0.9), "dropout": (0.0, 0.2, 0.5, 0.7)}
BRISK = {"lr": 0.02}

# From the simplest to the most elaborate, which is the order in which `tune` tries them.
BUILT_IN = (
    Description(
        "label-propagation",
        models.LabelPropagation,
        limits={"alpha": RATE, "steps": STEPS},
        space={"alpha": (0.1, 0.5, 0.8, 0.9, 0.99), "steps": (1, 2, 5, 20, 50, 100)},
        starts=({"steps": 20},),
        examples=({"steps": 4},),
    ),
    Description(
        "mlp",
        models.MLP,
        limits=RATES | {"width": WIDTH},
        space=SPACE | {"width": (32, 64, 128)},
        starts=(BRISK | {"structural": True}, BRISK | {"input_dropout": 0.0, "l2": 5e-4}),
        examples=(DROPPING | {"width": 4},),
    ),
    Description(
        "gcn",
        models.GCN,
        limits=RATES | {"width": WIDTH, "depth": DEPTH},
        space=SPACE | {"width": (16, 32, 64), "depth": (1, 2, 3, 4)},
        starts=(BRISK | {"width": 32}, BRISK | {"width": 32, "structural": True}),
        examples=(DROPPING | {"width": 4, "depth": 3},),
    ),
    Description(
        "appnp",
        models.APPNP,
        defaults={"alpha": 0.1},
        for_words={"prior": 0.7},
        limits=RATES | {"width": WIDTH, "steps": STEPS, "alpha": (0.0, 1.0), "learn": SWITCH},
        space=SPACE | {"steps": (2, 4, 10), "alpha": (0.1, 0.2, 0.5, 0.9), "learn": (False, True)},
        starts=(BRISK, {"learn": True, "alpha": 0.9, "steps": 4, "lr": 0.04}),
        examples=(DROPPING | {"width": 4, "steps": 3}, DROPPING | {"width": 4, "steps": 3, "learn": True}),
    ),
    Description(
        "grand",
        models.GRAND,
        defaults={"steps": 4, "consistency": 1.0},
        for_words={"prior": 0.7},
        limits=RATES | {"width": WIDTH, "steps": STEPS},
        space=SPACE | {"steps": (1, 2, 4, 8), "temperature": (0.2, 0.3, 0.5), "passes": (2, 4)},
        starts=(
            {"steps": 6, "passes": 4},
            {"steps": 2, "temperature": 0.3, "input_dropout": 0.0, "dropout": 0.2},
        ),
        examples=(DROPPING | {"width": 4, "steps": 3},),
    ),
    Description(
        "mixhop",
        models.MixHop,
        defaults={"normalize": False},
        for_words={"prior": 0.2, "input_dropout": 0.6, "dropout": 0.7},
        limits=RATES | {"depth": DEPTH, "normalize": SWITCH},
        check=check_layout,
        space=SPACE | {"depth": (1, 2, 3), "powers": ((0, 1), (0, 1, 2))},
        starts=(BRISK, BRISK | {"input_dropout": 0.0, "l2": 5e-4, "structural": True}),
        examples=(
            DROPPING | {"width": ((2, 0, 4), (3, 2, 1)), "depth": 3, "groups": (1, 2, 1), "normalize": True},
        ),
    ),
    Description(
        "deep-mixhop",
        models.DeepMixHop,
        defaults={"input_dropout": 0.0, "dropout": 0.2, "prior": 0.0},
        for_words={"input_dropout": 0.5, "dropout": 0.5, "prior": 0.3},
        limits=RATES | {"width": WIDTH, "depth": DEPTH},
        check=check_powers,
        space=SPACE | {"depth": (1, 2, 4, 8), "powers": ((0, 1), (0, 1, 2))},
        starts=({"depth": 2, "structural": True}, {"depth": 8, "powers": (0, 1)}),
        examples=(DROPPING | {"width": 4, "depth": 2}, {"width": 4, "depth": 1, "powers": (1, 3)}),
    ),
    Description(
        "ngcn",
        models.NGCN,
        for_words={"prior": 0.2, "input_dropout": 0.6},
        limits=RATES | {"width": WIDTH, "towers": DEPTH, "head": ["weighted", "dense"]},
        space=SPACE | {"towers": (2, 3, 4), "head": ("weighted", "dense")},
        starts=(BRISK | {"towers": 3},),
        examples=tuple(DROPPING | {"width": 4, "towers": 3, "head": head} for head in ("weighted", "dense")),
    ),
    Description(
        "gat",
        models.GAT,
        defaults={"attention_dropout": 0.2},
        for_words={"input_dropout": 0.6, "dropout": 0.6, "attention_dropout": 0.6},
        limits=RATES
        | {"width": WIDTH, "depth": DEPTH, "heads": HEADS, "output_heads": HEADS, "attention_dropout": RATE},
        space=SPACE
        | {"width": (8, 16), "depth": (1, 2, 3), "heads": (1, 2, 4, 8), "attention_dropout": (0.0, 0.2, 0.6)},
        starts=({"heads": 2, "width": 16},),
        examples=(DROPPING | {"width": 2, "heads": 4, "output_heads": 2, "attention_dropout": 0.3},),
    ),
    Description(
        "graph-gru",
        models.GraphGRU,
        defaults={"output_dropout": 0.0},
        for_words=GATED_FOR_WORDS,
        limits=GATED_LIMITS,
        space=SPACE | {"depth": (2, 3, 5)},
        starts=(BRISK,),
        examples=(DROPPING | {"width": 4, "depth": 4, "output_dropout": 0.2},),
    ),
    Description(
        "ahoge",
        models.AHOGE,
        defaults={"output_dropout": 0.0},
        for_words=GATED_FOR_WORDS,
        limits=GATED_LIMITS | {"highway": SWITCH},
        space=SPACE | {"depth": (2, 3, 5, 7, 11)},
        starts=(BRISK,),
        examples=tuple(DROPPING | {"width": 4, "output_dropout": 0.2, "highway": on} for on in (True, False)),
    ),
)
