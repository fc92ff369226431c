"""What OpenClaw adds to pi's sessions: its own folder, and the notes in which it wraps a channel's messages."""

import re
from collections.abc import Iterable
from pathlib import Path

from compactor.filtering import ChatBuilder, fields_of
from compactor.formats.fields import app_folder
from compactor.patterns import lazy_pattern

_NOTE = lazy_pattern(
    r"^[A-Z][\w ]{0,60} \(untrusted[^()\n]{0,40}\):\n```json\n(?P<fields>(?:(?!```).*\n)*)```\n*"
    r"|^System: \[\d{4}-\d\d-\d\d [^\]\n]*\] Exec .*\n*"
    r"|^\[Queued messages while agent was busy\]\n*|^---\nQueued #\d+.*\n"
    r"|^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d [^\]\n]{1,12}\] "
    r"|\ARead HEARTBEAT\.md if it exists(?s:.*)",
    re.MULTILINE,
)
# Orders to the app, which the user never sees.
_ROUTING = lazy_pattern(r"\A(?:\[\[reply_to[^\]\n]*\]\]\s*|(?:NO_REPLY|HEARTBEAT_OK)\s*\Z)")


def openclaw_sessions() -> Iterable[Path]:
    return _home().glob("agents/*/sessions/*.jsonl")


def is_openclaws(path: Path) -> bool:
    return path.resolve().is_relative_to(_home().resolve())


def typed_text(text: str, chat: ChatBuilder) -> str:
    """The text without the app's notes, one of which names the sender."""
    for note in _NOTE.finditer(text):
        chat.remove("injected text", note[0])
        if note[0].startswith("Sender "):
            chat.name("user", fields_of(note["fields"]).get("name"))
    return _NOTE.sub("", text)


def reply_text(text: str) -> str:
    return _ROUTING.sub("", text)


def _home() -> Path:
    return app_folder("OPENCLAW_STATE_DIR", ".openclaw")
