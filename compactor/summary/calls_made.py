"""The "Files and commands" section: each distinct call once, with the messages that made it."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from compactor.chat import Call, CallKind, CallOutcome, Message
from compactor.room import take_what_fits
from compactor.rules.rule import SUPERSEDED
from compactor.summary.markup import CODE, as_code, escape, place
from compactor.text.effects import effect_of
from compactor.tokens import count_tokens

# What is said of a call, and of one that never took effect. Format 1 lists "open tasks" as a call.
VERBS: dict[CallKind, tuple[str, str]] = {
    "edit": ("edited", "tried to edit"),
    "run": ("ran", "tried to run"),
    "read": ("read", "tried to read"),
    "plan": ("open tasks", "open tasks"),
}
SHOWN_USES = 4

_KINDS = {verb: kind for kind, verbs in VERBS.items() for verb in verbs}
_USE = re.compile(r"(?:#(\d{1,9})|earlier)(?: (failed|refused|unfinished))?")
_LINE = re.compile(
    rf"(?:(?P<verb>{'|'.join(_KINDS)})|(?:used|tried to use) (?P<tool>[^`]+?))(?: {CODE})?"
    r" \((?P<uses>(?:#\d|earlier)[#\d, a-z…]*)\)"
)
# Changes to a project's history or surroundings. Most other commands are scripts that matter only to their turn.
_LASTING = re.compile(
    r"\b(?:git (?:commit|push|merge|rebase|reset|revert|tag|stash|switch|cherry-pick|checkout -b)"
    r"|gh \w+ (?:create|merge)|install|deploy|publish|migrate|rm|mv|sed -i)\b"
)
# Edits, lasting changes, and what failed or was refused.
LAST_ESSENTIAL_RANK = 3


@dataclass
class CallMade:
    call: Call
    # Message number to how it ended there.
    uses: dict[int, CallOutcome]
    # An earlier summary left some of them out.
    has_more: bool = False

    @property
    def is_done(self) -> bool:
        return "done" in self.uses.values()

    def rank(self) -> int:
        call = self.call
        if call.effect == "looks":
            return 5 if call.kind == "read" else 6
        if call.effect == "changes" and (call.kind != "run" or _LASTING.search(call.target)):
            return 1 if call.kind == "edit" else 2
        return 4 if set(self.uses.values()) == {"done"} else 3

    def phrase(self) -> str:
        uses = [place(number, outcome) for number, outcome in self.uses.items()]
        if len(uses) > SHOWN_USES or self.has_more:
            uses = [uses[0], "…", *uses[1:][2 - SHOWN_USES :]]
        call, tool = self.call, escape(self.call.tool).replace("`", "")
        took_effect = self.is_done or (call.kind == "run" and "failed" in self.uses.values())
        verb = VERBS.get(call.kind, (f"used {tool}", f"tried to use {tool}"))[not took_effect]
        return f"{verb}{f' {as_code(call.target)}' if call.target else ''} ({', '.join(uses)})"

    def line(self) -> str:
        return f"- {self.phrase()}"

    @classmethod
    def parse(cls, line: str) -> "CallMade | None":
        """From its line, or from its phrase."""
        if not (match := _LINE.fullmatch(line.removeprefix("- ")) if len(line) < 2000 else None):
            return None
        kind, target = _KINDS.get(match["verb"], "other"), match["code"] or ""
        tool, found = match["tool"] or kind, _USE.findall(match["uses"])
        uses = {int(number or SUPERSEDED): cast(CallOutcome, outcome or "done") for number, outcome in found}
        return cls(Call(tool, target, kind, effect=effect_of(kind, tool, target)), uses, "…" in match["uses"])

    def steps(self) -> list[Message]:
        """Each use as a message of its own."""
        steps = [Message("assistant", calls=[replace(self.call)], number=number) for number in self.uses]
        for step, outcome in zip(steps, self.uses.values(), strict=True):
            step.calls[0].end(outcome)
        return steps


def identity_of(call: Call) -> tuple[str, str]:
    return call.kind if call.kind in VERBS else call.tool, call.target


def distinct_calls(messages: Iterable[Message]) -> list[CallMade]:
    """In the order of their first use. The agent's own notes and lists are no work."""
    distinct: dict[tuple[str, str], CallMade] = {}
    for message in messages:
        for call in message.calls:
            if call.effect != "thinks":
                uses = distinct.setdefault(identity_of(call), CallMade(call, {})).uses
                # A change stands even if another try at it failed. Of a check, the last run counts.
                if call.effect != "changes" or uses.get(message.number) != "done":
                    uses[message.number] = call.outcome
    return list(distinct.values())


class CallList:
    """The calls of a chat, most important first: edits, other changes, failures, other commands, reads."""

    def __init__(self, earlier: Sequence[CallMade], messages: Iterable[Message], shown: Container[str] = ()) -> None:
        """`shown` has the targets that the summary names elsewhere."""
        steps = sorted([*(step for made in earlier for step in made.steps()), *messages], key=lambda m: m.number)
        cut = {identity_of(made.call) for made in earlier if made.has_more}
        self._listed = [
            replace(made, has_more=identity_of(made.call) in cut)
            for made in distinct_calls(steps)
            if made.call.target not in shown
        ]
        self._costs = [count_tokens(made.line() + "\n") for made in self._listed]
        ranks = [made.rank() for made in self._listed]
        self._order = sorted(range(len(ranks)), key=lambda place: (ranks[place], -max(self._listed[place].uses)))
        self.essential_tokens = sum(self._costs[place] for place in self._order if ranks[place] <= LAST_ESSENTIAL_RANK)
        self.tokens = sum(self._costs)

    def within(self, tokens: int) -> list[CallMade]:
        return [self._listed[place] for place in sorted(take_what_fits(self._order, self._costs.__getitem__, tokens))]
