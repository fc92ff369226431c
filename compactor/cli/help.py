"""The `--help` page: one line for each option, in groups. It needs no rich, which would double its time."""

import os
import shutil
from typing import Any

import typer
from typer.core import TyperCommand

WIDEST = 110
OTHER = "Other"
EXAMPLES = (
    ("compact chat.json", "Write chat_a1b2c.json beside it."),
    ("compact --latest --resume", "Carry on in a smaller session."),
    ("compact export.zip --list", "The chats in an export."),
    ("compact export.zip --chat 3 --to markdown", "One of them, ready to paste."),
    ("compact --install claude-code", "Keep your rules whenever it compacts."),
    ("compact -r chats/ -o small/", "A whole folder, on all cores."),
    ("compact chat.json -m openai/gpt-6-luna", "A model writes the summary."),
    ("compact chat_a1b2c.json --lost", "See what the summary left out."),
    ("compact chat_a1b2c.json --search 'port'", "Look it up in the original."),
    ("compact --latest --search 'port'", "Look it up in a live session."),
    ("cat chat.json | compact > small.json", "In a pipe."),
)


class GroupedHelp(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.width = max(50, min(shutil.get_terminal_size().columns, WIDEST) - 1)
        formatter.write(f"{_styled('Usage:', bold=True)} {ctx.command_path} [OPTIONS] [PATH]...\n\n")
        formatter.write_text(self.help or "")
        groups: dict[str, list[tuple[str, str]]] = {}
        options: list[Any] = [param for param in self.get_params(ctx) if param.param_type_name == "option"]
        column = max(len(_names(option)) + len(option.metavar or "") for option in options)
        for option in options:
            names = _names(option)
            value = (option.metavar or "").ljust(column - len(names))
            term = f"{_styled(names, fg='cyan')} {_styled(value, fg='yellow')}"
            text = f"{option.help} [${option.envvar}]" if option.envvar else option.help
            groups.setdefault(option.rich_help_panel or OTHER, []).append((term, text))
        groups["Examples"] = [(_styled(command, fg="cyan"), text) for command, text in EXAMPLES]
        for title, rows in groups.items():
            with formatter.section(_styled(title, bold=True)):
                formatter.write_dl(rows, col_max=WIDEST)


def _styled(text: str, **style: Any) -> str:
    return text if os.environ.get("NO_COLOR") else typer.style(text, **style)


def _names(option: Any) -> str:
    names = ", ".join(sorted(option.opts, key=len))
    return f"    {names}" if names.startswith("--") else names
