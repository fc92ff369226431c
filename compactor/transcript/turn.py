"""A message with its statements."""

from dataclasses import dataclass, field
from typing import Literal

from compactor.chat import Message
from compactor.text.statement import Statement

TurnKind = Literal[
    # To be summarised.
    "new",
    # An entry of our own earlier summary, and a rule from its identity block. Neither is ever reworded.
    "entry",
    "rule",
    # It follows the summary whole.
    "following",
    # It is shown elsewhere in short, or an app's own summary took its place.
    "rules only",
]


@dataclass(slots=True, eq=False)
class Turn:
    message: Message
    kind: TurnKind = "new"
    statements: list[Statement] = field(default_factory=list)
    is_users: bool = field(init=False)
    speaker: tuple[str, str | None] = field(init=False)

    def __post_init__(self) -> None:
        self.is_users, self.speaker = self.message.role == "user", (self.message.role, self.message.name)

    @property
    def is_summarised(self) -> bool:
        """Whether its statements can be entries of the summary."""
        return self.kind not in ("following", "rules only")

    def opening(self) -> Statement | None:
        """The first statement that says something by itself."""
        for statement in self.statements:
            if not (statement.is_filler or statement.is_lead_in):
                return statement
        return None


def is_work(turns: list[Turn]) -> bool:
    """Whether an agent works on files in it."""
    return any(call.kind in ("edit", "run", "read") for turn in turns for call in turn.message.calls)
