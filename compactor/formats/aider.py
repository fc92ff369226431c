"""Aider's chat history: Markdown in which a prefix marks the user's lines and the app's, and the rest is replies."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal

from compactor.filtering import ChatBuilder, Tags
from compactor.formats.base import Format, NewChat
from compactor.formats.fields import as_text
from compactor.formats.resume import Resume
from compactor.patterns import lazy_pattern

Author = Literal["launch", "user", "app", "model", "nobody"]

LAUNCH, TYPED = "# aider chat started at ", "#### "
# The app ends its own lines and the user's with this, which tells them from a reply's headings and quotations.
BREAK = "  "
_BEFORE_LAUNCH = lazy_pattern(f"^(?={LAUNCH})", re.MULTILINE)
_THINKING = Tags(r"thinking-content-\w+")
_EDIT = lazy_pattern(
    r"^(?:[^\s`]+\n)?(?:`{3,}\w*\n)?(?:[^\s`]+\n)?<{5,9} SEARCH\n"
    r"(?s:.*?)(?:^>{5,9} REPLACE$(?:\n`{3,}$)?\n*|\Z)",
    re.MULTILINE,
)
# The app's reports, and the call that each one stands for.
_ACTIONS = (
    (re.compile(r"Applied edit to (.+)"), "edit", "path"),
    (re.compile(r"#+ \w+: This SEARCH block failed to exactly match lines in (.+)"), "edit", "path"),
    (re.compile(r"Commit ([0-9a-f]{7,} .+)"), "commit", "description"),
    (re.compile(r"Removed: ([0-9a-f]{7,} .+)"), "undo", "description"),
    (re.compile(r"Running (.+)"), "run", "command"),
)
# The app's own reader goes by the prefix alone.
_MISTAKABLE = lazy_pattern(r"^(?=# |#### |>(?: |$))", re.MULTILINE)


class Aider(Format):
    name = "aider"
    roles_alternate = True
    has_system_prompt = False
    is_coding_agent = True
    program = "aider"

    def recognises(self, record: Any) -> bool:
        return as_text(record).lstrip().startswith(LAUNCH)

    def read(self, record: Any, chat: ChatBuilder) -> None:
        for author, lines in groupby(_lines(as_text(record)), itemgetter(0)):
            text = "\n".join(line for _, line in lines).strip("\n")
            if author == "launch":
                chat.begin(text.strip())
            elif author == "user" and text != "<blank>":
                chat.begin()
                chat.say("user", text)
            elif author == "model":
                chat.begin()
                _read_reply(text, chat)
            elif author == "app":
                _read_output(text, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        launches = [LAUNCH + time for author, time in _lines(as_text(record)) if author == "launch"]
        sections = [
            "\n".join(TYPED + line + BREAK for line in message.text.split("\n"))
            if message.role == "user"
            else _MISTAKABLE.sub(" ", message.text)
            for message in new.messages
        ]
        return "\n\n".join([*(launches[-1:] or [LAUNCH]), *sections]) + "\n"

    def resume(self, path: Path, record: Any) -> Resume:
        path = path.absolute()
        # The app keeps its history in the project's root.
        folder = str(path.parent) if path.name.startswith(".aider.") else None
        return Resume((self.program, "--chat-history-file", str(path), "--restore-chat-history"), folder)

    def session_files(self, folder: Path) -> Iterable[Path]:
        return folder.glob(".aider.chat.history*.md")


def _lines(text: str) -> Iterator[tuple[Author, str]]:
    """Each line without its marks, and who wrote it."""
    return chain.from_iterable(map(_lines_of_launch, _BEFORE_LAUNCH.split(text)))


def _lines_of_launch(text: str) -> Iterator[tuple[Author, str]]:
    # An editor may have trimmed the ends of the lines that the file had by then.
    end = BREAK if f"{BREAK}\n" in text else ""
    author: Author = "nobody"
    is_open = False
    for line in text.split("\n"):
        is_ended = line.endswith(end)
        if line.startswith(LAUNCH):
            author, line, is_open = "launch", line.removeprefix(LAUNCH), False
        elif is_open:
            # Output of several lines has its prefix only on the first, and its break only on the last.
            is_open = not (is_ended and line.strip())
        elif f"{line} ".startswith(TYPED) and is_ended:
            author, line = "user", line.removesuffix(end)[len(TYPED) :]
        elif f"{line} ".startswith("> ") and (is_ended or author in ("user", "app")):
            author, line, is_open = "app", line[2:].rstrip(), not is_ended
        elif not line.strip():
            author = "model" if author == "model" else "nobody"
        elif author != "app":
            author = "model"
        yield author, line


def _read_reply(text: str, chat: ChatBuilder) -> None:
    """The app's report names the edits that were made, so their blocks go."""
    for tag, piece in _THINKING.split(text):
        if tag:
            chat.remove("thinking block", piece)
            continue
        for edit in _EDIT.finditer(piece):
            chat.remove("tool input", edit[0])
        chat.say("assistant", _EDIT.sub("", piece).rstrip())


def _read_output(text: str, chat: ChatBuilder) -> None:
    rest: list[str] = []
    shown: set[str] = set()
    for line in text.split("\n"):
        for pattern, tool, key in _ACTIONS:
            # The app shows a command before it runs it. Other output may also open with the word.
            if (found := pattern.fullmatch(line)) and (tool != "run" or found[1] in shown):
                chat.call(tool, {key: found[1]})
                chat.result(line, failed=line.startswith("#"))
                if call := chat.call_for(None):
                    call.ends_turn = True
                break
        else:
            rest.append(line)
            shown.add(line)
    chat.remove("tool result", "\n".join(rest))
