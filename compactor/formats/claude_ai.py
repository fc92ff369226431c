"""Claude.ai's export: each chat is a list of messages, linked into a tree in newer exports."""

from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat, cannot_load
from compactor.formats.blocks import read_content, read_upload, speaker_of, text_block
from compactor.formats.canvas import read_canvas, read_change
from compactor.formats.fields import as_dict, as_text, dicts, dig, iso_now, new_id, without
from compactor.formats.tree import Node, active_branch, count_left_out, new_chain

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
        if any(as_text(message.get(PARENT)) in nodes for message in messages):
            messages = active_branch(nodes, record.get(LEAF), PARENT, lambda node: node.get("created_at"))
            count_left_out(chat, nodes, messages, PARENT)
        for message in messages:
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
    attachments = dicts(message.get("attachments"))
    names = [file.get("file_name") for file in attachments]
    for file in [file for file in dicts(message.get("files")) if file.get("file_name") not in names] + attachments:
        read_upload("file", file.get("file_name"), file.get("extracted_content"), speaker, chat)
    # `text` repeats the blocks, thinking included.
    blocks = [block for block in dicts(message.get("content")) if block.get("text") or block.get("type") != "text"]
    blocks = [block for block in blocks if block.get("type") != "token_budget"]
    if not blocks:
        read_content(message.get("text"), speaker, chat)
    for is_artifact, run in groupby(blocks, _is_artifact):
        if is_artifact:
            for block in run:
                _read_artifact(as_dict(block.get("input")), chat)
        else:
            read_content([_shown(block) for block in run], speaker, chat)


def _shown(block: Node) -> Node:
    return {**block, "type": "text"} if block.get("type") == "voice_note" else block


def _is_artifact(block: Node) -> bool:
    """Newer ones are files in the folder that the app offers for download."""
    is_offered = block.get("name") in ("create_file", "str_replace") and "/outputs/" in as_text(
        dig(block, "input", "path")
    )
    return block.get("type") == "tool_use" and (block.get("name") == "artifacts" or is_offered)


def _read_artifact(fields: Node, chat: ChatBuilder) -> None:
    if "old_str" in fields and not fields.get("content"):
        read_change(chat, fields["old_str"], fields.get("new_str"))
        return
    path, kind = PurePosixPath(as_text(fields.get("path"))), as_text(fields.get("type"))
    is_prose = (kind or path.suffix) in ("text/markdown", "text/plain", ".md", ".txt", "")
    language = None if is_prose else as_text(fields.get("language")) or path.suffix[1:]
    read_canvas(chat, fields.get("title") or path.name, fields.get("content") or fields.get("file_text"), language)
