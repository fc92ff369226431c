"""The Vercel AI SDK's messages: `UIMessage`, with `parts`, and `ModelMessage`, with `content`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import NewChat
from compactor.formats.blocks import blocks_of, call_block, result_block, text_block, text_of
from compactor.formats.fields import as_dict, dicts, dig, first_dicts, keyword, new_id, only
from compactor.formats.gemini_api import media_kind
from compactor.formats.openai import MessageList, message_list, read_messages, system_messages, with_messages

Item = dict[str, Any]

# Parts that only the page shows, and the asking for leave to call a tool.
_UNSPOKEN = ("step-start", "source", "data-", "tool-approval-", "custom", "reasoning-file")
_FAILURES = ("output-error", "output-denied", "error-text", "error-json", "execution-denied")


class AISDK(MessageList):
    name = "ai-sdk"

    def recognises(self, record: Any) -> bool:
        return _is_ui(record) or any(
            "providerOptions" in message
            or any(_kind(part) in ("tool-call", "tool-result") for part in dicts(message.get("content")))
            for message in dicts(message_list(record))
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.system(text_of(dig(record, "system") or dig(record, "instructions")))
        read_messages([step for message in dicts(message_list(record)) for step in _steps(message)], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        # With text alone, only `providerOptions` tells a list of `ModelMessage` from OpenAI's.
        plain = [{"role": m.role, "content": m.text, "providerOptions": {}} for m in new.messages]
        messages = _ui_messages(record, new) if _is_ui(record) else plain
        system = [
            only(message, "id", "role", "content", "parts", "providerOptions") for message in system_messages(record)
        ]
        return with_messages(record, system + messages)

    def api_items(self, record: Any) -> list[Any]:
        # A `UIMessage` holds a whole turn, and is kept for a page rather than for a tool loop.
        return [] if _is_ui(record) else message_list(record)

    def next_step(self, path: Path, record: Any) -> str:
        return "pass its messages in place of the old ones"


def _kind(part: Item) -> str:
    return keyword(part.get("type"))


def _is_ui(record: Any) -> bool:
    return any(
        message.get("role") and _kind(part) == "text" and "text" in part
        for message in first_dicts(message_list(record))
        for part in dicts(message.get("parts"))
    )


def _ui_messages(record: Any, new: NewChat) -> list[Item]:
    # Up to version 4, `content` repeats the text.
    repeats = any(message.get("content") for message in first_dicts(message_list(record)))
    turns = [(message.role, message.text, text_block(message.text)) for message in new.messages]
    last = new.old.messages[-1]
    if [role for role, *_ in turns] == ["user"] and last.role == "assistant" and not last.calls:
        # A page takes a last message of the user's to be unanswered. An empty step sends the model nothing.
        turns.append(("assistant", "", [{"type": "step-start"}]))
    return [
        {"id": new_id(), "role": role, **({"content": text} if repeats else {}), "parts": parts}
        for role, text, parts in turns
    ]


def _steps(message: Item) -> Iterator[Item]:
    """The message in Anthropic's shape. A `UIMessage` holds all the steps of a turn."""
    steps: list[list[Item]] = [[]]
    for part in blocks_of(message.get("parts") or message.get("content")):
        if _kind(part) == "step-start":
            steps.append([])
        steps[-1] += _blocks(part)
    role = "user" if keyword(message.get("role")) == "tool" else message.get("role")
    time = message.get("createdAt") or dig(message, "metadata", "createdAt")
    return ({"role": role, "content": blocks, "timestamp": time} for blocks in steps if blocks)


def _blocks(part: Item) -> list[Item]:
    kind, call_id = _kind(part), part.get("toolCallId")
    if kind.startswith(_UNSPOKEN):
        return []
    if kind == "file":
        return [{**part, "type": "image" if media_kind(part.get("mediaType")) == "image" else "file"}]
    if kind == "tool-invocation" and (call := as_dict(part.get("toolInvocation"))):
        return _call_and_result(call, call.get("toolName"))
    if kind == "tool-call" and "state" not in part:
        return [call_block(part.get("toolName"), part.get("input") or part.get("args"), call_id)]
    if kind == "tool-result" and "state" not in part:
        output = as_dict(part.get("output"))
        failed = _kind(output) in _FAILURES or part.get("isError") is True
        value = output.get("value") or output.get("reason") or part.get("result")
        return [result_block(value, call_id, failed=failed, denied=_kind(output) == "execution-denied")]
    if kind.startswith("tool-") or kind == "dynamic-tool":
        return _call_and_result(part, part.get("toolName") or part["type"].partition("-")[2])
    return [part]


def _call_and_result(part: Item, name: object) -> list[Item]:
    state, call_id = keyword(part.get("state")), part.get("toolCallId")
    blocks = [call_block(name, part.get("input") or part.get("args"), call_id)]
    if state.startswith(("output-", "result")):
        output = part.get("output") or part.get("result") or part.get("errorText")
        blocks.append(result_block(output, call_id, failed=state in _FAILURES, denied=state == "output-denied"))
    return blocks
