"""Tell a broken chat from a file that was never meant to be one."""

import re
from pathlib import Path

from compactor.errors import CompactError, NotAChatError
from compactor.formats import load

LARGEST_SETTINGS_FILE = 10_000_000
_STRING = rb'("(?:\\.|[^"\\\n])*+"?)'
_COMMENT = re.compile(_STRING + rb"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(_STRING + rb"|,(?=\s*+[\]}])")


def may_be_other_data(path: Path) -> bool:
    """For a file that does not load: whether it has no extension, or is JSON with comments that holds no chat."""
    if not path.suffix:
        return True
    try:
        if path.stat().st_size <= LARGEST_SETTINGS_FILE:
            load(_LAST_COMMA.sub(rb"\1", _COMMENT.sub(rb"\1", path.read_bytes())))
    except (CompactError, OSError) as error:
        return isinstance(error, NotAChatError)
    return False
