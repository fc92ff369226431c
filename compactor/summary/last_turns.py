"""Choose the messages that follow the summary word for word."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from compactor.chat import Message
from compactor.summary import budget
from compactor.summary.header import Header
from compactor.summary.history import masked
from compactor.summary.identity import take_blocks
from compactor.tokens import count_tokens

# Gives a message's text in at most so many tokens.
Shorten = Callable[[Message, int], str]
Exchange = tuple[list[Message], Message | None]

# Said to the app or its shell, not to the assistant.
_FOR_THE_APP = re.compile(
    r"(?:/?(?:exit|quit)|:q|/(?:clear|compact|copy|cost|status|model|config|help|login|logout|resume|context|usage|mcp)"
    r"(?: .*)?|! .*)",
    re.IGNORECASE,
)
EXCHANGES = 2
# A heading, an acknowledgement and the like.
MARK_TOKENS = 10


@dataclass(frozen=True)
class LastTurns:
    messages: list[Message]
    # The number of an unanswered request that was too long to keep whole.
    shortened: int | None = None

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(message.number for message in self.messages)


def choose_last_turns(
    messages: list[Message], keep_last: int | None, header: Header, *, filtered: int, ceiling: int, shorten: Shorten
) -> LastTurns:
    if keep_last is not None:
        spoken = [message for message in messages if message.text and message.role != "summary"]
        return LastTurns(_text_only(spoken[-keep_last:] if keep_last else []))
    exchanges = _exchanges(messages)[-EXCHANGES:]
    tokens = int(ceiling * budget.LAST_TURNS_SHARE) if header.total else 0
    if not (request := unanswered_request(messages)):
        return LastTurns(_text_only(_fitting(exchanges, tokens)))
    asked_before = exchanges.pop()[0][:-1]
    size, limit = count_tokens(request.text), int(ceiling * budget.UNANSWERED_SHARE)
    if size > limit:
        # Where the request is nearly all of the chat, the summary has no use for the other half.
        limit = max(limit, int(ceiling * 0.95) - (filtered - size) - count_tokens(header.render()) - MARK_TOKENS)
        if size > limit and (text := shorten(masked(take_blocks([request])[0])[0][0], limit)):
            return LastTurns(_text_only([replace(request, text=text)]), request.number)
    asked_size = sum(count_tokens(message.text) for message in asked_before)
    if size + asked_size > tokens:
        return LastTurns(_text_only([request]))
    return LastTurns(_text_only([*_fitting(exchanges, tokens - size - asked_size), *asked_before, request]))


def unanswered_request(messages: list[Message]) -> Message | None:
    return next((requests[-1] for requests, answer in _exchanges(messages)[-1:] if answer is None), None)


def is_for_the_app(message: Message) -> bool:
    return message.role == "user" and len(message.text) < 200 and bool(_FOR_THE_APP.fullmatch(message.text.strip()))


def _text_only(messages: list[Message]) -> list[Message]:
    return [Message(message.role, message.text, number=message.number) for message in messages]


def _fitting(exchanges: list[Exchange], tokens: int) -> list[Message]:
    """The last answered requests with their final answers, as far as they fit."""
    kept: list[Message] = []
    for requests, answer in reversed(exchanges):
        if answer is None or (tokens := tokens - sum(count_tokens(m.text) for m in (*requests, answer))) < 0:
            break
        kept = [*requests, answer, *kept]
    return kept


def _exchanges(messages: list[Message]) -> list[Exchange]:
    """Each run of requests, with its final answer: the assistant's last message, if no call followed its text."""
    exchanges: list[Exchange] = []
    is_open = False
    for message in messages:
        if message.role == "user":
            if is_for_the_app(message):
                continue
            if not is_open:
                exchanges.append(([], None))
            exchanges[-1][0].append(message)
            is_open = True
        elif exchanges:
            is_working = any(call.kind != "plan" for call in message.calls)
            if message.text or is_working:
                exchanges[-1] = exchanges[-1][0], None if is_working or message.role == "summary" else message
            is_open = False
    return exchanges
