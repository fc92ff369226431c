"""The hex digits in a result's name and header, and telling our result from anyone else's file."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, zip_longest
from pathlib import Path

from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.formats import Document, Format, Source, load, open_source, read_chat
from compactor.settings import Settings
from compactor.summary.header import stamp_marks
from compactor.summary.markup import TITLE
from compactor.summary.parse import is_untouched_result

CONTENT_DIGITS = 5
EXTENSIONS = {"json": ".json", "jsonl": ".jsonl", "text": ".md"}
# Room for the suffix under the usual limit of 255 bytes.
LONGEST_STEM = 220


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
    def of(cls, digest: str, settings: Settings) -> "Fingerprint":
        return cls(digest, content_digest(settings.signature().encode()))

    @property
    def stamp(self) -> str:
        """For the header: the first digits tell whether the original has changed, the rest the settings apart."""
        return self.content[:CONTENT_DIGITS] + self.settings[: 8 - CONTENT_DIGITS]

    def keys(self) -> Iterator[str]:
        """The hex digits behind the first name to try, and the next, and so on."""
        return (content_digest(f"{self.content}{self.settings}{attempt}".encode()) for attempt in count())


def result_path(folder: Path, source: Path | None, format: Format, extension: str, key: str) -> Path:
    """The file that has this key's name already, or else the name for a new one."""
    if (pattern := format.name_pattern(key)) and (found := next(folder.glob(pattern), None)):
        return found
    stem = os.fsencode(source.stem if source else "chat")
    short = os.fsdecode(stem) if len(stem) <= LONGEST_STEM else stem[:LONGEST_STEM].decode(errors="ignore")
    return folder / format.file_name(short, extension, key)


def bears_stamp(path: Path, stamp: str) -> bool:
    """Whether the file holds a summary of this source under these settings, whatever was said in it since."""
    if not path.is_file():
        return False
    with open_source(path) as source:
        return source.holds(*stamp_marks(stamp))


def starts_alike(path: Path, new: Source) -> bool:
    """Whether the file opens with the new result's messages. This tells a result that has no summary to stamp."""
    with open_source(path) as old:
        if old.size == new.size and content_digest(old) == content_digest(new):
            return True
        try:
            return all(
                before is not None and after is not None and before[: len(after)] == after
                for before, after in zip_longest(_texts(old), _texts(new))
            )
        except CompactError:
            return False


def holds_untouched_results(source: Source, document: Document) -> bool:
    """Whether the file is a result of ours that nobody has chatted on in."""
    verdicts = set(map(is_untouched_result, _chats(document))) if source.holds(TITLE) else set()
    return True in verdicts and False not in verdicts


def _texts(source: Source) -> Iterator[list[str]]:
    return ([message.with_calls() for message in chat.messages] for chat in _chats(load(source)))


def _chats(document: Document) -> Iterator[Chat]:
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
