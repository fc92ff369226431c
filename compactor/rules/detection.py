"""How sure it is that a sentence of the user's is a standing rule. `training/fit_rules.py` weighs the signals."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from compactor.fitted import read_table
from compactor.text.details import exact_details
from compactor.text.statement import Statement
from compactor.transcript import Transcript, Turn

# In log-odds. A sentence that falls a little short is not pinned, but is kept in its place before all else.
PINNED_FROM, NEARLY_PINNED, FAVOURED_FROM = 0.0, -0.1, -3.5
NO_CHANCE = -5.0
# Beside a sentence that may show the orders to be someone else's, nothing is pinned.
MAY_FRAME = -1.5
PLAINLY_A_RULE = 4.0
BINDING = frozenset(
    {"<always_do>", "<scope>", "<personal>", "<forbid>", "<must>", "<prefer>", "<stay>", "<lasting_verb>"}
)
TASK = frozenset({"<task_verb>", "<request>"})
# In characters.
USUAL_LENGTH, USUAL_SENTENCE, LONGEST_QUESTION = 200, 100, 700


class Said(NamedTuple):
    """A sentence in its place."""

    statement: Statement
    turn: Turn
    # What it replies to.
    referents: list[Statement]
    # If it answers one of the questions that an agent stopped to ask: how many those were.
    asked: int
    # How many other messages of the user's have the same sentence.
    repeats: int


SIGNALS: dict[str, Callable[[Said], float]] = {
    "always": lambda said: 1,
    "wording": lambda said: 0 if said.asked else _wording(said.statement),
    "settles a question": lambda said: bool(said.asked),
    "one of many questions": lambda said: math.log(max(1, said.asked)),
    "answer's wording": lambda said: _wording(said.statement) if said.asked else 0,
    "lasting or forbidding": lambda said: (
        not said.asked and _wording(said.statement) > 0 and not BINDING.isdisjoint(said.statement.cues)
    ),
    "beside a task": lambda said: not said.asked and _is_beside_a_task(said.statement),
    "may be pasted": lambda said: said.statement.provenance == "doubtful",
    "message length": lambda said: math.log(max(1, len(said.turn.message.text) / USUAL_LENGTH)),
    "sentence length": lambda said: math.log(max(1, len(said.statement.text) / USUAL_SENTENCE)),
    "repeated": lambda said: bool(said.repeats) and len(said.turn.statements) > 2,
    "names code": lambda said: math.log1p(sum(d.kind != "number" for d in exact_details(said.statement.text))),
    "asks": lambda said: said.statement.is_question,
}


def _is_beside_a_task(statement: Statement) -> bool:
    """In "Write the card. Don't mention his age.", the ban is part of the task."""
    return any(other.wording.rule < 0 and not TASK.isdisjoint(other.cues) for other in statement.passage)


def _wording(statement: Statement) -> float:
    """An order that opens with "Never" or stands under "Rules:" is a rule, however strange its other words are."""
    is_order = "<always_do>" in statement.cues and statement.wording.rule > 0 and not statement.is_question
    is_plain = is_order or statement.provenance == "listed"
    return max(PLAINLY_A_RULE if is_plain else NO_CHANCE, statement.wording.rule)


def sentences_of_user(transcript: Transcript) -> Iterator[Said]:
    """Those that could be rules: typed, and not from our own identity block."""
    turns = [turn for turn in transcript.turns if turn.is_users and turn.kind != "rule"]
    asked = answers_to_asking(transcript.turns)
    times = Counter(text for turn in turns for text in {statement.text for statement in turn.statements})
    for turn in turns:
        for statement in turn.statements:
            is_own = statement.provenance != "pasted" and not statement.block
            if is_own and not (statement.is_filler or statement.is_lead_in):
                referents = transcript.replies.get(statement, [])
                yield Said(statement, turn, referents, asked.get(turn, 0) * bool(referents), times[statement.text] - 1)


def answers_to_asking(turns: list[Turn]) -> dict[Turn, int]:
    """A call of a question tool is followed by its questions and their answers, in turn."""
    found: dict[Turn, int] = {}
    for place, turn in enumerate(turns):
        if any(call.kind == "ask" for call in turn.message.calls):
            answers = []
            while place + 2 < len(turns) and not turns[place + 1].is_users and turns[place + 2].is_users:
                if turns[place + 1].message.calls or len(turns[place + 1].message.text) > LONGEST_QUESTION:
                    break
                answers.append(turns[place := place + 2])
            found |= dict.fromkeys(answers, len(answers))
    return found


def rule_odds(transcript: Transcript) -> dict[Statement, float]:
    """In log-odds, for each sentence that may be a rule."""
    rows, weights = read_table("rules")
    weighted = [(signal, float(weights[rows[name], 0])) for name, signal in SIGNALS.items()]
    likely = (
        said
        for said in sentences_of_user(transcript)
        if said.statement.wording.rule > NO_CHANCE / 2 or said.asked or said.statement.provenance == "listed"
    )
    odds = {said.statement: sum(weight * signal(said) for signal, weight in weighted) for said in likely}
    return {
        statement: min(value, NEARLY_PINNED) if _is_framed(statement) else value
        for statement, value in odds.items()
        if value >= FAVOURED_FROM
    }


def _is_framed(statement: Statement) -> bool:
    parents = []
    parent = statement.parent
    while parent:
        parents.append(parent)
        parent = parent.parent
    near = (statement, *statement.needs, *statement.passage, *parents)
    return any(
        other.turn == statement.turn and other.wording.frame > max(MAY_FRAME, other.wording.rule) for other in near
    )
