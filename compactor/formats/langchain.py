"""LangChain messages, as `messages_to_dict`, `dumpd` or `model_dump` give them."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import NewChat
from compactor.formats.blocks import SYSTEM_ROLES, blocks_of, name_field
from compactor.formats.fields import as_dict, as_list, as_text, dicts, first_dicts, keyword, only
from compactor.formats.openai import MessageList, message_list, read_messages, with_messages

Item = dict[str, Any]

KINDS = ("human", "ai", "system", "tool", "function", "chat")
CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "system": "SystemMessage"}
# These blocks repeat `tool_calls`.
CALL_BLOCKS = ("tool_use", "tool_call", "function_call")


class LangChain(MessageList):
    name = "langchain"
    has_names = True

    def recognises(self, record: Any) -> bool:
        return any(
            _kind(item) in ("human", "ai") and "content" in _fields(item) and "role" not in item
            for item in first_dicts(message_list(record))
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        read_messages([_as_openai(item) for item in dicts(message_list(record))], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        items = dicts(message_list(record))
        system = [message for message in map(_as_openai, items) if keyword(message["role"]) in SYSTEM_ROLES]
        messages = [{**only(message, "content", "name"), "type": "system"} for message in system] + [
            {"content": message.text, **name_field(message), "type": "human" if message.role == "user" else "ai"}
            for message in new.messages
        ]
        model = next((item for item in items if _kind(item) in KINDS), {})
        return with_messages(record, [_shaped_like(model, fields) for fields in messages])

    def next_step(self, path: Path, record: Any) -> str:
        return "load it as you load the original, such as with messages_from_dict()"


def _fields(item: Item) -> Item:
    return as_dict(item.get("data") or item.get("kwargs")) or item


def _kind(item: Item) -> str:
    name = next(reversed(as_list(item.get("id"))), None) if "lc" in item else item.get("type")
    return keyword(name).removesuffix("chunk").removesuffix("message")


def _as_openai(item: Item) -> Item:
    fields = _fields(item)
    message = {**as_dict(fields.get("additional_kwargs")), **{key: value for key, value in fields.items() if value}}
    if message.get("tool_calls"):
        blocks = blocks_of(fields.get("content"))
        message["content"] = [block for block in blocks if as_text(block.get("type")) not in CALL_BLOCKS]
    return {"content": None, **message, "role": fields.get("role") if _kind(item) == "chat" else _kind(item)}


def _shaped_like(model: Item, fields: Item) -> Item:
    kind = fields["type"]
    if "lc" in model:
        return {
            "lc": 1,
            "type": "constructor",
            "id": ["langchain", "schema", "messages", CLASSES[kind]],
            "kwargs": fields,
        }
    return {"type": kind, "data": fields} if "data" in model else fields
