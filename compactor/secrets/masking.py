"""Replace the secrets of one text, or of a whole chat."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from urllib.parse import unquote

from compactor.secrets.named import named_secrets
from compactor.secrets.shapes import shaped_secrets
from compactor.secrets.values import MASK, SHORTEST_DISTINCTIVE, Span, is_distinctive

# A shorter value may be part of another word by chance, as `admin1` is of `admin10`.
SHORTEST_INSIDE_A_WORD = 10
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z0-9])[A-Za-z0-9]")


def mask_secrets(text: str) -> tuple[str, int]:
    """The text with its secrets masked, and in how many places."""
    return _masked(text, _find(text))


class Secrets:
    """The secrets of a chat. One that is recognised in any of its texts is masked in all of them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._found = {text: _find(text) for text in texts}
        self._values = {text[start:end] for text, spans in self._found.items() for start, end in spans}
        # A password in a URL is percent-encoded there, and nowhere else.
        distinctive = set(filter(is_distinctive, {*self._values, *map(unquote, self._values)}))
        self._words = self._values - distinctive
        # Looked up by their openings, so that the time does not grow with the number of secrets.
        self._by_opening: dict[str, list[str]] = defaultdict(list)
        for value in distinctive:
            self._by_opening[value[:SHORTEST_DISTINCTIVE]].append(value)
        self._initials = re.compile("|".join({re.escape(value[0]) for value in distinctive}))

    @property
    def count(self) -> int:
        """How many different secrets the chat holds."""
        return len(self._values)

    def mask(self, text: str) -> tuple[str, int]:
        """Any text with its own secrets and the chat's masked, and in how many places.

        A password that could be an ordinary word, such as `postgres`, is masked only where it is given as a password.
        """
        spans = self._found.get(text)
        if spans is None or any(map(text.__contains__, self._words)):
            spans = _find(text, self._words)
        return _masked(text, _merged([*spans, *self._bare(text)]) if self._by_opening else spans)

    def _bare(self, text: str) -> Iterator[Span]:
        for start in map(re.Match.start, self._initials.finditer(text)):
            for value in self._by_opening.get(text[start : start + SHORTEST_DISTINCTIVE], ()):
                span = start, start + len(value)
                is_part = any(_INSIDE_A_WORD.match(text, edge) for edge in span)
                if text.startswith(value, start) and (len(value) >= SHORTEST_INSIDE_A_WORD or not is_part):
                    yield span


def _find(text: str, known: Container[str] = ()) -> list[Span]:
    # "İ" lowers to two characters, which would shift the spans.
    lowered = text.replace("İ", "I").lower()
    return _merged([*shaped_secrets(text, lowered), *named_secrets(text, lowered, known)])


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _masked(text: str, spans: list[Span]) -> tuple[str, int]:
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(text[done:start])
        done = end
    return MASK.join([*pieces, text[done:]]), len(spans)
