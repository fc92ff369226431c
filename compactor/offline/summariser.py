"""Put the offline stages together."""

from itertools import groupby

from compactor.chat import Message
from compactor.offline.exchanges import outcomes
from compactor.offline.offer import make_offer
from compactor.offline.selection import Selection
from compactor.room import resize
from compactor.settings import OFFLINE
from compactor.summary.engine import Brief, Usage
from compactor.text.quoting import quote
from compactor.text.statement import Statement
from compactor.tokens import count_tokens
from compactor.transcript import Transcript, Turn, read_transcript
from compactor.transcript.trimming import trim_transcript


class OfflineDraft:
    usage = None

    def __init__(self, brief: Brief) -> None:
        self._transcript = brief.transcript
        trim_transcript(brief.transcript, spared=brief.pinning.rule_like)
        offer = make_offer(brief)
        for statement, outcome in outcomes(brief.transcript, offer.weights):
            statement.need(outcome)
        self._selection = Selection(offer)

    def within(self, tokens: int) -> list[Message]:
        return entries_of(self._selection.within(tokens), self._transcript)


def entries_of(chosen: list[Statement], transcript: Transcript) -> list[Message]:
    entries = []
    for place, own in groupby(sorted(chosen, key=lambda s: s.index), key=lambda statement: statement.turn):
        message, text = transcript.turns[place].message, quote(list(own), transcript.statements)
        entries.append(Message(message.role, text, day=message.day, number=message.number, name=message.name))
    return entries


class OfflineSummariser:
    name = OFFLINE

    def draft(self, brief: Brief) -> OfflineDraft:
        return OfflineDraft(brief)

    def estimate(self, brief: Brief) -> None:
        return None

    def saved(self, usage: Usage) -> None:
        pass

    def close(self) -> None:
        pass


def shorten(message: Message, tokens: int) -> str:
    """One message's text in at most this many tokens."""
    draft = OfflineDraft(Brief(read_transcript([Turn(message)], room=tokens), tokens, label_tokens=0))
    return resize(lambda asked: "".join(entry.text for entry in draft.within(asked)), count_tokens, tokens)[0]
