"""Running tasks on a Dask cluster. Imported only when a scheduler is named."""

import asyncio
import os
import platform
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker, wait
from distributed.comm import CommClosedError

from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.training.threads import at_most

SECONDS_WITHOUT_WORKERS = 30  # long enough for one that died to be started again
TRIMMING = (
    "Dask has set MALLOC_TRIM_THRESHOLD_ so low on its workers that training may take three times as long. Start "
    "each with:  MALLOC_TRIM_THRESHOLD_=4000000000 MALLOC_MMAP_MAX_=0 dask worker ADDRESS"
)


class GraphHolder(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, even to one that joins later.

    Scattered data would not do: the scheduler cannot replace it when the worker that held it dies.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph


def spread_over_cluster(graph: Graph, tasks: Mapping[int, Callable], scheduler: str) -> Iterator[tuple]:
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise HogeError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    holder = f"hoge-np-graph-{uuid.uuid4().hex}"
    with client:
        try:
            if any(client.run(trims_eagerly, on_error="ignore").values()):
                warnings.warn(TRIMMING, stacklevel=1)
            client.register_plugin(GraphHolder(graph), name=holder)
            futures = {client.submit(on_worker, n, holder, task, pure=False) for n, task in tasks.items()}
            yield from as_they_finish(client, futures)
        except KilledWorker as error:
            raise HogeError("A run killed several Dask workers, most likely for want of memory.") from error
        except (CancelledError, CommClosedError) as error:
            raise HogeError(f"The Dask scheduler at {scheduler} has gone away.") from error
        finally:
            with suppress(Exception):  # the scheduler may have gone
                client.unregister_worker_plugin(holder)


def trims_eagerly() -> bool:
    """Whether this worker gives every freed array back to the system. Its process is the user's, so we only ask."""
    return platform.libc_ver()[0] == "glibc" and os.environ.get("MALLOC_TRIM_THRESHOLD_") == "65536"


def as_they_finish(client: Client, futures: set[Any]) -> Iterator[tuple[int, Any]]:
    staffed = time.monotonic()  # when there last was a worker
    while futures:
        with suppress(TimeoutError, asyncio.TimeoutError):
            wait(list(futures), timeout=1, return_when="FIRST_COMPLETED")
        for future in [future for future in futures if future.done()]:
            with suppress(TimeoutError, asyncio.TimeoutError):  # its worker may have died with the result
                result = future.result(timeout=SECONDS_WITHOUT_WORKERS)
                futures.remove(future)
                yield result
        if client.nthreads():
            staffed = time.monotonic()
        elif futures and time.monotonic() - staffed > SECONDS_WITHOUT_WORKERS:
            raise HogeError(
                f"The Dask scheduler has had no workers for {SECONDS_WITHOUT_WORKERS} seconds. Start some and try "
                "again: with --resume, the runs that have finished are kept."
            )


def on_worker(number: int, holder: str, task: Callable) -> tuple[int, Any]:
    plugin: Any = get_worker().plugins[holder]
    with at_most(1):  # Dask has given this task one thread, and its other threads to other tasks
        return number, task(plugin.graph)
