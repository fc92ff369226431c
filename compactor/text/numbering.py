"""Words and short phrases as numbers, so that those of many sentences are looked up at once."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, repeat

import numpy as np

from compactor.fitted import Ints

# A phrase's key holds the numbers of up to three words, the first in the lowest bits.
WORD_BITS, LONGEST_PHRASE = 18, 3
# The one word with spaces in it, and what stands for it while phrases are split at spaces.
DASH, _UNSPACED_DASH = " - ", "\t"


class Numbering:
    """Numbers words as they come. Zero is for no word."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})

    def of(self, found: Iterable[str]) -> Ints:
        return np.fromiter(map(self.numbers.__getitem__, found), np.int64)

    def spelt(self, keys: Ints) -> list[str]:
        names = list(self.numbers)
        return [" ".join(names[word] for word in phrase if word) for phrase in zip(*_words_in(keys), strict=True)]


class PhraseIndex:
    """Finds phrases in a list of them. Those too long for a key are never found."""

    def __init__(self, phrases: Iterable[str]) -> None:
        numbering = Numbering()
        lines = "\n".join(phrases).replace(DASH, _UNSPACED_DASH)
        # An empty word ends each phrase.
        listed = numbering.of([*lines.replace("\n", "  ").split(" "), ""])
        ends = np.flatnonzero(listed == 0)
        starts = np.append(0, ends[:-1] + 1)
        keys = key_of(*(listed[np.minimum(starts + place, ends)] for place in range(LONGEST_PHRASE)))
        keys[ends - starts > LONGEST_PHRASE] = 0
        self._places = np.argsort(keys)
        self._keys, self._numbers = keys[self._places], numbering.numbers
        self._numbers[DASH] = self._numbers[_UNSPACED_DASH]

    def places_of(self, keys: Ints, numbering: Numbering) -> Ints:
        """The place of each phrase in the list, or -1."""
        unknown = repeat(len(self._numbers))
        own_number = np.fromiter(map(self._numbers.get, numbering.numbers, unknown), np.int64)
        keys = key_of(*(own_number[word] for word in _words_in(keys)))
        nearest = np.searchsorted(self._keys[:-1], keys)
        return np.where(self._keys[nearest] == keys, self._places[nearest], -1)


def key_of(first: Ints | int, second: Ints | int = 0, third: Ints | int = 0) -> Ints:
    return np.asarray(first | second << WORD_BITS | third << 2 * WORD_BITS)


def _words_in(keys: Ints) -> list[Ints]:
    return [keys >> place * WORD_BITS & (1 << WORD_BITS) - 1 for place in range(LONGEST_PHRASE)]
