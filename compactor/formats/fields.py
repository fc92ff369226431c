"""Forgiving access to JSON fields, and fresh ids and times."""

import os
import shlex
import subprocess
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

ID_KEYS = ("id", "uuid", "sessionId", "session_id", "conversation_id", "conversationId", "chat_id", "thread_id")
# How far into a list a format looks for its own marks.
PROBE = 50


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: object) -> int | None:
    """A whole number, also as 2.0 or "2"."""
    digits = str(value).removesuffix(".0") if isinstance(value, int | float | str) else ""
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def dicts(value: object) -> list[dict[str, Any]]:
    """The objects in a list."""
    return [item for item in as_list(value) if isinstance(item, dict)]


def first_dicts(value: object) -> list[dict[str, Any]]:
    """The objects at the start of a list, which are enough to tell its format."""
    return dicts(as_list(value)[:PROBE])


def dig(value: object, *keys: str) -> Any:
    """A nested field, or None."""
    for key in keys:
        value = as_dict(value).get(key)
    return value


def last_text(items: Sequence[Any], *keys: str) -> str | None:
    """A nested field of the last item that has text in it."""
    return next(filter(None, (as_text(dig(item, *keys)) for item in reversed(items))), None)


def last_place(items: Sequence[Any], test: Callable[[Any], object]) -> int:
    """Where the last item that passes the test is, or else 0."""
    return next((place for place in reversed(range(len(items))) if test(items[place])), 0)


def keyword(value: object) -> str:
    """A role or type name, whatever its case."""
    return as_text(value).strip().lower()


def whole_characters(text: str) -> str:
    """Half an emoji, which providers refuse, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def new_id() -> str:
    return str(uuid.uuid4())


def with_new_ids(root: dict[str, Any]) -> dict[str, Any]:
    """A copy in which the ids of the chat or session are fresh."""
    fresh = new_id()
    return {key: fresh if key in ID_KEYS and as_text(value) else value for key, value in root.items()}


def only(value: object, *keys: str) -> dict[str, Any]:
    return {key: item for key, item in as_dict(value).items() if key in keys}


def without(value: object, *keys: str) -> dict[str, Any]:
    return {key: item for key, item in as_dict(value).items() if key not in keys}


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def app_folder(variable: str, default: str | Path) -> Path:
    """Where an app keeps its files: the folder that the variable names, or one in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / default)


def iso_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def shell_line(words: Iterable[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def shell_path(path: Path) -> str:
    """The path as it is typed in a command, from any folder."""
    return shell_line([str(path.absolute())])
