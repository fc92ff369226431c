"""Follow a file back through every compaction, and give its chats whole, one at a time."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.files.stored import StoredChat
from compactor.formats import open_source
from compactor.lookup.chat_file import ChatFile, read_leniently
from compactor.lookup.locate import locate
from compactor.lookup.pairing import pair_chats, starts_alike
from compactor.lookup.query import Query
from compactor.lookup.whole_chat import WholeChat, text_of
from compactor.summary.header import Header, Origin
from compactor.summary.parse import is_untouched_result

NOT_A_RESULT = "not a result of compact; give the compacted file, not the original"


@dataclass
class Chain:
    """A file and the originals behind it.

    A search reads all of them, also behind an app's own summary. With no query, for `--lost`, the file must be a
    result, and only what it was made from is read.
    """

    file: ChatFile
    picked: StoredChat | None
    query: Query | None
    # Each original, newest first, and where in it each chat of the file is.
    links: list[tuple[ChatFile, dict[int, int]]] = field(default_factory=list)
    # From the file's own source back to the first original.
    originals: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why something could not be read: an original that is gone, or one chat of many.
    gaps: list[str] = field(default_factory=list)
    _headers: dict[int, Header] = field(default_factory=dict)

    def follow(self, original: Path | None, files: ExitStack) -> None:
        """`original` is the user's word for where the file's source is. `files` keeps the originals open."""
        current, in_depth = self.file, self.query is not None
        numbers = [self.picked.number] if self.picked else None
        self.warnings += current.document.warnings
        self._headers = headers = current.headers(numbers, in_depth=in_depth)
        seen = {current.path.resolve()} if current.path else set()
        places: dict[int, int] = {}
        while headers or not self.links:
            origin = _own_origin(current, headers)
            source = _named(original, files) if original else locate(current, origin, seen, files)
            if source is None or source.path is None:
                return self._stop(current, origin, None)
            places = places or {number: number for number in numbers or range(1, current.count + 1)}
            pairs = pair_chats(current, sorted(set(places.values())), headers, source, origin)
            if not pairs or not (origin or original or starts_alike(current, source, pairs)):
                return self._stop(current, origin, source.path)
            if origin and not source.bears(origin):
                self.warnings.append(f"{shown(source.path)} has changed since it was compacted; numbers may differ")
            source.is_trusted = self.file.is_trusted or (source.bears(origin) if origin else not original)
            places = {first: pairs[place] for first, place in places.items() if place in pairs}
            self.links.append((source, places))
            self.originals.append(shown(source.path))
            seen.add(source.path)
            is_all = not source.has_several or (len(pairs) > 1 and len(pairs) == source.count)
            headers = source.headers(None if is_all else sorted(set(pairs.values())), in_depth=in_depth)
            places = {first: place for first, place in places.items() if place in headers}
            current, original = source, None
        return None

    def _stop(self, current: ChatFile, origin: Origin | None, source: Path | None) -> None:
        if origin is None:
            if self.query is None:
                raise CompactError(NOT_A_RESULT)
            return
        what = f"original, {origin.source}, is gone or is not a chat"
        if source or not origin.source:
            what = f"chat is not in {shown(source)}" if source else "original is gone or is not beside it"
        if self.links and current.path:
            self.gaps.append(f"only part of the chat was read: {shown(current.path)} is a result too, and its {what}")
        elif self.query and any(map(_has_gone_on, self._own())):
            self.gaps.append(f"only part of the chat was read: its {what}; if it has moved, add --original FILE")
        else:
            raise CompactError(f"its {what}; if it has moved, add --original FILE")

    def _own(self) -> Iterable[StoredChat]:
        return [self.picked] if self.picked else self.file.chats()

    def chats(self) -> Iterator[WholeChat]:
        """With a query, only those that may hold its words."""
        older = [(places, source.at(list(places.values()))) for source, places in self.links]
        marks = self.query.stems if self.query else []
        for own in self._own():
            generations = [own, *(next(found) for places, found in older if own.number in places)]
            if marks and not any(stored.may_hold(marks) for stored in generations):
                continue
            try:
                yield self._whole(own.number, [stored.read(in_depth=bool(self.query)) for stored in generations])
            except CompactError as error:
                if self.picked or not self.file.has_several:
                    raise
                self.gaps.append(f"chat {own.number}: {error}")

    def _whole(self, number: int, generations: list[Chat]) -> WholeChat:
        own, *older = generations
        header = self._headers.get(number)
        is_short = older or own.superseded or not self.query
        place = number if self.file.has_several else None
        whole = WholeChat(place, text_of(own) if is_short else "", header.total if header else None, own.title)
        for chat in reversed(generations if self.query else older or generations):
            if self.query:
                whole.add_superseded(chat)
            whole.add(chat)
        return whole


def shown(path: Path) -> Path:
    return path.relative_to(here) if path.is_relative_to(here := Path(os.path.realpath("."))) else path


def _named(original: Path, files: ExitStack) -> ChatFile:
    try:
        return ChatFile.of(original.resolve(), files.enter_context(open_source(original)))
    except CompactError as error:
        raise CompactError(f"{original}: {error}") from error


def _own_origin(result: ChatFile, headers: dict[int, Header]) -> Origin | None:
    """A chat that was carried over unchanged still names the file before."""
    origins = Counter(header.origin for header in headers.values())
    stems = result.source_stems
    return max(origins, key=lambda origin: (Path(origin.source or "").stem in stems, origins[origin]), default=None)


def _has_gone_on(stored: StoredChat) -> bool:
    chat = read_leniently(stored)
    return bool(chat.superseded) or is_untouched_result(chat) is False
