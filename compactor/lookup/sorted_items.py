"""A sorted list that may be too long for memory."""

import heapq
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

Sorted = TypeVar("Sorted")

# How many items are sorted in memory, and how many of those are read back at a time.
RUN, BATCH = 30_000, 100


class SortedItems(Generic[Sorted]):
    """Full runs wait in a private, nameless file, which `files` closes."""

    def __init__(self, key: Callable[[Sorted], Any], files: ExitStack) -> None:
        self._key, self._files = key, files
        self._held: list[Sorted] = []
        # Where each batch of each run starts.
        self._runs: list[list[int]] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Sorted]:
        return iter(heapq.merge(*map(self._read, self._runs), sorted(self._held, key=self._key), key=self._key))

    def append(self, item: Sorted) -> None:
        self._held.append(item)
        self._count += 1
        if len(self._held) < RUN:
            return
        self._held.sort(key=self._key)
        self._runs.append([])
        for start in range(0, RUN, BATCH):
            self._runs[-1].append(self._file.tell())
            pickle.dump(self._held[start : start + BATCH], self._file)
        # A worker that is forked later must not inherit unwritten bytes.
        self._file.flush()
        self._held = []

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._files.enter_context(TemporaryFile())

    def _read(self, starts: Iterable[int]) -> Iterator[Sorted]:
        for start in starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
