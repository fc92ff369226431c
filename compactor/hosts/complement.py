"""Choose statements to stand beside an app's summary, which is not there to be read when the hook runs."""

from compactor.chat import Message
from compactor.offline.offer import make_offer
from compactor.offline.selection import Selection
from compactor.offline.summariser import entries_of
from compactor.summary.engine import Brief
from compactor.transcript.trimming import trim_transcript

# How likely the app's summary is to lack a statement, against the assistant's words from before its last summary.
# It is written from the messages since that one, and asked for the user's words and the current work above all.
SINCE_LAST_SUMMARY, USERS_WORDS, CURRENT_WORK = 0.5, 0.1, 0.05
CURRENT_SHARE = 0.2


class Complement:
    usage = None

    def __init__(self, brief: Brief, summarised: int) -> None:
        """`summarised` is the number of the last message that the app's previous summary covered."""
        transcript = self._transcript = brief.transcript
        trim_transcript(transcript, spared=brief.pinning.rule_like)
        offer = make_offer(brief)
        fresh = [s for s in offer.statements if transcript.turns[s.turn].message.number > summarised]
        for place, statement in enumerate(fresh):
            is_current, is_users = place > len(fresh) * (1 - CURRENT_SHARE), transcript.turns[statement.turn].is_users
            offer.weights[statement.index] *= (
                CURRENT_WORK if is_current else USERS_WORDS if is_users else SINCE_LAST_SUMMARY
            )
        self._selection = Selection(offer)

    def within(self, tokens: int) -> list[Message]:
        return entries_of(self._selection.within(tokens), self._transcript)
