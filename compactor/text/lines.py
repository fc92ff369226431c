"""Undo hard wraps: the lines of prose as their writer meant them."""

import re
from dataclasses import dataclass

from compactor.text.sentences import COLONS, CUT, QUESTION_MARKS

# Every bullet is written as "-", so "+" is none: it marks a line that a diff adds.
_MARK = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<heading>#{1,6}) +|(?P<bullet>[-*•–—◦▪‣] +|[・•●])"
    r"|(?P<number>(?:\d{1,3}[.)]|\(\d{1,2}\)|[a-zA-Z]\)) +|\d{1,2}[、）]))?"
)
_FINISHED = re.compile(r"""[.!?؟।。！？…]["'”’»)\]*`」』）]{0,4}$""")
_RULER_MARKS = "-=*_|: \t"
_RULER = re.compile(f"[{_RULER_MARKS}]{{3,}}$")
# This many lines in a row that each open with a capital are a list without marks.
UNMARKED_LIST = 5
BOLD_HEADING = 7


@dataclass(slots=True)
class Line:
    # The span of its text, after any mark.
    start: int
    end: int
    indent: int
    # "- " or "3. " for a list item.
    mark: str
    # From 1 to 7 for a heading.
    level: int
    after_blank: bool


def is_ruler(line: str) -> bool:
    return _RULER.match(line) is not None


def is_finished(text: str) -> bool:
    return text.endswith(".") or _FINISHED.search(text[-6:]) is not None


def unwrapped(lines: list[tuple[int, str]]) -> list[Line]:
    """A line that ends in mid-sentence goes on in the next, unless a mark or a blank line parts them."""
    found: list[Line] = []
    paragraph: list[tuple[int, str]] = []
    for line in (*lines, (0, "")):
        if (text := line[1]) and not (text[0] in _RULER_MARKS and is_ruler(text)):
            paragraph.append(line)
        elif paragraph:
            found += _paragraph(paragraph)
            paragraph = []
    return found


def _paragraph(lines: list[tuple[int, str]]) -> list[Line]:
    is_list = len(lines) >= UNMARKED_LIST and all(text.lstrip()[0].isupper() for _, text in lines)
    found: list[Line] = []
    before = ""
    for start, raw in lines:
        text, indent, mark, level = (raw, 0, "", 0) if raw[:2].isalpha() else _unmarked(raw)
        if not text:
            continue
        end = start + len(raw)
        if found and not (mark or level or found[-1].level or is_list) and _goes_on(before, text):
            found[-1].end = end
        else:
            found.append(Line(end - len(text), end, indent, mark, level, not found))
        before = text
    return found


def _unmarked(raw: str) -> tuple[str, int, str, int]:
    """A line's text, indent, mark and level."""
    found = _MARK.match(raw)
    assert found
    indent, heading, bullet, number = found.groups("")
    text = raw[found.end() :]
    mark = "- " if bullet else f"{number.strip()} " if number else ""
    level = len(heading) or BOLD_HEADING * (not mark and _is_bold(text))
    return text, len(indent.expandtabs(4)), mark, level


def _is_bold(text: str) -> bool:
    is_whole = text.startswith("**") and text.endswith(("**", "**:")) and text.count("**") == 2
    return is_whole and (not is_finished(text) or text[:-2].endswith(QUESTION_MARKS))


def _goes_on(before: str, text: str) -> bool:
    if before.rstrip("*").endswith(COLONS) or before.endswith(CUT) or text.startswith(CUT):
        return False
    return text[0].islower() or not is_finished(before)
