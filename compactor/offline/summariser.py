"""Put the offline stages together."""

from bisect import bisect_right
from collections import defaultdict

from compactor.chat import Message
from compactor.offline.joining import join_entries
from compactor.offline.scoring import weigh, word_values
from compactor.offline.selection import Selection
from compactor.offline.splitting import Splitter
from compactor.offline.statement import Statement
from compactor.offline.trimming import trimmer
from compactor.settings import OFFLINE
from compactor.summary.protocol import Brief, Entry, Usage
from compactor.text.languages import languages_of, lexicon
from compactor.tokens import count_tokens

NUMBERED_LABEL_TOKENS = 5
SHORT_LABEL_TOKENS = 1


class OfflineDraft:
    usage = None

    def __init__(self, brief: Brief, known: str = "") -> None:
        """`known` is text that the reader has anyway, so selection favours what it lacks."""
        self.messages = brief.messages
        sample = " ".join(message.text[:200] for message in brief.messages[:: len(brief.messages) // 40 + 1])
        cues = lexicon(tuple(sorted(languages_of(sample))))
        trim = trimmer(cues, tuple(brief.labels.names.values()))
        rules = defaultdict(list)
        for rule in brief.pinned + brief.unpinned:
            rules[rule.number].append(rule.text)
        self.statements: list[Statement] = []
        for place, message in enumerate(brief.messages):
            is_answer = place > 0 and brief.messages[place - 1].text.rstrip().endswith(("?", "？"))
            self.statements += Splitter(
                trim, place, message, rules.get(message.number, []), is_answer=is_answer
            ).split()
        for index, statement in enumerate(self.statements):
            statement.index = index
        weigh(self.statements, brief, cues)
        label_tokens = SHORT_LABEL_TOKENS if brief.labels.short else NUMBERED_LABEL_TOKENS
        self.selection = Selection(self.statements, word_values(self.statements, cues, known), label_tokens)

    def within(self, tokens: int) -> list[Entry]:
        selection = self.selection
        steps = selection.steps[: bisect_right(selection.steps, tokens, key=lambda step: step[1])]
        if tokens < selection.spent and (not steps or steps[-1][1] < tokens * 0.99):
            # Undoing the last steps would leave too big a hole.
            selection.restart()
        if tokens >= selection.spent:
            selection.fill(tokens)
            steps = selection.steps
        return join_entries([statement for group, _ in steps for statement in group], self.statements, self.messages)


class OfflineSummariser:
    name = OFFLINE

    def draft(self, brief: Brief) -> OfflineDraft:
        return OfflineDraft(brief)

    def estimate(self, brief: Brief) -> None:
        return None

    def saved(self, usage: Usage) -> None:
        pass

    def close(self) -> None:
        pass


def shorten(message: Message, tokens: int) -> str:
    """One message's text in at most this many tokens."""
    draft = OfflineDraft(Brief([message], tokens))
    asked = tokens
    while asked > 0:
        text = "".join(entry.text for entry in draft.within(asked))
        excess = count_tokens(text) - tokens
        if excess <= 0:
            return text
        asked -= excess
    return ""
