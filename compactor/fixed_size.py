"""A whole history as one summary that never exceeds a given size, whatever is pinned in it."""

from dataclasses import dataclass, replace

from compactor.chat import Message
from compactor.offline import shorten
from compactor.room import take_what_fits
from compactor.summary.budget import HEADINGS_FROM, MOST_ON_TOP, MOST_STATE, Budget
from compactor.summary.header import Origin
from compactor.summary.history import History
from compactor.summary.identity import Identity, take_blocks
from compactor.summary.markup import escape
from compactor.summary.overflow import thinned
from compactor.summary.plan import Plan, Wishes, plan_summary
from compactor.tokens import count_tokens

# The identity block's marks and the header, in its full form and its short one.
FRAME_TOKENS = {True: 60, False: 32}
# What the chat's own pinned text and earlier rules may take, so that they cannot crowd out all that is new.
CARRIED_SHARE = 0.5
# No last turns follow to say where things stand, so the state gets more than usual.
STATE_SHARE = 0.12
LABEL_TOKENS = 5
# There is no file to point back to.
NO_ORIGIN = Origin(None, "0" * 8)


def tokens_of(messages: list[Message]) -> int:
    return sum(count_tokens(message.with_calls()) + LABEL_TOKENS for message in messages)


@dataclass(frozen=True)
class _FixedBudget(Budget):
    """Nothing comes on top of it."""

    task_share: float = 0

    @property
    def requests_room(self) -> int:
        return int(self.tokens * self.task_share / 2)

    def task_room(self, requests: int) -> tuple[int, int]:
        most = min(int(self.tokens * self.task_share), requests + MOST_ON_TOP)
        return most, most

    def state_room(self, free: int, *, has_report: bool) -> int:
        return max(super().state_room(free, has_report=has_report), min(MOST_STATE, int(free * STATE_SHARE)))

    def plus(self, tokens: int) -> Budget:
        return self

    def summary_room(self, *, fixed: int, following: int, is_pinned: bool) -> int:
        return self.tokens - following


def plan_within(
    history: History, tokens: int, pins: tuple[str, ...] = (), focus: str | None = None, *, task_share: float = 0
) -> Plan:
    """No message follows its summary but an open task, if that is given a share of the tokens."""
    has_headings = tokens >= HEADINGS_FROM
    history = _with_fitting_identity(history, pins, tokens - FRAME_TOKENS[has_headings])
    source = tokens_of(history.entries + history.messages)
    budget = _FixedBudget(source, tokens, keep_last=0, has_headings=has_headings, task_share=task_share)
    return plan_summary(history, budget, Wishes(NO_ORIGIN, focus=focus, hands_over=task_share > 0), shorten)


def _with_fitting_identity(history: History, pins: tuple[str, ...], tokens: int) -> History:
    """Pinned text stays whole or not at all. A block with no room competes as ordinary text."""
    pinned = take_what_fits(pins, _cost, tokens)
    room = int((tokens - sum(map(_cost, pinned))) * CARRIED_SHARE)
    blocks = dict.fromkeys([history.identity.fixed, *take_blocks(history.superseded + history.messages)[1]])
    kept = take_what_fits(filter(None, blocks), _cost, room)
    rules = thinned(Identity(rules=history.identity.rules), room - sum(map(_cost, kept)), ()).rules

    def readied(message: Message) -> Message:
        (rest,), own = take_blocks([message])
        return rest if all(block in kept for block in own) else replace(message, text=escape(message.text))

    return replace(
        history,
        identity=Identity(rules=rules).with_fixed([*kept, *pinned]),
        messages=list(map(readied, history.messages)),
        superseded=list(map(readied, history.superseded)),
    )


def _cost(text: str) -> int:
    return count_tokens(text) + 1
