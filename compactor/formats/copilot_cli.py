"""GitHub Copilot CLI sessions: a log of events, in a folder named by the session's id."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat, session_id
from compactor.formats.container import first_lines
from compactor.formats.copilot_cli_workspace import WORKSPACE, title_beside, workspace_text
from compactor.formats.fields import (
    app_folder,
    as_dict,
    as_text,
    dicts,
    dig,
    first_dicts,
    iso_now,
    keyword,
    last_place,
    last_text,
    new_id,
    only,
    whole_characters,
)
from compactor.formats.resume import Resume, plain_name
from compactor.formats.titles import title_of
from compactor.formats.tree import new_chain
from compactor.patterns import lazy_pattern

Event = dict[str, Any]

LOG = "events.jsonl"
TITLED = "session.title_changed"
_SPOKEN = ("user.message", "assistant.message")
_BOOKKEEPING = (
    *("session.", "model.", "hook.", "permission.", "skill.", "subagent.", "mcp.", "external_tool.", "tool_search."),
    *("assistant.turn_", "assistant.fusion_", "assistant.usage", "tool.execution_", "human_response.", "abort"),
)
_EXIT_CODE = lazy_pattern(r"exit code (-?\d+)>\s*\Z")
_ANSWER_LABEL = lazy_pattern(r"\AUser (?:responded|selected): ")


class CopilotCLI(Format):
    name = "copilot-cli"
    has_system_prompt = False
    is_coding_agent = True
    program = "copilot"

    def recognises(self, record: Any) -> bool:
        return any(_kind(event) in ("session.start", *_SPOKEN) and "data" in event for event in first_dicts(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        events = dicts(record)
        chat.chat.project = _folder(events)
        chat.chat.title = _title(events)
        superseded, summary, live = _split_at_compaction(_own(events))
        chat.inactive(len(_data_of(events, *_SPOKEN)) - len(_data_of(live, *_SPOKEN)))
        with chat.superseded() as earlier:
            _read_events(superseded, earlier)
        chat.say("summary", summary)
        _read_events(live, chat)

    def completed(self, record: Any, path: Path | None) -> tuple[Any, list[str]]:
        title = title_beside(path) if path and path.name == LOG else None
        return [*record, {"type": TITLED, "data": {"title": title}}] if title else record, []

    def compose(self, record: Any, new: NewChat) -> Any:
        now, events = iso_now(), _own(dicts(record))
        start: Event = {"sessionId": session_id(new.key), "version": 1, "producer": "copilot-agent", "startTime": now}
        start |= {"copilotVersion": "0.0.0", **only(_start(events), "copilotVersion"), **_model(events)}
        start["context"] = {"cwd": new.old.project or str(Path.cwd())}
        lines = [("session.start", start), (TITLED, {"title": title_of(new.old)})]
        lines += [(f"{m.role}.message", {"messageId": new_id(), "content": m.text}) for m in new.messages]
        return [
            {"type": kind, "data": data, "id": own, "timestamp": now, "parentId": parent}
            for (kind, data), (own, parent, _) in zip(lines, new_chain(len(lines)), strict=True)
        ]

    def resume(self, path: Path, record: Any) -> Resume:
        events = dicts(record)
        session, folder = plain_name(_start(events).get("sessionId")), _folder(events)
        place = _sessions() / session / LOG
        command = (self.program, session and f"--resume={session}")
        workspace = (WORKSPACE, whole_characters(workspace_text(session, folder, _title(events))))
        return Resume(command, folder, None if place.exists() else place, beside=(workspace,))

    def session_files(self, folder: Path) -> Iterable[Path]:
        return _sessions().glob(f"*/{LOG}")

    def is_session_of(self, path: Path, folder: Path) -> bool:
        return Path(_folder(dicts(list(first_lines(path, 1)))) or "") == folder


def _sessions() -> Path:
    return app_folder("COPILOT_HOME", ".copilot") / "session-state"


def _kind(event: Event) -> str:
    return keyword(event.get("type"))


def _data_of(events: list[Event], *kinds: str) -> list[Event]:
    return [as_dict(event.get("data")) for event in events if _kind(event) in kinds]


def _start(events: list[Event]) -> Event:
    return next(iter(_data_of(events, "session.start")), {})


def _title(events: list[Event]) -> str | None:
    return last_text(_data_of(events, TITLED), "title")


def _folder(events: list[Event]) -> str | None:
    settings = _data_of(events, "session.start", "session.resume", "session.context_changed")
    return last_text([data.get("context") or data for data in settings], "cwd")


def _model(events: list[Event]) -> Event:
    settings = _data_of(events, "session.start", "session.resume", "session.model_change")
    settings = [{**data, "selectedModel": data.get("newModel") or data.get("selectedModel")} for data in settings]
    return {key: value for key in ("selectedModel", "reasoningEffort") if (value := last_text(settings, key))}


def _own(events: list[Event]) -> list[Event]:
    """The main agent's events since its context was last cleared."""
    own = [event for event in events if not (event.get("agentId") or dig(event, "data", "parentToolCallId"))]
    return own[last_place(own, lambda event: _kind(event) == "session.context_cleared") :]


