"""How many tokens the new chat may take."""

from compactor.errors import CompactError
from compactor.settings import Settings

# From this many filtered tokens up, the ratio holds.
BAND_FROM = 500
# Under this ceiling, the header and headings would leave no room for facts.
HEADINGS_FROM = 100
# Below BAND_FROM, the ratio gives way by up to this much, so that a small chat keeps its facts.
SMALL_CHAT_SLACK = 60
# Less than this holds a title and no facts.
LEAST_USEFUL = 50

LAST_TURNS_SHARE = 0.25
UNANSWERED_SHARE = 0.5
RULES_SHARE = 0.25
# Under this ceiling, the identity block's own marks would crowd out the facts.
RULES_FROM = 100
IDENTITY_MARK_TOKENS = 20
# When pinned text overruns the budget, the rest of the chat still gets this much of its usual share.
LEAST_SHARE = 0.25
ESSENTIAL_TRAIL_SHARE = 0.15
# Calls get this much of the share that they have in the chat.
TRAIL_WEIGHT = 0.5


def ceiling(filtered: int, original: int, settings: Settings) -> int:
    tokens = int(filtered * settings.ratio)
    if filtered < BAND_FROM:
        tokens = min(tokens + SMALL_CHAT_SLACK * (BAND_FROM - filtered) // BAND_FROM, original - 1)
    return min(tokens, settings.max_tokens or tokens)


def summary_room(
    ceiling: int, settings: Settings, *, filtered: int, fixed: int, following: int, is_pinned: bool
) -> int:
    """The summary's tokens. Pinned text and `--keep-last` win over the ratio, never over `--max-tokens`."""
    room = ceiling - following
    if is_pinned or settings.keep_last:
        room = max(room, fixed + int(max(0, filtered - fixed - following) * settings.ratio * LEAST_SHARE))
    if settings.max_tokens:
        room = min(room, settings.max_tokens - following)
        if room < fixed:
            limit = f"--max-tokens {settings.max_tokens:,}"
            raise CompactError(f"what must be kept whole takes {fixed + following:,} tokens, over {limit}")
    return room


def rules_room(ceiling: int, free: int) -> int:
    return min(int(ceiling * RULES_SHARE), free - IDENTITY_MARK_TOKENS) if ceiling > RULES_FROM else 0


def trail_room(free: int, *, essential: int, total: int, filtered: int) -> int:
    """What edits, commits and failures need, or more where the chat is mostly calls."""
    by_share = int(free * TRAIL_WEIGHT * total / max(1, filtered))
    return max(0, min(total, max(min(essential, int(free * ESSENTIAL_TRAIL_SHARE)), by_share)))
