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
    weight: float
    # The block that it is in, unless that is prose.
    block: Block | None = None
    # Statements without which it would be unclear or untrue.
    needs: tuple["Statement", ...] = ()
    # Its place among all the chat's statements.
    index: int = 0
    # It goes on a sentence that an earlier statement began.
    continues: bool = False
    # It is in the identity block, so it counts as said and is not written again.
    is_pinned: bool = False
