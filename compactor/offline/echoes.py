"""Where else in the chat each statement's words are said. What matters is asked for, found, and then referred to."""

import numpy as np

from compactor.fitted import Floats, Ints
from compactor.offline.columns import Columns

# So that a statement of one or two words does not pass for a whole repeat.
SMOOTHING = 1.0
COMMON_WORD = 0.3


class Echoes:
    """`is_…` has a value for each of the columns' words. `said_…` is the share of each statement's pairs of words."""

    def __init__(self, columns: Columns) -> None:
        self._columns, vocabulary = columns, columns.vocabulary
        owner, word = vocabulary.own_owner, vocabulary.own_word
        self._weights = vocabulary.rarities[word].clip(COMMON_WORD, 1) / np.sqrt(np.log1p(np.bincount(word)[word]))
        self._totals = columns.word_sum(self._weights) + SMOOTHING
        first, last = _first_and_last(owner, word)
        self.is_first = first == owner
        self.is_in_last_turn = columns.turn[last] == columns.turn[owner]
        # Each word with each exchange that has it.
        self._keys, self._key = np.unique(word << 32 | columns.exchange[owner], return_inverse=True)

        self.pair_owner, self.pair = vocabulary.pairs()
        self._pairs = np.bincount(self.pair_owner, minlength=columns.size) + SMOOTHING
        first, last = _first_and_last(columns.turn[self.pair_owner], self.pair)
        self.said_before = self._pair_share(first < columns.turn[self.pair_owner])
        self.said_later = self._pair_share(last > columns.turn[self.pair_owner])
        follows = np.array([turn.kind == "following" for turn in columns.transcript.turns])
        self.said_in_last_turns = self._pair_share(follows[last])

    def share(self, is_found: Floats) -> Floats:
        """Of each statement's words, the rarer counting for more."""
        return np.asarray(self._columns.word_sum(self._weights * is_found) / self._totals)

    def among(self, is_source: Floats, exchanges_on: int = 0) -> Floats:
        """The share of each statement's words that other such statements have, in its exchange or one beside it."""
        is_own = is_source[self._columns.vocabulary.own_owner]
        counts = np.bincount(self._key, is_own)
        if not exchanges_on:
            return self.share(counts[self._key] > is_own)
        is_beside = np.roll(self._keys, -exchanges_on) == self._keys + exchanges_on
        return self.share((is_beside * np.roll(counts, -exchanges_on))[self._key] > 0)

    def _pair_share(self, is_found: Floats) -> Floats:
        return np.asarray(np.bincount(self.pair_owner, is_found, self._columns.size) / self._pairs)


def _first_and_last(places: Ints, feature: Ints) -> tuple[Ints, Ints]:
    """For each use of a word or a pair, the first and the last place to have it."""
    size = int(feature.max(initial=0)) + 1
    first, last = np.full(size, places.max(initial=0)), np.zeros(size, np.int64)
    np.minimum.at(first, feature, places)
    np.maximum.at(last, feature, places)
    return first[feature], last[feature]
