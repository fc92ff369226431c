"""Choose the messages that follow the summary word for word."""

from compactor.chat import Message
from compactor.tokens import count_tokens

NOT_REQUESTS = frozenset({"exit", "quit", "/exit", "/quit", ":q", "/clear", "/compact", "/copy", "/cost", "/status"})
EXCHANGES = 2


def last_messages(messages: list[Message], count: int) -> list[Message]:
    spoken = [message for message in messages if message.text and message.role != "summary"]
    return spoken[-count:] if count else []


def unanswered_request(messages: list[Message]) -> Message | None:
    for requests, answer in _exchanges(messages)[-1:]:
        if answer is None:
            return requests[-1]
    return None


def last_exchanges(messages: list[Message], tokens: int) -> list[Message]:
    """The last answered requests with their final answers, as far as they fit."""
    kept: list[Message] = []
    exchanges = _exchanges(messages)[-EXCHANGES:]
    if exchanges and exchanges[-1][1] is None:
        exchanges.pop()
    for requests, answer in reversed(exchanges):
        if answer is None:
            break
        exchange = [*requests, answer]
        tokens -= sum(count_tokens(message.text) for message in exchange)
        if tokens < 0:
            break
        kept = exchange + kept
    return kept


def _exchanges(messages: list[Message]) -> list[tuple[list[Message], Message | None]]:
    """Each run of requests, with its final answer: the assistant's last message, if no call followed its text."""
    exchanges: list[tuple[list[Message], Message | None]] = []
    is_open = False
    for message in messages:
        if message.role == "user":
            if message.text.strip().lower() in NOT_REQUESTS:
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
