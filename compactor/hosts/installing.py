"""Bring an app's files into line with what it needs, and say what changed."""

import errno
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from compactor.files.atomic import staged, writing_to
from compactor.hosts.known_hosts import find_host


def install(name: str, *, replace: bool) -> list[str]:
    """Gives a line for each file that changed, then what follows from that."""
    host = find_host(name, replace=replace)
    effect = "takes the place of" if replace else "adds to"
    if not (changes := list(_apply(host.files(replace=replace), host.folder))):
        return [f"Nothing changed: compact already {effect} {host.title}'s summary."]
    return [*changes, f"Whenever {host.title} compacts, compact now {effect} its summary.", host.next_step]


def uninstall(name: str) -> list[str]:
    host = find_host(name)
    changes = list(_apply({**host.files(replace=None), host.log: None}, host.folder))
    return changes or [f"Nothing changed: compact is not installed in {host.title}."]


def _apply(files: dict[Path, bytes | None], root: Path) -> Iterator[str]:
    for path, content in files.items():
        with writing_to(path):
            old = path.read_bytes() if path.exists() else None
            if content == old:
                continue
            if content is None and not path.is_symlink():
                _remove(path, root)
                done = "Removed"
            else:
                # A link into someone's dotfiles must stay a link, and lead somewhere.
                _write(path.resolve(), _emptied(path) if content is None else content)
                done = "Wrote" if old is None else "Changed"
        yield f"{done} {path}"


def _emptied(path: Path) -> bytes:
    return b"{}\n" if path.suffix == ".json" else b""


def _write(path: Path, content: bytes) -> None:
    status = path.stat() if path.exists() else None
    if status and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    with staged(path.parent, [content], status) as file:
        if status:
            file.chmod(status.st_mode & 0o777)
        file.replace(path)


def _remove(path: Path, root: Path) -> None:
    """With the folders that this leaves empty, below the app's own."""
    path.unlink()
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
