"""Forgiving access to JSON fields, and fresh ids and times."""

import os
import shlex
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def dicts(value: object) -> list[dict[str, Any]]:
    """The objects in a list."""
    return [item for item in as_list(value) if isinstance(item, dict)]


def keyword(value: object) -> str:
    """A role or type name, whatever its case."""
    return as_text(value).strip().lower()


def new_id() -> str:
    return str(uuid.uuid4())


def iso_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def shell_path(path: Path) -> str:
    """The path as it is typed in a command, from any folder."""
    full = str(path.absolute())
    return subprocess.list2cmdline([full]) if os.name == "nt" else shlex.quote(full)
