"""Tell what the user typed from what they pasted."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache, cached_property
from typing import NamedTuple

from compactor.text.blocks import split_blocks
from compactor.text.languages import Lexicon, any_of, lexicon_for
from compactor.text.sentences import QUESTION_MARKS, split_sentences

# People seldom type more than this, and hardly ever in many paragraphs or with headings.
LONG_MESSAGE = 900
MANY_PARAGRAPHS = 5
LONGEST_INTRODUCTION = 250
LONGEST_CLOSING = 300
# In words, like "Review of PR 12".
LONGEST_TITLE = 5

_LIST_MARK = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_COLON = re.compile(r":(?= |$)|：")
_PROMPTS = ("$ ", "❯ ", "➜ ")
_QUOTE_FENCES = ('"""', "'''", "---")
_OPENING_QUOTES = {'"': '"', "“": "”", "«": "»", "「": "」", "„": "“"}


class Place(Enum):
    TYPED = "typed"
    # Under a line such as "Some ground rules:".
    LISTED = "listed"
    # In a long document, or at the end of pasted text.
    DOUBTFUL = "doubtful"
    PASTED = "pasted"


class Sentence(NamedTuple):
    text: str
    place: Place


def user_sentences(text: str) -> Iterator[Sentence]:
    """The sentences of a message's prose. Code, logs, quotes and tables have none."""
    blocks = split_blocks(text)
    reader = _Reader(text)
    for block in blocks:
        if block.kind == "prose":
            yield from reader.paragraphs(block.lines, is_last=block is blocks[-1])
        elif block.kind == "log" and block.lines[0].startswith(_PROMPTS):
            # What follows a shell prompt is output, however it reads, until a short last paragraph.
            reader.is_in_output = True
        elif not reader.lines_in_place:
            # What was announced was this block.
            reader.move_to(reader.usual)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        is_document = len(text) > LONG_MESSAGE and (text.count("\n\n") >= MANY_PARAGRAPHS or "\n#" in text)
        self.usual = self.place = Place.DOUBTFUL if is_document else Place.TYPED
        self.lines_in_place = 0
        self.is_in_output = False
        # Whether anything could be announced at all.
        self.has_parts = "\n" in text or ":" in text or "：" in text

    def move_to(self, place: Place) -> None:
        self.place, self.lines_in_place = place, 0

    def paragraphs(self, lines: list[str], *, is_last: bool) -> Iterator[Sentence]:
        closing = _closing_paragraph(lines) if is_last else None
        closer = None
        for number, line in enumerate(map(str.strip, lines)):
            if closer:
                closer = None if line.endswith(closer) else closer
            elif closer := self._opens_quotation(line):
                self.move_to(self.usual)
            elif line.startswith("#"):
                if self.place is not Place.PASTED:
                    self.move_to(Place.LISTED if self._cues.names_rules(line.lstrip("# ")) else self.usual)
            elif line:
                self._leave_if_over(
                    line, is_closing=number == closing, opens_paragraph=number > 0 and not lines[number - 1]
                )
                self.is_in_output &= number != closing
                if not self.is_in_output:
                    yield from self._line(line)

    def _leave_if_over(self, line: str, *, is_closing: bool, opens_paragraph: bool) -> None:
        if self.place is Place.LISTED:
            if self.lines_in_place and opens_paragraph and not _LIST_MARK.match(line):
                self.move_to(self.usual)
        elif self.place is Place.PASTED:
            if not self.lines_in_place and line[0] in _OPENING_QUOTES:
                self.move_to(self.usual)
            elif self.lines_in_place and is_closing:
                self.move_to(Place.DOUBTFUL)

    def _line(self, line: str) -> Iterator[Sentence]:
        mark = _LIST_MARK.match(line)
        sentences = split_sentences(line[mark.end() :] if mark else line)
        self.lines_in_place += 1
        for position, sentence in enumerate(map(str.strip, sentences), 1):
            announced, is_inline = None, False
            if self.has_parts and self.place is not Place.PASTED:
                announced, is_inline = self._announced(sentence, ends_line=position == len(sentences) and not mark)
            yield Sentence(sentence, announced if announced and is_inline else self.place)
            if announced:
                self.place, self.lines_in_place = announced, int(is_inline)

    def _announced(self, sentence: str, *, ends_line: bool) -> tuple[Place | None, bool]:
        """What the sentence announces, and whether that begins inside it."""
        colon = _COLON.search(sentence, 0, LONGEST_INTRODUCTION)
        if not colon and not (ends_line and len(sentence) < LONGEST_INTRODUCTION):
            return None, False
        cues = self._cues
        opening = (sentence[: colon.start()] if colon else sentence).lower()
        is_inline = bool(colon and colon.end() < len(sentence))
        names_material = cues.pastes.search(opening)
        if colon and not names_material and cues.names_rules(opening):
            return Place.LISTED, is_inline
        is_title = names_material and not names_material.start() and self.text.startswith(f"{sentence}\n")
        if is_title and not colon and sentence[-1].isalnum() and opening.count(" ") < LONGEST_TITLE:
            return Place.DOUBTFUL, False
        points = cues.pointers.search(opening)
        points_ahead = (points or names_material) and not is_inline and sentence.endswith((":", "：", *QUESTION_MARKS))
        return (Place.PASTED, is_inline) if (names_material and (colon or points)) or points_ahead else (None, False)

    @cached_property
    def _cues(self) -> "_Cues":
        return _cues_of(lexicon_for([self.text]))

    @cached_property
    def _closers(self) -> set[str]:
        """The marks that end a line somewhere, or as fences come in pairs."""
        text = self.text
        closers = {mark for mark in _OPENING_QUOTES.values() if f"{mark}\n" in text or text.endswith(mark)}
        return closers | {fence for fence in _QUOTE_FENCES if text.count(fence) % 2 == 0}

    def _opens_quotation(self, line: str) -> str | None:
        """The mark that will close a quotation of several lines."""
        closer = line if line in _QUOTE_FENCES else _OPENING_QUOTES.get(line[:1])
        return closer if closer and closer not in line[1:] and closer in self._closers else None


class _Cues(NamedTuple):
    pastes: re.Pattern[str]
    pointers: re.Pattern[str]
    rule_lists: re.Pattern[str]
    rule_labels: re.Pattern[str]

    def names_rules(self, opening: str) -> bool:
        return bool(self.rule_lists.search(opening.lower()) or self.rule_labels.fullmatch(opening.lower().strip("* ")))


@cache
def _cues_of(lexicon: Lexicon) -> _Cues:
    return _Cues(*(re.compile(rf"(?<![a-zà-ÿа-я]){any_of(lexicon.phrases(name))}") for name in _Cues._fields))


def _closing_paragraph(lines: list[str]) -> int | None:
    """Where a short last paragraph starts: after pasted text, that is often the user again."""
    end = len(lines)
    while end and not lines[end - 1]:
        end -= 1
    start = end
    while start and lines[start - 1]:
        start -= 1
    return start if sum(map(len, lines[start:end])) < LONGEST_CLOSING else None
