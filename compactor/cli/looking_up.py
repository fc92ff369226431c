"""Run `--lost` and `--search`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from compactor.cli import findings, report
from compactor.cli.run import DONE, FAILED
from compactor.cli.screen import Screen
from compactor.errors import CompactError, UsageError
from compactor.files.inputs import STANDARD_STREAM
from compactor.lookup import DEFAULT_TOKENS, Query, Recalled, find_lost, recall, search


def run_recall(
    paths: list[str],
    text: str | None,
    original: str | None,
    max_tokens: int | None,
    *,
    lost: bool,
    as_json: bool,
    quiet: bool,
) -> int:
    if lost and text is not None:
        raise UsageError("choose one of --lost and --search")
    if text is not None and not text.strip():
        raise UsageError("--search needs some words to look for")
    if max_tokens is not None and (lost or max_tokens < 1):
        raise UsageError("--max-tokens does not apply to --lost" if lost else "max-tokens must be at least 1")
    if original is not None and len(paths) > 1:
        raise UsageError("--original goes with one result at a time")
    screen = Screen(quiet=quiet)
    code = DONE
    for path in paths:
        fields: dict[str, Any] = {"source": path, "status": "done", "reason": None}
        try:
            recalled = _open(path, original)
        except CompactError as error:
            fields |= {"status": "failed", "reason": str(error)}
        else:
            screen.show([report.warning_line(warning) for warning in recalled.warnings], is_error=True)
            fields |= {"originals": list(map(str, recalled.originals)), "warnings": recalled.warnings}
            if recalled.broken:
                fields |= {"status": "partial", "reason": recalled.broken}
            if len(paths) > 1 and not as_json:
                screen.result(f"==> {path} <==")
            if text is None:
                fields |= _lost(recalled, None if as_json else screen)
            else:
                fields |= _search(recalled, text, max_tokens or DEFAULT_TOKENS, None if as_json else screen)
        if as_json:
            findings.show_json(fields)
        if fields["reason"]:
            name = "standard input" if path == STANDARD_STREAM else path
            screen.show([report.error_line(name, fields["reason"])], is_error=True)
            code = FAILED
    return code


def _open(path: str, original: str | None) -> Recalled:
    source = None if path == STANDARD_STREAM else Path(path)
    try:
        data = source.read_bytes() if source else sys.stdin.buffer.read()
        return recall(source, data, None if original is None else Path(original))
    except OSError as error:
        name = "" if error.filename in (None, str(source)) else f"{error.filename} "
        raise CompactError(f"{name}cannot be read: {(error.strerror or str(error)).lower()}") from error


def _lost(recalled: Recalled, screen: Screen | None) -> dict[str, Any]:
    categories = find_lost(recalled.chats)
    if screen:
        findings.show_lost(categories, recalled.originals)
        return {}
    return {
        "kept": {category.kind: {"kept": category.kept, "total": category.total} for category in categories},
        "lost": [
            {"kind": category.kind, "chat": item.chat, "message": item.number, "speaker": item.speaker}
            | {"text": item.text, "context": item.context}
            for category in categories
            for item in category.lost
        ],
    }


def _search(recalled: Recalled, text: str, tokens: int, screen: Screen | None) -> dict[str, Any]:
    query = Query(text)
    passages = search(recalled.chats, query, tokens, findings.plain_passages)
    if screen and passages:
        findings.show_passages(passages, query)
    elif screen:
        within = "" if tokens >= DEFAULT_TOKENS else f" within --max-tokens {tokens}"
        screen.notice(f"No passage of {', '.join(map(str, recalled.originals))} matches{within}.")
    return {"query": text, "passages": list(map(asdict, passages))}
