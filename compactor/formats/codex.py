"""Codex CLI rollouts: a log of Responses items, among events that repeat them for display."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import NAME_DIGITS, Format, NewChat, session_id
from compactor.formats.blocks import text_block
from compactor.formats.codex_history import Line, base_of, current_rollouts, meta_of, sessions_folder, with_bases
from compactor.formats.codex_items import live_items, read_rollout
from compactor.formats.codex_session import context_line, folder_of, name_line, own_title, with_name
from compactor.formats.container import first_lines
from compactor.formats.fields import as_text, dicts, dig, first_dicts, iso_now, keyword, only
from compactor.formats.responses import message_item, opaque_history
from compactor.formats.resume import Resume, plain_name
from compactor.formats.titles import title_of

# Not the fields of forks and sub-agents, nor `history_mode`, which needs numbered lines.
KEPT_META = ("originator", "cli_version", "model_provider", "base_instructions", "git")


class Codex(Format):
    name = "codex"
    converts_as = "jsonl"
    is_coding_agent = True
    program = "codex"

    def recognises(self, record: Any) -> bool:
        return any(
            ("payload" in line and keyword(line.get("type")) in ("session_meta", "response_item"))
            # The earliest rollouts have bare items.
            or line.get("record_type") == "state"
            for line in first_dicts(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.project = folder_of(record)
        chat.event("first branch", dig(meta_of(record), "git", "branch"))
        chat.chat.title = own_title(record)
        read_rollout(record, chat)
        if base := base_of(meta_of(record)):
            chat.system(f"The earlier turns of this chat are not here. They are in the Codex rollout {base}.")

    def completed(self, record: Any, path: Path | None) -> tuple[Any, list[str]]:
        return with_bases(with_name(record), path)

    def compose(self, record: Any, new: NewChat) -> Any:
        now, session, title = iso_now(), session_id(new.key), title_of(new.old)
        meta = {"id": session, "timestamp": now, "cwd": new.old.project or str(Path.cwd())}
        meta |= {"originator": "compact", "cli_version": "0.0.0", "source": "cli", **only(meta_of(record), *KEPT_META)}
        # A thread that names a provider resumes with no other, so only one that the user set up is named.
        if meta.get("model_provider") == "openai":
            del meta["model_provider"]
        lines: list[tuple[str, Line]] = [("session_meta", meta), *context_line(record), name_line(session, title)]
        for text in new.system:
            lines.append(
                ("response_item", {"type": "message", "role": "developer", "content": text_block(text, "input_text")})
            )
        old_items = (entry.item for entry in live_items(dicts(record), ChatBuilder()))
        lines += [("response_item", item) for item in opaque_history(old_items)]
        # The picker shows the first of the user's events, unless the app's index has a name.
        lines.append(("event_msg", {"type": "user_message", "message": title}))
        for message in new.messages:
            # The model sees the item and the user the event.
            event = {"type": "user_message" if message.role == "user" else "agent_message", "message": message.text}
            lines += [("response_item", message_item(message)), ("event_msg", event)]
        return [{"timestamp": now, "type": kind, "payload": payload} for kind, payload in lines]

    def resume(self, path: Path, record: Any) -> Resume:
        session = plain_name(meta_of(record).get("id"))
        is_found = any(sessions_folder().rglob(f"rollout-*-{session}*.jsonl"))
        place = None if is_found else sessions_folder() / f"{datetime.now():%Y/%m/%d}" / _rollout_name(session)
        return Resume((self.program, "resume", session), folder_of(record), place)

    def file_name(self, stem: str, extension: str, key: str) -> str:
        return _rollout_name(session_id(key))

    def name_pattern(self, key: str) -> str | None:
        return f"rollout-*-{key[:NAME_DIGITS]}-*.jsonl"

    def session_files(self, folder: Path) -> Iterable[Path]:
        return current_rollouts(sessions_folder().rglob("rollout-*.jsonl"))

    def is_session_of(self, path: Path, folder: Path) -> bool:
        meta = meta_of(list(first_lines(path, 1)))
        return Path(as_text(meta.get("cwd"))) == folder and not dig(meta, "source", "subagent")


def _rollout_name(session: str) -> str:
    return f"rollout-{datetime.now():%Y-%m-%dT%H-%M-%S}-{session}.jsonl"
