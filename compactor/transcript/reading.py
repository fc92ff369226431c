"""Read a chat's messages into one transcript."""

from dataclasses import dataclass

from compactor.text.languages import Lexicon, lexicon_for
from compactor.text.statement import Statement
from compactor.text.walker import LONGEST_STATEMENT, split_statements
from compactor.text.wording import score_wording
from compactor.transcript.filler import is_filler
from compactor.transcript.neighbours import may_govern, tie_neighbours, tie_passages
from compactor.transcript.pasting import mark_provenance
from compactor.transcript.replies import Replies, tie_replies
from compactor.transcript.revisions import Revisions, tie_revisions
from compactor.transcript.series import tie_series
from compactor.transcript.turn import Turn, is_work

# In a dialogue, the user's usual message is at least this long beside the assistant's.
DIALOGUE_FROM = 0.25


@dataclass
class Transcript:
    turns: list[Turn]
    statements: list[Statement]
    lexicon: Lexicon
    is_dialogue: bool
    replies: Replies
    revisions: Revisions

    def renumber(self) -> None:
        """After statements were added to its turns or taken from them."""
        self.statements = _numbered(self.turns)


def read_transcript(turns: list[Turn], room: int = LONGEST_STATEMENT) -> Transcript:
    """Fills in the turns' statements. An endless sentence comes in parts that can fill `room` tokens."""
    longest = min(LONGEST_STATEMENT, max(LONGEST_STATEMENT // 2, room))
    lexicon = lexicon_for([turn.message.text for turn in turns if turn.message.text])
    is_asked = False
    for turn in turns:
        turn.statements = split_statements(turn.message.text, longest)
        for statement in turn.statements:
            statement.is_filler = is_filler(statement, lexicon, may_answer=is_asked or len(turn.statements) < 2)
        is_asked = any(s.is_question for s in turn.statements) if turn.statements else is_asked
        if turn.is_users:
            mark_provenance(turn.statements, turn.message.text, lexicon)
    statements = _numbered(turns)
    typed = {s for turn in turns if turn.is_users for s in turn.statements if s.provenance != "doubtful"}
    score_wording([_worded(turn, lexicon) for turn in turns], typed, lexicon.main_language)
    is_dialogue = _is_dialogue(turns)
    for turn in turns:
        tie_passages(turn, lexicon, is_dialogue=is_dialogue)
        tie_neighbours(turn.statements, lexicon)
        tie_series(turn.statements, lexicon)
    replies = tie_replies(turns, lexicon, is_dialogue=is_dialogue)
    return Transcript(turns, statements, lexicon, is_dialogue, replies, tie_revisions(turns, lexicon))


def _is_dialogue(turns: list[Turn]) -> bool:
    """Whether the two sides talk as equals, rather than the user directing work."""
    typed, answered = (
        [len(t.message.text) for t in turns if t.is_users == is_users and t.statements] for is_users in (True, False)
    )
    return bool(typed and answered) and not is_work(turns) and _median(typed) >= DIALOGUE_FROM * _median(answered)


def _median(values: list[int]) -> float:
    """Importing `statistics`, or NumPy's median, would take longer than most chats' splitting."""
    ordered, middle = sorted(values), len(values) // 2
    return (ordered[middle] + ordered[~middle]) / 2


def _numbered(turns: list[Turn]) -> list[Statement]:
    statements: list[Statement] = []
    for place, turn in enumerate(turns):
        for index, statement in enumerate(turn.statements, len(statements)):
            statement.index, statement.turn = index, place
        statements += turn.statements
    return statements


def _worded(turn: Turn, lexicon: Lexicon) -> list[Statement]:
    """The sentences whose wording matters: all that the user typed, and those of others that may govern one."""
    prose = [s for s in turn.statements if not (s.block or s.is_filler or s.provenance == "pasted")]
    if turn.is_users:
        return prose
    return [s for s in prose if may_govern(s, lexicon, is_opening=s is prose[0] and not turn.message.calls)]
