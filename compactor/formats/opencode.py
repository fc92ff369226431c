"""opencode's export: messages of typed parts."""

import secrets
from pathlib import Path
from typing import Any

from compactor.chat import Speaker
from compactor.filtering import ChatBuilder, reports_failure
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import speaker_of
from compactor.formats.fields import as_dict, as_text, dicts, dig, first_dicts, keyword, now_ms, only
from compactor.formats.gemini_api import media_kind
from compactor.formats.resume import Resume, plain_name
from compactor.formats.titles import title_of

Item = dict[str, Any]

KEPT_INFO = ("slug", "projectID", "directory", "version")
# What the app calls a session until a model has named it.
_UNNAMED = ("New session - ", "Child session - ")
_BOOKKEEPING = ("step-start", "step-finish", "patch", "snapshot", "compaction", "agent", "retry")
NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}
_FEEDBACK = "with the following feedback:"


class OpenCode(Format):
    name = "opencode"
    is_coding_agent = True
    program = "opencode"

    def recognises(self, record: Any) -> bool:
        return any("info" in message and "parts" in message for message in first_dicts(dig(record, "messages")))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.project = as_text(dig(record, "info", "directory")) or None
        chat.chat.title = own_title(record)
        messages = dicts(dig(record, "messages"))
        superseded, live = _branch(messages, dig(record, "info", "revert", "messageID"))
        chat.inactive(len(messages) - len(live))
        chat.system(_last_user(record).get("system"))
        is_child = bool(dig(record, "info", "parentID"))
        with chat.superseded() as earlier:
            _read_messages(superseded, earlier, is_child)
        _read_messages(live, chat, is_child)

    def compose(self, record: Any, new: NewChat) -> Any:
        # Import keeps the old text under any id that it already has.
        start = now_ms() - len(new.messages)
        session, asked = new_ordered_id("ses", ~(start << 12)), new_ordered_id("msg", start << 12)
        user = {"agent": "build", "model": {"providerID": "", "modelID": ""}} | only(
            _last_user(record), "agent", "model", "variant", "system"
        )
        folder = new.old.project or ""
        reply = {"mode": user["agent"], "agent": user["agent"], **only(user["model"], "providerID", "modelID")}
        reply |= {"path": {"cwd": folder, "root": folder}, "cost": 0, "tokens": NO_TOKENS, "finish": "stop"}
        messages = []
        for time, message in enumerate(new.messages, start + 1):
            own = new_ordered_id("msg", time << 12)
            info: Item = {"id": own, "sessionID": session, "role": message.role, "time": {"created": time}}
            if message.role == "user":
                info, asked = info | user, own
            else:
                info |= {**reply, "parentID": asked, "time": {"created": time, "completed": time}}
            part = {"id": new_ordered_id("prt", time << 12), "sessionID": session, "messageID": own}
            messages.append({"info": info, "parts": [{**part, "type": "text", "text": message.text}]})
        times = {"created": start, "updated": now_ms()}
        about = {"id": session, **only(record.get("info"), *KEPT_INFO), "title": title_of(new.old), "time": times}
        return {"info": about, "messages": messages}

    def resume(self, path: Path, record: Any) -> Resume:
        return Resume(
            (self.program, "--session", plain_name(dig(record, "info", "id"))),
            as_text(dig(record, "info", "directory")),
            before=(self.program, "import", str(path.absolute())),
        )


def new_ordered_id(prefix: str, order: int) -> str:
    """The app sorts by id, so each starts with a time code."""
    return f"{prefix}_{order % (1 << 48):012x}{secrets.token_hex(7)}"


def own_title(record: Any) -> str | None:
    title = as_text(dig(record, "info", "title"))
    return None if title.startswith(_UNNAMED) else title or None


def read_tool(name: object, call_id: object, state: Item, chat: ChatBuilder) -> None:
    failed = state.get("status") == "error" or reports_failure(only(state.get("metadata"), "exit"))
    chat.call(name, state.get("input"), call_id)
    if keyword(state.get("status")) not in ("pending", "streaming", "running"):
        chat.result(state.get("output") or state.get("error"), call_id, failed=failed)
    if (error := as_text(state.get("error"))).removeprefix("Error: ").startswith("The user rejected"):
        chat.say("user", error.partition(_FEEDBACK)[2].strip())


def _last_user(record: Any) -> Item:
    infos = (as_dict(message.get("info")) for message in reversed(dicts(dig(record, "messages"))))
    return next((info for info in infos if keyword(info.get("role")) == "user"), {})


def _is_summary(message: Item) -> bool:
    # On a user's message, `summary` is an object of diffs.
    return dig(message, "info", "summary") is True


def _branch(messages: list[Item], reverted: object) -> tuple[list[Item], list[Item]]:
    """What the app's last summary replaced; then that summary, the turns that it kept, and all that was not undone."""
    ids = [dig(message, "info", "id") for message in messages]
    messages = messages[: ids.index(reverted)] if reverted and reverted in ids else messages
    for index in reversed(range(len(messages))):
        if _is_summary(messages[index]) and not dig(messages[index], "info", "error"):
            tails = [part.get("tail_start_id") for part in dicts(messages[index - 1].get("parts"))]
            start = next((ids.index(tail) for tail in tails if tail and tail in ids), index)
            return messages[:start], [messages[index], *messages[start:index], *messages[index + 1 :]]
    return [], messages


def _read_messages(messages: list[Item], chat: ChatBuilder, is_child: bool) -> None:
    for message in messages:
        chat.begin(dig(message, "info", "time", "created"))
        if speaker := "summary" if _is_summary(message) else speaker_of(dig(message, "info", "role"), chat):
            if is_child and speaker == "user":
                speaker = chat.as_parent_agent()
            for part in dicts(message.get("parts")):
                _read_part(part, speaker, chat)


def _read_part(part: Item, role: Speaker, chat: ChatBuilder) -> None:
    match keyword(part.get("type")):
        case "text" if part.get("synthetic") or part.get("ignored"):
            chat.remove("injected text", part.get("text"))
        case "text":
            chat.say(role, part.get("text"))
        case "reasoning":
            chat.remove("thinking block", part.get("text"))
        case "file":
            chat.attachment(role, media_kind(part.get("mime")), part.get("filename"))
        case "subtask":
            chat.say(role, part.get("prompt"))
        case "tool":
            read_tool(part.get("tool"), part.get("callID"), as_dict(part.get("state")), chat)
        case kind if kind not in _BOOKKEEPING:
            chat.remove("unknown item")
