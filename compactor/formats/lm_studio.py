"""LM Studio conversations: each message has versions, one of them selected."""

from pathlib import Path
from typing import Any

from compactor.chat import Message, Speaker
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import blocks_of, read_block, speaker_of, text_block, text_of
from compactor.formats.fields import as_count, as_text, dicts, dig, first_dicts, keyword, new_id, now_ms, with_new_ids

Item = dict[str, Any]

ENDING = ".conversation"


class LMStudio(Format):
    name = "lm-studio"

    def recognises(self, record: Any) -> bool:
        return any("versions" in message for message in first_dicts(dig(record, "messages")))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.title = as_text(dig(record, "name")) or None
        fields = dicts(dig(record, "perChatPredictionConfig", "fields"))
        prompts = (field.get("value") for field in fields if field.get("key") == "llm.prediction.systemPrompt")
        chat.system(next(prompts, None) or dig(record, "systemPrompt"))
        for message in dicts(dig(record, "messages")):
            chat.begin()
            chat.inactive(len(dicts(message.get("versions"))) - 1)
            version = _selected(message)
            if _is_system(version):
                chat.system(text_of(version.get("content")))
            elif speaker := speaker_of(version.get("role"), chat):
                for step in dicts(version.get("steps")) or [version]:
                    _read_step(step, speaker, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        versions = [*filter(_is_system, map(_selected, dicts(record.get("messages")))), *map(_version, new.messages)]
        messages = [{"versions": [version], "currentlySelected": 0} for version in versions]
        return {**with_new_ids(record), "createdAt": now_ms(), "tokenCount": 0, "messages": messages}

    def next_step(self, path: Path, record: Any) -> str:
        return "put it in LM Studio's conversations folder (~/.lmstudio/conversations) and restart the app"

    def file_name(self, stem: str, extension: str, key: str) -> str:
        ending = ENDING if stem.endswith(ENDING) else ""
        return super().file_name(stem.removesuffix(ENDING), ending + extension, key)


def _selected(message: Item) -> Item:
    versions, index = dicts(message.get("versions")) or [{}], as_count(message.get("currentlySelected"))
    return versions[index if index is not None and index < len(versions) else -1]


def _is_system(version: Item) -> bool:
    return keyword(version.get("role")) == "system"


def _read_step(step: Item, role: Speaker, chat: ChatBuilder) -> None:
    if dig(step, "style", "type") == "thinking":
        chat.remove("thinking block", text_of(step.get("content")))
        return
    for block in blocks_of(step.get("content")):
        call_id = str(block.get("callId", block.get("toolCallRequestId")))
        match block.get("type"):
            case "toolCallRequest":
                chat.call(block.get("name"), block.get("parameters") or block.get("arguments"), call_id)
            case "toolCallResult":
                chat.result(block.get("content"), call_id)
            case "file":
                chat.attachment(role, "image" if block.get("fileType") == "image" else "file", block.get("name"))
            case _:
                read_block(block, role, chat)


def _version(message: Message) -> Item:
    content = text_block(message.text)
    if message.role == "user":
        return {"type": "singleStep", "role": "user", "content": content}
    step = {"type": "contentBlock", "stepIdentifier": new_id(), "content": content}
    step_in_context = {**step, "defaultShouldIncludeInContext": True, "shouldIncludeInContext": True}
    return {"type": "multiStep", "role": "assistant", "steps": [step_in_context]}
