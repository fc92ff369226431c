"""Show what `--lost` and `--search` found, on standard output: laid out on a terminal, plain lines in a pipe."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compactor.cli.screen import new_console, printable
from compactor.formats.source import write_all
from compactor.lookup import Category, Item, Passage, Query

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

SHOWN_ITEMS = 5
BAR_WIDTH = 24
TITLES = {"statements": "User's statements"}
SPEAKER_STYLES = {"user": "green", "assistant": "blue"}

_WORD = re.compile(r"\w+")


def show_lost(categories: list[Category], originals: list[Path]) -> None:
    categories = [category for category in categories if category.total]
    if not sys.stdout.isatty():
        shares = [f"{c.kind}: kept {c.kept:,} of {c.total:,} ({_share(c)})\n" for c in categories]
        write_out(chain(shares, (_plain_item(c, item) for c in categories for item in c.lost)))
        return
    from rich.text import Text

    console = new_console(stderr=False)
    console.print(Text.assemble(("Kept", "bold green"), f" from {printable(', '.join(map(str, originals)))}"))
    console.print(_shares(categories))
    column = max((len(_place(i.chat, i.number)) for c in categories for i in islice(c.lost, SHOWN_ITEMS)), default=0)
    for category in filter(lambda category: category.lost, categories):
        count = len(category.lost)
        extent = f"top {SHOWN_ITEMS} of {count:,}" if count > SHOWN_ITEMS else str(count)
        console.print(Text.assemble("\n", (f"Lost {category.kind}", "bold yellow"), (f" ({extent})", "dim")))
        table = _grid()
        table.add_column(justify="right", no_wrap=True, min_width=column)
        table.add_column(overflow="fold")
        for item in islice(category.lost, SHOWN_ITEMS):
            place = Text(_place(item.chat, item.number), SPEAKER_STYLES.get(item.speaker, "magenta"))
            table.add_row(place, _item_text(item))
        console.print(table)
    if any(len(category.lost) > SHOWN_ITEMS for category in categories):
        console.print("\nPipe to less for the whole list. --search TEXT shows any of it in context.", style="dim")


def _shares(categories: list[Category]) -> "Table":
    from rich.text import Text

    table = _grid()
    for justify in ("left", "left", "right", "right"):
        table.add_column(justify=justify, no_wrap=True)
    for category in categories:
        filled = round(BAR_WIDTH * category.kept / category.total)
        # The two strokes differ, so the bar reads without colour too.
        bar = Text.assemble(("━" * filled, "green"), ("─" * (BAR_WIDTH - filled), "dim"))
        counts = Text(f"{category.kept:,} of {category.total:,}", "dim")
        table.add_row(TITLES.get(category.kind, category.kind.title()), bar, Text(_share(category), "bold"), counts)
    return table


def _share(category: Category) -> str:
    # Rounded down: 100% means that nothing was lost.
    return f"{100 * category.kept // category.total}%"


def _item_text(item: Item) -> "Text":
    from rich.text import Text

    if not item.context:
        return Text(_safe(item.text))
    before, found, after = item.context.partition(item.text)
    return Text.assemble((_safe(before), "dim"), (_safe(found), "bold"), (_safe(after), "dim"))


def _plain_item(category: Category, item: Item) -> str:
    fields = (category.kind, _place(item.chat, item.number), item.speaker, item.text, item.context)
    return "\t".join(_safe(field) for field in fields if field) + "\n"


def plain_passages(passages: list[Passage]) -> str:
    # Further lines are indented, so that no text in a passage can pass for another's label.
    return "".join(
        f"{_label(p)}{f' {_safe(p.call)}' if p.call else ''}: " + "\n ".join(map(_safe, p.text.split("\n"))) + "\n"
        for p in passages
    )


def show_passages(passages: list[Passage], query: Query) -> None:
    if not sys.stdout.isatty():
        write_out([plain_passages(passages)])
        return
    from rich.padding import Padding
    from rich.text import Text

    console = new_console(stderr=False)
    for index, passage in enumerate(passages):
        style = f"bold {SPEAKER_STYLES.get(passage.speaker, 'magenta')}"
        label = (_label(passage), style)
        call = (f" {_safe(passage.call)}" if passage.call else "", "dim")
        console.print(Text.assemble("\n" if index else "", label, call), no_wrap=True, overflow="ellipsis")
        text = Text("\n".join(map(_safe, passage.text.split("\n"))))
        for word in _WORD.finditer(text.plain):
            for start, end in query.spans(word[0]):
                text.stylize("bold yellow", word.start() + start, word.start() + end)
        console.print(Padding(text, (0, 0, 0, 2), expand=False))


def show_json(fields: dict[str, Any]) -> None:
    """One line. A value that is an iterator is written as a list, an item at a time."""
    write_out(_json_pieces(fields))


def _json_pieces(fields: dict[str, Any]) -> Iterator[str]:
    for place, (key, value) in enumerate(fields.items()):
        yield f"{', ' if place else '{'}{_json(key)}: "
        if isinstance(value, Iterator):
            yield from chain("[", (", " * bool(index) + _json(item) for index, item in enumerate(value)), "]")
        else:
            yield _json(value)
    yield "}\n"


def _json(value: Any) -> str:
    # Escaping every letter outside ASCII would make Chinese five times the size for an agent to read.
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def _grid() -> "Table":
    from rich.table import Table

    return Table(box=None, show_header=False, padding=(0, 0, 0, 2))


def _place(chat: int | None, number: int, title: str | None = None) -> str:
    named = f' "{_safe(title)}"' if title else ""
    return f"chat {chat}{named} #{number}" if chat else f"#{number}"


def _label(passage: Passage) -> str:
    return f"{_place(passage.chat, passage.message, passage.title)} {passage.speaker.capitalize()}"


def _safe(text: str) -> str:
    return printable(text.replace("\t", "  "))


def write_out(texts: Iterable[str]) -> None:
    for text in texts:
        write_all(sys.stdout.buffer, text.encode())
    sys.stdout.buffer.flush()
