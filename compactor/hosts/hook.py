"""Answer one event of an app. Whatever goes wrong, the app must be left to carry on."""

import json
import sys
from contextlib import suppress

from compactor.errors import CompactError, describe
from compactor.formats.fields import iso_now
from compactor.hosts.host import Event
from compactor.hosts.known_hosts import find_host


def run_hook(name: str, *, replace: bool) -> None:
    """Prints the whole reply or nothing."""
    try:
        if reply := find_host(name, replace=replace).answer(_read_event(), replace=replace):
            print(json.dumps(reply), flush=True)
    # The tokenizer's panics, and the signal of an app that has lost patience, are no `Exception`.
    except BaseException as error:
        _log(name, describe(error) if isinstance(error, Exception) else f"stopped by {type(error).__name__}")


def _read_event() -> Event:
    with suppress(ValueError):
        if not sys.stdin.isatty() and isinstance(event := json.loads(sys.stdin.buffer.read()), dict):
            return event
    raise CompactError("standard input holds no event in JSON")


def _log(name: str, cause: str) -> None:
    """Apps hide the standard error of a hook that succeeds, so the line goes to a file too."""
    line = " ".join(f"{iso_now()} compact --hook gave nothing: {cause}".split())
    with suppress(OSError, ValueError):
        print(line, file=sys.stderr)
    with suppress(Exception), find_host(name).log.open("a", encoding="utf-8", errors="replace") as file:
        print(line, file=file)
