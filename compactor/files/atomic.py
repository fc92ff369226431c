"""Write a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PRIVATE = 0o600


@contextmanager
def staged(folder: Path, chunks: Iterable[bytes], source: os.stat_result | None) -> Iterator[Path]:
    """A hidden file that holds the chunks, is no more readable than the source, and is gone afterwards."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f".compact-{os.urandom(8).hex()}.tmp"
    # The owner must be able to chat on in the result, even if the source is read-only.
    mode = (source.st_mode & 0o666) | PRIVATE if source else PRIVATE
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        with os.fdopen(descriptor, "wb") as file:
            created = os.fstat(descriptor)
            if source and created.st_gid != source.st_gid:
                # Another group gets only what everyone had.
                path.chmod(created.st_mode & (0o707 | (created.st_mode & 0o007) << 3))
            file.writelines(chunks)
        yield path
    finally:
        path.unlink(missing_ok=True)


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
