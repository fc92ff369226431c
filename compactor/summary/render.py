"""Write a summary as Markdown."""

from dataclasses import replace
from itertools import pairwise

from compactor.chat import Message
from compactor.summary.entries import EntryWriter
from compactor.summary.markup import CALLS, CONVERSATION, FROM_CALLS, LATEST_ANSWER, STATE
from compactor.summary.summary import Summary
from compactor.text.sentences import CUT


def render_summary(summary: Summary) -> str:
    has_headings = summary.header.total is not None
    entries = summary.entries if has_headings else _with_gaps_marked(summary.entries)
    state_from = summary.state_from if has_headings else None
    cut = sum(state_from is None or entry.number < state_from for entry in entries)
    writer = EntryWriter(summary.entries, has_short_labels=summary.has_short_labels, is_numbered=has_headings)
    conversation, state = writer.lines(entries[:cut]), writer.lines(entries[cut:])
    if summary.latest_answer:
        state.append(LATEST_ANSWER.format(summary.latest_answer))
    state += [FROM_CALLS, summary.state.render()] * bool(summary.state)
    sections = {CALLS: [made.line() for made in summary.calls], STATE: state}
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
