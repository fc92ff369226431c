"""Follow a result back through every compaction, and put its chats together again."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from compactor.chat import Chat, Message, RemovedKind
from compactor.errors import CompactError
from compactor.lookup.locate import ChatFile, locate
from compactor.summary.header import Header, Origin
from compactor.summary.history import History
from compactor.summary.parse import parse_summary
from compactor.text.words import words

# Thinking, injected text and abandoned branches are never shown.
SHOWN: tuple[RemovedKind, ...] = ("tool result", "tool input", "attachment")


@dataclass
class WholeChat:
    """One chat of a result, with all that was said in it before each compaction."""

    # Its place in a file of many chats, from 1.
    place: int | None
    # The text of the result.
    kept: str
    # The last message that the result stands for. The original may have gone on since.
    total: int | None
    messages: list[Message] = field(default_factory=list)
    # What the filter took out, with the number of the message that it belongs to.
    filtered: list[tuple[int, RemovedKind, str]] = field(default_factory=list)


@dataclass
class Recalled:
    chats: list[WholeChat]
    # From the result's own source back to the first original.
    originals: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why the chain stops short of the first original.
    broken: str | None = None


def recall(path: Path | None, data: bytes, original: Path | None = None) -> Recalled:
    """`original` is the user's word for where the result's source is."""
    current = ChatFile.of(path, data)
    headers = list(map(_header, current.chats))
    many = len(headers) > 1
    followed = [
        (place, WholeChat(place + 1 if many else None, _text(chat), header.total if header else None))
        for place, (chat, header) in enumerate(zip(current.chats, headers, strict=True))
    ]
    recalled = Recalled([whole for _, whole in followed])
    seen = {path.resolve()} if path else set()
    while followed:
        origin = _own_origin(current, headers)
        source = _named(original) if original else locate(current, origin, seen)
        if origin is None and not (source and (original or _starts_alike(current, source))):
            raise CompactError("not a result of compact; give the compacted file, not the original")
        if source is None or source.path is None:
            recalled.broken = _gone(current, origin.source if origin else None, is_first=not recalled.originals)
            if not recalled.originals:
                raise CompactError(recalled.broken)
            # With the first original gone, a later summary of it is all there is.
            for place, whole in followed:
                whole.messages[:0] = History.of(current.chats[place]).entries
            break
        has_changed = origin is not None and not source.bears(origin)
        if has_changed:
            recalled.warnings.append(f"{shown(source.path)} has changed since it was compacted; numbers may differ")
        recalled.originals.append(shown(source.path))
        seen.add(source.path)
        places = _places(current, source, has_changed=has_changed)
        followed = [(places[place], whole) for place, whole in followed if place in places]
        for place, whole in followed:
            _add_generation(whole, source.chats[place])
        followed = [(place, whole) for place, whole in followed if _header(source.chats[place])]
        headers = [_header(source.chats[place]) for place, _ in followed]
        current, original = source, None
    return recalled


def shown(path: Path) -> Path:
    return path.relative_to(here) if path.is_relative_to(here := Path(os.path.realpath("."))) else path


def _named(original: Path) -> ChatFile:
    try:
        return ChatFile.of(original.resolve(), original.read_bytes())
    except CompactError as error:
        raise CompactError(f"{original}: {error}") from error


def _own_origin(result: ChatFile, headers: list[Header | None]) -> Origin | None:
    """A chat that was carried over unchanged still names the file before."""
    origins = Counter(header.origin for header in headers if header)
    return max(origins, key=lambda origin: (result.is_named_after(origin.source), origins[origin]), default=None)


def _gone(result: ChatFile, name: str | None, *, is_first: bool) -> str:
    what = f"original, {name}, is gone or is not a chat" if name else "original is gone or is not beside it"
    if is_first or result.path is None:
        return f"its {what}; if it has moved, add --original FILE"
    return f"only part of the chat was read: {shown(result.path)} is a result too, and its {what}"


def _header(chat: Chat) -> Header | None:
    summary = parse_summary(chat.messages[0].text) if chat.messages else None
    return summary.header if summary else None


def _text(chat: Chat) -> str:
    return "\n".join(message.with_calls() for message in chat.messages)


def _starts_alike(result: ChatFile, source: ChatFile) -> bool:
    """A result of `--strip-only` has no stamp, but holds its original's messages whole."""
    opening = next((chat.messages[:3] for chat in source.chats if chat.messages), [])
    text = next((_text(chat) for chat in result.chats if chat.messages), "")
    return bool(opening) and all(message.text in text for message in opening)


def _places(result: ChatFile, source: ChatFile, *, has_changed: bool) -> dict[int, int]:
    """Where each chat of the result is in the source."""
    if len(result.chats) == len(source.chats) and (not has_changed or len(source.chats) == 1):
        return {place: place for place in range(len(source.chats))}
    # A newer export has other chats in another order, so each is known by the words that only it uses.
    owners: dict[str, int | None] = {}
    for place, chat in enumerate(source.chats):
        for word in set(words(_text(chat))):
            owners[word] = None if word in owners else place
    places = {}
    for place, chat in enumerate(result.chats):
        votes = Counter(owner for word in set(words(_text(chat))) if (owner := owners.get(word)) is not None)
        if votes or place < len(source.chats):
            places[place] = votes.most_common(1)[0][0] if votes else place
    return places


def _add_generation(whole: WholeChat, chat: Chat) -> None:
    history = History.of(chat)
    # The turns that followed the next summary are copies of these, without their calls.
    known = {(message.number, message.text) for message in history.messages}
    whole.messages = history.messages + [m for m in whole.messages if (m.number, m.text) not in known]
    skipped = len(chat.messages) - len(history.messages)
    whole.filtered[:0] = [
        (history.messages[max(0, item.position - 1 - skipped)].number, item.kind, item.text)
        for item in chat.removed
        if item.kind in SHOWN and item.text and history.messages
    ]
