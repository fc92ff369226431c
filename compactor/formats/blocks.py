"""Message content as the APIs shape it: a string, or a list of typed blocks."""

import re
from typing import Any

from compactor.chat import CallOutcome, Message, Speaker
from compactor.filtering import ChatBuilder
from compactor.formats.fields import as_dict, as_list, as_text, keyword
from compactor.patterns import lazy_pattern

TEXT_TYPES = frozenset({"text", "input_text", "output_text", ""})
THINKING_TYPES = frozenset({"thinking", "redacted_thinking", "reasoning"})
ATTACHMENT_KINDS = {
    **dict.fromkeys(("image", "image_url", "input_image"), "image"),
    **dict.fromkeys(("document", "file", "input_file", "container_upload"), "file"),
    **dict.fromkeys(("audio", "input_audio"), "audio"),
}
SPEAKERS: dict[str, Speaker] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model", "gpt", "chatgpt", "gemini", "bard", "bing"), "assistant"),
}
SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = (
    *("tool", "function", "ipython", "observation", "environment"),
    *("function_response", "function_result", "tool_response", "tool_result", "toolresult"),
)
# Words in the name of an unknown role that tell a model from a person, and either from the app's own records.
_MODEL_WORDS = frozenset({"agent", "llm", *(role for role, speaker in SPEAKERS.items() if speaker == "assistant")})
_RECORD_WORDS = frozenset(
    {"call", "result", "output", "info", "warning", "error", "status", "event", "log", "remove"}
    | {*SYSTEM_ROLES, *RESULT_ROLES, *THINKING_TYPES}
)
_PASTE_NAME = lazy_pattern(r"(?:paste|pasted[ _-](?:text|content))[\d _()-]*(?:\.txt)?|", re.IGNORECASE)
_ROLE_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+")


def speaker_of(role: object, chat: ChatBuilder, name: object = None) -> Speaker | None:
    """Who speaks in the message just begun. A role such as "customer" is also the speaker's name."""
    speaker = SPEAKERS.get(keyword(role))
    if speaker is None:
        words = {word.lower() for word in _ROLE_WORD.findall(as_text(role))}
        if not keyword(role) or words & _RECORD_WORDS:
            chat.remove("unknown item")
            return None
        speaker, name = "assistant" if words & _MODEL_WORDS else "user", name or role
    chat.name(speaker, name)
    return speaker


def name_field(message: Message) -> dict[str, str]:
    return {"name": message.name} if message.name else {}


def blocks_of(content: object) -> list[dict[str, Any]]:
    items = content if isinstance(content, list) else [content]
    return [
        {"type": "text", "text": item} if isinstance(item, str) else item
        for item in items
        if isinstance(item, str | dict)
    ]


def text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (as_text(block.get("text")) for block in blocks_of(content))))


def output_of(content: object) -> object:
    """A tool's output: its text, or whatever structure it has instead."""
    if isinstance(content, list) and all(
        keyword(block.get("type")) in ATTACHMENT_KINDS for block in blocks_of(content)
    ):
        return ""
    return text_of(content) or content


def read_content(content: object, role: Speaker, chat: ChatBuilder) -> None:
    if isinstance(content, str):
        chat.say(role, content)
        return
    blocks = blocks_of(content)
    if content and not blocks:
        chat.remove("unknown item")
    # Citations split a reply in mid-sentence.
    joiner = "" if any(as_list(block.get("citations")) for block in blocks) else "\n\n"
    for block in blocks:
        read_block(block, role, chat, joiner=joiner)


def read_block(block: dict[str, Any], role: Speaker, chat: ChatBuilder, *, joiner: str = "\n\n") -> None:
    kind = keyword(block.get("type"))
    if kind in THINKING_TYPES or block.get("thought") is True:
        chat.remove("thinking block", as_text(block.get("thinking") or block.get("text")))
    elif kind in TEXT_TYPES and "text" in block:
        chat.say(role, block["text"], joiner=joiner)
    elif kind == "compaction":
        chat.say("summary", block.get("content"))
    elif kind == "refusal":
        chat.say(role, block.get("refusal"))
    elif kind.endswith("tool_use"):
        chat.call(block.get("name"), block.get("input"), block.get("id"))
    elif kind.endswith("tool_result"):
        content = block.get("content")
        failed = keyword(as_dict(content).get("type")).endswith("_error") or block.get("is_error")
        verdict = None if failed is None else failed is True
        outcome: CallOutcome | None = "refused" if block.get("is_denied") is True else None
        chat.result(output_of(content), block.get("tool_use_id"), failed=verdict, outcome=outcome)
    elif kind in ATTACHMENT_KINDS:
        chat.attachment(role, ATTACHMENT_KINDS[kind], _attachment_name(block), content=_attachment_text(block))
    else:
        chat.remove("unknown item")


def read_upload(kind: str, name: object, text: object, role: Speaker, chat: ChatBuilder) -> None:
    """Apps turn a long paste into a file with no name, or a stock one. It is still part of what was said."""
    if as_text(text) and _PASTE_NAME.fullmatch(as_text(name)):
        chat.say(role, text)
    else:
        chat.attachment(role, kind, name, content=text)


def text_block(text: str, kind: str = "text") -> list[dict[str, str]]:
    return [{"type": kind, "text": text}]


def call_block(name: object, arguments: object, call_id: object) -> dict[str, Any]:
    """This and `result_block` put another library's tools in Anthropic's shape, which `read_block` reads."""
    return {"type": "tool_use", "name": name, "input": arguments, "id": call_id}


def result_block(output: object, call_id: object, *, failed: bool, denied: bool = False) -> dict[str, Any]:
    block = {"type": "tool_result", "content": output, "tool_use_id": call_id}
    return block | {"is_error": failed or None, "is_denied": denied}


def _attachment_text(block: dict[str, Any]) -> str:
    source = as_dict(block.get("source"))
    return as_text(source.get("data") if source.get("type") == "text" else block.get("content"))


def _attachment_name(block: dict[str, Any]) -> object:
    for holder in (block, as_dict(block.get("file")), as_dict(block.get("image_url")), as_dict(block.get("source"))):
        for key in ("filename", "title", "path", "url"):
            if holder.get(key):
                return holder[key]
    return None
