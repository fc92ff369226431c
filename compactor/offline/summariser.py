"""Put the offline stages together."""

from collections import defaultdict
from math import fsum

from compactor.chat import Message
from compactor.offline.joining import join_entries
from compactor.offline.linking import link_messages, link_replacements
from compactor.offline.scoring import keep_to_facts, rule_value, weigh
from compactor.offline.selection import Selection
from compactor.offline.splitting import Splitter
from compactor.offline.statement import Statement
from compactor.offline.trimming import Trimmer, trimmer
from compactor.offline.values import feature_values, set_features
from compactor.settings import OFFLINE
from compactor.summary.protocol import Brief, Entry, Usage
from compactor.text.languages import lexicon_for
from compactor.text.sentences import QUESTION_MARKS
from compactor.tokens import count_tokens

# With less than this share of the budget used, the chat's sentences are too long for it.
WELL_FILLED = 0.8
TINY_BUDGET = 100


class OfflineDraft:
    usage = None

    def __init__(self, brief: Brief, known: str = "") -> None:
        """`known` is text that the reader has anyway, so selection favours what it lacks."""
        self.brief, self.known = brief, known
        self.selection = self._prepare(longest=None)

    def within(self, tokens: int) -> list[Entry]:
        chosen = self.selection.within(tokens)
        if self.selection.spent < tokens * WELL_FILLED and self.selection.has_too_long(tokens):
            self.selection = self._prepare(longest=max(20, tokens // 2))
            chosen = self.selection.within(tokens)
        return join_entries(chosen, self.selection.statements, self.brief.messages)

    def _prepare(self, longest: int | None) -> Selection:
        brief = self.brief
        lexicon = lexicon_for([message.text for message in brief.messages])
        trim = trimmer(lexicon, tuple(brief.labels.names.values()))
        parts = _split(brief, trim, longest)
        statements = [statement for part in parts for statement in part]
        for index, statement in enumerate(statements):
            statement.index = index
        set_features(statements, lexicon, with_pairs=brief.labels.short)
        values = feature_values(statements, lexicon, " ".join([self.known, *brief.labels.names.values()]))
        weigh(parts, brief, lexicon)
        link_messages(parts, brief.messages, trim, lambda statement: fsum(map(values.__getitem__, statement.features)))
        link_replacements(statements, lexicon)
        if brief.budget < TINY_BUDGET:
            keep_to_facts(statements, values, lexicon)
        return Selection(statements, values, brief.labels.tokens)


def _split(brief: Brief, trim: Trimmer, longest: int | None) -> list[list[Statement]]:
    rules: dict[int, list[tuple[str, float | None]]] = defaultdict(list)
    for rule in brief.pinned:
        rules[rule.number].append((rule.text, None))
    for rule in brief.unpinned + brief.favoured:
        rules[rule.number].append((rule.text, rule_value(rule)))
    parts = []
    is_answer = False
    for place, message in enumerate(brief.messages):
        own = rules.get(message.number, []) if message.role == "user" else []
        part = Splitter(trim, place, message, [text for text, _ in own], longest, is_answer=is_answer).split()
        for text, bonus in own:
            for statement in part:
                if _is_part_of(text, statement.text):
                    statement.is_pinned, statement.bonus = bonus is None, bonus or 0.0
        parts.append(part)
        # Between two named people, a "yes" before a full sentence decides nothing.
        is_answer = message.text.endswith(QUESTION_MARKS) and len(brief.labels.names) < 2
    return parts


def _is_part_of(rule: str, statement: str) -> bool:
    is_list_item = statement.endswith(rule) and len(statement) < len(rule) + 6
    return is_list_item or rule.startswith(statement) or rule.endswith(statement)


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
        asked -= excess + tokens // 100
    return ""
