"""A history without its secrets."""

from dataclasses import replace

from compactor.chat import Message
from compactor.secrets import Secrets
from compactor.summary.history import History


def find_secrets(history: History) -> Secrets:
    messages = [*history.superseded, *history.entries, *history.with_handed_over]
    return Secrets(message.with_calls() for message in messages)


def masked(history: History, secrets: Secrets) -> History:
    """Text that the user pinned keeps its secrets."""
    if not secrets.count:
        return history

    def each(messages: list[Message]) -> list[Message]:
        return [masked_message(message, secrets) for message in messages]

    rules = tuple(rule._replace(text=secrets.mask(rule.text)[0]) for rule in history.identity.rules)
    return replace(
        history,
        messages=each(history.messages),
        earlier=history.earlier and replace(history.earlier, entries=each(history.earlier.entries)),
        handed_over=each(history.handed_over),
        notes=each(history.notes),
        identity=replace(history.identity, rules=rules),
        superseded=each(history.superseded),
    )


def masked_message(message: Message, secrets: Secrets) -> Message:
    calls = [replace(call, target=secrets.mask(call.target)[0]) for call in message.calls]
    return replace(message, text=secrets.mask(message.text)[0], calls=calls)
