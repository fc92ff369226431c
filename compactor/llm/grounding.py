"""Tell whether what a model wrote is in the text that it was shown."""

import re
import unicodedata
from decimal import Decimal

from compactor.text.details import Detail, exact_details
from compactor.text.languages import languages_of, lexicon
from compactor.text.words import stem, words

# A statement of this many telling words is invented if fewer than this share of them are in the source.
ENOUGH_WORDS = 4
LEAST_FOUND_SHARE = 0.3

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_GROUPED = re.compile(r"\d{1,3}(?:([,. \u00a0\u202f])\d{3})(?:\1\d{3})*(?!\d)")
_SCALED = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d{1,6})?) ?(k\b|m\b|thousand|million|万)")
_SCALES = {"k": 1000, "thousand": 1000, "万": 10_000, "m": 10**6, "million": 10**6}
_NUMBER_WORDS = (
    "zero|one first once single|two second twice both|three third|four fourth|five fifth|six sixth|seven seventh"
    "|eight eighth|nine ninth|ten tenth|eleven|twelve dozen|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen"
    "|nineteen|twenty"
)
_SPELLED = {word: str(value) for value, names in enumerate(_NUMBER_WORDS.split("|")) for word in names.split()}
_SPELLED |= {"thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "ninety": "90", "hundred": "100"}
# The model's own numbering: "(2)", or a reference to a message.
_NUMBERING = re.compile(r"(?<!\S)\(?\d\) ")
_REFERENCE = re.compile(r"#(\d{1,9})\b")
_SUFFIXES = ("based", "style", "like", "only", "related", "specific", "compatible")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_NAME = re.compile(r"[a-z_][a-z0-9_]+")


class ShownText:
    def __init__(self, text: str, message_numbers: range) -> None:
        self.text = _folded(text)
        self.message_numbers = message_numbers
        self.words = set(words(self.text))
        self.names = set(_NAME.findall(self.text))
        self.stems = set(map(stem, self.words))
        self.numbers = _numbers_in(self.text) | {_SPELLED[word] for word in self.words & _SPELLED.keys()}
        self._lexicon = lexicon(tuple(sorted(languages_of(text[:20_000]))))

    def telling_stems(self, text: str) -> frozenset[str]:
        return self._lexicon.stems(words(_folded(text)))

    def supports(self, statement: str) -> bool:
        stems = self.telling_stems(statement)
        if len(stems) >= ENOUGH_WORDS and len(stems & self.stems) < len(stems) * LEAST_FOUND_SHARE:
            return False
        return not self.lacks(statement)

    def lacks(self, statement: str) -> list[str]:
        """The statement's paths, identifiers and numbers that are not here."""
        text = _NUMBERING.sub(" ", unicodedata.normalize("NFKC", statement).replace("\\_", "_"))
        text = _REFERENCE.sub(lambda match: "" if int(match[1]) in self.message_numbers else match[0], text)
        code = " ".join(_CODE_SPAN.findall(text)).lower()
        lacking = [detail.text for detail in exact_details(text) if not self._has(detail, code)]
        return lacking + [name for name in _NAME.findall(code) if name not in self.text]

    def _has(self, detail: Detail, code: str) -> bool:
        text = detail.text.lower()
        if detail.kind == "number":
            return all(map(self._has_number, _NUMBER.findall(text)))
        if detail.kind == "flag":
            return bool(re.search(rf"{re.escape(text)}(?![a-z0-9_-])", self.text))
        if self._has_whole(text) or self._has_whole(text.removeprefix("./").rstrip("/")):
            return True
        if detail.kind == "identifier":
            # "JWTs", "OAuth2-based" and "Queue.claim_batch" are made of what is there.
            parts = [part for part in re.split(r"[./-]+", text) if part]
            return all(self._has_whole(part.removesuffix("s")) or self._has_part(part) for part in parts)
        # Outside code, "red/green/blue" and "a.py/b.py" are lists.
        parts = text.split("/")
        is_list = text not in code and all(parts) and len({"." in part for part in parts}) == 1
        return detail.kind == "path" and len(parts) > 1 and is_list and all(map(self._has_part, parts))

    def _has_part(self, part: str) -> bool:
        return self._has_number(part) if part.isdigit() else part in _SUFFIXES or self._has_whole(part)

    def _has_whole(self, text: str) -> bool:
        if text in self.names:
            return True
        return text in self.text and bool(re.search(rf"(?<![a-z0-9_]){re.escape(text)}(?![a-z0-9_])", self.text))

    def _has_number(self, number: str) -> bool:
        if not _spellings(number).isdisjoint(self.numbers):
            return True
        # "1,2,3" is a list, but "1,200" is not 1 and 200.
        return "," in number and not _GROUPED.match(number) and all(map(self._has_number, number.split(",")))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\\_", "_").lower()


def _spellings(number: str) -> set[str]:
    plain = re.sub(r"\D", "", number) if _GROUPED.fullmatch(number) else number.replace(",", "")
    if "," in number and not _GROUPED.match(number):
        plain = number.replace(",", ".")
    return {number, re.sub(r"^0+(?=\d)|\.0+$", "", plain)}


def _numbers_in(text: str) -> set[str]:
    written = {*_NUMBER.findall(text), *(match[0] for match in _GROUPED.finditer(text))}
    written |= {part for number in written if not _GROUPED.match(number) for part in number.split(",")}
    numbers = {spelling for number in written for spelling in _spellings(number)}
    for amount, scale in _SCALED.findall(text):
        numbers.add(str(int(Decimal(amount) * _SCALES[scale])))
    # "5,000" may be written "5k", whose number is 5.
    numbers |= {f"{int(n) / 1000:g}" for n in numbers if n.isdecimal() and n.endswith("00") and 3 < len(n) < 7}
    return numbers | {str(int(unicodedata.numeric(sign))) for sign in set(text) & set("一二三四五六七八九十")}
