"""Greedy selection: take the statement that adds most for its tokens, with what it needs, and repeat."""

import heapq

from compactor.offline.statement import Statement
from compactor.tokens import encoding

# What a word is worth each time that it is said again.
REPEAT = 0.3
FENCE_TOKENS = 5
# Longer chains of needs are cut off: by then the subject is clear or lost.
MOST_NEEDS = 12


class Selection:
    def __init__(self, statements: list[Statement], values: dict[str, float], label_tokens: int) -> None:
        self.statements, self.label_tokens = statements, label_tokens
        encode = encoding().encode_ordinary
        self.costs = [len(encode(statement.text)) + 1 for statement in statements]
        self.features = [tuple(set(statement.words)) for statement in statements]
        self.initial_values = values
        self.restart()

    def restart(self) -> None:
        self.values = dict(self.initial_values)
        self.spent = 0
        # Each step's statements, with the tokens spent once it was taken.
        self.steps: list[tuple[list[Statement], int]] = []
        self.taken = bytearray(len(self.statements))
        self.said: set[str] = set()
        self.opened: set[int] = set()
        for statement in self.statements:
            if statement.is_pinned:
                self._take(statement)
        self.opened.clear()
        value = self.values.__getitem__
        self.waiting = [
            (-statement.weight * sum(map(value, features)) / cost, statement.index)
            for statement, features, cost in zip(self.statements, self.features, self.costs, strict=True)
            if not statement.is_pinned
        ]

    def fill(self, tokens: int) -> None:
        """Go on selecting until no more fits."""
        heap, self.waiting = self.waiting, []
        heapq.heapify(heap)
        statements, taken, costs, features = self.statements, self.taken, self.costs, self.features
        value = self.values.__getitem__
        while heap and tokens - self.spent > 2:
            entry = heapq.heappop(heap)
            index = entry[1]
            statement = statements[index]
            if taken[index] or statement.text in self.said:
                continue
            if costs[index] > tokens - self.spent:
                self.waiting.append(entry)
                continue
            group = self._with_needs(statement) if statement.needs else [statement]
            gain, cost = 0.0, 0
            for member in group:
                gain += member.weight * sum(map(value, features[member.index]))
                cost += costs[member.index]
                if member.block and member.block.kind == "code" and id(member.block) not in self.opened:
                    cost += FENCE_TOKENS
            cost += self.label_tokens * len({member.message for member in group} - self.opened)
            score = gain / cost
            if heap and score < -heap[0][0] * 0.97:
                heapq.heappush(heap, (-score, index))
            elif cost > tokens - self.spent:
                self.waiting.append(entry)
            elif gain > 0:
                for member in group:
                    self._take(member)
                self.spent += cost
                self.steps.append((group, self.spent))
        self.waiting += heap

    def _with_needs(self, statement: Statement) -> list[Statement]:
        group = [statement]
        for member in group:
            for need in member.needs:
                if not self.taken[need.index] and need not in group and len(group) < MOST_NEEDS:
                    group.append(need)
        return group

    def _take(self, statement: Statement) -> None:
        self.taken[statement.index] = True
        self.said.add(statement.text)
        self.opened.add(statement.message)
        if statement.block:
            self.opened.add(id(statement.block))
        values = self.values
        for feature in self.features[statement.index]:
            values[feature] *= REPEAT
