"""A model's checked entries at any size: cut down if they are too long, and filled up with the chat's own words."""

import math
from collections.abc import Callable
from dataclasses import replace

from compactor.chat import Message
from compactor.llm.quoting import Quoted, Quoter, merged
from compactor.llm.restoring import Yardstick
from compactor.offline import OfflineDraft
from compactor.summary.protocol import Brief, Entry, Usage
from compactor.tokens import count_tokens

# However much there is to restore, the model's text keeps a share of the room for the messages that it covered:
# from the first of these to the second, by its merit.
SHARE_IF_THIN, SHARE_IF_DENSE = 0.15, 0.88
# Text that is merely cut short is about as dense as the first, and a good summary as the second.
THIN, DENSE = 0.9, 1.05
# Where things stand is not cut down unless it would take more than this of the model's text.
STATE_SHARE = 0.25
CORRECTIONS = 5
# Short of this share of the size asked for, the result could leave the band.
LEAST_FILLED = 0.85


class ModelDraft:
    """Room goes first to rules, then to the model's text, then to details that it lacks, then to whatever adds most."""

    def __init__(self, brief: Brief, written: list[Entry], covered: set[int], usage: Usage) -> None:
        """`covered` numbers the messages for which the model gave a usable reply. The rest are done offline."""
        self.brief, self.covered, self.usage = brief, covered, usage
        self.written = merged(written)
        if not written:
            self.filler = OfflineDraft(brief)
            return
        self.written_tokens = self._size(self.written)
        self.state = [entry for entry in self.written if entry.number >= (brief.state_from or math.inf)]
        days = {message.number: message.day for message in brief.messages}
        self.rules = [Entry(rule.number, "user", rule.text, days.get(rule.number)) for rule in brief.unpinned]
        self.shorteners: dict[int, OfflineDraft] = {}
        self.yardstick = Yardstick(brief, covered)
        self.quoter = Quoter(brief, covered, _text(self.written))
        self.written_share = self._written_share()
        kept, quotes = self._core(brief.budget)
        self.filler = OfflineDraft(brief, known=_text(kept + quotes))

    def within(self, tokens: int) -> list[Entry]:
        if not self.written:
            return self.filler.within(tokens)
        written, quotes = self._core(tokens)
        best = self._filled(tokens, lambda filling: self.quoter.combine(written, quotes, filling))
        if self._size(best.entries) < tokens * LEAST_FILLED:
            # Too little of the chat adds to the model's text, so anything not yet said will do.
            written = self._written_within(self._size(written) + tokens - self._size(best.entries))
            best = self._filled(tokens, lambda filling: self.quoter.combine(written, quotes, filling, is_choosy=False))
        self.usage = replace(self.usage, restored=best.restored)
        return best.entries

    def _filled(self, tokens: int, combine: Callable[[list[Entry]], Quoted]) -> Quoted:
        """Not all of the filling is used, so how much to ask for is found by trying."""
        best = combine([])
        bare = best_size = size = self._size(best.entries)
        asked = tokens - bare
        for _ in range(CORRECTIONS):
            if best_size >= tokens * 0.99:
                break
            tried = combine(self.filler.within(asked))
            size, previous = self._size(tried.entries), size
            if best_size < size <= tokens * 1.01:
                best, best_size = tried, size
            if size == previous and asked > tokens * 3:
                break
            asked = int(asked * min(3, (tokens - bare) / max(1, size - bare)))
        return best

    def _core(self, tokens: int) -> tuple[list[Entry], list[Entry]]:
        """The model's text, and the quotes that must go with it."""
        rules = self._as_many_as_fit(self.rules[::-1], tokens)[::-1]
        room = tokens - self._size(rules)
        written = self._written_within(int(room * self.written_share))
        room -= self._size(written) + self.yardstick.uncovered_tokens * tokens // max(1, self.brief.budget)
        # A model that stopped short of the end leaves it to us to say where things stand.
        state = self.yardstick.state if not self.state else []
        details = self.yardstick.missing_details(written + rules + state)
        return written, rules + self._as_many_as_fit(state + details, room)

    def _as_many_as_fit(self, entries: list[Entry], tokens: int) -> list[Entry]:
        fitting = []
        for entry in entries:
            if (size := self._size([entry])) <= tokens:
                fitting.append(entry)
                tokens -= size
        return fitting

    def _written_share(self) -> float:
        """What is left once there is room for all that the model left out, or more if its text has earned more."""
        budget = max(1, self.brief.budget)
        sizes = [(len(message.text), message.number in self.covered) for message in self.brief.messages]
        covered = sum(size for size, is_covered in sizes if is_covered) / sum(size for size, _ in sizes)
        found, lacking = self.yardstick.compare(self.written + self.rules)
        # Text earns its room by saying what selection would in as few tokens, or by being denser than selection.
        agreement = found / min(1, self.written_tokens / (budget * covered))
        density = self.yardstick.density(self.written, min(budget, self.written_tokens))
        merit = min(1, max(agreement**2, (density - THIN) / (DENSE - THIN)))
        earned = (SHARE_IF_THIN + (SHARE_IF_DENSE - SHARE_IF_THIN) * merit) * covered
        return max(earned, 1 - (lacking + self.yardstick.uncovered_tokens) / budget)

    def _written_within(self, tokens: int) -> list[Entry]:
        if tokens >= self.written_tokens:
            return self.written
        state = self.state if self._size(self.state) <= tokens * STATE_SHARE else []
        rest = self.written[: len(self.written) - len(state)]
        if len(rest) not in self.shorteners:
            # As condensed messages, the model's statements are kept or dropped but not reworded.
            messages = [Message(e.speaker, e.text, day=e.day, number=e.number, condensed=True) for e in rest]
            self.shorteners[len(rest)] = OfflineDraft(replace(self.brief, messages=messages, pinned=[], unpinned=[]))
        return self.shorteners[len(rest)].within(tokens - self._size(state)) + state

    def _size(self, entries: list[Entry]) -> int:
        return count_tokens(_text(entries)) + self.brief.labels.tokens * len(entries)


def _text(entries: list[Entry]) -> str:
    return "\n".join(entry.text for entry in entries)
