"""What a summary left out: the user's statements, errors, paths, commands, numbers and names."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NoReturn, get_args

from compactor.chat import Message
from compactor.errors import CompactError
from compactor.files.rewrite import CHUNK_CHARACTERS
from compactor.files.workers import WORKER_DIED, core_count, ordered_map
from compactor.lookup.sorted_items import SortedItems
from compactor.lookup.whole_chat import WholeChat
from compactor.rules.detection import PINNED_FROM, rule_odds
from compactor.secrets import Secrets
from compactor.summary.outputs import cleaned, errors_among
from compactor.summary.redaction import masked_message
from compactor.text.details import exact_details
from compactor.text.error_lines import error_lines
from compactor.text.holding import Gist, Gists
from compactor.text.sentences import CUT
from compactor.text.statement import Statement
from compactor.text.walker import split_statements
from compactor.transcript import Transcript, Turn, read_transcript

Kind = Literal["statements", "errors", "paths", "commands", "numbers", "names"]

DETAIL_KINDS: dict[str, Kind] = {"path": "paths", "number": "numbers", "identifier": "names", "flag": "names"}
SHELLS = ("sh", "bash", "zsh", "shell", "powershell")
# What one mention is worth.
TYPED, SAID, IN_PASSING = 4.0, 1.0, 0.3
CALL_WEIGHTS = {"edit": 3.0, "run": 1.0}
RULE_FACTOR = 10
ERRORS_OF_A_CALL = 3
LONGEST_TEXT = 400
CONTEXT = 32

_CLOCK = re.compile(r"\d\d?h\d\d")


@dataclass
class Item:
    text: str
    # Where it is first said, and the words around it there.
    chat: int | None
    number: int
    speaker: str
    context: str | None
    is_kept: bool
    weight: float = 0


@dataclass
class Category:
    kind: Kind
    # Most important first.
    lost: SortedItems[Item]
    total: int = 0

    @property
    def kept(self) -> int:
        return self.total - len(self.lost)


def find_lost(chats: Iterable[WholeChat], files: ExitStack, *, is_large: bool) -> list[Category]:
    """An export loses more than memory holds, so the lists last only as long as `files`."""
    categories = {kind: Category(kind, SortedItems(_rank, files)) for kind in get_args(Kind)}
    jobs = core_count() if is_large else 1
    for items in ordered_map(_items_of, chats, jobs, threads=False, weigh=_weight, lost=_give_up):
        for (kind, _), item in items.items():
            categories[kind].total += 1
            if not item.is_kept:
                categories[kind].lost.append(item)
    return list(categories.values())


def _rank(item: Item) -> tuple[float, int]:
    return -item.weight, -item.number


def _items_of(chat: WholeChat) -> dict[tuple[Kind, str], Item]:
    return _Inventory(chat).items


def _weight(chat: WholeChat) -> float:
    return sum(map(len, chat.texts())) / CHUNK_CHARACTERS


def _give_up(chat: WholeChat) -> NoReturn:
    raise CompactError(f"chat {chat.place}: {WORKER_DIED}")


class _Inventory:
    """Each distinct thing in one chat, and whether the result has it."""

    def __init__(self, chat: WholeChat) -> None:
        self.place = chat.place
        self.items: dict[tuple[Kind, str], Item] = {}
        last = chat.total or math.inf
        self.secrets = Secrets(message.with_calls() for message in chat.messages)
        turns = [Turn(masked_message(message, self.secrets)) for message in chat.messages if message.number <= last]
        transcript = read_transcript(turns)
        self.lexicon = transcript.lexicon
        # The open request is not masked in a result.
        self.kept = self.secrets.mask(chat.kept)[0]
        self.kept_gists = Gists(Gist.of(statement, self.lexicon) for statement in split_statements(self.kept))
        self.kept_details = {detail.text for detail in exact_details(self.kept)}
        for turn in turns:
            for statement in turn.statements:
                self._add_statement(turn.message, statement)
            self._add_calls(turn.message)
        self._add_typed(transcript)
        for number, kind, text in chat.filtered:
            if kind == "tool result" and number <= last:
                self._add_errors(text, number, kind, IN_PASSING)

    def _add(self, kind: Kind, text: str, number: int, speaker: str, weight: float, line: str = "") -> None:
        if (kind, text) not in self.items:
            is_kept = self._is_kept(kind, text)
            context = None if is_kept else _around(text, line)
            self.items[kind, text] = Item(_short(text), self.place, number, speaker, context, is_kept)
        self.items[kind, text].weight += weight

    def _is_kept(self, kind: Kind, text: str) -> bool:
        if kind == "errors":
            return all(self.kept_gists.hold(Gist.of(part, self.lexicon)) for part in split_statements(text)[:1])
        return text in self.kept_details or (kind in ("commands", "paths") and text in self.kept)

    def _add_statement(self, message: Message, statement: Statement) -> None:
        number, role, block = message.number, message.role, statement.block
        weight = TYPED if role == "user" else SAID
        if not block or block.language in ("", "text", "log", "console"):
            self._add_errors(statement.text, number, role, weight)
        if block and block.kind != "table":
            for line in statement.text.split("\n"):
                if line.startswith("$ ") or (block.language in SHELLS and line[:1].isalpha()):
                    self._add("commands", line.removeprefix("$ ").strip(), number, role, weight)
            return
        for detail in exact_details(statement.text):
            # A lone digit is in any summary, and says nothing without its sentence.
            if len(detail.text) > 1:
                kind = "numbers" if _CLOCK.fullmatch(detail.text) else DETAIL_KINDS[detail.kind]
                self._add(kind, detail.text, number, role, weight, statement.text)

    def _add_calls(self, message: Message) -> None:
        for call in message.calls:
            target = call.target
            weight = CALL_WEIGHTS.get(call.kind, IN_PASSING) * (2 if call.failed else 1)
            if call.failed:
                lines = cleaned(call.output, self.secrets).split("\n")
                for at in errors_among(lines, has_failed=True)[:ERRORS_OF_A_CALL]:
                    self._add("errors", lines[at].strip(), message.number, "tool result", SAID)
            if target and call.kind in ("run", "edit", "read"):
                self._add("commands" if call.kind == "run" else "paths", target, message.number, message.role, weight)

    def _add_errors(self, text: str, number: int, speaker: str, weight: float) -> None:
        for line in error_lines(text):
            self._add("errors", self.secrets.mask(line)[0], number, speaker, weight)

    def _add_typed(self, transcript: Transcript) -> None:
        """A statement of the user's matters more the rarer its words are, and most if it is a rule."""
        typed = [s for turn in transcript.turns if turn.is_users for s in turn.statements if not s.block]
        gists = [Gist.of(statement, self.lexicon) for statement in typed]
        counts = Counter(chain.from_iterable(gist.stems for gist in gists))
        odds = rule_odds(transcript)
        for statement, gist in zip(typed, gists, strict=True):
            if len(gist.stems) < 2 or ("statements", statement.text) in self.items:
                continue
            weight = math.sqrt(sum(math.log(1 + len(typed) / counts[stem]) for stem in sorted(gist.stems)))
            weight *= 1 + any(map(str.isdigit, statement.text)) / 2 + gist.is_negated / 2
            weight *= 0.6 if statement.is_question else 1
            weight *= RULE_FACTOR if odds.get(statement, -math.inf) >= PINNED_FROM else 1
            number, is_kept = transcript.turns[statement.turn].message.number, self.kept_gists.hold(gist)
            item = Item(_short(statement.text), self.place, number, "user", None, is_kept, weight)
            self.items["statements", statement.text] = item


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]} {CUT}"


def _around(text: str, line: str) -> str | None:
    start = line.find(text)
    if start < 0 or line.strip("`*.: ") == text:
        return None
    end = start + len(text)
    before, after = line[max(0, start - CONTEXT) : start], line[end : end + CONTEXT]
    if start > CONTEXT:
        before = CUT + before.split(" ", 1)[-1]
    if len(line) > end + CONTEXT:
        after = after.rsplit(" ", 1)[0].rstrip(".,") + CUT
    return before + text + after
