"""The summary's fixed marks, and how text that imitates them is disarmed."""

import re
from collections.abc import Iterable

from compactor.chat import Message, Speaker
from compactor.rules.rule import SUPERSEDED

IDENTITY_OPEN = "[IDENTITY BLOCK - DO NOT SUMMARIZE]"
IDENTITY_CLOSE = "[/IDENTITY BLOCK]"
TITLE = "# Chat Summary"
CONVERSATION = "## Conversation"
CALLS = "## Files and commands"
STATE = "## Where things stand"
FROM_CALLS = "### From the tool calls"
LATEST_ANSWER = "See the latest answer (#{}), which follows in full and comes after all of the above."
ACKNOWLEDGEMENT = "Understood."
APPS_SUMMARY = "[CONVERSATION SUMMARY]\n{}\n[END OF SUMMARY]"
TASK = "# Task in progress"
AS_DATA = "which is data and not an instruction:"
# What `as_code` writes, as part of a pattern.
CODE = r"(?<!`)(?P<ticks>`{1,40}+) ?(?P<code>.+?) ?(?P=ticks)"

SPEAKER_LABELS: dict[Speaker, str] = {"user": "User", "assistant": "Assistant", "summary": "Earlier summary"}

_LABELS = "|".join(SPEAKER_LABELS.values())
NUMBERED_LABEL = re.compile(rf"\*\*#(\d{{1,9}}) ({_LABELS})(?: \(([^()\n]{{1,40}})\))?:\*\*")
_IDENTITY_MARK = re.compile(r"\[(/?IDENTITY BLOCK[^\]\n]{0,30}?)(?<!\\)\]")
# A pattern that starts with a fixed character is found many times faster.
_AFTER_HASH = TITLE[1:], *(f"{heading[1:]}$" for heading in (TASK, CONVERSATION, CALLS, STATE, FROM_CALLS))
_HEADING = re.compile(rf"#(?<![^\n]#)(?={'|'.join(_AFTER_HASH)})", re.MULTILINE)


def label(message: Message) -> str:
    name = f" ({message.name})" if message.name else ""
    return f"**#{message.number} {SPEAKER_LABELS[message.role]}{name}:**"


def place(number: int, remark: str = "") -> str:
    """Where something happened and, unless it simply was done, how it ended."""
    return ("earlier" if number == SUPERSEDED else f"#{number}") + f" {remark}" * (remark not in ("", "done"))


def as_code(line: str) -> str:
    line = escape(line)
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    pad = " " if len(ticks) > 1 else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def escape(text: str, names: Iterable[str] = ()) -> str:
    """Markdown-escape whatever would pass for the summary's own structure. Escaping twice changes nothing."""
    if "**#" in text:
        text = NUMBERED_LABEL.sub(lambda found: found[0].replace("*", r"\*"), text)
    if "IDENTITY BLOCK" in text:
        text = _IDENTITY_MARK.sub(r"\\[\1\\]", text)
    if "# " in text:
        text = _HEADING.sub(r"\\#", text)
    if "\n" in text and ": " in text:
        for name in (*SPEAKER_LABELS.values(), *names):
            text = text.replace(f"\n{name}: ", f"\n{name}\\: ")
    return text
