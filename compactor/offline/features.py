"""What each statement says: its words and its pairs of words, which tell "food drive" from "food" and "drive"."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from compactor.fitted import Floats
from compactor.offline.columns import Columns
from compactor.offline.echoes import Echoes
from compactor.offline.vocabulary import distinct

# A rare word is worth 1.
WORD_PAIR = 0.3


class Features(NamedTuple):
    # For each statement: the value of all of them, the value of those that no other has, and the numbers of the rest.
    total: Floats
    own: Floats
    shared: list[list[int]]
    # By number.
    values: list[float]

    @classmethod
    def none(cls) -> "Features":
        return cls(np.zeros(0), np.zeros(0), [], [])


def features_of(columns: Columns, echoes: Echoes) -> Features:
    vocabulary = columns.vocabulary
    owner, feature, values = vocabulary.own_owner, vocabulary.own_word, vocabulary.values
    # Where a script has no spaces, the words are pairs already.
    if not columns.transcript.lexicon.unspaced_filler:
        owner, feature = distinct(np.append(owner, echoes.pair_owner), np.append(feature, echoes.pair + len(values)))
        values = np.append(values, np.full(echoes.pair.max(initial=-1) + 1, WORD_PAIR))
    is_shared = np.bincount(feature)[feature] > 1
    total, own = (np.bincount(owner, values[feature] * counts, columns.size) for counts in (True, ~is_shared))
    flat, edges = feature[is_shared].tolist(), np.searchsorted(owner[is_shared], np.arange(columns.size + 1)).tolist()
    return Features(total, own, [flat[start:end] for start, end in pairwise(edges)], values.tolist())
