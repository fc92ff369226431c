"""The bytes of an input, which can be read again and again without being held in memory."""

import codecs
import io
import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from compactor.errors import CompactError, os_cause
from compactor.limits import MAX_PIPED_BYTES, in_words

BLOCK = 1 << 22
HELD_IN_MEMORY = 1 << 25


@dataclass(frozen=True)
class Source:
    file: IO[bytes]
    # Fixed on opening, so that every pass over a growing log sees the same bytes.
    size: int
    path: Path | None = None

    def blocks(self) -> Iterator[bytes]:
        for start in range(0, self.size, BLOCK):
            yield self.read(start, BLOCK)

    def texts(self) -> Iterator[str]:
        """Telling a file's format takes several passes, so one that is a single block is decoded only once."""
        return iter(self._whole_text) if self.size <= BLOCK else decode(self.blocks())

    @cached_property
    def _whole_text(self) -> list[str]:
        return list(decode(self.blocks()))

    def read(self, start: int, most: int) -> bytes:
        self.file.seek(start)
        length = min(most, self.size - start)
        if len(block := self.file.read(length)) < length:
            raise CompactError("it shrank while it was being read; run this again")
        return block

    def holds(self, *marks: str) -> bool:
        """Whether its text holds any of these short strings."""
        tail = ""
        for text in decode(self.blocks(), errors="replace"):
            text = tail + text
            if any(mark in text for mark in marks):
                return True
            tail = text[-100:]
        return False


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            yield Source(file, status.st_size, path)
        else:
            with spooled(blocks_in(file)) as source:
                yield source


@contextmanager
def spooled(blocks: Iterable[bytes]) -> Iterator[Source]:
    """What comes only once, kept in memory while it is small and then in a private file with no name."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(HELD_IN_MEMORY, buffering=0) as file:
        for block in blocks:
            try:
                write_all(file, block)
            except OSError as error:
                raise CompactError(f"cannot write to the temporary folder: {os_cause(error)}") from error
            if file.tell() > MAX_PIPED_BYTES:
                raise CompactError(f"it is over the limit of {in_words(MAX_PIPED_BYTES)} for a pipe; use a file")
        yield Source(file, file.tell())


def write_all(file: IO[bytes], block: bytes) -> None:
    """An unbuffered file, as standard output may be, can take part of a block without a word."""
    while block:
        block = block[file.write(block) :]


def blocks_in(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK), b"")


def decode(blocks: Iterable[bytes], errors: str = "strict") -> Iterator[str]:
    """Text with \\n for every line end. A log that is cut off inside a character reads as a torn last line."""
    decoder = None
    try:
        for block in blocks:
            decoder = decoder or io.IncrementalNewlineDecoder(
                codecs.getincrementaldecoder(json.detect_encoding(block))(errors), translate=True
            )
            yield decoder.decode(block)
    except UnicodeError as error:
        raise CompactError("not UTF-8 or UTF-16 text; save it as UTF-8") from error
