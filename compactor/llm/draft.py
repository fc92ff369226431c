"""A model's checked entries at any size: cut down if they are too long, and filled up with the chat's own words."""

from collections import defaultdict
from dataclasses import replace

from compactor.chat import Message
from compactor.llm.merging import merge, sources_of
from compactor.offline.offer import make_offer
from compactor.offline.selection import Quota, Selection
from compactor.offline.summariser import entries_of
from compactor.summary.engine import Brief, Usage
from compactor.transcript.trimming import trim_transcript

# What the model chose to say outweighs all but the best of what it left out, whose weight is at most 1.
WRITTEN_WEIGHT, LACKING_WEIGHT = 1.5, 1.0
# A text that takes no more than this of the room is taken first. A longer one competes by its worth.
FITS = 1.1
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
        offer = make_offer(brief, weightless=merged.said)
        for statement in brief.transcript.statements:
            if statement.is_reworded:
                offer.bases[statement.index] = 0
        favoured = dict.fromkeys([*merged.written, *merged.verbatim, *garbled])
        chosen = [s for s in favoured if not (s.is_lead_in or s in brief.pinning.pinned)]
        for statement in chosen:
            offer.weights[statement.index] += WRITTEN_WEIGHT
            offer.bases[statement.index] = WRITTEN_BASE * offer.costs[statement.index]
        for statement in merged.lacking:
            offer.weights[statement.index] += LACKING_WEIGHT
        rules_first, bearings, *rest = offer.first
        turns = brief.transcript.turns
        passed_over = [s for s in bearings.statements if turns[s.turn].message.number not in texts]
        size = sum(offer.costs[s.index] for s in chosen) + brief.label_tokens * len(texts)
        # Those that bring none of the chat's own statements with them go first.
        chosen.sort(
            key=lambda s: sum(offer.costs[n.index] for n in s.needs if n not in favoured) / offer.costs[s.index]
        )
        whole = Quota(chosen * (size <= FITS * brief.tokens))
        offer.first = [rules_first, bearings._replace(statements=passed_over), whole, *rest]
        self._selection = Selection(offer)

    def within(self, tokens: int) -> list[Message]:
        chosen, turns = set(self._selection.within(tokens)), self._transcript.turns
        # Where the chat's own statement had to be kept, the model's shorter one would only repeat it.
        repeats = {written for written in chosen & self._fuller.keys() if chosen.issuperset(self._fuller[written])}
        for written in self._fuller:
            written.is_reworded = written in repeats
        restored = sum(turns[statement.turn].message.number in self._covered for statement in chosen - self._written)
        self.usage = replace(self.usage, restored=restored)
        return entries_of(list(chosen - repeats), self._transcript)
