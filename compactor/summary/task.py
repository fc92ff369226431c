"""A task in mid-flight as structure, and the message that hands it over, written and read back."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from compactor.chat import Effect, Message
from compactor.patterns import lazy_pattern
from compactor.rules.rule import SUPERSEDED
from compactor.summary.calls_made import CallMade, identity_of
from compactor.summary.entries import EntryWriter, parse_entries
from compactor.summary.markup import AS_DATA, CODE, TASK, as_code, place
from compactor.summary.outputs import FENCED, fenced

DONE = "Done so far; do not repeat:"
NO_CHANGE = "- no change since this request"
TRIED = "Failed, refused or unfinished:"
CHECKS = "Checks:"
LOOKED = "Looked at: "
NOTES = "Said on the way:"
LAST_STEP, EARLIER_STEP = "Last step: ", "Earlier step: "
CLOSING = "Carry on from here."

_OPENING = lazy_pattern(rf"(?:\A|\n\n){TASK}\n(?=Request \()")
_REQUEST = lazy_pattern(
    r"(?:\ARequest|\n\nLater request) \((?:#(\d{1,9})|earlier)( shortened)?(?:, from ([^()\n]{1,40}))?\): "
)
_STEP = lazy_pattern(
    rf"^(?P<label>{LAST_STEP}|{EARLIER_STEP})(?P<call>[^\n]+\))\.(?: From its output, {AS_DATA}\n{FENCED})?$",
    re.MULTILINE,
)
_COUNTED = lazy_pattern(r"^- and (\d{1,9}) more: (.+)$", re.MULTILINE)
# The lines by which the message is read back. In an entry, each is escaped.
_OWN_LINE = lazy_pattern(rf"^(?={DONE}|{LAST_STEP}|{EARLIER_STEP}|{CLOSING})", re.MULTILINE)


class Step(NamedTuple):
    """One use of a call, with what is quoted from its output."""

    made: CallMade
    quoted: str = ""

    def render(self, label: str) -> str:
        return f"{label}{self.made.phrase()}." + f" From its output, {AS_DATA}\n{fenced(self.quoted)}" * bool(
            self.quoted
        )


@dataclass(frozen=True)
class OpenTask:
    # What the user has asked since the last final answer, and the numbers of those that had to be shortened.
    requests: list[Message]
    shortened: frozenset[int] = frozenset()
    calls: list[CallMade] = field(default_factory=list)
    # The changes that had no room, by kind.
    counted: Counter[str] = field(default_factory=Counter)
    # Paths and ids, the latest first.
    looked_at: list[str] = field(default_factory=list)
    # What is kept of the turn's other messages.
    notes: list[Message] = field(default_factory=list)
    earlier_steps: list[Step] = field(default_factory=list)
    last_step: Step | None = None

    @property
    def start(self) -> int:
        return self.requests[0].number

    def render(self) -> str:
        requests = "\n\nLater request ".join(map(self._request, self.requests))
        checks = [made.line() for made in self.calls if made.call.effect == "checks"]
        changes = [made for made in self.calls if made.call.effect != "checks"]
        done = [made.line() for made in changes if made.is_done]
        done += [f"- and {count} more: {kind}" for kind, count in self.counted.items()]
        tried = [made.line() for made in changes if not made.is_done]
        work = [DONE, *(done or [NO_CHANGE]), *[TRIED] * bool(tried), *tried, *[CHECKS] * bool(checks), *checks]
        work += [LOOKED + ", ".join(map(as_code, self.looked_at))] * bool(self.looked_at)
        notes = _OWN_LINE.sub(r"\\", "\n".join(EntryWriter(self.notes).lines(self.notes)))
        parts = [f"{TASK}\nRequest {requests}", "\n".join(work), notes and f"{NOTES}\n{notes}"]
        parts += [step.render(EARLIER_STEP) for step in self.earlier_steps]
        parts += [self.last_step.render(LAST_STEP) if self.last_step else "", CLOSING]
        return "\n\n".join(filter(None, parts))

    def _request(self, request: Message) -> str:
        where = place(request.number, "shortened" * (request.number in self.shortened))
        return f"({where}{f', from {request.name}' if request.name else ''}): {request.text}"

    def without_output(self) -> "OpenTask":
        return replace(self, earlier_steps=[], last_step=self.last_step and Step(self.last_step.made))

    def moved(self, by: int) -> "OpenTask":
        """With every message number that much higher."""

        def call(made: CallMade) -> CallMade:
            return replace(made, uses={number + by: outcome for number, outcome in made.uses.items()})

        return replace(
            self,
            requests=[replace(request, number=request.number + by) for request in self.requests],
            shortened=frozenset(number + by for number in self.shortened),
            calls=list(map(call, self.calls)),
            notes=[replace(note, number=note.number + by) for note in self.notes],
            earlier_steps=[Step(call(made), quoted) for made, quoted in self.earlier_steps],
            last_step=self.last_step and Step(call(self.last_step.made), self.last_step.quoted),
        )

    def steps(self) -> list[Message]:
        """Its calls as messages again, with what was quoted of their output."""
        steps = [step for made in self.calls for step in made.steps()]
        listed = {identity_of(made.call): made.call for made in self.calls}
        for made, quoted in filter(None, [*self.earlier_steps, self.last_step]):
            call = listed.get(identity_of(made.call), made.call)
            if call is made.call and call.effect == "changes" and made.is_done:
                # A change would have been listed or counted.
                call = replace(call, effect="looks")
            steps += replace(made, call=replace(call, output=quoted)).steps()
        return steps


def parse_task(text: str) -> tuple[str, OpenTask, str] | None:
    """The task that a message hands over, and the words before and after it. None if it hands none over."""
    if TASK not in text or not (opening := _OPENING.search(text := text.replace("\r\n", "\n"))):
        return None
    # The requests stand as they were typed, so the marks are looked for from the end.
    body, closing, after = text[opening.end() :].rpartition(f"\n\n{CLOSING}")
    asked, done, work = body.rpartition(f"\n\n{DONE}\n")
    if not (closing and done and _REQUEST.match(asked)):
        return None
    _, *fields = _REQUEST.split(asked)
    numbers = [int(number or SUPERSEDED) for number in fields[::4]]
    requests = [
        Message("user", said, number=number, name=name)
        for number, name, said in zip(numbers, fields[2::4], fields[3::4], strict=True)
    ]
    shortened = frozenset(number for number, mark in zip(numbers, fields[1::4], strict=True) if mark)
    return text[: opening.start()], _with_work(OpenTask(requests, shortened), work), after.strip()


def _calls_in(lines: str, effect: Effect) -> list[CallMade]:
    """The list that a call is in tells its effect better than a command that was cut short."""
    found = filter(None, map(CallMade.parse, lines.split("\n")))
    return [replace(made, call=replace(made.call, effect=effect)) for made in found]


def _with_work(task: OpenTask, text: str) -> OpenTask:
    steps = [
        (found["label"], Step(made, (found["quoted"] or "").rstrip("\n")))
        for found in _STEP.finditer(text)
        if (made := CallMade.parse(found["call"]))
    ]
    listed, _, rest = _STEP.split(text, maxsplit=1)[0].partition("\n\n")
    changes, _, checks = listed.partition(f"\n{CHECKS}\n")
    return replace(
        task,
        calls=[*_calls_in(changes, "changes"), *_calls_in(checks, "checks")],
        counted=Counter({kind: int(count) for count, kind in _COUNTED.findall(listed)}),
        looked_at=[found["code"] for found in re.finditer(CODE, listed.partition(f"\n{LOOKED}")[2])],
        notes=parse_entries(rest.removeprefix(NOTES).split("\n")),
        earlier_steps=[step for label, step in steps if label == EARLIER_STEP],
        last_step=next((step for label, step in steps if label == LAST_STEP), None),
    )
