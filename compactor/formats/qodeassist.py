"""QodeAssist chats: flat rows with numbered roles (0.1, 0.2), or messages of blocks (0.4)."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from compactor.chat import Speaker
from compactor.errors import CompactError
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.fields import as_dict, as_text, dicts, keyword, new_id, without

VERSIONS = ("0.1", "0.2", "0.4")
# The newest version that every release can open.
CONVERTED_VERSION = "0.2"
ROLES = ("system", "user", "assistant", "tool", "file_edit", "thinking")
EDIT_PREFIX = "QODEASSIST_FILE_EDIT:"


class QodeAssist(Format):
    name = "qodeassist"
    converts_as = "json"
    summary_role = "assistant"

    def recognises(self, record: Any) -> bool:
        root = as_dict(record)
        if "version" not in root or not isinstance(root.get("messages"), list):
            return False
        rows = dicts(root["messages"])
        if any("blocks" in row or type(row.get("role")) is int for row in rows):
            return True
        # Other apps number their files too; the released compressor writes one row with a role in words.
        return str(root["version"]) in VERSIONS and all(isinstance(row.get("content"), str) for row in rows)

    def read(self, record: Any, chat: ChatBuilder) -> None:
        root = as_dict(record)
        if (version := _version(root)) not in VERSIONS:
            raise CompactError(f"QodeAssist version {version[:20]} is not supported (only {', '.join(VERSIONS)})")
        for row in dicts(root.get("messages")):
            role = _role(row)
            if role not in ("tool", "file_edit"):
                chat.begin()
            if role == "system":
                chat.system("\n\n".join(as_text(block.get("text")) for block in _blocks(row, role)))
                continue
            for block in _blocks(row, role):
                _read_block(block, "user" if role == "user" else "assistant", chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        # `agent` ties the chat to an external agent's session, which still holds the old history.
        root = without(record, "agent")
        version = _version(root)
        spoken = [("system", text) for text in new.system] + [(message.role, message.text) for message in new.messages]
        root |= {"version": version, "messages": [_row(version, role, text) for role, text in spoken]}
        if new.source and record is not None:
            root["compressedFrom"] = str(new.source.absolute())
            root["compressedAt"] = datetime.now().isoformat(timespec="seconds")
        return root

    def made_from(self, record: Any) -> str | None:
        return as_text(record.get("compressedFrom")) or None

    def next_step(self, path: Path, record: Any) -> str:
        return "open it with Load Chat in QodeAssist's chat panel"


def _version(root: dict[str, Any]) -> str:
    return str(root.get("version") or CONVERTED_VERSION)


def _role(row: dict[str, Any]) -> str:
    role = row.get("role")
    return ROLES[role] if isinstance(role, int) and 0 <= role < len(ROLES) else keyword(role)


def _blocks(row: dict[str, Any], role: str) -> list[dict[str, Any]]:
    """A message's blocks; a flat row is turned into the blocks that 0.4 would hold."""
    if role not in ROLES:
        return [{}]
    if row.get("blocks") is not None:
        return dicts(row["blocks"])
    content = as_text(row.get("content"))
    if role == "tool":
        name, _, result = content.partition("\n")
        call = {"name": row.get("toolName") or name, "arguments": row.get("toolArguments")}
        return [{"type": "tool_call", "result": row.get("toolResult") or result, **call}]
    if role == "file_edit":
        return [{"type": "file_edit", "payload": content}]
    return [
        {"type": "thinking" if role == "thinking" else "text", "text": content},
        *({**file, "type": "attachment"} for file in dicts(row.get("attachments"))),
        *({**file, "type": "image"} for file in dicts(row.get("images"))),
    ]


def _read_block(block: dict[str, Any], role: Speaker, chat: ChatBuilder) -> None:
    match keyword(block.get("type")):
        case "text":
            chat.say(role, block.get("text"))
        case "thinking":
            chat.remove("thinking block", block.get("text"))
        case "tool_call":
            chat.call(block.get("name"), block.get("arguments"))
            chat.result(block.get("result"), failed=block.get("status") in ("failed", "error") or None)
        case "file_edit":
            payload = block.get("payload")
            edit = (payload if isinstance(payload, str) else json.dumps(payload)).removeprefix(EDIT_PREFIX)
            chat.call("edit", edit, outcome="done")
        case "attachment" | "image" as kind:
            chat.attachment(role, "image" if kind == "image" else "file", block.get("fileName"))
        case "permission" | "plan":
            chat.remove("injected text", block)
        case _:
            chat.remove("unknown item")


def _row(version: str, role: str, text: str) -> dict[str, Any]:
    if version == "0.4":
        return {"role": role, "id": new_id(), "blocks": [{"type": "text", "text": text}]}
    return {"role": ROLES.index(role), "content": text, "id": new_id()}
