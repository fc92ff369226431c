"""Worker processes that may die, and that never outlive their parent.

Each has a pipe of its own. The standard pools share one, so they cannot tell which item a dead worker held, and
hang if it died while answering.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from compactor.startup import prepare_process

# Seconds that a worker gets to remove its temporary file.
GRACE = 2


@dataclass
class _Chunk:
    items: list[Any]
    weight: float
    results: list[Any] | None = None


def in_processes(
    work: Callable[[Any], Any],
    chunks: Iterator[tuple[list[Any], float]],
    jobs: int,
    ahead: float,
    lost: Callable[[Any], Any],
) -> Iterator[Any]:
    workers = [_Worker(work, lost) for _ in range(jobs)]
    started: deque[_Chunk] = deque()
    try:
        while True:
            for worker in workers:
                has_room = len(started) < jobs or sum(chunk.weight for chunk in started) < ahead
                if not worker.chunk and has_room and (following := next(chunks, None)):
                    started.append(_Chunk(*following))
                    worker.give(started[-1])
            if not started:
                return
            if started[0].results is not None:
                yield from started.popleft().results or ()
                continue
            busy = {worker.pipe: worker for worker in workers if worker.chunk}
            for pipe in wait(list(busy)):
                busy[pipe].collect()
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """Its process starts with the first chunk."""

    def __init__(self, work: Callable[[Any], Any], lost: Callable[[Any], Any]) -> None:
        self._work, self._lost = work, lost
        self._process: Any = None
        self.pipe: Any = None
        self.chunk: _Chunk | None = None

    def give(self, chunk: _Chunk) -> None:
        self.chunk = chunk
        self._send(chunk.items)

    def collect(self) -> None:
        """If the process has died, each of its items gets a second try alone."""
        if chunk := self.chunk:
            chunk.results = self._receive() or list(map(self._alone, chunk.items))
            self.chunk = None

    def stop(self) -> None:
        if process := self._process:
            if self.chunk:
                process.terminate()
                process.join(GRACE)
            process.kill()
            process.join()
            self.pipe.close()
            self._process = None

    def _alone(self, item: Any) -> Any:
        self._send([item])
        return (self._receive() or [self._lost(item)])[0]

    def _send(self, items: list[Any]) -> None:
        if not self._process:
            # A fork would copy the locks that other threads hold.
            context: Any = multiprocessing.get_context("spawn" if threading.active_count() > 1 else None)
            self.pipe, far_end = context.Pipe()
            process = context.Process(target=_serve, args=(self._work, far_end), daemon=True)
            with far_end:
                process.start()
            self._process = process
        # If it is dead, receiving finds that out.
        with suppress(OSError):
            self.pipe.send(items)

    def _receive(self) -> list[Any]:
        try:
            return list(self.pipe.recv())
        except (EOFError, OSError):
            self.stop()
            return []


def _serve(work: Callable[[Any], Any], pipe: "Connection") -> None:
    # Ctrl-C is left to the parent, which stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    prepare_process()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Whatever goes wrong, the parent sees a dead worker and reports it in one line.
    with suppress(Exception):
        while True:
            pipe.send(list(map(work, pipe.recv())))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        threading.Event().wait(GRACE)
        os._exit(1)
