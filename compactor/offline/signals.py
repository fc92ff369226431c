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

    def overlap(self, sources: Any, step: int = 0) -> Floats:
        """The share of its words that other statements have: the `sources` of its own exchange, or of a later one."""
        owner, word = self.vocabulary.own_owner, self.vocabulary.own_word
        keys = self.exchange[owner] << 32 | word
        known = np.append(np.sort(keys[sources[owner]]), -1)
        wanted = keys + (step << 32)
        is_found = known[np.searchsorted(known[:-1], wanted)] == wanted
        return self.word_mean(is_found & ~(sources[owner] & (step == 0)))

    def first_and_last(self, owner: Ints, feature: Ints, by: Ints) -> tuple[Ints, Ints]:
        """For each use of a word or a pair, the first and the last statement or turn to have it."""
        size = int(feature.max(initial=0)) + 1
        first, last = np.full(size, self.size + len(self.transcript.turns)), np.zeros(size, np.int64)
        np.minimum.at(first, feature, by[owner])
        np.maximum.at(last, feature, by[owner])
        return first[feature], last[feature]

    @cached_property
    def word_spans(self) -> tuple[Ints, Ints]:
        return self.first_and_last(self.vocabulary.own_owner, self.vocabulary.own_word, self.turn)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        return self.vocabulary.pairs()

    @cached_property
    def repeats(self) -> Repeats:
        owner, pair = self.pairs
        first, last = self.first_and_last(owner, pair, self.turn)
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

    @cached_property
    def parent(self) -> Ints:
        """Its own index if it stands under nothing."""
        return np.array([(statement.parent or statement).index for statement in self.statements], np.int64)


log = np.log1p

SIGNALS: dict[str, Callable[[Columns], Any]] = {
    # Who says it, and when.
    "user": lambda c: c.is_users,
    "app's summary": lambda c: np.array([t.message.role == "summary" for t in c.transcript.turns])[c.turn],
    "step between calls": lambda c: c.is_step,
    "first exchange": lambda c: c.exchange <= 1,
    "place in chat": lambda c: c.exchange / max(1, c.exchange[-1]),
    "exchanges after": lambda c: log(c.exchange[-1] - c.exchange).clip(0, 3),
    "exchange asks": lambda c: c.total(c.exchange, c.is_users * c.each("is_question")) > 0,
    "steps in exchange": lambda c: log(c.total(c.exchange, c.is_step)).clip(0, 5),
    "answer's length": lambda c: log(c.total(c.exchange, c.is_answer * c.length)).clip(0, 9),
    "message's length": lambda c: log(c.total(c.turn, c.length)).clip(0, 10),
    "place in message": lambda c: log(c.place).clip(0, 4),
    "places after": lambda c: log(c.places_after).clip(0, 4),
    # Its form.
    "length": lambda c: log(c.length),
    "code or log": lambda c: c.in_block("code", "log"),
    "table": lambda c: c.in_block("table"),
    "opens an item": lambda c: c.where(map(attrgetter("mark"), c.statements)),
    "opens a line": lambda c: c.where(s.gap == "\n" for s in c.statements),
    "lead-in": lambda c: c.each("is_lead_in"),
    "place under parent": lambda c: log(np.arange(c.size) - c.parent).clip(0, 3),
    "question": lambda c: c.each("is_question"),
    "pasted": lambda c: c.where(s.provenance in ("pasted", "doubtful") for s in c.statements),
    "emphasis": lambda c: c.each("has_emphasis"),
    "depth": lambda c: log([len(statement.mark) for statement in c.statements]),
    "needed by others": lambda c: log(
        np.bincount([n.index for s in c.statements for n in s.needs], minlength=c.size)
    ).clip(0, 2),
    "revised later": lambda c: c.where(map(c.transcript.revisions.get, c.statements)),
    "rule wording": lambda c: c.each("wording.rule").clip(-4, 3) * c.is_users,
    # Its words.
    "phrasing before": lambda c: np.roll(c.phrasing, 1) * (c.place > 0),
    "phrasing after": lambda c: np.roll(c.phrasing, -1) * (c.places_after > 0),
    "topic of the chat": lambda c: c.word_mean(
        log(np.bincount(c.vocabulary.own_word))[c.vocabulary.own_word]
        * c.vocabulary.values[c.vocabulary.own_word].clip(0, 1)
    ),
    "new words that recur": lambda c: c.word_mean(
        (c.word_spans[0] == c.turn[c.vocabulary.own_owner]) & (c.word_spans[1] > c.word_spans[0])
    ),
    "exchange's length": lambda c: log(c.total(c.exchange, c.length)).clip(0, 11),
    "next request's phrasing": lambda c: np.append(
        np.bincount(c.exchange, c.is_users * c.phrasing) / np.bincount(c.exchange, c.is_users).clip(1), 0
    )[c.exchange + 1],
    "phrasing": lambda c: c.phrasing,
    "parent's phrasing": lambda c: c.phrasing[c.parent] * (c.parent != np.arange(c.size)),
    "message's phrasing": lambda c: c.mean(c.turn, c.phrasing),
    "rarity": lambda c: c.word_mean(c.vocabulary.values[c.vocabulary.own_word]),
    "words first said here": lambda c: c.word_mean(c.word_spans[0] == c.turn[c.vocabulary.own_owner]),
    "words last said here": lambda c: c.word_mean(c.word_spans[1] == c.turn[c.vocabulary.own_owner]),
    "said before": lambda c: c.repeats.earlier,
    "said again": lambda c: c.repeats.later,
    "message said again": lambda c: c.mean(c.turn, c.repeats.later),
    "words of the request": lambda c: c.overlap(c.is_users),
    "words of the next request": lambda c: c.overlap(c.is_users, 1),
    "words of the answer": lambda c: c.overlap(c.is_answer),
    "words of the next answer": lambda c: c.overlap(c.is_answer, 1),
}


def signal_matrix(columns: Columns) -> Floats:
    return np.column_stack([np.asarray(signal(columns), float) for signal in SIGNALS.values()])
