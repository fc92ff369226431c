"""Find the newest coding-agent session of a folder."""

from contextlib import suppress
from pathlib import Path

from compactor.errors import CompactError, NotAChatError
from compactor.files.naming import holds_untouched_results
from compactor.formats import FORMATS, Format, load, open_source, read_chat


def latest_session(folder: Path) -> Path:
    """Sessions in which nothing was said, and results that nobody has chatted on in, are passed over."""
    folder = folder.resolve()
    found: list[tuple[float, Path, Format]] = []
    for format in FORMATS:
        for path in format.session_files(folder):
            with suppress(OSError):
                found.append((path.stat().st_mtime, path, format))
    for _, path, format in sorted(found, key=lambda session: session[:2], reverse=True):
        if format.is_session_of(path, folder) and _is_worth_compacting(path):
            return path
    raise CompactError(
        f"no Claude Code, Codex or Gemini CLI session was started in {folder}; "
        "run this in the project's folder, or name the file"
    )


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
