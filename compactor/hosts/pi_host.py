"""pi: one extension adds to its summary or replaces it."""

from pathlib import Path

from compactor.formats.fields import app_folder, dig, only
from compactor.hosts.host import OWN_NAME, Event, Host
from compactor.hosts.saved_session import SavedSession


class PiHost(Host):
    name = "pi"
    title = "pi"
    next_step = "Start pi again, or type /reload in it, for this to take effect."

    @property
    def folder(self) -> Path:
        return app_folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def files(self, *, replace: bool | None) -> dict[Path, bytes | None]:
        script = None if replace is None else self.script("pi_extension.js", replace=replace)
        return {self.folder / "extensions" / f"{OWN_NAME}.js": script}

    def answer(self, event: Event, *, replace: bool) -> Event | None:
        from compactor.hosts.briefing import addition, replacement

        session = SavedSession.named_in(event, self.name)
        # After a jump in the app's tree, the file's last entry is on another branch.
        ids = [dig(line, "id") for line in session.lines]
        if (leaf := event.get("leaf")) and leaf in ids:
            del session.lines[ids.index(leaf) + 1 :]
        if not replace:
            return {"addition": addition(session)}
        summary = replacement(session, event)
        return {"compaction": {"summary": summary, **only(event, "firstKeptEntryId", "tokensBefore")}}
