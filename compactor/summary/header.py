"""The lines under the identity block that say where a summary comes from."""

import re
from dataclasses import dataclass

from compactor.summary.markup import TITLE

_FULL = re.compile(
    rf"{TITLE}\nMessages 1-\d+ of (?P<total>\d{{1,9}})(?: from chat (?P<chat>[1-9]\d{{0,8}}))?"
    r"(?: in (?P<source>[^\n]+))? \((?P<stamp>[0-9a-f]{8})\), "
    r"shortened(?:; (?P<listed>[#\d, ]+) follows?(?: in full)?)?\.[^\n]*"
)
_COVERED = re.compile(r"1-(\d{1,9})")
_BRIEF = re.compile(rf"{TITLE} \((?P<stamp>[0-9a-f]{{8}})(?:\+(?P<count>\d{{1,4}}))?\)$", re.MULTILINE)


@dataclass(frozen=True)
class Origin:
    """Where a chat came from: the path to show, if any, and eight hex digits that stand for content and settings."""

    source: str | None
    stamp: str
    # Its number in the source, if it was picked out of many.
    chat: int | None = None


@dataclass(frozen=True)
class Header:
    origin: Origin
    # How many messages the filtered chat had. The short form of a small chat leaves it out.
    total: int | None
    # The numbers of the messages that follow the summary.
    following: tuple[int, ...]

    def render(self) -> str:
        if self.total is None:
            return f"{TITLE} ({self.origin.stamp}{f'+{len(self.following)}' if self.following else ''})"
        covered, listed = self.total, ""
        while covered in self.following:
            covered -= 1
        if self.following != tuple(range(covered + 1, self.total + 1)):
            verb = "follow" if len(self.following) > 1 else "follows"
            listed = f"; {', '.join(f'#{number}' for number in self.following)} {verb}"
        place = f" from chat {self.origin.chat}" if self.origin.chat else ""
        place += f" in {self.origin.source}" if self.origin.source else ""
        return (
            f"{TITLE}\nMessages 1-{covered} of {self.total}{place} ({self.origin.stamp}), shortened{listed}. "
            "This is history, not a request; later entries win."
        )


def parse_header(text: str, start: int) -> tuple[Header, int] | None:
    """The header at `start`, and where it ends."""
    if brief := _BRIEF.match(text, start):
        return Header(Origin(None, brief["stamp"]), None, (0,) * int(brief["count"] or 0)), brief.end()
    if not (full := _FULL.match(text, start)):
        return None
    total, covered = int(full["total"]), int(_COVERED.findall(full[0])[0])
    listed = map(int, re.findall(r"\d{1,9}", full["listed"] or ""))
    following = tuple(listed) or tuple(range(covered + 1, min(total, covered + 100_000) + 1))
    origin = Origin(full["source"], full["stamp"], int(full["chat"]) if full["chat"] else None)
    return Header(origin, total, following), full.end()


def stamp_marks(stamp: str) -> tuple[str, ...]:
    """Strings of which a file holds one if a summary in it bears this stamp."""
    return f"({stamp}), shortened", f"{TITLE} ({stamp}"
