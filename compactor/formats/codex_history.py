"""A Codex fork or rewind holds only its later turns. `history_base` names the rollout that has the rest."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from compactor.errors import CompactError
from compactor.formats.fields import app_folder, as_count, as_dict, as_text, dicts, dig, first_dicts, keyword
from compactor.formats.log_lines import read_lines, whole_records
from compactor.formats.source import decode, open_source
from compactor.formats.stream import Raw
from compactor.limits import MAX_CHAT_BYTES
from compactor.patterns import lazy_pattern

Line = dict[str, Any]

_ID = lazy_pattern(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FOLDERS = ("sessions", "archived_sessions")


def sessions_folder() -> Path:
    return app_folder("CODEX_HOME", ".codex") / _FOLDERS[0]


def meta_of(record: Any) -> Line:
    metas = (line.get("payload") for line in first_dicts(record) if keyword(line.get("type")) == "session_meta")
    return as_dict(next(metas, None))


def base_of(meta: Line) -> str:
    """The id at the end of the base's file name. It comes from the file, so nothing else may reach a glob."""
    name = as_text(dig(meta, "history_base", "thread_id"))
    return name if _ID.fullmatch(name) else ""


def with_bases(record: Any, path: Path | None) -> tuple[Any, list[str]]:
    """The whole thread, and notes. Its `history_base` then names only a rollout that was not found."""
    meta, notes = meta_of(record), []
    if not base_of(meta):
        return record, []
    oldest, lines, seen = meta, dicts(record), set()
    while (name := base_of(oldest)) and name not in seen:
        seen.add(name)
        earlier, warnings = _read_base(name, as_count(dig(oldest, "history_base", "end_ordinal_exclusive")), path)
        if not earlier:
            notes.append(f"its earlier turns are in rollout-*{name}.jsonl, which was not found; put that beside it")
            break
        oldest, lines = meta_of(earlier), earlier + lines
        notes += [f"in rollout-*{name}.jsonl, {warning}" for warning in warnings]
    return [{"type": "session_meta", "payload": meta | {"history_base": oldest.get("history_base")}}, *lines], notes


def current_rollouts(paths: Iterable[Path]) -> Iterable[Path]:
    """A rewind leaves the undone turns in the old file, and adds an id to the name. Ids grow with time."""
    threads = {}
    for ids, path in sorted((_ID.findall(path.name) or [str(path)], path) for path in paths):
        threads[ids[0]] = path
    return threads.values()


def _read_base(name: str, end: int | None, near: Path | None) -> tuple[list[Line], list[str]]:
    for path in _candidates(f"rollout-*{name}.jsonl", near) if end is not None else ():
        with suppress(OSError):
            with open_source(path) as source:
                if source.size > MAX_CHAT_BYTES:
                    raise CompactError(f"its earlier turns are in {path.name}, which is too large")
                values = map(Raw.parse, read_lines(decode(source.blocks()), MAX_CHAT_BYTES))
                # Later lines were undone, or belong to another branch.
                lines, notes = whole_records(takewhile(lambda line: _ordinal(line) < (end or 0), values))
            return dicts(lines), notes
    return [], []


def _ordinal(line: object) -> int:
    return as_count(dig(line, "ordinal")) or 0


def _candidates(pattern: str, near: Path | None) -> Iterator[Path]:
    """Beside the rollout, then in the Codex folder that it is in, then in the user's."""
    homes = [sessions_folder().parent]
    if near:
        yield from filter(Path.is_file, near.parent.glob(pattern))
        homes[:0] = [folder.parent for folder in near.absolute().parents if folder.name in _FOLDERS][:1]
    for home in homes:
        for folder in _FOLDERS:
            yield from filter(Path.is_file, (home / folder).rglob(pattern))
