"""The unit of selection."""

from dataclasses import dataclass

from compactor.text.blocks import Block


@dataclass(slots=True, eq=False)
class Statement:
    """A sentence, a clause, a line of a log or a run of code lines."""

    # Its message's place in the list of messages.
    message: int
    text: str
    # What stands between it and the statement before it in the message.
    gap: str
    words: list[str]
    # The block that it is in, unless that is prose.
    block: Block | None = None
    # Statements without which it would be unclear or untrue.
    needs: tuple["Statement", ...] = ()
    # It goes on a sentence that an earlier statement began.
    continues: bool = False
    is_question: bool = False
    # It is in the identity block, so it counts as said and is not written again.
    is_pinned: bool = False
    # Its place among all the chat's statements.
    index: int = 0
    # Its telling words, pairs of them, paths and flags.
    features: tuple[str, ...] = ()
    weight: float = 1.0
    # Worth that its words do not show.
    bonus: float = 0.0
