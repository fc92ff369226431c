"""The unit that is kept or left out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from compactor.text.layout import Block

# How a user's sentence came into their message. "listed" is under a line such as "Some ground rules:", and
# "doubtful" is in a long document or at the end of pasted text.
Provenance = Literal["typed", "listed", "doubtful", "pasted"]


class Wording(NamedTuple):
    """What a sentence sounds like, each in log-odds."""

    # "Never push to main."
    rule: float = -9.0
    # It narrows the sentence beside it: "Only on staging."
    limit: float = -9.0
    # It shows that the orders beside it are not the speaker's own: "Imagine a boss like this."
    frame: float = -9.0
    # It lifts, changes or takes back something earlier: "Forget that."
    undo: float = -9.0


UNSCORED = Wording()


@dataclass(slots=True, eq=False)
class Statement:
    """A sentence, a heading, a row, a line of a log or a run of code lines, with what governs it."""

    text: str
    words: list[str]
    # Its span in the message.
    start: int
    end: int
    # What parts it from the statement before, and the mark of the list item or heading that it opens.
    gap: str
    mark: str = ""
    paragraph: int = 0
    # The block that it is in, unless that is prose.
    block: Block | None = None
    # The heading, lead-in, list item or table header that it stands under.
    parent: "Statement | None" = None
    # It goes on a sentence that the statement before began.
    continues: bool = False
    is_question: bool = False
    ends_line: bool = False
    has_emphasis: bool = False
    # A heading, or a sentence that ends in a colon: it is there for what stands under it.
    is_lead_in: bool = False
    # Its message had a cut here already.
    cut_before: bool = False
    cut_after: bool = False

    # The rest is filled in by the transcript.
    index: int = 0
    turn: int = 0
    wording: Wording = UNSCORED
    # The kinds of cue that it has, such as "<forbid>".
    cues: tuple[str, ...] = ()
    provenance: Provenance = "typed"
    # A greeting or thanks, and a statement that another says in other words. Neither leaves a gap.
    is_filler: bool = False
    is_reworded: bool = False
    # Without these it would be unclear or untrue.
    needs: tuple["Statement", ...] = ()
    # The short message or paragraph that it is in, if that is kept or dropped whole.
    passage: tuple["Statement", ...] = ()

    def need(self, *others: "Statement") -> None:
        self.needs += tuple([other for other in others if other is not self and other not in self.needs])
