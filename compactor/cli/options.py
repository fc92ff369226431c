"""The options. Work is imported only once they are parsed, which keeps `--help` quick."""

# ruff: noqa: B008  (typer reads each option from its parameter's default)

import sys
from pathlib import Path
from typing import Any

import typer

from compactor.cli.command import QuickCommand
from compactor.cli.given import stray_option
from compactor.cli.help import OTHER
from compactor.errors import UsageError
from compactor.version import __version__

FILES, KEEP, FORMATS, MODEL, LOOKUP, REPORT = "Files", "What to keep", "Formats", "Model", "Looking up", "Report"
AGENT = "Inside an agent"
# The options that mean something beside --list, --lost and --search.
LOOKUP_OPTIONS = {"paths", "latest", "chat", "source", "max_tokens", "as_json", "quiet"}
LOOKUP_OPTIONS |= {"lists", "lost", "search", "original"}

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)


def option(group: str, spelling: str, help: str, **more: Any) -> Any:
    """`spelling` is as the help shows it: "-o --output PATH", or with no capitals for a flag."""
    names = spelling.split()
    metavar = names.pop() if names[-1].isupper() else None
    return typer.Option(None if metavar else False, *names, metavar=metavar, help=help, rich_help_panel=group, **more)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"compact {__version__}")
        raise typer.Exit


def _format_names(ctx: typer.Context, args: list[str], incomplete: str) -> list[str]:
    from compactor.formats import FORMATS

    return [format.name for format in FORMATS]


def _target_names(ctx: typer.Context, args: list[str], incomplete: str) -> list[str]:
    from compactor.formats import TARGETS

    return [format.name for format in TARGETS]


