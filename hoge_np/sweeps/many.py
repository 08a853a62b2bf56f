"""`fit_many`: many seeds, splits or settings at once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split
from hoge_np.progress import progress_bar
from hoge_np.sweeps.parallel import Workers
from hoge_np.training.fit import carry_out
from hoge_np.training.run import Run
from hoge_np.training.settings import plan


def fit_many(
    models: Any,
    graph: Graph,
    *,
    seeds: Iterable[int] = range(10),
    splits: Iterable[int | Split] | None = None,
    settings: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    resume: str | Path | None = None,
    progress: bool | None = None,
) -> list[Run]:
    """One run for each model, each set of settings and each seed, in that order, whatever `jobs` is.

    models     a name, class or model, or a list of those
    splits     one for each seed. By default the first seed gets split 0, the second split 1, and so on
    settings   keyword arguments of `fit`, or a list of such
    jobs       worker processes; -1 is one for each core
    scheduler  the address of a Dask scheduler, to use its workers instead
    resume     a folder that keeps each finished run, so that the same call later trains only the rest
    progress   show one bar for the whole sweep. By default only a notebook does, once the work proves long
    """
    seeds = list(seeds)
    splits = list(range(len(seeds)) if splits is None else splits)
    if len(splits) != len(seeds):
        raise HogeError(f"Give one split for each of the {len(seeds)} seeds, not {len(splits)}.")
    variants = settings if isinstance(settings, Sequence) else [settings or {}]
    for name in ("seed", "split"):
        if any(name in options for options in variants):
            raise HogeError(f"Each run has its own {name}, so give {name}s=[...] and not a setting {name!r}.")
    plans = [
        plan(model, graph, split, seed=seed, **options)
        for model in (models if isinstance(models, (list, tuple)) else [models])
        for options in variants
        for seed, split in zip(seeds, splits, strict=True)
    ]
    tasks = [partial(carry_out, chosen=chosen) for chosen in plans]
    with progress_bar(len(tasks), progress) as advance:
        return Workers(jobs, scheduler, resume).do(graph, tasks, advance, [chosen.model for chosen in plans])
