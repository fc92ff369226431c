"""The files that are measured, each written when it is first needed, from made-up chats or from the user's own."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

from app_files import write_data_set, write_export, write_session
from floor import Message, chat_files, read_messages, size
from made_up import Writer

CHAT_TOKENS = 100_000
DIRECTORY_TOKENS = 2_000_000
SESSION_BYTES = 2_700_000
SMALL_CHATS = 5_000
SMALL_CHAT_TOKENS = 800


@dataclass
class Inputs:
    folder: Path
    own_chats: Path | None
    own_session: Path | None
    scale: float
    big_megabytes: float

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    @cached_property
    def _chats(self) -> list[list[Message]]:
        if self.own_chats:
            return [read_messages(file) for file in chat_files(self.own_chats)]
        chats, left, random = [], self.scaled(DIRECTORY_TOKENS), Random(0)
        while left > 0:
            length = min(left, self.scaled(round(10 ** random.uniform(3.7, 5))))
            chats.append(_take(Writer(seed=len(chats)).messages(), length))
            left -= size(chats[-1])
        return chats

    @cached_property
    def directory(self) -> Path:
        return self.own_chats or self._save_all("directory", self._chats)

    @cached_property
    def session(self) -> Path:
        if self.own_session:
            return self.own_session
        write_session(path := self.folder / "session.jsonl", self.scaled(SESSION_BYTES))
        return path

    def chat(self, tokens: int) -> Path:
        """One conversation: the start of the longest, and of the next if that is too short."""
        if self.own_chats:
            messages = (message for chat in sorted(self._chats, key=size, reverse=True) for message in chat)
        else:
            messages = Writer(seed=0).messages()
        return _save(self.folder / f"chat{tokens}.json", _take(messages, tokens))

    def blend(self, tokens: int) -> Path:
        """One chat made of the same share of every chat, so that a longer one differs only in its length."""
        sizes = [size(chat) for chat in self._chats]
        messages, owed = [], 0.0
        for chat, whole in zip(self._chats, sizes, strict=True):
            owed += whole * tokens / sum(sizes)
            part = _take(iter(chat), owed)
            messages += part
            owed -= size(part)
        return _save(self.folder / f"blend{tokens}.json", messages)

    def small_chats(self) -> Path:
        return self._save_all("small", islice(self._excerpts(SMALL_CHAT_TOKENS), self.scaled(SMALL_CHATS)))

    def big_files(self) -> Iterator[tuple[str, Path]]:
        """One at a time, each removed before the next is written."""
        for kind, name, write in (
            ("ChatGPT export", "conversations.json", write_export),
            ("JSONL data set", "data.jsonl", write_data_set),
        ):
            write(path := self.folder / name, round(self.big_megabytes * 1e6), self._excerpts(5_000))
            yield kind, path
            path.unlink()

    def _excerpts(self, tokens: int) -> Iterator[list[Message]]:
        """Chats of at least two turns and about this size, without end. The text comes round again, cut elsewhere."""
        messages, random = cycle([message for chat in self._chats for message in chat]), Random(0)
        for number in count(1):
            first = next(message for message in messages if message["role"] == "user")
            start = [{"role": "user", "content": f"Ticket {number}. {first['content']}"}, *islice(messages, 3)]
            yield start + _take(messages, tokens * random.uniform(0.5, 1.5) - size(start))

    def _save_all(self, name: str, chats: Iterable[list[Message]]) -> Path:
        (folder := self.folder / name).mkdir()
        for number, chat in enumerate(chats):
            _save(folder / f"{number:04}.json", chat)
        return folder


def _take(messages: Iterator[Message], tokens: float) -> list[Message]:
    taken = []
    while tokens > 0 and (message := next(messages, None)):
        taken.append(message)
        tokens -= size([message])
    return taken


def _save(path: Path, messages: list[Message]) -> Path:
    path.write_text(json.dumps({"messages": messages}), encoding="utf-8")
    return path
