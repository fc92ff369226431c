"""Tie each statement to the later one that retracts, lifts or replaces it."""

from collections import defaultdict, deque
from typing import NamedTuple

from compactor.text.languages import Lexicon
from compactor.text.statement import Statement
from compactor.text.subjects import subjects_of
from compactor.text.words import stem
from compactor.transcript.claims import RULE_FROM, Claim, Effect, claim_of, effect_of, topic_words
from compactor.transcript.neighbours import is_frame
from compactor.transcript.turn import Turn, is_work

# How many earlier claims are looked at for each word, so that time stays linear.
RULES_PER_TOPIC, VALUES_PER_TOPIC = 6, 3
MOST_REVISIONS = 3
# In log-odds: from here on, a sentence undoes something even if no word says what.
SURELY_UNDOES = -0.3
# In an agent's work, most changes of mind are about the task in hand.
SURELY_UNDOES_IN_WORK = 1.5
# The same for a sentence on a rule's subject, where less doubt is enough.
MAY_UNDO, MAY_UNDO_IN_WORK = -2.0, 0.3
SURELY_LIMITS = 1.0
# In a long chat, some sentence will sound like a change by chance. So it takes more to reach a rule from afar.
RECENT_MESSAGES, UNDOES_ANYWHERE = 24, 2.5
LAST_RULES, RULES_PER_SUBJECT = 3, 2
LONGEST_AFTERTHOUGHT = 60
STRENGTHS = ("touches", "amends", "replaces")


class Revision(NamedTuple):
    by: Statement
    effect: Effect


Revisions = dict[Statement, list[Revision]]


def tie_revisions(turns: list[Turn], lexicon: Lexicon) -> Revisions:
    reviser = _Reviser(turns, lexicon)
    for turn in turns:
        reviser.visit(turn)
    for statement, revisions in reviser.revisions.items():
        statement.need(*(revision.by for revision in revisions))
    return reviser.revisions


