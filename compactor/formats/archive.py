"""The `.zip` in which ChatGPT and Claude.ai deliver an export."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from compactor.errors import CompactError, NotAChatError
from compactor.formats.source import Source, blocks_in, decode
from compactor.formats.stream import JsonStream
from compactor.limits import MAX_PACKING_RATIO, MAX_RECORD_BYTES, MAX_UNPACKED_BYTES, in_words
from compactor.patterns import lazy_pattern

# Large ChatGPT exports come in numbered parts.
_CHATS_FILE = lazy_pattern(r"(?:^|/)conversations(?:-\d+)?\.json$", re.IGNORECASE)
_UNREADABLE = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_DAMAGED = "the zip file is damaged or cut off; download it again"


def holds_export(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return bool(_parts(archive))
    except _UNREADABLE:
        return False


class Export:
    """The chats in a zip file. Nothing is unpacked to disk."""

    def __init__(self, source: Source) -> None:
        try:
            self._archive = ZipFile(source.file)
        except _UNREADABLE as error:
            raise CompactError(_DAMAGED) from error
        self._parts = _parts(self._archive)
        # zipfile reads no further than the stated sizes.
        self.size = sum(part.file_size for part in self._parts)
        if not self._parts:
            raise NotAChatError("the zip file holds no conversations.json")
        if self.size > (limit := min(MAX_UNPACKED_BYTES, max(MAX_RECORD_BYTES, source.size * MAX_PACKING_RATIO))):
            raise CompactError(f"it unpacks to more than the limit of {in_words(limit)}; unzip it first")
        # Python cannot bound the output of the other methods.
        if any(part.flag_bits & 1 or part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in self._parts):
            raise CompactError("the zip file is encrypted or packed in an unusual way; unzip it first")

    def texts(self) -> Iterator[str]:
        """The JSON text, with the lists of several parts made one."""
        if len(self._parts) == 1:
            yield from decode(self._blocks(self._parts[0]))
            return
        yield "["
        comma = ""
        for part in self._parts:
            stream = JsonStream(decode(self._blocks(part)), MAX_RECORD_BYTES)
            for _, text in stream.items:
                yield comma + text
                comma = ","
            stream.expect_end()
            if stream.root != []:
                raise CompactError("its conversations files are not all lists; unzip it and name one of them")
        yield "]"

    def _blocks(self, part: ZipInfo) -> Iterator[bytes]:
        try:
            with self._archive.open(part) as file:
                yield from blocks_in(file)
        except _UNREADABLE as error:
            raise CompactError(_DAMAGED) from error


def _parts(archive: ZipFile) -> list[ZipInfo]:
    found = (member for member in archive.infolist() if _CHATS_FILE.search(member.filename))
    return sorted(found, key=lambda member: member.filename)
