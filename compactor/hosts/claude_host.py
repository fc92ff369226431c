"""Claude Code: a hook adds to its summary, or a mod replaces it."""

import json
from itertools import takewhile
from pathlib import Path
from typing import Any

from compactor.filtering.handovers import split_handover
from compactor.formats.claude_code_branch import Line, is_spoken
from compactor.formats.claude_code_session import projects_folder
from compactor.formats.fields import as_text, dicts, last_place
from compactor.hosts.host import OWN_NAME, Event, Host
from compactor.hosts.saved_session import SavedSession
from compactor.hosts.session_start import COMPACTED, added_context, with_hook


class ClaudeHost(Host):
    name = "claude-code"
    title = "Claude Code"
    next_step = "Start Claude Code again for this to take effect."

    @property
    def folder(self) -> Path:
        return projects_folder().parent

    def files(self, *, replace: bool | None) -> dict[Path, bytes | None]:
        # The app loads a plugin in this folder with no marketplace and no setting.
        plugin, settings = self.folder / "skills" / OWN_NAME, self.folder / "settings.json"
        manifest = {"name": OWN_NAME, "description": "Compacts the conversation with no model call."}
        mod = {
            plugin / "hooks" / "compact.js": self.script("claude_mod.js", replace=True),
            plugin / "hooks" / "hooks.json": json.dumps({"modules": ["./compact.js"]}).encode(),
            plugin / ".claude-plugin" / "plugin.json": json.dumps(manifest).encode(),
        }
        # The hook would also run after the mod, and say everything twice.
        command = self.command(replace=False) if replace is False else None
        return {settings: with_hook(settings, command), **(mod if replace else dict.fromkeys(mod))}

    def answer(self, event: Event, *, replace: bool) -> Event | None:
        # A sub-agent's event names the file of the main session, which lacks its messages.
        if event.get("agentId") or event.get("agent_id") or not (replace or event.get("source") == COMPACTED):
            return None
        from compactor.hosts.briefing import addition, replacement

        session = SavedSession.named_in(event, self.name)
        if not replace:
            return added_context(addition(session))
        messages = dicts(event.get("messages"))
        session.lines.extend(_unsaved_lines(messages, session.lines))
        text = replacement(session, event)
        # The app keeps a message whole, with its images, if it comes back with its handle.
        unanswered = list(takewhile(_is_request, reversed(messages)))[::-1]
        return {"messages": [{"role": "user", "text": text, "toolUses": []}, *unanswered]}


def _is_request(message: Event) -> bool:
    summary, _ = split_handover(as_text(message.get("text")))
    return message.get("role") == "user" and not (message.get("toolResults") or summary)


def _unsaved_lines(messages: list[Event], saved: list[Line]) -> list[Line]:
    """In mid-turn the file lags behind the app's newest calls and results. A handle is its line's id."""
    ids = [as_text(line.get("uuid")) for line in saved if is_spoken(line) and not line.get("isSidechain")]
    known, parent, lines = set(ids), "".join(ids[-1:]), []
    for message in messages[last_place(messages, lambda message: message.get("handle") in known) + 1 :]:
        if blocks := _blocks(message):
            role, own = message.get("role"), as_text(message.get("handle"))
            lines.append({"type": role, "uuid": own, "parentUuid": parent, "message": {"content": blocks}})
            parent = own
    return lines


def _blocks(message: Event) -> list[dict[str, Any]]:
    """Not the text in the user's role: only its line in the file tells whether a person typed it."""
    if message.get("role") == "user":
        return [
            {"type": "tool_result", "tool_use_id": result.get("tool_use_id")}
            | {"content": result.get("text"), "is_error": result.get("isError")}
            for result in dicts(message.get("toolResults"))
        ]
    return [{"type": "text", "text": message.get("text")}] + [
        {"type": "tool_use", "id": use.get("tool_use_id"), "name": use.get("tool"), "input": use.get("input")}
        for use in dicts(message.get("toolUses"))
    ]
