"""Show `--list` on standard output, a chat at a time: in columns on a terminal, with tabs in a pipe."""

import sys
from collections.abc import Iterable
from dataclasses import asdict

from compactor.cli.findings import show_json, write_out
from compactor.cli.screen import printable
from compactor.lookup import Listed


def show_chats(chats: Iterable[Listed], source: str, *, as_json: bool) -> None:
    is_seen = sys.stdout.isatty()
    for index, chat in enumerate(chats):
        title = printable(chat.title or "")
        if as_json:
            show_json({"source": source} | {key: value for key, value in asdict(chat).items() if key != "reason"})
        elif is_seen:
            # The title comes last, since its width is anyone's guess.
            heading = "" if index else _columns("Chat", "Date", "Tokens", "Title")
            write_out([heading, _columns(str(chat.number), chat.date or "", f"{chat.tokens:,}", title)])
        else:
            write_out([f"{chat.number}\t{title}\t{chat.date or '-'}\t{chat.tokens}\n"])


def _columns(number: str, date: str, tokens: str, title: str) -> str:
    return f"{number:>5}  {date:<10}  {tokens:>9}  {title}\n"
