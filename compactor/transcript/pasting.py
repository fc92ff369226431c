"""Tell what the user typed from what they pasted, and tie pasted text to the sentence that announced it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from compactor.patterns import lazy_pattern
from compactor.text.languages import Lexicon, any_of
from compactor.text.sentences import COLONS, QUESTION_MARKS
from compactor.text.statement import Provenance, Statement

# People seldom type more than this, and hardly ever in many paragraphs or with headings.
LONG_MESSAGE = 900
MANY_PARAGRAPHS = 5
LONGEST_ANNOUNCEMENT = 250
LONGEST_CLOSING = 300
LONGEST_TITLE_WORDS = 5

_COLON = re.compile(r":(?=\s|$)|：")
_PROMPTS = ("$ ", "❯ ", "➜ ")
_CLOSING_QUOTES = {'"""': '"""', "'''": "'''", "---": "---", '"': '"', "“": "”", "«": "»", "「": "」", "„": "“"}
_OPENING_QUOTE = re.compile(r"""^(?:(?:\"\"\"|'''|---)$|["“«「„])""", re.MULTILINE)


class _Cues(NamedTuple):
    pastes: re.Pattern[str]
    pointers: re.Pattern[str]
    rule_lists: re.Pattern[str]
    rule_labels: re.Pattern[str]


@cache
def _cues_of(lexicon: Lexicon) -> _Cues:
    return _Cues(*(lazy_pattern(rf"(?<![a-zà-ÿа-я]){any_of(lexicon.phrases(name))}") for name in _Cues._fields))


def mark_provenance(statements: list[Statement], text: str, lexicon: Lexicon) -> None:
    if not statements or not ("\n" in text or _COLON.search(text)):
        return
    cues = _cues_of(lexicon)
    is_document = len(text) > LONG_MESSAGE and (text.count("\n\n") >= MANY_PARAGRAPHS or "\n#" in text)
    usual: Provenance = "doubtful" if is_document or _has_title(statements, cues) else "typed"
    for statement in statements:
        is_listed = _names_rules(statement, cues) or (statement.parent and _names_rules(statement.parent, cues))
        statement.provenance = "listed" if is_listed else usual
    _mark_announced(statements, cues)
    _mark_quoted(statements, text)


def _mark_announced(statements: list[Statement], cues: _Cues) -> None:
    """What is announced as pasted, or follows a shell prompt, goes on until a short last paragraph."""
    last = [statement for statement in statements if statement.paragraph == statements[-1].paragraph]
    closing = last[0] if last[-1].end - last[0].start < LONGEST_CLOSING and not last[0].mark else None
    announcer, has_begun = None, False
    for statement in statements:
        if announcer and statement is closing and has_begun:
            for own in last if not announcer.block else ():
                own.provenance = "doubtful"
            return
        if announcer and not has_begun and statement.mark and not cues.pastes.search(announcer.text.lower()):
            # "The following are off limits:" opens a list of the user's own.
            announcer = None
        if announcer:
            statement.need(announcer)
            statement.provenance = "pasted"
            if not has_begun and (statement.block or statement.text[0] in _CLOSING_QUOTES):
                # What was announced has its own end.
                announcer = None
            has_begun = True
        if statement.block and statement.block.kind == "log" and statement.text.startswith(_PROMPTS):
            announcer, has_begun = statement, True
        elif not announcer and not statement.block and statement.provenance != "pasted":
            is_announcer, has_begun = _announces(statement, cues)
            announcer = statement if is_announcer else None
            if is_announcer and has_begun:
                statement.provenance = "pasted"


def _announces(statement: Statement, cues: _Cues) -> tuple[bool, bool]:
    """Whether it announces pasted text, and whether that begins inside it."""
    text = statement.text
    colon = _COLON.search(text, 0, LONGEST_ANNOUNCEMENT)
    if statement.mark or not (colon or len(text) < LONGEST_ANNOUNCEMENT):
        return False, False
    opening = (text[: colon.start()] if colon else text).lower()
    is_inline = bool(colon and colon.end() < len(text))
    if cues.pastes.search(opening):
        return bool(colon) or (statement.ends_line and bool(cues.pointers.search(opening))), is_inline
    points_ahead = statement.ends_line and not is_inline and text.endswith((*COLONS, *QUESTION_MARKS))
    return points_ahead and statement.provenance != "listed" and bool(cues.pointers.search(opening)), False


def _names_rules(statement: Statement, cues: _Cues) -> bool:
    colon = _COLON.search(statement.text, 0, LONGEST_ANNOUNCEMENT)
    if statement.block or not (colon or statement.is_lead_in):
        return False
    opening = statement.text[: colon.start() if colon else LONGEST_ANNOUNCEMENT].lower().strip("* ")
    return bool(cues.rule_lists.search(opening) or cues.rule_labels.fullmatch(opening)) and not cues.pastes.search(
        opening
    )


def _has_title(statements: list[Statement], cues: _Cues) -> bool:
    """Like "Review of PR 12"."""
    title = statements[0].text.partition("\n")[0]
    is_short = title[-1:].isalnum() and title.count(" ") < LONGEST_TITLE_WORDS
    return is_short and cues.pastes.match(title.lower()) is not None


def _mark_quoted(statements: list[Statement], text: str) -> None:
    remaining = iter(enumerate(statements))
    for start, end in _quotations(text):
        before = None
        for place, statement in remaining:
            if statement.start >= start and statement.start < end:
                before = before or statements[max(0, place - 1)]
                statement.provenance = "pasted"
                statement.need(before)
            if statement.end >= end:
                break


def _quotations(text: str) -> Iterator[tuple[int, int]]:
    """The spans of those that open a line and run over several."""
    unclosed, end = set(), 0
    for opening in _OPENING_QUOTE.finditer(text):
        if opening.start() >= end and (closer := _CLOSING_QUOTES[opening[0]]) not in unclosed:
            if (found := text.find(closer, opening.end())) < 0:
                unclosed.add(closer)
                continue
            end = found + len(closer)
            if text.find("\n", opening.end(), found) >= 0:
                yield opening.start(), end
