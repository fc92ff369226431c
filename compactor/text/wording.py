"""What a sentence sounds like: a sum of weights over its words, phrases and kinds of cue.

The kinds are listed in each language's file in `cues/`. `training/fit_wording.py` writes the weights to `fitted/`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cache, lru_cache
from itertools import chain, combinations, pairwise, repeat

import numpy as np

from compactor.fitted import Floats, read_table
from compactor.text.languages import ENGLISH, any_of, cue_file, languages_of, split_list
from compactor.text.sentences import QUESTION_MARKS
from compactor.text.statement import Statement, Wording
from compactor.text.words import HAS_UNSPACED, UNSPACED

BIAS = "<>"
# Weights are whole tenths, so that their sum is the same in any order.
UNIT = 0.1
RUN_ON, LONGEST_LEAD_IN, LANGUAGE_SAMPLE = 50, 80, 600
SHORT_TOKENS = 5
# Lists of `[words]` that are kinds of cue too.
SHARED_KINDS = ("doubts", "changes", "conditions", "negations", "contrasts", "refers_back")
CLAUSE_ODDS = -0.7

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[?？,，、:：!！;¿—–]| - ")
# What is quoted is mentioned, not said.
_QUOTATION = re.compile(r'"[^"]{1,400}"|“[^”]{1,400}”|„[^“]{1,400}“|«[^»]{1,400}»|「[^」]{1,400}」|`[^`]{1,400}`')
_NUMBER = re.compile(r"\d+")
_CLAUSE_MARKS = frozenset([*",，、:：;—–", " - "])


def score_wording(messages: list[list[Statement]], typed: Container[Statement], usual: str = ENGLISH) -> None:
    """Set the wording of some sentences of each message. One too short to tell is in the `usual` language.

    Only what the user `typed` can be a rule, so only that is also read clause by clause.
    """
    by_language: dict[str, list[Statement]] = defaultdict(list)
    for statements in filter(None, messages):
        sample = " ".join([statement.text for statement in statements[:8]])[:LANGUAGE_SAMPLE]
        language = languages_of(sample, usual)[0]
        is_mixed = len(statements) > 1 and (language != ENGLISH or not sample.isascii())
        for statement in statements:
            by_language[languages_of(statement.text, language)[0] if is_mixed else language].append(statement)
    for language, statements in by_language.items():
        cues_of(language).score(statements, typed)


class Cues:
    """One language's cues."""

    def __init__(self, language: str) -> None:
        self.language = language
        lists = {kind: split_list(cues) for kind, cues in cue_file(language)["rules"].items()}
        lists |= {kind: split_list(cue_file(language)["words"].get(kind, "")) for kind in SHARED_KINDS}
        self._leads = frozenset(lists.pop("lead", ()))
        joiners = lists.pop("joiner", [])
        # "Leave feeds/ alone, that's being rewritten": the reason often follows with only a comma.
        subjects = any_of(lists.pop("reason", []))
        self._clause_marks = _CLAUSE_MARKS.union(joiners)
        self._run_on = re.compile(
            rf"[;；] ?|, (?:{any_of(joiners)} |(?={subjects}))| {any_of(joiners)} (?=we |you )", re.IGNORECASE
        )
        # "Now, let's go on" changes nothing, where "It's 90 now" does.
        openers = any_of(split_list(cue_file(language)["words"].get("openers", "")))
        self._opener = re.compile(rf"(?:{openers}[,，、] ?)*", re.IGNORECASE)
        self._is_unspaced = bool(HAS_UNSPACED.search(lists["scope"][0]))
        self._kinds: dict[str, list[str]] = defaultdict(list)
        for kind, cues in lists.items():
            for cue in cues:
                marked = ["^"] * cue.startswith("^") + _tokens(cue) + ["$"] * cue.endswith("$")
                self._kinds[cue if "-" in (cue[0], cue[-1]) else " ".join(marked)].append(f"<{kind}>")

    def score(self, statements: list[Statement], typed: Container[Statement]) -> None:
        found = [self.cues_in(statement.text) for statement in statements]
        scores = self._scores(found)
        parts = [(place, *part) for place, s in enumerate(statements) if s in typed for part in self._readings(s)]
        if parts:
            places, texts, odds = map(list, zip(*parts, strict=True))
            np.maximum.at(scores[:, 0], places, self._scores(list(map(self.cues_in, texts)))[:, 0] + odds)
        for statement, row, (_, kinds) in zip(statements, scores.tolist(), found, strict=True):
            statement.wording, statement.cues = Wording(*row), kinds

    def _readings(self, statement: Statement) -> Iterator[tuple[str, float]]:
        """Other ways in which it may be a rule: with its lead-in, or by one clause that the rest would drown."""
        parent, text = statement.parent, statement.text
        if parent and parent.is_lead_in and len(parent.text) < LONGEST_LEAD_IN:
            yield f"{parent.text.rstrip(':：*')} {text}", 0
        if len(text) > RUN_ON and not statement.is_question and len(clauses := self._run_on.split(text)) > 1:
            # The first clause is what the sentence is about, and the rest is often its reason.
            yield from zip(clauses, chain([0], repeat(CLAUSE_ODDS)), strict=False)

    def _scores(self, sentences: list[tuple[set[str], frozenset[str]]]) -> Floats:
        rows, weights = read_table(f"wording-{self.language}")
        cues, kinds = zip(*sentences, strict=True)
        scores: Floats = weights[rows[BIAS]] + np.zeros((len(sentences), 1))
        for found, scale in zip((cues, kinds, list(map(kind_pairs, kinds))), SCALES, strict=True):
            sizes = list(map(len, found))
            places = np.fromiter(map(rows.get, chain.from_iterable(found), repeat(-1)), np.int64, sum(sizes))
            own = weights.take(places, axis=0)
            totals = np.vstack([np.zeros(own.shape[1]), own.cumsum(axis=0)])[np.cumsum([0, *sizes])]
            scores += np.diff(totals, axis=0) * np.array(list(map(scale, sizes)))[:, None]
        return scores * UNIT

    def cues_in(self, sentence: str) -> tuple[set[str], frozenset[str]]:
        """The sentence's words and phrases, and the kinds of cue among them."""
        tokens = _tokens(self._opener.sub("", sentence, count=1))
        marked = ["^", *tokens, "$"]
        cues = {*tokens, *map(" ".join, pairwise(marked))}
        later: list[set[str]] = []
        if self._is_unspaced:
            cues.update(map(" ".join, zip(marked, marked[1:], marked[2:], strict=False)))
        else:
            long = [token for token in tokens if len(token) > 4]
            first, *later = self._clause_openings(tokens)
            cues.update(first, [token[:4] + "-" for token in long], ["-" + token[-2:] for token in long])
        kinds = self._kinds_among(cues) + [f"later {kind}" for opening in later for kind in self._kinds_among(opening)]
        is_question = sentence.endswith(QUESTION_MARKS) and "<tag>" not in kinds
        return cues, frozenset(kinds + ["<question>"] * is_question + ["<short>"] * (len(tokens) <= SHORT_TOKENS))

    def _kinds_among(self, cues: set[str]) -> list[str]:
        return [kind for cue in self._kinds.keys() & cues for kind in self._kinds[cue]]

    def _clause_openings(self, tokens: list[str]) -> list[set[str]]:
        openings = []
        start = 0
        for place, token in enumerate(tokens):
            if token in self._clause_marks:
                start = place + 1
            elif place == start:
                pair = " ".join(tokens[place : place + 2])
                start += 2 if pair in self._leads else token in self._leads
                if start == place:
                    openings.append({f"^ {token}", f"^ {pair}", f"^-{token[-2:]}"})
        return openings or [set()]


@cache
def cues_of(language: str) -> Cues:
    return Cues(language)


@lru_cache(maxsize=4096)
def kind_pairs(kinds: frozenset[str]) -> list[str]:
    """ "always" says one thing in an order and another in a story."""
    return [a + b for a, b in combinations(sorted(kinds), 2)]


# For words, kinds and pairs of kinds, by their number. They keep a long sentence from adding up by sheer length.
SCALES: tuple[Callable[[int], float], ...] = (
    lambda count: 1 / math.sqrt(count + 10),
    lambda count: 0.2,
    lambda count: 0.4 / math.sqrt(count + 6),
)


def _tokens(text: str) -> list[str]:
    plain = _NUMBER.sub("0", _QUOTATION.sub(_stand_in, text.lower()))
    return _TOKEN.findall(plain.replace("'", "").replace("’", ""))


def _stand_in(quotation: re.Match[str]) -> str:
    return " _quotation " if len(quotation[0]) > (10 if HAS_UNSPACED.search(quotation[0]) else 30) else " _term "
