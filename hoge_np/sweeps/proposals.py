"""What `tune` tries next: first each model's own starts, and then small changes to the trials that lead."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split
from hoge_np.training.abilities import all_fields, field_defaults, plain, with_fields
from hoge_np.training.catalog import as_model, describe
from hoge_np.training.descriptions import BUILT_IN
from hoge_np.training.settings import SETTINGS, Plan, plan

# A trial's most epochs and its patience. Consistency training takes longer to pay, and so does a deep network.
LENGTH, LONG_LENGTH = {"epochs": 320, "patience": 30}, {"epochs": 640, "patience": 100}
DEEP = 8  # layers
# Consistency training learns from the unlabelled nodes, at several times the cost. So it is tried only if less
# than this share of the nodes train.
FEW_LABELS = 0.2


class Family(NamedTuple):
    """One model, and the part of it that is open to the search."""

    model: Any
    space: dict[str, Sequence[Any]]
    starts: list[dict[str, Any]]


class Proposal(NamedTuple):
    family: Family
    choice: dict[str, Any]  # fields and settings. Whatever it leaves out takes its default


def families(
    models: Any, space: Mapping[str, Sequence[Any]] | None, held: Mapping[str, Any], training_share: float
) -> list[Family]:
    """`models` are names, classes or models. Nothing is searched that is `held`, or that a model was given."""
    needless = set() if training_share < FEW_LABELS or space is not None else {"consistency"}
    if models is None:
        models = [description.kind for description in BUILT_IN if not needless & description.defaults.keys()]
    found = []
    for model in models if isinstance(models, (list, tuple)) else [models]:
        model = as_model(model)
        description, defaults = describe(type(model)), field_defaults(type(model))
        given = {name for name, value in all_fields(model).items() if plain(value) != plain(defaults[name])}
        if given & {"width", "groups"} and np.ndim(all_fields(model).get("width", 0)):
            given |= {"depth", "powers"}  # the rows and columns of a table of widths
        is_open = {*defaults, *SETTINGS} - {*given, *held, *needless}
        offered = description.space if space is None else space
        ladders: dict = {name: list(xs) for name, xs in offered.items() if name in is_open and len(xs)}
        starts = [
            {key: x for key, x in start.items() if key in ladders and (space is None or x in ladders[key])}
            for start in description.starts
        ]
        found.append(Family(model, ladders, starts))
    if not found:
        raise HogeError("Name at least one model, or none at all to try every one.")
    for name in space or ():
        if name not in SETTINGS and not any(name in field_defaults(type(family.model)) for family in found):
            raise HogeError(f"The space has {name!r}: neither a setting of fit nor a field of these models.")
    return found


def first_proposals(found: Sequence[Family], graph: Graph) -> list[Proposal]:
    """Every model's first start comes before any second one, so that a small budget still covers the models."""
    turns: dict[int, list[Proposal]] = {}
    for number, family in enumerate(found):
        starts = family.starts
        if not graph.has_features and {False, True} <= set(family.space.get("structural", ())):
            # Who a node is, or its place in the graph: either may be all that there is to go by, so try both.
            twice = enumerate(starts if len(starts) > 1 else starts * 2, number)
            starts = [start | {"structural": turn % 2 == 1} for turn, start in twice]
        for turn, start in enumerate(starts):
            turns.setdefault(turn, []).append(Proposal(family, start))
    return [proposal for turn in turns.values() for proposal in turn]


def changes(ranked: Sequence[tuple[Proposal, Plan]], rng: np.random.Generator) -> Iterator[Proposal]:
    """Pick one of the best trials, and move one or two of its settings a step or two along their ladders."""
    # Each model's runner-up counts for less than another model's best, so no model takes over too early.
    families_seen: list[int] = []
    odds = []
    for rank, (proposal, _) in enumerate(ranked):
        repeats = families_seen.count(id(proposal.family))
        odds.append(0.5 ** (rank + repeats) * bool(proposal.family.space))
        families_seen.append(id(proposal.family))
    while sum(odds):
        proposal, chosen = ranked[rng.choice(len(ranked), p=np.array(odds) / sum(odds))]
        space, choice = proposal.family.space, dict(proposal.choice)
        current = vars(chosen.settings) | all_fields(chosen.model)
        for name in rng.permutation(list(space))[: rng.integers(1, 3)].tolist():
            choice[name] = step(space[name], current[name], rng)
        yield Proposal(proposal.family, choice)


def step(ladder: Sequence[Any], value: Any, rng: np.random.Generator) -> Any:
    if value in ladder:
        place = float(list(ladder).index(value))
    elif all(isinstance(rung, (int, float)) for rung in (*ladder, value)):
        place = sum(rung < value for rung in ladder) - 0.5  # a default may lie between two rungs
    else:
        return ladder[int(rng.integers(len(ladder)))]
    near = [rung for number, rung in enumerate(ladder) if 0 < abs(number - place) <= 2]
    return near[rng.integers(len(near))] if near else value


def planned(proposal: Proposal, graph: Graph, split: Split, held: Mapping[str, Any]) -> Plan:
    own = field_defaults(type(proposal.family.model))
    model = with_fields(proposal.family.model, **{k: v for k, v in proposal.choice.items() if k in own})
    settings = {"tuned": False, **{k: v for k, v in proposal.choice.items() if k not in own}, **held}
    if not graph.has_features and settings.get("structural") is None:  # or `fit` would try both in one trial
        settings["structural"] = describe(type(model)).defaults.get("structural", False)
    consistency = plan(model, graph, split, **settings).settings.consistency
    deep = (all_fields(model).get("depth") or 0) >= DEEP
    settings = (LONG_LENGTH if consistency or deep else LENGTH) | settings
    chosen = plan(model, graph, split, **settings)
    searched = [*proposal.choice, *(LENGTH.keys() - held.keys())]
    return chosen._replace(sources=chosen.sources | dict.fromkeys(sorted(searched), "tuned"))
