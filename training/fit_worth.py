"""Fit how likely an editor is to keep a statement: first to its words, then to all its signals."""

import warnings
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from labelled import LabelledChat
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor
from tables import write_table

from compactor.offline.signals import SIGNALS, Columns, signal_matrix
from compactor.offline.vocabulary import Vocabulary
from compactor.offline.worth import BIAS, OUTPUT
from compactor.transcript import Transcript, read_transcript

# What each label adds to a statement's worth.
GRADES = {"keep1": 0.3, "keep2": 0.6, "key": 0.7, "rules": 0.3}
# A word that only a few projects use says what they are about, not how things are put.
LEAST_PROJECTS, LEAST_USES = 4, 20
STIFFNESS = 6
NETWORKS, UNITS, PASSES = 3, 16, 25


@dataclass
class Graded:
    project: str
    transcript: Transcript
    grades: np.ndarray

    @classmethod
    def of(cls, chat: LabelledChat) -> "Graded":
        transcript = read_transcript(chat.turns())
        grades = [sum(grade * chat.share(label, s) for label, grade in GRADES.items()) for s in transcript.statements]
        return cls(chat.project, transcript, np.array(grades))

    def signals(self) -> np.ndarray:
        return signal_matrix(Columns(self.transcript, Vocabulary(self.transcript.statements, self.transcript.lexicon)))


def fit_phrasing(chats: list[Graded]) -> None:
    projects, uses = defaultdict(set), defaultdict(int)
    for chat in chats:
        for word in (word for statement in chat.transcript.statements for word in statement.words):
            projects[word].add(chat.project)
            uses[word] += 1
    known = {w for w in uses if uses[w] >= LEAST_USES and len(projects[w]) >= LEAST_PROJECTS and not w[0].isdigit()}
    features = [
        {f"0{word}": (len(s.words) + 4) ** -0.5 for word in known.intersection(s.words)}
        | {f"1{word}": 0.4 for word in known.intersection(s.words[:1])}
        for chat in chats
        for s in chat.transcript.statements
    ]
    vectorizer = DictVectorizer()
    model = Ridge(STIFFNESS).fit(vectorizer.fit_transform(features), np.concatenate([chat.grades for chat in chats]))
    rows = {word: [0.0, 0.0] for word in sorted(known)}
    for name, weight in zip(vectorizer.feature_names_, model.coef_, strict=True):
        rows[name[1:]][int(name[0])] = round(weight * (1, 0.4)[int(name[0])], 2)
    write_table("phrasing", rows)


def worth_examples(chats: list[Graded]) -> np.ndarray:
    """A row for each statement: its signals, then its grade."""
    return np.vstack([np.column_stack([chat.signals(), chat.grades]) for chat in chats])


def fit_worth(examples: np.ndarray) -> None:
    """Several small networks side by side are one, with their outputs averaged."""
    signals, grades = examples[:, :-1], examples[:, -1]
    mean, spread = signals.mean(axis=0), signals.std(axis=0).clip(1e-6)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPRegressor(
                hidden_layer_sizes=UNITS, alpha=0.03, learning_rate_init=0.004, max_iter=PASSES, random_state=seed
            ).fit((signals - mean) / spread, grades)
            for seed in range(NETWORKS)
        ]
    weights = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    bias = np.hstack([network.intercepts_[0] for network in networks]) - mean @ weights
    output = np.hstack([network.coefs_[1][:, 0] for network in networks]) / NETWORKS
    # One more unit, always at 1, carries the output's own bias.
    rows = {name: [*row, 0] for name, row in zip(SIGNALS, weights, strict=True)}
    rows |= {BIAS: [*bias, 1], OUTPUT: [*output, np.mean([network.intercepts_[1] for network in networks])]}
    write_table("worth", {name: np.round(row, 4) for name, row in rows.items()})
