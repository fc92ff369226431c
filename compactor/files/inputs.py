"""Turn the paths that the user gave into a list of tasks."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from compactor.errors import UsageError

STANDARD_STREAM = "-"
CHAT_EXTENSIONS = (".json", ".jsonl", ".ndjson", ".traj")
DESCRIPTOR_FOLDERS = ("/dev", "/dev/fd", "/proc/self/fd")
SKIPPED_FOLDERS = frozenset({".git", "node_modules"})


@dataclass(frozen=True)
class Task:
    # None for standard input or another pipe, which has no place to write beside or to come back to.
    source: Path | None
    # Where the result goes: this file, this folder, standard output, or else beside the source.
    output_file: Path | None = None
    output_folder: Path | None = None
    to_stdout: bool = False
    # Found in a directory rather than named, so it may be no chat at all.
    discovered: bool = False
    force: bool = False
    pipe: Path | None = None

    @property
    def path(self) -> Path | None:
        """What is read, unless that is standard input."""
        return self.source or self.pipe

    @property
    def folder(self) -> Path | None:
        """Where the result is written, unless that is standard output."""
        if self.to_stdout:
            return None
        return self.output_file.parent if self.output_file else self.output_folder or (self.source or Path()).parent


def is_batch(paths: list[str]) -> bool:
    return len(paths) > 1 or any(os.path.isdir(path) for path in paths if path != STANDARD_STREAM)  # noqa: PTH112


def list_tasks(paths: list[str], output: str | None, *, recursive: bool = False, force: bool = False) -> list[Task]:
    """Everything is listed before anything is written, so that a run never meets its own results."""
    several = is_batch(paths)
    if several and STANDARD_STREAM in (*paths, output):
        raise UsageError("standard input and output (-) take one chat file at a time")
    folder = file = None
    if output not in (None, STANDARD_STREAM):
        target = Path(output or ".")
        is_folder = several or target.is_dir() or str(output).endswith(("/", os.sep))
        folder, file = (target, None) if is_folder else (None, target)
    if paths == [STANDARD_STREAM]:
        return [Task(None, file, folder, to_stdout=not (file or folder), force=force)]
    tasks: dict[str, Task] = {}
    for path in map(Path, paths):
        if is_pipe(path):
            if several and not folder:
                raise UsageError(f"{path} is a pipe; give it alone, or add -o DIRECTORY")
            tasks[str(path)] = Task(None, file, folder, to_stdout=not (file or folder), force=force, pipe=path)
        elif os.path.isdir(path):  # noqa: PTH112
            for found in _candidates(path, recursive=recursive):
                mirrored = folder and folder / found.parent.relative_to(path)
                tasks.setdefault(os.path.abspath(found), Task(found, None, mirrored, discovered=True, force=force))  # noqa: PTH100
        else:
            tasks[os.path.abspath(path)] = Task(path, file, folder, output == STANDARD_STREAM, force=force)  # noqa: PTH100
    return list(tasks.values())


def is_pipe(path: Path) -> bool:
    """`<(command)` is a name in /dev/fd, whatever is behind it."""
    with suppress(OSError, ValueError):
        mode = path.stat().st_mode
        return stat.S_ISFIFO(mode) or (str(path.parent) in DESCRIPTOR_FOLDERS and not stat.S_ISDIR(mode))
    return False


def _candidates(folder: Path, *, recursive: bool) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        # Opening it as an input reports the cause.
        yield folder
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            if recursive and entry.name not in SKIPPED_FOLDERS:
                yield from _candidates(Path(entry.path), recursive=True)
        elif _is_file(entry) and not entry.name.startswith("._") and _may_be_chat(entry):
            yield Path(entry.path)


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError as error:
        # A loop of links leads nowhere, like a dangling one. Any other cause is reported when the file is opened.
        return error.errno not in (errno.ELOOP, errno.ENOTDIR)


def _may_be_chat(entry: os.DirEntry[str]) -> bool:
    if entry.name.lower().endswith(".zip"):
        from compactor.formats.archive import holds_export

        return holds_export(Path(entry.path))
    if "." in entry.name:
        return entry.name.lower().endswith(CHAT_EXTENSIONS)
    # AI Studio saves chats with no extension.
    try:
        with Path(entry.path).open("rb") as file:
            return file.read(16).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
    except OSError:
        return False
