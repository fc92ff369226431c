"""Draw the pictures in this folder from real runs on the sample chats: `python docs/make_screens.py` (needs a pty)."""

import os
import pty
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from io import StringIO
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

DOCS = Path(__file__).parent
COLUMNS = 88
COLOURS = ["282c34", "e06c75", "98c379", "e5c07b", "61afef", "c678dd", "56b6c2", "dcdfe4"]
# Rich's own template loads a font from the web.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def on_a_terminal(arguments: list[str], folder: Path) -> Text:
    reader, writer = pty.openpty()
    env = {"COLUMNS": str(COLUMNS), "TERM": "xterm", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "compactor", *arguments]
    shown = b""
    with subprocess.Popen(command, cwd=folder, env=env, stdout=writer, stderr=writer):
        os.close(writer)
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    output = Text.from_ansi(shown.decode().replace("\r\n", "\n").rstrip("\n"))
    return Text.assemble(("$ ", "green"), (shlex.join(["compact", *arguments]), "bold"), "\n", output)


def draw(name: str, *runs: Text) -> None:
    palette = [(red, green, blue) for red, green, blue in map(bytes.fromhex, COLOURS)]
    console = Console(record=True, width=COLUMNS, file=StringIO())
    console.print(Text("\n\n").join(runs))
    theme = TerminalTheme(palette[0], palette[-1], palette)
    console.save_svg(str(DOCS / name), title="", theme=theme, code_format=TEMPLATE, unique_id="t")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copy(DOCS.parent / "sample_chats" / "billing.json", folder)
        compacting = on_a_terminal(["billing.json"], folder)
        result = next(folder.glob("billing_*.json")).name
        searching = on_a_terminal([result, "--search", "staging mail", "--max-tokens", "110"], folder)
        draw("screen.svg", compacting, searching)
        draw("lost.svg", on_a_terminal([result, "--lost"], folder))
