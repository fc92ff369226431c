"""The statements that are taken before all else, whatever their worth."""

from collections.abc import Iterator
from itertools import islice

from compactor.offline.selection import Quota
from compactor.summary.engine import Brief
from compactor.text.statement import Statement
from compactor.transcript import Transcript, Turn
from compactor.transcript.turn import is_work

# Of the entries' room.
BEARINGS_SHARE, OPEN_WORK_SHARE, PICKS_SHARE, RETRACTIONS_SHARE, POSSIBLE_RULES_SHARE = 0.15, 0.05, 0.25, 0.12, 0.08
# In log-odds. In an agent's work, most changes of mind are about the step in hand.
RETRACTS, RETRACTS_IN_WORK = -2.0, 0.5
GOAL_STATEMENTS = 2


def essentials(brief: Brief, is_repeat: list[bool]) -> list[Quota]:
    """`is_repeat` tells for each statement whether a later one says it again."""
    pinning = brief.pinning
    shared = [
        (BEARINGS_SHARE, _bearings(brief)),
        (OPEN_WORK_SHARE, _open_work(brief.transcript)),
        (PICKS_SHARE, _picks(brief.transcript)),
        (RETRACTIONS_SHARE, _retractions(brief.transcript)),
        (POSSIBLE_RULES_SHARE, pinning.possible),
    ]
    certain = [s for s in (*_governors_of_what_is_shown(brief), *pinning.unpinned) if s not in pinning.pinned]
    return [Quota(certain)] + [
        Quota(
            [s for s in ranked if not (is_repeat[s.index] or s.is_reworded or s in pinning.pinned)],
            brief.tokens * share,
        )
        for share, ranked in shared
    ]


def _governors_of_what_is_shown(brief: Brief) -> Iterator[Statement]:
    """The reader gets the identity block and the last turns anyway."""
    transcript = brief.transcript
    for statement in sorted(brief.pinning.pinned, key=lambda statement: statement.index):
        if transcript.turns[statement.turn].is_users:
            yield from (*statement.needs, *statement.passage)
    for turn in transcript.turns:
        for statement in turn.statements if turn.kind == "following" else ():
            yield from transcript.replies.get(statement, ())


def _retractions(transcript: Transcript) -> list[Statement]:
    """No words may show what one takes back, so it is kept whatever else is."""
    least = RETRACTS_IN_WORK if is_work(transcript.turns) else RETRACTS
    found = [statement for statement in transcript.statements if statement.wording.undo > least]
    return sorted(found, key=lambda statement: -statement.wording.undo)


def _picks(transcript: Transcript) -> list[Statement]:
    """A "let's do 2" has no word of note, and decides all that follows."""
    replies = reversed(transcript.replies.items())
    return [reply for reply, options in replies if options and (options[0].mark or any(map(str.isdigit, reply.words)))]


def _bearings(brief: Brief) -> Iterator[Statement]:
    """What the chat is for and where it stands."""
    spoken = [turn for turn in brief.transcript.turns if turn.kind in ("new", "entry") and turn.opening()]
    for turn in spoken[:1]:
        yield from islice(_content(turn), GOAL_STATEMENTS)
    for turn in spoken[-1:] if brief.state_from else ():
        yield from islice(_content(turn), 1)


def _open_work(transcript: Transcript) -> Iterator[Statement]:
    """What an app's own summary lists as still to do."""
    for turn in reversed(transcript.turns):
        if turn.message.role == "summary" and turn.is_summarised:
            yield from (statement for statement in _content(turn) if _is_open_work(statement, transcript))


def _content(turn: Turn) -> Iterator[Statement]:
    return (statement for statement in turn.statements if not (statement.is_filler or statement.is_lead_in))


def _is_open_work(statement: Statement, transcript: Transcript) -> bool:
    heading = statement.parent
    return bool(heading and heading.is_lead_in and transcript.lexicon.pending.found_in(heading.text, heading.words))
