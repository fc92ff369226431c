"""Choose the messages that follow the summary word for word."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from compactor.chat import PARENT_AGENT, Message
from compactor.summary.budget import LAST_TURNS_SHARE, UNANSWERED_SHARE, Budget
from compactor.summary.identity import take_blocks
from compactor.summary.markup import ACKNOWLEDGEMENT
from compactor.summary.task import OpenTask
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
# The header, an acknowledgement and the like.
MARK_TOKENS = {True: 60, False: 22}


@dataclass(frozen=True)
class LastTurns:
    messages: list[Message]
    # The numbers of open requests that were too long to keep whole.
    shortened: frozenset[int] = frozenset()
    # It comes last, as one message of the user's.
    task: OpenTask | None = None
    # Whether the assistant says a word between the summary and a first message of the user's.
    acknowledges: bool = False

    @property
    def following(self) -> list[Message]:
        messages = [*self.messages, Message("user", self.task.render())] if self.task else self.messages
        is_needed = self.acknowledges and messages and messages[0].role == "user"
        return [Message("assistant", ACKNOWLEDGEMENT), *messages] if is_needed else messages

    @cached_property
    def tokens(self) -> int:
        return sum(count_tokens(message.text) for message in self.following)

    @property
    def numbers(self) -> tuple[int, ...]:
        """One for each message that follows."""
        return tuple(message.number for message in (*self.messages, *(self.task.requests[:1] if self.task else ())))

    @property
    def whole(self) -> set[int]:
        """The numbers of all that follows word for word."""
        return {m.number for m in (*self.messages, *(self.task.requests if self.task else ()))} - self.shortened


def before_task(messages: list[Message], task: OpenTask, budget: Budget) -> LastTurns:
    """The task, after the exchange that led to it if that fits."""
    if budget.keep_last is not None:
        kept = _last_spoken(messages, budget.keep_last)
        while kept and kept[-1].number in LastTurns([], task.shortened, task).whole:
            kept.pop()
        return LastTurns(kept, task.shortened, task)
    tokens = int(budget.tokens * LAST_TURNS_SHARE) if budget.has_headings else 0
    tokens -= sum(count_tokens(request.text) for request in task.requests)
    exchanges = exchanges_of([message for message in messages if message.number < task.start])[1 - EXCHANGES :]
    return LastTurns(_text_only(_fitting(exchanges, tokens)), task.shortened, task)


def choose_last_turns(messages: list[Message], budget: Budget, shorten: Shorten) -> LastTurns:
    if budget.keep_last is not None:
        return LastTurns(_last_spoken(messages, budget.keep_last))
    exchanges = exchanges_of(messages)[-EXCHANGES:]
    tokens = int(budget.tokens * LAST_TURNS_SHARE) if budget.has_headings else 0
    if not (request := unanswered_request(messages)):
        return LastTurns([] if _is_delegated(messages) else _text_only(_fitting(exchanges, tokens)))
    asked_before = exchanges.pop()[0][:-1]
    size, limit = count_tokens(request.text), int(budget.tokens * UNANSWERED_SHARE)
    if size > limit:
        # Where the request is nearly all of the chat, the summary has no use for the other half.
        limit = max(limit, int(budget.tokens * 0.95) - (budget.source - size) - MARK_TOKENS[budget.has_headings])
        if size > limit and (text := shorten(take_blocks([request])[0][0], limit)):
            return LastTurns(_text_only([replace(request, text=text)]), frozenset({request.number}))
    asked_size = sum(count_tokens(message.text) for message in asked_before)
    if size + asked_size > tokens:
        return LastTurns(_text_only([request]))
    return LastTurns(_text_only([*_fitting(exchanges, tokens - size - asked_size), *asked_before, request]))


def unanswered_request(messages: list[Message]) -> Message | None:
    return next((requests[-1] for requests, answer in exchanges_of(messages)[-1:] if answer is None), None)


def is_for_the_app(message: Message) -> bool:
    return message.role == "user" and len(message.text) < 200 and bool(_FOR_THE_APP.fullmatch(message.text.strip()))


def _is_delegated(messages: list[Message]) -> bool:
    """A forked sub-agent's last answer is to its parent, and not to the request that it inherited."""
    prompts = [message for message in messages if message.role == "user" or message.name == PARENT_AGENT]
    return bool(prompts) and prompts[-1].role != "user"


def _last_spoken(messages: list[Message], count: int) -> list[Message]:
    spoken = [message for message in messages if message.text and message.role != "summary"]
    return _text_only(spoken[-count:] if count else [])


def _text_only(messages: list[Message]) -> list[Message]:
    return [Message(message.role, message.text, number=message.number, name=message.name) for message in messages]


def _fitting(exchanges: list[Exchange], tokens: int) -> list[Message]:
    """The last answered requests with their final answers, as far as they fit."""
    kept: list[Message] = []
    for requests, answer in reversed(exchanges):
        if answer is None or (tokens := tokens - sum(count_tokens(m.text) for m in (*requests, answer))) < 0:
            break
        kept = [*requests, answer, *kept]
    return kept


def exchanges_of(messages: list[Message]) -> list[Exchange]:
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
            is_working = any(call.kind != "plan" and not call.ends_turn for call in message.calls)
            if message.text or is_working:
                exchanges[-1] = exchanges[-1][0], None if is_working or message.role == "summary" else message
            is_open = False
    return exchanges
