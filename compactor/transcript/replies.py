"""Tie questions to their answers, picks to their options, and "that" to what it stands for."""

import re
from functools import cache
from itertools import filterfalse

from compactor.text.languages import Lexicon, any_of
from compactor.text.lines import is_finished
from compactor.text.statement import Statement
from compactor.transcript.turn import Turn

# For each statement that says nothing alone, what it replies to.
Replies = dict[Statement, list[Statement]]

BARE_WORDS = 4
SHORT_REPLY_WORDS = 14
LONGEST_PICK = LONGEST_VERDICT = 120
# How far back a question is looked for in a message, and a list of options in the chat.
QUESTION_WITHIN, OPTIONS_WITHIN = 4, 6
MOST_QUESTIONS = 3
LONGEST_REACTION = 60
# The share of its words that a request keeps when it is typed again.
RETYPED = 0.6

_PICK = re.compile(
    r"(?<![\w.,:$-])#?([1-9]|[A-E]|(?<=ption )[a-e]|(?<=do )[b-e])(?![\w%:-]|[.,]\d)"
    r"|(?<=[^\x00-\x7f])([1-9A-E])(?![\d.])"
)
_INLINE_OPTION = re.compile(r"(?:^| )\(?([1-9A-E])\) ")
_OPTION = re.compile(r"[-# *(]*(?:([1-9A-Ea-e])[.)）、]|[^\W\d]{2,12} ?([1-9A-E])\b)")


def tie_replies(turns: list[Turn], lexicon: Lexicon, *, is_dialogue: bool) -> Replies:
    spoken = [turn for turn in turns if turn.statements and turn.kind != "rule"]
    replies: Replies = {}
    for place in range(1, len(spoken)):
        turn, before = spoken[place], spoken[place - 1]
        if not (opening := turn.opening()):
            continue
        if turn.speaker == before.speaker:
            _tie_to_own(opening, turn, before, lexicon)
            continue
        if turn.is_users and (picks := _picks(turn, spoken[max(0, place - OPTIONS_WITHIN) : place], lexicon)):
            replies |= picks
        elif turn.is_users and (options := _split_options(before)[1]) and _numbers_in(opening, lexicon):
            # "A mix of 1 and 2" may name options or not, so the reader gets them all.
            replies[opening] = [*_questions(before)[-1:], *options]
        elif leans_back(opening, lexicon, is_asked=_may_ask(before)) or (
            turn.is_users and not before.is_users and _is_lone_question(before)
        ):
            replies[opening] = _referents(spoken[max(0, place - 3) : place], opening, lexicon)
        elif (
            turn.is_users and len(turn.message.text) <= LONGEST_REACTION and (turn.statements[1:] or _questions(before))
        ):
            # "I love it. Always do that.", or a few words after a question.
            opening.need(*_referents([before], opening, lexicon))
        _tie_answer(_questions(before), turn if turn.is_users else _last_of_run(spoken, place), lexicon, is_dialogue)
    for reply, referents in replies.items():
        reply.need(*referents)
    return replies


def is_pick(reply: Statement, referent: Statement, lexicon: Lexicon) -> bool:
    """Whether the reply chooses it from among others, or answers it by its number."""
    is_option = referent.mark or _OPTION.match(referent.text) or _INLINE_OPTION.search(referent.text.upper())
    return bool(is_option and (_OPTION.match(reply.mark) or _numbers_in(reply, lexicon)))


def _tie_to_own(opening: Statement, turn: Turn, before: Turn, lexicon: Lexicon) -> None:
    """Two messages in a row of one speaker's."""
    if lexicon.pronoun.opens(opening.text, opening.words):
        # An agent's "They are unused." goes on from its last step.
        opening.need(before.statements[-1])
    for statement in before.statements if turn.is_users and _retypes(turn, before) else ():
        statement.need(opening)


def _retypes(turn: Turn, before: Turn) -> bool:
    """Whether the user stopped the assistant, and sent the request again in other words."""
    old, new = ({word for statement in own.statements for word in statement.words} for own in (before, turn))
    return turn.message.number == before.message.number + 1 and len(old & new) >= RETYPED * len(old)


def _questions(turn: Turn) -> list[Statement]:
    """Those that wait for an answer: any that the user typed, or those that end the assistant's message."""
    recent = turn.statements if turn.is_users else _split_options(turn)[0][-QUESTION_WITHIN:]
    return [s for s in recent if s.is_question and s.provenance != "pasted" and not s.is_filler][-MOST_QUESTIONS:]


def _may_ask(turn: Turn) -> bool:
    """People often type a question without its mark."""
    return bool(_questions(turn)) or (turn.is_users and not is_finished(turn.statements[-1].text))


def _is_lone_question(turn: Turn) -> bool:
    return bool(_questions(turn)) and _split_options(turn)[0][-1].paragraph <= 1


def _split_options(turn: Turn) -> tuple[list[Statement], list[Statement]]:
    """A message up to the numbered options that end it under a question, and those. Most have none."""
    own, last = turn.statements, turn.statements[-1]
    above = last.parent
    if above and _OPTION.match(last.mark) and any(s.is_question and s.paragraph == above.paragraph for s in own):
        end = above.index - own[0].index + 1
        return own[:end], [statement for statement in own[end:] if statement.parent is above]
    return own, []


def _last_of_run(spoken: list[Turn], place: int) -> Turn:
    """An agent answers after its steps."""
    while place + 1 < len(spoken) and spoken[place + 1].speaker == spoken[place].speaker:
        place += 1
    return spoken[place]


