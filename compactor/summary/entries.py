"""The entries of a summary or of a task, written as lines and read back."""

import re
from dataclasses import replace

from compactor.chat import Message, Speaker
from compactor.summary.markup import NUMBERED_LABEL, SPEAKER_LABELS, escape, label

_NEEDS_OWN_LINE = ("```", "~~~", "|", "#", "> ", "- ")
# Format 1 has days in other forms than 2026-03-02, too.
_DAY = re.compile(r"\[(?=[^\]]*\d)[^\]]{1,70}\]")
_ROLES = {label: role for role, label in SPEAKER_LABELS.items()}


class EntryWriter:
    def __init__(self, entries: list[Message], *, has_short_labels: bool = False, is_numbered: bool = True) -> None:
        self._is_short, self._is_numbered = has_short_labels, is_numbered
        self._shows_days = len({entry.day for entry in entries if entry.day}) > 1
        self._names = {entry.name for entry in entries if entry.name}
        self._day: str | None = None
        # The role that each name was last shown with.
        self._roles: dict[str, str] = {}

    def lines(self, entries: list[Message]) -> list[str]:
        lines = []
        for before, entry in zip([None, *entries], entries, strict=False):
            if self._shows_days and entry.day and entry.day != self._day:
                self._day = entry.day
                lines.append(f"[{entry.day}]")
            # The leading line break makes `escape` look at the first line too.
            text = escape("\n" + entry.text, self._names)[1:]
            gap = "\n" if text.startswith(_NEEDS_OWN_LINE) else " "
            role, name = SPEAKER_LABELS[entry.role], entry.name
            follows_on = before is not None and entry.number == before.number + 1
            is_known = not name or self._roles.get(name) == role
            if is_known and (not self._is_numbered or (self._is_short and follows_on)):
                lines.append(f"{name or role}: {gap.strip(' ')}{text}")
            else:
                self._roles[name or ""] = role
                lines.append(label(entry) + gap + text)
        return lines


def parse_entries(lines: list[str]) -> list[Message]:
    speakers: dict[str, tuple[Speaker, str | None]] = {label: (role, None) for label, role in _ROLES.items()}
    entries: list[tuple[Message, list[str]]] = []
    day, number = None, 0
    for line, next_line in zip(lines, [*lines[1:], ""], strict=False):
        short, colon, rest = line.partition(": ")
        if _DAY.fullmatch(line) and (NUMBERED_LABEL.match(next_line) or next_line.partition(": ")[0] in speakers):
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
    return [replace(entry, text="\n".join(text).strip()) for entry, text in entries]
