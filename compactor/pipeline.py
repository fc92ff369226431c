"""One chat in, one result out. No files and no printing."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby

from compactor.chat import Chat, Message, RemovedKind, Speaker
from compactor.errors import CompactError
from compactor.offline import shorten
from compactor.settings import Settings
from compactor.summary import budget
from compactor.summary.fit import fit
from compactor.summary.header import Origin
from compactor.summary.identity import fixed_items
from compactor.summary.markup import CUT
from compactor.summary.plan import plan_summary
from compactor.summary.protocol import Summariser, Usage
from compactor.summary.render import render_identity
from compactor.tokens import count_tokens


@dataclass(frozen=True)
class Tokens:
    """Sizes without system prompts: the chat in full, after filtering, and as written."""

    original: int = 0
    filtered: int = 0
    result: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.original + other.original, self.filtered + other.filtered, self.result + other.result)


@dataclass(frozen=True)
class Shape:
    """What the format to be written asks of the new chat."""

    summary_role: Speaker = "user"
    roles_alternate: bool = False
    # The chat is being converted, so it is written even if it cannot shrink.
    converts: bool = False
    # System prompts that the format has no place for.
    pins: tuple[str, ...] = ()
    # A rolling summary: it is always written, and may take this many tokens whatever the chat's size.
    allowance: int | None = None


@dataclass(frozen=True)
class Compaction:
    tokens: Tokens
    removed: Counter[RemovedKind]
    # Empty when the chat is skipped, and in a dry run with a model.
    messages: list[Message] = field(default_factory=list)
    summary: str | None = None
    skipped: str | None = None
    secrets: int = 0
    usage: Usage | None = None
    notes: tuple[str, ...] = ()


def compact_chat(chat: Chat, settings: Settings, summariser: Summariser, origin: Origin, shape: Shape) -> Compaction:
    filtered = sum(count_tokens(message.with_calls()) for message in chat.messages)
    in_full = sum(count_tokens(item.text) for item in chat.removed if item.text and item.kind != "inactive message")
    tokens = Tokens(filtered + in_full, filtered, filtered + in_full)
    unchanged = Compaction(tokens, Counter(item.kind for item in chat.removed))
    if not chat.messages:
        return replace(unchanged, skipped="it holds no messages")
    if settings.if_over is not None and tokens.original < settings.if_over:
        return replace(unchanged, skipped=f"its {tokens.original:,} tokens are under --if-over {settings.if_over:,}")
    settings = replace(settings, pins=(*shape.pins, *settings.pins))
    if not settings.strip_only and (result := _summarised(chat, settings, summariser, origin, shape, unchanged)):
        return result
    has_work = bool(chat.removed or settings.pins) if settings.strip_only else tokens.original > filtered
    if has_work or shape.converts:
        return _stripped(chat, settings, shape, unchanged)
    _check_limit(filtered, settings)
    if settings.strip_only:
        return replace(unchanged, skipped="there is nothing to filter out")
    kept_whole = settings.keep_last or settings.pins
    return replace(
        unchanged, skipped="what must be kept leaves nothing to shrink" if kept_whole else "too short to shrink"
    )


def _summarised(
    chat: Chat, settings: Settings, summariser: Summariser, origin: Origin, shape: Shape, unchanged: Compaction
) -> Compaction | None:
    """None if a summary would not make the chat smaller."""
    original, filtered = unchanged.tokens.original, unchanged.tokens.filtered
    ceiling = shape.allowance or budget.ceiling(filtered, original, settings)
    must_shrink = shape.allowance is None
    if filtered < budget.BAND_FROM and ceiling < budget.LEAST_USEFUL:
        return None
    plan = plan_summary(
        chat,
        settings,
        origin,
        filtered=filtered if must_shrink else max(filtered, budget.BAND_FROM),
        ceiling=ceiling,
        acknowledges=shape.roles_alternate and shape.summary_role == "user",
        shorten=shorten,
    )
    blank = plan.page.render([], [])
    least = plan.following_tokens + count_tokens(blank)
    if must_shrink and least >= original + sum(map(count_tokens, shape.pins)):
        return None
    if settings.dry_run and (estimate := summariser.estimate(plan.brief)):
        return replace(unchanged, tokens=Tokens(original, filtered, plan.room + plan.following_tokens), usage=estimate)
    draft = summariser.draft(plan.brief)
    summary, size = fit(plan.page, draft, plan.trail, room=plan.room, trail_room=plan.trail_room)
    messages = [Message(shape.summary_role, summary), *plan.following]
    size += plan.following_tokens
    if shape.roles_alternate and len(merged := _merge_runs(messages)) < len(messages):
        messages, size = merged, sum(count_tokens(message.text) for message in merged)
    is_empty = summary == blank and not plan.page.identity
    if must_shrink and ((size >= original and not shape.pins) or (is_empty and filtered < budget.BAND_FROM)):
        return None
    _check_limit(size, settings)
    notes = plan.notes
    if size > ceiling:
        notes = [*notes, f"pinned text and messages kept whole put the result {size - ceiling:,} tokens over the ratio"]
    return replace(
        unchanged,
        tokens=Tokens(original, filtered, size),
        messages=messages,
        summary=summary,
        secrets=plan.secrets,
        usage=draft.usage,
        notes=tuple(notes),
    )


def _stripped(chat: Chat, settings: Settings, shape: Shape, unchanged: Compaction) -> Compaction:
    messages = [Message("assistant" if m.role == "assistant" else "user", m.with_calls()) for m in chat.messages]
    size = unchanged.tokens.filtered
    if identity := render_identity(fixed_items(None, [], settings.pins)):
        messages.insert(0, Message("user", identity))
        size += count_tokens(identity)
    if shape.roles_alternate:
        messages = _merge_runs(messages)
        if messages[0].role != "user":
            messages.insert(0, Message("user", CUT))
    _check_limit(size, settings)
    return replace(unchanged, tokens=replace(unchanged.tokens, result=size), messages=messages)


def _merge_runs(messages: list[Message]) -> list[Message]:
    runs = groupby(messages, key=lambda message: message.role)
    return [Message(role, "\n\n".join(message.text for message in run)) for role, run in runs]


def _check_limit(size: int, settings: Settings) -> None:
    if settings.max_tokens and size > settings.max_tokens:
        raise CompactError(f"the result would take {size:,} tokens, over --max-tokens {settings.max_tokens:,}")
