"""What a sentence sets and to what, and how a later one bears on it."""

import re
from dataclasses import dataclass
from itertools import filterfalse
from typing import Literal

from compactor.text.languages import Lexicon
from compactor.text.statement import Statement
from compactor.text.words import stem

# "replaces": the earlier no longer holds. "amends": it may hold in part. "touches": they only look alike.
Effect = Literal["replaces", "amends", "touches"]

_QUOTED = re.compile(r"""['"`](?<!\w.)([^\s'"`][^'"`\n]{0,40})['"`](?!\w)""")
_HAS_DIGIT = re.compile(r"[0-9]").search
_IS_NUMBER = re.compile(r"v?[0-9]").match
_AMOUNT = re.compile(r"[$€£¥₽₹] ?[0-9]").search
NEARBY_WORDS = 4
# A long sentence with many values is a list of facts, not the setting of one.
MOST_TOPICS = 24
ALIKE = 0.6
# In log-odds.
RULE_FROM, UNDOES_FROM, SURELY_CHANGES = -1.0, -0.5, 2.5
# "From now on" sounds a little like a change, and far more like a new rule.
RULE_MARGIN = 2.0
# Amounts of money are about the same thing often enough, whatever the words around them.
MONEY = "_money"


@dataclass(slots=True, eq=False)
class Claim:
    statement: Statement
    # In the order in which they are said.
    topics: tuple[str, ...]
    topic_set: frozenset[str]
    values: frozenset[str]
    # The words just before its values.
    subjects: tuple[str, ...]
    is_rule: bool
    is_ban: bool
    # It has a word such as "now" or "increased".
    has_change_word: bool
    undoes: bool


def claim_of(statement: Statement, lexicon: Lexicon, *, is_users: bool, is_rule: bool) -> Claim | None:
    """None for a sentence that neither sets nor changes anything."""
    text, found = statement.text, statement.words
    wording = statement.wording
    undoes = wording.undo > UNDOES_FROM and wording.undo > wording.rule - RULE_MARGIN
    has_digit = _HAS_DIGIT(text)
    # An assistant quotes names and says "now" all the time, so only its numbers are taken for values.
    if not (undoes or has_digit or is_users):
        return None
    has_change_word = lexicon.changes.found_in(text, found)
    quoted = _QUOTED.findall(text) if is_users else []
    if not (is_rule or undoes or has_change_word or has_digit or quoted):
        return None
    content = topic_words(statement, lexicon)
    places = [n for n, word in enumerate(content) if not word.isalpha() and _IS_NUMBER(word)] if has_digit else []
    if not (places or undoes or is_users):
        return None
    # Beside a number, a quoted name is what the number is for.
    values = frozenset(map(content.__getitem__, places) if places else quoted)
    nearby = [word for n in places for word in content[max(0, n - NEARBY_WORDS) : n + NEARBY_WORDS]] or content
    topics = tuple(dict.fromkeys(map(stem, filterfalse(values.__contains__, nearby))))
    if len(topics) > MOST_TOPICS:
        return None
    subjects = tuple([stem(content[n - 1]) for n in places if n]) or topics[-1:]
    is_ban = is_rule and lexicon.negations.found_in(text, found)
    topics += (MONEY,) * bool(places and _AMOUNT(text))
    return Claim(statement, topics, frozenset(topics), values, subjects, is_rule, is_ban, has_change_word, undoes)


def topic_words(statement: Statement, lexicon: Lexicon) -> list[str]:
    return list(filterfalse(lexicon.not_topics.__contains__, lexicon.telling(statement.text, statement.words)))


def effect_of(later: Claim, earlier: Claim) -> Effect | None:
    own, others = later.topic_set, earlier.topic_set
    shared = own & others
    is_change = later.undoes or later.has_change_word
    likeness = len(shared) / (len(own) + len(others) - len(shared))
    # An identifier names one thing, where a plain word could be about anything.
    is_close = len(shared) > 2 or len(shared) * 2 >= min(len(own), len(others)) or "_" in "".join(shared)
    if later.values and earlier.values:
        if later.values == earlier.values or not (likeness >= ALIKE or (is_change and is_close)):
            return "amends" if later.undoes and earlier.is_rule else None
        # A read timeout is not a connect timeout, and Anna's dose is not Ben's.
        is_same_thing = own <= others and not earlier.is_ban and (is_change or own == others)
        return "replaces" if is_same_thing else "amends" if is_change and earlier.is_rule else "touches"
    if not earlier.is_rule:
        is_about_words = later.undoes and is_close and (len(shared) > 1 or likeness >= 0.25)
        return "touches" if is_about_words else None
    if later.undoes:
        # Leave to delete the test data lifts no ban on the real data.
        if own == others or (is_close and not earlier.is_ban):
            return "replaces"
        is_doubtful = earlier.statement.wording.rule < RULE_FROM and later.statement.wording.undo < SURELY_CHANGES
        return "touches" if is_doubtful and not is_close else "amends"
    return "touches" if is_close and (is_change or (later.is_rule and later.is_ban != earlier.is_ban)) else None
