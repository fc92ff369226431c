"""pi and OpenClaw sessions: a header, then entries linked into a tree by `parentId`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compactor.chat import Message
from compactor.filtering import ChatBuilder, Tags, attributes, inside
from compactor.formats.base import Format, NewChat, cannot_load
from compactor.formats.blocks import blocks_of, output_of, read_block, text_block, text_of
from compactor.formats.container import first_lines
from compactor.formats.fields import (
    app_folder,
    as_count,
    as_dict,
    as_text,
    dicts,
    dig,
    first_dicts,
    iso_now,
    keyword,
    last_text,
    new_id,
    now_ms,
    only,
)
from compactor.formats.openclaw import is_openclaws, openclaw_sessions, reply_text, typed_text
from compactor.formats.resume import Resume
from compactor.formats.titles import title_of
from compactor.formats.tree import last_branch, new_chain

Entry = dict[str, Any]

_TAGS = Tags("skill", "file")
_SETTINGS = ("model_change", "thinking_level_change")
_BOOKKEEPING = (*_SETTINGS, "session", "session_info", "usage", "custom", "label", "compaction", "context_edit")
_NOTHING = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
_NO_USAGE = {**_NOTHING, "totalTokens": 0, "cost": {**_NOTHING, "total": 0}}


class Pi(Format):
    name = "pi"
    has_system_prompt = False
    is_coding_agent = True
    program = "pi"

    def recognises(self, record: Any) -> bool:
        return "cwd" in _header(record) or any(
            _kind(entry) == "message" and "parentId" in entry and dig(entry, "message", "role")
            for entry in first_dicts(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.project = as_text(_header(record).get("cwd")) or None
        chat.chat.title = last_text(_of_kind(dicts(record), "session_info"), "name")
        superseded, summary, live = _split_at_compaction(dicts(record))
        live = _edited(live)
        chat.inactive(len(_of_kind(dicts(record), "message")) - len(_of_kind(live, "message")))
        with chat.superseded() as earlier:
            _read_entries(superseded, earlier)
        chat.say("summary", summary)
        _read_entries(live, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        now, branch = iso_now(), _branch(dicts(record))
        replies = [entry["message"] for entry in branch if dig(entry, "message", "provider")]
        model = {key: last_text(replies, key) or "" for key in ("api", "provider", "model")}
        entries: list[Entry] = [{"type": "session_info", "name": title_of(new.old)}]
        entries += [{"type": "message", "message": _body(message, model)} for message in new.messages]
        # After the replies, since the app takes its model from whichever comes last.
        entries += _settings(branch)
        header = {"type": "session", "version": 3, "id": new_id(), "timestamp": now}
        return [{**header, "cwd": new.old.project or str(Path.cwd())}] + [
            {**entry, "id": own, "parentId": parent, "timestamp": now}
            for entry, (own, parent, _) in zip(entries, new_chain(len(entries)), strict=True)
        ]

    def resume(self, path: Path, record: Any) -> Resume:
        return Resume((self.program, "--session", str(path.absolute())), as_text(_header(record).get("cwd")))

    def next_step(self, path: Path, record: Any) -> str:
        return cannot_load("OpenClaw") if is_openclaws(path) else super().next_step(path, record)

    def session_files(self, folder: Path) -> Iterable[Path]:
        name = re.sub(r"[/\\:]", "-", str(folder).removeprefix("/"))
        own = app_folder("PI_CODING_AGENT_DIR", ".pi/agent") / "sessions" / f"--{name}--"
        return [*app_folder("PI_CODING_AGENT_SESSION_DIR", own).glob("*.jsonl"), *openclaw_sessions()]

    def is_session_of(self, path: Path, folder: Path) -> bool:
        return Path(as_text(_header(list(first_lines(path, 1))).get("cwd"))) == folder


def _kind(entry: Entry) -> str:
    return keyword(entry.get("type"))


def _of_kind(entries: list[Entry], kind: str) -> list[Entry]:
    return [entry for entry in entries if _kind(entry) == kind]


def _header(record: Any) -> Entry:
    return next(iter(_of_kind(first_dicts(record)[:1], "session")), {})


def _branch(entries: list[Entry]) -> list[Entry]:
    return last_branch(entries, "id", "parentId")


def _split_at_compaction(entries: list[Entry]) -> tuple[list[Entry], object, list[Entry]]:
    """What the app's last summary replaced, that summary, and what it kept or was followed by."""
    branch = _branch(entries)
    if not (compactions := _of_kind(branch, "compaction")):
        return [], None, branch
    last = compactions[-1]
    # The first version has no ids, and counts lines.
    index = as_count(last.get("firstKeptEntryIndex"))
    ids = [last["firstKeptEntryId"]] if last.get("firstKeptEntryId") else []
    kept = [entry for place, entry in enumerate(entries) if entry.get("id") in ids or place == index]
    start = next(place for place, entry in enumerate(branch) if any(entry is first for first in (*kept, last)))
    return branch[:start], last.get("summary"), branch[start:]


