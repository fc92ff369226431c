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
from compactor.summary.handing_over import task_size, with_requests, with_work
from compactor.summary.header import Header, Origin
from compactor.summary.history import History
from compactor.summary.identity import take_blocks
from compactor.summary.last_turns import LastTurns, Shorten, before_task, choose_last_turns, unanswered_request
from compactor.summary.open_turn import open_turn_of
from compactor.summary.redaction import find_secrets, masked, masked_message
from compactor.summary.render import render_summary
from compactor.summary.standing import state_within
from compactor.summary.state import State
from compactor.summary.summary import Summary
from compactor.summary.task import OpenTask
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
    # Whether a turn that is still open ends the new chat as a task.
    hands_over: bool = False
    # How many messages of real calls will follow it.
    kept_steps: int = 0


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
    # What an open task takes on top of the budget.
    on_top: int = 0

    def fill(self, draft: Draft) -> tuple[Summary, LastTurns]:
        """The summary and what follows it. They are over the room only if the frame is."""
        frame = replace(self.frame, calls=self.calls.within(self.calls_room))
        if size_of(frame) > self.room:
            frame = self.frame
        summary, size = resize(
            lambda tokens: replace(frame, entries=draft.within(tokens) if tokens else []), self._size, self.room
        )
        if self.room - size > NUMBERED_LABEL_TOKENS + self.room // 50 and self.calls.tokens > self.calls_room:
            # What the conversation could not use goes to the calls.
            used, full = self.calls_room if summary.calls else 0, summary
            summary = resize(lambda more: replace(full, calls=self.calls.within(used + more)), self._size, self.room)[0]
        return self._divided(summary)

    def _divided(self, summary: Summary) -> tuple[Summary, LastTurns]:
        """The entries of the open turn go with its task, after the request."""
        if not (task := self.last.task):
            return summary, self.last
        notes = [entry for entry in summary.entries if entry.number > task.start and entry.role != "summary"]
        entries = [entry for entry in summary.entries if entry.number <= task.start or entry.role == "summary"]
        return replace(summary, entries=entries), replace(self.last, task=replace(task, notes=notes))

    def _size(self, summary: Summary) -> int:
        summary, last = self._divided(summary)
        return size_of(summary) + last.tokens - self.last.tokens


def plan_summary(history: History, budget: Budget, wishes: Wishes, shorten: Shorten) -> Plan:
    secrets = find_secrets(history)
    last, on_top = _last_turns(history, budget, secrets, wishes, shorten)
    frame = Summary(_header(history, last, budget, wishes))
    budget, unmasked = budget.plus(on_top), history
    history = masked(_with_blocks_lifted(history, last, wishes.pins), secrets)
    fixed = size_of(frame := replace(frame, identity=history.identity))
    # An identity block in the last turns wins over the ratio too, and must not take the summary's room.
    is_pinned = bool(history.identity or take_blocks(last.following)[1])
    room = budget.summary_room(fixed=fixed, following=last.tokens, is_pinned=is_pinned)

    turns, carried = turns_of(history, last)
    transcript = read_transcript(turns, room)
    pinning = pin_rules(transcript, carried, budget.rules_room(room - fixed))
    frame = replace(frame, identity=replace(frame.identity, rules=tuple(pinning.rules)))
    state_room = budget.state_room(room - size_of(frame), has_report=any(e.kind == "report" for e in history.events))
    state = state_within(unmasked, secrets, state_room, wishes.origin) if _shows_work(history) else State()
    calls = _other_calls(history, state, last.task)
    frame = _with_layout(replace(frame, state=state), turns, budget, has_calls=bool(calls.tokens or state))

    free = room - (frame_tokens := size_of(frame))
    calls_room = budget.calls_room(
        free, essential=calls.essential_tokens, total=calls.tokens, stated=count_tokens(state.render())
    )
    label_tokens = SHORT_LABEL_TOKENS if frame.has_short_labels else NUMBERED_LABEL_TOKENS
    focus = wishes.focus and secrets.mask(wishes.focus)[0]
    brief = Brief(transcript, max(0, free - calls_room), label_tokens, pinning, frame.state_from, focus)
    if last.task:
        # What was said before the request no longer tells where things stand.
        frame = replace(frame, state_from=None, latest_answer=None)
    return Plan(frame, frame_tokens, last, brief, calls, room, calls_room, secrets.count, on_top)


def _last_turns(
    history: History, budget: Budget, secrets: Secrets, wishes: Wishes, shorten: Shorten
) -> tuple[LastTurns, int]:
    """With what they take on top of the budget. Only the open request keeps its secrets: the work may need them."""
    messages, on_top = history.with_handed_over, 0
    if wishes.hands_over and (turn := open_turn_of(history)):
        task = with_requests(turn, secrets, budget.requests_room, shorten)
        share, most = budget.task_room(task_size(task))
        task = with_work(task, turn, secrets, most, goes_on=bool(wishes.kept_steps))
        on_top = task_size(task) - min(share, task_size(task.without_output()))
        last = before_task(messages, task, budget)
    else:
        last = choose_last_turns(messages, budget, lambda m, tokens: shorten(masked_message(m, secrets), tokens))
    request = unanswered_request(messages)
    kept = [m if request and m.number == request.number else masked_message(m, secrets) for m in last.messages]
    return replace(last, messages=kept, acknowledges=wishes.acknowledges), on_top


def _shows_work(history: History) -> bool:
    has_calls = any(message.calls for message in (*history.superseded, *history.with_handed_over))
    return has_calls or bool(history.events or history.earlier_calls or (history.earlier and history.earlier.state))


def _other_calls(history: History, state: State, task: OpenTask | None) -> CallList:
    """Those that neither the state nor the open task names or counts."""
    shown = {fact.text for fact in state.facts if fact.text}.union(task.looked_at if task else ())
    steps = [
        replace(step, calls=[call for call in step.calls if call.effect == "looks"])
        if task and step.number > task.start
        else step
        for step in history.with_handed_over
    ]
    return CallList(history.earlier_calls, steps, shown)


def size_of(summary: Summary) -> int:
    return count_tokens(render_summary(summary))


def _with_blocks_lifted(history: History, last: LastTurns, pins: Sequence[str]) -> History:
    whole = last.whole
    superseded, older = take_blocks(history.superseded)
    blocks = take_blocks([message for message in history.with_handed_over if message.number not in whole])[1]
    identity = history.identity.with_fixed([*older, *blocks, *pins])
    messages, handed_over = take_blocks(history.messages)[0], take_blocks(history.handed_over)[0]
    return replace(history, messages=messages, handed_over=handed_over, superseded=superseded, identity=identity)


def _header(history: History, last: LastTurns, budget: Budget, wishes: Wishes) -> Header:
    # Before a lone request, there is nothing for a header to number.
    is_lone_request = history.total == 1 and last.messages and unanswered_request(history.messages)
    total = history.total + wishes.kept_steps
    following = (*last.numbers, *range(history.total + 1, total + 1))
    return Header(wishes.origin, total if budget.has_headings and not is_lone_request else None, following)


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
