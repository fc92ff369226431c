"""Tie the parts of a message that a cut would run together: numbered sections, and the terms of one condition."""

import re
from collections import Counter, defaultdict

from compactor.text.languages import Lexicon
from compactor.text.statement import Statement

# "Option B", "**Tweet 2:**" and the like.
_LABEL = re.compile(r"\**([^\W\d]{2,12}) ?(?:\d\d?|[A-E])\b")
MOST_TERMS = 6


def tie_series(statements: list[Statement], lexicon: Lexicon) -> None:
    _tie_sections(statements)
    _tie_terms(statements, lexicon)


def _tie_sections(statements: list[Statement]) -> None:
    """Without its own label, a sentence of "Option B" would seem to stand under "Option A"."""
    opening = (s for s in statements if s.gap == "\n" and (s.has_emphasis or s.is_lead_in) and not (s.mark or s.block))
    labels = {statement: found[1] for statement in opening if (found := _LABEL.match(statement.text))}
    if len(labels) < 2:
        return
    times, label = Counter(labels.values()), None
    for statement in statements:
        if times[labels.get(statement, "")] > 1:
            label = statement
        elif statement.mark.startswith("#"):
            label = None
        elif label:
            statement.need(label)


def _tie_terms(statements: list[Statement], lexicon: Lexicon) -> None:
    """The items under "It is active only if:" hold together or as alternatives, so one alone would be untrue."""
    terms: dict[Statement, list[Statement]] = defaultdict(list)
    for statement in statements:
        above = statement.parent
        if statement.mark and above and above.is_lead_in and not lexicon.conditions.spaced.isdisjoint(above.words[-1:]):
            terms[above].append(statement)
    for own in terms.values():
        for term in own if len(own) <= MOST_TERMS else ():
            term.need(*own)
