"""The chats of a document by number, each parsed only when it is asked for."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from compactor.accents import fold
from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.formats import Document, Format, detect, read_chat
from compactor.formats.document import Records
from compactor.formats.misreading import check_understood
from compactor.formats.openai import is_blank
from compactor.formats.stream import BrokenLine, Raw


@dataclass
class StoredChat:
    # From 1.
    number: int
    # The file's format. One chat of many may be in another.
    usual: Format
    # The text of one chat of many, or the record of a file's only one.
    content: Any
    # The user named the format, so what its reader cannot place is no fault.
    is_forced: bool = False

    @cached_property
    def record(self) -> Any:
        return self.content.parse() if isinstance(self.content, Raw) else self.content

    @cached_property
    def format(self) -> Format:
        record = self.record
        if isinstance(record, BrokenLine):
            raise CompactError(f"not valid JSON: line {record.number} is malformed")
        if self.usual.recognises(record) or (self.is_forced and isinstance(record, dict | list)):
            return self.usual
        if format := detect(record):
            return format
        if is_blank(record):
            return self.usual
        raise CompactError("not a chat in any known format")

    def read(self, *, in_depth: bool = False) -> Chat:
        chat = read_chat(self.format, self.record, in_depth=in_depth)
        if not self.is_forced:
            check_understood(chat, self.format.name)
        return chat

    def may_hold(self, marks: list[str]) -> bool:
        """A quick look for any of these folded strings, which spares most chats of many a reading."""
        if not isinstance(self.content, Raw):
            return True
        text = self.content.text
        if "\\u" in text and isinstance(self.record, dict | list):
            text = json.dumps(self.record, ensure_ascii=False)
        return any(map(fold(text).__contains__, marks))


def stored_chats(document: Document, *, is_forced: bool = False) -> Iterator[StoredChat]:
    contents = document.records.raw() if isinstance(document.records, Records) else document.records
    return (StoredChat(number, document.format, content, is_forced) for number, content in enumerate(contents, 1))
