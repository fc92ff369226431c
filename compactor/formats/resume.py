"""How an app is started on a saved chat. `--resume` runs it, and the report shows it as the next step."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from compactor.formats.fields import as_text, shell_line, shell_path
from compactor.patterns import lazy_pattern

_PLAIN = lazy_pattern(r"\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Resume:
    # The program and arguments that open the chat.
    command: tuple[str, ...]
    # The session's working folder.
    folder: str | None = None
    # Where the file has to be copied for the app to list it, if it is not there.
    place: Path | None = None
    # The name and text of each further file that the app wants beside that copy.
    beside: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    # The command opens the file wherever it is, so only the list needs the copy.
    opens_path: bool = False
    # A command that must succeed first, such as an import.
    before: tuple[str, ...] = ()

    def as_step(self) -> str:
        commands = [shell_line(command) for command in (self.before, self.command) if command]
        if not (folder := starting_folder(self.folder)).samefile("."):
            commands.insert(0, f"cd {shell_path(folder)}")
        copy = f"copy it to {self.place}, then: " if self.place and not self.opens_path else ""
        return copy + " && ".join(commands)


def starting_folder(folder: str | None) -> Path:
    """The current folder stands in for one that is unknown, gone, or on another machine."""
    return Path(folder) if folder and os.path.isdir(folder) else Path()  # noqa: PTH112


def plain_name(value: object) -> str:
    """An id or name from a file, or "" if it could pass for an option, a path or a pattern."""
    return as_text(value) if _PLAIN.fullmatch(as_text(value)) else ""
