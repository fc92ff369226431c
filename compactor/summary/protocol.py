"""What a summariser is given and what it gives back."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple, Protocol

from compactor.chat import Message, Speaker


class Entry(NamedTuple):
    """What the summary keeps of one message."""

    number: int
    speaker: Speaker
    text: str
    day: str | None = None


class Rule(NamedTuple):
    """A standing rule or decision, in the user's words."""

    number: int
    text: str
    # The message whose rule this one changes.
    replaces: int | None = None
    # Log-odds that it is a rule at all.
    sureness: float = 0.0
    # Its place among the user's sentences.
    place: int = 0


@dataclass(frozen=True)
class Labels:
    """How entries are labelled. In a chat of short turns, most go without their number."""

    short: bool = False
    names: dict[Speaker, str] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        """About what each entry's label costs."""
        return 1 if self.short else 5


@dataclass(frozen=True)
class Brief:
    """One chat to summarise. Secrets are already masked everywhere in it."""

    # Numbered and in order. Their calls are listed by code, so entries need not repeat them.
    messages: list[Message]
    # About how many tokens the entries will get.
    budget: int
    labels: Labels = field(default_factory=Labels)
    # Already in the identity block.
    pinned: list[Rule] = field(default_factory=list)
    # Rules that did not fit there, and compete first for the budget.
    unpinned: list[Rule] = field(default_factory=list)
    # The last turns, which follow the summary word for word.
    following: list[Message] = field(default_factory=list)
    # Entries from this message on are shown as "Where things stand".
    state_from: int | None = None
    focus: str | None = None
    # Sentences that may be rules. They count for more, and are kept whole or not at all.
    favoured: list[Rule] = field(default_factory=list)


@dataclass(frozen=True)
class Usage:
    """What a model run took. In a dry run, what it would take."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # US dollars; None when the model's price is unknown.
    cost: float | None = 0.0
    pieces: int = 0
    offline_pieces: int = 0
    reused_pieces: int = 0
    dropped: int = 0
    restored: int = 0
    # Names of the cached pieces, which can go once the result is saved.
    cached: tuple[str, ...] = ()

    def __add__(self, other: "Usage") -> "Usage":
        pairs = {f.name: (getattr(self, f.name), getattr(other, f.name)) for f in fields(self)}
        return Usage(**{name: None if None in pair else pair[0] + pair[1] for name, pair in pairs.items()})  # type: ignore[arg-type]


class Draft(Protocol):
    """A summary that can be had at any size, so that code can measure it and ask again."""

    def within(self, tokens: int) -> list[Entry]:
        """The best entries, in order, that take about this many tokens with their labels."""

    @property
    def usage(self) -> Usage | None:
        """What the model took, as of the last `within`; None offline."""


class Summariser(Protocol):
    @property
    def name(self) -> str: ...

    def draft(self, brief: Brief) -> Draft: ...

    def estimate(self, brief: Brief) -> Usage | None:
        """What `draft` would take, with no call."""

    def saved(self, usage: Usage) -> None:
        """The result is safe, so anything kept for a rerun can go."""

    def close(self) -> None:
        """The run is over or was interrupted: start no more work."""


class Listener(Protocol):
    """Hears from a summariser as it works, on any thread."""

    def notice(self, text: str) -> None: ...

    def pieces(self, *, added: int = 0, finished: int = 0) -> None: ...
