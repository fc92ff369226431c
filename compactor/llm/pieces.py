"""Divide a chat into pieces that a model can take, at turn boundaries where there are any."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from compactor.chat import Message
from compactor.summary.markup import escape
from compactor.tokens import count_tokens

# Code lists every call. The model sees a few, failures first, to understand the text around them.
SHOWN_CALLS = 4
LONGEST_CALL = 160
LABEL_TOKENS = 6
# From this share of its size on, a piece ends before the user's next message.
NEARLY_FULL = 0.9
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


class Part(NamedTuple):
    """A message as the model sees it, or a stretch of a giant one."""

    message: Message
    tokens: int


@dataclass(frozen=True)
class Piece:
    parts: tuple[Part, ...]
    before: Message | None = None
    is_last: bool = True
    is_retry: bool = False

    @property
    def messages(self) -> list[Message]:
        return [part.message for part in self.parts]

    @property
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)


def whole_piece(messages: Iterable[Message]) -> Piece:
    parts, day = [], None
    for message in messages:
        shown = {id(call) for call in sorted(message.calls, key=lambda call: call.failed)[-SHOWN_CALLS:]}
        calls = [replace(call, target=call.target[:LONGEST_CALL]) for call in message.calls if id(call) in shown]
        date = f"[{message.day}] " if message.day and message.day != day else ""
        day = message.day
        text = date + escape(replace(message, calls=calls).with_calls())
        parts.append(Part(replace(message, text=text, calls=calls), count_tokens(text) + LABEL_TOKENS))
    return Piece(tuple(parts))


def divide(piece: Piece, limit: int) -> list[Piece]:
    """Pieces of about one size, none over `limit` tokens, that hold all of the text between them."""
    parts = [small for part in piece.parts for small in _stretches(part, limit)]
    left = sum(part.tokens for part in parts)
    runs: list[list[Part]] = []
    size, aim = 0, 0.0
    for part in parts:
        is_due = left + size > limit and size >= aim * (NEARLY_FULL if part.message.role == "user" else 1.1)
        if not runs or size + part.tokens > limit or (is_due and left <= limit * math.ceil(left / aim - 0.2)):
            runs.append([])
            size, aim = 0, left / math.ceil(left / (limit * 0.95))
        runs[-1].append(part)
        size += part.tokens
        left -= part.tokens
    befores = [piece.before, *(run[-1].message for run in runs)]
    return [
        replace(piece, parts=tuple(run), before=before, is_last=piece.is_last and run is runs[-1])
        for run, before in zip(runs, befores, strict=False)
    ]


def halve(piece: Piece) -> list[Piece]:
    # A little over half leaves room to end at a turn.
    return divide(piece, max(int(piece.tokens * 0.65), LABEL_TOKENS * 8))


def _stretches(part: Part, limit: int) -> Iterator[Part]:
    if part.tokens <= limit:
        yield part
        return
    text, start = part.message.text, 0
    stride = math.ceil(len(text) / math.ceil(part.tokens / (limit * 0.9)) * 1.05)
    while start < len(text):
        length = stride
        while True:
            end = _break_before(text, start, start + length)
            tokens = count_tokens(text[start:end]) + LABEL_TOKENS
            if tokens <= limit:
                break
            length = max(1, int((end - start) * limit / tokens * 0.9))
        yield Part(replace(part.message, text=text[start:end]), tokens)
        start = end


def _break_before(text: str, start: int, end: int) -> int:
    if end >= len(text):
        return len(text)
    for mark in _BREAKS:
        if (found := text.rfind(mark, end - (end - start) // 8, end)) >= 0:
            return found + len(mark)
    return end
