"""Find the newest coding-agent session of a folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from compactor.errors import CompactError, NotAChatError
from compactor.files.naming import holds_untouched_results
from compactor.formats import FORMATS, Format, load, open_source, read_chat


def latest_session(folder: Path) -> Path:
    """The newest session of the folder or, if it has none, of the nearest one above it in the same project."""
    folder = folder.resolve()
    for candidate in _up_to_project_root(folder):
        if path := _newest_in(candidate):
            return path
    raise CompactError(
        f"no session of a known coding agent was started in {folder} or above it in its project; "
        "run this in the project's folder, or name the file"
    )


def _up_to_project_root(folder: Path) -> Iterator[Path]:
    """A project ends at a repository's root, and below the home folder."""
    yield folder
    home = Path.home().resolve()
    while not (folder / ".git").is_dir() and not home.is_relative_to(folder.parent) and folder != folder.parent:
        yield (folder := folder.parent)


def _newest_in(folder: Path) -> Path | None:
    """Sessions in which nothing was said, and results that nobody has chatted on in, are passed over."""
    found: list[tuple[float, Path, Format]] = []
    for format in FORMATS:
        for path in format.session_files(folder):
            with suppress(OSError):
                found.append((path.stat().st_mtime, path, format))
    for _, path, format in sorted(found, key=lambda session: session[:2], reverse=True):
        if format.is_session_of(path, folder) and _is_worth_compacting(path):
            return path
    return None


def _is_worth_compacting(path: Path) -> bool:
    try:
        with open_source(path) as source:
            if not source.size:
                return False
            document = load(source)
            chat = read_chat(document.format, document.records[0])
            is_result = holds_untouched_results(source, document)
    except NotAChatError:
        return False
    except (CompactError, OSError):
        # Compacting it names the fault, where an older session would pass for the newest.
        return True
    is_answered = any(message.role != "user" for message in chat.messages)
    has_request = any(not message.text.startswith("/") for message in chat.messages)
    return (is_answered or has_request) and not is_result
