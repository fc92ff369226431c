"""The labelled chats, which lie beside the checkout, and a way to put them through the command."""

import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

SHARED = Path(__file__).parents[2] / "shared"
HANDOFF, RETENTION = SHARED / "handoff", SHARED / "retention"
COMMAND = (sys.executable, "-m", "compactor")


class Result(NamedTuple):
    # The new chat, without system prompts.
    messages: list[dict[str, str]]
    report: dict[str, Any]

    @property
    def text(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages)


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def handoff_chat(name: str, length: int | None = None) -> bytes:
    """A chat's file, cut after `length` lines or messages if that is given."""
    data = gzip.decompress((HANDOFF / "chats" / f"{name}.gz").read_bytes())
    if length is None:
        return data
    if name.endswith(".jsonl"):
        return b"\n".join([*filter(bytes.strip, data.split(b"\n"))][:length]) + b"\n"
    return json.dumps({"messages": json.loads(data)["messages"][:length]}).encode()


def compact_all(files: list[tuple[str, bytes]], flags: Sequence[str], command: Sequence[str] = COMMAND) -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{place}-{name}" for place, (name, _) in enumerate(files)]
        for name, (_, data) in zip(names, files, strict=True):
            Path(folder, name).write_bytes(data)
        arguments = [*command, *names, "--to", "openai", "-o", "new/", "--json", "-q", "-m", "offline", *flags]
        printed = subprocess.run(arguments, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
        return [_result(Path(folder), json.loads(line)) for line in printed.splitlines()]


def _result(folder: Path, report: dict[str, Any]) -> Result:
    record = json.loads((folder / report["output"]).read_bytes())
    messages = record["messages"] if isinstance(record, dict) else record
    spoken = [message for message in messages if message["role"] in ("user", "assistant")]
    return Result([{"role": m["role"], "content": m.get("content") or ""} for m in spoken], report)
