"""Claude Code sessions: a log of lines, linked into a tree by `parentUuid`."""

import re
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import blocks_of, read_block, read_content, text_of
from compactor.formats.fields import as_dict, as_list, as_text, dicts, iso_now, keyword, new_id, shell_path

Line = dict[str, Any]

_INJECTED_TAGS = (
    *("system-reminder", "local-command-stdout", "local-command-stderr", "local-command-caveat", "command-message"),
    *("bash-stdout", "bash-stderr", "task-notification", "ide_opened_file", "ide_selection"),
)
_INJECTED = re.compile(rf"<({'|'.join(_INJECTED_TAGS)})>.*?(?:</\1>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>\s*(?:<command-args>(.*)</command-args>)?", re.DOTALL)
_NOTICES = ("[Request interrupted by user", "Caveat: The messages below were generated")
_REFUSAL = "The user doesn't want to proceed"


class ClaudeCode(Format):
    name = "claude-code"
    converts_as = "jsonl"
    has_system_prompt = False
    is_coding_agent = True

    def recognises(self, record: Any) -> bool:
        return any(isinstance(line, dict) and "uuid" in line and "sessionId" in line for line in as_list(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        lines = dicts(record)
        chat.chat.project = next((line["cwd"] for line in lines if as_text(line.get("cwd"))), None)
        reply_id = None
        for line in _active_lines(lines):
            kind, message = keyword(line.get("type")), as_dict(line.get("message"))
            if kind == "assistant":
                # One reply is split over several lines.
                if reply_id is None or message.get("id") != reply_id:
                    chat.begin(line.get("timestamp"))
                reply_id = message.get("id")
                read_content(message.get("content"), "assistant", chat)
            elif kind == "user":
                chat.begin(line.get("timestamp"))
                _read_user(line, message.get("content"), chat)
            elif (queued := as_dict(line.get("attachment"))).get("commandMode") == "prompt":
                chat.begin(line.get("timestamp"))
                _read_user(line, queued.get("prompt"), chat)

    def write(self, record: Any, new: NewChat) -> Any:
        # With the old sessionId, the app would append to the original file.
        shared = {"isSidechain": False, "sessionId": new_id(), "cwd": new.old.project or str(Path.cwd())}
        lines: list[Line] = []
        for message in new.messages:
            body: Line = {"role": message.role, "content": message.text}
            if message.role == "assistant":
                body |= {
                    "type": "message",
                    "id": f"msg_{new_id()}",
                    "content": [{"type": "text", "text": message.text}],
                }
            link = {"uuid": new_id(), "parentUuid": lines[-1]["uuid"] if lines else None}
            lines.append({"type": message.role, **link, **shared, "timestamp": iso_now(), "message": body})
        return lines

    def next_step(self, path: Path, record: Any) -> str:
        return f"claude --resume {shell_path(path)}"


def _active_lines(lines: list[Line]) -> list[Line]:
    by_id = {line["uuid"]: line for line in lines if isinstance(line.get("uuid"), str)}
    spoken = [line for line in by_id.values() if keyword(line.get("type")) in ("user", "assistant")]
    main = [line for line in spoken if not (line.get("isSidechain") or line.get("teamName"))] or spoken
    if not any(line.get("parentUuid") for line in main):
        return main
    active: set[str] = set()
    line: Line | None = main[-1]
    while line is not None and line["uuid"] not in active:
        active.add(line["uuid"])
        line = by_id.get(as_text(line.get("parentUuid")))
    return [line for uuid, line in by_id.items() if uuid in active]


def _read_user(line: Line, content: object, chat: ChatBuilder) -> None:
    if line.get("isCompactSummary"):
        chat.say("summary", text_of(content))
    elif line.get("isMeta"):
        chat.remove("injected text", text_of(content))
    else:
        for block in blocks_of(content):
            if keyword(block.get("type")) == "text":
                _read_typed(as_text(block.get("text")), chat)
                continue
            read_block(block, "user", chat)
            if (output := text_of(block.get("content"))).removeprefix("Error: ").startswith(_REFUSAL):
                _read_typed(output.partition("the user said:")[2].strip(), chat)
        for question, answer in as_dict(as_dict(line.get("toolUseResult")).get("answers")).items():
            chat.say("user", f"{question} → {answer}")


def _read_typed(text: str, chat: ChatBuilder) -> None:
    if text.startswith(_NOTICES):
        chat.remove("injected text", text)
        return
    for injected in _INJECTED.finditer(text):
        chat.remove("injected text", injected[0])
    typed = _INJECTED.sub("", text).strip() if "<" in text else text
    if command := _COMMAND.match(typed):
        typed = f"{command[1]} {command[2] or ''}".strip()
    elif typed.startswith("<bash-input>"):
        typed = "! " + typed.removeprefix("<bash-input>").removesuffix("</bash-input>")
    chat.say("user", typed)
