"""Price a brief's statements: what each costs, and what it adds."""

from collections.abc import Iterable

import numpy as np

from compactor.fitted import Floats
from compactor.offline.columns import Columns
from compactor.offline.echoes import Echoes
from compactor.offline.features import Features, features_of
from compactor.offline.roles import least_worths, obligatory
from compactor.offline.selection import Offer
from compactor.offline.versions import versions_in
from compactor.offline.worth import inputs_of, predict
from compactor.summary.engine import Brief
from compactor.text.statement import Statement
from compactor.text.words import stem, words
from compactor.tokens import count_tokens

# How far worth counts against new words.
SHARPNESS = 2.2
# Even what no editor would keep may be the only place that names something. No real dialogue is among the chats
# that worth is fitted to, so there the words count for much more.
LEAST_WEIGHT, LEAST_WEIGHT_IN_DIALOGUE = 0.035, 0.3
# What a statement of worth adds, in rare words, even if each of its words has been said.
BASE = 10.0
# The least that the latest version of a text is worth, and the most that an older one is.
LATEST_VERSION, OLDER_VERSION = 0.25, 0.2
# A lead-in is there for what stands under it, unless it is worth this much itself.
TELLING_LEAD_IN = 0.25
# A statement with this much of its text in the last turns only fills what room is left.
FOLLOWS_ANYWAY, SPARE_WEIGHT = 0.7, 1e-5
FOCUS, NEAR_FOCUS = 8.0, 2.0
# In a longer chat the errors of an estimate cancel out.
COUNTED_STATEMENTS = 300


def make_offer(brief: Brief, weightless: Iterable[Statement] = ()) -> Offer:
    transcript, pinning = brief.transcript, brief.pinning
    if not transcript.statements:
        return Offer([], [], np.zeros(0), np.zeros(0), Features.none(), brief.label_tokens)
    columns = Columns(transcript)
    echoes = Echoes(columns)
    versions = versions_in(columns, echoes)
    worth = predict(inputs_of(columns, echoes))
    worth = worth.clip(LATEST_VERSION * versions.is_latest, np.where(versions.is_outdated, OLDER_VERSION, 1))
    for statement, least in least_worths(brief):
        worth[statement.index] = max(worth[statement.index], least)

    weights = worth**SHARPNESS + (LEAST_WEIGHT_IN_DIALOGUE if transcript.is_dialogue else LEAST_WEIGHT)
    bases = BASE * (1 - echoes.said_before) * worth**SHARPNESS / weights
    is_spare = versions.is_outdated & (echoes.said_later > 0) | (echoes.said_in_last_turns >= FOLLOWS_ANYWAY)
    weights[is_spare] = SPARE_WEIGHT
    if brief.focus:
        weights *= _focus(columns, brief.focus)
    says_nothing = columns.each("is_filler") + columns.each("is_lead_in") * (worth < TELLING_LEAD_IN) > 0
    weights[says_nothing | columns.marking([*pinning.pinned, *weightless])] = 0
    return Offer(
        columns.statements,
        _costs(columns).astype(int).tolist(),
        weights,
        bases,
        features_of(columns, echoes),
        brief.label_tokens,
        given=[statement for turn in transcript.turns if not turn.is_summarised for statement in turn.statements],
        pinned=pinning.pinned,
        first=obligatory(brief),
    )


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
    is_hit = columns.word_sum(is_wanted[vocabulary.own_word]) > 0
    return np.where(is_hit, FOCUS, np.where(columns.total(columns.exchange, is_hit) > 0, NEAR_FOCUS, 1.0))
