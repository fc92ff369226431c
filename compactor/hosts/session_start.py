"""The SessionStart hook, which Claude Code and Codex set up and run alike after each compaction."""

import json
import re
from pathlib import Path
from typing import Any

from compactor.errors import CompactError, os_cause
from compactor.formats.fields import as_text, dicts, dig, shell_line
from compactor.hosts.host import PATIENCE_SECONDS, Event
from compactor.hosts.json_editing import rewritten

EVENT, COMPACTED = "SessionStart", "compact"

_OURS = re.compile(r"\bcompact(?:or)?(?:\.exe)?['\"]? --hook [\w-]+$")


def with_hook(path: Path, command: list[str] | None, matcher: str = COMPACTED) -> bytes | None:
    """A settings file with this command as our only hook, or with none. None if it would hold nothing."""
    try:
        old = path.read_bytes()
    except FileNotFoundError:
        old = None
    except OSError as error:
        raise CompactError(f"cannot read {path}: {os_cause(error)}") from error
    settings = _parsed(old or b"", path)
    groups = settings.get("hooks", {}).get(EVENT, [])
    if (wanted := _with_command(groups, command, matcher)) == groups:
        return old
    hooks = _with_key(settings.get("hooks", {}), EVENT, wanted)
    settings = _with_key(settings, "hooks", hooks)
    return rewritten((old or b"").decode(), settings).encode() if settings else None


def added_context(text: str) -> Event:
    return {"hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": text}}


def _parsed(data: bytes, path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(data.decode("utf-8-sig").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise CompactError(f"{path} is not valid JSON, so nothing was changed; mend it and run this again") from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not isinstance(hooks.get(EVENT, []), list):
        raise CompactError(f"{path} does not hold hooks in the known form, so nothing was changed")
    return dict(settings)


def _with_command(groups: list[Any], command: list[str] | None, matcher: str) -> list[Any]:
    """Ours keeps its place and what the user added to it, since Codex stores trust by place."""
    line = command and shell_line(command)
    result = []
    for group in groups:
        if not (ours := [hook for hook in dicts(dig(group, "hooks")) if _OURS.search(as_text(hook.get("command")))]):
            result.append(group)
            continue
        kept = [hook for hook in group["hooks"] if hook not in ours]
        if line:
            kept.insert(group["hooks"].index(ours[0]), ours[0] | {"command": line})
            line = None
        result += [group | {"hooks": kept}] if kept else []
    if line:
        hook = {"type": "command", "command": line, "timeout": PATIENCE_SECONDS}
        result.append({"matcher": matcher, "hooks": [hook]})
    return result


def _with_key(fields: dict[str, Any], key: str, value: object) -> dict[str, Any]:
    """Without the key, if the value is empty."""
    return {name: item for name, item in (fields | {key: value}).items() if name != key or value}