def _split_at_compaction(events: list[Event]) -> tuple[list[Event], object, list[Event]]:
    """The app summarises in the background, so its summary does not cover what was said in the meantime."""
    started, cut, summary = None, 0, None
    for place, event in enumerate(events):
        if _kind(event) == "session.compaction_start":
            started = place
        elif _kind(event) == "session.compaction_complete":
            if dig(event, "data", "success") and (text := dig(event, "data", "summaryContent")):
                cut, summary = place if started is None else started, text
            started = None
    return events[:cut], summary, events[cut:]


def _read_events(events: list[Event], chat: ChatBuilder) -> None:
    for event in events:
        data = as_dict(event.get("data"))
        match _kind(event):
            case "user.message" if _is_typed(data):
                chat.begin(event.get("timestamp"))
                chat.say("user", data.get("content"))
                for file in dicts(data.get("attachments")):
                    chat.attachment("user", "file", file.get("path") or file.get("displayName"))
            case "user.message" | "system.message" | "system.notification":
                chat.remove("injected text", data.get("content"))
            case "assistant.message":
                chat.begin(event.get("timestamp"))
                _read_reply(data, chat)
            case "assistant.reasoning":
                chat.remove("thinking block", data.get("content"))
            case "tool.user_requested":
                chat.begin(event.get("timestamp"))
                chat.say("user", f"! {as_text(dig(data, 'arguments', 'command'))}")
            case "tool.execution_complete":
                _read_result(data, chat)
            case "permission.completed":
                chat.say("user", dig(data, "result", "feedback"))
            case kind if not kind.startswith(_BOOKKEEPING):
                chat.remove("unknown item")


def _is_typed(message: Event) -> bool:
    """Skills, other agents and the app itself also write in the user's role, and name themselves as the source."""
    source = keyword(message.get("source")) or "user"
    return source.startswith(("user", "command")) and not message.get("isAutopilotContinuation")


def _read_reply(reply: Event, chat: ChatBuilder) -> None:
    if reply.get("reasoningText") or reply.get("reasoningOpaque"):
        chat.remove("thinking block", reply.get("reasoningText"))
    chat.say("assistant", reply.get("content"))
    for call in dicts(reply.get("toolRequests")):
        name, arguments = call.get("name"), call.get("arguments")
        chat.call(
            name, only(arguments, "question", "choices") if name == "ask_user" else arguments, call.get("toolCallId")
        )


def _read_result(data: Event, chat: ChatBuilder) -> None:
    output = as_text(dig(data, "result", "content") or dig(data, "error", "message"))
    code = _EXIT_CODE.search(output[-100:])
    failed = data.get("success") is False or bool(code and code[1] != "0")
    chat.result(_ANSWER_LABEL.sub("", output), data.get("toolCallId"), failed=failed)
