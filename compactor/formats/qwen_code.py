"""Qwen Code sessions: lines linked like Claude Code's, around messages in Gemini's shape."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder, Tags, inside
from compactor.formats.base import Format, NewChat, session_id
from compactor.formats.blocks import blocks_of, text_of
from compactor.formats.container import first_lines
from compactor.formats.fields import (
    app_folder,
    as_text,
    dicts,
    dig,
    first_dicts,
    iso_now,
    keyword,
    last_place,
    last_text,
)
from compactor.formats.gemini_api import content_of, read_parts
from compactor.formats.resume import Resume, plain_name, starting_folder
from compactor.formats.titles import title_of
from compactor.formats.tree import last_branch, new_chain

Line = dict[str, Any]

_INJECTED = Tags("system-reminder", "task-notification", "qwen:user-prompt-submit-context")
_SNAPSHOT = Tags("state_snapshot")
_AFTER_SUMMARY = "\n\nResume the prior task using the summary above."
_TYPED_SUBTYPES = ("", "mid_turn_user_message", "realtime_message")
_MID_TURN = "\n[User message received during tool execution]: "
_FILES_START = "--- Content from referenced files ---"


class QwenCode(Format):
    name = "qwen-code"
    has_system_prompt = False
    is_coding_agent = True
    program = "qwen"

    def recognises(self, record: Any) -> bool:
        return any("uuid" in line and "sessionId" in line and _parts(line) for line in first_dicts(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        lines = dicts(record)
        chat.chat.project = last_text(lines, "cwd")
        chat.chat.title = last_text(lines, "systemPayload", "customTitle")
        branch = _branch(lines)
        cut = last_place(branch, _compressed)
        chat.inactive(sum(map(bool, map(_parts, lines))) - sum(map(bool, map(_parts, branch[cut:]))))
        with chat.superseded() as earlier:
            _read_lines(branch[:cut], earlier)
        _read_lines(branch[cut:], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        old = _branch(dicts(record))
        # The app resumes a session only in the folder that it names, so one that is not there will not do.
        folder = starting_folder(new.old.project).absolute()
        shared = {"sessionId": session_id(new.key), "timestamp": iso_now(), "cwd": str(folder)}
        shared |= {key: value for key in ("version", "gitBranch") if (value := last_text(old, key))}
        model = {"model": name} if (name := last_text(old, "model")) else {}
        lines: list[Line] = [
            {"type": message.role, "message": content_of(message), **model} for message in new.messages
        ]
        payloads = {
            line["subtype"]: line.get("systemPayload") for line in old if line.get("subtype") == "session_model"
        }
        payloads["custom_title"] = {"customTitle": title_of(new.old), "titleSource": "auto"}
        lines += [{"type": "system", "subtype": kind, "systemPayload": payload} for kind, payload in payloads.items()]
        return [
            {"uuid": own, "parentUuid": parent, **shared, **line}
            for line, (own, parent, _) in zip(lines, new_chain(len(lines)), strict=True)
        ]

    def resume(self, path: Path, record: Any) -> Resume:
        lines = dicts(record)
        session, folder = plain_name(last_text(lines, "sessionId")), last_text(lines, "cwd")
        place = _chats_of(folder or str(Path.cwd())) / f"{session}.jsonl"
        model = ("--model", name) if (name := last_text(lines, "model")) and not name.startswith("-") else ()
        return Resume((self.program, "--resume", session, *model), folder, None if place.exists() else place)

    def listed_name(self, folder: Path, key: str) -> str | None:
        return f"{session_id(key)}.jsonl" if folder.resolve().is_relative_to(_projects().resolve()) else None

    def session_files(self, folder: Path) -> Iterable[Path]:
        return _chats_of(str(folder)).glob("*.jsonl")

    def is_session_of(self, path: Path, folder: Path) -> bool:
        # my_app and my-app share a folder of sessions.
        return Path(last_text(list(first_lines(path, 1)), "cwd") or "") == folder


def _projects() -> Path:
    return app_folder("QWEN_RUNTIME_DIR", app_folder("QWEN_HOME", ".qwen")) / "projects"


def _chats_of(folder: str) -> Path:
    return _projects() / re.sub(r"[^a-zA-Z0-9]", "-", folder) / "chats"


def _parts(line: Line) -> list[Line]:
    return blocks_of(dig(line, "message", "parts"))


def _branch(lines: list[Line]) -> list[Line]:
    return last_branch([line for line in lines if not line.get("isSidechain")] or lines, "uuid", "parentUuid")


def _compressed(line: Line) -> list[Line]:
    return dicts(dig(line, "systemPayload", "compressedHistory"))


def _read_lines(lines: list[Line], chat: ChatBuilder) -> None:
    for line in lines:
        chat.begin(line.get("timestamp"))
        match keyword(line.get("type")):
            case "user" if line.get("isSidechain"):
                read_parts(_parts(line), chat.as_parent_agent(), chat)
            case "user" if _is_typed(line):
                _read_user(_parts(line), chat)
            case "user":
                chat.remove("injected text", text_of(_parts(line)))
            case "assistant":
                read_parts(_parts(line), "assistant", chat)
            case "tool_result":
                _read_results(_parts(line), chat)
            case "system":
                _read_compressed(_compressed(line), chat)
            case _:
                chat.remove("unknown item")


def _is_typed(line: Line) -> bool:
    return keyword(line.get("provenance")) in ("", "real_user") and keyword(line.get("subtype")) in _TYPED_SUBTYPES


def _read_user(parts: list[Line], chat: ChatBuilder) -> None:
    for place, part in enumerate(parts):
        text = as_text(part.get("text"))
        if text.lstrip().startswith(_FILES_START):
            chat.remove("attachment", text_of(parts[place:]))
            return
        if text:
            chat.say_typed(text.removeprefix(_MID_TURN), _INJECTED)
        else:
            read_parts([part], "user", chat)


def _read_results(parts: list[Line], chat: ChatBuilder) -> None:
    for part in parts:
        if not (text := as_text(part.get("text"))):
            read_parts([part], "assistant", chat)
        elif text.startswith(_MID_TURN):
            _read_user([part], chat)
        else:
            chat.remove("tool result", text)


def _read_compressed(turns: list[Line], chat: ChatBuilder) -> None:
    """The summary and a canned reply. Files that were read again follow or, in older releases, the last turns."""
    if not turns:
        return
    summary, has_files, _ = text_of(turns[0].get("parts")).partition(_AFTER_SUMMARY)
    for tag, piece in _SNAPSHOT.split(summary):
        chat.say("summary", inside(piece) if tag else piece)
    for turn in turns[2:]:
        chat.begin()
        if keyword(turn.get("role")) == "model":
            read_parts(turn.get("parts"), "assistant", chat)
        elif has_files:
            chat.remove("injected text", text_of(turn.get("parts")))
        else:
            _read_user(blocks_of(turn.get("parts")), chat)
