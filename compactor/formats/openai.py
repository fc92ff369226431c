"""OpenAI chat completions: a list of messages, bare or under a key."""

from pathlib import Path
from typing import Any

from compactor.chat import Message, Speaker
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import RESULT_ROLES, SPEAKERS, SYSTEM_ROLES, output_of, read_content, speaker_of, text_of
from compactor.formats.fields import as_dict, as_list, dicts, dig, keyword, with_new_ids, without
from compactor.formats.text_agents import with_real_calls
from compactor.patterns import lazy_pattern

LIST_KEYS = ("messages", "history", "traj", "conversation", "conversations")
# The API refuses these in a name.
_NOT_IN_NAMES = lazy_pattern(r"[\s<|\\/>]+")


def list_key(record: Any) -> str | None:
    return next((key for key in LIST_KEYS if isinstance(as_dict(record).get(key), list)), None)


def message_list(record: Any) -> list[Any]:
    key = list_key(record)
    return as_list(record[key] if key else record)


def is_blank(record: Any) -> bool:
    """A chat with no messages, which bears no format's marks."""
    return (list_key(record) is not None or record == []) and not message_list(record)


def system_messages(record: Any) -> list[dict[str, Any]]:
    return [with_new_ids(message) for message in dicts(message_list(record)) if _is_system(message)]


def _is_system(message: dict[str, Any]) -> bool:
    return keyword(message.get("role")) in SYSTEM_ROLES


def with_messages(record: Any, messages: list[Any]) -> Any:
    """The same container, with other root keys kept."""
    if isinstance(record, list):
        return messages
    # The reply in `choices` was read as the last message.
    return {**with_new_ids(without(record, "choices")), list_key(record) or "messages": messages}


class MessageList(Format):
    """The formats of APIs and libraries whose record is a list of messages, bare or under a key."""

    def api_items(self, record: Any) -> list[Any]:
        return _with_reply(record)

    def with_api_items(self, record: Any, items: list[Any]) -> Any:
        return with_messages(record, items)


class OpenAI(MessageList):
    name = "openai"
    converts_as = "json"
    holds_many = True
    has_names = True

    def recognises(self, record: Any) -> bool:
        return any(
            isinstance(message, dict)
            and ("content" in message or "tool_calls" in message)
            and keyword(message.get("role")) in (*SPEAKERS, *SYSTEM_ROLES)
            for message in message_list(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.system(text_of(dig(record, "system")))
        read_messages(_with_reply(record), chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        if record is None:
            system = [{"role": "system", "content": text} for text in new.system]
        else:
            system = system_messages(record)
        return with_messages(record, system + list(map(_written, new.messages)))

    def next_step(self, path: Path, record: Any) -> str:
        return "send its messages in place of the old ones"


def _with_reply(record: Any) -> list[Any]:
    """A logged request holds its answer beside the messages."""
    messages = message_list(record)
    replies = [as_dict(choice.get("message")) for choice in dicts(dig(record, "choices"))[:1]]
    is_answered = any(keyword(dig(last, "role")) == "assistant" for last in messages[-1:])
    return messages if is_answered else messages + replies


def _written(message: Message) -> dict[str, str]:
    name = {"name": _NOT_IN_NAMES.sub("_", message.name)} if message.name else {}
    return {"role": message.role, **name, "content": message.text}


def read_messages(messages: list[Any], chat: ChatBuilder) -> None:
    """Messages in OpenAI's shape, which other formats turn theirs into."""
    replaced, live = _split_at_compaction(with_real_calls([as_dict(message) for message in messages]))
    spoken = [message for message in replaced if not _is_system(message)]
    chat.inactive(len(spoken))
    with chat.superseded() as earlier:
        _read_each(spoken, earlier)
    _read_each([*filter(_is_system, replaced), *live], chat)


def _split_at_compaction(messages: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Anthropic's API ignores all that stands before its last compaction block. A failed one has no content."""
    for index in reversed(range(len(messages))):
        message = messages[index]
        blocks = as_list(message.get("content"))
        for place, block in reversed(list(enumerate(blocks))):
            if dig(block, "type") == "compaction" and block.get("content"):
                before = [{**message, "content": blocks[:place]}] if place else []
                return messages[:index] + before, [{**message, "content": blocks[place:]}, *messages[index + 1 :]]
    return [], messages


def _read_each(messages: list[dict[str, Any]], chat: ChatBuilder) -> None:
    for message in messages:
        role, content = keyword(message.get("role")), message.get("content")
        chat.begin(message.get("timestamp") or message.get("created_at"))
        if role in SYSTEM_ROLES:
            chat.system(text_of(content))
        elif role in RESULT_ROLES:
            failed = message.get("is_error") is True or message.get("status") == "error"
            chat.result(output_of(content), message.get("tool_call_id"), failed=failed or None)
        elif speaker := speaker_of(message.get("role"), chat, message.get("name")):
            _read_speech(message, speaker, chat)


def _read_speech(message: dict[str, Any], role: Speaker, chat: ChatBuilder) -> None:
    if thinking := message.get("reasoning_content") or message.get("reasoning") or message.get("reasoning_details"):
        chat.remove("thinking block", text_of(thinking))
    if message.keys().isdisjoint(("content", "tool_calls", "function_call", "refusal")):
        chat.remove("unknown item")
    read_content(message.get("content"), role, chat)
    chat.say(role, message.get("refusal"))
    for call in dicts(message.get("tool_calls")):
        function = as_dict(call.get("function") or call.get("custom") or call)
        arguments = function.get("arguments") or function.get("input") or function.get("args")
        chat.call(function.get("name"), arguments, call.get("id"))
    if function := as_dict(message.get("function_call")):
        chat.call(function.get("name"), function.get("arguments"))
