"""Read a reply's entries, however the model dressed them."""

import re
from typing import NamedTuple

from compactor.chat import Speaker
from compactor.summary.markup import CALLS, CONVERSATION, SPEAKER_LABELS, STATE, TITLE

_THINKING_TAGS = "think|thinking|thought|reasoning"
_THINKING_START = re.compile(rf"\s*<(?:{_THINKING_TAGS})>", re.IGNORECASE)
_THINKING_END = re.compile(rf"</(?:{_THINKING_TAGS})>", re.IGNORECASE)
_WRAPPER = re.compile(r"^(`{3,})(?:markdown|md|text)?[ \t]*\n", re.MULTILINE)
_SPEAKERS = {name.lower(): speaker for speaker, name in SPEAKER_LABELS.items()}
_SPEAKER = "|".join(_SPEAKERS)
_RANGE = r"(?: ?[-–—,/&] ?#?\d{1,9}){0,8}"
_END = r"(?: ?\([^()\n]{1,40}\))?(?:\*{0,2} ?[:：]\*{0,2}|\*\*(?: [-–—])?|[ \t]*$)"
_OPENING = r"[ \t]{0,4}(?:[-*•>] |\d{1,4}\. |#{1,4} )?\*{0,2}"
_LABELS = [
    re.compile(_OPENING + pattern, re.IGNORECASE)
    for pattern in (
        rf"\[?#? ?(?P<number>\d{{1,9}}){_RANGE}\]?[.:]?\*{{0,2}} \*{{0,2}}(?P<speaker>{_SPEAKER}){_END}",
        rf"(?P<speaker>{_SPEAKER}) \(?#(?P<number>\d{{1,9}})\)?{_END}",
        # The speaker's name in place of their role, or the role in another language.
        rf"#(?P<number>\d{{1,9}}){_RANGE}(?P<speaker>(?: [^\s:：*]{{1,20}}){{0,2}})\*{{0,2}} ?[:：]\*{{0,2}}",
        rf"(?P<number>)(?P<speaker>{_SPEAKER})\*{{0,2}}[:：]\*{{0,2}}",
    )
]
_HEADINGS = {heading.strip("# ").lower() for heading in (TITLE, CONVERSATION, CALLS, STATE)}
_OWN_TAG = re.compile(r"</?chat-[0-9a-f]{6}[\w-]*>")


class Written(NamedTuple):
    """An entry as the model labelled it, which may be wrong."""

    number: int | None
    speaker: Speaker | None
    text: str


def parse_reply(reply: str) -> list[Written]:
    """Text under no label is left out: a preamble, an answer to the chat, or a section that code writes."""
    entries: list[tuple[re.Match[str], list[str]]] = []
    lines: list[str] = []
    is_fenced = False
    for line in _unwrapped(_without_thinking(reply.replace("\r\n", "\n"))).split("\n"):
        found = _label(line)
        # Our own form of label also ends a fence that the model forgot to close.
        if found and (not is_fenced or line.startswith("**#")):
            line, is_fenced = line[found.end() :].strip(), False
            lines = []
            entries.append((found, lines))
        elif not is_fenced and (line.strip("#*: ").lower() in _HEADINGS or line.strip() == "---"):
            lines = []
        is_fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        lines.append(_OWN_TAG.sub("", line))
    return [
        Written(
            int(found["number"]) if found["number"] else None,
            _SPEAKERS.get(found["speaker"].strip().lower()),
            "\n".join(lines).strip(),
        )
        for found, lines in entries
    ]


def _label(line: str) -> re.Match[str] | None:
    return next(filter(None, (label.match(line) for label in _LABELS)), None)


def _without_thinking(reply: str) -> str:
    opened, end = _THINKING_START.match(reply), _THINKING_END.search(reply)
    if not end:
        return "" if opened else reply
    # Some servers leave out the opening tag. A reply that starts with a label only mentions the closing one.
    return reply[end.end() :] if opened or not _label(reply.lstrip()) else reply


def _unwrapped(reply: str) -> str:
    fence = _WRAPPER.search(reply)
    if not fence or any(map(_label, reply[: fence.start()].split("\n"))):
        return reply
    inside = reply[fence.end() :]
    return inside.rpartition(f"\n{fence[1]}")[0] or inside
