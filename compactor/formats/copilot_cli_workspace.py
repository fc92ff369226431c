"""The file beside a Copilot CLI log, from which the app's picker takes the session's title."""

import json
import re
from contextlib import suppress
from pathlib import Path

from compactor.formats.fields import iso_now
from compactor.patterns import lazy_pattern

WORKSPACE = "workspace.yaml"
# A name of several lines is the first prompt, and no title.
_NAME = lazy_pattern(r"""^name: (?:'(.*)'|(".*")|([^|>'"].*))$""", re.MULTILINE)


def title_beside(log: Path) -> str | None:
    with suppress(OSError, ValueError):
        if name := _NAME.search(log.with_name(WORKSPACE).read_text(encoding="utf-8")):
            return json.loads(name[2]) if name[2] else name[3] or name[1].replace("''", "'")
    return None


def workspace_text(session: str, folder: str | None, title: str | None) -> str:
    """Unless the name counts as the user's, the app replaces it with the next prompt."""
    fields = {"id": session, "cwd": folder, "name": title, "user_named": bool(title)}
    fields |= dict.fromkeys(("created_at", "updated_at"), iso_now())
    return "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items() if value)
