"""Write a file whole or not at all."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from compactor.errors import CompactError, os_cause

PRIVATE = 0o600
_STAGED_NAME = re.compile(r"\.compact-[0-9a-f]{16}\.tmp")
# Where files cannot be locked, one counts as left behind after this many seconds without a write.
STALE_AFTER = 3600


@contextmanager
def writing_to(place: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CompactError(f"cannot write to {place}: {os_cause(error)}") from error


@contextmanager
def staged(folder: Path, chunks: Iterable[bytes], source: os.stat_result | None) -> Iterator[Path]:
    """A hidden file that holds the chunks, is no more readable than the source, and is gone afterwards."""
    folder.mkdir(parents=True, exist_ok=True)
    # The owner must be able to chat on in the result, even if the source is read-only.
    mode = (source.st_mode & 0o666) | PRIVATE if source else PRIVATE
    with ExitStack() as cleanup:
        while True:
            path = folder / f".compact-{os.urandom(8).hex()}.tmp"
            cleanup.callback(path.unlink, missing_ok=True)
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
            file = cleanup.enter_context(os.fdopen(descriptor, "wb"))
            if _lock(descriptor, wait=True):
                # The lock must last until the file has its name.
                cleanup.callback(os.close, os.dup(descriptor))
            # Before it was locked, another run may have taken it for stale.
            if path.exists():
                break
        with file:
            created = os.fstat(descriptor)
            if source and created.st_gid != source.st_gid:
                # Another group gets only what everyone had.
                path.chmod(created.st_mode & (0o707 | (created.st_mode & 0o007) << 3))
            file.writelines(chunks)
        yield path


def remove_stale(folder: Path) -> None:
    """Remove the staged files of runs that were killed. A live run holds a lock on its own."""
    with suppress(OSError, ValueError):
        for name in filter(_STAGED_NAME.fullmatch, os.listdir(folder)):  # noqa: PTH208
            path = folder / name
            with suppress(OSError):
                if path.is_symlink() or not path.is_file():
                    continue
                with path.open("r+b") as file:
                    if _lock(file.fileno(), wait=False):
                        path.unlink()
                if time.time() - path.stat().st_mtime > STALE_AFTER:
                    path.unlink()


def _lock(descriptor: int, *, wait: bool) -> bool:
    """False where there are no locks. Raises BlockingIOError if another run holds it."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True


def publish(staged_file: Path, destination: Path) -> bool:
    """Give the staged file its name. False if the name is taken: nothing is ever replaced."""
    try:
        os.link(staged_file, destination)
    except FileExistsError:
        return False
    except OSError:
        # FAT and many network shares have no hard links.
        if os.path.lexists(destination):
            return False
        staged_file.rename(destination)
    return True
