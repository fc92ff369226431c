"""Map a function over items on several cores, in order."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.synchronize import Event

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGEST_CHUNK = 32

# Set only in a worker process.
_stop: "Event | None" = None


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(work: Callable[[Item], Result], items: Sequence[Item], jobs: int, *, threads: bool) -> Iterator[Result]:
    """Threads suit work that waits on a model and shares its rate limit; processes suit the rest."""
    jobs = min(jobs, len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

    stop = None if threads else multiprocessing.Event()
    pool: Executor = (
        ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(stop,)) if stop else ThreadPoolExecutor(jobs)
    )
    chunk = max(1, min(LARGEST_CHUNK, len(items) // (jobs * 16)))
    try:
        yield from pool.map(partial(_unless_stopped, work), items, chunksize=chunk)
    finally:
        if stop:
            stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker(stop: "Event") -> None:
    """Ctrl-C is left to the parent, which sets `stop`."""
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _unless_stopped(work: Callable[[Item], Result], item: Item) -> Result:
    # Chunks that a worker has been handed cannot be cancelled, and could take minutes.
    if _stop and _stop.is_set():
        raise InterruptedError
    return work(item)
