"""Greetings, thanks and praise, which say nothing and leave no gap."""

from compactor.text.languages import Lexicon
from compactor.text.statement import Statement

LONGEST_FILLER = 60


def is_filler(statement: Statement, lexicon: Lexicon, *, may_answer: bool) -> bool:
    """An "OK." is filler only where it cannot be an answer."""
    text, found = statement.text, statement.words
    if len(text) > LONGEST_FILLER or statement.block or statement.mark or statement.is_lead_in:
        return False
    if found and lexicon.empty.issuperset(found):
        is_praise = not lexicon.vague.isdisjoint(found) and not lexicon.governors.found_in(text, found)
        return is_praise and not (may_answer and lexicon.reply.opens(text, found))
    return not text.isascii() and lexicon.pleasantry.fullmatch(text) is not None
