"""Find the file that a result was made from. What a result says about that is untrusted text."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from compactor.errors import CompactError
from compactor.files.inputs import CHAT_EXTENSIONS
from compactor.files.naming import CONTENT_DIGITS, content_digest
from compactor.formats import open_source
from compactor.lookup.chat_file import ChatFile
from compactor.summary.header import Origin

EXTENSIONS = (*CHAT_EXTENSIONS, ".zip")
_UNREADABLE = (CompactError, OSError, ValueError, RuntimeError, MemoryError)


def locate(result: ChatFile, origin: Origin | None, seen: set[Path], files: ExitStack) -> ChatFile | None:
    """The file with the stamp's content, wherever it is; failing that, a chat in the place that the result names."""
    folder = Path(os.path.realpath(result.path)).parent if result.path else Path.cwd()
    neighbours = _files_in(folder)
    named = dict.fromkeys(_named_paths(result, origin, folder, neighbours))
    changed = None
    for path in named:
        if found := _opened(path, seen, files):
            if origin is None or found.bears(origin):
                return found
            changed = changed or found
    if origin is None:
        return None
    others = [path for path in dict.fromkeys([*neighbours, *_files_in(Path.cwd())]) if path not in named]
    others.sort(key=lambda path: path.stem not in result.source_stems)
    # An original that was renamed, or came through a pipe, is known by its stamp alone.
    stamped = next((path for path in others if path.suffix.lower() in EXTENSIONS and _bears(path, origin, seen)), None)
    return (_opened(stamped, seen, files) if stamped else None) or changed


def _named_paths(result: ChatFile, origin: Origin | None, folder: Path, neighbours: list[Path]) -> Iterator[Path]:
    stated = [text for text in (origin and origin.source, result.made_from) if text]
    for text in stated:
        # Windows would sign in to the host of a network path just to look at it.
        if not text.replace("\\", "/").startswith("//"):
            yield Path.home() / text[2:] if text.startswith("~/") else folder / text
    if not stated and result.path and (stems := result.source_stems):
        suffixes = (result.path.suffix.lower(), *EXTENSIONS)
        yield from (path for path in neighbours if path.stem in stems and path.suffix.lower() in suffixes)


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _may_be_read(path: Path, seen: set[Path]) -> bool:
    """Only a regular file with a size: a pipe, a device or a kernel file may never end."""
    return path.is_file() and path.stat().st_size > 0 and path.resolve() not in seen


def _bears(path: Path, origin: Origin, seen: set[Path]) -> bool:
    with suppress(*_UNREADABLE):
        if _may_be_read(path, seen):
            with open_source(path) as source:
                return content_digest(source).startswith(origin.stamp[:CONTENT_DIGITS])
    return False


def _opened(path: Path, seen: set[Path], files: ExitStack) -> ChatFile | None:
    with suppress(*_UNREADABLE):
        if _may_be_read(path, seen):
            return ChatFile.of(path.resolve(), files.enter_context(open_source(path)))
    return None
