"""Claude.ai's export: each chat is a list of messages, linked into a tree in newer exports."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat, cannot_load
from compactor.formats.blocks import read_content, speaker_of, text_block
from compactor.formats.fields import as_text, dicts, dig, iso_now, new_id, without
from compactor.formats.tree import Node, active_branch, new_chain

PARENT = "parent_message_uuid"
LEAF = "current_leaf_message_uuid"
NO_PARENT = "00000000-0000-4000-8000-000000000000"


class ClaudeAI(Format):
    name = "claude-ai"

    def recognises(self, record: Any) -> bool:
        return isinstance(record, dict) and "chat_messages" in record

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.title = as_text(dig(record, "name")) or None
        messages = dicts(dig(record, "chat_messages"))
        if dig(record, "chat_messages") and not messages:
            chat.remove("unknown item")
        nodes = {as_text(message.get("uuid")) or str(index): message for index, message in enumerate(messages)}
        is_tree = any(as_text(message.get(PARENT)) in nodes for message in messages)
        active = (
            active_branch(nodes, record.get(LEAF), PARENT, lambda node: node.get("created_at")) if is_tree else messages
        )
        chat.inactive(len(messages) - len(active))
        for message in active:
            _read_message(message, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        now = iso_now()
        messages = [
            {
                "uuid": own,
                "text": message.text,
                "content": text_block(message.text),
                "sender": "human" if message.role == "user" else "assistant",
                **{"created_at": now, "updated_at": now, "attachments": [], "files": [], PARENT: parent or NO_PARENT},
            }
            for message, (own, parent, _) in zip(new.messages, new_chain(len(new.messages)), strict=True)
        ]
        return {**without(record, "summary", LEAF), "uuid": new_id(), "chat_messages": messages}

    def next_step(self, path: Path, record: Any) -> str:
        return cannot_load("Claude.ai")


def _read_message(message: Node, chat: ChatBuilder) -> None:
    chat.begin(message.get("created_at"))
    if not (speaker := speaker_of(message.get("sender"), chat)):
        return
    files = {
        as_text(file.get("file_name")): file for file in dicts(message.get("files")) + dicts(message.get("attachments"))
    }
    for name, file in files.items():
        chat.attachment(speaker, "file", name, content=file.get("extracted_content"))
    # `text` repeats the blocks, thinking included.
    blocks = [block for block in dicts(message.get("content")) if block.get("text") or block.get("type") != "text"]
    read_content(
        [_shown(block) for block in blocks if block.get("type") != "token_budget"] or message.get("text"), speaker, chat
    )


def _shown(block: Node) -> Node:
    if block.get("type") == "voice_note":
        return {**block, "type": "text"}
    if block.get("name") == "artifacts" and block.get("type") == "tool_use":
        # Its `command` is "create" or "update", and nothing that was run.
        artifact = block.get("input")
        return {**block, "name": "write_artifact", "input": {"path": dig(artifact, "id"), "content": artifact}}
    return block