def _edited(entries: list[Entry]) -> list[Entry]:
    edits = {as_text(edit.get("targetId")): edit.get("replacement") for edit in _of_kind(entries, "context_edit")}
    edited = []
    for entry in entries:
        if (key := as_text(entry.get("id"))) not in edits:
            edited.append(entry)
        elif (replacement := edits[key]) is not None:
            content = as_dict(replacement).get("content", replacement)
            edited.append({**entry, "message": {**as_dict(entry.get("message")), "content": content}})
    return edited


def _read_entries(entries: list[Entry], chat: ChatBuilder) -> None:
    for entry in entries:
        if _kind(entry) == "message":
            _read_message(as_dict(entry.get("message")), entry.get("timestamp"), chat)
        elif _kind(entry) in ("custom_message", "branch_summary"):
            chat.remove("injected text", text_of(entry.get("content") or entry.get("summary")))
        elif _kind(entry) not in _BOOKKEEPING:
            chat.remove("unknown item")


def _read_message(message: Entry, time: object, chat: ChatBuilder) -> None:
    content = message.get("content")
    chat.begin(time)
    match keyword(message.get("role")):
        case "user":
            for block in blocks_of(content):
                if keyword(block.get("type")) == "text":
                    _read_typed(typed_text(as_text(block.get("text")), chat), chat)
                else:
                    read_block(block, "user", chat)
        case "assistant":
            for block in blocks_of(content):
                if keyword(block.get("type")) == "toolcall":
                    chat.call(block.get("name"), block.get("arguments"), block.get("id"))
                elif keyword(block.get("type")) == "text":
                    chat.say("assistant", reply_text(as_text(block.get("text"))))
                else:
                    read_block(block, "assistant", chat)
        case "toolresult":
            chat.result(output_of(content), message.get("toolCallId"), failed=message.get("isError") is True)
        case "bashexecution":
            chat.say("user", f"! {as_text(message.get('command'))}")
            chat.remove("tool result", message.get("output"))
        case "system" | "custom" | "hookmessage":
            chat.remove("injected text", text_of(content))
        case _:
            chat.remove("unknown item")


def _read_typed(text: str, chat: ChatBuilder) -> None:
    for tag, piece in _TAGS.split(text):
        name = attributes(piece).get("name") if tag else None
        if name is None:
            chat.say("user", piece)
        elif tag == "file":
            chat.attachment("user", "file", name, content=inside(piece))
        else:
            chat.say("user", f"/skill:{name}")
            chat.remove("injected text", piece)


def _body(message: Message, model: dict[str, str]) -> Entry:
    body = {"role": message.role, "content": text_block(message.text), "timestamp": now_ms()}
    return body if message.role == "user" else {**body, **model, "usage": _NO_USAGE, "stopReason": "stop"}


def _settings(branch: list[Entry]) -> list[Entry]:
    """The entries that give the model and thinking level in force."""
    latest = {}
    for entry in branch:
        if _kind(entry) in _SETTINGS:
            latest[_kind(entry)] = only(entry, "provider", "modelId", "thinkingLevel")
        elif provider := dig(entry, "message", "provider"):
            latest.setdefault("model_change", {"provider": provider, "modelId": dig(entry, "message", "model")})
    return [{"type": kind, **fields} for kind, fields in latest.items()]
