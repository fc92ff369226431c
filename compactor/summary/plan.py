"""Divide a chat into what is pinned, what follows word for word and what is summarised."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from compactor.chat import Message
from compactor.errors import CompactError
from compactor.secrets import mask_secrets
from compactor.settings import Settings
from compactor.summary import budget
from compactor.summary.header import Header, Origin
from compactor.summary.history import History, lift_dates, lift_names
from compactor.summary.identity import fixed_items, pin_rules, rule_line, rules_in, take_blocks
from compactor.summary.last_turns import last_exchanges, last_messages, unanswered_request
from compactor.summary.markup import ACKNOWLEDGEMENT
from compactor.summary.protocol import Brief, Labels, Rule
from compactor.summary.render import Page, render_identity
from compactor.summary.rules import find_rules
from compactor.summary.trail import Trail
from compactor.tokens import count_tokens

# Messages shorter than this on average cannot afford a numbered label each.
SHORT_TURN_TOKENS = 70
# When pinned text overruns the budget, the rest of the chat still gets this much of its usual share.
LEAST_SHARE = 0.25


@dataclass(frozen=True)
class Plan:
    page: Page
    brief: Brief
    trail: Trail
    # The messages after the summary, and their size.
    following: list[Message]
    following_tokens: int
    room: int
    trail_room: int
    secrets: int
    notes: list[str]


def plan_summary(
    history: History,
    settings: Settings,
    origin: Origin,
    *,
    filtered: int,
    ceiling: int,
    acknowledges: bool,
    shorten: Callable[[Message, int], str],
) -> Plan:
    is_small = filtered < budget.BAND_FROM
    following, shortened = _following(history.messages, settings, ceiling, is_small=is_small, shorten=shorten)
    notes = ["the unanswered last request took over half the budget and was shortened"] if shortened else []
    numbers = tuple(message.number for message in following)
    whole = set(numbers) - {message.number for message in shortened}
    rest = [replace(message, text="") if message.number in whole else message for message in history.messages]
    messages, blocks = take_blocks(sorted(history.condensed + rest, key=lambda message: message.number))
    messages, secrets = _masked(messages)
    messages, names = lift_names(lift_dates(messages), history.earlier.names if history.earlier else {})

    if acknowledges and following and following[0].role == "user":
        following = [Message("assistant", ACKNOWLEDGEMENT), *following]
    following_tokens = sum(count_tokens(message.text) for message in following)
    header = Header(origin, None if is_small else history.total, numbers)
    carried = history.earlier.identity if history.earlier else None
    identity = fixed_items(carried, blocks, settings.pins)
    fixed = count_tokens(render_identity(identity)) + count_tokens(header.render())
    room = _room(
        ceiling,
        settings,
        filtered=filtered,
        fixed=fixed,
        following=following_tokens,
        may_overrun=bool(identity or settings.keep_last),
    )

    earlier_rules = rules_in(carried or "")
    # In a small chat, the block's own marks would crowd out the facts.
    rules_room = min(int(ceiling * budget.RULES_SHARE), room - fixed - 20) if ceiling > 100 else 0
    pinned, unpinned = pin_rules(find_rules(messages, earlier_rules), rules_room)
    identity += map(rule_line, pinned)

    trail = Trail(messages)
    spoken = [message for message in messages if message.text and (message.condensed or message.number not in numbers)]
    free = room - count_tokens(render_identity(identity)) - count_tokens(header.render())
    trail_room = budget.trail_tokens(
        free, essential=trail.essential_tokens, total=trail.tokens, spoken=filtered - trail.tokens
    )
    is_short = not trail.tokens and filtered < SHORT_TURN_TOKENS * len(spoken)
    labels = Labels(is_small or is_short, names)
    state_from = _state_from(spoken)
    shows_days = len({message.day for message in messages if message.day}) > 1
    brief = Brief(
        spoken,
        max(0, free - trail_room),
        labels,
        [Rule(rule.number, mask_secrets(rule.text)[0]) for rule in earlier_rules] + pinned,
        unpinned,
        _masked(following)[0],
        state_from,
        mask_secrets(settings.focus)[0] if settings.focus else None,
    )
    page = Page(identity, header, labels, state_from, shows_days)
    return Plan(page, brief, trail, following, following_tokens, room, trail_room, secrets, notes)


def _following(
    messages: list[Message], settings: Settings, ceiling: int, *, is_small: bool, shorten: Callable[[Message, int], str]
) -> tuple[list[Message], list[Message]]:
    """The last turns as they will be written, and those of them that had to be shortened."""
    shortened = []
    if settings.keep_last is not None:
        kept = last_messages(messages, settings.keep_last)
    else:
        kept, tokens = [], int(ceiling * budget.LAST_TURNS_SHARE)
        if request := unanswered_request(messages):
            size, limit = count_tokens(request.text), int(ceiling * budget.UNANSWERED_SHARE)
            if size > limit:
                # Where the request is nearly all of the chat, the summary has no use for the other half.
                others = sum(count_tokens(message.with_calls()) for message in messages if message is not request)
                limit = max(limit, int(ceiling * 0.9) - others - 100)
                text = shorten(_masked(take_blocks([request])[0])[0][0], limit)
                if text:
                    request = replace(request, text=text)
                    shortened.append(request)
            kept, tokens = [request], tokens - size
        if not is_small:
            kept = last_exchanges(messages, tokens) + kept
    return [Message(message.role, message.text, number=message.number) for message in kept], shortened


def _room(ceiling: int, settings: Settings, *, filtered: int, fixed: int, following: int, may_overrun: bool) -> int:
    """The summary's tokens. Pinned text and `--keep-last` win over the ratio, never over `--max-tokens`."""
    room = ceiling - following
    if may_overrun:
        least = fixed + int(max(0, filtered - fixed - following) * settings.ratio * LEAST_SHARE)
        room = max(room, least)
    if settings.max_tokens:
        room = min(room, settings.max_tokens - following)
        if room < fixed:
            needed = fixed + following
            raise CompactError(
                f"what must be kept whole takes {needed:,} tokens, over --max-tokens {settings.max_tokens:,}"
            )
    return room


def _masked(messages: list[Message]) -> tuple[list[Message], int]:
    masked, total = [], 0
    for message in messages:
        text, found = mask_secrets(message.text)
        targets = [mask_secrets(call.target) for call in message.calls]
        found += sum(count for _, count in targets)
        if found:
            calls = [replace(call, target=target) for call, (target, _) in zip(message.calls, targets, strict=True)]
            message = replace(message, text=text, calls=calls)
        masked.append(message)
        total += found
    return masked, total


def _state_from(messages: list[Message]) -> int | None:
    """The assistant's last answer or, in the middle of a task, its last few steps."""
    recent = [message for message in messages[-3:] if message.role == "assistant"]
    if len(messages) < 4 or not recent:
        return None
    return recent[0 if recent[-1].calls else -1].number
