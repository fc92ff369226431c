"""Read one of our own summaries back from its Markdown."""

import re
from dataclasses import replace

from compactor.chat import Chat, Message, Speaker
from compactor.summary.calls_made import CallMade
from compactor.summary.header import parse_header
from compactor.summary.identity import Identity
from compactor.summary.markup import (
    ACKNOWLEDGEMENT,
    CALLS,
    CONVERSATION,
    IDENTITY_CLOSE,
    IDENTITY_OPEN,
    LATEST_ANSWER,
    NUMBERED_LABEL,
    SPEAKER_LABELS,
    STATE,
    TITLE,
)
from compactor.summary.summary import Summary

# A result converted to Markdown and pasted into a chat box starts with a few lines of its own.
_PASTED_OPENING = re.compile(r"\s*(?:(?:# [^\n]*\s+)?\*\*(?:User|Assistant):\*\*\s*)?")
# Format 1 has days in other forms than 2026-03-02, too.
_DAY = re.compile(r"\[(?=[^\]]*\d)[^\]]{1,70}\]")
_ROLES = {label: role for role, label in SPEAKER_LABELS.items()}


def parse_summary(text: str) -> Summary | None:
    """None unless the text is a summary of ours."""
    if TITLE not in text:
        return None
    text = _PASTED_OPENING.sub("", text, count=1)
    if f"{TITLE}\r\n" in text:
        text = text.replace("\r\n", "\n")
    identity, start = Identity(), 0
    if text.startswith(IDENTITY_OPEN) and (end := text.find(closing := f"\n{IDENTITY_CLOSE}\n\n")) >= 0:
        identity, start = Identity.parse(text[len(IDENTITY_OPEN) + 1 : end]), end + len(closing)
    if not (found := parse_header(text, start)):
        return None
    header, end = found
    entries, calls = _parse_body(text[end:].split("\n"))
    is_short = len(NUMBERED_LABEL.findall(text, end)) < len(entries)
    return Summary(header, identity, entries, calls, has_short_labels=is_short)


def is_untouched_result(chat: Chat) -> bool | None:
    """Whether nobody has chatted on in this result of ours; None if it is no result."""
    summary = parse_summary(chat.messages[0].text) if chat.messages else None
    if summary is None:
        return None
    return len(after_summary(chat.messages)) <= len(summary.header.following)


def after_summary(messages: list[Message]) -> list[Message]:
    is_acknowledged = len(messages) > 1 and messages[1].text == ACKNOWLEDGEMENT and not messages[1].calls
    return messages[2 if is_acknowledged else 1 :]


def _parse_body(lines: list[str]) -> tuple[list[Message], list[CallMade]]:
    speakers: dict[str, tuple[Speaker, str | None]] = {label: (role, None) for label, role in _ROLES.items()}
    entries: list[tuple[Message, list[str]]] = []
    calls: list[CallMade] = []
    section, day, number = CONVERSATION, None, 0
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        short, colon, rest = line.partition(": ")
        if line in (CONVERSATION, CALLS, STATE):
            section = line
        elif section == STATE and line.startswith(LATEST_ANSWER.partition("{")[0]):
            continue
        elif section != CONVERSATION and (made := CallMade.parse(line)):
            calls.append(made)
        elif _DAY.fullmatch(line) and (NUMBERED_LABEL.match(next_line) or next_line.partition(": ")[0] in speakers):
            day = line[1:-1]
        elif label := NUMBERED_LABEL.match(line):
            number, role, name = int(label[1]), _ROLES[label[2]], label[3]
            speakers[name or label[2]] = role, name
            entries.append((Message(role, day=day, number=number, name=name), [line[label.end() :]]))
        elif colon and short in speakers:
            number, (role, name) = number + 1, speakers[short]
            entries.append((Message(role, day=day, number=number, name=name), [rest]))
        elif entries:
            entries[-1][1].append(line)
        elif line.strip():
            entries.append((Message("summary", number=1), [line]))
    return [replace(entry, text="\n".join(text).strip()) for entry, text in entries], calls
