"""Fit the weights that spot a user's standing rules, from the made-up sentences in `rules/`.

pip install -e ".[training]" && python training/fit_rules.py
"""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from compactor.text.rule_cues import BIAS, FITTED, kind_features, kind_scale, rule_cues, word_scale

SENTENCES = Path(__file__).parent / "rules"
LOOSENESS = 20
# A cue seen once says more about its sentence than about rules.
LEAST_SEEN = 2
SMALLEST_WEIGHT = 0.15
# Neighbouring lines share a theme, so they are held out together.
RUN = 5
SHARED = "*"


class Example(NamedTuple):
    language: str
    is_rule: bool
    features: dict[str, float]


def read_examples() -> list[Example]:
    examples = []
    for file in sorted(SENTENCES.glob("*.tsv")):
        for line in file.read_text(encoding="utf-8").splitlines():
            label, sentence = line.split("\t")
            examples.append(Example(file.stem, label == "R", features_of(file.stem, sentence)))
    seen = Counter(name for example in examples for name in example.features)
    for example in examples:
        for name in [name for name in example.features if seen[name] < LEAST_SEEN]:
            del example.features[name]
    return examples


def features_of(language: str, sentence: str) -> dict[str, float]:
    """Kinds of cue mean much the same everywhere, so all languages share a weight for each, beside their own."""
    cues, kinds = rule_cues(language).cues_in(sentence)
    named = kind_features(kinds)
    return {
        f"{language}\t{BIAS}": 0.3,
        **{f"{language}\t{cue}": word_scale(cues) for cue in cues},
        **{f"{owner}\t{name}": kind_scale(named) for name in named for owner in (language, SHARED)},
    }


def main() -> None:
    examples = read_examples()
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(example.features for example in examples)
    is_rule = np.array([example.is_rule for example in examples])
    languages = np.array([example.language for example in examples])
    model = LogisticRegression(C=LOOSENESS, max_iter=2000)
    runs = np.arange(len(examples)) // RUN
    held_out = cross_val_predict(model, matrix, is_rule, groups=runs, cv=GroupKFold(10), method="decision_function")
    model.fit(matrix, is_rule)
    fitted = [
        (*name.split("\t"), weight) for name, weight in zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    ]
    for language in sorted(set(languages)):
        own = languages == language
        found, mistaken = ((held_out[own & kind] > 0).mean() for kind in (is_rule, ~is_rule))
        print(f"{language}: {own.sum()} sentences; held out, {found:.0%} of rules and {mistaken:.0%} of the rest pass")
        weights: Counter[str] = Counter()
        for owner, cue, weight in fitted:
            if owner in (language, SHARED):
                weights[cue] += weight
        bias = round(weights.pop(BIAS) * 0.3 + model.intercept_[0], 2)
        kept = {cue: round(weight, 1) for cue, weight in sorted(weights.items()) if abs(weight) >= SMALLEST_WEIGHT}
        text = json.dumps({BIAS: bias, **kept}, ensure_ascii=False, indent=0, separators=(",", ":"))
        (FITTED / f"{language}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
