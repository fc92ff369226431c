"""Where an agent's work stands, as structure, and as the lines of "Where things stand"."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from compactor.rules.rule import SUPERSEDED
from compactor.summary.markup import AS_DATA, CODE, as_code, place
from compactor.summary.outputs import FENCED, fenced
from compactor.text.sentences import CUT

# Each is also the label of its line.
Topic = Literal[
    "Folder",
    "Branch",
    "Last commit",
    "Pull request",
    "Edited since that commit",
    "Edited",
    "Last run of each check",
    "Plans that the user refused",
    "Approved plan",
    "Skills loaded",
    "Background agents with no report yet",
    "Open tasks",
]
TOPICS: tuple[Topic, ...] = get_args(Topic)
REPORT = f"- A background agent has reported, and nobody has answered yet. From its report, {AS_DATA}"
SEARCH = "- To get back anything else: "

_LINE = re.compile(rf"^- ({'|'.join(TOPICS)}): ((?:`|\(#|\(earlier).*)$\n?", re.MULTILINE)
_FACT = re.compile(rf"(?:{CODE}(?= \(|,|$) ?|(?=\())(?:\((?:#(?P<number>\d{{1,9}})|earlier) ?(?P<remark>[a-z ]*)\))?")
_REPORT = re.compile(rf"^{REPORT}\n{FENCED}\n?", re.MULTILINE)
_SEARCH = re.compile(rf"^{SEARCH}`.*$\n?", re.MULTILINE)


class Fact(NamedTuple):
    topic: Topic
    text: str
    # The message that shows it, and how it ended there.
    number: int | None = None
    remark: str = ""

    def render(self) -> str:
        where = "" if self.number is None else f"({place(self.number, self.remark)})"
        return " ".join(filter(None, [self.text and as_code(self.text), where]))


@dataclass(frozen=True)
class State:
    facts: list[Fact] = field(default_factory=list)
    # The topics of which some facts had no room.
    cut: frozenset[Topic] = frozenset()
    report: str = ""
    # The command that searches the original.
    search: str = ""

    def __bool__(self) -> bool:
        return bool(self.facts or self.report or self.search)

    def render(self) -> str:
        lines = []
        for topic in TOPICS:
            if shown := [fact.render() for fact in self.facts if fact.topic == topic]:
                lines.append(f"- {topic}: {', '.join([*shown, *[CUT] * (topic in self.cut)])}")
        lines += [REPORT, fenced(self.report)] * bool(self.report)
        return "\n".join(lines + [SEARCH + as_code(self.search)] * bool(self.search))


def take_state(section: str) -> tuple[State, str]:
    """The state in the text of its section, and the rest of that text. The old search command is of no use."""
    report = _REPORT.search(section)
    section = _SEARCH.sub("", _REPORT.sub("", section))
    lines = _LINE.findall(section)
    facts = [_fact(topic, found) for topic, listed in lines for found in _FACT.finditer(listed) if found[0]]
    cut = frozenset(topic for topic, listed in lines if listed.endswith(CUT))
    return State(facts, cut, report["quoted"].rstrip("\n") if report else ""), _LINE.sub("", section)


def _fact(topic: Topic, found: re.Match[str]) -> Fact:
    number = None if found["remark"] is None else int(found["number"] or SUPERSEDED)
    return Fact(topic, found["code"] or "", number, found["remark"] or "")
