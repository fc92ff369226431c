"""The `.zip` in which ChatGPT and Claude.ai deliver an export."""

import io
import re
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from compactor.errors import CompactError, NotAChatError
from compactor.formats.container import decode

ZIP_MARK = b"PK"
MAX_UNPACKED_BYTES = 1 << 30
# Large ChatGPT exports come in numbered parts.
_CHATS_FILE = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$", re.IGNORECASE)
_UNREADABLE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def holds_export(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return bool(_parts(archive))
    except _UNREADABLE:
        return False


def unpack_export(data: bytes) -> str:
    """The JSON text of the chats. Nothing is written to disk."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            parts = _parts(archive)
            _check(parts)
            texts = [_text(archive, part) for part in parts]
    except _UNREADABLE as error:
        raise CompactError("the zip file is damaged or cut off; download it again") from error
    if len(texts) == 1:
        return texts[0]
    if not all(text.startswith("[") and text.endswith("]") for text in texts):
        raise CompactError("its conversations files are not all lists; unzip it and name one of them")
    return f"[{','.join(filter(None, (text[1:-1].strip() for text in texts)))}]"


def _parts(archive: ZipFile) -> list[ZipInfo]:
    found = (member for member in archive.infolist() if _CHATS_FILE.search(member.filename))
    return sorted(found, key=lambda member: member.filename)


def _check(parts: list[ZipInfo]) -> None:
    if not parts:
        raise NotAChatError("the zip file holds no conversations.json")
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise CompactError("its chats unpack to more than the limit of 1 GiB; unzip it and name conversations.json")
    # Python cannot bound the output of the other methods.
    if any(part.flag_bits & 1 or part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise CompactError("the zip file is encrypted or packed in an unusual way; unzip it first")


def _text(archive: ZipFile, part: ZipInfo) -> str:
    with archive.open(part) as file:
        # The stated size was checked, and may be a lie.
        return decode(file.read(part.file_size))
