"""The real chats with their labels, as transcripts. The chats lie beside the checkout; see README.md."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from compactor.chat import Call, Message
from compactor.filtering.dialogue import is_question_tool
from compactor.formats import load, read_chat
from compactor.text.statement import Statement
from compactor.transcript import Turn

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from data import HANDOFF, handoff_chat, read_rows

LABELS = Path(__file__).with_name("labels.jsonl")

# The projects that are left out together.
FOLDS = [
    ("agent-swarm",),
    ("cli",),
    ("git-sync",),
    ("cipher-box", "auth-go", "entire-graph"),
    ("context-evalua", "external-agent", "writing"),
    ("skills", "session-bridge"),
]

# For each message's place, the spans of it that have some label.
Spans = dict[int, list[tuple[int, int]]]


@dataclass
class LabelledChat:
    name: str
    messages: list[Message]
    # By label: "rules", "ended_rules", "keep2", "keep1" and "key".
    spans: dict[str, Spans]

    @property
    def project(self) -> str:
        return project_of(self.name)

    def turns(self) -> list[Turn]:
        return [Turn(replace(message, number=number)) for number, message in enumerate(self.messages, 1)]

    def share(self, label: str, statement: Statement) -> float:
        """How much of the statement has the label."""
        spans = self.spans[label].get(statement.turn, ())
        inside = sum(max(0, min(end, statement.end) - max(start, statement.start)) for start, end in spans)
        return min(1, inside / max(1, statement.end - statement.start))

    def is_rule(self, statement: Statement) -> bool:
        return self.share("rules", statement) + self.share("ended_rules", statement) > 0.3


def outside(chats: list[LabelledChat], fold: tuple[str, ...]) -> list[LabelledChat]:
    return [chat for chat in chats if chat.project not in fold]


def project_of(name: str) -> str:
    return name.rpartition("-")[0][:14]


@cache
def labelled_chats() -> list[LabelledChat]:
    return [*_from_cases(), *_from_labels()]


def _from_labels() -> Iterator[LabelledChat]:
    labels = {row.pop("id"): row for row in map(json.loads, LABELS.read_text().splitlines())}
    for chat in read_rows(HANDOFF / "unlabelled.jsonl.gz"):
        messages = [Message(m["role"], m["text"], list(map(_call, m["calls"]))) for m in chat["messages"]]
        spans: dict[str, Spans] = {label: {} for label in labels[chat["id"]]}
        for label, listed in labels[chat["id"]].items():
            for span in listed.split():
                place, start, end = map(int, span.replace(":", "-").split("-"))
                spans[label].setdefault(place, []).append((start, end))
        yield LabelledChat(chat["id"], messages, spans)


def _call(fields: dict) -> Call:
    return Call(**fields | {"kind": "ask"}) if is_question_tool(fields["tool"]) else Call(**fields)


def _from_cases() -> Iterator[LabelledChat]:
    for case in read_rows(HANDOFF / "cases.jsonl.gz"):
        document = load(handoff_chat(case["file"]))
        messages = read_chat(document.format, document.records[0]).messages
        key = [quotation for probe in case["probes"] for evidence in probe["evidence"] for quotation in evidence]
        quoted = {"rules": set(case["rules"]), "ended_rules": set(case["ended_rules"]), "key": set(key)}
        spans: dict[str, Spans] = {label: {} for label in (*quoted, "keep2", "keep1")}
        for (_, _, grade, text), place, start in _located(case["pieces"], messages):
            labels = [label for label, texts in quoted.items() if text in texts] + [f"keep{grade}"] * bool(grade)
            for label in labels:
                spans[label].setdefault(place, []).append((start, start + len(text)))
        yield LabelledChat(case["id"], messages, spans)


def _located(pieces: list[list], messages: list[Message]) -> Iterator[tuple[list, int, int]]:
    """Each piece with its message's place and its own in it. Readers change, so numbers would not do."""
    at, end = 0, 0
    for piece in pieces:
        for place in range(at, min(len(messages), at + 60)) if piece[0] != "call" else ():
            is_own = (messages[place].role == "user") == (piece[0] == "user")
            if is_own and (start := messages[place].text.find(piece[3].strip(), end * (place == at))) >= 0:
                at, end = place, start + 1
                yield piece, place, start
                break
