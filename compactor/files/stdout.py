"""Send a new chat to standard output."""

import re
import sys

from compactor.formats import Source
from compactor.formats.source import decode, write_all

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_chat(chat: Source) -> None:
    """A terminal is shown control characters as JSON escapes, so that it does not obey them. Others get every byte."""
    blocks = chat.blocks()
    if sys.stdout.isatty():
        texts = decode(blocks, errors="replace")
        blocks = (_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() for text in texts)
    for block in blocks:
        write_all(sys.stdout.buffer, block)
    sys.stdout.buffer.flush()
