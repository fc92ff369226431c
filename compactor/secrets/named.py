"""Secrets that are known by what they are called: in a setting, in code or in a sentence."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from compactor.patterns import inside_any, lazy_pattern
from compactor.secrets import secret_words
from compactor.secrets.values import MASK, Look, Span, Value, look_of, value_at

SHORTEST_KEY = 12
# How far from its name a value is looked for.
REACH = 80

_NAMES = sorted(secret_words.PASSWORDS + secret_words.SHORT_PASSWORDS + secret_words.KEYS, key=len, reverse=True)
_NAME = lazy_pattern("|".join(_NAMES))
_INSIDE_A_NAME = inside_any(_NAMES)
_ANY_PASSWORD = lazy_pattern("|".join((*secret_words.PASSWORDS, "pass", "pwd", "secret")), re.IGNORECASE)
_PREFIX = lazy_pattern(r"[A-Za-z0-9_.-]*\Z")
_SUFFIX = lazy_pattern(r"(?:[_-][A-Za-z0-9]{1,20}|[A-Z][a-z]{1,20}|(?<=[A-Za-z])\d){0,3}(?![A-Za-zа-я])")
_ASSIGNMENT = lazy_pattern(
    r"""\\?["'`*\]]{0,3}(?:
        (?::[ ]?[\w&]{1,20}(?=[ ]=[ ]))?[ \t]{0,60}(?P<sign>=>|[:?]?=(?!=)|:(?!:)|：)(?:\*\*(?=\s))?[ \t]{0,60}
        |(?P<tag>>)(?=[^\s<]{1,200}</)
        |\r?\n[ ]{0,40}(?P<field>value):[ ]
    )(?:\*\*(?=\w)|b(?=["']))?""",
    re.VERBOSE,
)
# A flag's or a call's argument, a comparison, a table's next cell, or just the next word.
_BESIDE = lazy_pattern(
    r"""["'`*]{0,2}(?:\((?=["'])|,[ ]?(?=["'])|[ ]?[=!]==?[ ]?|[ ]{1,40}\|[ ]{1,40}|:\s{1,9}|[ ]{1,9}|(?<![ -~]))"""
)
_LINK = lazy_pattern(
    rf"(?:{secret_words.LINKS})(?:[ ](?:{secret_words.FILLERS})(?=[ :]))?[ :：、]{{0,3}}(?:\*\*)?", re.IGNORECASE
)
_SENTENCE = lazy_pattern(r"(?:[^\n.!?;|。！？；]|\.(?=\w))*")
_BEFORE = lazy_pattern(rf"(?<![!-~])([!-~]{{6,60}}) ?(?:{secret_words.BACKWARD_LINKS})[\w ]{{0,20}}\Z", re.IGNORECASE)
_LINE_END = lazy_pattern(r"[ \t]{0,40}(?:$|\r|#|`|\\n)", re.MULTILINE)
_ARGUMENT_END = lazy_pattern(r"""["'`]| [-\\]|\r?$""", re.MULTILINE)
_PHRASE = lazy_pattern(r"\w{1,30}(?: \w{1,30}){1,11}(?=[ ]?$|[\r`;.,])", re.MULTILINE)


class _Name(NamedTuple):
    word: str
    # What the word is joined to, as in `DB_PASS_PROD`.
    prefix: str
    suffix: str
    start: int
    end: int
    is_upper: bool

    @property
    def is_key(self) -> bool:
        return self.word in secret_words.KEYS

    @property
    def is_vague(self) -> bool:
        """It has everyday meanings too, and nothing joined to it says which."""
        return self.word in secret_words.SHORT_PASSWORDS and not self.prefix.endswith(("_", "--"))


def named_secrets(text: str, lowered: str, known: Container[str]) -> Iterator[Span]:
    """`known` holds passwords that were found elsewhere, which count here however ordinary they look."""
    done = 0
    for match in _names_in(lowered):
        if match.start() < done or not (name := _name_at(text, match)):
            continue
        for value, least in _candidates(text, name):
            if value and (_is_secret(value, name, least) or (value.text in known and not name.is_key)):
                yield value.span
                done = max(done, value.span[1])
                break


def _names_in(lowered: str) -> Iterator[re.Match[str]]:
    """As `_NAME.finditer`, in a third of the time."""
    done = 0
    while inside := _INSIDE_A_NAME.search(lowered, done):
        if not (match := _NAME.search(lowered, max(done, inside.start() - len(_NAMES[0])))):
            return
        yield match
        done = match.end()


def _name_at(text: str, match: re.Match[str]) -> _Name | None:
    start, end = match.span()
    suffix = _SUFFIX.match(text, end)
    if not suffix or secret_words.NO_SECRET.search(suffix[0]) or text.startswith(MASK, start - 1):
        return None
    prefix = _PREFIX.search(text, max(0, start - 30), start)[0]  # type: ignore[index]
    if match[0] in secret_words.SHORT_PASSWORDS and prefix[-1:].isalpha():
        if secret_words.NO_PASSWORD.search(prefix):
            return None
        prefix += "_"
    return _Name(match[0], prefix, suffix[0], start - len(prefix), suffix.end(), text[start:end].isupper())


def _candidates(text: str, name: _Name) -> Iterator[tuple[Value | None, Look]]:
    """Each value that the name may stand for, with the least that it must look like."""
    assignment = _ASSIGNMENT.match(text, name.end)
    if assignment and (value := value_at(text, assignment.end())):
        yield from _assigned(text, name, assignment, value)
        return
    is_plain = not (name.is_key or name.is_vague or name.suffix)
    beside = _BESIDE.match(text, name.end)
    if beside and (value := value_at(text, beside.end())):
        is_flag = name.prefix.startswith("--") and _ARGUMENT_END.match(text, value.span[1])
        is_argument = beside[0] == " " and (is_flag or (value.is_quoted and name.is_upper))
        if is_plain:
            yield value, Look.WORD if is_argument else Look.NUMBER
        else:
            yield value, Look.RANDOM
    yield from _in_sentence(text, name, is_plain=is_plain)


def _assigned(text: str, name: _Name, assignment: re.Match[str], value: Value) -> Iterator[tuple[Value | None, Look]]:
    if name.is_key:
        yield value, _least_for_key(name, is_setting=assignment[0] == "=")
    elif name.is_vague and name.word not in secret_words.ABBREVIATIONS:
        yield value, _least_for_vague(name, value, assignment)
    elif name.suffix or (name.is_vague and not value.is_quoted and assignment[0] != "="):
        yield value, Look.PASSWORD
    elif value.is_quoted or assignment["tag"]:
        yield value, Look.WORD
    else:
        # In `connect(password=typed)` the value is a variable; in a file of settings, a bare word is the password.
        is_setting = assignment[0] == "=" and not text.startswith((",", ")"), value.span[1])
        opens_line = not text[max(0, name.start - REACH) : name.start].rpartition("\n")[2].strip(" \t-*")
        if value.text.isalpha() and (opens_line or text[name.start - 1] == ";"):
            yield _phrase_at(text, value.span[0]), Look.WORD
        is_line = (opens_line or name.is_upper) and _LINE_END.match(text, value.span[1])
        is_field = name.prefix.startswith(("self.", "this."))
        yield value, Look.WORD if (is_setting or is_line) and not is_field else Look.NUMBER


def _least_for_key(name: _Name, *, is_setting: bool) -> Look:
    is_variable = is_setting and name.is_upper
    if name.word != "key" or secret_words.SECRET_KEY.search(name.prefix):
        return Look.WORD if is_variable else Look.PASSWORD
    return Look.PASSWORD if is_variable else Look.RANDOM


def _least_for_vague(name: _Name, value: Value, assignment: re.Match[str]) -> Look:
    if assignment["sign"] in (":", "："):
        # `PASS: TestS3Upload` is a test's result.
        return Look.RANDOM if name.is_upper else Look.PASSWORD if value.is_quoted else Look.MIXED
    # `pass=120` is a count, and "Pass = `green`" is prose.
    is_literal = assignment.string.startswith(("'", '"'), assignment.end()) or (name.is_upper and value.text.isalpha())
    return Look.WORD if is_literal and not name.suffix else Look.PASSWORD


def _in_sentence(text: str, name: _Name, *, is_plain: bool) -> Iterator[tuple[Value | None, Look]]:
    end = _SENTENCE.match(text, name.end, name.end + REACH).end()  # type: ignore[union-attr]
    for link in _LINK.finditer(text, name.end, end):
        is_next = not text[name.end : link.start()].strip(" `*")
        value = value_at(text, link.end())
        if not is_plain:
            yield value, Look.PASSWORD if is_next and name.word != "key" else Look.RANDOM
        elif is_next:
            if name.word == "passphrase":
                yield _phrase_at(text, link.end()), Look.WORD
            yield value, Look.WORD if value and value.is_quoted else Look.NUMBER
        else:
            # "The password for the box is …" still speaks of the password; "the password field is …" does not.
            is_its_own = value and value.is_quoted and secret_words.PROSE.match(text, name.end + 1)
            yield value, Look.WORD if is_its_own else Look.PASSWORD
    if is_plain and (before := _BEFORE.search(text, max(0, name.start - REACH), name.start)):
        yield value_at(text, before.start(1)), Look.MIXED


def _phrase_at(text: str, start: int) -> Value | None:
    """Several words with no quotes around them, unless they read as prose."""
    phrase = _PHRASE.match(text, start)
    if not phrase or secret_words.PROSE.search(phrase[0]):
        return None
    return Value(phrase[0], phrase.span(), is_quoted=False)


def _is_secret(value: Value, name: _Name, least: Look) -> bool:
    look = look_of(value)
    if look < least or (name.is_key and len(value.text) < SHORTEST_KEY):
        return False
    if look > Look.WORD or (name.is_upper and " " not in value.text):
        return True
    # `password=new_password` is code, and `"password": "Enter a password"` is a label.
    return not _ANY_PASSWORD.search(value.text)
