"""How many tokens the new chat may take, and how they are shared out."""

from dataclasses import dataclass, replace

from compactor.errors import CompactError
from compactor.settings import Settings

# From this many filtered tokens up, the ratio holds.
BAND_FROM = 500
# Under this many tokens, the header, the headings and the identity block's marks would leave no room for facts.
HEADINGS_FROM = 100
# Below BAND_FROM, the ratio gives way by up to this much, so that a small chat keeps its facts.
SMALL_CHAT_SLACK = 60
# Less than this holds a title and no facts.
LEAST_USEFUL = 50

LAST_TURNS_SHARE = 0.25
UNANSWERED_SHARE = 0.5
RULES_SHARE = 0.25
IDENTITY_MARK_TOKENS = 20
# When pinned text overruns the budget, the rest of the chat still gets this much of its usual share.
LEAST_SHARE = 0.25
ESSENTIAL_CALLS_SHARE = 0.06
# The state names no edit that has been committed, so it leaves room for a few.
LEAST_CALLS = 40
# Calls get this much of the share that they have in the chat.
CALLS_WEIGHT = 0.15
STATE_SHARE, SMALL_STATE, MOST_STATE = 0.05, 130, 450
# An open task's changes get this share. What is left of them, and quoted output, come on top, up to MOST_ON_TOP.
TASK_SHARE, MOST_ON_TOP = 0.1, 2000
# Under a hard limit, they take no more than this share of it, unless it leaves room beside the ratio.
TASK_LIMIT_SHARE = 0.4
# Of a hard limit, what finished steps may take as real calls.
KEPT_STEPS_SHARE = 0.5
# The request that is being worked on is not shortened below this, however small the chat.
WHOLE_REQUEST = 400


@dataclass(frozen=True)
class Budget:
    # The filtered chat's size, and the new chat's.
    source: int
    tokens: int
    # Pinned text and kept messages win over `tokens`. Nothing wins over this.
    limit: int | None = None
    # How many of the last messages follow whole; None for as many as fit their share.
    keep_last: int | None = None
    # Whether there is room for the full header and for headings.
    has_headings: bool = True
    limit_option: str = ""

    @classmethod
    def by_ratio(cls, filtered: int, original: int, settings: Settings) -> "Budget":
        tokens = int(filtered * settings.ratio)
        if filtered < BAND_FROM:
            tokens = min(tokens + SMALL_CHAT_SLACK * (BAND_FROM - filtered) // BAND_FROM, original - 1)
        tokens = settings.fit or tokens
        tokens = min(tokens, settings.limit or tokens)
        has_headings = filtered >= BAND_FROM and tokens >= HEADINGS_FROM
        return cls(filtered, tokens, settings.limit, settings.keep_last, has_headings, settings.limit_option)

    @property
    def is_useless(self) -> bool:
        return self.source < BAND_FROM and self.tokens < LEAST_USEFUL

    def plus_kept(self, count: int, tokens: int) -> "Budget":
        """The same for what comes before, with `count` last messages of this size on top."""
        total = self.tokens + tokens
        return replace(self, source=self.source + tokens, tokens=min(total, self.limit or total), keep_last=count)

    def plus(self, tokens: int) -> "Budget":
        return replace(self, tokens=min(self.tokens + tokens, self.limit or self.tokens + tokens))

    @property
    def requests_room(self) -> int:
        room = max(int(self.tokens * UNANSWERED_SHARE), WHOLE_REQUEST)
        return min(room, int(self.limit * (0.8 - TASK_LIMIT_SHARE))) if self.limit and room > self.limit / 2 else room

    def task_room(self, requests: int) -> tuple[int, int]:
        """For an open task whose requests take so many tokens: its share of the budget, and the most it may take."""
        share = min(requests, int(self.tokens * UNANSWERED_SHARE)) + int(self.tokens * TASK_SHARE)
        most = share + MOST_ON_TOP
        if self.limit:
            most = min(most, max(share + self.limit - self.tokens, requests + int(self.limit * TASK_LIMIT_SHARE)))
        return share, most

    def state_room(self, free: int, *, has_report: bool) -> int:
        usual = min(MOST_STATE, max(int(free * STATE_SHARE), SMALL_STATE))
        return min(usual * (2 if has_report else 1), free // 2)

    def summary_room(self, *, fixed: int, following: int, is_pinned: bool) -> int:
        room = self.tokens - following
        if is_pinned or self.keep_last:
            rest = max(0, self.source - fixed - following) * self.tokens / max(1, self.source)
            room = max(room, fixed + int(rest * LEAST_SHARE))
        if self.limit:
            room = min(room, self.limit - following)
            if room < fixed:
                problem = f"what must be kept whole takes {fixed + following:,} tokens"
                raise CompactError(f"{problem}, over {self.limit_option or self.limit}")
        return room

    def rules_room(self, free: int) -> int:
        return min(int(self.tokens * RULES_SHARE), free - IDENTITY_MARK_TOKENS) if self.tokens > HEADINGS_FROM else 0

    def calls_room(self, free: int, *, essential: int, total: int, stated: int) -> int:
        """What edits, commits and failures need, or more where the chat is mostly calls, less the `stated` tokens."""
        by_share = int(free * CALLS_WEIGHT * total / max(1, self.source))
        needed = min(essential, int(free * ESSENTIAL_CALLS_SHARE))
        return max(0, min(needed, LEAST_CALLS), min(total, max(needed, by_share)) - stated)
