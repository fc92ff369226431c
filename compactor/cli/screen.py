"""Show lines, bars and tables: through rich on a terminal, as plain text anywhere else."""

import os
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from compactor.cli.report import COMMAND_STYLE, Line, source_name
from compactor.files.outcome import Outcome

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID

TABLE_ROWS = 30
STATUS_STYLES = {"written": "green", "planned": "green", "up-to-date": "dim", "skipped": "yellow", "failed": "red"}


def printable(text: str) -> str:
    """Escape codes and line breaks in a name or message are shown, never obeyed."""
    return text if text.isprintable() else "".join(c if _is_harmless(c) else ascii(c)[1:-1] for c in text)


def _is_harmless(char: str) -> bool:
    # Wide and no-break spaces, and the joiners in Persian, Hindi and emoji, are ordinary text.
    return char.isprintable() or char in "\u200c\u200d" or unicodedata.category(char) == "Zs"


def new_console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, highlight=False, markup=False, emoji=False)


class Screen:
    """Also the summariser's Listener."""

    def __init__(self, *, quiet: bool) -> None:
        self.quiet = quiet
        self.is_terminal = sys.stderr.isatty()
        self._lock = threading.RLock()
        self._progress: Progress | None = None
        self._bars: dict[str, TaskID] = {}
        self._totals = {"files": 0, "pieces": 0}
        self._shows_bars = False

    @cached_property
    def console(self) -> "Console":
        return new_console(stderr=True)

    def result(self, line: str) -> None:
        """A line of standard output. A path keeps its exact bytes unless a person is looking."""
        is_seen = sys.stdout.isatty()
        with self._lock:
            if is_seen and self._progress:
                # A line written under a live bar would tear it.
                self._progress.stop()
            sys.stdout.buffer.write(os.fsencode(printable(line) if is_seen else line) + b"\n")
            sys.stdout.buffer.flush()
            if is_seen and self._progress:
                self._progress.start()

    def show(self, lines: list[Line], *, is_error: bool = False) -> None:
        if self.quiet and not is_error:
            return
        for line in lines:
            spans = [(printable(text), style) for text, style in line]
            if self.is_terminal:
                self._print_wrapped(spans)
            else:
                print("".join(text for text, _ in spans), file=sys.stderr)

    def _print_wrapped(self, spans: Line) -> None:
        from rich.table import Table
        from rich.text import Text

        text = Text.assemble(*spans)
        # A command must stay one line, to be copied.
        if text.cell_len <= self.console.width or any(style == COMMAND_STYLE for _, style in spans):
            self.console.print(text, soft_wrap=True)
            return
        label = Text.assemble(spans[0]) if spans[0][0].startswith(" ") else Text()
        grid = Table.grid()
        if label:
            grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row(*filter(None, [label, text[len(label) :]]))
        self.console.print(grid)

    def notice(self, text: str) -> None:
        self.show([[(text, "dim")]])

    def pieces(self, *, added: int = 0, finished: int = 0) -> None:
        self._advance("pieces", added, finished)

    def file_done(self) -> None:
        if self._totals["files"]:
            self._advance("files", 0, 1)

    @contextmanager
    def progress(self, files: int | None) -> Iterator[None]:
        self._totals["files"] = files or 0
        self._shows_bars = self.is_terminal and not self.quiet
        try:
            yield
        finally:
            with self._lock:
                self._shows_bars = False
                if self._progress:
                    self._progress.stop()
                    self._progress = None

    def _advance(self, what: str, added: int, finished: int) -> None:
        with self._lock:
            if not self._shows_bars:
                return
            # Started at the first step, after any workers are forked: its thread must not be copied into them.
            progress = self._progress = self._progress or self._start_progress()
            self._totals[what] += added
            if what not in self._bars:
                self._bars[what] = progress.add_task(what)
            progress.update(self._bars[what], total=self._totals[what], advance=finished)

    def _start_progress(self) -> "Progress":
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = (BarColumn(), MofNCompleteColumn(), "{task.description}", TimeRemainingColumn())
        progress = Progress(
            *columns, console=self.console, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        progress.start()
        return progress

    def table(self, outcomes: list[Outcome]) -> None:
        listed = [outcome for outcome in outcomes if outcome.status != "passed-over"]
        if self.quiet or not self.is_terminal or not listed:
            return
        from rich import box
        from rich.table import Table
        from rich.text import Text

        hidden = len(listed) - TABLE_ROWS
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, caption=f"and {hidden:,} more" if hidden > 0 else None)
        table.add_column("File", overflow="fold")
        table.add_column("Status", no_wrap=True)
        for heading in ("Original", "Filtered", "Result", "Kept"):
            table.add_column(heading, justify="right", no_wrap=True)
        for outcome in sorted(listed, key=lambda outcome: not outcome.has_failed)[:TABLE_ROWS]:
            tokens, ratio = outcome.tokens, outcome.ratio
            sizes = (
                [f"{tokens.original:,}", f"{tokens.filtered:,}", f"{tokens.result:,}", f"{ratio:.0%}"]
                if tokens and ratio
                else []
            )
            table.add_row(
                Text(printable(source_name(outcome))), Text(outcome.status, STATUS_STYLES[outcome.status]), *sizes
            )
        self.console.print(table)
