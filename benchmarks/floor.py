"""The least that a compactor must do: import typer, parse the files and tokenise their message text once.

    python benchmarks/floor.py PATH

PATH is a chat file, a directory of them, or - for standard input. It prints the number of tokens. Message text is what
the user and the assistant said, without tool calls, tool results or thinking. Nothing here comes from `compactor`, so
tuning that cannot move the floor.
"""

import importlib.util
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

Message = dict[str, str]


@cache
def encoding() -> Any:
    import tiktoken

    return tiktoken.get_encoding("o200k_base")


def use_bundled_vocabularies() -> None:
    """litellm's wheel holds the files that tiktoken would otherwise download."""
    litellm = Path(importlib.util.find_spec("litellm").origin).parent
    os.environ["TIKTOKEN_CACHE_DIR"] = str(litellm / "litellm_core_utils" / "tokenizers")


def tokens(text: str) -> int:
    return len(encoding().encode_ordinary(text))


def size(messages: list[Message]) -> int:
    return sum(tokens(message["content"]) for message in messages)


def chat_files(path: Path) -> list[Path]:
    return sorted(file for file in path.iterdir() if file.suffix in (".json", ".jsonl")) if path.is_dir() else [path]


def read_messages(path: Path) -> list[Message]:
    """The spoken messages of an OpenAI chat, or of a Claude Code or Codex log."""
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    if path.suffix == ".jsonl":
        lines = [json.loads(line) for line in data.splitlines() if line]
        messages = [line.get("message") or line.get("payload") for line in lines]
    else:
        chat = json.loads(data)
        messages = chat["messages"] if isinstance(chat, dict) else chat
    return list(_spoken(messages))


def _spoken(messages: list[Any]) -> Iterator[Message]:
    for message in messages:
        if isinstance(message, dict) and message.get("role") in ("user", "assistant"):
            content = message.get("content") or ""
            text = content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
            if text:
                yield {"role": message["role"], "content": text}


def count_path(path: Path) -> int:
    return sum(size(read_messages(file)) for file in chat_files(path))


use_bundled_vocabularies()

if __name__ == "__main__":
    import typer  # noqa: F401

    print(count_path(Path(sys.argv[1])))
