"""How much a sentence sounds like a standing rule: a sum of weights over its words, phrases and kinds of cue.

The kinds are listed in each language's file in `cues/`. `training/fit_rules.py` writes the weights to `cues/fitted/`.
"""

import json
import math
import re
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from itertools import combinations, pairwise, repeat

from compactor.text.languages import CUES, any_of, cue_file, split_list
from compactor.text.sentences import QUESTION_MARKS
from compactor.text.words import HAS_UNSPACED, UNSPACED

FITTED = CUES / "fitted"
BIAS = ""

# "Never touch the ledger" is a rule, however strange its other words are.
PLAIN_ORDER = "always_do"
NOT_PLAIN = frozenset({"question", "past", "chat", "habit", "idiom", "relative", "other_subject", "i_subject", "asks"})
PLAIN_ORDER_SCORE = 1.5
BINDING = frozenset(
    {"forbid", "scope", "stay", "decide", "must", "later forbid", "later always_do", "later lasting_verb"}
)
# A lost ban does more harm than a remark that is pinned.
BAN_ODDS = 0.5
RUN_ON = 50
CLAUSE_ODDS = -0.7

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[?？,，、:：!！;¿—–]| - ")
# What is quoted is mentioned, not said.
_QUOTATION = re.compile(r'"[^"]{1,400}"|“[^”]{1,400}”|„[^“]{1,400}“|«[^»]{1,400}»|「[^」]{1,400}」|`[^`]{1,400}`')
_TITLE = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+ [A-Z][a-z]")
_NUMBER = re.compile(r"\d+")
_CLAUSE_MARKS = frozenset([*",，、:：;—–", " - "])


class RuleCues:
    """One language's cues."""

    def __init__(self, language: str) -> None:
        self.language = language
        lists = {kind: split_list(cues) for kind, cues in cue_file(language)["rules"].items()}
        self._leads = frozenset(lists.pop("lead", ()))
        joiners = lists.pop("joiner", [])
        # "Leave feeds/ alone, that's being rewritten": the reason often follows with only a comma.
        subjects = any_of(lists.pop("reason", []))
        self._clause_marks = _CLAUSE_MARKS.union(joiners)
        self._run_on = re.compile(
            rf"[;；] ?|, (?:{any_of(joiners)} |(?={subjects}))| {any_of(joiners)} (?=we |you )", re.IGNORECASE
        )
        self._is_unspaced = bool(HAS_UNSPACED.search(lists["scope"][0]))
        self._kinds: dict[str, list[str]] = defaultdict(list)
        for kind, cues in lists.items():
            for cue in cues:
                marked = ["^"] * cue.startswith("^") + _tokens(cue) + ["$"] * cue.endswith("$")
                self._kinds[cue if "-" in (cue[0], cue[-1]) else " ".join(marked)].append(kind)

    def score(self, sentence: str) -> float:
        """Log-odds that the sentence is a rule."""
        score, kinds = self._score_whole(sentence)
        if PLAIN_ORDER in kinds and not kinds & NOT_PLAIN and not _TITLE.match(sentence):
            return max(score, PLAIN_ORDER_SCORE)
        if "forbid" in kinds and not kinds & NOT_PLAIN and "this_once" not in kinds:
            score += BAN_ODDS
        if len(sentence) > RUN_ON and kinds & BINDING and "question" not in kinds:
            # In a run-on sentence, the rest would drown the clause that holds the rule.
            for clause in clauses if len(clauses := self._run_on.split(sentence)) > 1 else ():
                score = max(score, self._score_whole(clause)[0] + CLAUSE_ODDS)
        return score

    def _score_whole(self, sentence: str) -> tuple[float, frozenset[str]]:
        cues, kinds = self.cues_in(sentence)
        return math.fsum(map(self._weights.get, cues, repeat(0))) * word_scale(cues) + self._score_of_kinds(
            kinds
        ), kinds

    def cues_in(self, sentence: str) -> tuple[set[str], frozenset[str]]:
        """The sentence's words and phrases, and the kinds of cue among them."""
        tokens = _tokens(sentence)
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
        is_question = sentence.endswith(QUESTION_MARKS) and "tag" not in kinds
        return cues, frozenset([*kinds, "question"] if is_question else kinds)

    @cached_property
    def _weights(self) -> dict[str, float]:
        weights: dict[str, float] = json.loads((FITTED / f"{self.language}.json").read_bytes())
        return weights

    def _score_of_kinds(self, kinds: frozenset[str]) -> float:
        features = kind_features(kinds)
        return self._weights[BIAS] + math.fsum(map(self._weights.get, features, repeat(0))) * kind_scale(features)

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
def rule_cues(language: str) -> RuleCues:
    return RuleCues(language)


@lru_cache(maxsize=4096)
def kind_features(kinds: frozenset[str]) -> list[str]:
    """Each kind and each pair: "always" says one thing in an order and another in a story."""
    return [*(f"<{kind}>" for kind in kinds), *(f"<{a}+{b}>" for a, b in combinations(sorted(kinds), 2))]


def word_scale(cues: set[str]) -> float:
    """Keeps a long sentence from adding up to a rule by sheer length."""
    return 1 / math.sqrt(len(cues) + 10)


def kind_scale(features: list[str]) -> float:
    return 0.4 / math.sqrt(len(features) + 6)


def _tokens(text: str) -> list[str]:
    plain = _NUMBER.sub("0", _QUOTATION.sub(_stand_in, text.lower()))
    return _TOKEN.findall(plain.replace("'", "").replace("’", ""))


def _stand_in(quotation: re.Match[str]) -> str:
    return " _quotation " if len(quotation[0]) > (10 if HAS_UNSPACED.search(quotation[0]) else 30) else " _term "
