"""What each word of a chat is worth the first time that the summary says it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, filterfalse, pairwise

from compactor.offline.statement import Statement
from compactor.text.languages import Lexicon
from compactor.text.words import HAS_UNSPACED, words
from compactor.tokens import encoding

# A rare word is worth 1.
PLAIN_WORD = 0.1
IDENTIFIER = 1.5
NUMBER = 2.0
NAME = 1.0
EXACT_DETAIL = 4.0
RECURRENCE = 0.3
TIME_WORD = 0.6
WORD_PAIR = 0.5
PAIR_WITH_NUMBER = 0.7
CHARACTER_PAIR = 0.7
KNOWN_CHARACTER_PAIR = 0.1
SMALL_TALK = 0.02
# The share that a word keeps when the reader has it already.
KNOWN = 0.05

COMMONEST_TOKEN, RAREST_TOKEN = 250, 200_000

# Capitalised in mid-sentence, or set in quotes.
_NAME = re.compile(r" (?<=[^\W\d] )([A-ZÀ-ÞА-Я]\w+)")
_PATH_OR_FLAG = re.compile(r"(?<![\w./-])(?:--\w[\w-]+|[\w./-]{2,200}\.[a-z]{1,4}(?![\w(]|\.\w)|v?\d+\.\d+\.\d+)")
_EXACT = re.compile(r"[ `(](--\w[\w-]+|[\w.-]{1,60}/[\w./-]{1,200}\.[a-z]{1,4}\b|[A-Z][A-Z_]{6,40}\b|[$€£]\d[\d,]*)")
_LINK_TARGET = re.compile(r"\]\(http[^)\s]{1,500}\)")
_QUOTED = re.compile(r""" ['"“`@]([\w@.-]{1,40})""")


def _lateness(token: int) -> float:
    """The tokenizer numbers its tokens from common to rare, in every language."""
    return max(0.0, math.log((token + 1) / COMMONEST_TOKEN) / math.log(RAREST_TOKEN / COMMONEST_TOKEN))


@lru_cache(maxsize=200_000)
def rarity(word: str) -> float:
    if not word.isalpha() and any(map(str.isdigit, word)):
        return NUMBER if len(word) > 1 and word.isascii() else NUMBER / 2
    if not word.isascii() and HAS_UNSPACED.match(word):
        first, *rest = encoding().encode_ordinary(word)
        if not rest:
            return KNOWN_CHARACTER_PAIR
        return CHARACTER_PAIR * (1.0 if len(rest) > 1 else math.sqrt(_lateness(first) * _lateness(rest[0])))
    first, *rest = encoding().encode_ordinary(" " + word[:40])
    if rest:
        return IDENTIFIER if len(rest) > 1 or "_" in word else 1.0
    return PLAIN_WORD + (1 - PLAIN_WORD) * _lateness(first) ** 2


def set_features(statements: list[Statement], lexicon: Lexicon, *, with_pairs: bool) -> None:
    """Pairs tell "food drive" from "food" and "drive", which matters in talk made of everyday words."""
    for statement in statements:
        text, found, block = statement.text, statement.words, statement.block
        is_unspaced = not text.isascii() and HAS_UNSPACED.search(text) is not None
        if is_unspaced and lexicon.unspaced_filler:
            # Taken out first, or the pairs that straddle them would pass for rare words.
            found = words(lexicon.unspaced_filler.sub(" ", text))
        elif "](http" in text:
            # A link says what its label says.
            found = words(_LINK_TARGET.sub("", text))
        if block and block.kind != "table":
            # The numbers in code and logs are mostly line numbers and times.
            found = list(filterfalse(str.isdigit, found))
        features = set(found) - lexicon.common
        if with_pairs and not is_unspaced:
            features.update(_pairs(filterfalse(lexicon.empty.__contains__, found)))
        if block or "/" in text or "`" in text or "--" in text:
            features.update(_PATH_OR_FLAG.findall(text))
        statement.features = tuple(features)


def feature_values(statements: list[Statement], lexicon: Lexicon, known: str) -> dict[str, float]:
    features = Counter(chain.from_iterable(statement.features for statement in statements))
    values = {feature: _pair_value(feature) if " " in feature else rarity(feature) for feature in features}
    for feature, times in features.items():
        # A rare name that keeps coming up is one that the chat is about.
        if times > 1 and values[feature] >= 1 and feature.isascii() and not feature[0].isdigit():
            values[feature] *= 1 + RECURRENCE * math.log(min(times, 8))
    prose = "\n".join(statement.text for statement in statements if statement.block is None)
    for name in values.keys() & words(" ".join({*_NAME.findall(prose), *_QUOTED.findall(prose)})):
        values[name] += NAME
    for detail in values.keys() & _exact_features(prose):
        values[detail] += EXACT_DETAIL
    values.update(dict.fromkeys(features.keys() & lexicon.times, TIME_WORD))
    values.update(dict.fromkeys(features.keys() & lexicon.vague, SMALL_TALK))
    said = words(known)
    for feature in values.keys() & {*said, *_pairs(said)}:
        values[feature] *= KNOWN
    return values


def _exact_features(prose: str) -> set[str]:
    """Paths, flags, error codes and amounts that someone took the trouble to write into a sentence."""
    found = set(_EXACT.findall(prose))
    return {*found, *words(" ".join(filter(lambda detail: "/" not in detail and "." not in detail, found)))}


def _pairs(found: Iterable[str]) -> Iterator[str]:
    return map(" ".join, pairwise(found))


def _pair_value(pair: str) -> float:
    return PAIR_WITH_NUMBER if pair[0].isdigit() or pair[-1].isdigit() else WORD_PAIR
