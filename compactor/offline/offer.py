"""Price a brief's statements: what each costs, and what it adds."""

from collections.abc import Iterable

import numpy as np

from compactor.fitted import Floats
from compactor.offline.essentials import essentials
from compactor.offline.selection import Offer
from compactor.offline.signals import Columns, signal_matrix
from compactor.offline.versions import versions_in
from compactor.offline.vocabulary import Vocabulary
from compactor.offline.worth import predict
from compactor.summary.engine import Brief
from compactor.text.statement import Statement
from compactor.text.words import stem, words
from compactor.tokens import count_tokens
from compactor.transcript.turn import is_work

# How far worth counts against new words. The labelled chats hold no dialogues, so there the words alone decide.
SHARPNESS = 2.0
# Even what no editor would keep may be the only place that names something.
LEAST_WEIGHT = 0.01
# What a statement adds, in rare words, even if each of its words has been said.
BASE = 7.0
# The latest version of a text is at least as good as a statement that half of the editors keep.
LATEST_VERSION = 0.5**SHARPNESS
# What is left of the weight of an older version's statements: those that a later one has too, and the rest.
SAID_ELSEWHERE, DROPPED_LATER = 0.001, 0.3
# A statement with this much of its text in the last turns is said elsewhere too.
FOLLOWS_ANYWAY = 0.7
# Outside an agent's work, what the user's words gain at most: by being few, and by sounding like a rule.
MOST_TOLD, LASTING = 4, 3
FOCUS, NEAR_FOCUS = 8.0, 2.0
# In a longer chat the errors of an estimate cancel out.
COUNTED_STATEMENTS = 300


def make_offer(brief: Brief, weightless: Iterable[Statement] = ()) -> Offer:
    transcript, pinning = brief.transcript, brief.pinning
    if not transcript.statements:
        return Offer([], [], [], [], [], [], brief.label_tokens)
    statements, vocabulary = transcript.statements, Vocabulary(transcript.statements, transcript.lexicon)
    columns = Columns(transcript, vocabulary)
    if transcript.is_dialogue:
        weights, bases = np.ones(columns.size), np.zeros(columns.size)
    else:
        weights = predict(signal_matrix(columns)) ** SHARPNESS + LEAST_WEIGHT
        bases = BASE * (1 - columns.repeats.earlier)
    if not is_work(transcript.turns):
        # Only their new words gain, or a user's repeats would crowd out all else.
        gain = _users_weight(columns)
        weights, bases = weights * gain, bases / gain
    versions = versions_in(columns)
    weights[versions.is_latest], bases[versions.is_latest] = weights[versions.is_latest].clip(LATEST_VERSION), BASE
    is_repeat = versions.is_outdated & (columns.repeats.later > 0) | (columns.repeats.following >= FOLLOWS_ANYWAY)
    weights *= np.where(is_repeat, SAID_ELSEWHERE, np.where(versions.is_outdated, DROPPED_LATER, 1))
    if brief.focus:
        weights *= _focus(columns, brief.focus)
    weights[[s.index for s in statements if s.is_filler or s.is_lead_in]] = 0
    weights[[statement.index for statement in (*pinning.pinned, *weightless)]] = 0
    return Offer(
        statements,
        _costs(columns).astype(int).tolist(),
        weights.tolist(),
        bases.tolist(),
        *vocabulary.features(with_pairs=transcript.is_dialogue),
        label_tokens=brief.label_tokens,
        given=[statement for turn in transcript.turns if not turn.is_summarised for statement in turn.statements],
        pinned=pinning.pinned,
        first=essentials(brief, is_repeat.tolist()),
    )


def _users_weight(columns: Columns) -> Floats:
    """An assistant can give its advice again, but not what the user told it. The less that is, the more it counts."""
    is_told = columns.is_users * (1 - columns.in_block("code", "log")) * (1 - columns.each("is_question"))
    said = (columns.length * columns.is_users).sum()
    rarity = np.clip((columns.length.sum() - said) / max(1, said) - 1, 0, MOST_TOLD) * (
        not columns.transcript.is_dialogue
    )
    lasting = LASTING / (1 + np.exp(-columns.each("wording.rule")))
    return np.asarray(1 + is_told * (rarity + lasting))


def _costs(columns: Columns) -> Floats:
    """In tokens, with the space or mark after each."""
    statements = columns.statements
    estimate = columns.length + 8 * columns.vocabulary.lengths
    costs: Floats = 2 + estimate // np.where(columns.in_block("code", "log", "table"), 8, 11.5)
    counted = [s for s in statements if len(statements) < COUNTED_STATEMENTS or _is_foreign(s.text)]
    costs[[statement.index for statement in counted]] = [1 + count_tokens(statement.text) for statement in counted]
    return costs


def _is_foreign(text: str) -> bool:
    """A dash or a curly quote does not spoil the estimate, but another script does."""
    return not text.isascii() and len(text.encode(errors="replace")) > len(text) * 1.1


def _focus(columns: Columns, focus: str) -> Floats:
    """Statements on the topic count most, and then the rest of their exchange."""
    vocabulary, wanted = columns.vocabulary, columns.transcript.lexicon.stems(words(focus))
    is_wanted = vocabulary.among(name for name in vocabulary.names if stem(name) in wanted)
    is_hit = columns.word_mean(is_wanted[vocabulary.own_word]) > 0
    return np.where(is_hit, FOCUS, np.where(columns.total(columns.exchange, is_hit) > 0, NEAR_FOCUS, 1.0))
