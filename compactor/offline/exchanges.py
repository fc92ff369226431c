"""Keep a question with its answer. Alone, it tells the reader little, and seems to be still open."""

from itertools import groupby

from compactor.fitted import Floats
from compactor.transcript import Transcript


def tie_questions(transcript: Transcript, weights: Floats) -> None:
    """Each question of the user's comes to need the weightiest statement of all that the assistant said to it."""
    if transcript.is_dialogue:
        # There, most questions only keep the talk going.
        return
    questions = []
    for is_users, turns in groupby(transcript.turns, key=lambda turn: turn.is_users):
        said = [statement for turn in turns for statement in turn.statements]
        if is_users:
            questions = [statement for statement in said if statement.is_question]
        elif questions and said and (own := weights[said[0].index : said[-1].index + 1]).any():
            for question in questions:
                question.need(said[own.argmax()])
