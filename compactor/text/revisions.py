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
_AMOUNT = re.compile(r"[$€£¥₽₹] ?[0-9]").search
NEARBY_WORDS = 4
# A long sentence with many values is a list of facts, not the setting of one.
MOST_TOPICS = 16
CLAIMS_PER_TOPIC = 3
ALIKE = 0.6
# Amounts of money are about the same thing often enough, whatever the words around them.
MONEY = "_money"


class Claim(NamedTuple):
    """What a sentence sets, and to what."""

    topics: frozenset[str]
    numbers: frozenset[str]
    quoted: frozenset[str]
    is_change: bool
    # It says "instead" or the like, not merely "now".
    is_swap: bool
    is_ban: bool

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
            return likeness if is_new and (self.is_change or likeness >= ALIKE) else 0.0
        is_about_words = self.is_change and not earlier.numbers and not earlier.quoted
        return likeness if is_about_words and shared * 2 >= min(sizes) and (shared > 1 or likeness >= 0.25) else 0.0

    def unseats(self, earlier: "Claim") -> float:
        """As `replaces`, but only where both are plainly about the same thing.

        A read timeout is not a connect timeout, and leave to delete the test data lifts no ban on the real data.
        """
        likeness = self.replaces(earlier)
        if likeness >= ALIKE or self.topics <= earlier.topics or earlier.topics <= self.topics:
            return likeness if self.is_change or (self.numbers and not earlier.is_ban) else 0.0
        has_values = self.numbers or self.quoted
        return likeness if self.is_swap and not has_values and not earlier.is_ban else 0.0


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
        if places and not self._is_strict and _AMOUNT(text):
            topics.append(MONEY)
        is_swap = self._is_strict and self._lexicon.swaps.found_in(text, words)
        is_ban = self._is_strict and self._lexicon.negations.found_in(text, words)
        claim = Claim(frozenset(topics), numbers, quoted, is_change, is_swap, is_ban)
        judge = Claim.unseats if self._is_strict else Claim.replaces
        subjects = list(dict.fromkeys(content[n - 1] for n in places if n)) or topics[-1:]
        sureness, replacement = 0.0, None
        for claims in filter(None, [*map(self._restatements.get, subjects), *map(self._changes.get, topics)]):
            for later, end in claims:
                if (found := judge(later, claim)) > sureness:
                    sureness, replacement = found, end
        entry = claim, key if replacement is None else replacement
        if is_change:
            for topic in topics:
                self._changes.setdefault(topic, deque(maxlen=CLAIMS_PER_TOPIC)).append(entry)
        elif numbers or quoted:
            for subject in subjects:
                self._restatements.setdefault(subject, deque(maxlen=CLAIMS_PER_TOPIC)).append(entry)
        return replacement
