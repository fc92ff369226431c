"""Fold messages into a rolling summary, by the same plan and summarisers as the command."""

from dataclasses import replace

from compactor.chat import Message
from compactor.engines import summarise
from compactor.errors import UsageError
from compactor.fixed_size import NO_ORIGIN, tokens_of
from compactor.offline import shorten
from compactor.settings import Settings
from compactor.summary.budget import Budget
from compactor.summary.header import Header
from compactor.summary.history import History
from compactor.summary.identity import Identity, take_blocks
from compactor.summary.markup import escape
from compactor.summary.overflow import lines_of, thinned
from compactor.summary.plan import Wishes, plan_summary, size_of
from compactor.summary.summary import Summary
from compactor.tokens import count_tokens

# The header and the identity block's marks leave no room in less.
LEAST_CAP = 150
# What the identity block may carry into a fold. New rules come on top, and the rest is for the conversation.
CARRIED_SHARE = 0.4
# A full summary is cut to this share before more comes in. Otherwise the best of thousands of turns would
# always beat what was said a moment ago.
OLDER_SHARE = 0.7


class RollingSummariser:
    def __init__(self, settings: Settings, cap: int) -> None:
        self.settings, self.cap = settings, cap
        self.pinned = Identity().with_fixed(settings.pins)
        # The identity block's lines that the first user message gave. They never give way.
        self.opening: list[str] | None = None
        self._last_aged: tuple[Summary, Summary] | None = None
        if cap < LEAST_CAP:
            raise UsageError(f"max_tokens must be at least {LEAST_CAP}")
        if count_tokens(self.pinned.render()) > cap * CARRIED_SHARE:
            raise UsageError(f"the pins take over {CARRIED_SHARE:.0%} of max_tokens; raise it")

    def fold(self, summary: Summary | None, messages: list[Message], *, with_model: bool = False) -> Summary:
        """Only a model can make this fail."""
        first = next((place for place, message in enumerate(messages) if message.role == "user"), None)
        if first is not None and (self.opening is None or summary is None):
            # The first rules are pinned before any others can take their room.
            opened = self._fold(summary, messages[: first + 1], with_model=False)
            self.opening = lines_of(opened.identity)
            summary = replace(summary or Summary(Header(NO_ORIGIN, None, ())), identity=opened.identity)
        return self._fold(summary, messages, with_model=with_model)

    def _fold(self, summary: Summary | None, messages: list[Message], *, with_model: bool) -> Summary:
        messages, blocks = take_blocks(list(map(self._without_giant_block, messages)))
        identity = (summary.identity if summary else Identity()).with_fixed([*blocks, *self.settings.pins])
        identity = thinned(identity, int(self.cap * CARRIED_SHARE), {*lines_of(self.pinned), *(self.opening or ())})
        if summary and size_of(summary) + tokens_of(messages) > self.cap:
            summary = self._aged(replace(summary, identity=identity))
            identity = summary.identity
        history = replace(History.after(summary, messages), identity=identity)
        return self._summarise(history, self.cap, with_model=with_model)

    def _without_giant_block(self, message: Message) -> Message:
        """A block that is too big on its own competes as ordinary text."""
        is_giant = sum(map(count_tokens, take_blocks([message])[1])) > self.cap * CARRIED_SHARE
        return replace(message, text=escape(message.text)) if is_giant else message

    def _aged(self, summary: Summary) -> Summary:
        """The same summary comes on every turn until the next batch, so the answer is kept."""
        if not self._last_aged or self._last_aged[0] != summary:
            tokens = int(self.cap * OLDER_SHARE)
            self._last_aged = summary, self._summarise(History.after(summary, []), tokens, with_model=False)
        return self._last_aged[1]

    def _summarise(self, history: History, tokens: int, *, with_model: bool) -> Summary:
        budget = Budget(tokens_of(history.entries + history.messages), tokens, limit=self.cap, keep_last=0)
        plan = plan_summary(history, budget, Wishes(NO_ORIGIN), shorten)
        return summarise(plan, self.settings if with_model else replace(self.settings, model=None))
