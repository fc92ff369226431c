"""Divide a chat into what is pinned, what follows word for word and what is summarised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from compactor.chat import Message
from compactor.room import resize
from compactor.rules.pinning import pin_rules
from compactor.secrets import Secrets
from compactor.summary.budget import Budget
from compactor.summary.calls_made import CallList
from compactor.summary.engine import Brief, Draft
from compactor.summary.header import Header, Origin
from compactor.summary.history import History
from compactor.summary.identity import take_blocks
from compactor.summary.last_turns import LastTurns, Shorten, choose_last_turns, unanswered_request
from compactor.summary.redaction import find_secrets, masked, masked_message
from compactor.summary.render import render_summary
from compactor.summary.summary import Summary
from compactor.summary.turns import turns_of
from compactor.tokens import count_tokens
from compactor.transcript import Turn, read_transcript

# Messages shorter than this on average cannot afford a numbered label each.
SHORT_TURN_TOKENS = 70
NUMBERED_LABEL_TOKENS, SHORT_LABEL_TOKENS = 6, 4


@dataclass(frozen=True)
class Wishes:
    """What is asked of a summary, besides its size."""

    origin: Origin
    pins: tuple[str, ...] = ()
    focus: str | None = None
    acknowledges: bool = False


@dataclass(frozen=True)
class Plan:
    # The summary without its entries and calls.
    frame: Summary
    frame_tokens: int
    last: LastTurns
    brief: Brief
    calls: CallList
    room: int
    calls_room: int
    secrets: int

    def fill(self, draft: Draft) -> tuple[Summary, int]:
        """The summary and its size. It is over the room only if the frame is."""
        frame = replace(self.frame, calls=self.calls.within(self.calls_room))
        if size_of(frame) > self.room:
            frame = self.frame
        summary, size = resize(
            lambda tokens: replace(frame, entries=draft.within(tokens) if tokens else []), size_of, self.room
        )
        if self.room - size > NUMBERED_LABEL_TOKENS + self.room // 50 and self.calls.tokens > self.calls_room:
            # What the conversation could not use goes to the calls.
            used = self.calls_room if summary.calls else 0
            return resize(lambda tokens: replace(summary, calls=self.calls.within(used + tokens)), size_of, self.room)
        return summary, size


def plan_summary(history: History, budget: Budget, wishes: Wishes, shorten: Shorten) -> Plan:
    secrets = find_secrets(history)
    last = replace(_last_turns(history, budget, secrets, shorten), acknowledges=wishes.acknowledges)
    history = masked(_with_blocks_lifted(history, last, wishes.pins), secrets)
    frame = Summary(_header(history, last, budget, wishes.origin), history.identity)
    fixed = size_of(frame)
    # An identity block in the last turns wins over the ratio too, and must not take the summary's room.
    is_pinned = bool(history.identity or take_blocks(last.messages)[1])
    room = budget.summary_room(fixed=fixed, following=last.tokens, is_pinned=is_pinned)

    turns, carried = turns_of(history, last)
    transcript = read_transcript(turns, room)
    pinning = pin_rules(transcript, carried, budget.rules_room(room - fixed))
    calls = CallList(history.earlier.calls if history.earlier else (), history.messages)
    frame = replace(frame, identity=replace(frame.identity, rules=tuple(pinning.rules)))
    frame = _with_layout(frame, turns, budget, has_calls=bool(calls.tokens))

    free = room - (frame_tokens := size_of(frame))
    calls_room = budget.calls_room(free, essential=calls.essential_tokens, total=calls.tokens)
    label_tokens = SHORT_LABEL_TOKENS if frame.has_short_labels else NUMBERED_LABEL_TOKENS
    focus = wishes.focus and secrets.mask(wishes.focus)[0]
    brief = Brief(transcript, max(0, free - calls_room), label_tokens, pinning, frame.state_from, focus)
    return Plan(frame, frame_tokens, last, brief, calls, room, calls_room, secrets.count)


def _last_turns(history: History, budget: Budget, secrets: Secrets, shorten: Shorten) -> LastTurns:
    """Only the open request keeps its secrets, since the work on it may need them."""
    last = choose_last_turns(history.messages, budget, lambda m, tokens: shorten(masked_message(m, secrets), tokens))
    request = unanswered_request(history.messages)
    kept = [m if request and m.number == request.number else masked_message(m, secrets) for m in last.messages]
    return replace(last, messages=kept)


def size_of(summary: Summary) -> int:
    return count_tokens(render_summary(summary))


def _with_blocks_lifted(history: History, last: LastTurns, pins: Sequence[str]) -> History:
    whole = set(last.numbers) - {last.shortened}
    superseded, older = take_blocks(history.superseded)
    blocks = take_blocks([message for message in history.messages if message.number not in whole])[1]
    identity = history.identity.with_fixed([*older, *blocks, *pins])
    return replace(history, messages=take_blocks(history.messages)[0], superseded=superseded, identity=identity)


def _header(history: History, last: LastTurns, budget: Budget, origin: Origin) -> Header:
    # Before a lone request, there is nothing for a header to number.
    is_lone_request = history.total == 1 and last.messages and unanswered_request(history.messages)
    total = history.total if budget.has_headings and not is_lone_request else None
    return Header(origin, total, last.numbers, follows_in_full=last.shortened is None)


def _with_layout(frame: Summary, turns: list[Turn], budget: Budget, *, has_calls: bool) -> Summary:
    spoken = [turn.message for turn in turns if turn.is_summarised and turn.statements]
    is_short = frame.header.total is None or (not has_calls and budget.source < SHORT_TURN_TOKENS * len(spoken))
    latest_answer = _latest_answer(turns) if frame.header.total else None
    state_from = None if latest_answer else _state_from(spoken)
    return replace(frame, has_short_labels=is_short, latest_answer=latest_answer, state_from=state_from)


def _latest_answer(turns: list[Turn]) -> int | None:
    """Where the history ends with steps towards an answer that follows, those steps would pass for unfinished work."""
    following = [turn.message for turn in turns if turn.kind == "following"]
    answers = [message.number for message in following if message.role == "assistant"]
    steps = [t.message.number for t in turns if t.message.calls or (t.is_summarised and t.statements)]
    return answers[-1] if answers and steps and following[0].number < steps[-1] <= answers[-1] else None


def _state_from(messages: list[Message]) -> int | None:
    """The assistant's last answer or, in the middle of a task, its last few steps."""
    recent = [message for message in messages[-3:] if message.role == "assistant"]
    if len(messages) < 4 or not recent:
        return None
    return recent[0 if recent[-1].calls else -1].number
