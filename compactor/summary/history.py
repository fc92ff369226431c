"""Ready a chat's messages for summarising: numbered, masked, and with an earlier summary of ours unfolded."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from compactor.chat import Message, Speaker
from compactor.secrets import mask_secrets
from compactor.summary.parse import EarlierSummary, after_summary, parse_summary
from compactor.text.dates import split_date_line

_NAME = re.compile(r"([^\W\d_][\w.'-]{0,19}(?: [^\W\d_][\w.'-]{0,19})?): ")
# Fewer messages than this can start alike by chance.
LEAST_NAMED = 4


@dataclass(frozen=True)
class History:
    earlier: EarlierSummary | None
    # The messages that stand whole in the file. Numbers go on from the earlier summary's.
    messages: list[Message]

    @property
    def condensed(self) -> list[Message]:
        return self.earlier.messages if self.earlier else []

    @property
    def total(self) -> int:
        earlier_total = self.earlier.header.total if self.earlier else None
        return max([earlier_total or 0, *(message.number for message in self.condensed + self.messages)])


def number_messages(messages: list[Message]) -> History:
    earlier = parse_summary(messages[0].text) if messages else None
    known: tuple[int, ...] = ()
    last = 0
    if earlier:
        messages = after_summary(messages)
        known = earlier.header.following if earlier.header.total else ()
        last = earlier.header.total or max((message.number for message in earlier.messages), default=0)
    numbers = (*known, *range(last + 1, last + 1 + len(messages)))
    numbered = [Message(m.role, m.text, m.calls, m.day, number) for m, number in zip(messages, numbers, strict=False)]
    return History(earlier, numbered)


def lift_dates(messages: list[Message]) -> list[Message]:
    """Move a date line that opens a message into `day`, for it and those after it."""
    lifted, day = [], None
    for message in messages:
        date, text = (None, message.text) if message.condensed else split_date_line(message.text)
        day = date or message.day or day
        lifted.append(message if day == message.day and not date else replace(message, text=text, day=day))
    return lifted


def lift_names(messages: list[Message], known: dict[Speaker, str]) -> tuple[list[Message], dict[Speaker, str]]:
    """Where a speaker opens nearly every message with "Name: ", the name becomes their label."""
    names = dict(known)
    for role in ("user", "assistant"):
        openings = [_NAME.match(m.text) for m in messages if m.role == role and m.text and not m.condensed]
        for name, times in Counter(opening[1] for opening in openings if opening).most_common(1):
            if times >= max(LEAST_NAMED, 0.9 * len(openings)) and name not in (*names.values(), "User", "Assistant"):
                names.setdefault(role, name)
    return [
        replace(m, text=m.text.removeprefix(f"{names[m.role]}: ")) if m.role in names else m for m in messages
    ], names


def masked(messages: list[Message]) -> tuple[list[Message], int]:
    """The messages without their secrets, and how many there were."""
    clean, total = [], 0
    for message in messages:
        text, found = mask_secrets(message.text)
        targets = [mask_secrets(call.target) for call in message.calls]
        found += sum(count for _, count in targets)
        if found:
            calls = [replace(call, target=target) for call, (target, _) in zip(message.calls, targets, strict=True)]
            message = replace(message, text=text, calls=calls)
        clean.append(message)
        total += found
    return clean, total


def relative_to(project: str | None, messages: list[Message], *, except_in: set[int]) -> list[Message]:
    """Paths from the project folder, but in the messages whose words must stay exact."""
    if not project or len(root := project.rstrip("/\\")) < 2:
        return messages
    inside = re.compile(rf"{re.escape(root)}(?<![\w./-]{re.escape(root)})[/\\](?=[\w.])")
    return [
        m if m.condensed or m.number in except_in or root not in m.text else replace(m, text=inside.sub("", m.text))
        for m in messages
    ]
