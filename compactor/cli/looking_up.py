"""Run `--list`, `--lost` and `--search`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from compactor.cli import findings, report
from compactor.cli.chat_list import show_chats
from compactor.cli.run import DONE, FAILED
from compactor.cli.screen import Screen
from compactor.errors import CompactError, UsageError, os_cause
from compactor.files.inputs import STANDARD_STREAM, is_pipe
from compactor.files.picking import pick_chat
from compactor.files.stored import StoredChat
from compactor.formats import find_format, open_source
from compactor.formats.source import blocks_in, spooled
from compactor.lookup import DEFAULT_TOKENS, Chain, ChatFile, Listed, Query, find_lost, list_chats, search


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """What the user asked to see, checked once."""

    lists: bool
    lost: bool
    search: str | None
    chat: str | None
    original: str | None
    source_format: str | None
    max_tokens: int | None
    as_json: bool

    def __post_init__(self) -> None:
        if self.lists + self.lost + (self.search is not None) > 1:
            raise UsageError("choose one of --list, --lost and --search")
        if self.search is not None and not self.search.strip():
            raise UsageError("--search needs some words to look for")
        if self.max_tokens is not None and self.search is None:
            raise UsageError(f"--max-tokens does not apply to {'--lost' if self.lost else '--list'}")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise UsageError("max-tokens must be at least 1")
        if self.source_format:
            find_format(self.source_format)


def run_lookup(paths: list[str], asked: Lookup, *, quiet: bool) -> int:
    if asked.original is not None and len(paths) > 1:
        raise UsageError("--original goes with one result at a time")
    screen = Screen(quiet=quiet)
    code = DONE
    for path in paths:
        try:
            with ExitStack() as files:
                file = _open(path, asked.source_format, files)
                picked = None if asked.chat is None else pick_chat(file.chats(), asked.chat)
                if len(paths) > 1 and not asked.as_json:
                    screen.result(f"==> {path} <==")
                look = _Look(path, file, picked, asked, screen, files)
                faults = look.list_chats() if asked.lists else look.look_back()
        except BrokenPipeError:
            raise
        except (CompactError, OSError) as error:
            faults = [_cause(error, path)]
            if asked.as_json:
                findings.show_json({"source": path, "status": "failed", "reason": faults[0]})
        screen.show([report.error_line(_name(path), fault) for fault in faults], is_error=True)
        code = FAILED if faults else code
    return code


def _open(path: str, format: str | None, files: ExitStack) -> ChatFile:
    is_input = path == STANDARD_STREAM
    source = files.enter_context(spooled(blocks_in(sys.stdin.buffer)) if is_input else open_source(Path(path)))
    place = None if is_input or is_pipe(Path(path)) else Path(path)
    return ChatFile.of(place, source, find_format(format) if format else None)


def _name(path: str) -> str:
    return "standard input" if path == STANDARD_STREAM else path


def _cause(error: CompactError | OSError, path: str) -> str:
    if isinstance(error, CompactError):
        return str(error)
    name = "" if error.filename in (None, str(Path(path))) else f"{error.filename} "
    return f"{name}cannot be read: {os_cause(error)}"


@dataclass(frozen=True)
class _Look:
    """One input. Each way of looking at it prints what it finds, and returns what could not be read."""

    path: str
    file: ChatFile
    picked: StoredChat | None
    asked: Lookup
    screen: Screen
    files: ExitStack

    def list_chats(self) -> list[str]:
        faults = []

        def readable() -> Iterator[Listed]:
            for chat in list_chats([self.picked] if self.picked else self.file.chats(), is_large=self.file.is_large):
                if chat.reason:
                    faults.append(f"chat {chat.number}: {chat.reason}" if self.file.has_several else chat.reason)
                else:
                    yield chat

        show_chats(readable(), self.path, as_json=self.asked.as_json)
        if self.file.has_several and not self.asked.as_json and self.file.path:
            self.screen.show([report.pick_line(self.file.path)])
        return faults

    def look_back(self) -> list[str]:
        asked = self.asked
        chain = Chain(self.file, self.picked, None if asked.search is None else Query(asked.search))
        chain.follow(None if asked.original is None else Path(asked.original), self.files)
        self.screen.show(list(map(report.warning_line, chain.warnings)), is_error=True)
        found = self._search(chain, chain.query) if chain.query else self._lost(chain)
        if asked.as_json:
            status, reason = "partial" if chain.gaps else "done", "; ".join(chain.gaps) or None
            about = {"originals": list(map(str, chain.originals)), "warnings": chain.warnings}
            findings.show_json({"source": self.path, "status": status, "reason": reason, **about, **found})
        return chain.gaps

    def _lost(self, chain: Chain) -> dict[str, Any]:
        categories = find_lost(chain.chats(), self.files, is_large=self.file.is_large and not self.picked)
        if not self.asked.as_json:
            findings.show_lost(categories, chain.originals)
        return {
            "kept": {category.kind: {"kept": category.kept, "total": category.total} for category in categories},
            "lost": (
                {"kind": category.kind, "chat": item.chat, "message": item.number, "speaker": item.speaker}
                | {"text": item.text, "context": item.context}
                for category in categories
                for item in category.lost
            ),
        }

    def _search(self, chain: Chain, query: Query) -> dict[str, Any]:
        tokens = self.asked.max_tokens or DEFAULT_TOKENS
        passages = search(chain.chats(), query, tokens, findings.plain_passages)
        if passages and not self.asked.as_json:
            findings.show_passages(passages, query)
        elif not self.asked.as_json:
            within = "" if tokens >= DEFAULT_TOKENS else f" within --max-tokens {tokens}"
            read = ", ".join(map(str, chain.originals)) or _name(self.path)
            self.screen.notice(f"No passage of {read} matches{within}.")
        return {"query": self.asked.search, "passages": list(map(asdict, passages))}
