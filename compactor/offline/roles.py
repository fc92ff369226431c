"""The statements that matter for their role in the chat, whatever their words."""

import heapq
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from compactor.rules.detection import PINNED_FROM, answers_to_asking
from compactor.summary.engine import Brief
from compactor.text.statement import Statement
from compactor.transcript import Transcript, Turn
from compactor.transcript.replies import is_pick
from compactor.transcript.turn import is_work

# The least that a statement is worth, from 0 to 1.
SURE, OPEN_WORK, FINDING = 1.0, 0.6, 0.5
# What a possible rule or retraction loses for each point of log-odds that it falls short of a sure one.
RULE_DOUBT, RETRACTION_DOUBT = 0.11, 0.33
# The log-odds of a sure one. In an agent's work, most changes of mind are about the step in hand.
USER_RETRACTS, ASSISTANT_RETRACTS, RETRACTS_IN_WORK = 0.0, 0.7, 3.0
# In a long chat many sentences sound like one by chance, so only the likeliest count.
FEW_RETRACTIONS, RETRACTIONS_SHARE = 6, 0.01
GOAL_STATEMENTS = 2


def obligatory(brief: Brief) -> list[Statement]:
    """Taken before all else: what governs the text that the reader gets anyway, and the rules that are not pinned."""
    pinning = brief.pinning
    return [s for s in (*_governors_of_what_is_shown(brief), *pinning.unpinned) if s not in pinning.pinned]


def least_worths(brief: Brief) -> Iterator[tuple[Statement, float]]:
    transcript = brief.transcript
    for statement in (*bearings(brief), *_picks(transcript)):
        yield statement, SURE
    for statement in open_work(transcript):
        yield statement, OPEN_WORK
    for statement, odds in brief.pinning.possible.items():
        yield statement, SURE - RULE_DOUBT * (PINNED_FROM - odds)
    yield from _retractions(transcript)
    for statement in transcript.statements:
        if transcript.lexicon.findings.found_in(statement.text, statement.words) and not statement.block:
            yield statement, FINDING


def bearings(brief: Brief) -> Iterator[Statement]:
    """What the chat is for and where it stands. A dialogue opens and closes with greetings instead."""
    if brief.transcript.is_dialogue:
        return
    spoken = [turn for turn in brief.transcript.turns if turn.kind in ("new", "entry") and turn.opening()]
    for turn in spoken[:1]:
        yield from islice(_content(turn), GOAL_STATEMENTS)
    for turn in spoken[-1:] if brief.state_from else ():
        yield from islice(_content(turn), 1)


def _governors_of_what_is_shown(brief: Brief) -> Iterator[Statement]:
    """The identity block and the last turns."""
    transcript = brief.transcript
    for statement in sorted(brief.pinning.pinned, key=lambda statement: statement.index):
        if transcript.turns[statement.turn].is_users:
            yield from (*statement.needs, *statement.passage)
    for turn in transcript.turns:
        for statement in turn.statements if turn.kind == "following" else ():
            yield from (need for need in statement.needs if need.turn < statement.turn)


def _picks(transcript: Transcript) -> Iterator[Statement]:
    """A "let's do 2", or a word in answer to an agent that stopped to ask, decides all that follows."""
    asked = answers_to_asking(transcript.turns)
    for reply, referents in transcript.replies.items():
        turn = transcript.turns[reply.turn]
        if referents and turn.is_users and (turn in asked or is_pick(reply, referents[0], transcript.lexicon)):
            yield reply


def _retractions(transcript: Transcript) -> Iterator[tuple[Statement, float]]:
    """No words may show what one takes back, so it is kept whatever else is."""
    is_in_work = is_work(transcript.turns)
    most = FEW_RETRACTIONS + int(len(transcript.statements) * RETRACTIONS_SHARE)
    for statement in heapq.nlargest(most, transcript.statements, key=attrgetter("wording.undo")):
        is_users = transcript.turns[statement.turn].is_users
        sure = RETRACTS_IN_WORK if is_in_work else USER_RETRACTS if is_users else ASSISTANT_RETRACTS
        yield statement, SURE - RETRACTION_DOUBT * max(0, sure - statement.wording.undo)


def open_work(transcript: Transcript) -> Iterator[Statement]:
    """What an app's own summary lists as still to do."""
    for turn in transcript.turns:
        if turn.message.role == "summary" and turn.is_summarised:
            yield from (statement for statement in _content(turn) if _is_open_work(statement, transcript))


def _content(turn: Turn) -> Iterator[Statement]:
    return (statement for statement in turn.statements if not (statement.is_filler or statement.is_lead_in))


def _is_open_work(statement: Statement, transcript: Transcript) -> bool:
    heading = statement.parent
    return bool(heading and heading.is_lead_in and transcript.lexicon.pending.found_in(heading.text, heading.words))
