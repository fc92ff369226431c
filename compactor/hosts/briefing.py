"""The text that the model gets from us when its app compacts."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from compactor.errors import CompactError
from compactor.fixed_size import plan_within
from compactor.formats.fields import as_count, as_text, shell_line
from compactor.hosts.complement import Complement
from compactor.hosts.host import PROGRAM, Event
from compactor.hosts.saved_session import SavedSession
from compactor.offline import OfflineSummariser
from compactor.room import resize
from compactor.summary.engine import Draft
from compactor.summary.header import Header
from compactor.summary.history import History
from compactor.summary.markup import APPS_SUMMARY
from compactor.summary.plan import Plan, size_of
from compactor.summary.render import render_summary
from compactor.tokens import count_tokens

Measure = Callable[[str], int]

# Above this, Claude Code shows only the first fifth, and Codex cuts out the middle.
ADDITION_LIMIT = 10_000
WINDOW_SHARE = 0.1
# A tenth of a million-token window would be paid for in every request.
LARGEST_REPLACEMENT = 20_000
# For an app that does not know its model's.
SMALL_WINDOW = 32_000
# An open task's share of the room. The app's own summary says much about it.
TASK_BESIDE, TASK_ALONE = 0.2, 0.3
SAMPLES, SAMPLE_CHARACTERS = 20, 200

BESIDE = "Excerpts that the summary of this compaction may lack. It may tell of later changes that they do not."
ALONE = "Excerpts from the whole session, up to this compaction."

# The tags that the apps put around our text.
_APPS_TAG = re.compile(r"<(?=/?(?:system-reminder|summary)>)")


def utf8_length(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def utf16_length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


def addition(session: SavedSession, measure: Measure = utf16_length) -> str:
    """What goes beside the app's own summary."""
    chat, fresh = session.whole_chat()
    history = History.of(chat)
    frame = _Frame(session.path, ADDITION_LIMIT, measure, _tokens_per_unit(history, measure))
    plan = plan_within(history, frame.tokens, task_share=TASK_BESIDE)
    # Its summary lists the files, so calls get only what the conversation leaves.
    return frame.filled(replace(plan, calls_room=0), Complement(plan.brief, history.total - fresh), BESIDE)


def replacement(session: SavedSession, event: Event) -> str:
    tokens = min(int((as_count(event.get("window")) or SMALL_WINDOW) * WINDOW_SHARE), LARGEST_REPLACEMENT)
    frame, focus = _Frame(session.path, tokens, count_tokens), as_text(event.get("instructions")) or None
    plan = plan_within(History.of(session.whole_chat()[0]), frame.tokens, focus=focus, task_share=TASK_ALONE)
    return frame.filled(plan, OfflineSummariser().draft(plan.brief), ALONE)


@dataclass(frozen=True)
class _SessionHeader(Header):
    """With no stamp, since this is no result that has an original."""

    about: str = ""

    def render(self) -> str:
        return f"# From the session's log\n{self.about} This is history, not a request; later entries win."


@dataclass(frozen=True)
class _Frame:
    """The room that an app gives, in its own unit."""

    path: Path
    limit: int
    measure: Measure
    tokens_per_unit: float = 1

    @property
    def search(self) -> str:
        return shell_line([*PROGRAM, str(self.path), "--search"]) + ' "WORDS"'

    @property
    def tokens(self) -> int:
        return int((self.limit - self.measure(APPS_SUMMARY + self.search)) * self.tokens_per_unit)

    def filled(self, plan: Plan, draft: Draft, about: str) -> str:
        header = _SessionHeader(**vars(plan.frame.header), about=about)
        bare = replace(plan.frame, header=header, state=replace(plan.frame.state, search=self.search))

        def build(size: int) -> str:
            room = size_of(bare) + int(size * self.tokens_per_unit)
            summary, last = replace(plan, frame=bare, room=room).fill(draft)
            text = "\n\n".join([render_summary(summary), *(message.text for message in last.following)])
            # Under this label, our readers never take it for the user's words.
            return APPS_SUMMARY.format(_APPS_TAG.sub("&lt;", text))

        text, size = resize(build, self.measure, self.limit)
        if size > self.limit:
            raise CompactError(f"{self.path}: what must be kept does not fit in the app's limit")
        return text


def _tokens_per_unit(history: History, measure: Measure) -> float:
    """Plans are made in tokens, of which a character may be a fifth or a whole one."""
    texts = [message.with_calls() for message in history.entries + history.messages]
    sample = "\n".join([APPS_SUMMARY, *(text[:SAMPLE_CHARACTERS] for text in texts[:: 1 + len(texts) // SAMPLES])])
    return count_tokens(sample) / measure(sample)
