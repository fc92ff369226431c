"""A model's checked entries at any size: cut down if they are too long, and filled up with the chat's own words."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate

from compactor.chat import Message
from compactor.llm.merging import Merged, merge, sources_of
from compactor.offline.exchanges import outcomes
from compactor.offline.offer import make_offer
from compactor.offline.roles import bearings
from compactor.offline.selection import Offer, Selection
from compactor.offline.summariser import entries_of
from compactor.summary.engine import Brief, Usage
from compactor.text.statement import Statement
from compactor.transcript.trimming import trim_transcript

# What the model chose to say outweighs all but the best of what it left out, whose weight is at most 1.
WRITTEN_WEIGHT, LACKING_WEIGHT = 1.5, 1.0
# A text that takes no more than this of the room is taken first. A longer one competes by its worth.
FITS = 1.1
# Of the room, what rules that are not pinned and the like may take before the model's text.
OBLIGATORY_SHARE = 0.25
# In rare words, for each of its tokens.
WRITTEN_BASE = 0.3


class ModelDraft:
    """One selection, as offline, among the model's statements and the chat's own."""

    def __init__(
        self, brief: Brief, written: list[Message], dropped: list[str], covered: set[int], usage: Usage
    ) -> None:
        """`dropped` failed the checks. `covered` numbers the messages for which the model gave a usable reply."""
        self.usage, self._covered, self._transcript = usage, covered, brief.transcript
        texts: dict[int, list[str]] = defaultdict(list)
        for entry in written:
            texts[entry.number].append(entry.text)
        trim_transcript(brief.transcript, spared=brief.pinning.rule_like)
        rules = brief.pinning.pinned.union(brief.pinning.unpinned)
        garbled = sources_of(dropped, brief.transcript)
        merged = merge(brief.transcript, {number: "\n".join(own) for number, own in texts.items()}, rules)
        self._written, self._fuller = set(merged.written), merged.fuller
        favoured = dict.fromkeys([*merged.written, *merged.verbatim, *garbled])
        chosen = [s for s in favoured if not (s.is_lead_in or s in brief.pinning.pinned)]
        offer = _offer_with(chosen, merged, brief)
        turns = brief.transcript.turns
        for statement, outcome in outcomes(brief.transcript, offer.weights):
            # Where the model passed over an outcome, the chat's longer wording would only push out what it chose.
            if outcome in self._written or turns[statement.turn].message.number not in texts:
                statement.need(outcome)
        offer.first += [s for s in bearings(brief) if chosen and turns[s.turn].message.number not in texts]
        size = sum(offer.costs[s.index] for s in chosen) + brief.label_tokens * len(texts)
        if size <= FITS * brief.tokens:
            ranked = sorted(chosen, key=lambda statement: self._rank(statement, offer))
            offer.first = _interleaved(offer.first, ranked, offer, brief.tokens)
        self._selection = Selection(offer)

    def _rank(self, statement: Statement, offer: Offer) -> tuple[int, float]:
        """What takes most of the chat's own, longer wording goes last, and then what is worth least."""
        quoted = sum(offer.costs[s.index] for s in (statement, *statement.needs) if s not in self._written)
        return quoted, -offer.weights[statement.index]

    def within(self, tokens: int) -> list[Message]:
        chosen, turns = set(self._selection.within(tokens)), self._transcript.turns
        # Where the chat's own statement had to be kept, the model's shorter one would only repeat it.
        repeats = {written for written in chosen & self._fuller.keys() if chosen.issuperset(self._fuller[written])}
        for written in self._fuller:
            written.is_reworded = written in repeats
        restored = sum(turns[statement.turn].message.number in self._covered for statement in chosen - self._written)
        self.usage = replace(self.usage, restored=restored)
        return entries_of(list(chosen - repeats), self._transcript)


def _offer_with(chosen: list[Statement], merged: Merged, brief: Brief) -> Offer:
    offer = make_offer(brief, weightless=merged.said)
    offer.bases[[statement.index for statement in offer.statements if statement.is_reworded]] = 0
    for statement in chosen:
        offer.weights[statement.index] += WRITTEN_WEIGHT
        offer.bases[statement.index] = WRITTEN_BASE * offer.costs[statement.index]
    for statement in merged.lacking:
        offer.weights[statement.index] += LACKING_WEIGHT
    return offer


def _interleaved(obligatory: list[Statement], chosen: list[Statement], offer: Offer, tokens: int) -> list[Statement]:
    """A chat that is nearly all decisions would leave no room for the model, which has read them too."""
    costs = (sum(offer.costs[member.index] for member in (s, *s.needs, *s.passage)) for s in obligatory)
    sure = bisect_right(list(accumulate(costs)), tokens * OBLIGATORY_SHARE)
    return [*obligatory[:sure], *chosen, *obligatory[sure:]]
