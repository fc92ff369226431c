"""Where a value ends, and how much it looks like a secret."""

import re
from enum import IntEnum
from typing import NamedTuple

from compactor.patterns import lazy_pattern

MASK = "[secret]"
SHORTEST_DISTINCTIVE = 6
LONGEST_WORD = 15

Span = tuple[int, int]


class Look(IntEnum):
    """How unlike ordinary text a value is. The less its context says, the more is asked of it."""

    NO_VALUE = 0  # `${PASSWORD}`, `request.token`
    WORD = 1  # `swordfish`
    NUMBER = 2  # `4821`
    PASSWORD = 3  # `hunter22`
    MIXED = 4  # `Tr0ub4dor`
    RANDOM = 5  # `Zx81LmQw7Rt5Yu3Io9Pa`


class Value(NamedTuple):
    text: str
    span: Span
    is_quoted: bool


_QUOTES = dict(zip("\"'`“„‘«「『", "\"'`”“’»」』", strict=True))
# What starts with a space or a closing mark lies between two strings, as in `input("Password:") or ask("…")`.
_QUOTED = lazy_pattern(
    r'(?:\\"([^\n"]{1,500}?)\\"|«\s([^\n»]{1,500}?)\s»|'
    + "|".join(rf"{left}(?![\s,;:)\]}}])((?:\\.|[^\n\\{right}]){{1,500}}){right}" for left, right in _QUOTES.items())
    + r")(?![A-Za-z0-9])"
)
# Chinese and Japanese go on without a space. "&", ";" and "," belong to the value unless another setting follows.
_BARE = lazy_pattern(
    r"""(?:["'](?=\w))?("""
    r"""(?:(?![&;,][\w.-]{1,40}=|;\w{1,20} \w{1,20}=|\\[nr"]|</)[^\s"'`“”«»…\u2e80-\uffef]|(?<=\w)'(?=\w\w)){1,500})"""
)
_CLOSING = {")": "(", "]": "[", "}": "{", ">": "<"}

_PLACEHOLDER = lazy_pattern(
    r"""\$(?:[{(].*|[A-Z_][A-Z0-9_]*|[A-Za-z_:]+|\d)|%(?:\w+%|\(\w+\)s|\w)|[#%]?\{.*\}|\{\{.*|<.*>|<[A-Za-z_-]+|\[.*\]
    |\+.*\+|[\W_xX]+|.*(?:\.\.\.|…|\*\*\*|(?i:xxxx)|\$\{|\[secret\]).*
    |(?i:(?:your|my|the|new|db|user)?[_ -]?(?:pass(?:word|wd)?|pwd?|secret|token)|your[\W_a-z]+|redacted)""",
    re.VERBOSE,
)
# Where a secret is kept, or whether there is one.
_REFERENCE = lazy_pattern(
    r"(?:~|\.\.?)?/[\w.-]+/[\w./-]*|~?/[a-z_./-]+|[A-Z]:\\.*|\w+://.*|--?[a-z-]+(?:=.*)?|[A-Z]+(?:_[A-Z]+)+(?:_\d)?"
    r"|(?i:true|false)"
)
# Addresses, file names, versions, amounts and standards. Talk about passwords is full of them, so they rank as words.
_TERM = lazy_pattern(
    r"""[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+|[\w./-]+\.[a-z]{1,4}(?::[\d-]+)?|v?\d+(?:[.:/T-]\d+)+Z?|\d+\+?-[^\W\d][\w-]*
    |\d+(?i:m?s|min|h|days?|[kmg]b|px|bits?|bytes?|chars?)
    |(?i:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hre]s|ed|x|u?int|pkcs|rfc|iso|fido|hmac-sha|scram-sha)
        -?\d{1,5}(?:id?|d|-[a-z][\w-]*)?)""",
    re.VERBOSE,
)
_CODE = lazy_pattern(
    r"""[&*!@]{0,2}[A-Za-z_$]+(?:(?:\??\.|->|::)[A-Za-z_]+)+!?  # request.token
    |[&*!@]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[(\[{<].*  # s3.get(key)
    |&?[A-Za-z_]+\d*[(\[{<](?:.*[)\]}>]|[A-Za-z_.{\[(]*)  # Optional[str]
    |(?:[a-z_][a-z0-9_]{2,}|[A-Za-z_]{3,})\((?!.*\)\w).*  # b64encode(raw, ...
    |[\w.]+[_.](?:key|token|secret|password)\d?|[(\[{][A-Za-z_.(\[{]*|\(\w+\)?|[&*][A-Za-z_]+|[a-z]+\d*\.[A-Z]\w+
    |(?i:none|null|nil|undefined|yes|no|str|string|text|bytes|bool|boolean|int|number|any|required|optional
        |await|new|empty|n/a)""",
    re.VERBOSE,
)
_SYMBOL = lazy_pattern(r"[@#$%^&]|[!*+=?~][^\w!*+=?~\n]*+\w")
# A name made of words, such as `test-user-1` or `getS3Bucket`, has few places where a digit meets a letter.
_DIGIT_BY_LETTER = lazy_pattern(r"(?=[A-Za-z]\d|\d[A-Za-z])")


def value_at(text: str, start: int) -> Value | None:
    if quoted := _QUOTED.match(text, start):
        group = quoted.lastindex or 0
        return Value(quoted[group], quoted.span(group), is_quoted=True)
    if not (bare := _BARE.match(text, start)):
        return None
    word, start = bare[1].removesuffix("**"), bare.start(1)
    while word and _is_punctuation(word):
        word = word[:-1]
    return Value(word, (start, start + len(word)), is_quoted=False) if word else None


def _is_punctuation(word: str) -> bool:
    """Whether its last character belongs to the text around it."""
    last = word[-1]
    if last in _CLOSING:
        return word.count(last) > word.count(_CLOSING[last])
    return last in ".,;:?\\|" and not word.endswith("...")


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def look_of(value: Value) -> Look:
    text = value.text
    if len(text) < 3 or is_placeholder(text) or _REFERENCE.fullmatch(text):
        return Look.NO_VALUE
    if not value.is_quoted and _CODE.fullmatch(text):
        return Look.NO_VALUE
    if text.isdigit():
        return Look.NUMBER if len(text) >= 4 else Look.WORD
    has_digit, has_symbol = any(map(str.isdigit, text)), bool(_SYMBOL.search(text))
    if " " in text or len(text) < SHORTEST_DISTINCTIVE or not (has_digit or has_symbol) or _TERM.fullmatch(text):
        return Look.WORD
    if len(text) > LONGEST_WORD and len(_DIGIT_BY_LETTER.findall(text)) >= 4:
        return Look.RANDOM
    has_both_cases = text.lower() != text != text.upper()
    return Look.MIXED if has_digit and len(text) >= 8 and (has_both_cases or has_symbol) else Look.PASSWORD


def is_distinctive(secret: str) -> bool:
    """Whether it cannot be an ordinary word or number, wherever it stands."""
    if len(secret) < SHORTEST_DISTINCTIVE:
        return False
    if secret.isdigit():
        return len(secret.strip("0")) >= SHORTEST_DISTINCTIVE
    return len(secret) > LONGEST_WORD or any(map(str.isdigit, secret)) or bool(_SYMBOL.search(secret))
