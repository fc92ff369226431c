"""What Claude Code knows of a session besides its messages: folder, branch, model and title."""

import re
from collections.abc import Iterable
from pathlib import Path

from compactor.formats.claude_code_branch import Line
from compactor.formats.fields import app_folder, as_dict, as_text, dig, last_text

# The app cuts a longer folder name here and adds a hash.
_LONGEST_FOLDER = 200
# The model of a reply that the app made up itself.
SYNTHETIC = "<synthetic>"


def projects_folder() -> Path:
    return app_folder("CLAUDE_CONFIG_DIR", ".claude") / "projects"


def folder_name(project: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", project)


def is_listed(folder: Path) -> bool:
    """Whether the app's picker shows the sessions in this folder."""
    return folder.resolve().parent == projects_folder().resolve()


def listing_folder(project: Path) -> Path:
    return projects_folder() / folder_name(str(project))[:_LONGEST_FOLDER]


def sessions_in(project: Path) -> Iterable[Path]:
    name = folder_name(str(project))
    folder = name if len(name) <= _LONGEST_FOLDER else name[:_LONGEST_FOLDER] + "*"
    return projects_folder().glob(f"{folder}/*.jsonl")


def own_title(lines: list[Line]) -> str | None:
    """A name that the user gave wins over the app's."""
    return last_text(lines, "customTitle") or last_text(lines, "aiTitle")


def model_of(lines: list[Line]) -> str | None:
    return last_text([line for line in lines if dig(line, "message", "model") != SYNTHETIC], "message", "model")


def opening_lines(old: list[Line], session: str, title: str) -> list[Line]:
    """The title for the app's picker, and the worktree that the app has to enter again."""
    lines: list[Line] = [
        {"type": "custom-title", "customTitle": title}
        if last_text(old, "customTitle")
        else {"type": "ai-title", "aiTitle": title}
    ]
    states = [line.get("worktreeSession") for line in old if as_text(line.get("type")) == "worktree-state"]
    if states and (worktree := as_dict(states[-1])):
        lines.append({"type": "worktree-state", "worktreeSession": worktree | {"sessionId": session}})
    return [line | {"sessionId": session} for line in lines]
