"""The last steps of a tool loop, split from an API's messages so that they can stay real calls."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from compactor.chat import Chat
from compactor.filtering import fields_of
from compactor.filtering.inline import split_thinking
from compactor.formats.base import Format
from compactor.formats.blocks import THINKING_TYPES
from compactor.formats.fields import as_dict, keyword, without
from compactor.formats.registry import read_chat
from compactor.secrets import Secrets
from compactor.tokens import count_tokens

Items = list[Any]

_THINKING_KEYS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
# Where the libraries keep a message's fields.
_ENVELOPES = ("data", "kwargs", "additional_kwargs")


@dataclass(frozen=True)
class LastSteps:
    # The record without them.
    head: Any
    # As they go into the new chat, and as a chat by themselves: before and after they were made ready for that.
    items: Items
    before: Chat
    after: Chat


def split_steps(format: Format, record: Any, chat: Chat, count: int, room: int | None) -> LastSteps | None:
    """A step that awaits a result and, as far as they fit the room, those with the last `count` calls that have one."""
    if not (chat.messages and chat.messages[-1].calls and (items := format.api_items(record))):
        return None

    def read(some: Items) -> Chat:
        return read_chat(format, format.with_api_items(record, some))

    kept: Items = []
    start, secrets = len(items), None
    for first in _step_starts(items, read):
        step = read(items[first:start])
        calls = [call for message in step.messages for call in message.calls]
        is_pending = not kept and any(call.stopped == "unfinished" and not call.is_unread for call in calls)
        if room is not None and (count > 0 or is_pending):
            room -= sum(count_tokens(text) for text in _texts(step))
        if not is_pending and (count <= 0 or (room is not None and room < 0)):
            break
        secrets = secrets or Secrets(message.with_calls() for message in chat.messages)
        spoken = [_without_thinking(item) for item in items[first:start] if not _is_thinking(item)]
        own = Secrets(_texts(step))
        # The program is about to run a pending call, which needs its arguments as they are.
        kept[:0] = spoken if is_pending else _masked(spoken, (secrets, own))
        start, count = first, count - len(calls) * (not is_pending)
    if not kept:
        return None
    return LastSteps(format.with_api_items(record, items[:start]), kept, read(items[start:]), read(kept))


def _step_starts(items: Items, read: Callable[[Items], Chat]) -> Iterator[int]:
    """From the end, where each run of the assistant's items and their results starts, until somebody else speaks."""
    has_call = False
    for place in reversed(range(len(items))):
        alone = read(items[place : place + 1])
        calls = any(message.calls for message in alone.messages)
        is_result = not calls and any(item.kind == "tool result" for item in alone.removed)
        is_others = any(message.role != "assistant" for message in alone.messages)
        is_others |= not (alone.messages or is_result or _is_thinking(items[place]))
        if has_call and (is_result or is_others):
            yield place + 1
            has_call = False
        if is_others:
            return
        has_call |= calls


def _texts(step: Chat) -> list[str]:
    results = (item.text for item in step.removed if item.kind != "thinking block")
    return [*(message.with_calls() for message in step.messages), *results]


def _is_thinking(block: object) -> bool:
    fields = as_dict(block)
    kind = keyword(fields.get("type") or fields.get("part_kind"))
    return kind in THINKING_TYPES or fields.get("thought") is True or bool(fields.get("reasoningContent"))


def _without_thinking(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    # The Responses API looks for the thinking that belongs to an item's id.
    is_stored = keyword(item.get("type")) in ("function_call", "custom_tool_call", "message")
    fields = without(item, *_THINKING_KEYS, *["id"] * is_stored)
    for key, value in fields.items():
        if key in _ENVELOPES:
            fields[key] = _without_thinking(value)
        elif key in ("content", "parts") and isinstance(value, list):
            fields[key] = [block for block in value if not _is_thinking(block)]
        elif key == "content" and isinstance(value, str) and fields.get("tool_calls"):
            fields[key] = split_thinking(value)[0]
    return fields


def _masked(value: Any, secrets: tuple[Secrets, ...], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _masked(item, secrets, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, secrets, key) for item in value]
    if not isinstance(value, str) or key.lower().endswith(("id", "signature", "bytes")) or key == "data":
        return value
    if key in ("arguments", "args") and (fields := fields_of(value)) != {"input": value}:
        # They must still parse.
        return value if (safe := _masked(fields, secrets)) == fields else json.dumps(safe, ensure_ascii=False)
    for known in secrets:
        value = known.mask(value)[0]
    return value
