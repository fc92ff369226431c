"""The chats with their labels. The real ones lie beside the checkout, the made-up ones in `chats/`; see README.md."""

import json
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from compactor.chat import Call, Message
from compactor.filtering.dialogue import is_question_tool
from compactor.formats import load, read_chat
from compactor.text.statement import Statement
from compactor.transcript import Turn

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from data import HANDOFF, handoff_chat, read_rows

LABELS, GRADES, MADE_UP = (Path(__file__).with_name(name) for name in ("labels.jsonl", "grades.jsonl", "chats"))

# The projects that are left out together.
FOLDS = [
    ("agent-swarm", "made-up-0"),
    ("cli", "made-up-1"),
    ("git-sync", "made-up-2"),
    ("cipher-box", "auth-go", "entire-graph", "made-up-3"),
    ("context-evalua", "external-agent", "writing", "made-up-4"),
    ("skills", "session-bridge", "made-up-5"),
]

# For each message's place, the spans of it that have some label.
Spans = dict[int, list[tuple[int, int]]]


class Grade(NamedTuple):
    """Of the text from the end of the one before."""

    end: int
    kind: str
    points: int


@dataclass
class LabelledChat:
    name: str
    messages: list[Message]
    # By label: "rules", "ended_rules", "keep2", "keep1" and "key".
    spans: dict[str, Spans]
    # For each message.
    grades: list[list[Grade]]
    # Only a made-up chat has one.
    language: str | None = None

    @property
    def project(self) -> str:
        return project_of(self.name)

    def turns(self) -> list[Turn]:
        return [Turn(replace(message, number=number)) for number, message in enumerate(self.messages, 1)]

    def share(self, label: str, statement: Statement) -> float:
        """How much of the statement has the label."""
        spans = self.spans.get(label, {}).get(statement.turn, ())
        inside = sum(max(0, min(end, statement.end) - max(start, statement.start)) for start, end in spans)
        return min(1, inside / max(1, statement.end - statement.start))

    def grade(self, statement: Statement) -> Grade:
        """The best of those that cover most of the statement, or that it covers most of."""
        found, start = [Grade(statement.end, "x", 0)], 0
        for grade in self.grades[statement.turn]:
            overlap = min(grade.end, statement.end) - max(start, statement.start)
            if overlap * 2 > min(grade.end - start, statement.end - statement.start):
                found.append(grade)
            start = grade.end
        return max(reversed(found), key=lambda grade: grade.points)

    def is_rule(self, statement: Statement) -> bool:
        if self.language:
            return self.grade(statement).kind == "R"
        return self.share("rules", statement) + self.share("ended_rules", statement) > 0.3


def with_long_chats(chats: list[LabelledChat]) -> list[LabelledChat]:
    """These, and the made-up ones in English joined into one: real chats are often far longer than any of them."""
    own = [chat for chat in chats if chat.language == "en"]
    messages, grades = [m for chat in own for m in chat.messages], [g for chat in own for g in chat.grades]
    return [*chats, replace(own[0], messages=messages, grades=grades)]


def outside(chats: list[LabelledChat], fold: tuple[str, ...]) -> list[LabelledChat]:
    return [chat for chat in chats if chat.project not in fold]


def project_of(name: str) -> str:
    return name.rpartition("-")[0][:14]


@cache
def labelled_chats() -> list[LabelledChat]:
    return [*_from_cases(), *_from_labels(), *(_made_up(*each) for each in enumerate(sorted(MADE_UP.glob("*.txt"))))]


def _made_up(number: int, file: Path) -> LabelledChat:
    messages, grades = [], []
    for speaker, marked in re.findall(r"(?ms)^@([UA])\n(.*?)\s*(?=^@[UA]$|\Z)", file.read_text(encoding="utf-8")):
        text, *parts = re.split(r"\{([0-5])([A-Za-z])\}", marked)
        grades.append([])
        for points, kind, part in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            text += part
            grades[-1].append(Grade(len(text), kind, int(points)))
        messages.append(Message("user" if speaker == "U" else "assistant", text))
    language = prefix if len(prefix := file.stem.partition("-")[0]) == 2 else "en"
    return LabelledChat(f"made-up-{number % len(FOLDS)}-{number}", messages, {}, grades, language)


@cache
def _all_grades() -> dict[str, dict[str, str]]:
    return {row["id"]: row for row in map(json.loads, GRADES.read_text().splitlines())}


def _real(name: str, messages: list[Message], spans: dict[str, Spans]) -> LabelledChat:
    """A message's grades are found by its checksum, so one that a reader now gives otherwise is an error."""
    listed = [_all_grades()[name][f"{zlib.crc32(m.text.encode()):08x}"] if m.text else "" for m in messages]
    grades = [[Grade(int(mark[:-2]), mark[-2], int(mark[-1])) for mark in marks.split()] for marks in listed]
    return LabelledChat(name, messages, spans, grades)


def _from_labels() -> Iterator[LabelledChat]:
    labels = {row.pop("id"): row for row in map(json.loads, LABELS.read_text().splitlines())}
    for chat in read_rows(HANDOFF / "unlabelled.jsonl.gz"):
        messages = [Message(m["role"], m["text"], list(map(_call, m["calls"]))) for m in chat["messages"]]
        spans: dict[str, Spans] = {label: {} for label in labels[chat["id"]]}
        for label, listed in labels[chat["id"]].items():
            for span in listed.split():
                place, start, end = map(int, span.replace(":", "-").split("-"))
                spans[label].setdefault(place, []).append((start, end))
        yield _real(chat["id"], messages, spans)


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
        yield _real(case["id"], messages, spans)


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
