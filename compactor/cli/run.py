"""Run a compaction and send results to standard output and everything else to standard error."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from compactor.cli import CLOSED_PIPE, INTERRUPTED, report
from compactor.cli.screen import Screen
from compactor.errors import CompactError, UsageError, describe
from compactor.files.batch import run_tasks
from compactor.files.inputs import Task, is_batch, list_tasks
from compactor.files.outcome import Outcome
from compactor.files.resuming import app_for, ready_to_resume
from compactor.formats import TARGETS, find_format
from compactor.formats.resume import Resume, starting_folder
from compactor.settings import Settings

DONE, FAILED, WRONG_USAGE = 0, 1, 2


def exit_code(work: Callable[[], int]) -> int:
    """Do the work, and end without a traceback however it stops."""
    try:
        return work()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    except Exception as error:
        Screen(quiet=False).show([report.error_line(None, describe(error))], is_error=True)
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """Python flushes standard output again at exit, and would complain of a closed pipe or a full disk."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run_compaction(
    paths: list[str],
    output: str | None,
    settings: Settings,
    *,
    recursive: bool,
    force: bool,
    jobs: int | None,
    as_json: bool,
    quiet: bool,
    resume: bool,
) -> int:
    if settings.source_format:
        find_format(settings.source_format)
    if settings.target_format:
        find_format(settings.target_format, TARGETS)
    several = is_batch(paths)
    if resume and several:
        raise UsageError("--resume takes one chat file, not several or a directory")
    tasks = list_tasks(paths, output, recursive=recursive, force=force)
    app = app_for(tasks[0], settings) if resume else None
    if not settings.dry_run and any(task.to_stdout for task in tasks):
        if as_json:
            raise UsageError("--json and the new chat would share standard output; add -o FILE")
        if sys.__stdout__ is None:
            raise CompactError("standard output is closed; add -o FILE")
    screen = Screen(quiet=quiet)
    outcomes = []
    try:
        with screen.progress(len(tasks) if several else None), closing(run_tasks(tasks, settings, jobs, screen)) as ran:
            for outcome, task in zip(ran, tasks, strict=False):
                outcomes.append(outcome)
                screen.file_done()
                if line := _result_line(task, outcome, as_json=as_json, dry_run=settings.dry_run):
                    screen.result(line)
                screen.show(report.error_lines(outcome), is_error=True)
                if several:
                    screen.show(report.note_lines(outcome))
    except KeyboardInterrupt:
        screen.show([report.interrupted_line(several=several)])
        raise
    if several:
        screen.table(outcomes)
        screen.show(report.batch_lines(outcomes, unstarted=len(tasks) - len(outcomes)))
    else:
        shown = replace(outcomes[0], next_step=None) if app else outcomes[0]
        screen.show(report.single_lines(shown, bars=screen.is_terminal))
    if not settings.uses_model and not settings.model:
        screen.show(report.offline_hint(outcomes))
    if any(outcome.has_failed for outcome in outcomes):
        return FAILED
    return _resume(ready_to_resume(outcomes[0], app), screen) if app else DONE


def _resume(resume: Resume, screen: Screen) -> int:
    from compactor.cli.launch import launch

    if resume.folder and starting_folder(resume.folder) != Path(resume.folder):
        screen.show([report.warning_line(f"the session's folder {resume.folder} is not there; starting in this one")])
    screen.show([report.starting_line(resume.command[0], resume.place)])
    return launch(resume)


def _result_line(task: Task, outcome: Outcome, *, as_json: bool, dry_run: bool) -> str | None:
    if outcome.status == "passed-over":
        return None
    if as_json:
        return json.dumps(outcome.as_json())
    if task.to_stdout or dry_run or outcome.status == "failed":
        return None
    path = outcome.output or (None if task.discovered else outcome.source)
    return str(path) if path else None
