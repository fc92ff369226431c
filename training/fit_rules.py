"""Weigh the signals that tell a user's standing rules from their other sentences, on real chats."""

import numpy as np
from labelled import LabelledChat
from sklearn.linear_model import LogisticRegression
from tables import write_table

from compactor.rules.detection import SIGNALS, sentences_of_user
from compactor.transcript import read_transcript

# A plain sentence in a short message is pinned if its wording has these log-odds. That sets the bar for all others.
PLAIN_WORDING = 2.5


def rule_examples(chats: list[LabelledChat]) -> np.ndarray:
    """A row for each sentence: its signals, then whether it is a rule."""
    said = ((chat, one) for chat in chats for one in sentences_of_user(read_transcript(chat.turns())))
    return np.array(
        [[*(signal(one) for signal in SIGNALS.values()), chat.is_rule(one.statement)] for chat, one in said]
    )


def fit_rules(examples: np.ndarray) -> None:
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(examples[:, :-1], examples[:, -1])
    # In units of wording.
    weights = dict(zip(SIGNALS, model.coef_[0] / model.coef_[0][list(SIGNALS).index("wording")], strict=True))
    write_table("rules", {name: [round(weight, 2)] for name, weight in (weights | {"always": -PLAIN_WORDING}).items()})
