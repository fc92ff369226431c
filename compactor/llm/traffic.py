"""One limit on requests for a whole batch: how many at once, when to pause and when to stop."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from compactor.errors import EngineError

Result = TypeVar("Result")

# Waits are this short because on Windows Ctrl-C cannot interrupt one.
POLL_SECONDS = 0.1


class Traffic:
    def __init__(self, most: int) -> None:
        self._most = self._allowed = most
        self._changed = threading.Condition()
        self._jobs: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._workers = self._in_flight = 0
        self._resume_at = 0.0
        self._stop_reason: str | None = None
        self._is_closed = False

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Their results, in order. After a failure, the jobs under way still finish: they are paid for."""
        futures: list[Future[Result]] = [Future() for _ in jobs]
        with self._changed:
            self._jobs.extend(zip(futures, jobs, strict=True))
            for _ in range(min(len(jobs), self._most - self._workers)):
                self._workers += 1
                # Python waits for an executor's threads at exit, so Ctrl-C would hang on a slow reply.
                threading.Thread(target=self._work, daemon=True).start()
        while wait(futures, POLL_SECONDS).not_done:
            if self._is_closed:
                self.check()
        return [future.result() for future in futures]

    def _work(self) -> None:
        while True:
            with self._changed:
                if not self._jobs:
                    self._workers -= 1
                    return
                future, job = self._jobs.popleft()
            try:
                self.check()
                future.set_result(job())
            except BaseException as error:
                if isinstance(error, EngineError):
                    self._stop(str(error))
                future.set_exception(error)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may go."""
        with self._changed:
            while True:
                self.check()
                pause = self._resume_at - time.monotonic()
                if pause <= 0 and self._in_flight < self._allowed:
                    break
                self._changed.wait(pause if pause > 0 else None)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def slow_down(self, seconds: float) -> bool:
        """Pause every request, and send fewer at once afterwards. False if they were paused already."""
        with self._changed:
            now = time.monotonic()
            is_new = now >= self._resume_at
            if is_new:
                self._allowed = max(1, self._allowed // 2)
            self._resume_at = max(self._resume_at, now + seconds)
            return is_new

    def speed_up(self) -> None:
        with self._changed:
            self._allowed = min(self._most, self._allowed + 1)

    def check(self) -> None:
        if self._stop_reason:
            raise EngineError(self._stop_reason)

    def close(self) -> None:
        self._stop("the run was stopped")
        self._is_closed = True

    def _stop(self, reason: str) -> None:
        with self._changed:
            self._stop_reason = self._stop_reason or reason
            self._changed.notify_all()
