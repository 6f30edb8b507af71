"""Starts or joins a cluster, and waits for its results, but not for ever."""

import asyncio
import contextlib
import logging
import signal
import tempfile
import time
from collections.abc import Callable
from typing import Any

import cloudpickle
import dask

from .fingerprints import own_modules

STALL_SECONDS = 10


def open_client(scheduler: str | None, workers: int, stack: contextlib.ExitStack) -> Any:
    from distributed import Client, LocalCluster

    if scheduler:
        for module in own_modules():  # the workers may not have the script's own modules
            cloudpickle.register_pickle_by_value(module)
        return stack.enter_context(Client(scheduler))
    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="scratch-"))
    stack.enter_context(dask.config.set({"temporary-directory": scratch}))
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    stack.enter_context(cluster)
    stack.callback(cluster.sync, end_workers, cluster)
    client = stack.enter_context(Client(cluster))
    client.run(ignore_interrupts)
    return client


def ignore_interrupts() -> None:
    """Ctrl-C reaches the workers too, and each would print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


async def end_workers(cluster: Any) -> None:
    """By default, a worker gets seconds to finish a task whose result is no longer wanted."""
    await asyncio.gather(*(nanny.close(timeout=0.5) for nanny in cluster.workers.values()), return_exceptions=True)


def standstill(dask_scheduler: Any) -> list[Any] | None:
    """What the workers hold, if one has paused for lack of memory and none runs a task."""
    workers = dask_scheduler.workers.values()
    if any(worker.executing for worker in workers) or not any(worker.status.name == "paused" for worker in workers):
        return None
    return [(worker.nbytes, worker.memory.spilled) for worker in workers]


def gather(client: Any, values: list[Any], report: Callable[[int], None]) -> list[Any]:
    """Dask resumes a paused worker only when its memory falls. Once nothing moves, it never will."""
    from distributed import wait

    futures = client.compute(values)
    state, since = None, time.monotonic()
    while not all(future.done() for future in futures) and not any(future.status == "error" for future in futures):
        try:
            with client.as_current():
                wait(futures, timeout=1)
        except TimeoutError:
            report(sum(future.done() for future in futures))
            before, state = state, client.run_on_scheduler(standstill)
            if state is None or state != before:
                since = time.monotonic()
            if time.monotonic() - since > STALL_SECONDS:
                raise MemoryError("a worker has paused at its memory limit, and can spill no more to disk") from None
    return list(client.gather(futures))
