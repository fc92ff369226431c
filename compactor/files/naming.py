"""The hex digits in a result's name and header."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from compactor.chat import Chat
from compactor.formats import Document, Format, Source, read_chat
from compactor.formats.base import NAME_DIGITS
from compactor.settings import Settings
from compactor.summary.markup import TITLE
from compactor.summary.parse import is_untouched_result

CONTENT_DIGITS = 5
EXTENSIONS = {"json": ".json", "jsonl": ".jsonl", "text": ".md"}
# Room for the suffix under the usual limit of 255 bytes.
LONGEST_STEM = 220
# Before the number of a chat that was picked out of many.
PICKED_MARK = "_chat"


def content_digest(data: bytes | Source) -> str:
    digest = hashlib.sha256()
    for block in [data] if isinstance(data, bytes) else data.blocks():
        digest.update(block)
    return digest.hexdigest()


@dataclass(frozen=True)
class Fingerprint:
    content: str
    settings: str

    @classmethod
    def of(cls, digest: str, settings: Settings, picked: int | None = None) -> "Fingerprint":
        return cls(digest, content_digest(f"{settings.signature()}{picked or ''}".encode()))

    @property
    def stamp(self) -> str:
        """For the header: the first digits tell whether the original has changed, the rest the settings apart."""
        return self.content[:CONTENT_DIGITS] + self.settings[: 8 - CONTENT_DIGITS]

    def keys(self) -> Iterator[str]:
        """The hex digits behind the first name to try, and the next, and so on."""
        return (content_digest(f"{self.content}{self.settings}{attempt}".encode()) for attempt in count())


def key_in(folder: Path, key: str) -> str:
    """Results in different folders are named alike, but an app must not take them for one session."""
    return key[:NAME_DIGITS] + content_digest(key.encode() + os.fsencode(os.path.realpath(folder)))[NAME_DIGITS:]


def fresh_key() -> str:
    """For a result that the user names. Its ids must differ from those of a result that an app already has."""
    return os.urandom(32).hex()


def result_path(
    folder: Path, source: Path | None, format: Format, extension: str, key: str, picked: int | None
) -> Path:
    """The file that has this key's name already, or else the name for a new one."""
    if (pattern := format.name_pattern(key)) and (found := next(folder.glob(pattern), None)):
        return found
    stem = os.fsencode(source.stem if source else "chat")
    short = os.fsdecode(stem) if len(stem) <= LONGEST_STEM else stem[:LONGEST_STEM].decode(errors="ignore")
    short += f"{PICKED_MARK}{picked}" if picked else ""
    return folder / (format.listed_name(folder, key) or format.file_name(short, extension, key))


def holds_untouched_results(source: Source, document: Document) -> bool:
    """Whether any of the file's chats is a result of ours that nobody has chatted on in."""
    return source.holds(TITLE) and any(map(is_untouched_result, chats_in(document)))


def chats_in(document: Document) -> Iterator[Chat]:
    return (read_chat(document.format, record) for record in document.records if document.format.recognises(record))


def shown_source(source: Path | None, folder: Path | None, *, for_agent: bool) -> str | None:
    """The source's path as the header gives it: relative to the new file, or from the home folder for an agent."""
    if source is None:
        return None
    full = Path(os.path.realpath(source.parent), source.name)
    try:
        if for_agent:
            shown = Path("~", full.relative_to(Path.home().resolve()))
        else:
            shown = Path(os.path.relpath(full, os.path.realpath(folder or ".")))
    except (ValueError, RuntimeError):
        shown = full
    return "".join(char if char.isprintable() else "?" for char in shown.as_posix())
