"""Every format, in the order in which they are tried."""

from typing import Any

from compactor.chat import Chat
from compactor.errors import UsageError
from compactor.filtering import ChatBuilder
from compactor.formats.anthropic import Anthropic
from compactor.formats.base import Format
from compactor.formats.claude_code import ClaudeCode
from compactor.formats.markdown import Markdown
from compactor.formats.openai import OpenAI
from compactor.formats.qodeassist import QodeAssist

FORMATS: tuple[Format, ...] = (
    ClaudeCode(),
    QodeAssist(),
    # Most apps' files also look like these two, so they come last.
    Anthropic(),
    OpenAI(),
)
TARGETS: tuple[Format, ...] = (Markdown(), *(format for format in FORMATS if format.converts_as))


def detect(record: Any) -> Format | None:
    return next((format for format in FORMATS if format.recognises(record)), None)


def find_format(name: str, among: tuple[Format, ...] = FORMATS) -> Format:
    for format in among:
        if format.name == name.lower():
            return format
    raise UsageError(f"unknown format {name!r}; choose from {', '.join(sorted(format.name for format in among))}")


def read_chat(format: Format, record: Any) -> Chat:
    builder = ChatBuilder()
    format.read(record, builder)
    return builder.chat
