"""Find the file that a result was made from. What a result says about that is untrusted text."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.files.inputs import CHAT_EXTENSIONS
from compactor.files.naming import CONTENT_DIGITS, content_digest
from compactor.formats import Document, detect, load, read_chat
from compactor.summary.header import Origin

_RESULT_STEM = re.compile(r"(.+)_[0-9a-f]{5}")


@dataclass(frozen=True)
class ChatFile:
    # None for standard input.
    path: Path | None
    digest: str
    # One for each record, so that a chat has the same place in a result and in its original.
    chats: list[Chat]
    # The original's path, where the format itself has a place for it.
    made_from: str | None

    @classmethod
    def of(cls, path: Path | None, data: bytes) -> "ChatFile":
        document = load(data)
        chats = [_chat(document, record) for record in document.records]
        made_from = None if document.many else document.format.made_from(document.records[0])
        return cls(path, content_digest(data), chats, made_from)

    def is_named_after(self, source: str | None) -> bool:
        stem = _RESULT_STEM.fullmatch(self.path.stem) if self.path else None
        return bool(stem and source and stem[1] == Path(source).stem)

    def bears(self, origin: Origin) -> bool:
        return self.digest.startswith(origin.stamp[:CONTENT_DIGITS])


def _chat(document: Document, record: object) -> Chat:
    if not document.many:
        return read_chat(document.format, record)
    with suppress(CompactError):
        if format := document.format if document.format.recognises(record) else detect(record):
            return read_chat(format, record)
    return Chat()


def locate(result: ChatFile, origin: Origin | None, seen: set[Path]) -> ChatFile | None:
    """The file with the stamp's content, wherever it is; failing that, a chat in the place that the result names."""
    folder = Path(os.path.realpath(result.path)).parent if result.path else Path.cwd()
    neighbours = _files_in(folder)
    named = dict.fromkeys(_named_paths(result, origin, folder, neighbours))
    changed = None
    for path in named:
        if (data := _read(path, seen)) and (found := _as_chats(path, data)):
            if origin is None or found.bears(origin):
                return found
            changed = changed or found
    if origin is None:
        return None
    others = [path for path in dict.fromkeys([*neighbours, *_files_in(Path.cwd())]) if path not in named]
    others.sort(key=lambda path: not result.is_named_after(path.name))
    return _by_content(others, origin, seen) or changed


def _by_content(paths: list[Path], origin: Origin, seen: set[Path]) -> ChatFile | None:
    """An original that was renamed, or came through a pipe, is known by its stamp alone."""
    for path in paths:
        data = _read(path, seen) if path.suffix.lower() in CHAT_EXTENSIONS else None
        if data and content_digest(data).startswith(origin.stamp[:CONTENT_DIGITS]):
            return _as_chats(path, data)
    return None


def _named_paths(result: ChatFile, origin: Origin | None, folder: Path, neighbours: list[Path]) -> Iterator[Path]:
    stated = [text for text in (origin and origin.source, result.made_from) if text]
    for text in stated:
        # Windows would sign in to the host of a network path just to look at it.
        if not text.replace("\\", "/").startswith("//"):
            yield Path.home() / text[2:] if text.startswith("~/") else folder / text
    if not stated and result.path and (stem := _RESULT_STEM.fullmatch(result.path.stem)):
        suffixes = (result.path.suffix.lower(), *CHAT_EXTENSIONS)
        yield from (path for path in neighbours if path.stem == stem[1] and path.suffix.lower() in suffixes)


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _read(path: Path, seen: set[Path]) -> bytes | None:
    """Only a regular file with a size: a pipe, a device or a kernel file may never end."""
    with suppress(OSError, ValueError, RuntimeError, MemoryError):
        if path.is_file() and path.stat().st_size and path.resolve() not in seen:
            return path.read_bytes()
    return None


def _as_chats(path: Path, data: bytes) -> ChatFile | None:
    with suppress(CompactError):
        return ChatFile.of(path.resolve(), data)
    return None
