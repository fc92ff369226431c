"""Write the summary's Markdown."""

from dataclasses import dataclass

from compactor.summary.header import Header
from compactor.summary.markup import (
    CONVERSATION,
    IDENTITY_CLOSE,
    IDENTITY_OPEN,
    LATEST_ANSWER,
    SPEAKER_LABELS,
    STATE,
    TRAIL,
    escape,
)
from compactor.summary.protocol import Entry, Labels
from compactor.summary.trail import TrailLine

# Among short labels, a numbered one comes about this often.
ANCHOR_EVERY = 25


def render_identity(items: list[str]) -> str:
    return "\n".join([IDENTITY_OPEN, *items, IDENTITY_CLOSE]) if items else ""


@dataclass(frozen=True)
class Page:
    """All of a summary but its entries and its trail."""

    identity: list[str]
    header: Header
    labels: Labels
    state_from: int | None
    shows_days: bool
    # The number of a final answer that follows, where it says best where things stand.
    latest_answer: int | None = None

    def render(self, entries: list[Entry], trail: list[TrailLine]) -> str:
        has_headings = self.header.total is not None
        is_split = has_headings and self.state_from is not None
        cut = sum(entry.number < (self.state_from or 0) for entry in entries) if is_split else len(entries)
        writer = _EntryWriter(self.labels, shows_days=self.shows_days, numbered=has_headings)
        conversation, state = writer.lines(entries[:cut]), writer.lines(entries[cut:])
        state += [line.text for line in trail if line.is_plan]
        if self.latest_answer:
            state.append(LATEST_ANSWER.format(self.latest_answer))
        sections = [
            (TRAIL, [line.text for line in trail if not line.is_plan]),
            (STATE, state),
        ]
        opening = [self.header.render(), *conversation]
        if has_headings and conversation:
            opening.insert(1, f"\n{CONVERSATION}")
        parts = [render_identity(self.identity), "\n".join(opening)]
        parts += ["\n".join([heading, *lines]) for heading, lines in sections if lines]
        return "\n\n".join(filter(None, parts))


class _EntryWriter:
    def __init__(self, labels: Labels, *, shows_days: bool, numbered: bool) -> None:
        self.labels, self.shows_days, self.numbered = labels, shows_days, numbered
        self.day: str | None = None
        self.unintroduced = set(labels.names)

    def lines(self, entries: list[Entry]) -> list[str]:
        lines: list[str] = []
        anchor = speaker = None
        step = ANCHOR_EVERY if self.labels.short else 1
        for entry in entries:
            if self.shows_days and entry.day and entry.day != self.day:
                self.day, speaker = entry.day, None
                lines.append(f"[{entry.day}]")
            # The leading line break makes `escape` look at the first line too.
            text = escape("\n" + entry.text, self.labels.names.values())[1:]
            gap = "\n" if text.startswith(("```", "~~~", "|")) else " "
            role, name = SPEAKER_LABELS[entry.speaker], self.labels.names.get(entry.speaker)
            if entry.speaker in self.unintroduced or (
                self.numbered and (anchor is None or entry.number >= anchor + step)
            ):
                self.unintroduced.discard(entry.speaker)
                anchor = entry.number
                lines.append(f"**#{entry.number} {role}{f' ({name})' if name else ''}:**{gap}{text}")
            elif entry.speaker == speaker:
                lines.append(text)
            else:
                lines.append(f"{name or role}: {gap.strip(' ')}{text}")
            speaker = entry.speaker
        return lines
