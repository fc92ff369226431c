"""Lines such as "[Date: 3 May 2024]" or "[Day 2]" that mark where time moves on."""

import re

DATE_LINE = re.compile(
    r"\[(?=[^\]\n]{0,60}?(?:(?<!\d)(?:19|20)\d\d(?!\d)|\d:\d\d)|[^\W\d]{1,20} \d{1,4}\])[^\]\n]{1,70}\]"
)
_LABEL = re.compile(r"[^\W\d]{1,12}: ")
_TIME_BEFORE_DATE = re.compile(r"\d\d?:\d\d(?: ?[ap]m)?(?: on|,)? (?=.{0,70}\d{4})", re.IGNORECASE)
_ATTACHMENTS = ("[image", "[file", "[audio")


def split_date_line(text: str) -> tuple[str | None, str]:
    """The date that opens the text, to the day, and the rest."""
    line = DATE_LINE.match(text) if text.startswith("[") else None
    if not line or not text.startswith(("\n", "\r\n"), line.end()) or text.lower().startswith(_ATTACHMENTS):
        return None, text
    date = line[0][1:-1]
    for prefix in (_LABEL, _TIME_BEFORE_DATE):
        if found := prefix.match(date):
            date = date[found.end() :]
    return date, text[line.end() :].lstrip()
