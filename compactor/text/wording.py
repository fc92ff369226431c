"""What a sentence sounds like: a sum of weights over its words, phrases and kinds of cue.

The kinds are listed in each language's file in `cues/`. `training/fit_wording.py` writes the weights to `fitted/`.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from itertools import chain, combinations, filterfalse, repeat

import numpy as np

from compactor.fitted import Floats, Table, read_table
from compactor.text.cue_finding import MOST_SENTENCES, FoundCues, finder_for
from compactor.text.languages import ENGLISH, languages_of
from compactor.text.numbering import PhraseIndex
from compactor.text.statement import Statement, Wording

BIAS = "<>"
# Weights are whole tenths, so that their sum is the same in any order.
UNIT = 0.1
RUN_ON, LONGEST_LEAD_IN, LANGUAGE_SAMPLE = 50, 80, 600
CLAUSE_ODDS = -0.7
# A rolling summary's sentences come again on every turn.
MOST_REMEMBERED = 2000
# For words, kinds and pairs of kinds, by their number. They keep a long sentence from adding up by sheer length.
SCALES: tuple[Callable[[Floats], Floats], ...] = (
    lambda count: 1 / np.sqrt(count + 10),
    lambda count: np.full_like(count, 0.2, float),
    lambda count: 0.4 / np.sqrt(count + 6),
)

# Each sentence's wording and kinds of cue.
_Read = dict[str, tuple[Wording, tuple[str, ...]]]


def score_wording(messages: list[list[Statement]], typed: Container[Statement], usual: str = ENGLISH) -> None:
    """Set the wording of some sentences of each message. One too short to tell is in the `usual` language.

    Only what the user `typed` can be a rule, so only that is also read clause by clause.
    """
    by_language: dict[str, list[Statement]] = defaultdict(list)
    for statements in filter(None, messages):
        sample = " ".join([statement.text for statement in statements[:8]])[:LANGUAGE_SAMPLE]
        language = languages_of(sample, usual)[0]
        if len(statements) == 1 or (language == ENGLISH and sample.isascii()):
            by_language[language] += statements
        else:
            for statement in statements:
                by_language[languages_of(statement.text, language)[0]].append(statement)
    for language, statements in by_language.items():
        _scorer_for(language).score(statements, typed)


def kind_pairs(kinds: list[str]) -> list[str]:
    """ "always" says one thing in an order and another in a story."""
    return [a + b for a, b in combinations(sorted(kinds), 2)]


class _Scorer:
    """One language's weights, laid out like its cues."""

    def __init__(self, language: str, table: Table) -> None:
        self.table, self._finder = table, finder_for(language)
        self._remembered: _Read = {}
        rows, weights = table
        self._phrases = PhraseIndex(rows)
        kinds = self._finder.kinds
        self._kind_weights = weights[[rows.get(kind, -1) for kind in kinds]]
        # Each pair is on one side of the diagonal.
        pairs = np.full((len(kinds), len(kinds)), -1)
        first, second = np.argsort(kinds)[np.array(np.triu_indices(len(kinds), 1))]
        pairs[first, second] = [rows.get(pair, -1) for pair in kind_pairs(kinds)]
        self._pair_weights = weights[pairs].reshape(len(kinds), -1).astype(np.float32)

    def score(self, statements: list[Statement], typed: Container[Statement]) -> None:
        parts = [(s, *part) for s in statements if s in typed for part in self._readings(s)]
        read = self._read([statement.text for statement in statements] + [text for _, text, _ in parts])
        for statement in statements:
            statement.wording, statement.cues = read[statement.text]
        for statement, text, odds in parts:
            if (rule := read[text][0].rule + odds) > statement.wording.rule:
                statement.wording = Wording(rule, *statement.wording[1:])

    def _readings(self, statement: Statement) -> Iterator[tuple[str, float]]:
        """Other ways in which it may be a rule: with its lead-in, or by one clause that the rest would drown."""
        parent, text = statement.parent, statement.text
        if parent and parent.is_lead_in and len(parent.text) < LONGEST_LEAD_IN:
            yield f"{parent.text.rstrip(':：*')} {text}", 0
        if len(text) > RUN_ON and not statement.is_question and len(clauses := self._finder.run_on.split(text)) > 1:
            # The first clause is what the sentence is about, and the rest is often its reason.
            yield from zip(clauses, chain([0], repeat(CLAUSE_ODDS)), strict=False)

    def _read(self, sentences: list[str]) -> _Read:
        """The result holds at least these sentences."""
        # Another thread may still need the full one, so it is replaced and not cleared.
        read = self._remembered = self._remembered if len(self._remembered) < MOST_REMEMBERED else {}
        new = list(filterfalse(read.__contains__, dict.fromkeys(sentences)))
        for start in range(0, len(new), MOST_SENTENCES):
            found = self._finder.find(batch := new[start : start + MOST_SENTENCES])
            wordings = map(Wording, *self._scores(found).T.tolist())
            read.update(zip(batch, zip(wordings, self._finder.names_of(found.kinds), strict=True), strict=True))
        return read

    def _scores(self, found: FoundCues) -> Floats:
        rows, weights = self.table
        own = weights.take(self._phrases.places_of(found.keys, found.numbering)[found.cue], axis=0)
        kinds = found.kinds.astype(np.float32)
        with_each_kind = (kinds @ self._pair_weights).reshape(*kinds.shape, -1)
        totals = (
            np.column_stack([np.bincount(found.sentence, column) for column in own.T]),
            kinds @ self._kind_weights,
            (kinds[:, None] @ with_each_kind)[:, 0],
        )
        count = found.kinds.sum(axis=1)
        counts = np.bincount(found.sentence), count, count * (count - 1) // 2
        scores: Floats = weights[rows[BIAS]]
        for total, count, scale in zip(totals, counts, SCALES, strict=True):
            scores = scores + total * scale(count)[:, None]
        return scores * UNIT


_scorers: dict[str, _Scorer] = {}


def _scorer_for(language: str) -> _Scorer:
    """Training swaps the tables, so a scorer lasts only as long as its own."""
    table = read_table(f"wording-{language}", are_whole=True)
    if language not in _scorers or _scorers[language].table is not table:
        _scorers[language] = _Scorer(language, table)
    return _scorers[language]
