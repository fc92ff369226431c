"""A summary as structure. `render.py` and `parse.py` turn it into Markdown and back."""

from dataclasses import dataclass, field

from compactor.chat import Message
from compactor.summary.calls_made import CallMade
from compactor.summary.header import Header
from compactor.summary.identity import Identity
from compactor.summary.state import State


@dataclass(frozen=True)
class Summary:
    header: Header
    identity: Identity = field(default_factory=Identity)
    # What is kept of each message, in order.
    entries: list[Message] = field(default_factory=list)
    calls: list[CallMade] = field(default_factory=list)
    state: State = field(default_factory=State)
    # Entries from this message on are shown as "Where things stand".
    state_from: int | None = None
    # The number of a final answer that follows, where it says best where things stand.
    latest_answer: int | None = None
    # An entry that comes straight after the one before goes without its number.
    has_short_labels: bool = False
