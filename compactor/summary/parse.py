"""Read one of our own summaries back into its speakers."""

import re
from dataclasses import dataclass

from compactor.chat import Chat, Message, Speaker
from compactor.summary.header import Header, parse_header
from compactor.summary.markup import (
    ACKNOWLEDGEMENT,
    CONVERSATION,
    IDENTITY_CLOSE,
    IDENTITY_OPEN,
    LATEST_ANSWER,
    NUMBERED_LABEL,
    SPEAKER_LABELS,
    STATE,
    TITLE,
    TRAIL,
)
from compactor.summary.trail import parse_trail_line
from compactor.text.dates import DATE_LINE

# A result converted to Markdown and pasted into a chat box starts with a few lines of its own.
_PASTED_OPENING = re.compile(r"\s*(?:(?:# [^\n]*\s+)?\*\*(?:User|Assistant):\*\*\s*)?")


@dataclass(frozen=True)
class EarlierSummary:
    header: Header
    identity: str | None
    names: dict[Speaker, str]
    messages: list[Message]


def parse_summary(text: str) -> EarlierSummary | None:
    """None unless the text is a summary of ours."""
    if TITLE not in text:
        return None
    text = text[_PASTED_OPENING.match(text).end() :]  # type: ignore[union-attr]
    if f"{TITLE}\r\n" in text:
        text = text.replace("\r\n", "\n")
    identity, start = None, 0
    if text.startswith(IDENTITY_OPEN) and (end := text.find(closing := f"\n{IDENTITY_CLOSE}\n\n")) >= 0:
        identity, start = text[len(IDENTITY_OPEN) + 1 : end], end + len(closing)
    if not (found := parse_header(text, start)):
        return None
    header, end = found
    names: dict[Speaker, str] = {}
    return EarlierSummary(header, identity, names, _parse_body(text[end:].split("\n"), names))


def is_untouched_result(chat: Chat) -> bool | None:
    """Whether nobody has chatted on in this result of ours; None if it is no result."""
    summary = parse_summary(chat.messages[0].text) if chat.messages else None
    if summary is None:
        return None
    return len(after_summary(chat.messages)) <= len(summary.header.following)


def after_summary(messages: list[Message]) -> list[Message]:
    is_acknowledged = len(messages) > 1 and messages[1].text == ACKNOWLEDGEMENT and not messages[1].calls
    return messages[2 if is_acknowledged else 1 :]


def _parse_body(lines: list[str], names: dict[Speaker, str]) -> list[Message]:
    speakers = {label: speaker for speaker, label in SPEAKER_LABELS.items()}
    entries: list[tuple[Message, list[str]]] = []
    calls: list[Message] = []
    section, day, number = CONVERSATION, None, 1
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        label = NUMBERED_LABEL.match(line)
        short, colon, rest = line.partition(": ")
        if line in (CONVERSATION, TRAIL, STATE):
            section = line
        elif section == STATE and line.startswith(LATEST_ANSWER.partition("{")[0]):
            continue
        elif section != CONVERSATION and (steps := parse_trail_line(line)):
            calls += steps
        elif DATE_LINE.fullmatch(line) and (
            NUMBERED_LABEL.match(next_line) or next_line.partition(": ")[0] in speakers
        ):
            day = line[1:-1]
        elif label:
            number, speaker = int(label[1]), speakers[label[2]]
            if label[3]:
                names[speaker] = label[3]
                speakers.setdefault(label[3], speaker)
            entries.append((Message(speaker, day=day, number=number, condensed=True), [line[label.end() :]]))
        elif colon and short in speakers:
            entries.append((Message(speakers[short], day=day, number=number, condensed=True), [rest]))
        elif entries:
            entries[-1][1].append(line)
        elif line.strip():
            entries.append((Message("summary", number=number, condensed=True), [line]))
    for message, text in entries:
        message.text = "\n".join(text).strip()
    return sorted([message for message, _ in entries] + calls, key=lambda message: message.number)
