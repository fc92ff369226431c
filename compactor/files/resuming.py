"""Check that an input can be resumed, and make its result ready for the app."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from compactor.errors import CompactError, UsageError, describe
from compactor.files.atomic import publish, staged, writing_to
from compactor.files.inputs import Task
from compactor.files.outcome import Outcome
from compactor.formats import TARGETS, Format, Resume, find_format, load, open_source
from compactor.settings import Settings


def app_for(task: Task, settings: Settings) -> Format:
    """The format whose app will be started. Whatever stands in the way is raised before any work is done."""
    if settings.dry_run:
        raise UsageError("--resume needs a result, and --dry-run writes none")
    if task.source is None:
        raise UsageError("--resume takes a file or --latest, not standard input or a pipe")
    if task.to_stdout:
        raise UsageError("--resume needs a result in a file; leave out -o -")
    if settings.target_format:
        format = find_format(settings.target_format, TARGETS)
    else:
        forced = find_format(settings.source_format) if settings.source_format else None
        with _about(task.source), open_source(task.source) as source:
            document = load(source, forced)
            if document.format.program and document.count(2) > 1:
                raise CompactError("it holds several chats, and --resume takes one")
        format = document.format
    if not format.program:
        targets = " or ".join(f"--to {target.name}" for target in TARGETS if target.program)
        raise UsageError(f"--resume has no app to start for the {format.name} format; use {targets}")
    find_program(format.program)
    return format


def find_program(name: str) -> str:
    """Its full path, since the app starts in another folder."""
    if not (found := shutil.which(name)):
        raise CompactError(f"--resume cannot find {name} on PATH")
    return os.path.abspath(found)  # noqa: PTH100


def ready_to_resume(outcome: Outcome, format: Format) -> Resume:
    """A chat that was skipped is resumed as it is."""
    path = outcome.source if outcome.status == "skipped" else outcome.output
    if path is None or (outcome.status == "skipped" and outcome.format != format.name):
        raise CompactError(f"it was skipped, so there is no {format.name} session to resume")
    with _about(path), open_source(path) as source:
        record = load(source, format).records[0]
        resume = format.resume(path, record)
        if not all(resume.command):
            raise CompactError("it has no session id that the app would take")
        if not (place := resume.place):
            return resume
        files = {place.name: source.blocks(), **{name: iter([text.encode()]) for name, text in resume.beside}}
        for name, chunks in files.items():
            with writing_to(place.parent), staged(place.parent, chunks, path.stat()) as copy:
                publish(copy, place.with_name(name))
        return replace(format.resume(place, record), place=place)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        yield
    except (CompactError, OSError) as error:
        raise CompactError(f"{path}: {describe(error)}") from error
