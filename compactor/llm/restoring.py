"""Find what a model left out that matters: it is measured against what offline selection keeps in the same room."""

import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from compactor.llm.grounding import Source
from compactor.llm.statements import details_of, is_prose, split_statements
from compactor.offline import OfflineDraft
from compactor.offline.trimming import trimmer
from compactor.summary.protocol import Brief, Entry
from compactor.text.languages import lexicon_for
from compactor.text.words import words
from compactor.tokens import count_tokens

QUOTE_MARK_TOKENS = 2
# The model may say in one entry what was said in the messages around it.
NEARBY = (-1, 0, 1)

# A name means the same anywhere in a chat. A number does not, so it comes with the message that it is in.
Key = tuple[str, int | None]


class _Quote(NamedTuple):
    entry: Entry
    tokens: int
    details: frozenset[Key]
    is_prose: bool


class Yardstick:
    def __init__(self, brief: Brief, covered: set[int]) -> None:
        self.selection = OfflineDraft(brief)
        entries = self.selection.within(brief.budget)
        sample = " ".join(entry.text[:400] for entry in entries[:50])
        trim = trimmer(lexicon_for([entry.text for entry in entries]), ())
        self.stems, self.details = Source(sample, range(0)).telling_stems, cache(details_of)
        self.state = [e for e in entries if e.number in covered and e.number >= (brief.state_from or math.inf)]
        # The size of the entries for messages that the model did not summarise.
        self.uncovered_tokens = 0
        self.quotes: list[_Quote] = []
        for entry in entries:
            if entry.number not in covered:
                self.uncovered_tokens += count_tokens(entry.text) + QUOTE_MARK_TOKENS
                continue
            statements = split_statements(entry.text)
            for before, statement in zip(["", *statements], statements, strict=False):
                text = (before if trim.leans_back(statement, words(statement)) else "") + statement
                self.quotes.append(_quote(entry._replace(text=text.strip()), statement))
        # A model that passed over code and logs has judged better than a count of details could, so they come last.
        # Later messages come first, so that an old value is never restored in place of the new one.
        self.quotes.sort(key=lambda quote: (not quote.is_prose, quote.entry.speaker != "user", -quote.entry.number))

    def compare(self, said: list[Entry]) -> tuple[float, int]:
        """The share of our telling words that `said` has, and the tokens of the prose that it lacks."""
        details = self._details_in(said)
        stems: dict[int, set[str]] = defaultdict(set)
        for entry in said:
            found = self.stems(entry.text)
            for step in NEARBY:
                stems[entry.number + step] |= found
        wanted = kept = lacking = 0
        for quote in self.quotes:
            if quote.is_prose:
                found = self.stems(quote.entry.text)
                missing = len(found - stems[quote.entry.number])
                wanted, kept = wanted + len(found), kept + len(found) - missing
                if not quote.details <= details or missing * 3 > len(found):
                    lacking += quote.tokens + QUOTE_MARK_TOKENS
        return kept / wanted if wanted else 1.0, lacking

    def density(self, said: list[Entry], tokens: int) -> float:
        """Its telling words for each token, over those of a selection of this size."""

        def per_token(entries: list[Entry]) -> float:
            size = sum(count_tokens(entry.text) + QUOTE_MARK_TOKENS for entry in entries)
            return sum(len(self.stems(entry.text)) for entry in entries) / max(1, size)

        return per_token(said) / (per_token(self.selection.within(tokens)) or 1)

    def missing_details(self, said: list[Entry]) -> list[Entry]:
        """A statement for each exact detail that `said` lacks, the most important first."""
        details = self._details_in(said)
        found = []
        for quote in self.quotes:
            if not quote.details <= details:
                details |= quote.details
                found.append(quote.entry)
        return found

    def _details_in(self, entries: list[Entry]) -> set[Key]:
        keys: set[Key] = set()
        for entry in entries:
            for kind, text in self.details(entry.text):
                keys.update([(text, entry.number + step) for step in NEARBY] if kind == "number" else [(text, None)])
        return keys


def _quote(entry: Entry, statement: str) -> _Quote:
    prose = is_prose(statement)
    details = frozenset(
        (text, entry.number if kind == "number" else None)
        for kind, text in details_of(statement)
        # The numbers in a log are mostly times and line numbers.
        if prose or kind != "number"
    )
    return _Quote(entry, count_tokens(entry.text), details, prose)
