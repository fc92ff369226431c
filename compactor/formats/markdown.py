"""Our own Markdown, to paste into any chat box."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.container import CHAT_HEADING
from compactor.formats.fields import as_text
from compactor.formats.stream import check_length
from compactor.formats.titles import stated_title
from compactor.patterns import lazy_pattern

_LABEL = r"\*\*(System|User|Assistant):\*\*[ \t]*$"
_GAP = r"[ \t]*+\n(?:[ \t]*+\n)*+"
_OPENING = lazy_pattern(rf"\A\s*+(?:# (.*\S){_GAP})?(?={_LABEL})", re.MULTILINE)
_TURN = lazy_pattern(rf"(?:\A|^---{_GAP}){_LABEL}", re.MULTILINE)
_CHAT = lazy_pattern(rf"^{CHAT_HEADING} \d+(?:: (.*\S))?{_GAP}(?={_LABEL})", re.MULTILINE)
# A message may quote such a file. A backslash keeps its labels from passing for ours.
_BEFORE_LABEL = rf"^((?:---|{CHAT_HEADING} \d(?:.*\S)?){_GAP})"
_QUOTED = lazy_pattern(rf"{_BEFORE_LABEL}(?=\\*{_LABEL})", re.MULTILINE)
_ESCAPED = lazy_pattern(rf"{_BEFORE_LABEL}\\(?=\\*{_LABEL})", re.MULTILINE)


class Markdown(Format):
    name = "markdown"
    converts_as = "text"
    holds_many = True

    def recognises(self, record: Any) -> bool:
        return bool(_OPENING.match(as_text(record)))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        if not (opening := _OPENING.match(as_text(record))):
            return
        chat.chat.title = opening[1]
        _, *pieces = _TURN.split(record[opening.end() :])
        for label, section in zip(pieces[::2], pieces[1::2], strict=True):
            text = _ESCAPED.sub(r"\1", section.lstrip("\n").rstrip())
            chat.begin()
            if label == "System":
                chat.system(text)
            else:
                chat.say("user" if label == "User" else "assistant", text)

    def compose(self, record: Any, new: NewChat) -> Any:
        sections = [("system", text) for text in new.system] + [(m.role, m.text) for m in new.messages]
        escaped = ((role.title(), _QUOTED.sub(r"\1\\", text)) for role, text in sections)
        body = "\n\n---\n\n".join(f"**{role}:**\n\n{text}" for role, text in escaped)
        return _titled(stated_title(new.old), body)

    def next_step(self, path: Path, record: Any) -> str:
        return "paste it into a new chat in any app"


def has_many_chats(start: str) -> bool:
    return bool(_CHAT.match(start.lstrip()))


def split_chats(texts: Iterable[str], longest: int) -> Iterator[str]:
    """Each chat of a file of many, as it would stand in a file of its own."""
    rest = ""
    for text in texts:
        rest += text
        # The last one may go on in the next piece.
        starts = [heading.start() for heading in _CHAT.finditer(rest)]
        yield from (_alone(rest[start:end]) for start, end in pairwise(starts))
        rest = rest[max(starts, default=0) :]
        check_length(len(rest), longest)
    yield _alone(rest)


def _alone(chat: str) -> str:
    heading = _CHAT.match(chat)
    return _titled(heading[1], chat[heading.end() :]) if heading else chat


def _titled(title: str | None, body: str) -> str:
    return (f"# {title}\n\n" if title else "") + body.rstrip("\n") + "\n"
