"""Tell what the user typed from what they pasted."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

from compactor.text.blocks import split_blocks
from compactor.text.languages import Lexicon, any_of, lexicon_for
from compactor.text.sentences import split_sentences

# People seldom type more than this, and hardly ever with headings.
LONG_MESSAGE = 900
LONGEST_INTRODUCTION = 250
LONGEST_CLOSING = 300

_LIST_MARK = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_COLON = re.compile(r":(?= |$)|：")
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


@cache
def _cues(lexicon: Lexicon) -> tuple[re.Pattern[str], ...]:
    names = ("pastes", "pointers", "rule_lists")
    return tuple(re.compile(rf"(?<![a-zà-ÿа-я]){any_of(lexicon.phrases(name))}") for name in names)


def user_sentences(text: str) -> Iterator[Sentence]:
    """The sentences of a message's prose. Code, logs, quotes and tables have none."""
    if (
        "\n" not in text
        and not _COLON.search(text)
        and len(blocks := split_blocks(text)) == 1
        and blocks[0].kind == "prose"
    ):
        yield from (Sentence(sentence.strip(), Place.TYPED) for sentence in split_sentences(text))
        return
    lexicon = lexicon_for([text])
    is_document = len(text) > LONG_MESSAGE and (text.count("\n\n") > 4 or "\n#" in text)
    usual = place = Place.DOUBTFUL if is_document else Place.TYPED
    blocks = split_blocks(text)
    pasted_lines = 0
    closer = None
    for block in blocks:
        if block.kind != "prose":
            # What was announced was this block.
            place = usual if not pasted_lines else place
            continue
        closing = _closing_paragraph(block.lines) if block is blocks[-1] else None
        for number, raw in enumerate(block.lines):
            line = raw.strip()
            if closer:
                if line.endswith(closer):
                    closer, place = None, usual
                continue
            if closer := _opens_quotation(line, text):
                continue
            if not line or line.startswith("#"):
                place = (
                    Place.LISTED
                    if line and _cues(lexicon)[2].search(line.lower()) and place is not Place.PASTED
                    else place
                )
                continue
            if number == closing and pasted_lines and place is Place.PASTED:
                place = Place.DOUBTFUL
            mark = _LIST_MARK.match(line)
            if place is Place.PASTED and not pasted_lines and line[0] in _OPENING_QUOTES:
                place = usual
            pasted_lines = pasted_lines + 1 if place is Place.PASTED else 0
            sentences = [sentence.strip() for sentence in split_sentences(line[mark.end() :] if mark else line)]
            for position, sentence in enumerate(sentences):
                if place is not Place.PASTED:
                    introduced, is_inline = _introduces(
                        sentence, lexicon, ends_line=position == len(sentences) - 1 and not mark
                    )
                    if introduced is Place.PASTED and is_inline:
                        place, pasted_lines = introduced, 1
                    yield Sentence(sentence, Place.LISTED if introduced is Place.LISTED and is_inline else place)
                    place = introduced or place
                else:
                    yield Sentence(sentence, place)


def _introduces(sentence: str, lexicon: Lexicon, *, ends_line: bool) -> tuple[Place | None, bool]:
    """What the sentence announces, and whether that begins inside it."""
    colon = _COLON.search(sentence, 0, LONGEST_INTRODUCTION)
    if not colon and not (ends_line and len(sentence) < LONGEST_INTRODUCTION):
        return None, False
    pastes, pointers, rule_lists = _cues(lexicon)
    opening = (sentence[: colon.start()] if colon else sentence).lower()
    is_inline = bool(colon and colon.end() < len(sentence))
    is_paste = pastes.search(opening)
    if colon and rule_lists.search(opening) and not is_paste:
        return Place.LISTED, is_inline
    points = pointers.search(opening)
    if (is_paste and (colon or points)) or (points and not is_inline and sentence.endswith((":", "：", "?", "？"))):
        return Place.PASTED, is_inline
    return None, False


def _opens_quotation(line: str, text: str) -> str | None:
    """The mark that will close a quotation of several lines."""
    if line in _QUOTE_FENCES:
        return line if text.count(line) % 2 == 0 else None
    closer = _OPENING_QUOTES.get(line[:1])
    return closer if closer and closer not in line[1:] and (f"{closer}\n" in text or text.endswith(closer)) else None


def _closing_paragraph(lines: list[str]) -> int | None:
    """Where a short last paragraph starts: after pasted text, that is often the user again."""
    end = len(lines)
    while end and not lines[end - 1]:
        end -= 1
    start = end
    while start and lines[start - 1]:
        start -= 1
    return start if sum(map(len, lines[start:end])) < LONGEST_CLOSING else None
