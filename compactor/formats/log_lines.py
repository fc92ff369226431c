"""JSON Lines, with what a crash or a second writer leaves in a log: torn lines, and two records on one line."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from compactor.errors import CompactError
from compactor.formats.stream import DECODER, BrokenLine, Raw, check_length
from compactor.patterns import lazy_pattern

_SEAM = lazy_pattern(r"\}\s*\{")
_FIRST_KEY = lazy_pattern(r'\{\s*"\w+"')
# Each try may parse the rest of the line.
_MOST_TRIES = 50


def read_lines(texts: Iterable[str], longest: int) -> Iterator[Raw]:
    number, started = 1, [""]
    for text in texts:
        # Not splitlines(), which also breaks at U+2028 inside strings.
        *ends, rest = text.split("\n")
        for end in ends:
            line, started = "".join([*started, end]), []
            if line and not line.isspace():
                yield from _records_on(line, number)
            number += 1
        started.append(rest)
        check_length(sum(map(len, started)), longest)
    if line := "".join(started).rstrip():
        yield from _records_on(line, number)


def _records_on(line: str, number: int) -> Iterator[Raw]:
    start = 0
    # A seam also occurs inside strings, so only the parser can tell where a record ends.
    with suppress(ValueError, RecursionError):
        while _SEAM.search(line, start):
            _, end = DECODER.raw_decode(line, start)
            if not (seam := _SEAM.match(line, end - 1)):
                break
            yield Raw(line[start:end], number)
            start = seam.end() - 1
    yield Raw(line[start:], number)


def whole_records(values: Iterable[Any]) -> tuple[list[Any], list[str]]:
    """A log's parsed lines without the torn ones, and a note on those. A line that is malformed otherwise fails."""
    records, torn = [], []
    for value in values:
        if not isinstance(value, BrokenLine):
            records.append(value)
            continue
        appended = _appended_to(value.text)
        if not (appended or value.is_cut_off):
            raise CompactError(f"not valid JSON: line {value.number} is malformed")
        records += appended
        torn.append(value.number)
    if len(torn) > 1:
        return records, [f"{len(torn):,} half-written lines were left out; the first is line {torn[0]}"]
    return records, [f"line {number} is half written and was left out" for number in torn]


def _appended_to(torn: str) -> list[Any]:
    """The record that the app wrote straight after a torn one. Its lines open with the same key."""
    key, at = _FIRST_KEY.match(torn), 0
    for _ in range(_MOST_TRIES):
        if not key or (at := torn.find(key[0], at + 1)) < 0:
            break
        with suppress(ValueError, RecursionError):
            return [json.loads(torn[at:])]
    return []
