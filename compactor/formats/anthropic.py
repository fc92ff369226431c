"""Anthropic Messages: OpenAI's shape, with the system prompt at the root and tools in content blocks."""

from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import NewChat
from compactor.formats.blocks import text_of
from compactor.formats.fields import as_dict, dicts, keyword
from compactor.formats.openai import OpenAI, message_list, with_messages

OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "image", "document")


class Anthropic(OpenAI):
    name = "anthropic"
    roles_alternate = True
    has_names = False

    def recognises(self, record: Any) -> bool:
        root, messages = as_dict(record), dicts(message_list(record))
        is_marked = (
            root.get("system") is not None
            or (keyword(root.get("model")).startswith("claude") and "max_tokens" in root)
            or any(
                keyword(block.get("type")).endswith(OWN_BLOCKS)
                for message in messages
                if isinstance(message.get("content"), list)
                for block in dicts(message["content"])
            )
        )
        roles = {keyword(message.get("role")) for message in messages} if is_marked else set()
        return bool(roles) and roles <= {"user", "assistant"}

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.system(text_of(as_dict(record).get("system")))
        super().read(record, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        if record is not None:
            return super().compose(record, new)
        root = {"system": "\n\n".join(new.system)} if new.system else {}
        return with_messages(root, [{"role": message.role, "content": message.text} for message in new.messages])
