"""JSON and JSON Lines, in and out."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from compactor.errors import CompactError

Kind = Literal["json", "jsonl", "text"]


@dataclass(frozen=True)
class BrokenLine:
    """A line of JSON Lines that does not parse."""

    number: int
    text: str
    # The last line, caught while it was being written.
    is_torn: bool


@dataclass(frozen=True)
class Layout:
    kind: Kind
    indent: int | None = None


def decode(data: bytes) -> str:
    try:
        # Incremental, so that a log cut off inside a character reads as a torn last line.
        return codecs.getincrementaldecoder(json.detect_encoding(data))().decode(data).strip()
    except UnicodeError as error:
        raise CompactError("not UTF-8 or UTF-16 text; save it as UTF-8") from error


def parse(text: str) -> tuple[Any, Layout]:
    """The document, or the list of its lines."""
    if not text:
        raise CompactError("the file is empty")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    try:
        return json.loads(text), Layout("json", 2 if "\n" in text else None)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text.find("\n", 0, error.pos) >= 0:
            lines = _parse_lines(text)
            if not isinstance(lines[0], BrokenLine):
                return lines, Layout("jsonl")
        raise CompactError(f"not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})") from error
    except (ValueError, RecursionError) as error:
        raise CompactError("not usable JSON: it is nested too deeply or holds a huge number") from error


def _parse_lines(text: str) -> list[Any]:
    # Not splitlines(), which also breaks at U+2028 inside strings.
    lines = text.split("\n")
    values = []
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            try:
                values.append(json.loads(line))
            except (ValueError, RecursionError):
                values.append(BrokenLine(number, line, number == len(lines) and _is_cut_off(line)))
    return values


def _is_cut_off(line: str) -> bool:
    """Whether a line that does not parse merely stops early, and is not whole with a fault in it."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        return not line.endswith(("}", ",")) or error.pos >= len(line) or error.msg.startswith("Unterminated")
    except (ValueError, RecursionError):
        pass
    return False


def first_lines(path: Path, count: int) -> Iterator[Any]:
    """The lines at the start of a log, as far as they parse."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        yield from map(json.loads, islice(file, count))


def dump(value: Any, layout: Layout) -> Iterator[bytes]:
    """One document; for JSON Lines, `value` holds the lines."""
    if layout.kind == "text":
        yield _encode(value)
    else:
        for item in value if layout.kind == "jsonl" else [value]:
            yield _json(item, layout.indent) + b"\n"


def dump_many(records: Iterable[Any], layout: Layout) -> Iterator[bytes]:
    """A file of many chats, a record at a time."""
    if layout.kind == "jsonl":
        yield from dump(records, layout)
    elif layout.kind == "text":
        for number, record in enumerate(records, 1):
            yield _encode(f"# Chat {number}\n\n{record}\n")
    else:
        yield b"["
        for number, record in enumerate(records):
            yield (b",\n" if number else b"\n") + _json(record, layout.indent)
        yield b"\n]\n"


def _json(value: Any, indent: int | None) -> bytes:
    if isinstance(value, BrokenLine):
        return _encode(value.text)
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    # Readers that split lines the Unicode way would break at these.
    return _encode(text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085"))


def _encode(text: str) -> bytes:
    # A lone surrogate goes back to the JSON escape that it came from.
    return text.encode("utf-8", "backslashreplace")
