"""Build the task that a chat hands over when it stops while the assistant is working."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from compactor.chat import Call, Chat, Message
from compactor.room import resize, take_what_fits
from compactor.secrets import Secrets
from compactor.summary.calls_made import CallMade, distinct_calls, identity_of
from compactor.summary.history import History, label_name, relative_to
from compactor.summary.identity import take_blocks
from compactor.summary.last_turns import Shorten
from compactor.summary.open_turn import OpenTurn, open_turn_of
from compactor.summary.outputs import cleaned, excerpt, fits, names_in, unknown_names
from compactor.summary.redaction import find_secrets, masked_message
from compactor.summary.task import OpenTask, Step
from compactor.text.effects import checks_in
from compactor.text.sentences import CUT
from compactor.tokens import count_tokens

# In tokens. Output that a command can print again gets less than a record that holds the ids for the next call.
ERROR_TOKENS, OUTPUT_TOKENS, RECORD_TOKENS = 170, 110, 700
NAMES_TOKENS, RECORD_NAMES_TOKENS, LOOKED_TOKENS, NOTE_TOKENS = 70, 200, 110, 100
# The outputs that may be quoted: so many of the last, or of the last records.
RECENT_OUTPUTS, RECENT_RECORDS = 4, 12
MOST_FAILURES, MOST_CHECKS, MOST_KINDS = 3, 2, 5
# In characters.
LONGEST_ARGUMENTS, LONGEST_VALUE = 700, 260
# What the last step and the last error keep of the room, however many changes there are.
QUOTES_SHARE = 0.3

_PROJECT_TOOL = re.compile(r"grep|glob|^ls$|(?:list|search)_(?:files?|dir)|^(?:agent|task|taskoutput)$", re.IGNORECASE)


def open_task_of(chat: Chat, tokens: int, shorten: Shorten | None = None) -> OpenTask | None:
    """The task in progress, in at most this many tokens. None if there is none, or if not even its frame fits."""
    history = History.of(chat)
    if not (turn := open_turn_of(history)):
        return None
    secrets = find_secrets(history)
    task = with_requests(turn, secrets, tokens // 2, shorten or _opening)
    said = [masked_message(step, secrets) for step in turn.steps if step.text and step.role == "assistant"]
    notes = [replace(note, text=_opening(note, min(NOTE_TOKENS, tokens // 8)), calls=[]) for note in said[-1:]]
    task = with_work(replace(task, notes=[note for note in notes if note.text]), turn, secrets, tokens)
    return task if task_size(task) <= tokens else None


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
        self._secrets, self._carried, self._project, self._goes_on = secrets, turn.carried, turn.project, goes_on
        steps = [replace(step, calls=list(map(self._shown, step.calls))) for step in turn.steps if step.calls]
        self._distinct = distinct_calls(steps)
        # Each use of a call, the latest first.
        self._uses = [
            CallMade(call, {step.number: call.outcome})
            for step in reversed(steps)
            for call in reversed(step.calls)
            if call.effect != "thinks"
        ]

    def _shown(self, call: Call) -> Call:
        is_unknown = call.kind == "other" and call.effect == "changes"
        target = _arguments(self._secrets.mask(call.arguments)[0]) if is_unknown else ""
        return replace(call, target=target or self._secrets.mask(call.target)[0])

    def within(self, task: OpenTask, tokens: int) -> OpenTask:
        """Changes come first, then the output that the next step needs, then what was only looked at."""
        bare = task_size(task)
        task = self._with_calls(task, int(tokens * (1 - QUOTES_SHARE)))
        task = self._with_steps(task, tokens - (task_size(task) - bare))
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

    def _with_steps(self, task: OpenTask, tokens: int) -> OpenTask:
        known, steps = task.render(), {}
        for at, is_needed in self._quotable():
            made = self._uses[at]
            frame = count_tokens(Step(made, CUT).render("Earlier step: ")) + 1
            quoted = self._quoted(made.call, known, tokens - frame, is_needed=is_needed) if tokens > frame else ""
            if quoted or (at == 0 and not self._goes_on and tokens > frame // 2):
                steps[at] = Step(made, quoted)
                known += steps[at].render("")
                tokens -= count_tokens(steps[at].render("Earlier step: ")) + 1
        last = None if self._goes_on else steps.pop(0, None)
        return replace(task, earlier_steps=[steps[at] for at in sorted(steps, reverse=True)], last_step=last)

    def _quotable(self) -> Iterator[tuple[int, bool]]:
        """The places of the uses whose output may be quoted, the most needed first, and whether more than names is."""
        calls = [made.call for made in self._uses]
        unread = [at for at, call in enumerate(calls) if (call.is_unread or at == 0) and not self._goes_on]
        needed = dict.fromkeys([*unread[:1], *_last_error(calls), *unread[1:RECENT_RECORDS]])
        yield from ((at, True) for at in needed)
        seen = {identity_of(calls[at]) for at in needed}
        records = [at for at, call in enumerate(calls) if _is_record(call) and call.output][:RECENT_RECORDS]
        for at in sorted({*range(len(calls))[:RECENT_OUTPUTS], *records}):
            if calls[at].output and calls[at].outcome == "done" and identity_of(calls[at]) not in seen:
                seen.add(identity_of(calls[at]))
                yield at, False

    def _quoted(self, call: Call, known: str, room: int, *, is_needed: bool) -> str:
        is_record, is_file = _is_record(call), call.kind in ("read", "edit") and call.outcome == "done"
        # The user's reason for a refusal is among the requests.
        is_users_refusal = call.outcome == "refused" and "user" in call.output[:30].lower()
        if is_users_refusal or not call.output or (is_file and (call.kind == "edit" or not is_needed)):
            return ""
        text = relative_to(self._project, cleaned(call.output, self._secrets))
        tokens = min(room, RECORD_TOKENS if is_record else ERROR_TOKENS if call.failed else OUTPUT_TOKENS)
        if (is_needed or is_record) and fits(text, tokens if is_needed else tokens // 2):
            return text
        if is_file:
            # A few lines of a file are of no use, and it can be read again.
            return ""
        lines = excerpt(text, tokens * 3 // 4 if is_record else tokens, has_failed=call.failed) if is_needed else ""
        left = min(room - count_tokens(lines) - 1, RECORD_NAMES_TOKENS if is_record else NAMES_TOKENS)
        names = unknown_names(text, known + lines, left, is_record=is_record)
        return "\n".join(filter(None, [lines.removesuffix(f"\n{CUT}") if names else lines, names]))

    def _with_looks(self, task: OpenTask, tokens: int) -> OpenTask:
        looks = [made.call for made in self._uses if made.call.effect == "looks" and made.is_done]
        names = [n for call in looks for n in ([call.target] if call.kind == "read" else names_in(call.target))]
        known = task.render()
        new = [n for n in dict.fromkeys(names + (self._carried.looked_at if self._carried else [])) if n not in known]
        return replace(task, looked_at=take_what_fits(new, lambda name: count_tokens(name) + 3, tokens - 4))


def _is_record(call: Call) -> bool:
    """The answer of a program's own tool, rather than a view of the project's files."""
    return call.kind == "other" and not _PROJECT_TOOL.search(call.tool)


def _last_error(latest_first: list[Call]) -> list[int]:
    """The last failure that still stands: a check that has not passed since, or any of the last few calls."""
    passed: set[object] = set()
    for at, call in enumerate(latest_first):
        names = set(checks_in(call.target)) if call.kind == "run" and call.effect != "looks" else set()
        if not call.failed:
            passed |= {identity_of(call), *names} if call.outcome == "done" else set()
        elif identity_of(call) not in passed and (names - passed if names else at < RECENT_OUTPUTS):
            return [at]
    return []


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
