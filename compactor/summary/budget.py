"""How many tokens the new chat may take."""

from compactor.settings import Settings

# From this many filtered tokens up, the ratio holds.
BAND_FROM = 500
# Below it, the ratio gives way by up to this much, so that a small chat keeps its facts.
SMALL_CHAT_SLACK = 60
# Less than this holds a title and no facts.
LEAST_USEFUL = 45

LAST_TURNS_SHARE = 0.25
UNANSWERED_SHARE = 0.5
RULES_SHARE = 0.25


def ceiling(filtered: int, original: int, settings: Settings) -> int:
    tokens = int(filtered * settings.ratio)
    if filtered < BAND_FROM:
        tokens = min(tokens + SMALL_CHAT_SLACK * (BAND_FROM - filtered) // BAND_FROM, int(original * 0.92))
    return min(tokens, settings.max_tokens or tokens)


def trail_tokens(room: int, *, essential: int, total: int, spoken: int) -> int:
    """The trail's share: what edits and commits need, or more where the chat is mostly calls."""
    share_of_chat = total / max(1, total + spoken)
    return min(total, max(min(essential, int(room * 0.15)), int(room * share_of_chat * 0.6)))
