"""Greedy selection: take the statement that adds most for its tokens, with what it needs, and repeat."""

import heapq
from bisect import bisect_right

# Unlike sum, it gives the same result in any order, so the same chat always gives the same summary.
from math import fsum

from compactor.offline.statement import Statement
from compactor.tokens import encoding

# What a word is still worth each time that it is said again.
REPEAT = 0.25
# It falls no further than this, or each step in a chat of near repeats would reorder all the rest.
SPENT = 0.004
# Greetings and thanks are not even padding.
WORTHLESS = 0.05
FENCE_TOKENS = 5
# Added to each cost when comparing, so that scraps do not beat whole thoughts.
OVERHEAD = 1
# A statement this close to the best that is waiting is taken without looking at that one again.
GOOD_ENOUGH = 0.9
# Longer chains of needs are cut off: by then the subject is clear or lost.
MOST_NEEDS = 16
FEW_STATEMENTS, MANY_STATEMENTS = 100, 800


class Selection:
    def __init__(self, statements: list[Statement], values: dict[str, float], label_tokens: int) -> None:
        self.statements, self.label_tokens, self.initial_values = statements, label_tokens, values
        encode = encoding().encode_ordinary
        # In a long chat the errors of an estimate cancel out, and ASCII text is easy to estimate.
        is_long = len(statements) > MANY_STATEMENTS
        self.costs = [1 + (_estimate(s) if is_long and s.text.isascii() else len(encode(s.text))) for s in statements]
        self._restart()

    def within(self, tokens: int) -> list[Statement]:
        if self.spent and len(self.statements) < FEW_STATEMENTS:
            # Scraps that filled the last gap must not keep out what would fit now.
            self._restart()
        elif tokens < self.spent:
            kept = bisect_right(self.marks, tokens, key=lambda mark: mark[0])
            if kept and self.marks[kept - 1][0] >= tokens * 0.99:
                return self.chosen[: self.marks[kept - 1][1]]
            # Undoing the last steps would leave too big a hole.
            self._restart()
        self._fill(tokens)
        return self.chosen

    def has_too_long(self, tokens: int) -> bool:
        """Whether something worth saying was left out for its length alone."""
        return any(self.costs[index] > tokens // 4 + 10 and not self.taken[index] for _, index in self.waiting)

    def _restart(self) -> None:
        self.values = dict(self.initial_values)
        self.taken = bytearray(len(self.statements))
        self.said: set[str] = set()
        # The messages that have a label, and the code blocks that have their fences.
        self.opened: set[int] = set()
        self.chosen: list[Statement] = []
        # After each step: the tokens spent and the number of statements chosen.
        self.marks: list[tuple[int, int]] = []
        self.spent = 0
        self._take([statement for statement in self.statements if statement.is_pinned])
        self.opened.clear()
        value = self.values.__getitem__
        self.waiting = [
            (-score / (cost + OVERHEAD), statement.index)
            for statement, cost in zip(self.statements, self.costs, strict=True)
            if (score := statement.weight * (fsum(map(value, statement.features)) + statement.bonus)) > WORTHLESS
        ]

    def _fill(self, tokens: int) -> None:
        """A statement's worth only falls as others are taken, so it is looked at again only when it comes up."""
        heap, self.waiting = self.waiting, []
        heapq.heapify(heap)
        statements, taken, costs, opened = self.statements, self.taken, self.costs, self.opened
        value = self.values.__getitem__
        left = tokens - self.spent
        while heap and left > 2 + tokens // 1000:
            entry = heapq.heappop(heap)
            statement = statements[entry[1]]
            if taken[entry[1]] or (statement.text in self.said and not (statement.bonus and statement.needs)):
                continue
            group = self._with_needs(statement) if statement.needs else [statement]
            gain, cost, message = 0.0, 0, -1
            for member in group:
                gain += member.weight * (fsum(map(value, member.features)) + member.bonus)
                cost += costs[member.index]
                if member.message != message and (message := member.message) not in opened:
                    cost += self.label_tokens
                if member.block and member.block.fence and id(member.block) not in opened:
                    cost += FENCE_TOKENS
            score = gain / (cost + OVERHEAD)
            if cost > left:
                self.waiting.append(entry)
            elif heap and score < -heap[0][0] * GOOD_ENOUGH:
                heapq.heappush(heap, (-score, entry[1]))
            else:
                self._take(group)
                self.chosen += group
                left -= cost
                self.marks.append((tokens - left, len(self.chosen)))
        self.spent = tokens - left
        self.waiting += heap

    def _with_needs(self, statement: Statement) -> list[Statement]:
        group = [statement]
        for member in group:
            for need in member.needs:
                if not self.taken[need.index] and need not in group and len(group) < MOST_NEEDS:
                    group.append(need)
        return group

    def _take(self, group: list[Statement]) -> None:
        values = self.values
        for statement in group:
            self.taken[statement.index] = True
            self.said.add(statement.text)
            self.opened.add(statement.message)
            if statement.block:
                self.opened.add(id(statement.block))
            for feature in statement.features:
                if (value := values[feature]) > SPENT:
                    values[feature] = value * REPEAT


def _estimate(statement: Statement) -> int:
    if statement.block:
        return 2 + (len(statement.text) + 8 * len(statement.words)) // 8
    return 1 + (len(statement.text) + 8 * len(statement.words)) // 12
