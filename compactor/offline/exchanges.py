"""Keep a question with its answer, and a lead-in with what it announces. Alone, either only raises the matter."""

from collections import defaultdict
from itertools import groupby

from compactor.fitted import Floats
from compactor.text.lines import is_finished
from compactor.text.statement import Statement
from compactor.transcript import Transcript


def tie_to_outcomes(transcript: Transcript, weights: Floats) -> None:
    _tie_lead_ins(transcript, weights)
    _tie_questions(transcript, weights)


def _tie_lead_ins(transcript: Transcript, weights: Floats) -> None:
    """One that can be chosen for itself, such as "The cause is:", comes to need the weightiest sentence under it."""
    under: dict[Statement, list[Statement]] = defaultdict(list)
    for statement in transcript.statements:
        if statement.parent and statement.parent.is_lead_in and not statement.block:
            under[statement.parent].append(statement)
    for lead_in, announced in under.items():
        if weights[lead_in.index]:
            lead_in.need(max(announced, key=lambda statement: weights[statement.index]))


def _tie_questions(transcript: Transcript, weights: Floats) -> None:
    """Each question of the user's comes to need the weightiest statement of all that the assistant said to it."""
    if transcript.is_dialogue:
        # There, most questions only keep the talk going.
        return
    questions = []
    for is_users, turns in groupby(transcript.turns, key=lambda turn: turn.is_users):
        said = [statement for turn in turns for statement in turn.statements]
        if is_users:
            questions = list(filter(_asks, said))
        elif questions and said and (own := weights[said[0].index : said[-1].index + 1]).any():
            for question in questions:
                question.need(said[own.argmax()])


def _asks(statement: Statement) -> bool:
    """People often type a question without its mark."""
    return statement.is_question or ("<asks>" in statement.cues and not is_finished(statement.text))
