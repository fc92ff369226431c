"""A chat that is filtered and not summarised: every message, masked, with its calls as lines of text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from compactor.chat import Chat, Message
from compactor.secrets import Secrets
from compactor.summary.budget import MOST_ON_TOP
from compactor.summary.handing_over import notes_of, task_size, with_work
from compactor.summary.history import History, label_name
from compactor.summary.identity import Identity, take_blocks
from compactor.summary.last_turns import unanswered_request
from compactor.summary.markup import APPS_SUMMARY
from compactor.summary.open_turn import OpenTurn, open_turn_of
from compactor.summary.parse import parse_summary
from compactor.summary.redaction import find_secrets, masked_message
from compactor.summary.task import OpenTask
from compactor.tokens import count_tokens

FRAME_TOKENS = 100


@dataclass(frozen=True)
class Unabridged:
    messages: list[Message]
    secrets: int
    # The tokens that it has more than the filtered chat, or fewer, unless it ends in a task.
    added: int
    has_task: bool


def whole_chat(chat: Chat, pins: Sequence[str], *, hands_over: bool, goes_on: bool, limit: int | None) -> Unabridged:
    """Under a `limit`, the task gets what the other messages leave."""
    history = History.of(chat)
    secrets = find_secrets(history)
    turn = open_turn_of(history) if hands_over else None
    numbers = [-1] * (len(chat.messages) - len(history.messages)) + [m.number for m in history.messages]
    request = unanswered_request(chat.messages)
    kept = [
        message
        for message, number in zip(chat.messages, numbers, strict=True)
        if not turn or number < turn.requests[0].number or message.role == "summary"
    ]
    messages = [_written(message if message is request else _masked(message, secrets)) for message in kept]
    changed = [(old.with_calls(), new.text) for old, new in zip(kept, messages, strict=True)]
    added = sum(count_tokens(new) - count_tokens(old) for old, new in changed if old != new)
    if identity := _new_pins(history, pins):
        messages.insert(0, Message("user", identity))
        added += count_tokens(identity)
    if turn:
        room = limit and limit - sum(count_tokens(message.text) + 1 for message in messages)
        messages.append(Message("user", _task(turn, secrets, room, goes_on=goes_on).render()))
    return Unabridged(messages, secrets.count, added, bool(turn))


def _new_pins(history: History, pins: Sequence[str]) -> str:
    """A program may pass the same pins on every round."""
    known = history.identity.with_fixed(take_blocks(history.messages)[1])
    return Identity().with_fixed(pin for pin in pins if known.with_fixed([pin]) != known).render()


def _masked(message: Message, secrets: Secrets) -> Message:
    """An identity block keeps its secrets, and a summary of ours has no others."""
    if not secrets.count or parse_summary(message.text):
        return message
    masked = masked_message(message, secrets)
    for block in take_blocks([message])[1]:
        masked = replace(masked, text=masked.text.replace(secrets.mask(block)[0], block, 1))
    return masked


def _written(message: Message) -> Message:
    # An app's summary goes in the user's role, under a label by which it is known again as nobody's words.
    text = APPS_SUMMARY.format(message.text) if message.role == "summary" else message.with_calls()
    return Message("assistant" if message.role == "assistant" else "user", text, name=message.name)


def _task(turn: OpenTurn, secrets: Secrets, room: int | None, *, goes_on: bool) -> OpenTask:
    requests = [replace(request, name=label_name(request.name)) for request in turn.requests]
    notes = notes_of(turn, secrets)
    task = OpenTask(requests, turn.carried.shortened if turn.carried else frozenset(), notes=notes)
    most = task_size(task) + MOST_ON_TOP - FRAME_TOKENS
    return with_work(task, turn, secrets, most if room is None else min(most, room), goes_on=goes_on)
