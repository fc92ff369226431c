"""The "Files and commands" section: each distinct call once, with the messages that made it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from compactor.chat import Call, CallKind, Message
from compactor.room import take_what_fits
from compactor.summary.markup import escape
from compactor.tokens import count_tokens

VERBS: dict[CallKind, str] = {"edit": "edited", "run": "ran", "read": "read", "plan": "open tasks"}
SHOWN_USES = 4

_KINDS = {verb: kind for kind, verb in VERBS.items()}
_LINE = re.compile(
    rf"- (?:(?P<verb>{'|'.join(VERBS.values())})|used (?P<tool>[^`]+?))"
    r"(?: (?P<ticks>`{1,40}+) ?(?P<target>.+?) ?(?P=ticks))?"
    r" \((?P<uses>#\d[#\d, faile…d]*)\)"
)
_USE = re.compile(r"#(\d{1,9})( failed)?")
_CHANGES_THINGS = re.compile(
    r"\b(?:git (?:commit|push|merge|rebase|reset|revert|tag|stash|switch|cherry-pick|checkout -b)"
    r"|gh \w+ (?:create|merge)|install|deploy|publish|migrate|rm|mv|sed -i)\b"
)
_ONLY_LOOKS = re.compile(
    r"(?:cd \S+ && )?(?:ls|cat|head|tail|grep|rg|find|fd|sed -n|nl|wc|pwd|echo|which|tree|sleep"
    r"|git (?:status|diff|log|show|branch|grep|blame|rev-parse))\b"
)


# Open tasks, edits, commits and failures.
LAST_ESSENTIAL_RANK = 3


@dataclass
class CallMade:
    call: Call
    # Message number to whether it failed there.
    uses: dict[int, bool]
    # An earlier summary left some of them out.
    has_more: bool = False

    def rank(self) -> int:
        kind, target = self.call.kind, self.call.target
        if kind in ("plan", "edit"):
            return 0 if kind == "plan" else 1
        if kind != "run" or _ONLY_LOOKS.match(target):
            return 5 if kind == "read" else 6
        return 2 if _CHANGES_THINGS.search(target) else 3 if any(self.uses.values()) else 4

    def line(self) -> str:
        uses = [f"#{number}{' failed' if failed else ''}" for number, failed in self.uses.items()]
        if len(uses) > SHOWN_USES or self.has_more:
            uses = [uses[0], "…", *uses[1:][2 - SHOWN_USES :]]
        target = escape(self.call.target)
        ticks = "`" * (max(map(len, re.findall("`+", target)), default=0) + 1)
        pad = " " if len(ticks) > 1 else ""
        quoted = f" {ticks}{pad}{target}{pad}{ticks}" if target else ""
        verb = VERBS.get(self.call.kind) or f"used {escape(self.call.tool)}"
        return f"- {verb}{quoted} ({', '.join(uses)})"

    @classmethod
    def parse(cls, line: str) -> "CallMade | None":
        if not (match := _LINE.fullmatch(line) if len(line) < 2000 else None):
            return None
        kind = _KINDS.get(match["verb"], "other")
        uses = {int(number): bool(failed) for number, failed in _USE.findall(match["uses"])}
        return cls(Call(match["tool"] or kind, match["target"] or "", kind), uses, "…" in match["uses"])


class CallList:
    """The calls of a chat, most important first: open tasks, edits, commits, failures, other commands, reads."""

    def __init__(self, earlier: Sequence[CallMade], messages: Iterable[Message]) -> None:
        uses = [(number, made.call, failed) for made in earlier for number, failed in made.uses.items()]
        uses += [(message.number, call, call.failed) for message in messages for call in message.calls]
        distinct: dict[tuple[str, str], CallMade] = {}
        for number, call, failed in sorted(uses, key=lambda use: use[0]):
            if call.kind == "plan":
                distinct["plan", ""] = CallMade(call, {number: False})
            else:
                made = distinct.setdefault((VERBS.get(call.kind, call.tool), call.target), CallMade(call, {}))
                made.uses[number] = failed or made.uses.get(number, False)
        for made in earlier:
            if made.has_more:
                distinct[VERBS.get(made.call.kind, made.call.tool), made.call.target].has_more = True
        self._listed = [made for made in distinct.values() if made.call.target or made.call.kind != "plan"]
        self._costs = [count_tokens(made.line() + "\n") for made in self._listed]
        ranks = [made.rank() for made in self._listed]
        self._order = sorted(range(len(ranks)), key=lambda place: (ranks[place], -max(self._listed[place].uses)))
        self.essential_tokens = sum(self._costs[place] for place in self._order if ranks[place] <= LAST_ESSENTIAL_RANK)
        self.tokens = sum(self._costs)

    def within(self, tokens: int) -> list[CallMade]:
        return [self._listed[place] for place in sorted(take_what_fits(self._order, self._costs.__getitem__, tokens))]
