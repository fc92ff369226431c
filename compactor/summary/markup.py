"""The summary's fixed marks, and how text that imitates them is disarmed."""

import re
from collections.abc import Iterable

from compactor.chat import Message, Speaker

IDENTITY_OPEN = "[IDENTITY BLOCK - DO NOT SUMMARIZE]"
IDENTITY_CLOSE = "[/IDENTITY BLOCK]"
TITLE = "# Chat Summary"
CONVERSATION = "## Conversation"
CALLS = "## Files and commands"
STATE = "## Where things stand"
LATEST_ANSWER = "See the latest answer (#{}), which follows in full and comes after all of the above."
ACKNOWLEDGEMENT = "Understood."

SPEAKER_LABELS: dict[Speaker, str] = {"user": "User", "assistant": "Assistant", "summary": "Earlier summary"}

_LABELS = "|".join(SPEAKER_LABELS.values())
NUMBERED_LABEL = re.compile(rf"\*\*#(\d{{1,9}}) ({_LABELS})(?: \(([^()\n]{{1,40}})\))?:\*\*")
_IDENTITY_MARK = re.compile(r"\[(/?IDENTITY BLOCK[^\]\n]{0,30}?)(?<!\\)\]")
_HEADING = re.compile(rf"^(?={TITLE}|{CONVERSATION}$|{CALLS}$|{STATE}$)", re.MULTILINE)


def label(message: Message) -> str:
    name = f" ({message.name})" if message.name else ""
    return f"**#{message.number} {SPEAKER_LABELS[message.role]}{name}:**"


def escape(text: str, names: Iterable[str] = ()) -> str:
    """Markdown-escape whatever would pass for the summary's own structure. Escaping twice changes nothing."""
    if "**#" in text:
        text = NUMBERED_LABEL.sub(lambda found: found[0].replace("*", r"\*"), text)
    if "IDENTITY BLOCK" in text:
        text = _IDENTITY_MARK.sub(r"\\[\1\\]", text)
    if "# " in text:
        text = _HEADING.sub(r"\\", text)
    if "\n" in text:
        for name in (*SPEAKER_LABELS.values(), *names):
            text = text.replace(f"\n{name}: ", f"\n{name}\\: ")
    return text
