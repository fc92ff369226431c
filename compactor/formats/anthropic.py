"""Anthropic Messages: OpenAI's shape, with the system prompt at the root and tools in content blocks."""

from typing import Any

from compactor.formats.base import NewChat
from compactor.formats.blocks import RESULT_ROLES, SPEAKERS, blocks_of
from compactor.formats.fields import as_dict, dicts, keyword
from compactor.formats.openai import OpenAI, message_list, system_messages, with_messages

OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "image", "document", "compaction")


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
        roles = [keyword(message.get("role")) for message in messages] if is_marked else []
        # It may have a system message further on, but only OpenAI's opens with one in place of the root key.
        opens_with_system = roles[:1] == ["system"] and root.get("system") is None
        return not (opens_with_system or set(roles).isdisjoint(SPEAKERS) or set(roles) & {"developer", *RESULT_ROLES})

    def compose(self, record: Any, new: NewChat) -> Any:
        messages = [{"role": message.role, "content": message.text} for message in new.messages]
        if record is None:
            return with_messages({"system": "\n\n".join(new.system)} if new.system else {}, messages)
        later = system_messages(record)
        if isinstance(record, list) or not later:
            return with_messages(record, later + messages)
        # The turns that they followed are gone, and the list cannot open with one.
        blocks = blocks_of(record.get("system") or [])
        blocks += [block for message in later for block in blocks_of(message.get("content"))]
        return with_messages({**record, "system": blocks}, messages)
