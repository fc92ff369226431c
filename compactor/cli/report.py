"""The words of a report, as lines of styled spans. `screen` shows them."""

from collections import Counter
from functools import reduce
from operator import add
from pathlib import Path

from compactor.chat import RemovedKind
from compactor.files.outcome import Outcome
from compactor.formats.fields import shell_line
from compactor.pipeline import Tokens
from compactor.settings import OFFLINE
from compactor.summary.engine import Usage

Line = list[tuple[str, str]]

BAR_WIDTH = 24
COMMAND_STYLE = "bold cyan"
PASSED_OVER = "passed over (results, or not chats)"
# Each call's arguments are removed too, but its line stays, so they are not news.
UNLISTED: tuple[RemovedKind, ...] = ("tool input",)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def source_name(outcome: Outcome) -> str:
    return str(outcome.source or "standard input")


def error_line(name: str | None, reason: str) -> Line:
    return [("compact: ", "bold red"), (f"{name}: " if name else "", "bold"), (reason, "")]


def warning_line(text: str) -> Line:
    return [("compact: warning: ", "bold yellow"), (text, "")]


def error_lines(outcome: Outcome) -> list[Line]:
    reasons = [*outcome.problems, *([outcome.reason or "failed"] if outcome.status == "failed" else [])]
    return [error_line(source_name(outcome), reason) for reason in reasons]


def note_lines(outcome: Outcome) -> list[Line]:
    return [[(f"{source_name(outcome)}: ", "yellow"), (note, "")] for note in outcome.notes]


def single_lines(outcome: Outcome, *, bars: bool) -> list[Line]:
    name = source_name(outcome)
    if outcome.status == "failed":
        return []
    if outcome.status == "skipped":
        return [
            [("Skipped ", "bold yellow"), (f"{name}: {outcome.reason}", "")],
            *note_lines(outcome),
            *_list_hint(outcome),
        ]
    if outcome.tokens is None:
        return [
            [("Up to date: ", "bold green"), (f"{name} was compacted before; --force does it again", "")],
            *_next(outcome),
            *_list_hint(outcome),
        ]
    facts = [outcome.format, counted(outcome.chats, "chat") if outcome.chats > 1 else None, outcome.engine]
    verb = "Would compact " if outcome.status == "planned" else "Compacted "
    return [
        [(verb, "bold green"), (name, "bold"), (f" ({', '.join(filter(None, facts))})", "dim")],
        *_size_lines(outcome.tokens, bars=bars),
        *_detail_lines(outcome.removed, outcome.secrets, outcome.usage, is_planned=outcome.status == "planned"),
        *([_row("New file", str(outcome.output))] if outcome.status == "planned" and outcome.output else []),
        *(_row("Note", note, "yellow") for note in outcome.notes),
        *_next(outcome),
        *_list_hint(outcome),
    ]


def batch_lines(outcomes: list[Outcome], *, unstarted: int) -> list[Line]:
    statuses = Counter(PASSED_OVER if o.status == "passed-over" else o.status.replace("-", " ") for o in outcomes)
    if unstarted:
        statuses["not started"] = unstarted
    counts = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    lines: list[Line] = [[(counts or "No chat files found", "bold")]]
    done = [outcome for outcome in outcomes if outcome.status in ("written", "planned")]
    if done:
        usages = [outcome.usage for outcome in done if outcome.usage]
        lines += _size_lines(sum((outcome.tokens or Tokens() for outcome in done), Tokens()), bars=False)
        lines += _detail_lines(
            sum((outcome.removed for outcome in done), Counter()),
            sum(outcome.secrets for outcome in done),
            reduce(add, usages) if usages else None,
            is_planned=done[0].status == "planned",
        )
    return lines


def interrupted_line(*, several: bool) -> Line:
    return [("Interrupted", "bold yellow"), (": finished results stay; run it again to go on" if several else "", "")]


def starting_line(program: str, copy: Path | None) -> Line:
    return [("Starting ", "bold green"), (program, "bold"), (f" on a copy in {copy.parent}" if copy else "", "")]


def pick_line(path: Path) -> Line:
    return _row("Next", f"compact {shell_line([str(path)])} --chat NUMBER --to markdown", COMMAND_STYLE)


def offline_hint(outcomes: list[Outcome]) -> list[Line]:
    if any(outcome.engine == OFFLINE and outcome.status == "written" for outcome in outcomes):
        return [[("Summarised offline. Add -m MODEL for a model-written summary.", "dim")]]
    return []


def _row(label: str, text: str, style: str = "") -> Line:
    return [(f"  {label:<10}", "dim"), (text, style)]


def _size_lines(tokens: Tokens, *, bars: bool) -> list[Line]:
    width = len(f"{max(tokens.original, tokens.result):,}")
    share = f"  {tokens.ratio:.0%} of filtered" + f", and {tokens.handover:,} for the open task" * bool(tokens.handover)
    rows = [
        ("Original", tokens.original, "blue", ""),
        ("Filtered", tokens.filtered, "cyan", ""),
        ("Result", tokens.result, "green", share),
    ]
    lines = []
    for label, size, colour, remark in rows:
        length = max(1, round(BAR_WIDTH * size / max(1, tokens.original, tokens.result)))
        bar = "  " + "━" * length if bars else ""
        lines.append([*_row(label, f"{size:>{width},} tokens"), (bar, colour), (remark, "bold")])
    return lines


def _detail_lines(removed: Counter[RemovedKind], secrets: int, usage: Usage | None, *, is_planned: bool) -> list[Line]:
    lines = []
    if kinds := [counted(number, kind) for kind, number in removed.most_common() if kind not in UNLISTED]:
        lines.append(_row("Removed", ", ".join(kinds)))
    if secrets:
        lines.append(_row("Masked", f"{counted(secrets, 'secret')}, except in the open request and --pin text"))
    if usage:
        cost = "price unknown" if usage.cost is None else f"${usage.cost:.4f}"
        sizes = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
        spent = f"{counted(usage.calls, 'call')}, {sizes}, {cost}"
        lines.append(_row("Expected" if is_planned else "Model", spent))
    if usage and not is_planned:
        lines.append(_row("Checked", f"{counted(usage.dropped, 'statement')} dropped, {usage.restored:,} restored"))
        if usage.reused_pieces:
            lines.append(_row("Reused", f"{counted(usage.reused_pieces, 'piece')} from an earlier run"))
        if usage.offline_pieces:
            done = f"{usage.offline_pieces} of {counted(usage.pieces, 'piece')} got no usable reply, so done offline"
            lines.append(_row("Note", done, "yellow"))
    return lines


def _list_hint(outcome: Outcome) -> list[Line]:
    return [_row("One chat", "--list shows them all, and --chat NUMBER takes one")] if outcome.chats > 1 else []


def _next(outcome: Outcome) -> list[Line]:
    return [_row("Next", outcome.next_step, COMMAND_STYLE)] if outcome.next_step else []
