"""Greedy selection: take the statement that adds most for its tokens, with all that governs it, and repeat."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from compactor.fitted import Floats
from compactor.offline.features import Features
from compactor.text.statement import Statement

# What a word is still worth each time that it is said again.
REPEAT = 0.12
# It falls no further than this, or each step in a chat of near repeats would reorder all the rest.
SPENT = 0.004
FENCE_TOKENS = 5
# Added to each cost when comparing, so that scraps do not beat whole thoughts.
OVERHEAD = 2
# A statement this close to the best that is waiting is taken without looking at that one again.
GOOD_ENOUGH = 0.9
# One that needs more than this waits until some of them are taken, so that long chains take linear time.
MOST_AT_ONCE, MOST_AT_ONCE_FIRST = 48, 240


@dataclass
class Offer:
    """What there is to choose from. Each list has one value for each statement."""

    statements: list[Statement]
    costs: list[int]
    # A statement adds its weight, times its base and the present values of its features.
    weights: Floats
    bases: Floats
    features: Features
    label_tokens: int
    # The reader has these anyway. Pinned ones are said again only to govern something of their own message.
    given: list[Statement] = field(default_factory=list)
    pinned: set[Statement] = field(default_factory=set)
    # Taken before all else, in this order.
    first: list[Statement] = field(default_factory=list)


class Selection:
    def __init__(self, offer: Offer) -> None:
        self.offer = offer
        self._weights, self._features = offer.weights.tolist(), offer.features.shared
        self._bases = (offer.bases + offer.features.own).tolist()
        # What each adds for its cost while nothing has been said. It is never more later.
        scores = -offer.weights * (offer.bases + offer.features.total) / (np.array(offer.costs) + OVERHEAD)
        order = np.argsort(scores, kind="stable")[: np.count_nonzero(scores)]
        self._ranked: list[tuple[float, int]] = list(zip(scores[order].tolist(), order.tolist(), strict=True))
        self._restart()

    def within(self, tokens: int) -> list[Statement]:
        """In the order in which they were taken."""
        kept = bisect_right(self._marks, tokens, key=lambda mark: mark[0])
        if tokens < self._spent and kept and self._marks[kept - 1][0] >= tokens * 0.99:
            return self._chosen[: self._marks[kept - 1][1]]
        if tokens < self._spent or 0 < self._spent < 2000:
            # Undoing the last steps would leave too big a hole, or the scraps that filled the last gap would stay.
            self._restart()
        if not self._spent:
            self._take_first(tokens)
        self._fill(tokens)
        return self._chosen

    def _restart(self) -> None:
        offer = self.offer
        self._values = list(offer.features.values)
        self._taken = bytearray(len(offer.statements))
        self._said: set[str] = set()
        # The turns that have a label, and the code blocks that have their fences.
        self._opened: set[object] = set()
        self._chosen: list[Statement] = []
        # After each step: the tokens spent and the number of statements chosen.
        self._marks: list[tuple[int, int]] = []
        self._spent = 0
        self._blocked: dict[Statement, list[tuple[float, int]]] = defaultdict(list)
        self._take([*offer.given, *sorted(offer.pinned, key=lambda statement: statement.index)])
        for statement in offer.pinned.difference(offer.given):
            self._taken[statement.index] = False
        self._opened.clear()
        self._waiting = list(self._ranked)

    def _gain(self, index: int) -> float:
        gain: float = self._weights[index] * sum(
            map(self._values.__getitem__, self._features[index]), self._bases[index]
        )
        return gain

    def _take_first(self, tokens: int) -> None:
        for statement in self.offer.first:
            if tokens - self._spent >= self.offer.costs[statement.index] and not self._taken[statement.index]:
                group = self._with_governors(statement, MOST_AT_ONCE_FIRST)
                if len(group) <= MOST_AT_ONCE_FIRST and (cost := self._cost(group)) <= tokens - self._spent:
                    self._choose(group, cost)

    def _fill(self, tokens: int) -> None:
        """A statement's worth mostly falls as others are taken, so it is looked at again only when it comes up."""
        heap, self._waiting = self._waiting, []
        heapq.heapify(heap)
        while heap and tokens - self._spent > 2 + tokens // 1000:
            entry = heapq.heappop(heap)
            if self._taken[entry[1]]:
                continue
            statement = self.offer.statements[entry[1]]
            group = self._with_governors(statement) if statement.needs or statement.passage else [statement]
            if statement.text in self._said and all(member.text in self._said for member in group):
                continue
            if len(group) > MOST_AT_ONCE:
                self._blocked[group[len(group) // 2]].append(entry)
            elif (cost := self._cost(group)) > tokens - self._spent:
                self._waiting.append(entry)
            elif heap and (score := self._score(group, cost)) < -heap[0][0] * GOOD_ENOUGH:
                heapq.heappush(heap, (-score, entry[1]))
            else:
                self._choose(group, cost)
                for member in group if self._blocked else ():
                    for freed in self._blocked.pop(member, ()):
                        heapq.heappush(heap, freed)
        self._waiting += heap

    def _choose(self, group: list[Statement], cost: int) -> None:
        self._take(group)
        self._chosen += group
        self._spent += cost
        self._marks.append((self._spent, len(self._chosen)))

    def _with_governors(self, statement: Statement, most: int = MOST_AT_ONCE) -> list[Statement]:
        group, seen, taken, pinned = [statement], {statement}, self._taken, self.offer.pinned
        for member in group:
            for other in member.needs + member.passage:
                if taken[other.index] or other in seen:
                    continue
                if other not in pinned or (other.turn == member.turn and other in member.needs):
                    group.append(other)
                    seen.add(other)
            if len(group) > most:
                break
        return group

    def _score(self, group: list[Statement], cost: int) -> float:
        return sum([self._gain(member.index) for member in group]) / (cost + OVERHEAD)

    def _cost(self, group: list[Statement]) -> int:
        cost, turn, offer = 0, -1, self.offer
        for member in group:
            cost += offer.costs[member.index]
            if member.turn != turn and (turn := member.turn) not in self._opened:
                cost += offer.label_tokens
            if member.block and member.block.fence and member.block not in self._opened:
                cost += FENCE_TOKENS
        return cost

    def _take(self, group: list[Statement]) -> None:
        values = self._values
        for statement in group:
            self._taken[statement.index] = True
            self._said.add(statement.text)
            self._opened.add(statement.turn)
            self._opened.add(statement.block)
            for feature in self._features[statement.index]:
                if (value := values[feature]) > SPENT:
                    values[feature] = value * REPEAT
