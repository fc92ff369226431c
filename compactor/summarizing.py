"""`summarize`: a list of messages as one text, for a framework that keeps the chat itself."""

import json
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from compactor.api import as_pins, format_of_list, plain_value
from compactor.engines import summarise
from compactor.errors import UsageError
from compactor.fixed_size import plan_within
from compactor.formats import read_chat
from compactor.formats.objects import as_json
from compactor.settings import Settings
from compactor.summary.history import History
from compactor.summary.identity import Identity
from compactor.summary.plan import size_of
from compactor.summary.render import render_summary


def summarize(
    messages: Iterable[Any],
    max_tokens: int,
    *,
    pin: str | Sequence[str] = (),
    focus: str | None = None,
    format: str | None = None,
    model: str | None = None,
    api_base: str | None = None,
    window: int | None = None,
) -> str:
    """All of these messages as a summary of at most `max_tokens` tokens. It is empty if nothing fits.

    A summary from an earlier call, as the first message, is carried on with its rules. The options are `compact`'s.
    """
    settings = Settings(max_tokens=max_tokens, pins=as_pins(pin), model=model, api_base=api_base, window=window)
    if isinstance(messages, str | bytes | dict):
        raise UsageError("summarize() takes a list of messages")
    record = json.loads(json.dumps(as_json(list(messages))[0], default=plain_value))
    if not record:
        return ""
    chat = read_chat(format_of_list(record, format), record)
    plan = plan_within(History.of(chat), max_tokens, settings.pins, focus)
    if (fixed := Identity(plan.frame.identity.fixed)).with_fixed(settings.pins) != fixed:
        warnings.warn(f"pinned text was left out, as it does not fit in {max_tokens:,} tokens", stacklevel=2)
    summary = summarise(plan, settings)
    is_empty = not (summary.identity or summary.entries or summary.calls or summary.state)
    return "" if is_empty or size_of(summary) > max_tokens else render_summary(summary)
