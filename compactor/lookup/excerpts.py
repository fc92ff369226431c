"""Cut a chat, and what was filtered from it, into excerpts of a sentence or a few lines."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from compactor.lookup.likeliest import likeliest
from compactor.lookup.query import Query
from compactor.lookup.whole_chat import WholeChat
from compactor.secrets import mask_secrets
from compactor.text.walker import split_statements

# In characters. A shorter excerpt joins the next; a longer one is cut between words.
SHORTEST, LONGEST = 50, 320
# A tool's output has no sentences, and its lines mean little alone.
SHORTEST_OUTPUT = 160
# A tool input shorter than this is already on its call's line.
LONG_INPUT = 200


@dataclass(frozen=True, eq=False)
class Place:
    """A message, or something that was filtered from one."""

    chat: WholeChat
    number: int
    # A Speaker or a RemovedKind.
    speaker: str
    is_spoken: bool
    # The call that gave a tool result, where that is certain.
    call: str | None = None


class Excerpt(NamedTuple):
    place: Place
    text: str
    is_first: bool
    is_last: bool


def excerpts_for(chats: list[WholeChat], query: Query) -> list[Excerpt]:
    """Secrets are masked. What was said comes first, with nothing between a question and its answer."""
    spoken = [
        (Place(chat, message.number, message.role, is_spoken=True), message.with_calls())
        for chat in chats
        for message in chat.messages
    ]
    excerpts = []
    filtered = (item for chat in chats for item in _filtered(chat))
    for place, text in spoken + likeliest(filtered, lambda item: [item[1]], query):
        texts = _cut(text, SHORTEST if place.is_spoken else SHORTEST_OUTPUT)
        excerpts += [Excerpt(place, part, index == 0, index == len(texts) - 1) for index, part in enumerate(texts)]
    return excerpts


def _filtered(chat: WholeChat) -> Iterator[tuple[Place, str]]:
    calls_of = {message.number: message.calls for message in chat.messages}
    for number, kind, text in chat.filtered:
        calls = calls_of.get(number, [])
        # Some agents think through a tool.
        thinks = ["think" in call.tool.lower() for call in calls]
        if (any(thinks) or len(text) <= LONG_INPUT) if kind == "tool input" else thinks == [True]:
            continue
        call = mask_secrets(calls[0].line())[0] if len(calls) == 1 and kind != "attachment" else None
        yield Place(chat, number, kind, is_spoken=False, call=call), _unquoted(text)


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
    """At the ends of statements. Together the excerpts are the masked text."""
    text, edges = mask_secrets(text)[0], [0]
    for statement in split_statements(text, LONGEST):
        if statement.start - edges[-1] >= shortest:
            # With the mark or the fence that opens its line.
            is_first = statement.gap == "\n"
            edges.append(
                max(edges[-1], text.rfind("\n", edges[-1], statement.start) + 1) if is_first else statement.start
            )
    return [text[start:end] for start, end in pairwise([*edges, len(text)]) if text[start:end].strip()]
