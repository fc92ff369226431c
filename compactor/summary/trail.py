"""The "Files and commands" section: each distinct call once, with the messages that made it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from compactor.chat import Call, CallKind, Message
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


class TrailLine(NamedTuple):
    text: str
    is_plan: bool


@dataclass
class _Item:
    call: Call
    # Message number to whether it failed there.
    uses: dict[int, bool]

    def rank(self) -> int:
        kind, target = self.call.kind, self.call.target
        if kind in ("plan", "edit"):
            return 0 if kind == "plan" else 1
        if kind != "run" or _ONLY_LOOKS.match(target):
            return 5 if kind == "read" else 6
        return 2 if _CHANGES_THINGS.search(target) else 3 if any(self.uses.values()) else 4

    def line(self) -> TrailLine:
        uses = [f"#{number}{' failed' if failed else ''}" for number, failed in self.uses.items()]
        if len(uses) > SHOWN_USES:
            uses = [uses[0], "…", *uses[2 - SHOWN_USES :]]
        target = escape(self.call.target)
        ticks = "`" * (max(map(len, re.findall("`+", target)), default=0) + 1)
        pad = " " if len(ticks) > 1 else ""
        quoted = f" {ticks}{pad}{target}{pad}{ticks}" if target else ""
        verb = VERBS.get(self.call.kind) or f"used {escape(self.call.tool)}"
        return TrailLine(f"- {verb}{quoted} ({', '.join(uses)})", self.call.kind == "plan")


class Trail:
    """The calls of a chat, most important first: open tasks, edits, commits, failures, other commands, reads."""

    def __init__(self, messages: list[Message]) -> None:
        items: dict[tuple[str, str], _Item] = {}
        for message in messages:
            for call in message.calls:
                if call.kind == "plan":
                    items["plan", ""] = _Item(call, {message.number: False})
                    continue
                item = items.setdefault((VERBS.get(call.kind, call.tool), call.target), _Item(call, {}))
                item.uses[message.number] = call.failed or item.uses.get(message.number, False)
        listed = [item for item in items.values() if item.call.target or item.call.kind != "plan"]
        self._lines = [item.line() for item in listed]
        self._costs = [count_tokens(line.text + "\n") for line in self._lines]
        ranks = [item.rank() for item in listed]
        self._order = sorted(range(len(listed)), key=lambda index: (ranks[index], -max(listed[index].uses)))
        self.essential_tokens = sum(cost for cost, rank in zip(self._costs, ranks, strict=True) if rank <= 3)
        self.tokens = sum(self._costs)

    def within(self, tokens: int) -> list[TrailLine]:
        chosen = []
        for index in self._order:
            if self._costs[index] <= tokens:
                tokens -= self._costs[index]
                chosen.append(index)
        return [self._lines[index] for index in sorted(chosen)]


def parse_trail_line(line: str) -> list[Message]:
    """The calls behind a line, each as a message with no text."""
    match = _LINE.fullmatch(line) if len(line) < 2000 else None
    if not match:
        return []
    kind = _KINDS.get(match["verb"], "other")
    return [
        Message(
            "assistant",
            calls=[Call(match["tool"] or kind, match["target"] or "", kind, bool(failed))],
            number=int(number),
            condensed=True,
        )
        for number, failed in _USE.findall(match["uses"])
    ]
