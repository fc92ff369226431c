"""A live session's file, and the whole history in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compactor.chat import Call, Chat, Speaker
from compactor.errors import CompactError, describe
from compactor.filtering import ChatBuilder
from compactor.formats import Format, find_format, open_source
from compactor.formats.fields import as_text, dicts
from compactor.formats.log_lines import read_lines, whole_records
from compactor.formats.source import decode
from compactor.formats.stream import Raw
from compactor.hosts.host import Event
from compactor.limits import MAX_CHAT_BYTES, in_words

# It keeps its turn open, and is listed nowhere.
_UNKNOWN = Call("tool", "", effect="thinks")


@dataclass(frozen=True)
class SavedSession:
    path: Path
    format: Format
    lines: list[dict[str, Any]]

    @classmethod
    def named_in(cls, event: Event, format_name: str) -> "SavedSession":
        if not (name := as_text(event.get("transcript_path"))):
            raise CompactError("the event names no session file")
        path, format = Path(name).absolute(), find_format(format_name)
        try:
            with open_source(path) as source:
                if source.size > MAX_CHAT_BYTES:
                    raise CompactError(f"it is over the limit of {in_words(MAX_CHAT_BYTES)}")
                # Not `load`, which reads the start three times to tell what kind of file this is.
                lines, _ = whole_records(map(Raw.parse, read_lines(decode(source.blocks()), MAX_CHAT_BYTES)))
            if not lines:
                raise CompactError("the file is empty")
            return cls(path, format, dicts(format.completed(lines, path)[0]))
        except (OSError, CompactError) as error:
            raise CompactError(f"{path}: {describe(error)}") from error

    def whole_chat(self) -> tuple[Chat, int]:
        """As if the app had never compacted it, and how many of its messages came after the last summary."""
        builder = _Unbroken()
        self.format.read(self.lines, builder)
        if not (messages := builder.chat.messages):
            raise CompactError(f"{self.path}: it holds no messages")
        messages[-1].calls = [_UNKNOWN if _is_pending_look(call) else call for call in messages[-1].calls]
        return builder.chat, len(messages) - builder.summarised


def _is_pending_look(call: Call) -> bool:
    """Apps compact between steps, so the last result may just not be saved yet. A change is shown all the same."""
    return call.stopped == "unfinished" and not call.output and call.effect != "changes"


class _Unbroken(ChatBuilder):
    summarised = 0

    @contextmanager
    def superseded(self) -> Iterator[ChatBuilder]:
        yield self

    def say(self, role: Speaker, text: object, *, joiner: str = "\n\n") -> None:
        """A summary counts only if it is all that the file has of what came before it."""
        if role != "summary" or not self.chat.messages:
            super().say(role, text, joiner=joiner)
        if role == "summary" and text:
            self.summarised = len(self.chat.messages)