class _Reviser:
    """Visits the turns in order, and remembers the latest claims by their words."""

    def __init__(self, turns: list[Turn], lexicon: Lexicon) -> None:
        self.turns, self.lexicon = turns, lexicon
        self._surely_undoes, self._may_undo = (
            (SURELY_UNDOES_IN_WORK, MAY_UNDO_IN_WORK) if is_work(turns) else (SURELY_UNDOES, MAY_UNDO)
        )
        self.revisions: Revisions = {}
        self._rules: dict[str, list[Claim]] = defaultdict(list)
        self._others: dict[str, list[Claim]] = defaultdict(list)
        # Bans such as "Don't push yet", by what they hold back.
        self._holds: dict[str, Statement] = {}
        self._last_rules: dict[object, deque[Statement]] = defaultdict(lambda: deque(maxlen=LAST_RULES))
        self._on_subject: dict[object, deque[Statement]] = defaultdict(lambda: deque(maxlen=RULES_PER_SUBJECT))
        self._last_turn: dict[tuple[str, str | None], Turn] = {}

    def visit(self, turn: Turn) -> None:
        for statement in turn.statements:
            if statement.block or statement.is_filler:
                continue
            if turn.is_users and self._holds:
                self._release_hold(statement)
            is_placed = turn.is_users and self._revise_by_subject(statement, turn)
            is_rule = _sounds_like_rule(statement, turn)
            if claim := claim_of(statement, self.lexicon, is_users=turn.is_users, is_rule=is_rule):
                is_placed |= self._revise_by_words(claim, turn)
                if claim.undoes and not (is_placed or statement.is_question):
                    self._revise_by_place(statement, turn)
                self._remember(claim, turn)
        self._add_afterthought(turn)
        if turn.statements:
            self._last_turn[turn.speaker] = turn

    def _revise_by_words(self, claim: Claim, turn: Turn) -> bool:
        """Whether it turned out to be about an earlier rule."""
        if claim.statement.is_question and not claim.undoes:
            return False
        is_change = claim.undoes or claim.has_change_word
        keys = claim.topics if is_change else claim.subjects if claim.values else ()
        found: list[Claim] = []
        for key in filter(self._others.__contains__, keys):
            found += self._others[key][-VALUES_PER_TOPIC:]
        for key in filter(self._rules.__contains__, claim.topics if claim.is_rule else keys):
            found += self._rules[key][-RULES_PER_TOPIC:]
        is_placed = False
        for earlier in dict.fromkeys(found):
            # Within one message, like sentences with other values are a list.
            is_listed = earlier.statement.turn == claim.statement.turn and not claim.undoes
            if not is_listed and (effect := effect_of(claim, earlier)):
                is_own = self.turns[earlier.statement.turn].speaker == turn.speaker
                self._add(earlier.statement, claim.statement, effect if is_own else "touches")
                is_placed |= earlier.is_rule and is_own
        return is_placed

    def _revise_by_subject(self, statement: Statement, turn: Turn) -> bool:
        """ "Pull in any library" bears on "Add no dependencies". Whether it was about an earlier rule."""
        may_change = statement.wording.undo > self._may_undo or statement.wording.limit > SURELY_LIMITS
        if not (self._on_subject and may_change) or statement.is_question:
            return False
        rules = [
            rule for subject in subjects_of(statement) for rule in self._on_subject.get((turn.speaker, subject), ())
        ]
        for rule in rules:
            self._add(rule, statement, "amends")
        return bool(rules)

    def _revise_by_place(self, statement: Statement, turn: Turn) -> None:
        """With no word to go by, as in "Forget that", it may be about any of the speaker's last rules and messages."""
        undo = statement.wording.undo
        for rule in self._last_rules[turn.speaker] if undo > self._may_undo else ():
            is_recent = turn.message.number - self.turns[rule.turn].message.number <= RECENT_MESSAGES
            self._add(
                rule,
                statement,
                "amends" if undo > (self._surely_undoes if is_recent else UNDOES_ANYWHERE) else "touches",
            )
        if undo > self._surely_undoes and (last := self._last_turn.get(turn.speaker)):
            for earlier in last.statements:
                self._add(earlier, statement, "touches")

    def _add_afterthought(self, turn: Turn) -> None:
        """A few words sent straight after a message, before any reply, correct it or add to it."""
        last, message, opening = self._last_turn.get(turn.speaker), turn.message, turn.opening()
        if not (turn.is_users and last and opening) or len(message.text) > LONGEST_AFTERTHOUGHT:
            return
        if message.number == last.message.number + 1 and opening.wording.rule < RULE_FROM and not opening.is_question:
            for earlier in last.statements:
                self._add(earlier, opening, "amends")

    def _release_hold(self, statement: Statement) -> None:
        """ "Push it" ends "Don't push yet"."""
        if not self.lexicon.negations.found_in(statement.text, statement.words):
            for word in topic_words(statement, self.lexicon)[:3]:
                if (hold := self._holds.get(stem(word))) and hold.turn < statement.turn:
                    self._add(hold, statement, "touches" if statement.is_question else "amends")
                    if not statement.is_question:
                        del self._holds[stem(word)]

    def _remember(self, claim: Claim, turn: Turn) -> None:
        statement = claim.statement
        by_topic = self._rules if claim.is_rule else self._others
        for topic in claim.topics:
            by_topic[topic].append(claim)
        # A carried line that only amends a rule is none itself, or amendments would breed.
        is_rule = claim.is_rule and (turn.kind != "rule" or statement.wording.rule > RULE_FROM)
        if is_rule and (statement.wording.rule > 0 or not claim.undoes):
            self._last_rules[turn.speaker].append(statement)
        if is_rule and (statement.wording.rule > 0 or turn.kind == "rule"):
            for subject in subjects_of(statement):
                self._on_subject[turn.speaker, subject].append(statement)
        if claim.is_ban and claim.topics and self.lexicon.for_now.search(statement.text):
            self._holds[claim.topics[0]] = statement

    def _add(self, earlier: Statement, later: Statement, effect: Effect) -> None:
        if any(map(is_frame, (later, *later.needs))):
            effect = "touches"
        revisions = self.revisions.setdefault(earlier, [])
        known = next((revision for revision in revisions if revision.by is later), None)
        if known and STRENGTHS.index(effect) <= STRENGTHS.index(known.effect):
            return
        if known or len(revisions) >= MOST_REVISIONS:
            # The first and the last matter most, and a mere likeness least.
            revisions.remove(known or min(revisions[1:], key=lambda revision: revision.effect != "touches"))
        revisions.append(Revision(later, effect))


def _sounds_like_rule(statement: Statement, turn: Turn) -> bool:
    if not turn.is_users or statement.is_lead_in:
        return False
    is_listed = statement.provenance == "listed" or (statement.parent and statement.parent.wording.rule > RULE_FROM)
    return turn.kind == "rule" or bool(is_listed) or statement.wording.rule > RULE_FROM
