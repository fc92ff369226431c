"""Map a function over a stream of items on several cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# How many chunks' worth of items may be read ahead of the oldest unfinished one.
AHEAD = 64
WORKER_DIED = "its worker process died twice, perhaps for lack of memory"


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int,
    *,
    threads: bool,
    weigh: Callable[[Item], float],
    lost: Callable[[Item], Result],
) -> Iterator[Result]:
    """Threads suit work that waits on a model and shares its rate limit; processes suit the rest.

    A process is sent items in chunks that weigh about 1. `lost` gives the result of an item that kills its process.
    """
    if jobs <= 1:
        yield from map(work, items)
    elif threads:
        yield from _in_threads(work, items, jobs)
    else:
        from compactor.files.processes import in_processes

        yield from in_processes(work, _chunks(items, weigh), jobs, max(AHEAD, 4 * jobs), lost)


def _chunks(items: Iterable[Item], weigh: Callable[[Item], float]) -> Iterator[tuple[list[Item], float]]:
    chunk, weight = [], 0.0
    for item in items:
        chunk.append(item)
        if (weight := weight + weigh(item)) >= 1:
            yield chunk, weight
            chunk, weight = [], 0.0
    if chunk:
        yield chunk, weight


def _in_threads(work: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(jobs)
    started: deque[Future[Result]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > AHEAD + jobs:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        # Ctrl-C must not wait for a model's reply.
        pool.shutdown(wait=False, cancel_futures=True)
