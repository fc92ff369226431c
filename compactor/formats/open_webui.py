"""Open WebUI's export: a tree of messages, with thinking and tool calls as HTML inside their text."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder, Tags, attributes, inside
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import read_content, read_upload, speaker_of, text_of
from compactor.formats.fields import as_dict, as_list, as_text, dicts, dig, keyword, only, with_new_ids, without
from compactor.formats.responses import read_item
from compactor.formats.tree import Node, active_branch, count_left_out, new_chain

KEPT_KEYS = ("id", "title", "models", "params", "system", "options", "tags", "timestamp")
_DETAILS = Tags('details(?= type="(?:reasoning|tool_calls|code_interpreter)")')


class OpenWebUI(Format):
    name = "open-webui"

    def recognises(self, record: Any) -> bool:
        body = _body(record)
        return isinstance(dig(body, "history", "messages"), dict) or (body is not record and "messages" in body)

    def read(self, record: Any, chat: ChatBuilder) -> None:
        body = _body(record)
        chat.chat.title = as_text(body.get("title")) or None
        chat.system(dig(body, "params", "system") or body.get("system"))
        nodes, active = as_dict(dig(body, "history", "messages")), _active_messages(body)
        count_left_out(chat, nodes, active, "parentId")
        is_shared = len(set(map(_author, active)) - {""}) > 1
        for message in active:
            chat.begin(message.get("timestamp"))
            if keyword(message.get("role")) == "system":
                chat.system(text_of(message.get("content")))
            elif keyword(message.get("role")) == "user" and dig(message, "meta", "internal"):
                chat.remove("injected text", text_of(message.get("content")))
            elif speaker := speaker_of(message.get("role"), chat, is_shared and _author(message)):
                for file in dicts(message.get("files")):
                    kind = "image" if file.get("type") == "image" else "file"
                    text = dig(file, "file", "data", "content") or file.get("content")
                    read_upload(kind, file.get("name"), text, speaker, chat)
                if speaker == "user":
                    read_content(message.get("content"), speaker, chat)
                else:
                    _read_reply(message, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        body = _body(record)
        models = as_list(body.get("models"))
        system = [
            only(old, "role", "content") for old in _active_messages(body) if keyword(old.get("role")) == "system"
        ]
        spoken = system + [
            {"role": "user", "content": message.text, "models": models}
            if message.role == "user"
            else {"role": "assistant", "content": message.text, "model": next(iter(models), ""), "done": True}
            for message in new.messages
        ]
        messages = {
            own: {"id": own, "parentId": parent, "childrenIds": children, **message, "timestamp": int(time.time())}
            for message, (own, parent, children) in zip(spoken, new_chain(len(spoken)), strict=True)
        }
        history = {"messages": messages, "currentId": next(reversed(messages))}
        written = {**with_new_ids(only(body, *KEPT_KEYS)), "history": history, "messages": list(messages.values())}
        return written if body is record else {**with_new_ids(without(record, "share_id", "summary")), "chat": written}

    def next_step(self, path: Path, record: Any) -> str:
        step = "import it in Open WebUI, under Settings, Data Controls, Import Chats"
        with suppress(OSError), path.open("rb") as file:
            if file.read(1) == b"{":
                return f"put [ ] around it, as the app takes only lists, and {step}"
        return step


def _body(record: Any) -> Node:
    return as_dict(dig(record, "chat")) or (record if isinstance(record, dict) else {})


def _active_messages(body: Node) -> list[Node]:
    nodes, current = as_dict(dig(body, "history", "messages")), dig(body, "history", "currentId")
    return active_branch(nodes, current, "parentId", lambda node: node.get("timestamp")) or dicts(body.get("messages"))


def _author(message: Node) -> str:
    """The person who wrote it, which a chat with several people records."""
    author = dig(message, "user", "name") or message.get("user") or message.get("name")
    return as_text(author) if keyword(message.get("role")) == "user" else ""


def _read_reply(message: Node, chat: ChatBuilder) -> None:
    if not (text := text_of(message.get("content"))):
        for item in dicts(message.get("output")):
            read_item(item, chat)
    # The app does not always start a line for these.
    for tag, piece in _DETAILS.split(re.sub(r'(?<=[^\n`])(?=<details type=")', "\n", _closed(text))):
        if tag is None:
            chat.say("assistant", piece)
            continue
        fields = attributes(piece)
        if fields.get("type") == "reasoning":
            chat.remove("thinking block", inside(piece))
        else:
            chat.call(fields.get("name") or fields.get("type"), _unquoted(fields.get("arguments")))
            chat.result(_unquoted(fields.get("result") or fields.get("output")) or inside(piece))


def _closed(text: str) -> str:
    """A reply that was stopped while thinking has no closing tag."""
    return f"{text}</details>" if text.rfind('<details type="') > text.rfind("</details>") else text


def _unquoted(value: str | None) -> object:
    """Arguments and results are often JSON text that was encoded once more."""
    with suppress(ValueError, RecursionError):
        return json.loads(value or "")
    return value