def _tie_answer(questions: list[Statement], turn: Turn, lexicon: Lexicon, is_dialogue: bool) -> None:
    if not questions or not (answer := turn.opening()):
        return
    # "It shouldn't." says little without the sentence after it.
    rest = turn.statements[answer.index - turn.statements[0].index + 1 :]
    is_bare = not (is_dialogue or turn.is_users) and _subject_words(answer, lexicon) <= 1
    reason = [statement for statement in rest[:1] if is_bare and statement.paragraph == answer.paragraph]
    # Without any other answer, the jump in the numbers shows that it is cut.
    for question in questions if _is_verdict(answer, turn, lexicon) else ():
        question.need(answer, *reason)
    # An answer that repeats what was asked is clear without it, and so is a full sentence in a dialogue.
    own = lexicon.stems(lexicon.telling(answer.text, answer.words))
    if own.isdisjoint(lexicon.stems(questions[-1].words)) and not (
        (is_dialogue or turn.is_users) and len(own) > BARE_WORDS
    ):
        answer.need(questions[-1])


def _is_verdict(answer: Statement, turn: Turn, lexicon: Lexicon) -> bool:
    """A yes, a no or a few words, as against the start of an explanation."""
    text, found = answer.text, answer.words
    is_yes_or_no = lexicon.reply.opens(text, found) or lexicon.negations.found_in(text, found)
    is_brief = len(turn.statements) < 3 or _subject_words(answer, lexicon) <= 2
    return len(text) <= LONGEST_VERDICT and (is_yes_or_no or is_brief)


def leans_back(statement: Statement, lexicon: Lexicon, *, is_asked: bool = False) -> bool:
    text, found = statement.text, statement.words
    if statement.block:
        return False
    subject = _subject_words(statement, lexicon)
    if not subject or lexicon.pronoun.opens(text, found):
        return True
    if not statement.is_question and lexicon.reply.opens(text, found):
        return is_asked or subject <= 1
    is_short = len(found) <= SHORT_REPLY_WORDS and subject <= BARE_WORDS
    return is_short and lexicon.refers_back.found_in(text, found)


def _subject_words(statement: Statement, lexicon: Lexicon) -> int:
    return len(list(filterfalse(lexicon.no_subject.__contains__, lexicon.telling(statement.text, statement.words))))


def _referents(earlier: list[Turn], reply: Statement, lexicon: Lexicon) -> list[Statement]:
    """The question that was asked, or else the last thing said. "And the other one?" follows the last question."""
    if reply.is_question and len(earlier) > 1 and (asked := _questions(earlier[-2])):
        return asked[-1:]
    said = [statement for statement in earlier[-1].statements[-QUESTION_WITHIN:] if not statement.is_filler]
    found = _questions(earlier[-1])[-1:] or said[-1:]
    if found and found[0] in said[1:]:
        previous = said[said.index(found[0]) - 1]
        # "Shall I go ahead?", or "Or shall I wait?"
        if previous.is_question or leans_back(found[0], lexicon):
            return [previous, *found]
    return found


@cache
def _choosing(lexicon: Lexicon) -> tuple[re.Pattern[str], dict[str, str]]:
    ordinals = {word: str(place % 5 + 1) for place, word in enumerate(lexicon.phrases("ordinals"))}
    return re.compile(rf"(?<![a-z]){any_of(lexicon.phrases('choices'))}", re.IGNORECASE), ordinals


def _numbers_in(statement: Statement, lexicon: Lexicon) -> set[str]:
    """Those that could name an option, in figures, letters or words."""
    ordinals = _choosing(lexicon)[1]
    found = {(spaced or unspaced).upper() for spaced, unspaced in _PICK.findall(statement.text)}
    return found | {ordinals[word] for word in ordinals.keys() & statement.words}


def _picks(turn: Turn, earlier: list[Turn], lexicon: Lexicon) -> Replies:
    """Each sentence that picks from a list by number, or answers its item of that number, with the items."""
    choice = _choosing(lexicon)[0]
    found: Replies = {}
    for place, statement in enumerate(turn.statements[:12]):
        if numbered := _OPTION.match(statement.mark):
            picks, lists = {numbered[1].upper()}, earlier[-1:]
        elif place < 2 and not statement.block and len(statement.text) <= LONGEST_PICK:
            picks = _numbers_in(statement, lexicon)
            lists = earlier if picks and (len(statement.words) < BARE_WORDS or choice.search(statement.text)) else []
        else:
            continue
        options = (_options(other.statements, picks) for other in reversed(lists) if not other.is_users)
        if picked := next(filter(None, options), None):
            # A question that was asked since that list may be what the number answers.
            asked = [s for s in _questions(earlier[-1])[-1:] if s.turn > picked[0].turn and not earlier[-1].is_users]
            found[statement] = picked + asked
    return found


def _options(statements: list[Statement], picks: set[str]) -> list[Statement]:
    """The picked items of the message's last list, each with the sentence that explains a bare title."""
    items: dict[str, list[Statement]] = {}
    for statement, after in zip(statements, [*statements[1:], None], strict=True):
        if not statement.block and (option := _OPTION.match(statement.mark + statement.text[:30])):
            is_title = after and after.parent is statement and len(statement.words) < 8
            items[(option[1] or option[2]).upper()] = [statement, after] if after and is_title else [statement]
    if len(items) > 1:
        return [statement for pick in sorted(picks) for statement in items.get(pick, ())]
    return [s for s in statements if not s.block and picks & set(_INLINE_OPTION.findall(s.text.upper()))]
