"""JSON, read a piece at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from compactor.errors import CompactError
from compactor.limits import in_words
from compactor.patterns import lazy_pattern

WRAPPER_KEY = "conversations"
# A value that ends or fails this near the end of the text in hand may only be cut short, like `1e` or `-Infinit`.
_EDGE = 16
_NOT_SPACE = lazy_pattern(r"\S")
DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class BrokenLine:
    """A line of JSON Lines that does not parse."""

    number: int
    text: str
    # It merely stops early, as a line does while it is being written, or after a crash.
    is_cut_off: bool


class Raw(NamedTuple):
    """The text of a line or of a list's item, which is far cheaper to send to a worker than its value."""

    text: str
    line: int = 0

    def parse(self) -> Any:
        try:
            return json.loads(self.text)
        except json.JSONDecodeError as error:
            text = self.text.rstrip()
            is_cut_off = not text.endswith(("}", ",")) or error.pos >= len(text) or error.msg.startswith("Unterminated")
            return BrokenLine(self.line, text, is_cut_off)
        except (ValueError, RecursionError):
            return BrokenLine(self.line, self.text, is_cut_off=False)


class RawText(Raw):
    """A chat of a file that is no JSON."""

    def parse(self) -> Any:
        return self.text


def check_length(length: int, longest: int) -> None:
    if length > longest:
        raise CompactError(f"a chat in it is over the limit of {in_words(longest)} for a file this large")


class JsonStream:
    """One JSON value. `items` gives those of the list that it is, or has under `conversations`, one by one."""

    def __init__(self, texts: Iterable[str], longest: int) -> None:
        self._texts, self._longest = iter(texts), longest
        self._text, self._at = "", 0
        # The lines, and the characters of the current line, that came before the text in hand.
        self._lines = self._columns = 0
        if not self._peek():
            raise CompactError("the file is empty")
        self._first_line = self._line()
        # The value, with that list left empty. An object gains its later keys once the items are used up.
        self.root: Any = None
        self.has_list = False
        self.items = self._read_root()

    @property
    def spans_lines(self) -> bool:
        return self._line() > self._first_line

    def has_more_lines(self) -> bool:
        """Once the value is read: whether it was the first record of JSON Lines."""
        is_one_line = not self.spans_lines
        following = self._peek()
        if following and not (is_one_line and (self.spans_lines or following == "{")):
            raise self._fault("Extra data")
        return bool(following)

    def expect_end(self) -> None:
        if self._peek():
            raise self._fault("Extra data")

    def _read_root(self) -> Iterator[tuple[Any, str]]:
        if self._peek() == "[":
            self.root = []
            yield from self._read_list()
        elif self._peek() == "{":
            self.root = {}
            for _ in self._entries("}"):
                if self._peek() != '"':
                    raise self._fault("Expecting property name enclosed in double quotes")
                key, _start = self._value()
                self._skip(":")
                if key == WRAPPER_KEY and self._peek() == "[" and not self.has_list:
                    self.root[key] = []
                    yield from self._read_list()
                else:
                    self.root[key], _start = self._value()
        else:
            self.root, _start = self._value()

    def _read_list(self) -> Iterator[tuple[Any, str]]:
        self.has_list = True
        for _ in self._entries("]"):
            value, start = self._value()
            yield value, self._text[start : self._at]

    def _entries(self, closing: str) -> Iterator[None]:
        """Stop at the start of each entry of the list or object that opens here."""
        self._at += 1
        if self._peek() != closing:
            yield
            while self._peek() != closing:
                self._skip(",")
                yield
        self._at += 1

    def _skip(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._fault(f"Expecting '{mark}' delimiter")
        self._at += 1

    def _peek(self) -> str:
        """Move to the next character that is not a space, and give it; at the end, nothing."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _value(self) -> tuple[Any, int]:
        """The next value, and where it starts in the text in hand."""
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _EDGE
                if not (may_go_on and self._read_more()):
                    self._at = error.pos
                    raise self._fault(error.msg) from error
            except (ValueError, RecursionError) as error:
                raise CompactError("not usable JSON: it is nested too deeply or holds a huge number") from error
            else:
                if end <= len(self._text) - _EDGE or not self._read_more():
                    start, self._at = self._at, end
                    return value, start

    def _read_more(self) -> bool:
        """At least double the unread text, so that a long value is parsed only a few times."""
        wanted = len(self._text) - self._at
        check_length(wanted, self._longest)
        more = []
        for text in filter(None, self._texts):
            more.append(text)
            if (wanted := wanted - len(text)) < 0:
                break
        if more:
            self._lines, self._columns = self._line(), self._column()
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(more)

    def _line(self) -> int:
        return self._lines + self._text.count("\n", 0, self._at)

    def _column(self) -> int:
        line_end = self._text.rfind("\n", 0, self._at)
        return self._at + self._columns if line_end < 0 else self._at - line_end - 1

    def _fault(self, what: str) -> CompactError:
        return CompactError(f"not valid JSON: {what} (line {self._line() + 1}, column {self._column() + 1})")
