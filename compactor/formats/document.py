"""A whole file: which format it is in, and the one or many chats that it holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from compactor.errors import CompactError, NotAChatError
from compactor.formats.archive import ZIP_MARK, unpack_export
from compactor.formats.base import Format
from compactor.formats.container import BrokenLine, Layout, decode, dump, dump_many, parse
from compactor.formats.fields import PROBE, as_dict, as_list
from compactor.formats.registry import detect, read_chat
from compactor.summary.markup import TITLE

WRAPPER_KEY = "conversations"


@dataclass(frozen=True)
class Document:
    format: Format
    records: list[Any]
    layout: Layout
    many: bool = False
    # The root object of an export that keeps its chats under a key.
    wrapper: dict[str, Any] | None = None
    warnings: tuple[str, ...] = ()
    # False if no chat in it can be a result of ours, which saves reading them to find out.
    may_hold_summary: bool = False

    @property
    def is_training_data(self) -> bool:
        return self.format.is_training_data or (self.many and self.format.holds_many)

    def converted_to(self, target: Format) -> "Document":
        """The same chats, laid out as a file of another format."""
        if target is self.format or target.converts_as is None:
            return self
        many = len(self.records) > 1
        if many and not target.holds_many:
            raise CompactError(f"it holds {len(self.records)} chats, and a {target.name} file holds one")
        kind = "jsonl" if many and self.layout.kind == "jsonl" and target.converts_as == "json" else target.converts_as
        return replace(self, format=target, layout=Layout(kind, 2 if kind == "json" else None), many=many, wrapper=None)

    def dump(self, records: Iterable[Any]) -> Iterator[bytes]:
        if self.wrapper is not None:
            return dump({**self.wrapper, WRAPPER_KEY: list(records)}, self.layout)
        if self.many:
            return dump_many(records, self.layout)
        (record,) = records
        return dump(record, self.layout)


def load(data: bytes, forced: Format | None = None) -> Document:
    text = unpack_export(data) if data.startswith(ZIP_MARK) else decode(data)
    return replace(_document(*parse(text), forced), may_hold_summary=TITLE in text)


def _document(value: Any, layout: Layout, forced: Format | None) -> Document:
    document = _recognise(value, layout, forced)
    if document is None:
        raise NotAChatError(f"not a chat in {f'the {forced.name}' if forced else 'any known'} format")
    if document.many or layout.kind != "jsonl":
        return document
    broken = next((line for line in value if isinstance(line, BrokenLine)), None)
    if broken is None:
        return document
    if not broken.is_torn:
        raise CompactError(f"not valid JSON: line {broken.number} is malformed")
    return replace(document, records=[value[:-1]], warnings=("its last line is half written and was left out",))


def _recognise(value: Any, layout: Layout, forced: Format | None) -> Document | None:
    def format_of(record: Any) -> Format | None:
        if forced is None:
            return detect(record)
        return forced if forced.recognises(record) or read_chat(forced, record).messages else None

    if format := format_of(value):
        return Document(format, [value], layout)
    wrapped = as_list(as_dict(value).get(WRAPPER_KEY))
    records = wrapped or as_list(value)
    if format := next(filter(None, map(format_of, records[:PROBE])), None):
        return Document(format, records, layout, many=True, wrapper=value if wrapped else None)
    # A log of one line also parses as a document.
    if isinstance(value, dict) and (format := format_of([value])):
        return Document(format, [[value]], Layout("jsonl"))
    return None
