"""Fit what a sentence sounds like, to the made-up sentences in `sentences/` and to what real users typed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled import LabelledChat
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from tables import write_table

from compactor.text.cue_finding import MOST_SENTENCES, finder_for
from compactor.text.languages import ENGLISH
from compactor.text.statement import Statement
from compactor.text.walker import split_statements
from compactor.text.wording import BIAS, SCALES, UNIT, kind_pairs

SENTENCES = Path(__file__).parent / "sentences"
# For each part of `Wording`: its label, and how much the sentences with other labels count against it. README.md
# explains the labels; "real" is a real user's sentence that is no rule, and "reply" a real assistant's, which
# does now and then limit or retract, as does the "talk" of the made-up chats. A change of mind is often a rule too.
AGAINST = {
    "R": {"N": 1, "O": 1, "real": 1.5, "talk": 0.7, "reply": 0, "F": 1, "L": 0.3, "U": 0.1},
    "L": {"N": 0.2, "O": 0.7, "real": 0.2, "talk": 0.05, "reply": 0.05, "R": 0.4, "F": 0.2, "U": 0.2},
    "F": {"N": 0.15, "O": 1, "real": 0.7, "talk": 0.05, "reply": 0.5, "R": 1, "L": 0.4, "U": 0.4},
    "U": {"N": 0.2, "O": 0.7, "real": 0.3, "talk": 0.05, "reply": 0.1, "R": 0.5, "L": 0.2, "F": 0.4},
}
LOOSENESS = 20
# A cue seen once says more about its sentence than about its kind.
LEAST_SEEN = 2
SMALLEST_WEIGHT = 0.45
BIAS_SCALE = 0.3
LONGEST_TYPED = 1500
# In characters.
REPLY_OPENING = 100
# Kinds of statement that sound the same from either side.
SMALL_TALK = "pr"
SHARED = "*"


class Example(NamedTuple):
    language: str
    label: str
    text: str


def made_up() -> list[Example]:
    lines = ((file.stem, line) for file in sorted(SENTENCES.glob("*.tsv")) for line in file.read_text().splitlines())
    return [Example(language, *line.split("\t")) for language, line in lines]


def said_in(chat: LabelledChat) -> Iterator[Example]:
    language = chat.language or ENGLISH
    for place, message in enumerate(chat.messages):
        for statement in split_statements(message.text):
            statement.turn = place
            if not statement.block and (label := _label(chat, statement)):
                yield Example(language, label, statement.text)


def _label(chat: LabelledChat, statement: Statement) -> str | None:
    message, is_rule = chat.messages[statement.turn], chat.is_rule(statement)
    if is_rule and message.role == "user":
        # A few words that settle a question are a rule by their place, not by their wording.
        return "R" if len(statement.words) >= 5 and len(message.text) < LONGEST_TYPED else None
    if chat.language:
        return "talk" if chat.grade(statement).kind in SMALL_TALK else None
    if message.role == "user":
        return "real" if len(message.text) < LONGEST_TYPED else None
    return "reply" if message.role == "assistant" and statement.start < REPLY_OPENING else None


def cues_in(language: str, sentences: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The names of each sentence's cues, and of its kinds of cue."""
    finder = finder_for(language)
    for start in range(0, len(sentences), MOST_SENTENCES):
        found = finder.find(sentences[start : start + MOST_SENTENCES])
        names = found.numbering.spelt(found.keys)
        for place, kinds in enumerate(finder.names_of(found.kinds)):
            yield [names[cue] for cue in found.cue[found.sentence == place]], list(kinds)


def features_of(language: str, cues: list[str], kinds: list[str]) -> dict[str, float]:
    """Kinds of cue mean much the same everywhere, so all languages share a weight for each, beside their own."""
    features = {f"{language}\t{BIAS}": BIAS_SCALE}
    for found, scale in zip((cues, kinds, kind_pairs(kinds)), SCALES, strict=True):
        owners, value = (language,) if found is cues else (language, SHARED), float(scale(np.array(len(found))))
        features |= {f"{owner}\t{name}": value for name in found for owner in owners}
    return features


def fit_wording(chats: list[LabelledChat]) -> None:
    examples = sorted([*made_up(), *(example for chat in chats for example in said_in(chat))])
    features = [
        features_of(language, *found)
        for language, own in groupby(examples, key=lambda example: example.language)
        for found in cues_in(language, [example.text for example in own])
    ]
    seen = Counter(name for own in features for name in own)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({n: v for n, v in own.items() if seen[n] >= LEAST_SEEN} for own in features)
    models = []
    for label, against in AGAINST.items():
        weights = [against.get(example.label, 1) for example in examples]
        model = LogisticRegression(C=LOOSENESS, max_iter=2000)
        models.append(model.fit(matrix, [example.label == label for example in examples], weights))
    fitted = np.array([model.coef_[0] for model in models]).T
    for language in sorted({example.language for example in examples}):
        rows = defaultdict(lambda: np.zeros(len(models)))
        for name, weights in zip(vectorizer.feature_names_, fitted, strict=True):
            owner, cue = name.split("\t")
            if owner in (language, SHARED):
                rows[cue] += weights
        bias = rows.pop(BIAS) * BIAS_SCALE + [model.intercept_[0] for model in models]
        kept = {cue: weights for cue, weights in sorted(rows.items()) if abs(weights).max() >= SMALLEST_WEIGHT}
        write_table(f"wording-{language}", {cue: (row / UNIT).round() for cue, row in {BIAS: bias, **kept}.items()})
