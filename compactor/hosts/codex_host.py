"""Codex CLI: a hook adds to its summary. Nothing can replace that."""

from pathlib import Path

from compactor.filtering.handovers import split_handover
from compactor.formats.blocks import text_of
from compactor.formats.codex_history import Line, sessions_folder
from compactor.formats.fields import dig, last_place
from compactor.hosts.host import Event, Host
from compactor.hosts.saved_session import SavedSession
from compactor.hosts.session_start import COMPACTED, added_context, with_hook

# The app runs the hook only with the next prompt, and forgets it if the user quits before that.
SOURCES = (COMPACTED, "resume", "fork")


class CodexHost(Host):
    name = "codex"
    title = "Codex"
    can_replace = False
    next_step = "When Codex next starts, it asks you to trust the hook. Until you do, it skips the hook."

    @property
    def folder(self) -> Path:
        return sessions_folder().parent

    def files(self, *, replace: bool | None) -> dict[Path, bytes | None]:
        path = self.folder / "hooks.json"
        return {path: with_hook(path, None if replace is None else self.command(replace=False), "|".join(SOURCES))}

    def answer(self, event: Event, *, replace: bool) -> Event | None:
        if event.get("source") not in SOURCES or event.get("agent_id"):
            return None
        session = SavedSession.named_in(event, self.name)
        compaction = last_place(session.lines, lambda line: line.get("type") == "compacted")
        if compaction <= last_place(session.lines, _is_addition):
            return None
        from compactor.hosts.briefing import addition, utf8_length

        return added_context(addition(session, utf8_length))


def _is_addition(line: Line) -> bool:
    is_developers = dig(line, "payload", "role") == "developer"
    return is_developers and bool(split_handover(text_of(dig(line, "payload", "content")))[0])
