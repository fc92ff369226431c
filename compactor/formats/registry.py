"""Every format, in the order in which they are tried."""

from typing import Any

from compactor.chat import Chat
from compactor.errors import UsageError
from compactor.filtering import ChatBuilder
from compactor.formats.ai_sdk import AISDK
from compactor.formats.ai_studio import AIStudio
from compactor.formats.aider import Aider
from compactor.formats.anthropic import Anthropic
from compactor.formats.base import Format
from compactor.formats.bedrock import Bedrock
from compactor.formats.chatgpt import ChatGPT
from compactor.formats.claude_ai import ClaudeAI
from compactor.formats.claude_code import ClaudeCode
from compactor.formats.cline import Cline
from compactor.formats.codex import Codex
from compactor.formats.continue_dev import Continue
from compactor.formats.copilot import Copilot
from compactor.formats.copilot_cli import CopilotCLI
from compactor.formats.cursor import Cursor
from compactor.formats.gemini_api import GeminiAPI
from compactor.formats.gemini_cli import GeminiCheckpoint, GeminiCLI
from compactor.formats.langchain import LangChain
from compactor.formats.librechat import LibreChat
from compactor.formats.lm_studio import LMStudio
from compactor.formats.markdown import Markdown
from compactor.formats.misreading import refuse_look_alike
from compactor.formats.open_webui import OpenWebUI
from compactor.formats.openai import OpenAI
from compactor.formats.opencode import OpenCode
from compactor.formats.opencode_2 import OpenCode2
from compactor.formats.pi import Pi
from compactor.formats.pydantic_ai import PydanticAI
from compactor.formats.qodeassist import QodeAssist
from compactor.formats.qwen_code import QwenCode
from compactor.formats.responses import Responses
from compactor.formats.sharegpt import ShareGPT
from compactor.formats.sillytavern import SillyTavern

FORMATS: tuple[Format, ...] = (
    Markdown(),
    Aider(),
    QwenCode(),
    ClaudeCode(),
    Codex(),
    GeminiCLI(),
    GeminiCheckpoint(),
    OpenCode(),
    OpenCode2(),
    Pi(),
    CopilotCLI(),
    Cursor(),
    Copilot(),
    Cline(),
    Continue(),
    ChatGPT(),
    ClaudeAI(),
    OpenWebUI(),
    LibreChat(),
    AIStudio(),
    LMStudio(),
    SillyTavern(),
    QodeAssist(),
    ShareGPT(),
    LangChain(),
    PydanticAI(),
    AISDK(),
    Bedrock(),
    Responses(),
    GeminiAPI(),
    # Most apps' files also look like these two, so they come last.
    Anthropic(),
    OpenAI(),
)
TARGETS: tuple[Format, ...] = tuple(format for format in FORMATS if format.converts_as)


def detect(record: Any) -> Format | None:
    refuse_look_alike(record)
    return next((format for format in FORMATS if format.recognises(record)), None)


def find_format(name: str, among: tuple[Format, ...] = FORMATS) -> Format:
    for format in among:
        if format.name == name.lower():
            return format
    raise UsageError(f"unknown format {name!r}; choose from {', '.join(sorted(format.name for format in among))}")


def read_chat(format: Format, record: Any, *, in_depth: bool = False) -> Chat:
    """In depth, tool output from before the app's own summary is kept too."""
    builder = ChatBuilder(in_depth=in_depth)
    format.read(record, builder)
    return builder.chat
