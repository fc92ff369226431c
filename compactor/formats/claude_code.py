"""Claude Code sessions: a log of lines, linked into a tree by `parentUuid`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder, Tags, attributes, bare_summary, inside, without_closing
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import blocks_of, read_block, read_content, text_block, text_of
from compactor.formats.claude_code_branch import LEAD, Line, branch_of, is_queued_prompt, is_spoken, origin_of
from compactor.formats.claude_code_queue import with_queued_prompts
from compactor.formats.claude_code_tasks import list_open_tasks, mark_failed_in_background
from compactor.formats.container import first_lines
from compactor.formats.fields import (
    PROBE,
    app_folder,
    as_dict,
    as_list,
    as_text,
    dicts,
    dig,
    iso_now,
    keyword,
    new_id,
    shell_path,
)
from compactor.formats.tree import new_chain

_TAGS = Tags(
    *("command-name", "command-args", "bash-input", "command-message", "system-reminder", "task-notification"),
    *("local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-stdout", "bash-stderr"),
    *("ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook", "teammate-message"),
    "command-contents",
)
_CHANNEL = Tags("channel")
_NOTICE = re.compile(r"\[Request interrupted by user[^\]\n]*\]|Caveat: The messages below were generated[^\n]*")
_APP_ORIGINS = ("task-notification", "coordinator", "peer")
_REFUSALS = ("The user doesn't want to", "Permission for this tool use was denied")
# Another agent's words, with a lead-in and advice of the app's around them.
_FROM_AGENT = re.compile(r"(?:[^\n]{1,100}:\n+)?<(?:teammate|agent|cross-session)-message ")
_TEAMMATE = Tags("teammate-message")
# The line with which the app points to a task's output.
_POINTER = re.compile(r"(?<=</task-notification>)\n[^\n:]{1,80}: (?:[/~]|\w:\\)[^\n]*")
# Lines that keep the app's books and hold nothing that was said.
_BOOKKEEPING = (
    *("system", "progress", "attachment", "summary", "file-history", "queue-operation", "last-prompt", "pr-link"),
    *("permission-mode", "mode", "ai-title", "custom-title", "tag", "agent-", "api-request", "cost-state", "atis-"),
)
# The app cuts a longer folder name here and adds a hash.
_LONGEST_FOLDER = 200


class ClaudeCode(Format):
    name = "claude-code"
    converts_as = "jsonl"
    has_system_prompt = False
    is_coding_agent = True

    def recognises(self, record: Any) -> bool:
        return any(
            isinstance(line, dict) and "uuid" in line and "sessionId" in line and "type" in line
            for line in as_list(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        lines = with_queued_prompts(dicts(record))
        chat.chat.project = _project(lines)
        superseded, active = branch_of(lines)
        chat.inactive(sum(map(is_spoken, lines)) - len(active))
        for line in lines:
            chat.chat.title = as_text(line.get("customTitle") or line.get("aiTitle")) or chat.chat.title
            if not is_spoken(line) and not keyword(line.get("type")).startswith(_BOOKKEEPING):
                chat.remove("unknown item")
        with chat.superseded() as earlier:
            _read_lines(superseded, earlier)
        _read_lines(active, chat)
        mark_failed_in_background(lines, chat)
        list_open_tasks(active, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        # With the old sessionId, the app would append to the original file.
        shared = {"isSidechain": False, "sessionId": new_id(), "cwd": new.old.project or str(Path.cwd())}
        lines: list[Line] = []
        for message, (own, parent, _) in zip(new.messages, new_chain(len(new.messages)), strict=True):
            body: Line = {"role": message.role, "content": message.text}
            if message.role == "assistant":
                body |= {"type": "message", "id": f"msg_{new_id()}", "content": text_block(message.text)}
                body |= {"stop_reason": "end_turn", "usage": {"input_tokens": 0, "output_tokens": 0}}
            link = {"uuid": own, "parentUuid": parent}
            lines.append({"type": message.role, **link, **shared, "timestamp": iso_now(), "message": body})
        if new.old.messages[0].role == "summary" and new.messages[0].text == new.old.messages[0].text:
            # Kept whole, the app's own summary must not turn into the user's words.
            lines[0]["isCompactSummary"] = True
        return lines

    def next_step(self, path: Path, record: Any) -> str:
        if path.suffix != ".jsonl":
            return "give it a name that ends in .jsonl, then: claude --resume PATH"
        return f"claude --resume {shell_path(path)}"

    def session_files(self, folder: Path) -> Iterable[Path]:
        name = _folder_name(str(folder))
        pattern = name if len(name) <= _LONGEST_FOLDER else name[:_LONGEST_FOLDER] + "*"
        found = app_folder("CLAUDE_CONFIG_DIR", ".claude").glob(f"projects/{pattern}/*.jsonl")
        return (path for path in found if not path.name.startswith("agent-"))

    def is_session_of(self, path: Path, folder: Path) -> bool:
        # my_app and my-app share a folder of sessions.
        project = _project(first_lines(path, PROBE)) or str(folder)
        return Path(project) == folder or _folder_name(project) != _folder_name(str(folder))


def _folder_name(project: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", project)


def _project(lines: Iterable[Any]) -> str | None:
    return next(filter(None, (as_text(dig(line, "cwd")) for line in lines)), None)


def _read_lines(lines: list[Line], chat: ChatBuilder) -> None:
    reply_id = None
    for line in lines:
        message = as_dict(line.get("message"))
        if keyword(line.get("type")) != "assistant":
            _read_user(line, chat)
        elif message.get("model") == "<synthetic>" or line.get("isApiErrorMessage"):
            chat.remove("injected text", text_of(message.get("content")))
        else:
            # One reply is split over several lines.
            if reply_id is None or message.get("id") != reply_id:
                chat.begin(line.get("timestamp"))
            reply_id = message.get("id")
            read_content(message.get("content"), "assistant", chat)


def _read_user(line: Line, chat: ChatBuilder) -> None:
    holder = as_dict(line.get("attachment" if is_queued_prompt(line) else "message"))
    content = holder.get("content", holder.get("prompt"))
    blocks = blocks_of(content)
    if not blocks:
        chat.remove("unknown item")
    elif keyword(blocks[0].get("type")) != "tool_result":
        chat.begin(line.get("timestamp"))
    text, origin = text_of(content), origin_of(line)
    if line.get("isCompactSummary"):
        chat.say("summary", bare_summary(text))
    elif origin == "channel":
        _read_channel(text, chat)
    elif origin != "human" and _FROM_AGENT.match(text):
        _read_teammates(text, chat)
    elif line.get("isMeta") or holder.get("isMeta") or origin in _APP_ORIGINS or line.get("promptSource") == "system":
        chat.remove("injected text", text)
    elif line.get("isSidechain") and text:
        chat.say_typed(text, _TAGS, chat.as_parent_agent())
    elif line.get("planContent"):
        _read_typed(without_closing(text), chat)
    else:
        for block in blocks:
            match keyword(block.get("type")):
                case "text":
                    _read_typed(as_text(block.get("text")), chat)
                case "tool_result":
                    _read_result(block, as_dict(line.get("toolUseResult")), chat)
                case _:
                    read_block(block, "user", chat)


def _read_teammates(text: str, chat: ChatBuilder) -> None:
    """A teammate's task comes from the lead. All else is reports."""
    for tag, piece in _TEAMMATE.split(text):
        if tag and attributes(piece).get("teammate_id") == LEAD:
            chat.say(chat.as_parent_agent(), inside(piece))
        else:
            chat.remove("injected text", piece)


