"""Sizes as people write them: 0.25, 25%, 50000, 50k."""

import re

from compactor.errors import UsageError
from compactor.settings import OFFLINE

# With no --window and no known model. Most current models hold at least this much.
DEFAULT_WINDOW = 128_000

_TOKENS = re.compile(r"(\d{1,12}|\d{1,3}(?:[,_]\d{3}){1,3})(k?)", re.IGNORECASE)


def parse_ratio(value: float | str) -> float:
    text = str(value).strip()
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise UsageError(f"{text!r} is not a ratio; write it like 0.25 or 25%") from None


def parse_threshold(value: float | str | None, window: int | None, model: str | None) -> int | None:
    """`--if-over` in tokens, from a number of them or a share of the window."""
    if value is None:
        return None
    if tokens := _TOKENS.fullmatch(str(value).strip()):
        return int(tokens[1].replace(",", "")) * (1000 if tokens[2] else 1)
    try:
        share = parse_ratio(value)
    except UsageError:
        share = -1
    if not 0 <= share <= 1:
        raise UsageError(f"--if-over takes a share of the window or a number of tokens, like 70% or 50000, not {value}")
    return round(share * (window or _window_of(model) or DEFAULT_WINDOW))


def _window_of(model: str | None) -> int | None:
    if model in (None, "", OFFLINE):
        return None
    from compactor.llm import window_of

    return window_of(str(model))
