"""What has to be filtered from inside a message's text: thinking tags and base64."""

import html
import re

from compactor.patterns import lazy_pattern

_THINKING_START = re.compile(r"\s*<(think|thinking|thought|reasoning)>")
_DATA_URL = re.compile(r"data:(\w{1,20})/[\w.+;=-]{1,100};base64,[A-Za-z0-9+/_=-]{40,}(?:\r?\n[A-Za-z0-9+/=]{40,})*")
_BARE = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}={0,2}")
_ATTRIBUTE = re.compile(r' (\w+)="([^"]*)"')
_PROBE = 500


def split_thinking(text: str) -> tuple[str, list[str]]:
    """A reply without its leading thinking. Tags further in are the subject of the reply, and stay."""
    thoughts: list[str] = []
    position = 0
    while opening := _THINKING_START.match(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            return "", [*thoughts, text[opening.end() :]]
        thoughts.append(text[opening.end() : end])
        position = end + len(closing)
    if not thoughts and "</think>\n" in text and "<think>" not in text:
        # Some chat templates put the opening tag in the prompt.
        thought, _, reply = text.partition("</think>\n")
        return reply.lstrip(), [thought]
    return (text[position:].lstrip() if thoughts else text), thoughts


def replace_base64(text: str) -> tuple[str, int]:
    """The text with a placeholder for each encoded file, and how many there were."""
    found = 0
    if ";base64," in text:
        text, found = _DATA_URL.subn(lambda match: "[image]" if match[1] == "image" else "[file]", text)
    if any(text.find(" ", start, start + _PROBE) < 0 for start in range(0, len(text) - _PROBE, _PROBE)):
        found += sum(map(_is_encoded, _BARE.findall(text)))
        text = _BARE.sub(lambda run: "[base64 data]" if _is_encoded(run[0]) else run[0], text)
    return text, found


def _is_encoded(run: str) -> bool:
    # Hex digests, DNA and run-together words use far fewer of the 64 symbols.
    return len(set(run[:4000])) > 56


class Tags:
    """The tags that an app wraps its own text in.

    One counts only if it opens a line, is closed, and is outside code fences: a person may well write about it.
    """

    def __init__(self, *names: str) -> None:
        self._opening = lazy_pattern(rf"<({'|'.join(names)})(?: [^<>]*)?>")

    def split(self, text: str) -> list[tuple[str | None, str]]:
        """The text in order: each tagged piece under its name and with its tags, the rest under None."""
        pieces: list[tuple[str | None, str]] = []
        unclosed: set[str] = set()
        done = scanned = fences = 0
        while opening := self._opening.search(text, scanned):
            name, start = opening[1], opening.start()
            fences += text.count("```", scanned, start)
            before = text[max(done, start - 40) : start].rstrip(" \t")
            scanned = opening.end()
            if fences % 2 or name in unclosed or (before and not before.endswith("\n")):
                continue
            end = text.find(closing := f"</{name}>", scanned)
            if end < 0:
                unclosed.add(name)
                continue
            scanned = end + len(closing)
            pieces += [(None, text[done:start]), (name, text[start:scanned])]
            done = scanned
        if not pieces:
            return [(None, text)]
        return [(name, piece.strip()) for name, piece in [*pieces, (None, text[done:])] if piece.strip()]


def attributes(tagged: str) -> dict[str, str]:
    """Those of a piece's opening tag."""
    return {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(tagged.partition(">")[0])}


def inside(tagged: str) -> str:
    """What stands between a piece's opening and closing tag."""
    return tagged[tagged.find(">") + 1 : tagged.rfind("<")].strip()
