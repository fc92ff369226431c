"""Regexes that cost less: to start with, and to run over all of a chat."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, cast

# From common to rare, in chats about code. Any other character is taken for rarer still.
_BY_FREQUENCY = " etaoinsrlcdhupmgfy.wbv-k,:/"


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Python asks only for what the object lacks, so each method comes this way once."""
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled when it is first used. A long pattern, or one with a whole script in it, takes milliseconds."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


def inside_any(needles: Iterable[str]) -> re.Pattern[str]:
    """Matches the end of any needle, from its rarest character on. The engine skips quickly to such characters."""
    endings = defaultdict(list)
    for needle in needles:
        _, rarest, rest = needle.partition(max(needle, key=_rarity))
        endings[rarest].append(f"{re.escape(rest)}(?<={re.escape(needle)})")
    return lazy_pattern("|".join(f"{re.escape(rarest)}(?:{'|'.join(own)})" for rarest, own in endings.items()))


def _rarity(character: str) -> int:
    return _BY_FREQUENCY.index(character) if character in _BY_FREQUENCY else len(_BY_FREQUENCY)
