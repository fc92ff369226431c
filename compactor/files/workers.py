"""Map a function over items on several cores, in order."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGEST_CHUNK = 32


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(work: Callable[[Item], Result], items: Sequence[Item], jobs: int, *, threads: bool) -> Iterator[Result]:
    """Threads suit work that waits on a model and shares its rate limit; processes suit the rest."""
    jobs = min(jobs, len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

    pool: Executor = (
        ThreadPoolExecutor(jobs) if threads else ProcessPoolExecutor(jobs, initializer=_leave_ctrl_c_to_parent)
    )
    try:
        yield from pool.map(work, items, chunksize=max(1, min(LARGEST_CHUNK, len(items) // (jobs * 16))))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
