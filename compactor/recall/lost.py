"""What a summary left out: the user's statements, errors, paths, commands, numbers and names."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, get_args

from compactor.chat import Message
from compactor.recall.coverage import Coverage
from compactor.recall.originals import WholeChat
from compactor.secrets import mask_secrets
from compactor.summary.markup import CUT
from compactor.summary.rules import find_rules
from compactor.text.blocks import Block, split_blocks
from compactor.text.dates import split_date_line
from compactor.text.details import exact_details
from compactor.text.languages import lexicon_for
from compactor.text.sentences import split_sentences

Kind = Literal["statements", "errors", "paths", "commands", "numbers", "names"]

DETAIL_KINDS: dict[str, Kind] = {"path": "paths", "number": "numbers", "identifier": "names", "flag": "names"}
SHELLS = ("sh", "bash", "zsh", "shell", "powershell")
# What one mention is worth.
TYPED, SAID, IN_PASSING = 4.0, 1.0, 0.3
CALL_WEIGHTS = {"edit": 3.0, "run": 1.0}
RULE_FACTOR = 10
LONGEST_TEXT = 400
CONTEXT = 32

_ERROR = re.compile(
    r"^(?:E +|\S{1,200}:\d+(?::\d+)?: |[\[\d][\d:.,TZ /\]-]{7,32})?"
    r"(?:[\w.]{0,60}(?:Error|Exception): |(?:fatal )?(?:[Ee]rror|fatal|panic)(?:\[\w+\]| TS\d+)?: "
    r"|\[?(?:ERROR|FATAL|FAILED|FAIL)\]?:? |npm ERR! )[^\n]{4,}",
    re.MULTILINE,
)
_ERROR_HINTS = ("rror", "Exception", "fatal", "panic", "ERR", "FATAL", "FAIL")
_CLOCK = re.compile(r"\d\d?h\d\d")
_LIST_MARK = re.compile(r"\s*(?:[-*#]+ +)?(?:\**\d{1,2}[.)] +)?")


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
    total: int = 0
    # Most important first.
    lost: list[Item] = field(default_factory=list)

    @property
    def kept(self) -> int:
        return self.total - len(self.lost)


def find_lost(chats: list[WholeChat]) -> list[Category]:
    categories = {kind: Category(kind) for kind in get_args(Kind)}
    for chat in chats:
        for (kind, _), item in _Inventory(chat).items.items():
            categories[kind].total += 1
            if not item.is_kept:
                categories[kind].lost.append(item)
    for category in categories.values():
        category.lost.sort(key=lambda item: (-item.weight, -item.number))
    return list(categories.values())


class _Inventory:
    """Each distinct thing in one chat, and whether the result has it."""

    def __init__(self, chat: WholeChat) -> None:
        self.place = chat.place
        self.items: dict[tuple[Kind, str], Item] = {}
        last = chat.total or math.inf
        messages = [
            Message(m.role, mask_secrets(split_date_line(m.text)[1])[0], m.calls, number=m.number)
            for m in chat.messages
            if m.number <= last
        ]
        self.cues = lexicon_for([message.text for message in messages])
        # The turns that a result keeps whole are not masked in it.
        self.coverage = Coverage(mask_secrets(chat.kept)[0], self.cues)
        self.typed: list[tuple[Message, str]] = []
        for message in messages:
            for block in split_blocks(message.text):
                self._add_block(message, block)
            self._add_calls(message)
        self._add_statements(messages)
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
        coverage = self.coverage
        if kind == "errors":
            return not coverage.missing(coverage.telling_words(text))
        return coverage.has_detail(text) or (kind in ("commands", "paths") and text in coverage.text)

    def _add_block(self, message: Message, block: Block) -> None:
        number, role = message.number, message.role
        is_prose = block.kind in ("prose", "table")
        weight = TYPED if role == "user" else SAID
        if block.language in ("", "text", "log", "console"):
            self._add_errors("\n".join(block.lines), number, role, weight)
        for line in filter(None, block.lines):
            if not is_prose and (line.startswith("$ ") or (block.language in SHELLS and line[0].isalpha())):
                self._add("commands", line.removeprefix("$ ").strip(), number, role, weight)
            elif is_prose:
                line = line[_LIST_MARK.match(line).end() :]  # type: ignore[union-attr]
                for detail in exact_details(line):
                    # A lone digit is in any summary, and says nothing without its sentence.
                    if len(detail.text) > 1:
                        kind = "numbers" if _CLOCK.fullmatch(detail.text) else DETAIL_KINDS[detail.kind]
                        self._add(kind, detail.text, number, role, weight, line)
                if role == "user" and block.kind == "prose":
                    self.typed += [(message, sentence.strip()) for sentence in split_sentences(line)]

    def _add_calls(self, message: Message) -> None:
        for call in message.calls:
            target = mask_secrets(call.target)[0]
            weight = CALL_WEIGHTS.get(call.kind, IN_PASSING) * (2 if call.failed else 1)
            if target and call.kind in ("run", "edit", "read"):
                self._add("commands" if call.kind == "run" else "paths", target, message.number, message.role, weight)

    def _add_errors(self, text: str, number: int, speaker: str, weight: float) -> None:
        for line in _error_lines(text):
            self._add("errors", line, number, speaker, weight)

    def _add_statements(self, messages: list[Message]) -> None:
        """A statement matters more the rarer its missing words are, and most if it is a rule."""
        telling = [self.coverage.telling_words(text) for _, text in self.typed]
        counts = Counter(chain.from_iterable(telling))
        rules: dict[int, list[str]] = {}
        for rule in find_rules(messages, [], []).standing:
            rules.setdefault(rule.number, []).append(rule.text)
        for (message, text), found in zip(self.typed, telling, strict=True):
            if len(found) < 2 or ("statements", text) in self.items:
                continue
            missing = self.coverage.missing(found)
            weight = math.sqrt(sum(math.log(1 + len(telling) / counts[word]) for word in sorted(missing)))
            weight *= 1 + any(map(str.isdigit, text)) / 2 + self.cues.negations.found_in(text, found) / 2
            weight *= 0.6 if text.endswith(("?", "？")) else 1
            weight *= RULE_FACTOR if any(r in text or text in r for r in rules.get(message.number, ())) else 1
            item = Item(_short(text), self.place, message.number, message.role, None, not missing, weight)
            self.items["statements", text] = item


def _error_lines(text: str) -> Iterator[str]:
    if any(map(text.__contains__, _ERROR_HINTS)):
        yield from (mask_secrets(line)[0].strip() for line in _ERROR.findall(text))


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
