"""What Codex knows of a thread besides its messages: folder, model and name."""

import sys
from typing import Any

from compactor.formats.codex_history import Line, meta_of, sessions_folder
from compactor.formats.container import first_lines
from compactor.formats.fields import as_dict, as_text, dicts, dig, keyword, last_text, only

# The model, and the fields without which the app does not read the line. The rest repeats instructions.
KEPT_CONTEXT = ("model", "effort", "cwd", "approval_policy", "sandbox_policy", "summary")


def folder_of(record: Any) -> str | None:
    return last_text([meta_of(record), *_contexts(record)], "cwd")


def context_line(record: Any) -> list[tuple[str, Line]]:
    """The last turn's settings, if it has any, from which the app takes the model."""
    return [("turn_context", only(context, *KEPT_CONTEXT)) for context in _contexts(record)[-1:]]


def own_title(record: Any) -> str | None:
    return last_text(dicts(record), "payload", "thread_name")


def name_line(session: str, name: str) -> tuple[str, Line]:
    return "event_msg", {"type": "thread_name_updated", "thread_id": session, "thread_name": name}


def with_name(record: Any) -> Any:
    """The app keeps a thread's name in an index, outside its rollout."""
    session = as_text(meta_of(record).get("id"))
    index = first_lines(sessions_folder().with_name("session_index.jsonl"), sys.maxsize)
    if not (name := last_text([entry for entry in index if dig(entry, "id") == session], "thread_name")):
        return record
    kind, payload = name_line(session, name)
    return [*record, {"type": kind, "payload": payload}]


def _contexts(record: Any) -> list[Line]:
    return [as_dict(line.get("payload")) for line in dicts(record) if keyword(line.get("type")) == "turn_context"]
