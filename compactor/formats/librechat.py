"""LibreChat's export of one chat: a tree of messages, flat or nested."""

from pathlib import Path
from typing import Any

from compactor.chat import Speaker
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import read_block, read_upload
from compactor.formats.fields import (
    as_dict,
    as_text,
    dicts,
    dig,
    first_dicts,
    iso_now,
    keyword,
    last_text,
    new_id,
    without,
)
from compactor.formats.gemini_api import media_kind
from compactor.formats.tree import Node, active_branch, count_left_out, new_chain

PARENT = "parentMessageId"
NO_PARENT = "00000000-0000-0000-0000-000000000000"


class LibreChat(Format):
    name = "librechat"

    def recognises(self, record: Any) -> bool:
        return any("isCreatedByUser" in message for message in first_dicts(_roots(record)))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.title = as_text(dig(record, "title")) or None
        chat.system(dig(record, "options", "promptPrefix") or dig(record, "options", "system"))
        nodes = _nodes(record)
        count_left_out(chat, nodes, branch := _branch(nodes), PARENT)
        for message in branch:
            chat.begin(message.get("createdAt"))
            _read_message(message, "user" if message.get("isCreatedByUser") else "assistant", chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        replies = [message for message in _branch(_nodes(record)) if not message.get("isCreatedByUser")]
        reply = {"sender": last_text(replies, "sender") or "Assistant", "model": last_text(replies, "model")}
        shared = {"conversationId": new_id(), "createdAt": iso_now(), "endpoint": dig(record, "endpoint")}
        messages = [
            {"messageId": own, PARENT: parent or NO_PARENT, **shared, "isCreatedByUser": message.role == "user"}
            | ({"sender": "User"} if message.role == "user" else reply)
            | {"text": message.text}
            for message, (own, parent, _) in zip(new.messages, new_chain(len(new.messages)), strict=True)
        ]
        layout = {"conversationId": shared["conversationId"], "branches": False, "recursive": False}
        return {**without(record, "messagesTree"), **layout, "messages": messages}

    def next_step(self, path: Path, record: Any) -> str:
        return "import it in LibreChat, under Settings, Data controls"


def _roots(record: Any) -> object:
    return dig(record, "messagesTree") or dig(record, "messages")


def _nodes(record: Any) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    waiting = dicts(_roots(record))[::-1]
    while waiting:
        message = waiting.pop()
        nodes[as_text(message.get("messageId")) or str(len(nodes))] = message
        waiting += dicts(message.get("children"))[::-1]
    return nodes


def _branch(nodes: dict[str, Node]) -> list[Node]:
    """The export does not say which branch was shown, so the newest is taken."""
    return active_branch(nodes, None, PARENT, lambda message: message.get("createdAt"))


def _read_message(message: Node, role: Speaker, chat: ChatBuilder) -> None:
    for file in dicts(message.get("files")):
        read_upload(media_kind(file.get("type")), file.get("filename"), file.get("text"), role, chat)
    if message.get("error") and role == "assistant":
        chat.remove("injected text", message.get("text"))
    elif parts := dicts(message.get("content")):
        for part in parts:
            _read_part(part, role, chat)
    else:
        chat.say(role, message.get("text"))


def _read_part(part: Node, role: Speaker, chat: ChatBuilder) -> None:
    match keyword(part.get("type")):
        case "text":
            chat.say(role, dig(part, "text", "value") or part.get("text"))
        case "think":
            chat.remove("thinking block", part.get("think"))
        case "tool_call":
            call = as_dict(part.get("tool_call"))
            call = {**call, **as_dict(call.get("function"))}
            output = call.get("output")
            chat.call(call.get("name") or call.get("type"), call.get("args") or call.get("arguments"), call.get("id"))
            chat.result(output, call.get("id"), failed=as_text(output).startswith("Error processing tool") or None)
        case "image_file":
            chat.attachment(role, "image", dig(part, "image_file", "filename"))
        case "error" | "summary" | "agent_update":
            chat.remove("injected text")
        case _:
            read_block(part, role, chat)
