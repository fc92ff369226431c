"""Decide whether a reply can be used, and drop the statements in it that the chat does not support."""

from collections import defaultdict
from dataclasses import dataclass, replace

from compactor.chat import Message
from compactor.llm.client import Reply
from compactor.llm.grounding import ShownText
from compactor.llm.parsing import Written, parse_reply
from compactor.llm.pieces import Piece
from compactor.llm.prompt import Request
from compactor.text.quoting import quote
from compactor.text.statement import Statement
from compactor.text.walker import split_statements
from compactor.text.words import HAS_UNSPACED, words
from compactor.tokens import count_tokens

# Less than this share of the size asked for is no summary of the piece.
LEAST_SIZE = 0.08
# With fewer of its words from the source, a reply is in another language or about something else.
LEAST_OVERLAP = 0.4
# An entry with a wrong label is moved to a message that has this much of its words.
CLEAR_MATCH = 0.6
# With fewer of their words from the messages that they label, entries are a story made up on the chat's topic.
LEAST_FAITHFUL = 0.55
LOOP_WORDS = 6


@dataclass(frozen=True)
class Checked:
    entries: list[Message]
    dropped: list[str]


def check_reply(reply: Reply, piece: Piece, request: Request) -> Checked | None:
    """None if it is cut off, empty, thinking only, looping, or anything but a summary of the piece."""
    written = [] if reply.is_cut_off or reply.is_half_read else parse_reply(reply.text)
    text = "\n".join(entry.text for entry in written)
    if not text.strip() or _variety(text) < _variety(request.source) / 2:
        return None
    checker = _Checker(piece, request)
    stems = checker.source.telling_stems(text)
    if len(stems & checker.source.stems) < len(stems) * LEAST_OVERLAP:
        return None
    entries = sorted(filter(None, map(checker.checked, written)), key=lambda entry: entry.number)
    kept = sum(count_tokens(entry.text) for entry in entries)
    if kept < max(1, request.reply_tokens * LEAST_SIZE, count_tokens("".join(checker.dropped))):
        return None
    return Checked(entries, checker.dropped) if checker.faithfulness(entries) >= LEAST_FAITHFUL else None


def _variety(text: str) -> float:
    """The share of its runs of words that are new. A loop has few."""
    found = words(text)
    runs = list(zip(*(found[start:] for start in range(LOOP_WORDS)), strict=False))
    return len(set(runs)) / len(runs) if runs else 1.0


class _Checker:
    def __init__(self, piece: Piece, request: Request) -> None:
        self.messages = {message.number: message for message in piece.messages}
        self.source = ShownText(request.source, range(min(self.messages) - 1, max(self.messages) + 1))
        self.stems: dict[int, set[str]] = defaultdict(set)
        self.spoken: dict[str, str] = defaultdict(str, anyone=_as_phrase(request.source))
        for message in piece.messages:
            self.stems[message.number] |= self.source.telling_stems(message.text)
            self.spoken[message.role] += _as_phrase(message.text)
        self.recorded = {call.line() for message in piece.messages for call in message.calls}
        self.seen: set[tuple[int, str]] = set()
        self.dropped: list[str] = []

    def checked(self, entry: Written) -> Message | None:
        if not (message := self._message_of(entry)):
            self.dropped += [statement.text for statement in split_statements(entry.text)]
            return None
        statements = split_statements(entry.text.removeprefix(f"[{message.day}]").strip())
        kept: dict[Statement, None] = {}
        for index, statement in enumerate(statements):
            statement.index = index
            if self._keeps(statement.text, message) and (not statement.parent or statement.parent in kept):
                kept[statement] = None
        text = quote(list(kept), statements, marks_ends=False)
        return replace(message, text=text, calls=[]) if words(text) else None

    def faithfulness(self, entries: list[Message]) -> float:
        """The share of their telling words that are in their own message or its neighbours."""
        numbers = list(self.messages)
        total = found = 0
        for entry in entries:
            place, stems = numbers.index(entry.number), self.source.telling_stems(entry.text)
            nearby = numbers[max(0, place - 1) : place + 2]
            total += len(stems)
            found += sum(any(stem in self.stems[number] for number in nearby) for stem in stems)
        return found / total if total else 1.0

    def _message_of(self, entry: Written) -> Message | None:
        named = self.messages.get(entry.number or 0)
        stems = self.source.telling_stems(entry.text)

        def match(message: Message) -> float:
            return len(stems & self.stems[message.number]) / max(1, len(stems))

        if named and entry.speaker not in (None, named.role):
            named = None
        if named and (match(named) >= 1 - CLEAR_MATCH or len(stems) < 4):
            return named
        best = max((m for m in self.messages.values() if entry.speaker in (None, m.role)), key=match, default=None)
        return best if best and match(best) >= (0.9 if named else CLEAR_MATCH) else named

    def _keeps(self, statement: str, message: Message) -> bool:
        key = (message.number, statement.strip())
        stems = self.source.telling_stems(statement)
        if key in self.seen or key[1] in self.recorded:
            return False
        self.seen.add(key)
        if self.source.supports(statement) and not self._is_anothers(statement, stems, message):
            return True
        self.dropped.append(statement)
        return False

    def _is_anothers(self, statement: str, stems: frozenset[str], message: Message) -> bool:
        """Whether it puts the very words of the other speaker, or of the background, into this speaker's mouth."""
        if len(stems) < 2 or len(stems & self.stems[message.number]) * 2 > len(stems):
            return False
        phrase = _as_phrase(statement)
        speakers = [role for role, text in self.spoken.items() if phrase in text]
        return bool(speakers) and message.role not in speakers


def _as_phrase(text: str) -> str:
    """Its words alone, in a form that is part of another's if the other says them in the same order."""
    if HAS_UNSPACED.search(text):
        return "".join(filter(str.isalnum, text.lower()))
    return f" {' '.join(words(text))} "
