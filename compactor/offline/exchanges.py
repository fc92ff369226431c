"""Keep a question, a lead-in or open work with its outcome. Alone, each only raises the matter."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, repeat

from compactor.fitted import Floats
from compactor.offline.roles import open_work
from compactor.text.lines import is_finished
from compactor.text.statement import Statement
from compactor.transcript import Transcript, Turn


def outcomes(transcript: Transcript, weights: Floats) -> Iterator[tuple[Statement, Statement]]:
    """Each such statement, with the one that it should need."""
    return chain(_lead_ins(transcript, weights), _questions(transcript, weights), _open_work(transcript))


def _lead_ins(transcript: Transcript, weights: Floats) -> Iterator[tuple[Statement, Statement]]:
    """Each that can be chosen for itself, such as "The cause is:", with the weightiest sentence under it."""
    under: dict[Statement, list[Statement]] = defaultdict(list)
    for statement in transcript.statements:
        if statement.parent and statement.parent.is_lead_in and not statement.block:
            under[statement.parent].append(statement)
    for lead_in, announced in under.items():
        if weights[lead_in.index]:
            yield lead_in, max(announced, key=lambda statement: weights[statement.index])


def _questions(transcript: Transcript, weights: Floats) -> Iterator[tuple[Statement, Statement]]:
    """Each of the user's, with the weightiest statement of all that the assistant said to it."""
    if transcript.is_dialogue:
        # There, most questions only keep the talk going.
        return
    questions = []
    for is_users, turns in groupby(transcript.turns, key=lambda turn: turn.is_users):
        said = [statement for turn in turns for statement in turn.statements]
        if is_users:
            questions = list(filter(_asks, said))
        elif questions and said and (own := weights[said[0].index : said[-1].index + 1]).any():
            yield from zip(questions, repeat(said[own.argmax()]))


def _open_work(transcript: Transcript) -> Iterator[tuple[Statement, Statement]]:
    """What an app's summary lists as still to do, with the opening of the answer that the assistant then came to."""
    for place, own in groupby(open_work(transcript), key=lambda statement: statement.turn):
        later = (turn for turn in transcript.turns[place + 1 :] if not (turn.is_users or turn.message.calls))
        if answer := next(filter(None, map(Turn.opening, later)), None):
            yield from zip(own, repeat(answer))


def _asks(statement: Statement) -> bool:
    """People often type a question without its mark."""
    return statement.is_question or ("<asks>" in statement.cues and not is_finished(statement.text))
