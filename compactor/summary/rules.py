"""Find the user's standing rules and decisions."""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from compactor.chat import Message
from compactor.summary.markup import CUT
from compactor.summary.protocol import Rule
from compactor.text.languages import ENGLISH, Lexicon, languages_of, lexicon_for
from compactor.text.revisions import LaterClaims
from compactor.text.rule_cues import rule_cues
from compactor.text.sentences import QUESTION_MARKS
from compactor.text.typed import Place, user_sentences
from compactor.text.words import words

# In log-odds. A sentence that falls a little short is not pinned, but counts for more in selection.
PINNED_FROM = 0.7
FAVOURED_FROM = -1.5
# Among rules at least this sure, the later goes first when room is short.
SURE = 4.0
LISTED_ODDS = 2.0
DOUBTFUL_ODDS = -3.0
# The user goes on to ask about it, as one asks about a remark and seldom about one's own rule.
ASKED_ABOUT_ODDS = -1.0
# Two named people talking seldom give each other standing orders.
BETWEEN_PEOPLE_ODDS = -2.0
USUAL_LENGTH = 300
LONGEST_RULE = 600


@dataclass(eq=False)
class _Candidate:
    number: int
    text: str
    score: float
    stands_alone: bool = True
    is_carried: bool = False
    is_outdated: bool = False
    replaces: int | None = None


class FoundRules(NamedTuple):
    """Each list has the surest first."""

    standing: list[Rule]
    # Changed by a later message, so never pinned.
    outdated: list[Rule]
    possible: list[Rule]


def find_rules(
    messages: list[Message], following: list[Message], earlier: list[Rule], *, between_people: Container[int] = ()
) -> FoundRules:
    typed = [message for message in messages if message.role == "user" and message.text]
    lexicon = lexicon_for([message.text for message in typed])
    carried = [_Candidate(rule.number, rule.text, PINNED_FROM, is_carried=True) for rule in earlier]
    found = [candidate for message in typed for candidate in _candidates(message, lexicon)]
    for candidate in found:
        candidate.score += BETWEEN_PEOPLE_ODDS * (candidate.number in between_people)
    # What follows the summary is there word for word, but it can still unseat a rule.
    live = [candidate for message in following if message.role == "user" for candidate in _candidates(message, lexicon)]
    _apply_changes(carried + found + live, lexicon)
    seen = {rule.text.casefold() for rule in earlier}
    rules = FoundRules([], [], [])
    likely = {candidate: place for place, candidate in enumerate(found) if candidate.score >= FAVOURED_FROM}
    for candidate in sorted(
        likely, key=lambda candidate: (candidate.is_outdated, -min(candidate.score, SURE), -candidate.number)
    ):
        if candidate.replaces or candidate.text.casefold() not in seen:
            seen.add(candidate.text.casefold())
            is_sure = candidate.score >= PINNED_FROM and candidate.stands_alone
            listed = rules.possible if not is_sure else rules.outdated if candidate.is_outdated else rules.standing
            listed.append(
                Rule(candidate.number, candidate.text, candidate.replaces, candidate.score, likely[candidate])
            )
    return rules


def _candidates(message: Message, lexicon: Lexicon) -> list[_Candidate]:
    candidates: list[_Candidate] = []
    language = languages_of(message.text[:LONGEST_RULE])[0]
    is_mixed = language != ENGLISH or not message.text.isascii()
    # The longer the message, the likelier that a sentence in it is there to explain or was pasted.
    length_odds = -math.log(max(1.0, len(message.text) / USUAL_LENGTH)) / 2
    for text, place in user_sentences(message.text):
        if (
            place is Place.PASTED
            or len(text) > LONGEST_RULE
            or text.endswith((CUT, ":", "："))
            or _is_placeholder(text)
        ):
            continue
        if candidates and (last := candidates[-1]).score >= PINNED_FROM and lexicon.contrast.match(text):
            # "Use tabs. But not in YAML." is one rule.
            whole = next((both for gap in (" ", "") if (both := last.text + gap + text) in message.text), None)
            if whole and len(whole) < LONGEST_RULE and not text.endswith(QUESTION_MARKS):
                last.text = whole
                continue
        cues = rule_cues(languages_of(text, language)[0] if is_mixed else language)
        score = cues.score(text) + (LISTED_ODDS if place is Place.LISTED else length_odds)
        score += DOUBTFUL_ODDS if place is Place.DOUBTFUL else 0
        if candidates and text.endswith(QUESTION_MARKS) and lexicon.refers_back.found_in(text, words(text)):
            candidates[-1].score += ASKED_ABOUT_ODDS
        # An earlier summary's sentence has lost its context, and may have been pasted.
        stands_alone = not message.condensed and (score < PINNED_FROM or _has_subject(text, lexicon))
        candidates.append(_Candidate(message.number, text, score, stands_alone))
    return candidates


def _is_placeholder(text: str) -> bool:
    return text.startswith("[") and text.endswith("]")


def _has_subject(text: str, lexicon: Lexicon) -> bool:
    return any(len(word) > 1 and word not in lexicon.no_subject for word in words(text))


def _apply_changes(candidates: list[_Candidate], lexicon: Lexicon) -> None:
    if all(candidate.score < PINNED_FROM for candidate in candidates):
        return
    later = LaterClaims[_Candidate](lexicon, is_strict=True)
    for candidate in reversed(candidates):
        if candidate.text.endswith(QUESTION_MARKS) and candidate.score < PINNED_FROM:
            continue
        change = later.visit(
            candidate, candidate.text, words(candidate.text), is_decision=candidate.score >= PINNED_FROM
        )
        if change and candidate.score >= PINNED_FROM and change.number > candidate.number:
            change.score = max(change.score, candidate.score)
            candidate.is_outdated = True
            if candidate.is_carried:
                change.replaces = candidate.number