def _read_channel(text: str, chat: ChatBuilder) -> None:
    """What a person sent through a chat service. The app adds its own advice around it."""
    for tag, piece in _CHANNEL.split(text):
        if tag:
            chat.name("user", attributes(piece).get("user"))
            chat.say("user", inside(piece))
        else:
            chat.remove("injected text", piece)


def _read_result(block: Line, details: Line, chat: ChatBuilder) -> None:
    if isinstance(details.get("answers"), dict):
        chat.result({"answers": details["answers"]}, block.get("tool_use_id"))
        for annotation in as_dict(details.get("annotations")).values():
            chat.say("user", dig(annotation, "notes"))
        return
    read_block(block, "user", chat)
    output = text_of(block.get("content")).removeprefix("Error: ")
    if block.get("is_error") is not False and output.startswith(_REFUSALS):
        said = output.partition("he user said:")[2].partition("\n\nNote: The user's next message")[0]
        _read_typed(said.strip(), chat)


def _read_typed(text: str, chat: ChatBuilder) -> None:
    if notice := _NOTICE.match(text):
        chat.remove("injected text", notice[0])
        text = text[notice.end() :].lstrip()
    for tag, piece in _TAGS.split(_POINTER.sub("", text) if "</task-notification>" in text else text):
        match tag:
            case None:
                chat.say("user", piece)
            case "command-name" | "command-args":
                chat.say("user", inside(piece), joiner=" ")
            case "bash-input":
                chat.say("user", f"! {inside(piece)}")
            case _:
                chat.remove("injected text", piece)
