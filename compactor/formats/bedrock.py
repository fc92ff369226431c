"""Bedrock Converse: messages whose content blocks are told apart by their one key, and have no `type`."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import NewChat
from compactor.formats.blocks import blocks_of, call_block, result_block, text_of
from compactor.formats.fields import as_dict, dicts, dig, first_dicts, keyword
from compactor.formats.openai import MessageList, message_list, read_messages, system_messages, with_messages

Block = dict[str, Any]

OWN_BLOCKS = ("text", "toolUse", "toolResult", "reasoningContent", "guardContent")


class Bedrock(MessageList):
    name = "bedrock"
    roles_alternate = True

    def recognises(self, record: Any) -> bool:
        messages = [message for message in first_dicts(message_list(record)) if message.get("role")]
        blocks = [block for message in messages for block in dicts(message.get("content"))]
        return (
            any(block.get(key) for block in blocks for key in OWN_BLOCKS)
            and not any(block.get("type") for block in blocks)
            and not any(message.get("tool_calls") for message in messages)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.system(text_of(dig(record, "system")))
        messages = [
            {**message, "content": list(filter(None, map(_typed, blocks_of(message.get("content")))))}
            for message in dicts(message_list(record))
        ]
        read_messages(messages, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        messages = [{"role": message.role, "content": [{"text": message.text}]} for message in new.messages]
        return with_messages(record, system_messages(record) + messages)

    def next_step(self, path: Path, record: Any) -> str:
        return "send it with converse(), in place of the old request"


def _typed(block: Block) -> Block | None:
    """The block in Anthropic's shape."""
    if call := as_dict(block.get("toolUse")):
        return call_block(call.get("name"), call.get("input"), call.get("toolUseId"))
    if result := as_dict(block.get("toolResult")):
        content = result.get("content")
        output = text_of(content) or [item["json"] for item in dicts(content) if item.get("json")]
        return result_block(output, result.get("toolUseId"), failed=keyword(result.get("status")) == "error")
    if reasoning := block.get("reasoningContent"):
        return {"type": "thinking", "thinking": dig(reasoning, "reasoningText", "text")}
    if text := dig(block, "guardContent", "text", "text") or text_of(dig(block, "citationsContent", "content")):
        return {"text": text}
    for key, kind in (("image", "image"), ("audio", "audio"), ("document", "file"), ("video", "file")):
        if block.get(key):
            return {"type": kind, "filename": dig(block, key, "name")}
    return None if block.get("cachePoint") else block
