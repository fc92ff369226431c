"""What a summariser is given and what it gives back."""

from dataclasses import dataclass, field, fields
from typing import Protocol

from compactor.chat import Message
from compactor.rules.pinning import Pinning
from compactor.transcript import Transcript


@dataclass(frozen=True)
class Brief:
    """One chat to summarise. Secrets are already masked everywhere in it."""

    transcript: Transcript
    # About how many tokens the entries will get, and what each one's label costs.
    tokens: int
    label_tokens: int = 5
    pinning: Pinning = field(default_factory=Pinning)
    # Entries from this message on are shown as "Where things stand".
    state_from: int | None = None
    focus: str | None = None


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

    def within(self, tokens: int) -> list[Message]:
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
