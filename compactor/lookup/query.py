"""What to look for: a query's words, in any of their forms, and the query as it was typed."""

import re
from itertools import pairwise

from compactor.accents import fold
from compactor.text.languages import languages_of, lexicon
from compactor.text.words import HAS_UNSPACED, stem, words

# How well a word of the text stands for a word of the query.
SAME, SAME_STEM, PART = 1.0, 0.8, 0.5
SHORTEST_STEM = 4


class Query:
    def __init__(self, text: str) -> None:
        self.phrase = " ".join(fold(text).split())
        common = set(map(fold, lexicon(languages_of(text)).common))
        found = [word.removesuffix("'s").strip("'") for word in words(self.phrase)]
        telling = [word for word in found if word and word not in common]
        self.terms = list(dict.fromkeys(telling or filter(None, found)))
        # Neighbours in the query count for more where they are neighbours in the text.
        self.pairs = [
            (first, second)
            for first, second in dict.fromkeys(pairwise(found))
            if first in self.terms and second in self.terms and not HAS_UNSPACED.search(first)
        ]
        self._stems = {term: stem(term) for term in self.terms}
        self.stems = list(self._stems.values())
        self._hints = [*self.stems, *self.phrase.split()[:1] * (not self.terms)]
        self._matches: dict[str, list[tuple[str, float]]] = {}
        self._matching: set[str] = set()

    def signs_in(self, text: str) -> list[str]:
        """A quick look: the stems, whole terms and phrase that are anywhere in the text."""
        folded = fold(text)
        stems = [hint for hint in self._hints if hint in folded]
        whole = [term for term, start in self._stems.items() if start in stems and term in folded]
        has_phrase = len(whole) == len(self.terms) and self.phrase in folded
        return [*stems, *(f"={term}" for term in whole), *[f'"{self.phrase}"'] * has_phrase]

    def strengths(self, text: str) -> dict[str, float]:
        """How well the text matches each term, each pair of terms and the phrase."""
        folded = fold(text)
        if not any(map(folded.__contains__, self._hints)):
            return {}
        found = set(words(folded))
        for word in found.difference(self._matches):
            self._matches[word] = matches = self._terms_for(word)
            if matches:
                self._matching.add(word)
        strengths: dict[str, float] = {}
        for word in found & self._matching:
            for term, strength in self._matches[word]:
                strengths[term] = max(strength, strengths.get(term, 0))
        for first, second in self.pairs if len(strengths) > 1 else ():
            if f"{first} {second}" in folded:
                strengths[f"{first} {second}"] = PART
        is_one_word = self.terms == [self.phrase]
        if not is_one_word and len(strengths) >= len(self.terms) and self.phrase in " ".join(folded.split()):
            strengths[f'"{self.phrase}"'] = 2 * SAME
        return strengths

    def spans(self, word: str) -> list[tuple[int, int]]:
        """The parts of a word, or of a run of text without spaces, to highlight."""
        if HAS_UNSPACED.search(word):
            terms = self.terms or [self.phrase]
            return [found.span() for term in terms for found in re.finditer(re.escape(term), word, re.IGNORECASE)]
        return [(0, len(word))] if self._terms_for(fold(word)) else []

    def _terms_for(self, word: str) -> list[tuple[str, float]]:
        found = ((term, _strength(term, word)) for term, start in self._stems.items() if start in word)
        return [(term, strength) for term, strength in found if strength]


def _strength(term: str, word: str) -> float:
    if word == term:
        return SAME
    if stem(word) == stem(term):
        return SAME_STEM if word.startswith(term[:-1]) or term.startswith(word[:-1]) else PART
    # `batch` in `claim_batch` or `claimbatch`, and `90` in `90s`.
    is_part = term in word.split("_") or (len(term) > SHORTEST_STEM and term in word)
    return PART if is_part or (term.isdigit() and word.rstrip("abcdefghijklmnopqrstuvwxyz") == term) else 0
