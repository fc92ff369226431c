"""Reading and writing each app's files. Nothing outside this package knows a format's keys."""

from compactor.formats.base import Format, NewChat
from compactor.formats.document import Document, load
from compactor.formats.registry import FORMATS, TARGETS, detect, find_format, read_chat
from compactor.formats.resume import Resume
from compactor.formats.source import Source, open_source

__all__ = [
    "FORMATS",
    "TARGETS",
    "Document",
    "Format",
    "NewChat",
    "Resume",
    "Source",
    "detect",
    "find_format",
    "load",
    "open_source",
    "read_chat",
]
