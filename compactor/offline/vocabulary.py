"""A chat's words as numbers, and what each is worth the first time that the summary says it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from compactor.fitted import Floats, Ints
from compactor.text.details import exact_details
from compactor.text.languages import Lexicon
from compactor.text.statement import Statement
from compactor.text.words import HAS_UNSPACED, words
from compactor.tokens import encoding

# A rare word is worth 1.
PLAIN_WORD = 0.1
IDENTIFIER = 1.5
NUMBER = 2.0
NAME = 1.0
EXACT_DETAIL = 4.0
RECURRENCE = 0.7
TIME_WORD = 0.6
CHARACTER_PAIR = 0.7
KNOWN_CHARACTER_PAIR = 0.1
SMALL_TALK = 0.02

COMMONEST_TOKEN, RAREST_TOKEN = 250, 200_000
# The token "0".
ANY_NUMBER = 15

# Capitalised in mid-sentence, or set in quotes.
_NAME = re.compile(r""" (?:(?<=[^\W\d] )([A-ZÀ-ÞА-Я]\w+)|['"“`@]([\w@.-]{1,40}))""")


class Vocabulary:
    """Every word of every statement, in order, as parallel arrays."""

    def __init__(self, statements: list[Statement], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        said = (
            [lexicon.telling(s.text, s.words) for s in statements]
            if lexicon.unspaced_filler
            else [s.words for s in statements]
        )
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self.lengths: Ints = np.fromiter(map(len, said), np.int64, len(said))
        self.word: Ints = np.fromiter(map(self._ids.__getitem__, chain.from_iterable(said)), np.int64)
        self.owner: Ints = np.repeat(np.arange(len(said)), self.lengths)
        self.names = list(self._ids)
        is_telling = ~self.among(lexicon.common)[self.word]
        # The numbers in code and logs are mostly line numbers and times.
        in_code = np.array([s.block is not None and s.block.kind != "table" for s in statements], bool)
        is_telling &= ~(in_code[self.owner] & self.among(filter(str.isdigit, self.names))[self.word])
        self._telling = self.owner[is_telling], self.word[is_telling]
        # Each statement's telling words, once each.
        self.own_owner, self.own_word = distinct(*self._telling)
        tokens, rarities = np.array(list(map(token_and_rarity, self.names))).reshape(-1, 2).T
        self.tokens: Ints = tokens.astype(np.int64)
        self.rarities: Floats = rarities
        prose = "\n".join([statement.text for statement in statements if statement.block is None])
        self.is_name = self.among(words(" ".join(chain.from_iterable(set(_NAME.findall(prose))))))
        exact = (detail.text.rpartition("/")[2] for detail in exact_details(prose) if detail.kind != "number")
        self.is_exact = self.among(max(words(text), key=len, default="") for text in exact)
        self.values = self._values()

    def among(self, listed: Iterable[str]) -> NDArray[np.bool_]:
        """For each word of the vocabulary, whether it is listed."""
        found = np.zeros(len(self.names), bool)
        found[[self._ids[word] for word in self._ids.keys() & listed]] = True
        return found

    def pairs(self) -> tuple[Ints, Ints]:
        """Each statement's pairs of neighbouring telling words, numbered from zero."""
        owner, word = self._telling
        is_within = owner[1:] == owner[:-1]
        keys = (word[:-1] * len(self.names) + word[1:])[is_within]
        return distinct(owner[1:][is_within], np.unique(keys, return_inverse=True)[1])

    def _values(self) -> Floats:
        times = np.bincount(self.own_word, minlength=len(self.names)).clip(1, 8)
        # A rare name that keeps coming up is one that the chat is about.
        is_rare = (self.rarities >= 1) & (self.rarities != NUMBER)
        values: Floats = self.rarities * np.where(is_rare, 1 + RECURRENCE * np.log(times), 1)
        values += NAME * self.is_name + EXACT_DETAIL * self.is_exact
        values[self.among(self._lexicon.phrases("times"))] = TIME_WORD
        values[self.among(self._lexicon.vague)] = SMALL_TALK
        return values


def distinct(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The pairs of two parallel arrays, in order and once each."""
    keys = np.sort(first << 32 | second)
    keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]
    return keys >> 32, keys & 0xFFFFFFFF


def _lateness(token: int) -> float:
    """The tokenizer numbers its tokens from common to rare, in every language."""
    return max(0.0, math.log((token + 1) / COMMONEST_TOKEN) / math.log(RAREST_TOKEN / COMMONEST_TOKEN))


@lru_cache(maxsize=200_000)
def token_and_rarity(word: str) -> tuple[int, float]:
    """The token that it starts with stands for its meaning."""
    if not word.isalpha() and any(map(str.isdigit, word)):
        return ANY_NUMBER, NUMBER if len(word) > 1 and word.isascii() else NUMBER / 2
    if not word.isascii() and HAS_UNSPACED.match(word):
        first, *rest = encoding().encode_ordinary(word)
        if not rest:
            return first, KNOWN_CHARACTER_PAIR
        return first, CHARACTER_PAIR * (1.0 if len(rest) > 1 else math.sqrt(_lateness(first) * _lateness(rest[0])))
    first, *rest = encoding().encode_ordinary(" " + word[:40])
    if rest:
        return first, IDENTIFIER if len(rest) > 1 or "_" in word else 1.0
    return first, PLAIN_WORD + (1 - PLAIN_WORD) * _lateness(first) ** 2
