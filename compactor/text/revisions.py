"""Find the later statement that replaces an earlier one's value."""

import re
from collections import deque
from itertools import filterfalse
from typing import Generic, NamedTuple, TypeVar

from compactor.text.languages import Lexicon

Key = TypeVar("Key")

_QUOTED = re.compile(r"""['"`](?<!\w.)([^\s'"`][^'"`\n]{0,40})['"`](?!\w)""")
_HAS_DIGIT = re.compile(r"[0-9]").search
_IS_NUMBER = re.compile(r"v?[0-9]").match
NEARBY_WORDS = 4
# A long sentence with many values is a list of facts, not the setting of one.
MOST_TOPICS = 16
CLAIMS_PER_TOPIC = 3
SURE = 0.2


class Claim(NamedTuple):
    """What a sentence sets, and to what."""

    topics: frozenset[str]
    numbers: frozenset[str]
    quoted: frozenset[str]
    is_change: bool

    def replaces(self, earlier: "Claim") -> float:
        """From 0 to 1: how surely this later claim takes the place of the earlier one."""
        shared = len(both := self.topics & earlier.topics)
        sizes = len(self.topics), len(earlier.topics)
        # An identifier names one thing, where a plain word could be about anything.
        is_named = self.is_change and any("_" in topic for topic in both)
        if shared < 3 and shared * 2 < min(sizes) and not is_named:
            return 0.0
        likeness = shared / (sum(sizes) - shared)
        if (self.numbers and earlier.numbers) or (self.quoted and earlier.quoted):
            is_new = (self.numbers, self.quoted) != (earlier.numbers, earlier.quoted)
            return likeness if is_new and (self.is_change or likeness >= 0.6) else 0.0
        is_about_words = self.is_change and not earlier.numbers and not earlier.quoted
        return likeness if is_about_words and shared * 2 >= min(sizes) and (shared > 1 or likeness >= 0.25) else 0.0


class LaterClaims(Generic[Key]):
    """Visit sentences from last to first; for each it gives the last sentence that replaces it."""

    def __init__(self, lexicon: Lexicon, *, is_strict: bool = False) -> None:
        """A false match only costs tokens, unless it unseats a rule: `is_strict` is for that."""
        self._lexicon, self._is_strict = lexicon, is_strict
        # Each claim comes with the end of its own chain of replacements.
        # A change is found by any of its topics; a restatement, by the word before its value.
        self._changes: dict[str, deque[tuple[Claim, Key]]] = {}
        self._restatements: dict[str, deque[tuple[Claim, Key]]] = {}

    def visit(self, key: Key, text: str, words: list[str], *, is_decision: bool = False) -> Key | None:
        """A decision can be overturned even if it has no number or quoted value."""
        is_change = self._lexicon.changes.found_in(text, words)
        quoted = frozenset(_QUOTED.findall(text)) if "`" in text or '"' in text or " '" in text else frozenset()
        has_number = _HAS_DIGIT(text, 3 * (text[1:2] in ".)"))
        if not (is_change or is_decision or has_number or quoted):
            return None
        content = list(filterfalse(self._lexicon.not_topics.__contains__, words))
        places = [n for n, word in enumerate(content) if not word.isalpha() and _IS_NUMBER(word)] if has_number else []
        numbers = frozenset(map(content.__getitem__, places))
        nearby = content
        if places:
            # Beside a number, a quoted name is what the number is for.
            quoted = frozenset()
            nearby = [word for n in places for word in content[max(0, n - NEARBY_WORDS) : n + NEARBY_WORDS]]
        topics = [word for word in dict.fromkeys(nearby) if word not in numbers and word not in quoted]
        if not 0 < len(topics) <= MOST_TOPICS:
            return None
        claim = Claim(frozenset(topics), numbers, quoted, is_change)
        subjects = list(dict.fromkeys(content[n - 1] for n in places if n)) or topics[-1:]
        sureness, replacement = SURE * self._is_strict, None
        for claims in filter(None, [*map(self._restatements.get, subjects), *map(self._changes.get, topics)]):
            for later, end in claims:
                if (found := later.replaces(claim)) > sureness:
                    sureness, replacement = found, end
        entry = claim, key if replacement is None else replacement
        if is_change:
            for topic in topics:
                self._changes.setdefault(topic, deque(maxlen=CLAIMS_PER_TOPIC)).append(entry)
        elif (numbers or quoted) and not (self._is_strict and self._adds_up(claim, text, words)):
            for subject in subjects:
                self._restatements.setdefault(subject, deque(maxlen=CLAIMS_PER_TOPIC)).append(entry)
        return replacement

    def _adds_up(self, claim: Claim, text: str, words: list[str]) -> bool:
        """A ban on table 14 adds to a ban on table 13, and so does one required name to another."""
        return not claim.numbers or self._lexicon.negations.found_in(text, words)
