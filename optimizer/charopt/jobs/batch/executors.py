"""Where tasks run: on this machine, or on the workers of a Dask scheduler."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from charopt.errors import RequestError
from charopt.jobs.batch.processes import Processes, run_on_cluster
from charopt.jobs.batch.task import Outcome, Task

CONNECT_SECONDS = 10.0


@dataclass(frozen=True)
class Workers:
    executor: Executor
    run: Callable[[Task], Outcome]
    """What to submit."""
    count: Callable[[], int]
    """How many tasks can run at this moment. Raises `ConnectionError` once the scheduler is gone."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local(count: int) -> Iterator[Workers]:
    processes = Processes()
    with ThreadPoolExecutor(count) as executor, closing(processes):
        yield Workers(executor, processes.run, lambda: count)


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Leaving cancels the tasks that have not begun."""
    try:
        import distributed
    except ImportError:
        raise RequestError("--scheduler needs Dask. Install charopt with its extra: charopt[cluster].") from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        cure = "Start one with `dask scheduler`, and give the address that it prints, such as tcp://127.0.0.1:8786."
        raise RequestError(f"{address}: no Dask scheduler answers there ({error}). {cure}") from None

    def count() -> int:
        with suppress(OSError, RuntimeError):
            if client.status == "running":
                return int(sum(client.nthreads(callback_timeout=CONNECT_SECONDS).values()))
        raise ConnectionError(f"The scheduler at {address} no longer answers.")

    try:
        yield Workers(client.get_executor(pure=False), run_on_cluster, count)
    finally:
        # Dask logs a traceback when it is closed while looking for a lost scheduler.
        with distributed.utils.silence_logging_cmgr(logging.CRITICAL):
            client.close()
