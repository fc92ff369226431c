"""What an app needs installed, and how its events are answered."""

import json
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

Event = dict[str, Any]

OWN_NAME = "chat-compactor"
# An app runs its hooks in the user's project. With -P, a module there cannot pass for one that we import.
PROGRAM = (Path(sys.executable).as_posix(), "-P", "-m", "compactor")
PATIENCE_SECONDS = 30


class Host(ABC):
    # Also the name of its sessions' format.
    name: ClassVar[str]
    title: ClassVar[str]
    can_replace: ClassVar[bool] = True
    # What the user has to do after a change.
    next_step: ClassVar[str]

    @property
    @abstractmethod
    def folder(self) -> Path:
        """Where the app keeps the user's settings."""

    @abstractmethod
    def files(self, *, replace: bool | None) -> dict[Path, bytes | None]:
        """What each file must hold, or None if it must be gone. `replace` is None for no installation at all."""

    @abstractmethod
    def answer(self, event: Event, *, replace: bool) -> Event | None:
        """None leaves the compaction to the app.

        It imports the engine only once it is needed, so that a broken library is a fault to log like any other.
        """

    @property
    def log(self) -> Path:
        return self.folder / f"{OWN_NAME}.log"

    def command(self, *, replace: bool) -> list[str]:
        return [*PROGRAM, "--hook", self.name, *["--replace"] * replace]

    def script(self, name: str, *, replace: bool) -> bytes:
        """One of the package's JavaScript files, with the command that it runs."""
        hook = {"command": self.command(replace=replace), "timeout": PATIENCE_SECONDS * 1000}
        opening = f"// Written by `compact --install {self.name}`.\nconst hook = {json.dumps(hook)};\n\n"
        return opening.encode() + Path(__file__).with_name(name).read_bytes()
