"""Markdown, to paste into any chat box. It is written, never read."""

from pathlib import Path
from typing import Any

from compactor.errors import CompactError
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat


class Markdown(Format):
    name = "markdown"
    converts_as = "text"
    holds_many = True

    def recognises(self, record: Any) -> bool:
        return False

    def read(self, record: Any, chat: ChatBuilder) -> None:
        raise CompactError("Markdown can be written but not read")

    def compose(self, record: Any, new: NewChat) -> Any:
        sections = [("system", text) for text in new.system] + [(m.role, m.text) for m in new.messages]
        return "\n\n---\n\n".join(f"**{role.title()}:**\n\n{text}" for role, text in sections) + "\n"

    def next_step(self, path: Path, record: Any) -> str:
        return "paste it into a new chat in any app"
