"""Change a JSON file's value, and leave the text of all that is unchanged as its owner laid it out."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

_PADDED = re.compile(r"([^{]*)(\{.*\})(\s*)", re.DOTALL)
_INDENT = re.compile(r"\n([ \t]+)\S")
_SPACE = re.compile(r"\s*")


def rewritten(text: str, value: object) -> str:
    """`text` is an object in valid JSON, or blank."""
    before, old, after = found.groups() if (found := _PADDED.fullmatch(text)) else ("", "{}", "\n")
    indent = found[1] if (found := _INDENT.search(old)) else "  "
    return before + _Style(indent, "\r\n" if "\r\n" in text else "\n").changed(old, value, 0) + after


class _Member(NamedTuple):
    key: str | None
    # From the bracket or comma before it up to its value.
    lead: str
    text: str


@dataclass(frozen=True)
class _Style:
    indent: str
    newline: str

    def changed(self, text: str, new: Any, depth: int) -> str:
        if (old := json.loads(text)) == new:
            return text
        if not (old and new and isinstance(new, dict | list) and type(old) is type(new)):
            return self._fresh(new, depth)
        members, line = list(_members(text)), self.newline + self.indent * (depth + 1)
        if isinstance(new, dict):
            known = {member.key: member for member in members}
            parts = [
                known[key].lead + self.changed(known[key].text, value, depth + 1)
                if key in known
                else f"{line}{json.dumps(key)}: {self._fresh(value, depth + 1)}"
                for key, value in new.items()
            ]
        else:
            items, texts = list(old), [member.lead + member.text for member in members]
            parts = [texts[items.index(item)] if item in items else line + self._fresh(item, depth + 1) for item in new]
        return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]

    def _fresh(self, value: object, depth: int) -> str:
        return json.dumps(value, indent=self.indent).replace("\n", self.newline + self.indent * depth)


def _members(text: str) -> Iterator[_Member]:
    """Of an object or a list that is not empty."""

    def after_space(place: int) -> int:
        return found.end() if (found := _SPACE.match(text, place)) else place

    read, start = json.JSONDecoder().raw_decode, 1
    while start < len(text):
        key, place = None, after_space(start)
        if text[0] == "{":
            key, place = read(text, place)
            place = after_space(text.index(":", place) + 1)
        end = read(text, place)[1]
        yield _Member(key, text[start:place], text[place:end])
        start = after_space(end) + 1
