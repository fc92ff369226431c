"""How a file is laid out, and writing JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Literal

from compactor.formats.fields import whole_characters
from compactor.formats.stream import WRAPPER_KEY

Kind = Literal["json", "jsonl", "text"]

CHAT_HEADING = "# Chat"


@dataclass(frozen=True)
class Layout:
    kind: Kind
    indent: int | None = None
    many: bool = False

    def encode(self, record: Any) -> bytes:
        """One chat. The record of a log is the list of its lines."""
        if self.kind == "text":
            return _encode(record)
        if self.kind == "jsonl" and not self.many:
            # With no spaces, as the apps write them: a picker may search the text for its title's line.
            return b"\n".join(_json(line, None, (",", ":")) for line in record)
        return _json(record, self.indent)

    def join(self, chats: Iterable[bytes], wrapper: dict[str, Any] | None) -> Iterator[bytes]:
        """The file, a chat at a time. `wrapper` is the root object of an export that keeps its chats under a key."""
        if self.kind == "text":
            for number, chat in enumerate(chats, 1):
                yield _numbered(chat, number) if self.many else chat
        elif self.kind == "jsonl" or not self.many:
            yield from (chat + b"\n" for chat in chats)
        elif wrapper is None:
            yield from _listed(chats)
            yield b"\n"
        else:
            before = list(takewhile(WRAPPER_KEY.__ne__, wrapper))
            yield b"{%b%b: " % (b"".join(_member(wrapper, key) + b", " for key in before), _json(WRAPPER_KEY, None))
            yield from _listed(chats)
            # The keys that follow the chats have been read by now.
            yield b"".join(b", " + _member(wrapper, key) for key in list(wrapper)[len(before) + 1 :]) + b"}\n"


def first_lines(path: Path, count: int) -> Iterator[Any]:
    """The lines at the start of a log, as far as they parse."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        yield from map(json.loads, islice(file, count))


def _numbered(chat: bytes, number: int) -> bytes:
    """A chat of text under its number, which joins its title if it opens with one."""
    rest = b": " + chat[2:] if chat.startswith(b"# ") else b"\n\n" + chat
    return b"%b %d%b\n" % (CHAT_HEADING.encode(), number, rest)


def _listed(chats: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, chat in enumerate(chats):
        yield (b",\n" if number else b"\n") + chat
    yield b"\n]"


def _member(root: dict[str, Any], key: str) -> bytes:
    return _json({key: root[key]}, None)[1:-1]


def _json(value: Any, indent: int | None, separators: tuple[str, str] | None = None) -> bytes:
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    # Readers that split lines the Unicode way would break at these.
    return _encode(text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085"))


def _encode(text: str) -> bytes:
    return whole_characters(text).encode()
