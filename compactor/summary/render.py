"""Write a summary as Markdown."""

from dataclasses import replace
from itertools import pairwise

from compactor.chat import Message
from compactor.summary.markup import CALLS, CONVERSATION, LATEST_ANSWER, SPEAKER_LABELS, STATE, escape, label
from compactor.summary.summary import Summary
from compactor.text.sentences import CUT

_NEEDS_OWN_LINE = ("```", "~~~", "|", "#", "> ", "- ")


def render_summary(summary: Summary) -> str:
    has_headings = summary.header.total is not None
    entries = summary.entries if has_headings else _with_gaps_marked(summary.entries)
    state_from = summary.state_from if has_headings else None
    cut = sum(state_from is None or entry.number < state_from for entry in entries)
    writer = _EntryWriter(summary)
    conversation, state = writer.lines(entries[:cut]), writer.lines(entries[cut:])
    state += [made.line() for made in summary.calls if made.call.kind == "plan"]
    if summary.latest_answer:
        state.append(LATEST_ANSWER.format(summary.latest_answer))
    sections = {CALLS: [made.line() for made in summary.calls if made.call.kind != "plan"], STATE: state}
    opening = [summary.header.render(), *[f"\n{CONVERSATION}"] * bool(has_headings and conversation), *conversation]
    parts = [summary.identity.render(), "\n".join(opening)]
    parts += ["\n".join([heading, *lines]) for heading, lines in sections.items() if lines]
    return "\n\n".join(filter(None, parts))


def _with_gaps_marked(entries: list[Message]) -> list[Message]:
    """With no numbers to jump, a mark shows where messages were left out."""
    marked = list(entries)
    for place, (entry, after) in enumerate(pairwise(entries)):
        if after.number > entry.number + 1 and not entry.text.endswith(CUT) and not after.text.startswith(CUT):
            marked[place] = replace(entry, text=f"{entry.text}\n{CUT}")
    return marked


class _EntryWriter:
    def __init__(self, summary: Summary) -> None:
        self._is_short, self._is_numbered = summary.has_short_labels, summary.header.total is not None
        self._shows_days = len({entry.day for entry in summary.entries if entry.day}) > 1
        self._names = {entry.name for entry in summary.entries if entry.name}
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
