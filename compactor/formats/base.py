"""What a format provides, and what it is given to write."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from compactor.chat import Chat, Message, Speaker
from compactor.errors import CompactError
from compactor.filtering import ChatBuilder
from compactor.formats.copies import without_copies
from compactor.formats.fields import as_text, dig, whole_characters
from compactor.formats.resume import Resume

# The first digits of a key depend only on the source and the settings, so they find an earlier result.
NAME_DIGITS = 8
ID_KEYS = ("conversation_id", "conversationId", "uuid", "id", "sessionId")


def cannot_load(app: str) -> str:
    return f"{app} cannot load a file; use --to markdown and paste the result into a new chat"


def session_id(key: str) -> str:
    """For an app that wants the same id in a file's name and inside it."""
    return str(uuid.UUID(key[:32], version=4))


@dataclass(frozen=True)
class NewChat:
    """The chat to write. Its messages hold text only, as "user" or "assistant"."""

    messages: list[Message]
    # The filtered source, for its system prompts, project folder and title.
    old: Chat
    # The system prompts that a converted chat must carry.
    system: list[str]
    source: Path | None
    # The hex digits behind the new file's name, for an app that wants the same id in the name and inside.
    key: str


class Format(ABC):
    """One app's files. A record is the JSON of one chat: a document, or the list of a log's lines."""

    name: ClassVar[str]
    # How a chat converted to this format is saved; None if it is no target for `--to`.
    converts_as: ClassVar[Literal["json", "jsonl", "text"] | None] = None
    # Whether several converted chats can share a file.
    holds_many: ClassVar[bool] = False
    summary_role: ClassVar[Speaker] = "user"
    roles_alternate: ClassVar[bool] = False
    has_system_prompt: ClassVar[bool] = True
    # Its messages have a field for the speaker's name.
    has_names: ClassVar[bool] = False
    # The system prompt in its files is the app's own, and does not follow the chat to another app.
    system_prompt_is_built_in: ClassVar[bool] = False
    # An agent works in its project folder, so a path relative to the chat file means nothing to it.
    is_coding_agent: ClassVar[bool] = False
    # Its chats are examples for training, which need a turn of the assistant's.
    is_training_data: ClassVar[bool] = False
    # The app that `--resume` starts. A format that names one has `resume`; any other has its own `next_step`.
    program: ClassVar[str] = ""

    @abstractmethod
    def recognises(self, record: Any) -> bool: ...

    @abstractmethod
    def read(self, record: Any, chat: ChatBuilder) -> None: ...

    def write(self, record: Any, new: NewChat) -> Any:
        """The new record. `record` is the source's, never changed, or None when converting from another format."""
        written = self.compose(record, replace(new, messages=list(map(self._writable, new.messages))))
        keeps_root = isinstance(written, dict) and isinstance(record, dict)
        return without_copies(written, record, new.old) if keeps_root else written

    def _writable(self, message: Message) -> Message:
        label = f"{message.name}: " if message.name and not self.has_names else ""
        text = whole_characters(label + message.text.removeprefix(label))
        return replace(message, text=text, name=None if label else message.name)

    @abstractmethod
    def compose(self, record: Any, new: NewChat) -> Any:
        """The format's own part of `write`."""

    def api_items(self, record: Any) -> list[Any]:
        """The list to which a program appends its calls and their results. An app's own file has none."""
        return []

    def with_api_items(self, record: Any, items: list[Any]) -> Any:
        """The record with these in place of its `api_items`."""
        return record

    def resume(self, path: Path, record: Any) -> Resume:
        """How the app is started on the chat at `path`, whose record is given. This changes nothing."""
        raise CompactError(f"no app can be started on a {self.name} file")

    def next_step(self, path: Path, record: Any) -> str:
        """What to do with the result at `path`, whose first record is given."""
        return self.resume(path, record).as_step()

    def completed(self, record: Any, path: Path | None) -> tuple[Any, list[str]]:
        """A log together with the part of its history that other files hold, and notes on what is missing."""
        return record, []

    def made_from(self, record: Any) -> str | None:
        """The path of the chat that this one was compacted from, if the app records it."""
        return None

    def chat_id(self, record: Any) -> str | None:
        """The id that the app gave the chat, if the record has one at its root."""
        return next(filter(None, (as_text(dig(record, key)) for key in ID_KEYS)), None)

    def file_name(self, stem: str, extension: str, key: str) -> str:
        return f"{stem}_{key[:5]}{extension}"

    def listed_name(self, folder: Path, key: str) -> str | None:
        """The name to use in place of `file_name`, if the app lists this folder's files only under such names."""
        return None

    def name_pattern(self, key: str) -> str | None:
        """A glob for the result, if `file_name` differs from run to run."""
        return None

    def session_files(self, folder: Path) -> Iterable[Path]:
        """The app's saved sessions that may belong to this working folder."""
        return ()

    def is_session_of(self, path: Path, folder: Path) -> bool:
        return True
