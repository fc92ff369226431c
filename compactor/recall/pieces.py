"""Cut a chat, and what was filtered from it, into pieces of a sentence or a few lines."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from compactor.chat import Message
from compactor.recall.originals import WholeChat
from compactor.secrets import mask_secrets
from compactor.text.sentences import split_sentences

# In characters. A shorter piece joins the next; a longer one is cut between words.
SHORTEST, LONGEST = 50, 320
# A tool's output has no sentences, and its lines mean little alone.
SHORTEST_OUTPUT = 160
# A tool input shorter than this is already on its call's line.
LONG_INPUT = 200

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


def sources(chat: WholeChat, may_match: Callable[[str], bool]) -> Iterator[tuple[Source, list[str]]]:
    """Each text with its pieces, secrets masked. What was said comes first, so that an answer follows its question."""
    by_number: dict[int, Message] = {}
    for message in chat.messages:
        by_number[message.number] = message
        yield Source(chat, message.number, message.role, is_spoken=True), _cut(message.with_calls(), SHORTEST)
    results = defaultdict(list)
    for number, kind, text in chat.filtered:
        results[number, kind].append(text)
    for (number, kind), texts in results.items():
        calls = by_number[number].calls if number in by_number else []
        if kind == "tool input":
            # Some agents think through a tool.
            is_thinking = any("think" in call.tool.lower() for call in calls)
            texts = [] if is_thinking else [text for text in texts if len(text) > LONG_INPUT]
        call = mask_secrets(calls[0].line())[0] if len(calls) == 1 and kind != "attachment" else None
        for text in filter(may_match, map(_unquoted, texts)):
            yield Source(chat, number, kind, is_spoken=False, call=call), _cut(text, SHORTEST_OUTPUT)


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
