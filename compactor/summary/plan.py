"""Divide a chat into what is pinned, what follows word for word and what is summarised."""

from dataclasses import dataclass, replace

from compactor.chat import Chat, Message
from compactor.secrets import mask_secrets
from compactor.settings import Settings
from compactor.summary import budget
from compactor.summary.header import Header, Origin
from compactor.summary.history import History, lift_dates, lift_names, masked, number_messages, relative_to
from compactor.summary.identity import fixed_items, pin_rules, rule_line, rules_in, take_blocks
from compactor.summary.last_turns import LastTurns, Shorten, choose_last_turns, is_for_the_app, unanswered_request
from compactor.summary.markup import ACKNOWLEDGEMENT
from compactor.summary.protocol import Brief, Labels, Rule
from compactor.summary.render import Page, render_identity
from compactor.summary.rules import find_rules
from compactor.summary.trail import Trail
from compactor.tokens import count_tokens

# Messages shorter than this on average cannot afford a numbered label each.
SHORT_TURN_TOKENS = 70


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
    chat: Chat, settings: Settings, origin: Origin, *, filtered: int, ceiling: int, acknowledges: bool, shorten: Shorten
) -> Plan:
    history = number_messages(chat.messages)
    is_small = filtered < budget.BAND_FROM or ceiling < budget.HEADINGS_FROM
    # Before a lone request, there is nothing for a header to number.
    is_small |= history.total == 1 and unanswered_request(history.messages) is not None
    header = Header(origin, None if is_small else history.total, ())
    last = choose_last_turns(
        history.messages, settings.keep_last, header, filtered=filtered, ceiling=ceiling, shorten=shorten
    )
    following = last.messages
    if acknowledges and following and following[0].role == "user":
        following = [Message("assistant", ACKNOWLEDGEMENT), *following]
    following_tokens = sum(count_tokens(message.text) for message in following)

    messages, blocks = take_blocks(_before(last, history))
    messages, secrets = masked(messages)
    dated = lift_dates(messages)
    messages, names = lift_names(dated, history.earlier.names if history.earlier else {})

    header = replace(header, following=last.numbers)
    carried = history.earlier.identity if history.earlier else None
    identity = fixed_items(carried, blocks, settings.pins)
    fixed = _frame_tokens(identity, header)
    # An identity block in the last turns wins over the ratio too, and must not take the summary's room.
    is_pinned = bool(identity or take_blocks(last.messages)[1])
    room = budget.summary_room(
        ceiling, settings, filtered=filtered, fixed=fixed, following=following_tokens, is_pinned=is_pinned
    )

    earlier_rules = [Rule(rule.number, mask_secrets(rule.text)[0]) for rule in rules_in(carried or "")]
    live = masked(last.messages)[0]
    named = {new.number for old, new in zip(dated, messages, strict=True) if old.text != new.text}
    rules = find_rules(messages, live, earlier_rules, between_people=named if len(names) > 1 else ())
    pinned, unpinned = pin_rules(rules.standing, budget.rules_room(ceiling, room - fixed))
    identity += map(rule_line, pinned)

    trail = Trail(messages)
    spoken = [m for m in messages if m.text and (m.condensed or m.number != last.shortened)]
    # A command that the user ran in the shell is history; "exit" is not.
    spoken = [m for m in spoken if m.text.startswith("!") or not is_for_the_app(m)]
    free = room - _frame_tokens(identity, header)
    trail_room = budget.trail_room(free, essential=trail.essential_tokens, total=trail.tokens, filtered=filtered)
    is_short = not trail.tokens and filtered < SHORT_TURN_TOKENS * len(spoken)
    latest_answer = None if is_small else _latest_answer(messages, last)
    brief = Brief(
        messages=relative_to(chat.project, spoken, except_in={rule.number for listed in rules for rule in listed}),
        budget=max(0, free - trail_room),
        labels=Labels(is_small or is_short, names),
        pinned=earlier_rules + pinned,
        unpinned=unpinned,
        favoured=rules.outdated + rules.possible,
        following=live,
        state_from=None if latest_answer else _state_from(spoken),
        focus=mask_secrets(settings.focus)[0] if settings.focus else None,
    )
    shows_days = len({message.day for message in messages if message.day}) > 1
    page = Page(identity, header, brief.labels, brief.state_from, shows_days, latest_answer)
    notes = ["the unanswered last request took over half the budget and was shortened"] if last.shortened else []
    return Plan(page, brief, trail, following, following_tokens, room, trail_room, secrets, notes)


def _before(last: LastTurns, history: History) -> list[Message]:
    """The whole history without the text that follows whole. A shortened request stays, for its rules."""
    whole = set(last.numbers) - {last.shortened}
    rest = [replace(message, text="") if message.number in whole else message for message in history.messages]
    return sorted(history.condensed + rest, key=lambda message: message.number)


def _frame_tokens(identity: list[str], header: Header) -> int:
    return count_tokens(f"{render_identity(identity)}\n\n{header.render()}".lstrip())


def _latest_answer(messages: list[Message], last: LastTurns) -> int | None:
    """Where the history ends with steps towards an answer that follows, those steps would pass for unfinished work."""
    answers = [message.number for message in last.messages if message.role == "assistant"]
    steps = [message.number for message in messages if message.text or message.calls]
    return answers[-1] if answers and steps and last.numbers[0] < steps[-1] <= answers[-1] else None


def _state_from(messages: list[Message]) -> int | None:
    """The assistant's last answer or, in the middle of a task, its last few steps."""
    recent = [message for message in messages[-3:] if message.role == "assistant"]
    if len(messages) < 4 or not recent:
        return None
    return recent[0 if recent[-1].calls else -1].number
