"""Made-up files in the forms that apps save: a Claude Code session, a ChatGPT export, a JSONL data set."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any
from uuid import UUID

from floor import Message
from made_up import Writer

Block = dict[str, Any]


def write_session(path: Path, size: int) -> None:
    _write_until(path, size, map(json.dumps, _session_lines()))


def write_data_set(path: Path, size: int, chats: Iterable[list[Message]]) -> None:
    _write_until(path, size, (json.dumps({"messages": chat}) for chat in chats))


def write_export(path: Path, size: int, chats: Iterable[list[Message]]) -> None:
    _write_until(path, size, map(json.dumps, map(_conversation, count(), chats)), "[", ", ", "]")


def _write_until(
    path: Path, size: int, records: Iterator[str], opening: str = "", separator: str = "\n", closing: str = "\n"
) -> None:
    with path.open("w", encoding="utf-8") as file:
        size -= file.write(opening + next(records))
        while size > 0:
            size -= file.write(separator + next(records))
        file.write(closing)


def _conversation(number: int, chat: list[Message]) -> dict[str, Any]:
    ids = [str(UUID(int=number << 32 | at)) for at in range(len(chat) + 1)]
    mapping = {ids[0]: {"id": ids[0], "message": None, "parent": None, "children": ids[1:2]}}
    for at, message in enumerate(chat, 1):
        body = {
            "id": ids[at],
            "author": {"role": message["role"], "name": None, "metadata": {}},
            "create_time": 1_740_000_000 + number * 3600 + at * 30,
            "content": {"content_type": "text", "parts": [message["content"]]},
            "status": "finished_successfully",
            "metadata": {},
            "recipient": "all",
        }
        mapping[ids[at]] = {"id": ids[at], "message": body, "parent": ids[at - 1], "children": ids[at + 1 : at + 2]}
    return {"title": f"Chat {number}", "mapping": mapping, "current_node": ids[-1], "conversation_id": ids[0]}


def _session_lines() -> Iterator[dict[str, Any]]:
    shared = {"isSidechain": False, "cwd": "/home/dev/app", "sessionId": str(UUID(int=0)), "gitBranch": "main"}
    parent, reply = None, 0
    for number, (role, block) in enumerate(_session_blocks(Writer(seed=0)), 1):
        reply += role == "user"
        message = {"role": role, "content": [block]}
        if role == "assistant":
            message |= {"id": f"msg_{reply:024}", "type": "message", "model": "made-up"}
        own, time = (
            str(UUID(int=number)),
            f"2026-03-02T{9 + number // 3600:02}:{number // 60 % 60:02}:{number % 60:02}Z",
        )
        line = {"parentUuid": parent, **shared, "type": role, "message": message, "uuid": own, "timestamp": time}
        if block["type"] == "tool_result":
            # The app saves each result twice.
            line["toolUseResult"] = {"stdout": block["content"]}
        yield line
        parent = own


def _session_blocks(writer: Writer) -> Iterator[tuple[str, Block]]:
    ids = (f"toolu_{number:024}" for number in count())
    while True:
        yield "user", {"type": "text", "text": writer.request()}
        for _ in range(writer.random.randint(2, 16)):
            if writer.random.random() < 0.3:
                yield "assistant", {"type": "thinking", "thinking": writer.paragraph(), "signature": "c2ln" * 100}
            if writer.random.random() < 0.5:
                yield "assistant", {"type": "text", "text": writer.sentence()}
            call, (name, arguments, output) = next(ids), _tool_call(writer)
            yield "assistant", {"type": "tool_use", "id": call, "name": name, "input": arguments}
            failed = output.startswith("Exit code")
            yield "user", {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        yield "assistant", {"type": "text", "text": writer.answer()}


def _tool_call(writer: Writer) -> tuple[str, dict[str, str], str]:
    path, kind = writer.fill("/home/dev/app/$p"), writer.random.random()
    if kind < 0.35:
        return "Read", {"file_path": path}, writer.code(writer.random.randint(20, 160))
    if kind < 0.6:
        change = {"file_path": path, "old_string": writer.code(4), "new_string": writer.code(8)}
        return "Edit", change, f"The file {path} has been updated."
    output = "\n".join(writer.fill("$p::test_$i PASSED") for _ in range(writer.random.randint(3, 40)))
    if kind > 0.92:
        output = f"Exit code 1\n{output}\n{writer.fill('ValueError: $i must be under $n')}"
    return "Bash", {"command": writer.fill("pytest $p -k $w", "git diff $p", "rg -n $i src")}, output
