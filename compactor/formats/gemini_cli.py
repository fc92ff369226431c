"""Gemini CLI: sessions (one object, or a log of changes to replay) and the checkpoints of `/chat save`."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from compactor.chat import CallOutcome, Message
from compactor.filtering import ChatBuilder, Tags, inside
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import SPEAKERS, blocks_of, speaker_of, text_of
from compactor.formats.fields import (
    as_dict,
    as_text,
    dicts,
    dig,
    first_dicts,
    iso_now,
    keyword,
    last_text,
    new_id,
    only,
)
from compactor.formats.gemini_api import are_contents, content_of, read_parts
from compactor.formats.gemini_cli_log import replay
from compactor.formats.resume import Resume, plain_name, starting_folder
from compactor.formats.titles import title_of
from compactor.patterns import lazy_pattern

Item = dict[str, Any]

SETUP = "This is the Gemini CLI. We are setting up the context for our chat."
_SETUP_OPENINGS = ("<session_context>", "This is the Gemini CLI. We are setting", "Okay, just setting up the context")
_OUTCOMES: dict[str, CallOutcome] = {"success": "done", "error": "failed", "cancelled": "refused"}
_CANNED_REPLIES = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")
_NOTICES = (
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
    "System: Please continue.",
    "System: Potential loop detected",
    "[System: ",
)
_INTERRUPTED = "[The previous response was interrupted before it completed.]"
_SHELL = lazy_pattern(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n", re.DOTALL
)
_TAGS = Tags("hook_context", "state_snapshot", "scratchpad")
_PROJECT = lazy_pattern(r"(?:Workspace Directories:\*\*\s+- |working in the directory: )(.+)")
_FILES_START, _FILES_END = "--- Content from referenced files ---", "--- End of content ---"


class GeminiCLI(Format):
    name = "gemini-cli"
    has_system_prompt = False
    is_coding_agent = True
    program = "gemini"

    def recognises(self, record: Any) -> bool:
        header = _header(record)
        # A log may have lost its header.
        return ("sessionId" in header and "projectHash" in header) or any(
            keyword(line.get("type")) == "gemini" and "content" in line for line in first_dicts(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        superseded, live = replay(_lines(record), chat)
        chat.chat.project = as_text(_header(record).get("cwd")) or None
        chat.chat.title = last_text([line.get("$set", line) for line in _lines(record)], "summary")
        is_child = _header(record).get("kind") == "subagent"
        with chat.superseded() as earlier:
            _read_messages(superseded, earlier, is_child)
        _read_messages(live, chat, is_child)

    def compose(self, record: Any, new: NewChat) -> Any:
        now = iso_now()
        header = {"sessionId": new_id(), "projectHash": "", "startTime": now, "lastUpdated": now}
        header |= only(_header(record), "projectHash", "directories") | {"summary": title_of(new.old)}
        # The app has no fields for these two, and passes over ours.
        header |= {key: value for key, value in (("cwd", new.old.project), ("model", _model(record))) if value}
        messages = [
            {"id": new_id(), "timestamp": now, "type": "user", "content": [{"text": message.text}]}
            if message.role == "user"
            else {"id": new_id(), "timestamp": now, "type": "gemini", "content": message.text}
            for message in new.messages
        ]
        return [header, *messages] if isinstance(record, list) else {**header, "messages": messages}

    def resume(self, path: Path, record: Any) -> Resume:
        header, path = _header(record), path.absolute()
        folder = as_text(header.get("cwd"))
        with suppress(OSError, ValueError):
            folder = (path.parent.parent / ".project_root").read_text(encoding="utf-8").strip()
        # The app finds an id only among the sessions of the folder that it starts in.
        is_listed = path in self.session_files(starting_folder(folder).resolve())
        chat = ("--resume", plain_name(header.get("sessionId"))) if is_listed else ("--session-file", str(path))
        model = ("--model", name) if (name := _model(record)) else ()
        return Resume((self.program, *chat, *model), folder)

    def session_files(self, folder: Path) -> Iterable[Path]:
        # Older releases name a project's folder by the hash of its path, newer ones list it.
        names = [hashlib.sha256(os.fsencode(folder)).hexdigest()]
        with suppress(OSError, ValueError):
            projects = as_dict(dig(json.loads((_home() / "projects.json").read_bytes()), "projects"))
            names += [name for project, name in projects.items() if Path(project) == folder and as_text(name)]
        return [path for name in names for path in (_home() / "tmp" / name / "chats").glob("session-*.json*")]


class GeminiCheckpoint(Format):
    name = "gemini-checkpoint"
    has_system_prompt = False
    is_coding_agent = True
    roles_alternate = True

    def recognises(self, record: Any) -> bool:
        turns = first_dicts(_history(record))
        is_marked = "authType" in as_dict(record) or any(_is_setup(turn.get("parts")) for turn in turns[:1])
        return is_marked and are_contents(turns)

    def read(self, record: Any, chat: ChatBuilder) -> None:
        for turn in dicts(_history(record)):
            chat.begin()
            if (speaker := speaker_of(turn.get("role"), chat)) == "user":
                _read_user(turn.get("parts"), chat)
            elif speaker:
                _read_reply({"content": turn.get("parts")}, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        # The app takes the first entry for its own setup, and does not show it.
        setup = [Message("user", SETUP), Message("assistant", _CANNED_REPLIES[0])]
        turns = list(map(content_of, setup + new.messages))
        return turns if isinstance(record, list) else {**only(record, "authType"), "history": turns}

    def next_step(self, path: Path, record: Any) -> str:
        if path.name.startswith("checkpoint-"):
            return f"with it beside your other checkpoints, in Gemini CLI: /chat resume {path.stem[11:]}"
        return "put it beside your other checkpoints as checkpoint-TAG.json, then in Gemini CLI: /chat resume TAG"


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def _header(record: Any) -> Item:
    return as_dict(record[0] if isinstance(record, list) and record else record)


def _lines(record: Any) -> list[Item]:
    return dicts(record) or [as_dict(record)]


def _model(record: Any) -> str:
    """The model of all its replies. If they differ, the app was choosing one for each request, and should go on."""
    replies = replay(_lines(record), ChatBuilder())[1]
    models = {plain_name(reply.get("model")) for reply in replies} - {""} or {plain_name(_header(record).get("model"))}
    return models.pop() if len(models) == 1 else ""


def _history(record: Any) -> object:
    return record.get("history") if isinstance(record, dict) else record


def _read_messages(messages: list[Item], chat: ChatBuilder, is_child: bool) -> None:
    for message in messages:
        kind = keyword(message.get("type"))
        chat.begin(message.get("timestamp"))
        if kind in ("info", "warning", "error"):
            chat.remove("injected text", text_of(message.get("content")))
        elif kind not in SPEAKERS:
            chat.remove("unknown item")
        elif SPEAKERS[kind] == "user" and is_child:
            read_parts(message.get("content"), chat.as_parent_agent(), chat)
        elif SPEAKERS[kind] == "user":
            _read_user(message.get("displayContent") or message.get("content"), chat)
        else:
            _read_reply(message, chat)


def _is_setup(parts: object) -> bool:
    return text_of(parts).lstrip().startswith(_SETUP_OPENINGS)


def _read_user(parts: object, chat: ChatBuilder) -> None:
    in_files = False
    for part in blocks_of(parts):
        text = as_text(part.get("text"))
        if not text:
            read_parts([part], "user", chat)
        elif in_files:
            chat.remove("attachment", text)
            in_files = _FILES_END not in text
        elif _is_setup(text) or text.startswith(_NOTICES):
            if project := _PROJECT.search(text):
                chat.chat.project = project[1].strip()
            if text != SETUP:
                chat.remove("injected text", text)
        elif shell := _SHELL.match(text):
            chat.say("user", f"! {shell[1]}")
            chat.remove("tool result", text[shell.end() :])
        else:
            typed, marker, files = text.partition(_FILES_START)
            in_files = bool(marker) and _FILES_END not in files
            _read_typed(typed.rstrip() if marker else typed, chat)
            if files:
                chat.remove("attachment", files)


def _read_typed(text: str, chat: ChatBuilder) -> None:
    for tag, piece in _TAGS.split(text):
        if tag == "state_snapshot":
            chat.say("summary", inside(piece))
        elif tag:
            chat.remove("injected text", piece)
        else:
            chat.say("user", piece)


def _read_reply(message: Item, chat: ChatBuilder) -> None:
    for thought in dicts(message.get("thoughts")):
        chat.remove("thinking block", thought.get("description"))
    calls = dicts(message.get("toolCalls"))
    parts = [part for part in blocks_of(message.get("content")) if not (calls and part.get("functionCall"))]
    if text_of(parts) not in (*_CANNED_REPLIES, _INTERRUPTED):
        read_parts(parts, "assistant", chat)
    elif text_of(parts) != _CANNED_REPLIES[0]:
        # The first is part of the setup, which a result has too.
        chat.remove("injected text", text_of(parts))
    for call in calls:
        outcome = _OUTCOMES.get(keyword(call.get("status")), "unfinished")
        chat.call(call.get("name"), call.get("args"), call.get("id") or call.get("name"), outcome=outcome)
        read_parts([part for part in dicts(call.get("result")) if "functionResponse" in part], "assistant", chat)
