"""Undo hard wraps: the lines of prose as their writer meant them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from compactor.text.sentences import COLONS, CUT

_MARK = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<heading>#{1,6}) +|(?P<bullet>[-*+•–—◦▪‣] +|[・•●])"
    r"|(?P<number>(?:\d{1,3}[.)]|\(\d{1,2}\)|[a-zA-Z]\)) +|\d{1,2}[、）]))?"
)
_FINISHED = re.compile(r"""[.!?؟।。！？…]["'”’»)\]*`」』）]{0,4}$""")
_RULER = re.compile(r"[-=*_|: \t]{3,}$")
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


def unwrapped(lines: list[tuple[int, str]]) -> Iterator[Line]:
    """A line that ends in mid-sentence goes on in the next, unless a mark or a blank line parts them."""
    for has_text, group in groupby(lines, key=lambda line: bool(line[1]) and not is_ruler(line[1])):
        if has_text:
            yield from _paragraph(list(group))


def _paragraph(lines: list[tuple[int, str]]) -> Iterator[Line]:
    is_list = len(lines) >= UNMARKED_LIST and all(text.lstrip()[0].isupper() for _, text in lines)
    current, before = None, ""
    for start, raw in lines:
        found = _MARK.match(raw)
        assert found
        text = raw[found.end() :]
        if not text:
            continue
        mark = "- " if found["bullet"] else f"{found['number'].strip()} " if found["number"] else ""
        level = len(found["heading"] or "") or BOLD_HEADING * (not mark and _is_bold(text))
        if current and not (mark or level or current.level or is_list) and _goes_on(before, text):
            current.end = start + len(raw)
        else:
            if current:
                yield current
            indent = len(found["indent"].expandtabs(4))
            current = Line(start + found.end(), start + len(raw), indent, mark, level, after_blank=current is None)
        before = text
    if current:
        yield current


def _is_bold(text: str) -> bool:
    return text.startswith("**") and text.endswith(("**", "**:")) and text.count("**") == 2 and not is_finished(text)


def _goes_on(before: str, text: str) -> bool:
    if before.rstrip("*").endswith(COLONS) or before.endswith(CUT) or text.startswith(CUT):
        return False
    return text[0].islower() or not is_finished(before)
