"""Build the task that a chat hands over when it stops while the assistant is working."""

import json
import posixpath
from collections import Counter
from dataclasses import replace

from compactor.chat import Call, Chat, Message
from compactor.room import resize, take_what_fits
from compactor.secrets import Secrets
from compactor.summary.calls_made import CallMade, distinct_calls
from compactor.summary.history import History, label_name
from compactor.summary.identity import take_blocks
from compactor.summary.last_turns import Shorten
from compactor.summary.open_turn import OpenTurn, open_turn_of
from compactor.summary.outputs import fits, names_in
from compactor.summary.redaction import find_secrets, masked_message
from compactor.summary.step_quotes import Quotes
from compactor.summary.task import OpenTask
from compactor.text.sentences import CUT
from compactor.tokens import count_tokens

LOOKED_TOKENS = 110
NOTES_SHARE, MOST_NOTES, LABEL_TOKENS = 0.2, 12, 8
MOST_FAILURES, MOST_CHECKS, MOST_KINDS = 3, 2, 5
# In characters.
LONGEST_ARGUMENTS, LONGEST_VALUE = 700, 260
# What the last step and the last error keep of the room, however many changes there are.
QUOTES_SHARE = 0.3


def open_task_of(chat: Chat, tokens: int, *, goes_on: bool = False) -> OpenTask | None:
    """The task in progress, in at most this many tokens. None if there is none, or if not even its frame fits.

    If it `goes_on`, the reader gets its later steps as real calls, so it names no last step.
    """
    history = History.of(chat)
    if not (turn := open_turn_of(history)):
        return None
    secrets = find_secrets(history)
    task = with_requests(turn, secrets, tokens // 2, _opening)
    room = int(tokens * NOTES_SHARE)
    said = [replace(note, text=_opening(note, room - LABEL_TOKENS)) for note in notes_of(turn, secrets)[-MOST_NOTES:]]
    notes: list[Message] = []
    for note in reversed(said):
        # With no gap after a note, none stands without what took it back.
        if not note.text or (room := room - count_tokens(note.text) - LABEL_TOKENS) < 0:
            break
        notes.insert(0, note)
    task = with_work(replace(task, notes=notes), turn, secrets, tokens, goes_on=goes_on)
    return task if task_size(task) <= tokens else None


def notes_of(turn: OpenTurn, secrets: Secrets) -> list[Message]:
    """All that was said in the turn besides its requests, masked."""
    said = [*(turn.carried.notes if turn.carried else ()), *(step for step in turn.steps if step.text)]
    return [replace(masked_message(note, secrets), calls=[], name=label_name(note.name)) for note in said]


def task_size(task: OpenTask) -> int:
    return count_tokens(task.render())


def _opening(message: Message, tokens: int) -> str:
    text = message.text
    return text if fits(text, tokens) else resize(lambda n: text[: n * 4] + CUT * bool(n), count_tokens, tokens)[0]


def with_requests(turn: OpenTurn, secrets: Secrets, tokens: int, shorten: Shorten) -> OpenTask:
    """A task of the requests alone. They keep their secrets, which the work may need; the longest give way."""
    texts: dict[int, str] = {}
    shortened = set(turn.carried.shortened if turn.carried else ())
    for left, request in zip(
        range(len(turn.requests), 0, -1), sorted(turn.requests, key=lambda m: len(m.text)), strict=True
    ):
        text, share = request.text, tokens // left
        if not fits(text, share):
            bare = masked_message(take_blocks([request])[0][0], secrets)
            text = shorten(bare, share) or _opening(bare, share) or CUT
            shortened.add(request.number)
        texts[id(request)] = text
        tokens -= count_tokens(text)
    requests = [Message("user", texts[id(m)], number=m.number, name=label_name(m.name)) for m in turn.requests]
    return OpenTask(requests, frozenset(shortened))


def with_work(task: OpenTask, turn: OpenTurn, secrets: Secrets, tokens: int, *, goes_on: bool = False) -> OpenTask:
    """The task with what was done on it, in `tokens` in all. If it `goes_on`, later steps follow it as real calls."""
    work = _Work(turn, secrets, goes_on=goes_on)
    free = tokens - task_size(task)
    for _ in range(4):
        filled = work.within(task, free)
        if (excess := task_size(filled) - tokens) <= 0:
            return filled
        free -= excess + 5
    return work.within(task, 0)


class _Work:
    def __init__(self, turn: OpenTurn, secrets: Secrets, *, goes_on: bool) -> None:
        self._secrets, self._carried, self._goes_on = secrets, turn.carried, goes_on
        steps = [replace(step, calls=list(map(self._shown, step.calls))) for step in turn.steps if step.calls]
        self._distinct = distinct_calls(steps)
        # Each use of a call, the latest first.
        self._uses = [
            CallMade(call, {step.number: call.outcome})
            for step in reversed(steps)
            for call in reversed(step.calls)
            if call.effect != "thinks"
        ]
        self._quotes = Quotes(self._uses, secrets, turn.project, goes_on=goes_on)

    def _shown(self, call: Call) -> Call:
        is_unknown = call.kind == "other" and call.effect == "changes"
        target = _arguments(self._secrets.mask(call.arguments)[0]) if is_unknown else ""
        return replace(call, target=target or self._secrets.mask(call.target)[0])

    def within(self, task: OpenTask, tokens: int) -> OpenTask:
        """Changes come first, then the output that the next step needs, then what was only looked at."""
        bare = task_size(task)
        task = self._with_calls(task, int(tokens * (1 - QUOTES_SHARE)))
        task = self._quotes.added_to(task, tokens - (task_size(task) - bare))
        return self._with_looks(task, min(LOOKED_TOKENS, tokens - (task_size(task) - bare)))

    def _with_calls(self, task: OpenTask, tokens: int) -> OpenTask:
        latest = sorted(self._distinct, key=lambda made: -max(made.uses))
        changes = [made for made in latest if made.call.effect == "changes" and made.is_done]
        tried = [made for made in latest if made.call.effect == "changes" and not made.is_done]
        checks = [made for made in latest if made.call.effect == "checks"]
        ranked = sorted(changes, key=CallMade.rank) + [made for made in tried if made.call.stopped]
        ranked += [made for made in tried if not made.call.stopped][:MOST_FAILURES] + checks[:MOST_CHECKS]
        last = self._uses[0] if self._uses and not self._goes_on else None
        ranked = [made for made in ranked if made in changes or made != last]
        kept = set(map(id, take_what_fits(ranked, lambda made: count_tokens(made.line()) + 1, tokens)))
        counted = Counter(_kind(made.call) for made in changes if id(made) not in kept)
        counted += self._carried.counted if self._carried else Counter()
        named = Counter(dict(counted.most_common(MOST_KINDS if tokens > 200 else 0)))
        named["changes"] += counted.total() - named.total()
        return replace(task, calls=[made for made in self._distinct if id(made) in kept], counted=+named)

    def _with_looks(self, task: OpenTask, tokens: int) -> OpenTask:
        looks = [made.call for made in self._uses if made.call.effect == "looks" and made.is_done]
        names = [n for call in looks for n in ([call.target] if call.kind == "read" else names_in(call.target))]
        known = task.render()
        new = [n for n in dict.fromkeys(names + (self._carried.looked_at if self._carried else [])) if n not in known]
        return replace(task, looked_at=take_what_fits(new, lambda name: count_tokens(name) + 3, tokens - 4))


def _kind(call: Call) -> str:
    if call.kind == "edit":
        return f"edits in {posixpath.dirname(call.target.partition(', ')[0]) or '.'}/"
    return f"runs of {call.target.partition(' ')[0]}" if call.kind == "run" else f"uses of {call.tool}"


def _arguments(text: str) -> str:
    """All that tells one change by an unknown tool from another: its arguments, but for long texts."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return ""
    if not isinstance(fields, dict):
        return ""
    values = {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        for key, value in fields.items()
    }
    pairs = (f"{key}={value if len(value) <= LONGEST_VALUE else CUT}" for key, value in values.items())
    return " ".join(", ".join(take_what_fits(pairs, len, LONGEST_ARGUMENTS)).split())
