"""One chat in, one result out. No files and no printing."""

from collections import Counter
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from itertools import groupby, pairwise
from operator import add

from compactor.chat import Chat, Message, RemovedKind, Speaker
from compactor.errors import CompactError
from compactor.offline import shorten
from compactor.settings import Settings
from compactor.summary.budget import BAND_FROM, Budget
from compactor.summary.engine import Summariser, Usage
from compactor.summary.header import Origin
from compactor.summary.history import History
from compactor.summary.plan import Wishes, plan_summary
from compactor.summary.render import render_summary
from compactor.summary.whole import whole_chat
from compactor.text.sentences import CUT
from compactor.tokens import count_tokens

RESULTS_REMOVED = "[tool results removed]"


class _OverLimit(CompactError):
    pass


@dataclass(frozen=True)
class Tokens:
    """Sizes without system prompts: the chat in full, after filtering, and as written."""

    original: int = 0
    filtered: int = 0
    result: int = 0
    # The part of the result that hands a task over on top of the ratio: quoted output, real calls and the like.
    handover: int = 0

    @property
    def ratio(self) -> float:
        return (self.result - self.handover) / max(1, self.filtered)

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Target:
    """What the file to be written asks of the new chat."""

    summary_role: Speaker = "user"
    roles_alternate: bool = False
    # The chat is being converted, so it is written even if it cannot shrink.
    converts: bool = False
    # System prompts that the format has no place for.
    pins: tuple[str, ...] = ()
    # An example for training teaches its last answer, so that and its request stay whole.
    is_example: bool = False
    # How many messages of real calls will follow the new chat.
    kept_steps: int = 0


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


def tokens_of(chat: Chat) -> Tokens:
    """The sizes of a chat that is left as it is."""
    filtered = _size(chat.messages)
    in_full = sum(count_tokens(item.text) for item in chat.removed if item.text and item.kind != "inactive message")
    return Tokens(filtered + in_full, filtered, filtered + in_full)


def compact_chat(chat: Chat, settings: Settings, summariser: Summariser, origin: Origin, target: Target) -> Compaction:
    tokens = tokens_of(chat)
    filtered = tokens.filtered
    unchanged = Compaction(tokens, Counter(item.kind for item in chat.removed))
    if not chat.messages:
        return replace(unchanged, skipped="it holds no messages")
    if settings.if_over is not None and tokens.original < settings.if_over:
        return replace(unchanged, skipped=_under_threshold(tokens, settings))
    if target.is_example and chat.messages[-1].calls and not target.converts:
        return replace(unchanged, skipped="its last answer is a tool call, which must stay whole")
    settings = replace(settings, pins=(*target.pins, *settings.pins))
    if settings.fit and not settings.strip_only and filtered <= (settings.limit or 0):
        with suppress(_OverLimit):
            # If it fits only without what its open task needs, it is better summarised.
            return _unsummarised(chat, settings, target, unchanged, squeezes=False)
    if not settings.strip_only and (result := _summarised(chat, settings, summariser, origin, target, unchanged)):
        return result
    return _unsummarised(chat, settings, target, unchanged, squeezes=True)


def compact_before(
    steps: Chat, kept: Chat, chat: Chat, settings: Settings, summariser: Summariser, origin: Origin, target: Target
) -> Compaction:
    """Compact a chat whose last `steps` were split off. They will follow it as `kept`, and count in its sizes."""
    full, size = tokens_of(steps), tokens_of(kept).original
    _check_limit(size + 1, settings)
    rest = replace(settings, reserved=size, if_over=None)
    if settings.if_over is not None and (tokens := tokens_of(chat) + full).original < settings.if_over:
        return Compaction(tokens, Counter(), skipped=_under_threshold(tokens, settings))
    result = compact_chat(chat, rest, summariser, origin, replace(target, kept_steps=len(kept.messages)))
    if result.skipped:
        return replace(result, tokens=result.tokens + full)
    thinking = Counter(item.kind for item in steps.removed if item.kind == "thinking block")
    tokens = result.tokens + replace(full, result=size, handover=size)
    return replace(result, tokens=tokens, removed=result.removed + thinking)


def _under_threshold(tokens: Tokens, settings: Settings) -> str:
    return f"its {tokens.original:,} tokens are under --if-over {settings.if_over:,}"


def _unsummarised(
    chat: Chat, settings: Settings, target: Target, unchanged: Compaction, *, squeezes: bool
) -> Compaction:
    original, filtered = unchanged.tokens.original, unchanged.tokens.filtered
    has_work = bool(chat.removed or settings.pins) if settings.strip_only else original > filtered
    if (
        target.converts
        or (has_work and (settings.strip_only or not target.is_example))
        or (settings.fit and settings.pins)
    ):
        result = _stripped(chat, settings, target, unchanged, settings.limit if squeezes else None)
        if target.converts or settings.pins or not result.tokens.handover or result.tokens.result < original:
            _check_limit(result.tokens.result, settings)
            return result
    _check_limit(original, settings)
    if settings.fit and not settings.strip_only:
        return replace(unchanged, skipped=f"it fits in {settings.limit_option} as it is")
    if settings.strip_only:
        return replace(unchanged, skipped="there is nothing to filter out")
    kept_whole = settings.keep_last or settings.pins or target.is_example
    return replace(
        unchanged, skipped="what must be kept leaves nothing to shrink" if kept_whole else "too short to shrink"
    )


