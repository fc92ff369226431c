"""Read one of our own summaries back from its Markdown."""

import re

from compactor.chat import Chat, Message
from compactor.summary.calls_made import CallMade
from compactor.summary.entries import parse_entries
from compactor.summary.header import parse_header
from compactor.summary.identity import Identity
from compactor.summary.markup import (
    ACKNOWLEDGEMENT,
    CALLS,
    CONVERSATION,
    FROM_CALLS,
    IDENTITY_CLOSE,
    IDENTITY_OPEN,
    LATEST_ANSWER,
    NUMBERED_LABEL,
    STATE,
    TITLE,
)
from compactor.summary.state import State, take_state
from compactor.summary.summary import Summary

# A result converted to Markdown and pasted into a chat box starts with a few lines of its own.
_PASTED_OPENING = re.compile(r"\A\s*+(?:(?:# [^\n]*+\s++)?\*\*(?:User|Assistant):\*\*\s*+)?")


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
    entries, calls, state = _parse_body(text[end:])
    is_short = len(NUMBERED_LABEL.findall(text, end)) < len(entries)
    return Summary(header, identity, entries, calls, state, has_short_labels=is_short)


def is_untouched_result(chat: Chat) -> bool | None:
    """Whether nobody has chatted on in this result of ours; None if it is no result."""
    summary = parse_summary(chat.messages[0].text) if chat.messages else None
    if summary is None:
        return None
    return len(after_summary(chat.messages)) <= len(summary.header.following)


def after_summary(messages: list[Message]) -> list[Message]:
    is_acknowledged = len(messages) > 1 and messages[1].text == ACKNOWLEDGEMENT and not messages[1].calls
    return messages[2 if is_acknowledged else 1 :]


def _parse_body(text: str) -> tuple[list[Message], list[CallMade], State]:
    text, _, section = text.partition(f"\n{FROM_CALLS}\n")
    state, after = take_state(section)
    spoken: list[str] = []
    calls: list[CallMade] = []
    current = CONVERSATION
    for line in f"{text}\n{after}".split("\n"):
        if line in (CONVERSATION, CALLS, STATE):
            current = line
        elif current != CONVERSATION and line.startswith("- ") and (made := CallMade.parse(line)):
            calls.append(made)
        elif not (current == STATE and line.startswith(LATEST_ANSWER.partition("{")[0])):
            spoken.append(line)
    return parse_entries(spoken), calls, state
