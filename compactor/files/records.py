"""Compact the chats of one document into the records of another."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from compactor.chat import Chat, RemovedKind
from compactor.errors import CompactError, EngineError, describe
from compactor.files.stored import StoredChat
from compactor.formats import Format, NewChat, read_chat
from compactor.formats.container import Layout
from compactor.formats.steps import LastSteps, split_steps
from compactor.formats.stream import Raw
from compactor.limits import MAX_CHAT_CHARACTERS, MAX_MESSAGES
from compactor.pipeline import Compaction, Target, Tokens, compact_before, compact_chat
from compactor.settings import Settings
from compactor.summary.budget import KEPT_STEPS_SHARE
from compactor.summary.engine import Summariser, Usage
from compactor.summary.header import Origin

NO_TEXT = "it holds no text from the user or the assistant"


@dataclass(frozen=True)
class RecordJob:
    """All that is needed to compact any one chat of a file."""

    settings: Settings
    summariser: Summariser
    format: Format
    target: Format | None
    origin: Origin
    source: Path | None
    key: str
    is_training_data: bool = False

    def __call__(self, record: Any) -> tuple[Any, Compaction]:
        """The new record, or the old one if the chat is skipped."""
        stored = StoredChat(1, self.format, record, is_forced=bool(self.settings.source_format))
        format = stored.format
        target = self.target or format
        # By name: a spawned worker has its own copy of each.
        converts = target.name != format.name
        chat = stored.read()
        if not chat.messages and any(item.kind != "injected text" for item in chat.removed):
            raise CompactError(NO_TEXT)
        _check_size(chat)
        system = [] if converts and format.system_prompt_is_built_in else chat.system
        pins = tuple(system) if converts and not target.has_system_prompt else ()
        asked = Target(target.summary_role, target.roles_alternate, converts, pins, self.is_training_data)
        steps = None if converts or self.is_training_data else self._last_steps(format, record, chat)
        if steps:
            chat = read_chat(format, steps.head)
            result = compact_before(steps.before, steps.after, chat, self.settings, self.summariser, self.origin, asked)
        else:
            result = compact_chat(chat, self.settings, self.summariser, self.origin, asked)
        if result.messages:
            new = NewChat(result.messages, chat, [] if pins else system, self.source, self.key)
            record = target.write(None if converts else steps.head if steps else record, new)
            record = format.with_api_items(record, format.api_items(record) + steps.items) if steps else record
        return record, replace(result, messages=[], summary=None if result.summary is None else "")

    def _last_steps(self, format: Format, record: Any, chat: Chat) -> LastSteps | None:
        limit = self.settings.limit
        return split_steps(format, record, chat, self.settings.keep_steps, limit and int(limit * KEPT_STEPS_SHARE))


def _check_size(chat: Chat) -> None:
    if len(chat.messages) > MAX_MESSAGES:
        raise CompactError(f"it is over the limit of {MAX_MESSAGES:,} messages in one chat")
    if sum(len(message.text) for message in chat.messages) > MAX_CHAT_CHARACTERS:
        raise CompactError(f"it is over the limit of {MAX_CHAT_CHARACTERS:,} characters said in one chat")


# A chat as it goes into the new file, if it does, and what was done to it or why nothing could be.
Encoded = tuple[bytes | None, Compaction | str]


@dataclass(frozen=True)
class Encoder:
    """Turns a chat of the source into bytes of the new file, so that a worker does all the work on it."""

    job: RecordJob
    layout: Layout
    converts: bool

    def only(self, record: Any) -> Encoded:
        record, result = self.job(record)
        return (None if result.skipped else self.layout.encode(record)), result

    def one_of_many(self, raw: Raw) -> Encoded:
        """One that is skipped or fails is carried over as it is."""
        try:
            data, result = self.only(raw.parse())
        except EngineError:
            raise
        except Exception as error:
            return self.carried(raw, describe(error))
        return self.carried(raw, result) if data is None else (data, result)

    def carried(self, raw: Raw, result: Compaction | str) -> Encoded:
        # A chat that was not converted has no place in a file of another format.
        return (None if self.converts else raw.text.encode()), result


@dataclass
class Tally:
    """The totals of a file, which grow as its records are written."""

    chats: int = 0
    changed: int = 0
    summarised: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    removed: Counter[RemovedKind] = field(default_factory=Counter)
    secrets: int = 0
    usage: Usage | None = None
    skipped: str | None = None
    notes: dict[str, None] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def count(self, results: Iterator[Encoded]) -> Iterator[bytes]:
        for data, result in results:
            self.chats += 1
            if isinstance(result, str):
                self.problems.append(f"chat {self.chats}: {result}")
            else:
                self._add(result)
            if data is not None:
                yield data

    def carried_note(self) -> list[str]:
        if not self.changed or not (left := self.chats - self.changed - len(self.problems)):
            return []
        return [
            f"{left:,} of {self.chats:,} chats {'was' if left == 1 else 'were'} carried over with nothing to compact"
        ]

    def _add(self, result: Compaction) -> None:
        self.changed += result.skipped is None
        self.summarised += result.summary is not None or result.usage is not None
        self.skipped = result.skipped or self.skipped
        self.tokens += result.tokens
        self.removed += result.removed
        self.secrets += result.secrets
        self.notes |= dict.fromkeys(result.notes)
        if result.usage:
            self.usage = self.usage + result.usage if self.usage else result.usage
