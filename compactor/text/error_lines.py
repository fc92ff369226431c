"""The lines of a log that say what went wrong."""

import re

from compactor.patterns import lazy_pattern

_ERROR = lazy_pattern(
    r"^(?:E +|\S{1,200}:\d+(?::\d+)?: |[\[\d][\d:.,TZ /\]-]{7,32})?"
    r"(?:[\w.]{0,60}(?:Error|Exception): |(?:fatal )?(?:[Ee]rror|fatal|panic)(?:\[\w+\]| TS\d+)?: "
    r"|\[?(?:ERROR|FATAL|FAILED|FAIL)\]?:? |npm ERR! )[^\n]{4,}",
    re.MULTILINE,
)
_ERROR_HINTS = ("rror", "Exception", "fatal", "panic", "ERR", "FATAL", "FAIL")


def error_lines(text: str) -> list[str]:
    return [line.strip() for line in _ERROR.findall(text)] if any(map(text.__contains__, _ERROR_HINTS)) else []
