"""Tie the statements of one message to those beside them that limit, frame or explain them."""

from itertools import groupby, pairwise

from compactor.text.languages import Lexicon
from compactor.text.statement import UNSCORED, Statement
from compactor.transcript.turn import Turn

# In characters. The cheap and sure way to keep a short text's meaning is to keep it whole.
WHOLE_USER_MESSAGE, WHOLE_USER_PARAGRAPH, WHOLE_MESSAGE = 600, 400, 240
SHORT_SENTENCE = 45
LONGEST_GOVERNOR_WORDS = 18
# In log-odds, and low: a needless tie costs only tokens.
LIMITS_FROM, FRAMES_FROM, MATTERS_FROM = -1.0, -1.0, -1.5
SURELY_GOVERNS = -0.7
FRAMED_NEIGHBOURS = 8


def may_govern(statement: Statement, lexicon: Lexicon, *, is_opening: bool) -> bool:
    """A quick test, which spares most of an assistant's sentences a closer look."""
    is_short = len(statement.words) <= LONGEST_GOVERNOR_WORDS or not statement.text.isascii()
    return is_opening or (is_short and lexicon.governors.found_in(statement.text, statement.words))


def is_frame(statement: Statement) -> bool:
    wording = statement.wording
    return wording.frame > FRAMES_FROM and wording.frame > max(wording.rule, wording.undo)


def tie_passages(turn: Turn, lexicon: Lexicon, *, is_dialogue: bool) -> None:
    """Make one passage of a short message, or of each short paragraph of the user's."""
    said = [statement for statement in turn.statements if not statement.is_filler]
    if len(said) < 2:
        return
    if _length(said) <= (WHOLE_USER_MESSAGE if turn.is_users else WHOLE_MESSAGE):
        passages = [tuple(said)]
    elif turn.is_users:
        paragraphs = (tuple(group) for _, group in groupby(said, key=lambda statement: statement.paragraph))
        passages = [p for p in paragraphs if not p[0].block and _length(p) <= WHOLE_USER_PARAGRAPH]
    else:
        return
    for passage in passages:
        for statement in passage:
            statement.passage = passage
        if is_dialogue:
            _loosen(passage, lexicon)


def _loosen(passage: tuple[Statement, ...], lexicon: Lexicon) -> None:
    """In a dialogue whole messages are not cheap, so a statement may go without what comes before it.

    What comes after it stays: that may take it back in any words.
    """
    governors = {statement for statement in passage if _may_govern_others(statement, lexicon)}
    for place, statement in enumerate(passage):
        # An order is obeyed, so it also keeps the sentence before it.
        start = 0 if statement.mark else place - (statement.wording.rule > MATTERS_FROM)
        statement.passage = tuple(
            other
            for at, other in enumerate(passage)
            if other in governors or (at >= start and at != place and not other.is_question)
        )


def tie_neighbours(statements: list[Statement], lexicon: Lexicon) -> None:
    said = [statement for statement in statements if not statement.is_filler]
    for place, (before, after) in enumerate(pairwise(said)):
        if after.block or after.mark or after.continues:
            continue
        is_near = before.paragraph == after.paragraph
        is_limit = _limits(after, lexicon)
        limited = [before] if is_near or not is_limit else _list_ending_with(said, place)
        if is_limit or _leans_on(before, after, lexicon):
            after.need(limited[-1])
        if is_limit and not after.is_lead_in:
            for statement in limited:
                statement.need(after)
        elif is_near and not (after.passage or after.is_question or after.is_lead_in) and _is_fragment(after, lexicon):
            before.need(after)
        if is_near and before.wording.undo > SURELY_GOVERNS and not (after.is_question or after.is_lead_in):
            # What is right usually follows "I was wrong".
            before.need(after)
        if before.wording.limit > max(LIMITS_FROM, before.wording.rule) and not (before.needs or after.is_question):
            after.need(before)
    for place, statement in enumerate(said):
        if is_frame(statement):
            for framed in _framed_by(said, place):
                framed.need(statement)


def _length(statements: list[Statement] | tuple[Statement, ...]) -> int:
    return statements[-1].end - statements[0].start


def _may_govern_others(statement: Statement, lexicon: Lexicon) -> bool:
    is_short_qualifier = len(statement.text) < 2 * SHORT_SENTENCE and lexicon.qualifiers.found_in(
        statement.text, statement.words
    )
    return not statement.is_question and (max(statement.wording[1:]) > SURELY_GOVERNS or is_short_qualifier)


def _limits(statement: Statement, lexicon: Lexicon) -> bool:
    wording = statement.wording
    if statement.is_question:
        return False
    is_limit = wording is not UNSCORED and max(wording.limit, wording.undo) > max(LIMITS_FROM, wording.rule - 1)
    return is_limit or lexicon.contrast.opens(statement.text, statement.words)


def _leans_on(before: Statement, after: Statement, lexicon: Lexicon) -> bool:
    """As do "It failed.", "I'd rather you didn't" and a "No" to the speaker's own question."""
    text, found = after.text, after.words
    is_cut_short = bool(found) and found[-1] in lexicon.negations.spaced
    return (
        is_cut_short or lexicon.pronoun.opens(text, found) or (before.is_question and lexicon.reply.opens(text, found))
    )


def _is_fragment(statement: Statement, lexicon: Lexicon) -> bool:
    """So short that it is likelier to qualify the sentence before it than to stand alone."""
    if len(statement.text) > SHORT_SENTENCE or statement.wording.rule > 0:
        return False
    return lexicon.qualifiers.found_in(statement.text, statement.words) or lexicon.common.isdisjoint(statement.words)


def _list_ending_with(said: list[Statement], place: int) -> list[Statement]:
    """A remark under a list, a table or a block is about all of it, and so about what all of it stands under."""
    last = said[place]
    if not (last.block or last.mark or (last.parent and last.parent.mark)):
        return [last]
    root = last
    while root.parent and (root.block or root.mark.strip("# ") or root.parent.mark.strip("# ")):
        root = root.parent
    return (
        [root]
        if root is not last and not root.mark.strip("# ")
        else said[max(0, place - FRAMED_NEIGHBOURS) : place + 1]
    )


def _framed_by(said: list[Statement], place: int) -> list[Statement]:
    """The rest of its paragraph or, if it stands alone, what is on either side. A lead-in frames only its list."""
    frame = said[place]
    near = said[max(0, place - FRAMED_NEIGHBOURS) : place + FRAMED_NEIGHBOURS + 1]
    own = [statement for statement in near if statement.paragraph == frame.paragraph]
    return [] if frame.is_lead_in else own if len(own) > 1 or frame.mark else near
