"""What happened to one input."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from compactor.chat import RemovedKind
from compactor.pipeline import Tokens
from compactor.settings import OFFLINE
from compactor.summary.engine import Usage

# "passed-over" is a file in a directory that turned out to be no input. It is only counted.
Status = Literal["written", "up-to-date", "skipped", "failed", "planned", "passed-over"]


@dataclass(frozen=True)
class Outcome:
    # None for standard input.
    source: Path | None
    status: Status
    output: Path | None = None
    reason: str | None = None
    format: str | None = None
    chats: int = 0
    engine: str | None = None
    tokens: Tokens | None = None
    removed: Counter[RemovedKind] = field(default_factory=Counter)
    secrets: int = 0
    usage: Usage | None = None
    notes: tuple[str, ...] = ()
    # Chats of a many-chat file that could not be read and were carried over.
    problems: tuple[str, ...] = ()
    next_step: str | None = None
    # The model cannot be used, so there is no point in going on.
    is_fatal: bool = False

    @property
    def ratio(self) -> float | None:
        if self.status not in ("written", "planned") or not self.tokens or not self.tokens.filtered:
            return None
        return self.tokens.ratio

    @property
    def has_failed(self) -> bool:
        return self.status == "failed" or bool(self.problems)

    def as_json(self) -> dict[str, Any]:
        usage = {key: value for key, value in asdict(self.usage).items() if key != "cached"} if self.usage else None
        return {
            "source": str(self.source or "-"),
            "output": str(self.output) if self.output else None,
            "status": self.status,
            "reason": self.reason,
            "format": self.format,
            "chats": self.chats,
            "engine": self.engine,
            "tokens": asdict(self.tokens) if self.tokens else None,
            "ratio": None if self.ratio is None else round(self.ratio, 3),
            "removed": dict(self.removed),
            "secrets": self.secrets,
            "usage": usage,
            "notes": [*self.notes, *self.problems],
            "next": self.next_step,
        }


def engine_name(summariser: str, usage: Usage | None) -> str:
    """A result is called model-written only if the model wrote some of it."""
    return summariser if usage and usage.offline_pieces < usage.pieces else OFFLINE
