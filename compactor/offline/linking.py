"""Tie statements to what they need from other messages, so that each entry stands on its own."""

import re
from collections.abc import Callable

from compactor.chat import Message
from compactor.offline.scoring import QUESTION, SURE_RULE_VALUE
from compactor.offline.statement import Statement
from compactor.offline.trimming import Trimmer
from compactor.text.languages import Lexicon
from compactor.text.revisions import LaterClaims

SHORT_REPLY_WORDS = 3
SHORT_CHOICE_CHARS = 120
# How many messages back a list of options is looked for.
OPTIONS_WITHIN = 6
# In words' worth: "let's do 2" has no rare word, and decides what follows.
CHOICE_VALUE = 20.0
REPLY_VALUE = 1.0
DECIDING_REPLY_VALUE = 6.0
NAMES_SOMETHING = 1.0
ANTECEDENT_WITHIN = 3

_PICK = re.compile(
    r"(?<![\w.,:$-])#?([1-9]|[A-E]|(?<=ption )[a-e]|(?<=do )[b-e])(?![\w%:-]|[.,]\d)"
    r"|(?<=[^\x00-\x7f])([1-9A-E])(?![\d.])"
)
_INLINE_OPTION = re.compile(r"(?:^| )\(?([1-9A-E])\) ")
_OPTION = re.compile(r"(?:- )?[*(]*(?:([1-9A-Ea-e])[.)）、]|[^\W\d]{2,12} ?([1-9A-E])\b)")


def link_messages(
    parts: list[list[Statement]], messages: list[Message], trimmer: Trimmer, worth: Callable[[Statement], float]
) -> None:
    """`parts` holds each message's statements."""
    for place, own in enumerate(parts):
        if not place or not own or own[0].block or messages[place].role == messages[place - 1].role:
            continue
        first, is_user = own[0], messages[place].role == "user"
        if is_user and _link_choice(own, parts[max(0, place - OPTIONS_WITHIN) : place], messages, trimmer):
            continue
        before = [statement for statement in parts[place - 1][-4:] if not statement.block]
        # In an earlier summary, an entry's neighbour may not be the message that it answered.
        if not before or (messages[place].condensed and messages[place].number > messages[place - 1].number + 1):
            continue
        question = next((statement for statement in reversed(before) if statement.is_question), None)
        is_reply, is_bare = bool(trimmer.reply.match(first.text)), _is_bare(own)
        if question and not first.is_question and (is_reply or is_bare):
            first.needs += (question,)
            first.bonus += REPLY_VALUE * (is_user and len(first.words) <= 2 * SHORT_REPLY_WORDS)
            if is_reply and len(own) > 1 and is_bare:
                # The reason never stands without the yes or no.
                own[1].needs += (first,)
            if is_reply and is_user:
                # With the user's yes or no, the question is a fact or a decision.
                question.weight /= QUESTION
                first.bonus += DECIDING_REPLY_VALUE * (len(own) == 1 and is_bare)
                question.needs += (first,)
        elif is_user and is_reply and is_bare:
            first.needs += (before[-1],)
        # A pronoun that nothing in its own message explains.
        opening = next(
            (statement for statement in own[:3] if not trimmer.lexicon.empty.issuperset(statement.words)), first
        )
        if not opening.block and trimmer.leans_back(opening.text, opening.words):
            opening.needs += (_antecedent(question, parts[max(0, place - ANTECEDENT_WITHIN) : place], worth),)


def link_replacements(statements: list[Statement], lexicon: Lexicon) -> None:
    """An old value never stands without the last one that took its place."""
    later = LaterClaims[Statement](lexicon)
    for statement in reversed(statements):
        if statement.block:
            continue
        is_decision = bool(statement.bonus) or not lexicon.decisions.isdisjoint(statement.words)
        if replacement := later.visit(statement, statement.text, statement.words, is_decision=is_decision):
            statement.needs = (replacement, *statement.needs)
            if statement.is_pinned:
                # The old value is in the identity block whatever is selected.
                replacement.bonus = max(replacement.bonus, SURE_RULE_VALUE)


def _antecedent(
    question: Statement | None, earlier: list[list[Statement]], worth: Callable[[Statement], float]
) -> Statement:
    """The question that was asked or, if it names nothing, the latest statement that does."""
    if question and worth(question) >= NAMES_SOMETHING:
        return question
    for part in reversed(earlier):
        best = max((statement for statement in part[-4:] if not statement.block), key=worth, default=None)
        if best and worth(best) >= NAMES_SOMETHING:
            return best
    return question or earlier[-1][-1]


def _is_bare(own: list[Statement]) -> bool:
    """Whether the message opens with a sentence of only a few words."""
    is_whole_sentence = len(own) == 1 or not own[1].continues
    return is_whole_sentence and len(own[0].words) <= SHORT_REPLY_WORDS


def _link_choice(
    own: list[Statement], earlier: list[list[Statement]], messages: list[Message], trimmer: Trimmer
) -> bool:
    is_linked = False
    for statement in own[:2]:
        text = statement.text
        if statement.block or len(text) > SHORT_CHOICE_CHARS:
            continue
        picks = {(spaced or unspaced).upper() for spaced, unspaced in _PICK.findall(text)}
        picks |= {str(number) for word, number in trimmer.lexicon.ordinals.items() if word in statement.words}
        if not picks or not (len(statement.words) <= SHORT_REPLY_WORDS or trimmer.choice.search(text)):
            continue
        for part in reversed(earlier):
            if part and messages[part[0].message].role != "user" and (options := _options(part, picks)):
                statement.needs += tuple(options)
                statement.bonus += CHOICE_VALUE
                # In the identity block it would stand without the option that it picks.
                statement.is_pinned = False
                is_linked = True
                break
    return is_linked


def _options(part: list[Statement], picks: set[str]) -> list[Statement]:
    """The picked items of the message's last list, each with the sentence that explains a bare title."""
    found: dict[str, list[Statement]] = {}
    marks = set()
    for position, statement in enumerate(part):
        if not statement.block and not statement.continues and (option := _OPTION.match(statement.text)):
            marks.add(mark := (option[1] or option[2]).upper())
            if mark in picks:
                item = [statement]
                for following in part[position + 1 : position + 4]:
                    is_title = len(item) == 1 and len(statement.words) < 8 and not _OPTION.match(following.text)
                    if not (following.continues or is_title):
                        break
                    item.append(following)
                found[mark] = item
    if len(marks) > 1:
        return [statement for item in found.values() for statement in item]
    # The options may be numbered inside a sentence.
    return [
        statement
        for statement in part
        if not statement.block and picks & set(_INLINE_OPTION.findall(statement.text.upper()))
    ]
