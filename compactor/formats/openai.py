"""OpenAI chat completions: a list of messages, bare or under a key."""

from pathlib import Path
from typing import Any

from compactor.chat import Speaker
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import output_of, read_content, text_of
from compactor.formats.fields import as_dict, as_list, dicts, keyword

LIST_KEYS = ("messages", "history", "traj")
SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")
SPEAKERS: dict[str, Speaker] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "bot": "assistant",
    "model": "assistant",
}


def list_key(record: Any) -> str | None:
    return next((key for key in LIST_KEYS if isinstance(as_dict(record).get(key), list)), None)


def message_list(record: Any) -> list[Any]:
    key = list_key(record)
    return as_list(record[key] if key else record)


def with_messages(record: Any, messages: list[Any]) -> Any:
    """The same container, with other root keys kept."""
    if isinstance(record, list):
        return messages
    return {**as_dict(record), list_key(record) or "messages": messages}


class OpenAI(Format):
    name = "openai"
    converts_as = "json"
    holds_many = True

    def recognises(self, record: Any) -> bool:
        return any(
            isinstance(message, dict)
            and ("content" in message or "tool_calls" in message)
            and keyword(message.get("role")) in (*SPEAKERS, *SYSTEM_ROLES)
            for message in message_list(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        for item in message_list(record):
            message = as_dict(item)
            role, content = keyword(message.get("role")), message.get("content")
            chat.begin(message.get("timestamp"))
            if role in SYSTEM_ROLES:
                chat.system(text_of(content))
            elif role in RESULT_ROLES:
                failed = message.get("is_error") is True or message.get("status") == "error"
                chat.result(output_of(content), message.get("tool_call_id"), failed=failed)
            elif role in SPEAKERS:
                _read_speech(message, SPEAKERS[role], chat)
            else:
                chat.remove("unknown item")

    def write(self, record: Any, new: NewChat) -> Any:
        if record is None:
            system = [{"role": "system", "content": text} for text in new.system]
        else:
            system = [
                message for message in dicts(message_list(record)) if keyword(message.get("role")) in SYSTEM_ROLES
            ]
        spoken = [{"role": message.role, "content": message.text} for message in new.messages]
        return with_messages(record, system + spoken)

    def next_step(self, path: Path, record: Any) -> str:
        return "send its messages in place of the old ones"


def _read_speech(message: dict[str, Any], role: Speaker, chat: ChatBuilder) -> None:
    if thinking := message.get("reasoning_content") or message.get("reasoning") or message.get("reasoning_details"):
        chat.remove("thinking block", text_of(thinking))
    read_content(message.get("content"), role, chat)
    chat.say(role, message.get("refusal"))
    for call in dicts(message.get("tool_calls")):
        function = as_dict(call.get("function") or call.get("custom"))
        chat.call(function.get("name"), function.get("arguments", function.get("input")), call.get("id"))
    if function := as_dict(message.get("function_call")):
        chat.call(function.get("name"), function.get("arguments"))
