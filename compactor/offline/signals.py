"""What is known about each statement, as one table of named signals. `training/fit_worth.py` weighs them."""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from compactor.fitted import Floats, Ints, read_table
from compactor.offline.vocabulary import Vocabulary, distinct
from compactor.transcript import Transcript


class Repeats(NamedTuple):
    """The share of each statement's pairs of words that other turns have."""

    earlier: Floats
    later: Floats
    # In the turns that follow the summary.
    following: Floats


class Columns:
    """A transcript as arrays with one value for each statement. An exchange is a request and all that answers it."""

    def __init__(self, transcript: Transcript, vocabulary: Vocabulary) -> None:
        self.transcript, self.statements, self.vocabulary = transcript, transcript.statements, vocabulary
        self.size = len(self.statements)
        turns = transcript.turns
        self.turn: Ints = self.each("turn").astype(np.int64)
        self.length = np.array([len(statement.text) for statement in self.statements], float)
        is_users = np.array([turn.is_users for turn in turns])
        goes_on = np.array([bool(turn.message.calls) for turn in turns]) | np.append(~is_users[1:], False)
        self.is_users, self.is_step = is_users[self.turn], (goes_on & ~is_users)[self.turn]
        self.is_answer = ~self.is_users & ~self.is_step
        self.exchange: Ints = np.cumsum(is_users & np.append(True, ~is_users[:-1]))[self.turn]
        self.place = np.arange(self.size) - np.searchsorted(self.turn, self.turn)
        self.places_after = np.searchsorted(self.turn, self.turn, "right") - 1 - np.arange(self.size)

    def each(self, attribute: str) -> Floats:
        return np.fromiter(map(attrgetter(attribute), self.statements), float, self.size)

    def where(self, tests: Iterable[Any]) -> Floats:
        return np.fromiter(map(bool, tests), float, self.size)

    def total(self, group: Ints, values: Any) -> Floats:
        """The sum over each statement's turn or exchange."""
        return np.bincount(group, values)[group].astype(float)

    def word_mean(self, values: Any) -> Floats:
        """Of one value for each telling word of each statement."""
        owner = self.vocabulary.own_owner
        return np.asarray(np.bincount(owner, values, self.size) / np.bincount(owner, minlength=self.size).clip(1))

    def is_in_answer(self) -> Floats:
        """For each use of a word in a request or a step, whether the exchange's answer has it too."""
        owner = self.vocabulary.own_owner
        keys = self.exchange[owner] << 32 | self.vocabulary.own_word
        return np.asarray(np.isin(keys, keys[self.is_answer[owner]]) & ~self.is_answer[owner])

    def is_last_use(self) -> Floats:
        owner = self.vocabulary.own_owner
        return np.asarray(self.first_and_last(owner, self.vocabulary.own_word)[1] == self.turn[owner])

    def first_and_last(self, owner: Ints, feature: Ints) -> tuple[Ints, Ints]:
        """For each use of a word or a pair, the first and the last turn to have it."""
        size = int(feature.max(initial=0)) + 1
        first, last = np.full(size, len(self.transcript.turns)), np.zeros(size, np.int64)
        np.minimum.at(first, feature, self.turn[owner])
        np.maximum.at(last, feature, self.turn[owner])
        return first[feature], last[feature]

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        return self.vocabulary.pairs()

    @cached_property
    def repeats(self) -> Repeats:
        owner, pair = self.pairs
        first, last = self.first_and_last(owner, pair)
        pairs = np.bincount(owner, minlength=self.size) + 1
        follows = np.array([turn.kind == "following" for turn in self.transcript.turns])
        found = first < self.turn[owner], last > self.turn[owner], follows[last]
        return Repeats(*(np.bincount(owner, is_found, self.size) / pairs for is_found in found))

    @cached_property
    def phrasing(self) -> Floats:
        """How often editors kept sentences with its words, and with its first word."""
        vocabulary, (rows, weights) = self.vocabulary, read_table("phrasing")
        own = weights[[rows.get(name, -1) for name in vocabulary.names]]
        owner, word = distinct(vocabulary.owner, vocabulary.word)
        is_first = np.append(True, vocabulary.owner[1:] != vocabulary.owner[:-1])[: len(vocabulary.owner)]
        opening = np.bincount(vocabulary.owner[is_first], own[vocabulary.word[is_first], 1], self.size)
        found: Floats = opening + np.bincount(owner, own[word, 0], self.size) / np.sqrt(vocabulary.lengths + 4)
        return found

    def mean(self, group: Ints, values: Floats) -> Floats:
        """Over each statement's group, by length."""
        return np.asarray(self.total(group, values * self.length) / self.total(group, self.length).clip(1))

    def in_block(self, *kinds: str) -> Floats:
        return self.where(s.block and s.block.kind in kinds for s in self.statements)


log = np.log1p

SIGNALS: dict[str, Callable[[Columns], Any]] = {
    # Who says it, and when.
    "user": lambda c: c.is_users,
    "step between calls": lambda c: c.is_step,
    "place in chat": lambda c: c.exchange / max(1, c.exchange[-1]),
    "steps in exchange": lambda c: log(c.total(c.exchange, c.is_step)).clip(0, 5),
    "exchange's length": lambda c: log(c.total(c.exchange, c.length)).clip(0, 11),
    "answer's length": lambda c: log(c.total(c.exchange, c.is_answer * c.length)).clip(0, 9),
    "message's length": lambda c: log(c.total(c.turn, c.length)).clip(0, 10),
    "place in message": lambda c: log(c.place).clip(0, 4),
    "places after": lambda c: log(c.places_after).clip(0, 4),
    # Its form.
    "length": lambda c: log(c.length),
    "code or log": lambda c: c.in_block("code", "log"),
    "pasted": lambda c: c.where(s.provenance in ("pasted", "doubtful") for s in c.statements),
    "emphasis": lambda c: c.each("has_emphasis"),
    # Its words.
    "rule wording": lambda c: c.each("wording.rule").clip(-4, 3) * c.is_users,
    "cause or conclusion": lambda c: c.where(
        c.transcript.lexicon.findings.found_in(s.text, s.words) for s in c.statements
    ),
    "phrasing": lambda c: c.phrasing,
    "message's phrasing": lambda c: c.mean(c.turn, c.phrasing),
    "rarity": lambda c: c.word_mean(c.vocabulary.values[c.vocabulary.own_word]),
    "words last said here": lambda c: c.word_mean(c.is_last_use()),
    "words of the answer": lambda c: c.word_mean(c.is_in_answer()),
    "said before": lambda c: c.repeats.earlier,
    "message said again": lambda c: c.mean(c.turn, c.repeats.later),
}


def signal_matrix(columns: Columns) -> Floats:
    return np.column_stack([np.asarray(signal(columns), float) for signal in SIGNALS.values()])
