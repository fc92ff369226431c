"""ChatGPT's export: each chat is a tree of nodes, with `current_node` at the end of the active branch."""

import re
import time
from pathlib import Path
from typing import Any

from compactor.chat import Speaker
from compactor.filtering import ChatBuilder, fields_of
from compactor.formats.base import Format, NewChat, cannot_load
from compactor.formats.blocks import name_field, speaker_of
from compactor.formats.canvas import read_canvas, read_change
from compactor.formats.fields import as_dict, as_list, as_text, dicts, dig, keyword, new_id, only
from compactor.formats.tree import Node, active_branch, count_left_out, new_chain
from compactor.patterns import lazy_pattern

KEPT_KEYS = ("title", "create_time", "update_time", "default_model_slug", "gizmo_id", "is_archived", "is_starred")
CANVAS_TOOLS = ("canmore.create_textdoc", "canmore.update_textdoc")
THOUGHTS = ("thoughts", "reasoning_recap")
_MARKER = lazy_pattern("【[^【】\n]{0,40}†[^【】\n]{0,200}】|\ue200([^\ue200\ue201]*)\ue201|[\ue203-\ue206]")
_ENTITY_NAME = lazy_pattern('entity\ue202\\["[^"]*", ?"([^"]*)"')


class ChatGPT(Format):
    name = "chatgpt"
    has_names = True

    def recognises(self, record: Any) -> bool:
        nodes = dig(record, "mapping")
        return isinstance(nodes, dict) and (
            "current_node" in record or any("message" in as_dict(node) for node in nodes.values())
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.title = as_text(dig(record, "title")) or None
        branch = _branch(record)
        count_left_out(chat, as_dict(dig(record, "mapping")), branch, "parent", lambda node: dig(node, "message"))
        in_canvas = False
        for message in _messages(branch):
            role = keyword(dig(message, "author", "role"))
            # A canvas and the remark after it are one answer.
            in_canvas = in_canvas and role != "user"
            if _is_shown(message) and not in_canvas:
                chat.begin(message.get("create_time"))
            in_canvas = in_canvas or message.get("recipient") in CANVAS_TOOLS
            _read_message(message, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        now = time.time()
        kept = [
            only(message, "author", "content", "metadata")
            for message in _messages(_branch(record))
            if _instructions(message)
        ]
        for message in kept:
            message["metadata"] = only(message.get("metadata"), "is_visually_hidden_from_conversation")
        spoken = [
            {
                "author": {"role": message.role, **name_field(message)},
                "content": {"content_type": "text", "parts": [message.text]},
            }
            for message in new.messages
        ]
        bodies = [None, *kept, *spoken]
        mapping = {}
        for body, (own, parent, children) in zip(bodies, new_chain(len(bodies)), strict=True):
            usual = {
                "id": own,
                "create_time": now,
                "status": "finished_successfully",
                "recipient": "all",
                "metadata": {},
            }
            mapping[own] = {"id": own, "message": body and usual | body, "parent": parent, "children": children}
        chat_id = new_id()
        return {
            **only(record, *KEPT_KEYS),
            "mapping": mapping,
            "current_node": own,
            "conversation_id": chat_id,
            "id": chat_id,
        }

    def next_step(self, path: Path, record: Any) -> str:
        return cannot_load("ChatGPT")


def _branch(record: Any) -> list[Node]:
    nodes = as_dict(dig(record, "mapping"))
    return active_branch(nodes, dig(record, "current_node"), "parent", lambda node: dig(node, "message", "create_time"))


def _messages(branch: list[Node]) -> list[Node]:
    return dicts([node.get("message") or None for node in branch])


def _text(content: Node) -> str:
    parts = "\n".join(part for part in as_list(content.get("parts")) if isinstance(part, str))
    return parts or as_text(content.get("text") or content.get("result") or content.get("content"))


def _instructions(message: Node) -> str:
    """The system prompt or custom instructions that a message holds."""
    content = as_dict(message.get("content"))
    if content.get("content_type") == "user_editable_context":
        return "\n\n".join(filter(None, (as_text(content.get(key)) for key in ("user_profile", "user_instructions"))))
    return _text(content) if keyword(dig(message, "author", "role")) == "system" else ""


def _is_shown(message: Node) -> bool:
    """Calls and their results go with the message before them."""
    is_call = as_text(message.get("recipient")) not in ("", "all", *CANVAS_TOOLS)
    is_thought = keyword(dig(message, "content", "content_type")) in THOUGHTS
    return not (is_call or is_thought or keyword(dig(message, "author", "role")) == "tool")


def _read_message(message: Node, chat: ChatBuilder) -> None:
    content, role = as_dict(message.get("content")), keyword(dig(message, "author", "role"))
    kind, recipient = keyword(content.get("content_type")), as_text(message.get("recipient"))
    if role == "system" or kind == "user_editable_context":
        chat.system(_instructions(message))
    elif kind in THOUGHTS:
        chat.remove("thinking block", content.get("thoughts") or _text(content))
    elif role == "tool":
        status = keyword(dig(message, "metadata", "aggregate_result", "status"))
        chat.result(_text(content), failed=kind == "system_error" or status.startswith("failed"))
        # Deep Research shows its report in a widget.
        widget = fields_of(dig(message, "metadata", "chatgpt_sdk", "widget_state"))
        if report := as_dict(widget.get("report_message")):
            chat.begin(message.get("create_time"))
            _read_speech(report, as_dict(report.get("content")), "assistant", chat)
    elif recipient in CANVAS_TOOLS:
        _read_textdoc(fields_of(_text(content)), chat)
    elif role == "assistant" and recipient not in ("", "all"):
        text = _text(content)
        is_query = recipient in ("browser", "web", "bio") and not text.startswith("{")
        chat.call(recipient, {"query": text} if is_query else text, outcome="done")
    elif dig(message, "metadata", "is_visually_hidden_from_conversation") or kind == "model_editable_context":
        chat.remove("injected text", _text(content))
    elif kind not in ("text", "multimodal_text", "code", ""):
        chat.remove("unknown item")
    elif speaker := speaker_of(role, chat, dig(message, "author", "name")):
        _read_speech(message, content, speaker, chat)


def _read_textdoc(fields: Node, chat: ChatBuilder) -> None:
    kind, _, language = as_text(fields.get("type")).partition("/")
    # A call that was cut off is no JSON, but still holds the draft.
    read_canvas(
        chat, fields.get("name"), fields.get("content") or fields.get("input"), language if kind == "code" else None
    )
    for update in dicts(fields.get("updates")):
        if update.get("pattern") == ".*":
            read_canvas(chat, "new version", update.get("replacement"), None)
        else:
            read_change(chat, update.get("pattern"), update.get("replacement"))


def _read_speech(message: Node, content: Node, role: Speaker, chat: ChatBuilder) -> None:
    files = dicts(dig(message, "metadata", "attachments"))
    for file in files:
        chat.attachment(
            role, "image" if keyword(file.get("mime_type")).startswith("image") else "file", file.get("name")
        )
    for part in as_list(content.get("parts")) or [content.get("parts") or content.get("text")]:
        kind = keyword(dig(part, "content_type"))
        if kind.endswith("asset_pointer"):
            if kind.startswith("image") and not files:
                chat.attachment(role, "image")
            continue
        text = part.get("text") if kind == "audio_transcription" else part
        chat.say(role, _MARKER.sub(_shown, text) if role == "assistant" and isinstance(text, str) else text)


def _shown(marker: re.Match[str]) -> str:
    """A citation is shown as nothing, a link with its address, a place or product by its name."""
    match (marker[1] or "").split("\ue202"):
        case ["url" | "video" | "navlist" | "link_title", title, target, *_]:
            return f"[{title}]({target})" if target.startswith("http") else title
    entity = _ENTITY_NAME.match(marker[1] or "")
    return entity[1] if entity else ""
