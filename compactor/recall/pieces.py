"""Cut a chat, and what was filtered from it, into pieces of a sentence or a few lines."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from compactor.recall.originals import WholeChat
from compactor.recall.query import Query
from compactor.secrets import mask_secrets
from compactor.text.sentences import split_sentences

# In characters. A shorter piece joins the next; a longer one is cut between words.
SHORTEST, LONGEST = 50, 320
# A tool's output has no sentences, and its lines mean little alone.
SHORTEST_OUTPUT = 160
# A tool input shorter than this is already on its call's line.
LONG_INPUT = 200
# How much filtered text is cut up and scored: this many characters, and at least this many texts.
CLOSELY_READ, LEAST_READ = 1_000_000, 10

_RUN = re.compile(rf".{{1,{LONGEST}}}(?:\s|$)|.{{1,{LONGEST}}}", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Source:
    """A message, or something that was filtered from one."""

    chat: WholeChat
    number: int
    # A Speaker or a RemovedKind.
    speaker: str
    is_spoken: bool
    # The call that gave a tool result, where that is certain.
    call: str | None = None


class Piece(NamedTuple):
    source: Source
    text: str
    is_first: bool
    is_last: bool


def pieces_for(chats: list[WholeChat], query: Query) -> list[Piece]:
    """Secrets are masked. What was said comes first, with nothing between a question and its answer."""
    spoken = [
        (Source(chat, message.number, message.role, is_spoken=True), message.with_calls())
        for chat in chats
        for message in chat.messages
    ]
    pieces = []
    for source, text in spoken + _likeliest([item for chat in chats for item in _filtered(chat)], query):
        texts = _cut(text, SHORTEST if source.is_spoken else SHORTEST_OUTPUT)
        pieces += [Piece(source, part, index == 0, index == len(texts) - 1) for index, part in enumerate(texts)]
    return pieces


def _filtered(chat: WholeChat) -> Iterator[tuple[Source, str]]:
    calls_of = {message.number: message.calls for message in chat.messages}
    for number, kind, text in chat.filtered:
        calls = calls_of.get(number, [])
        # Some agents think through a tool.
        thinks = ["think" in call.tool.lower() for call in calls]
        if (any(thinks) or len(text) <= LONG_INPUT) if kind == "tool input" else thinks == [True]:
            continue
        call = mask_secrets(calls[0].line())[0] if len(calls) == 1 and kind != "attachment" else None
        yield Source(chat, number, kind, is_spoken=False, call=call), _unquoted(text)


def _likeliest(texts: list[tuple[Source, str]], query: Query) -> list[tuple[Source, str]]:
    """Tool output can be a hundred times the talk, so only the texts with the query's rarest words are read closely."""
    signs = [query.signs_in(text) for _, text in texts]
    counts = Counter(chain.from_iterable(signs))
    scores = [sum(math.log(1 + len(texts) / counts[sign]) for sign in found) for found in signs]
    chosen: list[int] = []
    size = 0
    for index in sorted(range(len(texts)), key=lambda index: (-scores[index], len(texts[index][1]))):
        if not scores[index] or (size > CLOSELY_READ and len(chosen) >= LEAST_READ):
            break
        chosen.append(index)
        size += len(texts[index][1])
    return [texts[index] for index in sorted(chosen)]


def _unquoted(text: str) -> str:
    """A JSON object as lines of "key: value", so that the code and logs in it read, and mask, as themselves."""
    if not text.startswith("{") or "\\" not in text:
        return text
    try:
        fields = json.loads(text)
        return "\n".join(
            f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for key, value in fields.items()
        )
    except (ValueError, RecursionError):
        return text


def _cut(text: str, shortest: int) -> list[str]:
    """Together the pieces are the masked text."""
    pieces, piece = [], ""
    for line in mask_secrets(text)[0].splitlines(keepends=True):
        for sentence in split_sentences(line) if len(line) > 2 * shortest else (line,):
            for part in _RUN.findall(sentence) if len(sentence) > LONGEST else (sentence,):
                piece += part
                if len(piece) >= shortest:
                    pieces.append(piece)
                    piece = ""
    if piece.strip():
        pieces.append(piece)
    return pieces
