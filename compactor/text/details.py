"""The details that must stay exact: paths, flags, identifiers and numbers."""

import re
from typing import Literal, NamedTuple

DetailKind = Literal["path", "flag", "identifier", "number"]

# A run of the characters that such details are made of, which starts at its first character or not at all.
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9_./\\~-])(?![A-Z]?[a-z]+(?:[ ,]|\.? |\.?$))(?:[A-Za-z0-9_./\\~-]|(?<=\d)[,:](?=\d)|:(?=//))+"
)
# Every detail has one of these signs, and most of a text has none: the regex engine skips quickly to the next.
_FROM_A_SIGN = re.compile(
    r"[0-9_/\\.A-Z-](?:(?<=[0-9_/\\])|(?<=--)|(?<=\.)[A-Za-z]|(?<=[a-z][A-Z])|(?<=E)[A-Z]{4})[^ ]*"
)
_FLAG = re.compile(r"--[A-Za-z][\w-]*")
_NUMBER = re.compile(r"\d[\d.,:/-]*")
_MEASURE = re.compile(r"(\d[\d.,:]*)-?[A-Za-z]{1,8}(?:-[a-z]+)*")
_FILE = re.compile(r"[\w-][\w.-]+\.[a-z][a-z0-9]{0,5}")
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]|[A-Za-z]-?\d|\d[A-Za-z]|^E[A-Z]{4,}$|[a-z]{2}\.[A-Za-z]{2}")
LONGEST_DETAIL = 300


class Detail(NamedTuple):
    kind: DetailKind
    text: str


def exact_details(text: str) -> list[Detail]:
    """Each detail once, in order. A measure such as "30s" gives its number."""
    pieces = [text[text.rfind(" ", 0, sign.start()) + 1 : sign.end()] for sign in _FROM_A_SIGN.finditer(text)]
    found = map(_classify, dict.fromkeys(_TOKEN.findall(" ".join(dict.fromkeys(pieces)))))
    return list(dict.fromkeys(filter(None, found)))


def _classify(token: str) -> Detail | None:
    token = token.rstrip(".-")
    if len(token) > LONGEST_DETAIL:
        return None
    if flag := _FLAG.match(token):
        return Detail("flag", flag[0])
    bare = token.lstrip("-~.")
    if _NUMBER.fullmatch(bare):
        return Detail("number", bare)
    if measure := _MEASURE.fullmatch(bare):
        return Detail("number", measure[1])
    if _is_path(token):
        return Detail("path", token)
    if _IDENTIFIER.search(bare) and bare.strip("_"):
        return Detail("identifier", bare)
    return None


def _is_path(token: str) -> bool:
    parts = [part for part in token.replace("\\", "/").split("/") if part.strip(".~")]
    if not parts:
        return False
    # "and/or" and "read/write" are prose.
    is_rooted = token.startswith(("/", "./", "../", "~/")) or token.endswith("/")
    return bool(_FILE.fullmatch(parts[-1])) or len(parts) > 2 or (is_rooted and len(token) > 3)