def _summarised(
    chat: Chat, settings: Settings, summariser: Summariser, origin: Origin, target: Target, unchanged: Compaction
) -> Compaction | None:
    """None if a summary would not make the chat smaller."""
    original, filtered = unchanged.tokens.original, unchanged.tokens.filtered
    if not (budget := _budget(chat, settings, target, unchanged.tokens)):
        return None
    alternates = target.roles_alternate or _alternates(chat.messages)
    acknowledges = alternates and target.summary_role == "user"
    wishes = Wishes(origin, settings.pins, settings.focus, acknowledges, not target.is_example, target.kept_steps)
    plan = plan_summary(History.of(chat), budget, wishes, shorten)
    if plan.last.tokens + plan.frame_tokens >= original + sum(map(count_tokens, target.pins)):
        return None
    if settings.dry_run and (estimate := summariser.estimate(plan.brief)):
        tokens = Tokens(original, filtered, plan.room + plan.last.tokens, plan.on_top)
        return replace(unchanged, tokens=tokens, usage=estimate)
    draft = summariser.draft(plan.brief)
    summary, last = plan.fill(draft)
    messages = [Message(target.summary_role, text := render_summary(summary)), *last.following]
    size = _size(messages := _alternating(messages, chat, target) if alternates else messages)
    is_empty = not (summary.identity or summary.entries or summary.calls)
    if (size >= original and not target.pins) or (is_empty and filtered < BAND_FROM):
        return None
    _check_limit(size, settings)
    notes = ["the unanswered last request took over half the budget and was shortened"] * bool(plan.last.shortened)
    if (excess := size - plan.on_top - budget.tokens) > 0:
        notes.append(f"pinned text and messages kept whole put the result {excess:,} tokens over the ratio")
    tokens = Tokens(original, filtered, size, plan.on_top)
    return Compaction(tokens, unchanged.removed, messages, text, None, plan.secrets, draft.usage, tuple(notes))


def _budget(chat: Chat, settings: Settings, target: Target, tokens: Tokens) -> Budget | None:
    """None if there is too little to summarise."""
    count = max(2, settings.keep_last or 0) if target.is_example else 0
    kept = _size([message for message in chat.messages if message.text][-count:]) if count else 0
    budget = Budget.by_ratio(tokens.filtered - kept, tokens.original - kept, settings)
    if budget.is_useless:
        return None
    return budget.plus_kept(count, kept) if count else budget


def _stripped(chat: Chat, settings: Settings, target: Target, unchanged: Compaction, limit: int | None) -> Compaction:
    original, filtered = unchanged.tokens.original, unchanged.tokens.filtered
    hands_over = not (settings.strip_only or target.is_example)
    whole = whole_chat(chat, settings.pins, hands_over=hands_over, goes_on=bool(target.kept_steps), limit=limit)
    messages = whole.messages
    if target.roles_alternate or _alternates(chat.messages, through_calls=False):
        messages = _alternating(messages, chat, target)
    size = filtered + whole.added if not whole.has_task else _size(messages)
    tokens = Tokens(original, filtered, size, max(0, size - filtered) * whole.has_task)
    return replace(unchanged, tokens=tokens, messages=messages, secrets=whole.secrets)


def _alternates(messages: list[Message], *, through_calls: bool = True) -> bool:
    """Whether the user and the assistant took turns, as many local chat templates insist."""
    return len(messages) > 1 and all(
        one.role != other.role or (through_calls and one.calls) for one, other in pairwise(messages)
    )


def _alternating(messages: list[Message], source: Chat, target: Target) -> list[Message]:
    runs = [list(run) for _, run in groupby(messages, key=lambda message: message.role)]
    merged = [run[0] if len(run) == 1 else Message(run[0].role, "\n\n".join(map(_named, run))) for run in runs]
    if not target.roles_alternate:
        return merged
    if merged[0].role != "user":
        merged.insert(0, Message("user", CUT))
    # An API would take a last message of the assistant's for the start of its own reply.
    if merged[-1].role == "assistant" and ((last := source.messages[-1]).calls or last.role != "assistant"):
        merged.append(Message("user", RESULTS_REMOVED if last.calls else last.text))
    return merged


def _named(message: Message) -> str:
    return f"{message.name}: {message.text}" if message.name else message.text


def _size(messages: list[Message]) -> int:
    return sum(count_tokens(message.with_calls()) for message in messages)


def _check_limit(size: int, settings: Settings) -> None:
    if settings.limit and size > settings.limit:
        raise _OverLimit(f"the result would take {size + settings.reserved:,} tokens, over {settings.limit_option}")