@app.command(cls=QuickCommand, context_settings={"help_option_names": ["-h", "--help"]})
def compact(
    ctx: typer.Context,
    paths: list[str] | None = typer.Argument(None, metavar="PATH"),
    latest: bool = option(FILES, "--latest", "This project's newest coding-agent session."),
    chat: str | None = option(FILES, "--chat X", "One chat of many: its number, id or title words."),
    resume: bool = option(FILES, "--resume", "Then start the session's app on the result."),
    output: str | None = option(FILES, "-o --output PATH", "A file, a directory, or - for standard output."),
    recursive: bool = option(FILES, "-r --recursive", "Go into subdirectories."),
    jobs: int | None = option(FILES, "-j --jobs N", "Work on N files at once (default: all cores)."),
    force: bool = option(FILES, "--force", "Compact again; let -o replace a file."),
    if_over: str | None = option(FILES, "--if-over SIZE", "Skip smaller chats: 70% of the window, or 50000."),
    ratio: str | None = option(KEEP, "--ratio R", "The most to keep, like 0.25 or 25% (default: 40%)."),
    fit: int | None = option(KEEP, "--fit N", "In place of the ratio: as much as fits in N tokens."),
    max_tokens: int | None = option(KEEP, "--max-tokens N", "A hard limit on the new chat, or on --search."),
    keep_last: int | None = option(KEEP, "--keep-last N", "Keep exactly the last N messages whole."),
    keep_steps: int | None = option(KEEP, "--keep-steps N", "Keep the last N tool calls as real calls (APIs)."),
    pin: list[str] | None = option(KEEP, "--pin TEXT", "Keep this text word for word. Repeatable."),
    focus: str | None = option(KEEP, "--focus TEXT", "Favour this topic."),
    strip_only: bool = option(KEEP, "--strip-only", "Filter, and keep every remaining message whole."),
    source: str | None = option(FORMATS, "--from FORMAT", "Read as this format.", autocompletion=_format_names),
    target: str | None = option(
        FORMATS,
        "--to FORMAT",
        "Write markdown, openai, anthropic, qodeassist, claude-code or codex.",
        autocompletion=_target_names,
    ),
    model: str | None = option(MODEL, "-m --model NAME", "Any litellm model, or offline.", envvar="COMPACT_MODEL"),
    api_base: str | None = option(MODEL, "--api-base URL", "The model's server.", envvar="COMPACT_API_BASE"),
    window: int | None = option(MODEL, "--window N", "Its context window in tokens.", envvar="COMPACT_WINDOW"),
    lists: bool = option(LOOKUP, "--list", "List the chats in a file."),
    lost: bool = option(LOOKUP, "--lost", "List what a result's summary left out."),
    search: str | None = option(LOOKUP, "--search TEXT", "Show the best passages of a chat or its original."),
    original: str | None = option(LOOKUP, "--original FILE", "Where the original is, if it has moved."),
    install: str | None = option(AGENT, "--install HOST", "Add to each summary of claude-code, codex or pi."),
    replace: bool = option(AGENT, "--replace", "With --install: take the summary's place."),
    uninstall: str | None = option(AGENT, "--uninstall HOST", "Remove all that --install added."),
    hook: str | None = option(AGENT, "--hook HOST", "What the installed hook runs."),
    dry_run: bool = option(REPORT, "-n --dry-run", "Give sizes and cost; call no model, write nothing."),
    as_json: bool = option(REPORT, "--json", "Print one JSON object for each input."),
    quiet: bool = option(REPORT, "-q --quiet", "Print only errors on standard error."),
    version: bool = option(OTHER, "--version", "Show the version.", callback=_show_version, is_eager=True),
) -> None:
    """Shrink a saved AI chat to 30-40% and keep its rules, paths and numbers. Tool results and thinking are
    filtered out and the rest is summarised into a new file; the original is untouched.

    PATH is a chat file, a directory, or - for standard input.
    """
    if replace or (install, uninstall, hook) != (None, None, None):
        from compactor.cli.hosting import run_in_host

        raise typer.Exit(run_in_host(ctx, install, uninstall, hook, replace=replace))
    from compactor.cli.run import exit_code, run_compaction
    from compactor.files.inputs import is_batch
    from compactor.settings import DEFAULT_RATIO, Settings
    from compactor.sizes import parse_ratio, parse_threshold

    def work() -> int:
        if latest and paths:
            raise UsageError("--latest finds the file itself; leave out the path")
        if not (paths or latest) and sys.stdin.isatty():
            raise UsageError("name a chat file or a directory, or pipe a chat in; see --help")
        if chat is not None and (not chat.strip() or is_batch(paths or [])):
            raise UsageError("--chat takes a number, an id or words of a title, and goes with one file")
        if original is not None and not lost and search is None:
            raise UsageError("--original goes with --lost or --search")
        if lists or lost or search is not None:
            from compactor.cli.looking_up import Lookup, run_lookup

            _refuse_compaction_options(ctx)
            asked = Lookup(
                lists=lists,
                lost=lost,
                search=search,
                chat=chat,
                original=original,
                source_format=source,
                max_tokens=max_tokens,
                as_json=as_json,
            )
            return run_lookup(_inputs(paths, latest=latest), asked, quiet=quiet)
        if jobs is not None and jobs < 1:
            raise UsageError("jobs must be at least 1")
        if fit is not None and ratio is not None:
            raise UsageError("--fit takes the place of --ratio; give one of them")
        settings = Settings(
            ratio=DEFAULT_RATIO if ratio is None else parse_ratio(ratio),
            max_tokens=max_tokens,
            fit=fit,
            keep_last=keep_last,
            keep_steps=keep_steps or 0,
            pins=tuple(pin or ()),
            focus=focus,
            strip_only=strip_only,
            chat=chat,
            source_format=source,
            target_format=target,
            model=model,
            api_base=api_base,
            window=window,
            if_over=parse_threshold(if_over, window, model),
            dry_run=dry_run,
        )
        return run_compaction(
            _inputs(paths, latest=latest),
            output,
            settings,
            recursive=recursive,
            force=force,
            jobs=jobs,
            as_json=as_json,
            quiet=quiet,
            resume=resume,
        )

    raise typer.Exit(exit_code(work))


def _inputs(paths: list[str] | None, *, latest: bool) -> list[str]:
    from compactor.files.latest import latest_session

    return [str(latest_session(Path.cwd()))] if latest else paths or ["-"]


def _refuse_compaction_options(ctx: typer.Context) -> None:
    if stray := stray_option(ctx, LOOKUP_OPTIONS):
        raise UsageError(f"{stray} is for compacting; --list, --lost and --search only read")
