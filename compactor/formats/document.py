"""A whole file: which format it is in, and the one or many chats that it holds."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from compactor.errors import CompactError, NotAChatError
from compactor.formats.base import Format
from compactor.formats.container import Layout
from compactor.formats.fields import PROBE, as_dict, as_list
from compactor.formats.log_lines import read_lines, whole_records
from compactor.formats.markdown import has_many_chats, split_chats
from compactor.formats.registry import detect, read_chat
from compactor.formats.source import Source
from compactor.formats.stream import WRAPPER_KEY, JsonStream, Raw, RawText
from compactor.limits import MAX_CHAT_BYTES, MAX_RECORD_BYTES, in_words

ZIP_MARK = b"PK"
# How much of a file's start is parsed to tell whether it holds many chats.
PROBE_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Records:
    """The chats of a file of many. Each pass reads them from the file again."""

    raw: Callable[[], Iterator[Raw]]

    def __iter__(self) -> Iterator[Any]:
        return (raw.parse() for raw in self.raw())

    def __getitem__(self, place: int) -> Any:
        return next(islice(self.raw(), place, None)).parse()


@dataclass(frozen=True)
class Document:
    format: Format
    records: list[Any] | Records
    layout: Layout
    # The root object of an export that keeps its chats under a key.
    wrapper: dict[str, Any] | None = None
    warnings: tuple[str, ...] = ()
    # Of its text, once unpacked.
    size: int = 0

    @property
    def many(self) -> bool:
        return self.layout.many

    @property
    def is_training_data(self) -> bool:
        return self.format.is_training_data or (self.many and self.format.holds_many and self.layout.kind != "text")

    def count(self, most: int | None = None) -> int:
        return sum(1 for _ in islice(self.records.raw() if isinstance(self.records, Records) else self.records, most))

    def converted_to(self, target: Format) -> "Document":
        """The same chats, laid out as a file of another format."""
        if target is self.format or target.converts_as is None:
            return self
        many = self.count(2) > 1
        if many and not target.holds_many:
            raise CompactError(
                f"it holds {self.count()} chats, and a {target.name} file holds one; see --list, then add --chat"
            )
        kind = "jsonl" if many and self.layout.kind == "jsonl" and target.converts_as == "json" else target.converts_as
        return replace(self, format=target, layout=Layout(kind, 2 if kind == "json" else None, many), wrapper=None)


def load(data: bytes | Source, forced: Format | None = None) -> Document:
    """One chat is read at once; many are read as they are used, so the source must stay open."""
    source = Source(io.BytesIO(data), len(data)) if isinstance(data, bytes) else data
    if source.read(0, len(ZIP_MARK)) != ZIP_MARK:
        return _Loader(source.texts, source.size, forced, source.path).load()
    from compactor.formats.archive import Export

    export = Export(source)
    return _Loader(export.texts, export.size, forced).load()


@dataclass(frozen=True)
class _Loader:
    texts: Callable[[], Iterator[str]]
    size: int
    forced: Format | None
    path: Path | None = None

    @property
    def longest(self) -> int:
        return MAX_CHAT_BYTES if self.size <= MAX_CHAT_BYTES else MAX_RECORD_BYTES

    def load(self) -> Document:
        start = next(self.texts(), "")
        if format := detect(start):
            return self._load_text(format, start)
        stream = JsonStream(self.texts(), self.longest)
        items = _first(stream.items)
        if format := self._format_of_many(_filled(stream, items)):
            wrapper = stream.root if isinstance(stream.root, dict) else None
            layout = Layout("json", 2 if stream.spans_lines else None, many=True)
            return Document(format, Records(partial(self._items, wrapper)), layout, wrapper, size=self.size)
        length = 0
        for value, text in stream.items:
            items.append(value)
            # Not at once, as this may be just the first line of a data set.
            if (length := length + len(text)) > MAX_RECORD_BYTES:
                self._check_size()
        layout = Layout("json", 2 if stream.spans_lines else None)
        if stream.has_more_lines():
            return self._load_lines()
        self._check_size()
        value = _filled(stream, items)
        if format := self._format_of(value):
            return Document(format, [value], layout, size=self.size)
        # A log of one line also parses as a document.
        return self._log([value] if isinstance(value, dict) else [])

    def _load_text(self, format: Format, start: str) -> Document:
        if self.forced not in (None, format):
            raise self._no_chat()
        if has_many_chats(start):
            chats = Records(lambda: map(RawText, split_chats(self.texts(), self.longest)))
            return Document(format, chats, Layout("text", many=True), size=self.size)
        self._check_size()
        return Document(format, ["".join(self.texts())], Layout("text"), size=self.size)

    def _load_lines(self) -> Document:
        parsed = ((line.parse(), line.text) for line in self._lines())
        values = _first(parsed)
        if format := self._format_of_many(values):
            return Document(format, Records(self._lines), Layout("jsonl", many=True), size=self.size)
        self._check_size()
        return self._log([*values, *(value for value, _ in parsed)])

    def _log(self, lines: list[Any]) -> Document:
        if not (format := self._format_of(lines)):
            raise self._no_chat()
        lines, torn = whole_records(lines)
        record, missing = format.completed(lines, self.path)
        return Document(format, [record], Layout("jsonl"), None, (*torn, *missing), self.size)

    def _no_chat(self) -> NotAChatError:
        return NotAChatError(f"not a chat in {f'the {self.forced.name}' if self.forced else 'any known'} format")

    def _lines(self) -> Iterator[Raw]:
        return read_lines(self.texts(), self.longest)

    def _items(self, wrapper: dict[str, Any] | None) -> Iterator[Raw]:
        stream = JsonStream(self.texts(), self.longest)
        yield from (Raw(text) for _, text in stream.items)
        stream.expect_end()
        if wrapper is not None:
            wrapper.update(stream.root)

    def _check_size(self) -> None:
        if self.size > MAX_CHAT_BYTES:
            raise CompactError(f"it is over the limit of {in_words(MAX_CHAT_BYTES)} for a file of one chat")

    def _format_of(self, record: Any) -> Format | None:
        if isinstance(record, str):
            # Formats of text take a whole file, never a string in JSON.
            return None
        if self.forced is None:
            return detect(record)
        return self.forced if self.forced.recognises(record) or read_chat(self.forced, record).messages else None

    def _format_of_many(self, start: Any) -> Format | None:
        """The format of the chats that a file starts with, unless that start is itself a chat."""
        records = as_list(as_dict(start).get(WRAPPER_KEY, start))
        if not records or self._format_of(start):
            return None
        return next(filter(None, map(self._format_of, records)), None)


def _first(items: Iterable[tuple[Any, str]]) -> list[Any]:
    values, length = [], 0
    for value, text in items:
        values.append(value)
        length += len(text)
        if len(values) == PROBE or (length > PROBE_CHARACTERS and len(values) > 2):
            break
    return values


def _filled(stream: JsonStream, items: list[Any]) -> Any:
    if not stream.has_list:
        return stream.root
    return {**stream.root, WRAPPER_KEY: items} if isinstance(stream.root, dict) else items
