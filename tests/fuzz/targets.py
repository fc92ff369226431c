"""What must hold for any bytes at all. `run_atheris.py` explores it at length, and `test_fuzz_targets.py` briefly."""

import json
from contextlib import suppress
from pathlib import Path

from app_files import ANSWER, FILES, as_text
from support import long_chat

from compactor import compact
from compactor.chat import Message
from compactor.errors import CompactError
from compactor.formats import FORMATS, NewChat, load, read_chat
from compactor.formats.stream import WRAPPER_KEY, JsonStream
from compactor.summary.parse import parse_summary

SHORT_FILES = [as_text(name, value).replace(ANSWER, "Short.") for name, (_, value) in FILES.items()]
ODD_VALUES = [None, True, -1, 1e308, 10**30, float("nan"), "", "\ud83d", [], [[]], [None], {}, {"a": {}}]
OPTIONS = [{}, {"ratio": 0.1}, {"keep_last": 1}, {"strip_only": True}, {"focus": "ledger", "max_tokens": 300}]
FILLER = long_chat(7)


def read_file(data, forced=None):
    with suppress(CompactError):
        document = load(data, forced)
        for record in document.records:
            if forced or document.format.recognises(record):
                chat = read_chat(document.format, record)
                if chat.messages:
                    messages = [Message("user", "a"), Message("assistant", "b")]
                    new = document.format.write(record, NewChat(messages, chat, chat.system, None, "0" * 64))
                    document.layout.encode(new)
                    document.format.next_step(Path("new.jsonl"), new)


def read_changed_file(data):
    """Most random bytes are not JSON, so here they choose fields of a good file and what to put in them."""
    header, *changes = data.split(b"\xff")
    header = header.ljust(2, b"\xfe")
    document = load(SHORT_FILES[header[0] % len(SHORT_FILES)].encode())
    record = document.records[0]
    for change in filter(lambda change: len(change) > 2, changes):
        places = list(_places(record))
        holder, key = places[int.from_bytes(change[:2]) % len(places)]
        other, other_key = places[change[2] % len(places)]
        choices = [change[3:].decode(errors="replace"), other[other_key], ODD_VALUES[change[-1] % len(ODD_VALUES)]]
        holder[key] = json.loads(json.dumps(choices[change[2] % 3]))
    read_file(json.dumps(record).encode(), FORMATS[header[1]] if header[1] < len(FORMATS) else None)


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def stream_json(data):
    """In pieces of any size, the stream reads what `json` reads and refuses what it refuses."""
    text, step = data[1:].decode(errors="replace"), 1 + data[0] % 40 if data else 1
    try:
        expected = json.loads(text)
    except (ValueError, RecursionError):
        expected = CompactError
    try:
        stream = JsonStream((text[start : start + step] for start in range(0, len(text), step)), len(text))
        items = [value for value, _ in stream.items]
        stream.expect_end()
    except CompactError:
        assert expected is CompactError
        return
    if expected is CompactError:
        # It is kinder in one way: any Unicode space may stand between items.
        assert any(char.isspace() and char not in " \t\r\n" for char in text)
    elif text.count(WRAPPER_KEY) < 2:
        value = stream.root
        if stream.has_list:
            value = {**value, WRAPPER_KEY: items} if isinstance(value, dict) else items
        assert json.dumps(value) == json.dumps(expected)


def parse_any_summary(data):
    parse_summary(data.decode(errors="replace"))


def compact_any_chat(data):
    texts = data[1:].decode(errors="replace").split("\0")
    messages = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]
    choice = data[0] if data else 0
    with suppress(CompactError):
        result = compact(messages + FILLER * (choice % 2), **OPTIONS[choice // 2 % len(OPTIONS)])
        assert result.tokens.result <= result.tokens.original
        assert result.summary is None or parse_summary(result.summary)


TARGETS = [read_file, read_changed_file, stream_json, parse_any_summary, compact_any_chat]


def check(data):
    """The first byte picks the target."""
    if data:
        TARGETS[data[0] % len(TARGETS)](data[1:])


def seeds():
    talk = [
        "Always use tabs, never spaces. Set the timeout to 30s in `app/config.py`.",
        "Two ways:\n1. Poll it.\n2. Queue it.\n```python\ndef f():\n    return 1\n```\n| a | b |\n| - | - |",
        "let's do 2, and make the timeout 90s instead. password=Hunter2024 https://example.com/a?b=1",
        "<think>Hm.</think>好的，已经改了。Traceback (most recent call last):\n> ValueError: $6,200 on March 5",
    ]
    chat = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(talk)]
    summary = compact(chat + long_chat(12), pin="Be brief.").summary.encode()
    for place, text in enumerate(SHORT_FILES):
        yield b"\0" + text.encode()
        yield bytes([1, place, 99, 255, 0, 9, 0]) + b"user"
    yield b'\2\3{"a": -1.5e3, "conversations": [{"b": [null, "\\u00e9\\ud83d\\ude00"]}, 12345, -Infinity], "z": true}'
    yield b"\3" + summary
    for choice in range(2 * len(OPTIONS)):
        yield bytes([4, choice]) + "\0".join(talk).encode()
    yield b"\4\1" + summary
