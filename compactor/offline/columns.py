"""A transcript as arrays, with one value for each statement. An exchange is a request and all that answers it."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from compactor.fitted import Floats, Ints
from compactor.offline.vocabulary import Vocabulary
from compactor.text.statement import Statement
from compactor.transcript import Transcript

_BLOCKS = {"code": 1, "log": 2, "quote": 3, "table": 4}


class Span(NamedTuple):
    """For each statement, the first of some places and the one after the last."""

    start: Ints
    end: Ints


class Columns:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.statements, turns = transcript, transcript.statements, transcript.turns
        self.vocabulary = Vocabulary(self.statements, transcript.lexicon)
        # The telling words of all statements, once for each that has them.
        self.words = self.vocabulary.own_word
        self.size = len(self.statements)
        self.index = np.arange(self.size)
        self.turn: Ints = np.repeat(np.arange(len(turns)), [len(turn.statements) for turn in turns])
        self.texts = [statement.text for statement in self.statements]
        self.length = np.fromiter(map(len, self.texts), float, self.size)
        # The statement that it stands under, or -1.
        self.parent: Ints = np.array([s.parent.index if s.parent else -1 for s in self.statements])
        self._block = np.array([_BLOCKS[s.block.kind] if s.block else 0 for s in self.statements])
        is_users = np.array([turn.is_users for turn in turns])
        goes_on = np.array([bool(turn.message.calls) for turn in turns]) | np.append(~is_users[1:], False)
        self.is_users, self.is_step = is_users[self.turn], (goes_on & ~is_users)[self.turn]
        self.is_answer = ~self.is_users & ~self.is_step
        self.turns_exchange: Ints = np.cumsum(is_users & np.append(True, ~is_users[:-1]))
        self.exchange: Ints = self.turns_exchange[self.turn]
        self.own_turn, self.own_exchange = _spans(self.turn), _spans(self.exchange)

    def each(self, attribute: str) -> Floats:
        return np.fromiter(map(attrgetter(attribute), self.statements), float, self.size)

    def marking(self, statements: Iterable[Statement]) -> Floats:
        is_marked = np.zeros(self.size, bool)
        is_marked[[statement.index for statement in statements]] = True
        return is_marked

    def in_block(self, *kinds: str) -> Floats:
        return np.take([False, *(kind in kinds for kind in _BLOCKS)], self._block)

    def total(self, group: Ints, values: Any) -> Floats:
        """The sum over each statement's turn or exchange."""
        return np.bincount(group, values)[group].astype(float)

    def mean(self, group: Ints, values: Floats) -> Floats:
        """Over each statement's group, by length."""
        return np.asarray(self.total(group, values * self.length) / self.total(group, self.length).clip(1))

    def word_sum(self, values: Any) -> Floats:
        """Of one value for each telling word of each statement."""
        return np.bincount(self.vocabulary.own_owner, values, self.size).astype(float)


def _spans(group: Ints) -> Span:
    """The numbers of the groups are in order."""
    sizes = np.bincount(group)
    ends = sizes.cumsum()
    return Span((ends - sizes)[group], ends[group])
