"""pydantic-ai's message history: requests and responses of parts, with no roles."""

import json
from itertools import takewhile
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder, fields_of
from compactor.formats.base import NewChat
from compactor.formats.blocks import blocks_of
from compactor.formats.fields import as_text, dicts, dig, first_dicts, keyword, last_place, last_text
from compactor.formats.gemini_api import media_kind
from compactor.formats.openai import MessageList, message_list, with_messages

Item = dict[str, Any]

_BOOKKEEPING = ("instruction", "tool-availability-", "capability", "model-settings-", "system-prompt")
_TEXT_ITEMS = ("text", "text-content", "structured-content")


class PydanticAI(MessageList):
    name = "pydantic-ai"

    def recognises(self, record: Any) -> bool:
        return any(map(_kind, _parts(first_dicts(message_list(record)))))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        messages = dicts(message_list(record))
        for part in _system_parts(messages):
            chat.system(part.get("content"))
        chat.system(last_text(messages, "instructions"))
        cut = last_place(messages, lambda message: any(map(_is_summary, _parts([message]))))
        chat.inactive(cut)
        with chat.superseded() as earlier:
            _read_messages(messages[:cut], earlier)
        _read_messages(messages[cut:], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        old = dicts(message_list(record))
        request = {"kind": "request", "instructions": last_text(old, "instructions")}
        response = {"kind": "response", "model_name": last_text(old, "model_name")}
        messages: list[Item] = [
            {**request, "parts": [{"part_kind": "user-prompt", "content": message.text}]}
            if message.role == "user"
            else {**response, "parts": [{"part_kind": "text", "content": message.text}]}
            for message in new.messages
        ]
        if opaque := _opaque_history(old):
            messages.insert(0, {**response, "provider_name": opaque[0].get("provider_name"), "parts": opaque})
        # Given a history, an agent does not add its system prompt again.
        if system := _system_parts(old):
            first = messages.pop(0)["parts"] if messages[0]["kind"] == "request" else []
            messages.insert(0, {**request, "parts": system + first})
        return with_messages(record, messages)

    def next_step(self, path: Path, record: Any) -> str:
        return "load it with ModelMessagesTypeAdapter.validate_json(), and pass it as message_history"


def _kind(part: Item) -> str:
    return keyword(part.get("part_kind"))


def _parts(messages: list[Item]) -> list[Item]:
    return [part for message in messages for part in dicts(message.get("parts"))]


def _system_parts(messages: list[Item]) -> list[Item]:
    return [part for part in _parts(messages) if _kind(part) == "system-prompt"]


def _is_summary(part: Item) -> bool:
    return _kind(part) == "compaction" and bool(part.get("content")) and part.get("kind") != "truncation"


def _opaque_history(messages: list[Item]) -> list[Item]:
    """The provider's encrypted summary, where no reply from before it is left."""
    opening = takewhile(lambda part: _kind(part) not in ("text", "tool-call"), _parts(messages))
    return [part for part in opening if _kind(part) == "compaction" and not part.get("content")][-1:]


def _read_messages(messages: list[Item], chat: ChatBuilder) -> None:
    for message in messages:
        chat.begin(message.get("timestamp"))
        for part in _parts([message]):
            _read_part(part, chat)


def _read_part(part: Item, chat: ChatBuilder) -> None:
    content, call_id = part.get("content"), part.get("tool_call_id")
    match _kind(part):
        case "user-prompt":
            for item in blocks_of(content):
                _read_prompt(item, chat)
        case "text":
            chat.say("assistant", content)
        case "speech":
            chat.say("user" if part.get("speaker") == "user" else "assistant", part.get("transcript"))
        case "thinking":
            chat.remove("thinking block", content)
        case "tool-call" if as_text(part.get("tool_name")).startswith("final_result"):
            # A structured answer.
            chat.say("assistant", json.dumps(fields_of(part.get("args")), ensure_ascii=False))
        case "tool-call" | "builtin-tool-call":
            chat.call(part.get("tool_name"), part.get("args"), call_id)
        case "tool-return" | "builtin-tool-return":
            verdict = keyword(part.get("outcome"))
            failed = verdict not in ("", "success") or None
            chat.result(content, call_id, failed=failed, outcome="refused" if verdict == "denied" else None)
        case "retry-prompt" if part.get("tool_name"):
            chat.result(content, call_id, failed=True)
        case "compaction" if _is_summary(part):
            chat.say("summary", content)
        case "retry-prompt" | "retry-feedback" | "compaction":
            chat.remove("injected text", content)
        case "file":
            chat.attachment("assistant", media_kind(dig(content, "media_type")))
        case kind if not kind.startswith(_BOOKKEEPING):
            chat.remove("unknown item")


def _read_prompt(item: Item, chat: ChatBuilder) -> None:
    kind = keyword(item.get("kind") or item.get("type"))
    if kind in _TEXT_ITEMS:
        chat.say("user", item.get("content") or item.get("text"))
    elif kind != "cache-point":
        chat.attachment("user", media_kind(item.get("media_type")), item.get("url"))
