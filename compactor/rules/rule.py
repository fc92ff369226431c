"""A line of the identity block."""

from typing import NamedTuple

# The number of a message that an app's own summary has replaced.
SUPERSEDED = 0


class Rule(NamedTuple):
    """A standing rule or decision in the user's words, with all that governs it."""

    number: int
    text: str
    # The message whose pinned rule this one put an end to.
    replaces: int | None = None
    speaker: str | None = None
