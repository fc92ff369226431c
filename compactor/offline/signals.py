"""What is known about each statement, as one table of named signals. `training/fit_worth.py` weighs them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from compactor.fitted import Floats
from compactor.offline.columns import Columns
from compactor.offline.echoes import Echoes
from compactor.offline.vocabulary import ANY_NUMBER
from compactor.transcript.turn import is_work

log = np.log1p


def _commands_before(c: Columns) -> Floats:
    """How many turns of its exchange ran one."""
    ran = np.cumsum([0, *(any(call.kind == "run" for call in turn.message.calls) for turn in c.transcript.turns)])
    return np.asarray(ran[c.turn] - ran[np.searchsorted(c.turns_exchange, c.exchange)])


SIGNALS: dict[str, Callable[[Columns, Echoes], Any]] = {
    # The chat.
    "agent's work": lambda c, e: np.full(c.size, is_work(c.transcript.turns)),
    "user's share": lambda c, e: np.full(c.size, c.length @ c.is_users / c.length.sum()),
    # Who says it, and when.
    "user": lambda c, e: c.is_users,
    "step between calls": lambda c, e: c.is_step,
    "place in chat": lambda c, e: c.index / c.size,
    "exchanges after": lambda c, e: log(c.exchange[-1] - c.exchange).clip(0, 3),
    "turns before": lambda c, e: log(c.turn - c.turn[c.own_exchange.start]).clip(0, 4),
    "turns after": lambda c, e: log(c.turn[c.own_exchange.end - 1] - c.turn).clip(0, 4),
    "commands before": lambda c, e: log(_commands_before(c)).clip(0, 3),
    "answer's length": lambda c, e: log(c.total(c.exchange, c.is_answer * c.length)).clip(0, 9),
    "place in message": lambda c, e: log(c.index - c.own_turn.start).clip(0, 5),
    "places after": lambda c, e: log(c.own_turn.end - 1 - c.index).clip(0, 5),
    # Its form.
    "length": lambda c, e: log(c.length),
    "code or log": lambda c, e: c.in_block("code", "log"),
    "emphasis": lambda c, e: c.each("has_emphasis"),
    "question": lambda c, e: c.each("is_question"),
    "lead-in": lambda c, e: c.each("is_lead_in"),
    "later clause": lambda c, e: c.each("continues"),
    "list's length": lambda c, e: log(c.total(c.parent + 1, c.parent >= 0)).clip(0, 4),
    "inline code": lambda c, e: np.array(["`" in text for text in c.texts]),
    "reply": lambda c, e: c.marking(c.transcript.replies),
    # Its words.
    "rule wording": lambda c, e: c.each("wording.rule").clip(-4, 3) * c.is_users,
    "rarity": lambda c, e: c.word_sum(c.vocabulary.values[c.words]) / (c.word_sum(None) + 1),
    "new words": lambda c, e: log(c.word_sum(c.vocabulary.values[c.words] * e.is_first)).clip(0, 4),
    "numbers": lambda c, e: log(c.word_sum(c.vocabulary.tokens[c.words] == ANY_NUMBER)),
    "names": lambda c, e: log(c.word_sum(c.vocabulary.is_name[c.words])),
    # Where else they are said.
    "words first said here": lambda c, e: e.share(e.is_first),
    "words last said here": lambda c, e: e.share(e.is_in_last_turn),
    "words of the answer": lambda c, e: e.among(c.is_answer),
    "words of the next reply": lambda c, e: e.among(~c.is_users, exchanges_on=1),
    "words of the last reply": lambda c, e: e.among(~c.is_users, exchanges_on=-1),
    "said before": lambda c, e: e.said_before,
    "message said before": lambda c, e: c.mean(c.turn, e.said_before),
    "message said again": lambda c, e: c.mean(c.turn, e.said_later),
}


def signal_matrix(columns: Columns, echoes: Echoes) -> Floats:
    return np.array([signal(columns, echoes) for signal in SIGNALS.values()], float).T
