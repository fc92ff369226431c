"""Choose which outputs of an open turn are quoted, and how much of each."""

import re
from dataclasses import replace
from typing import Literal

from compactor.chat import Call
from compactor.patterns import lazy_pattern
from compactor.secrets import Secrets
from compactor.summary.calls_made import CallMade, identity_of
from compactor.summary.history import relative_to
from compactor.summary.outputs import cleaned, excerpt, fits, unknown_names
from compactor.summary.task import EARLIER_STEP, OpenTask, Step
from compactor.text.effects import checks_in
from compactor.text.sentences import CUT
from compactor.tokens import count_tokens

# "lines" of it are needed, all of it is welcome "if short", or only its "names" matter.
Need = Literal["lines", "if short", "names"]

# In tokens. Output that a command can print again gets less than a record that holds the ids for the next call.
ERROR_TOKENS, OUTPUT_TOKENS, RECORD_TOKENS = 170, 150, 700
NAMES_TOKENS, RECORD_NAMES_TOKENS = 70, 500
# The outputs that may be quoted: so many of the last, and of the last records that were looked up or changed.
RECENT_OUTPUTS, RECENT_RECORDS = 4, 12

_PROJECT_TOOL = lazy_pattern(
    r"grep|glob|^ls$|(?:list|search)_(?:files?|dir)|^(?:agent|task|taskoutput)$", re.IGNORECASE
)


class Quotes:
    def __init__(self, uses: list[CallMade], secrets: Secrets, project: str | None, *, goes_on: bool) -> None:
        """`uses` has each use of a call, the latest first. No other output than the few that are needed is read."""
        self._uses, self._goes_on = uses, goes_on
        self._needs = _needs([made.call for made in uses], goes_on=goes_on)
        self._texts = {at: relative_to(project, cleaned(_quotable(uses[at].call), secrets)) for at in self._needs}

    def added_to(self, task: OpenTask, tokens: int) -> OpenTask:
        known = task.render()
        # Ids cannot be had again without the call, so they keep their room against the lines before them.
        records = [at for at, need in self._needs.items() if need != "lines" and _is_record(self._uses[at].call)]
        ids = {at: self._step(at, "names", known, tokens) for at in records}
        reserved = {at: _size(step) for at, step in ids.items() if step.quoted}
        steps: dict[int, Step] = {}
        for at, need in self._needs.items():
            reserved.pop(at, None)
            spare = tokens - min(sum(reserved.values()), tokens * 2 // 3 if need == "lines" else tokens)
            step = self._step(at, need, known, spare)
            step = step if step.quoted or need == "lines" else self._step(at, "names", known, tokens)
            if (step.quoted or (at == 0 and not self._goes_on)) and _size(step) <= tokens:
                steps[at] = step
                known += step.render("")
                tokens -= _size(step)
        last = None if self._goes_on else steps.pop(0, None)
        return replace(task, earlier_steps=[steps[at] for at in sorted(steps, reverse=True)], last_step=last)

    def _step(self, at: int, need: Need, known: str, tokens: int) -> Step:
        made, text = self._uses[at], self._texts[at]
        call, room = made.call, tokens - _size(Step(made, CUT))
        if room <= 0 or not text:
            return Step(made)
        is_record = _is_record(call)
        most = min(room, RECORD_TOKENS if is_record else ERROR_TOKENS if call.failed else OUTPUT_TOKENS)
        if need != "names" and fits(text, most if need == "lines" else min(most, RECORD_TOKENS // 2)):
            return Step(made, text)
        if call.kind == "read" and call.outcome == "done":
            # A few lines of a file are of no use, and it can be read again.
            return Step(made)
        names_room = min(room if need != "lines" else room // 2, RECORD_NAMES_TOKENS if is_record else NAMES_TOKENS)
        names = unknown_names(text, known, names_room, is_record=is_record)
        if need != "lines":
            return Step(made, names)
        lines = excerpt(text, min(most, room - count_tokens(names) - 1), has_failed=call.failed)
        names = unknown_names(text, known + lines, names_room, is_record=is_record)
        return Step(made, "\n".join(filter(None, [lines.removesuffix(f"\n{CUT}") if names else lines, names])))


def _size(step: Step) -> int:
    return count_tokens(step.render(EARLIER_STEP)) + 1


def _quotable(call: Call) -> str:
    """An edit that worked has nothing to tell, and the user's reason for a refusal is among the requests."""
    is_users_refusal = call.outcome == "refused" and "user" in call.output[:30].lower()
    return "" if is_users_refusal or (call.kind == "edit" and call.outcome == "done") else call.output


def _needs(calls: list[Call], *, goes_on: bool) -> dict[int, Need]:
    """By place among the calls, which come latest first. The most needed is first."""
    unread = [] if goes_on else [at for at, call in enumerate(calls) if call.is_unread or at == 0]
    needs: dict[int, Need] = dict.fromkeys([*unread[:1], *_last_error(calls), *unread[1:RECENT_RECORDS]], "lines")
    answered = [at for at, call in enumerate(calls) if call.output and call.outcome == "done" and call.kind != "read"]
    records = [at for at in answered if _is_record(calls[at])]
    looked_up = [at for at in records if calls[at].effect == "looks"][:RECENT_RECORDS]
    changed = [at for at in records if calls[at].effect != "looks"][:RECENT_RECORDS]
    seen = {identity_of(calls[at]) for at in needs}
    for at in (*looked_up, *changed, *(at for at in answered if at < RECENT_OUTPUTS)):
        if identity_of(calls[at]) not in seen:
            seen.add(identity_of(calls[at]))
            needs[at] = "if short" if at in looked_up else "names"
    return needs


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
