"""An open file of chats, which is read a chat at a time."""

import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile

from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.files.naming import CONTENT_DIGITS, PICKED_MARK, content_digest
from compactor.files.rewrite import PARALLEL_BYTES
from compactor.files.stored import StoredChat, stored_chats
from compactor.formats import Document, Format, Source, load
from compactor.formats.document import ZIP_MARK
from compactor.summary.header import Header, Origin
from compactor.summary.markup import IDENTITY_OPEN, TITLE
from compactor.summary.parse import parse_summary

_RESULT_STEM = re.compile(rf"(.+?)({PICKED_MARK}\d+)?_[0-9a-f]{{5}}")


@dataclass
class ChatFile:
    # None for a pipe.
    path: Path | None
    source: Source
    document: Document
    # What a reader cannot place is no fault: the user named the format, or the file was compacted as it is.
    is_trusted: bool = False

    @classmethod
    def of(cls, path: Path | None, source: Source, forced: Format | None = None) -> "ChatFile":
        return cls(path, source, load(source, forced), forced is not None)

    @cached_property
    def digest(self) -> str:
        return content_digest(self.source)

    @cached_property
    def count(self) -> int:
        return self.document.count()

    @cached_property
    def has_several(self) -> bool:
        return self.holds_at_least(2)

    def holds_at_least(self, count: int) -> bool:
        """Reads no further than that many chats."""
        return self.document.count(count) == count

    @property
    def is_large(self) -> bool:
        """Whether its chats are worth spreading over the cores."""
        return self.document.many and self.document.size > PARALLEL_BYTES

    @property
    def made_from(self) -> str | None:
        """The original's path, where the format itself has a place for it."""
        return None if self.document.many else self.document.format.made_from(self.document.records[0])

    @property
    def source_stems(self) -> tuple[str, ...]:
        """What the original would be called, going by this file's name."""
        found = _RESULT_STEM.fullmatch(self.path.stem) if self.path else None
        return (found[1], found[1] + (found[2] or "")) if found else ()

    def bears(self, origin: Origin) -> bool:
        return self.digest.startswith(origin.stamp[:CONTENT_DIGITS])

    def chats(self) -> Iterator[StoredChat]:
        return stored_chats(self.document, is_forced=self.is_trusted)

    def at(self, numbers: list[int]) -> Iterator[StoredChat]:
        """These chats in this order, in one pass over the file."""
        wanted, last = set(numbers), max(numbers, default=0)
        found = (stored for _, stored in zip(range(last), self.chats(), strict=False) if stored.number in wanted)
        if all(before < after for before, after in pairwise(numbers)):
            yield from found
            return
        with TemporaryFile() as file:
            starts = {}
            for stored in found:
                starts[stored.number] = file.tell()
                pickle.dump(stored, file)
            for number in numbers:
                file.seek(starts[number])
                yield pickle.load(file)

    def headers(self, numbers: list[int] | None, *, in_depth: bool) -> dict[int, Header]:
        """The header of each of these chats, or of all, that opens with a summary of ours.

        In depth, that may be a summary which the app's own has since replaced.
        """
        is_export = numbers is None and self.has_several
        is_packed = self.source.read(0, len(ZIP_MARK)) == ZIP_MARK
        # A look through the bytes pays only where every chat would be read otherwise.
        is_few = numbers is not None and len(numbers) == 1 and self.document.many
        if is_export if is_packed else not (is_few or self.source.holds(TITLE)):
            return {}
        headers = {}
        for stored in self.chats() if numbers is None else self.at(numbers):
            chat = read_leniently(stored) if not self.document.many or TITLE in stored.content.text else Chat()
            messages = (in_depth and chat.superseded) or chat.messages
            opening = messages[0].text if messages else ""
            # A result that was pasted into one chat does not make the whole export a result.
            if (summary := parse_summary(opening)) and (not is_export or opening.startswith((IDENTITY_OPEN, TITLE))):
                headers[stored.number] = summary.header
        return headers


def read_leniently(stored: StoredChat) -> Chat:
    """For a first look. A fault is named when the chat is read in earnest."""
    with suppress(CompactError):
        return replace(stored, is_forced=True).read()
    return Chat()
