"""Spreading independent pieces of work on one graph over cores or over a Dask cluster."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from hoge_np.errors import HogeError
from hoge_np.files import check_free
from hoge_np.graph import Graph
from hoge_np.sweeps.keeping import fetch, fingerprint, keep
from hoge_np.training.memory import keep_freed_memory
from hoge_np.training.saving import check_savable
from hoge_np.training.threads import at_most

Task = Callable[[Graph], Any]


class Workers(NamedTuple):
    """Who does the work, and where finished work is kept. `fit_many` explains the fields."""

    jobs: int = -1
    scheduler: str | None = None
    resume: str | Path | None = None

    def do(self, graph: Graph, tasks: Sequence[Task], advance: Callable, models: Sequence = ()) -> list[Any]:
        """Each task's result, unless it was kept before. Tasks that give a `Run` need their `models`."""
        results, stems = {}, []
        if self.resume is not None:
            for model in models:
                check_savable(model)
            common = fingerprint(graph)
            stems = [Path(self.resume) / fingerprint(common, task) for task in tasks]
        for number, stem in enumerate(stems):
            with suppress(HogeError, OSError, ValueError):  # missing or damaged: do it again
                results[number] = fetch(stem, models[number] if models else None)
        remaining = {number: task for number, task in enumerate(tasks) if number not in results}
        if stems and remaining:
            check_free(stems[:1], overwrite=True)
        advance(len(results))
        for number, result in spread(graph, remaining, self.jobs, self.scheduler):
            if stems:
                keep(stems[number], result)
            results[number] = result
            advance()
        return [results[number] for number in range(len(tasks))]


def spread(graph: Graph, tasks: Mapping[int, Task], jobs: int, scheduler: str | None) -> Iterator[tuple]:
    """Yield (number, task(graph)) for each numbered task, in the order in which they finish."""
    if not isinstance(jobs, int) or (jobs < 1 and jobs != -1):
        raise HogeError(f"jobs must be 1 or more, or -1 for all cores, not {jobs!r}.")
    if scheduler is not None and tasks:
        try:
            from hoge_np.sweeps.cluster import spread_over_cluster
        except ImportError as error:
            raise HogeError('A scheduler needs Dask. In the checkout, run: pip install ".[dask]"') from error
        yield from spread_over_cluster(graph, tasks, scheduler)
    elif jobs == 1 or len(tasks) <= 1:
        yield from (numbered(number, graph, task) for number, task in tasks.items())
    else:
        yield from spread_over_cores(graph, tasks, jobs)


def spread_over_cores(graph: Graph, tasks: Mapping[int, Task], jobs: int) -> Iterator[tuple]:
    from joblib import Parallel, cpu_count, delayed

    workers = cpu_count() if jobs == -1 else min(jobs, max(len(tasks), cpu_count()))
    threads = max(1, cpu_count() // min(workers, len(tasks)))  # a run may use the cores that no worker does
    # Batches of one, so that every finished task is handed back, and can be kept, at once.
    parallel = Parallel(
        workers, return_as="generator_unordered", batch_size=1, initializer=start_worker, initargs=(os.getpid(),),
    )  # fmt: skip
    with deaf_to_interrupts():  # the workers start here, and inherit the deafness
        results = parallel(delayed(numbered)(number, graph, task, threads) for number, task in tasks.items())
    try:
        for result in results:  # noqa: UP028  (`yield from` would close it before `abandon` can)
            yield result
    except BaseException as error:
        abandon(results)
        if isinstance(error, BrokenExecutor):
            raise HogeError(
                "A worker process was killed, most likely for want of memory. "
                "Try fewer workers, such as --jobs 1."
            ) from error
        raise


def abandon(results: Generator[Any, None, None]) -> None:
    """Stop the workers of a sweep that ended early, without a word from joblib."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it would remark on the unfinished tasks
        results.close()
    # The thread that fed the workers now frees their locks. If Python exits meanwhile, joblib reports a leak.
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(timeout=1)


def numbered(number: int, graph: Graph, task: Task, threads: int | None = None) -> tuple[int, Any]:
    with at_most(threads):
        return number, task(graph)


@contextmanager
def deaf_to_interrupts() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def start_worker(parent: int) -> None:
    """Ctrl-C is for the parent, which then stops its workers. If it is killed instead, they notice and leave."""
    keep_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "setitimer"):  # Windows has no such timer, and does not say when a parent has gone
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
        signal.setitimer(signal.ITIMER_REAL, 1, 1)
