"""Cursor's agent transcripts: a line for each message, with no ids, times or tool results."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat, cannot_load
from compactor.formats.blocks import blocks_of, read_block, speaker_of, text_block
from compactor.formats.fields import as_text, dicts, dig, first_dicts, keyword

_OPENING, _CLOSING = "<user_query>", "</user_query>"
# What the app leaves in place of thinking.
_THINKING = "[REDACTED]"


class Cursor(Format):
    name = "cursor"
    has_system_prompt = False
    is_coding_agent = True

    def recognises(self, record: Any) -> bool:
        return any(
            line.get("role") and dig(line, "message", "content") and not (line.get("content") or line.get("uuid"))
            for line in first_dicts(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        for line in dicts(record):
            chat.begin()
            if keyword(line.get("type")) == "turn_ended" or not (speaker := speaker_of(line.get("role"), chat)):
                continue
            blocks = blocks_of(dig(line, "message", "content"))
            has_query = any(_OPENING in as_text(block.get("text")) for block in blocks)
            for block in blocks:
                if keyword(block.get("type")) != "text":
                    read_block(block, speaker, chat)
                elif speaker == "assistant":
                    _read_reply(as_text(block.get("text")), chat)
                elif has_query:
                    _read_query(as_text(block.get("text")), chat)
                else:
                    chat.say("user", block.get("text"))
        for message in chat.chat.messages:
            # No result is kept, so a missing one means nothing.
            for call in message.calls:
                call.end("done")

    def compose(self, record: Any, new: NewChat) -> Any:
        texts = (f"{_OPENING}\n{m.text}\n{_CLOSING}" if m.role == "user" else m.text for m in new.messages)
        return [
            {"role": message.role, "message": {"content": text_block(text)}}
            for message, text in zip(new.messages, texts, strict=True)
        ]

    def next_step(self, path: Path, record: Any) -> str:
        return cannot_load("Cursor")

    def session_files(self, folder: Path) -> Iterable[Path]:
        projects = (path for path in Path.home().glob(".cursor/projects/*") if _words(path.name) == _words(str(folder)))
        found = (path for project in projects for path in project.glob("agent-transcripts/**/*.jsonl"))
        return (path for path in found if path.parent.name != "subagents")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _read_query(text: str, chat: ChatBuilder) -> None:
    before, _, rest = text.partition(_OPENING)
    query, _, after = rest.rpartition(_CLOSING) if _CLOSING in rest else (rest, "", "")
    if injected := (before + after).strip():
        chat.remove("injected text", injected)
    chat.say("user", query.strip("\n"))


def _read_reply(text: str, chat: ChatBuilder) -> None:
    spoken, _, last_line = text.rstrip().rpartition("\n")
    if last_line == _THINKING:
        chat.remove("thinking block")
        text = spoken.rstrip()
    chat.say("assistant", text)
