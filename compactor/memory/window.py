"""Messages as a program sends them, and where a list of them may be cut without breaking a tool loop."""

import json
from typing import Any

from compactor.api import plain_value
from compactor.chat import Chat
from compactor.errors import UsageError
from compactor.formats import find_format, read_chat
from compactor.formats.fields import dicts, keyword, only
from compactor.summary.markup import SPEAKER_LABELS
from compactor.summary.open_turn import MOST_EXCHANGES

Sent = dict[str, Any]

# A reply object has more, such as its usage, which a request may not hold.
_FIELDS = ("role", "content", "name", "tool_calls", "tool_call_id", "reasoning_content", "thinking_blocks")


def as_message(given: object, content: object) -> Sent:
    """A copy, from a role and its content or from a whole message."""
    is_whole = content is None and not isinstance(given, str)
    whole = json.loads(json.dumps(given if is_whole else {"role": given, "content": content}, default=plain_value))
    message = {key: value for key, value in only(whole, *_FIELDS).items() if value or key == "content"}
    role, content = message.get("role"), message.get("content")
    if role not in ("user", "assistant") and not (role == "tool" and "tool_call_id" in message):
        raise UsageError(
            f"the role must be 'user', 'assistant' or, with a tool_call_id, 'tool', not {role!r}; "
            "a system prompt goes in system="
        )
    if not (isinstance(content, str) or dicts(content) or (content in (None, []) and "tool_calls" in message)):
        raise UsageError(f"the content must be text or a list of blocks, not {type(content).__name__}")
    return message


def chat_of(messages: list[Sent]) -> Chat:
    return read_chat(find_format("openai"), messages)


def as_prompt(message: Sent) -> str:
    if isinstance(content := message.get("content"), str) and "tool_calls" not in message:
        return f"{message['role'].title()}: {content}"
    chat = chat_of([message])
    results = [f"Tool: {item.text}" for item in chat.removed if item.kind == "tool result"]
    return "\n\n".join([*results, *(f"{SPEAKER_LABELS[said.role]}: {said.with_calls()}" for said in chat.messages)])


def _has_block(message: Sent, kind: str) -> bool:
    return any(keyword(block.get("type")) == kind for block in dicts(message.get("content")))


def is_result(message: Sent) -> bool:
    return message["role"] == "tool" or _has_block(message, "tool_result")


def has_calls(message: Sent) -> bool:
    return "tool_calls" in message or _has_block(message, "tool_use")


def window_start(messages: list[Sent], size: int) -> int:
    """A result stays with its call, and a call that ends the chat stays for its results."""
    start = max(0, len(messages) - size)
    if messages and (has_calls(messages[-1]) or is_result(messages[-1])):
        start = min(start, len(messages) - 1)
    while 0 < start < len(messages) and is_result(messages[start]):
        start -= 1
    return start


def open_turn_start(older: list[Sent], window: list[Sent]) -> int:
    """Where the turn began that goes on in the window; the end of `older` if there is none."""
    requests: list[int] = []
    for place in reversed(range(len(older))) if window and has_calls(window[0]) else ():
        message = older[place]
        if len(requests) == MOST_EXCHANGES or (message["role"] == "assistant" and not has_calls(message) and requests):
            break
        if message["role"] == "user" and not is_result(message):
            requests.append(place)
    return min(requests, default=len(older))
