"""The options and their help. Work is imported only once they are parsed, which keeps `--help` quick."""

import sys
from typing import Annotated, Any

import typer

from compactor.errors import UsageError
from compactor.version import __version__

EXAMPLES = """\
[bold]Examples[/bold]

compact chat.json  [dim]writes chat_a1b2c.json beside it[/dim]

compact -r chats/ -o small/  [dim]a whole folder, on all cores[/dim]

compact chat.json --ratio 20% --pin "Never push to main."

compact chat.json -m anthropic/claude-haiku-4-5  [dim]a model writes the summary[/dim]

cat chat.json | compact | jq -r '.messages\\[0].content'
"""

FILES, SIZE, FORMATS, MODEL, REPORT = "Files", "What to keep", "Formats", "Model", "Report"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="rich")


def option(*names: str, help: str, panel: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False, **more)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"compact {__version__}")
        raise typer.Exit


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise UsageError(f"{text!r} is not a ratio; write it like 0.25 or 25%") from None


@app.command(epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
def compact(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...", help="Chat files, directories, or - for standard input.", show_default=False
        ),
    ] = None,
    output: Annotated[
        str | None,
        option("-o", "--output", metavar="PATH", help="A file, a directory, or - for standard output.", panel=FILES),
    ] = None,
    recursive: Annotated[bool, option("-r", "--recursive", help="Go into subdirectories.", panel=FILES)] = False,
    jobs: Annotated[
        int | None,
        option("-j", "--jobs", metavar="N", help="Work on N files at once (default: all cores).", panel=FILES),
    ] = None,
    force: Annotated[
        bool, option("--force", help="Compact again although a result exists; let -o replace a file.", panel=FILES)
    ] = False,
    ratio: Annotated[
        str,
        option(
            "--ratio",
            metavar="R",
            help="The most to keep of the filtered chat, like 0.25 or 25% (default: 40%).",
            panel=SIZE,
        ),
    ] = "0.4",
    max_tokens: Annotated[
        int | None, option("--max-tokens", metavar="N", help="A hard limit on the new chat.", panel=SIZE)
    ] = None,
    keep_last: Annotated[
        int | None, option("--keep-last", metavar="N", help="Keep exactly the last N messages whole.", panel=SIZE)
    ] = None,
    pin: Annotated[
        list[str] | None, option("--pin", metavar="TEXT", help="Keep this text word for word. Repeatable.", panel=SIZE)
    ] = None,
    focus: Annotated[str | None, option("--focus", metavar="TEXT", help="Favour this topic.", panel=SIZE)] = None,
    strip_only: Annotated[
        bool, option("--strip-only", help="Filter, and keep every remaining message whole.", panel=SIZE)
    ] = False,
    source_format: Annotated[
        str | None,
        option("--from", metavar="FORMAT", help="Read as this format instead of detecting it.", panel=FORMATS),
    ] = None,
    target_format: Annotated[
        str | None,
        option(
            "--to",
            metavar="FORMAT",
            help="Write markdown, openai, anthropic, qodeassist, claude-code or codex.",
            panel=FORMATS,
        ),
    ] = None,
    model: Annotated[
        str | None,
        option(
            "-m",
            "--model",
            metavar="NAME",
            envvar="COMPACT_MODEL",
            help="Any litellm model (default: offline).",
            panel=MODEL,
        ),
    ] = None,
    api_base: Annotated[
        str | None,
        option("--api-base", metavar="URL", envvar="COMPACT_API_BASE", help="The model's server.", panel=MODEL),
    ] = None,
    window: Annotated[
        int | None,
        option(
            "--window", metavar="N", envvar="COMPACT_WINDOW", help="The model's context window, in tokens.", panel=MODEL
        ),
    ] = None,
    dry_run: Annotated[
        bool, option("-n", "--dry-run", help="Give sizes and cost; call no model and write nothing.", panel=REPORT)
    ] = False,
    as_json: Annotated[
        bool, option("--json", help="One JSON object for each input, on standard output.", panel=REPORT)
    ] = False,
    quiet: Annotated[bool, option("-q", "--quiet", help="Only errors on standard error.", panel=REPORT)] = False,
    version: Annotated[
        bool, option("--version", callback=_show_version, is_eager=True, help="Show the version.", panel=REPORT)
    ] = False,
) -> None:
    """Shrink a saved AI chat to 30-40% and keep its rules, paths and numbers.

    Tool results and thinking are filtered out and the rest is summarised into a new file. The original is untouched.
    """
    from compactor.cli.run import run_compaction, usage_failure
    from compactor.settings import Settings

    try:
        if not paths and (sys.stdin is None or sys.stdin.isatty()):
            raise UsageError("name a chat file or a directory, or pipe a chat in; see --help")
        if jobs is not None and jobs < 1:
            raise UsageError("jobs must be at least 1")
        settings = Settings(
            ratio=_share(ratio),
            max_tokens=max_tokens,
            keep_last=keep_last,
            pins=tuple(pin or ()),
            focus=focus,
            strip_only=strip_only,
            source_format=source_format,
            target_format=target_format,
            model=model,
            api_base=api_base,
            window=window,
            dry_run=dry_run,
        )
        code = run_compaction(
            paths or ["-"], output, settings, recursive=recursive, force=force, jobs=jobs, as_json=as_json, quiet=quiet
        )
    except UsageError as error:
        code = usage_failure(error)
    raise typer.Exit(code)
