"""Compact one input: read it, look for an earlier result, and write the new one."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from compactor.errors import CompactError, EngineError, NotAChatError
from compactor.files.atomic import publish, staged
from compactor.files.inputs import Task
from compactor.files.naming import (
    EXTENSIONS,
    Fingerprint,
    bears_stamp,
    content_digest,
    holds_untouched_results,
    result_path,
    shown_source,
    starts_alike,
)
from compactor.files.outcome import Outcome, engine_name
from compactor.files.records import NO_TEXT, RecordJob, Tally
from compactor.files.workers import ordered_map
from compactor.formats import TARGETS, Document, find_format, load
from compactor.settings import Settings
from compactor.summary.header import Origin
from compactor.summary.protocol import Summariser

# Below this size, starting workers costs more than they save.
PARALLEL_BYTES = 2_000_000


def run_task(task: Task, settings: Settings, summariser: Summariser, jobs: int = 1) -> Outcome:
    """Never raises for a fault of the input: the outcome says what went wrong."""
    try:
        return _Run.start(task, settings, summariser, jobs).finish()
    except BrokenPipeError:
        raise
    except CompactError as error:
        is_guess = task.source is not None and not task.source.suffix
        if task.discovered and (isinstance(error, NotAChatError) or is_guess) and not isinstance(error, EngineError):
            return Outcome(task.source, "passed-over", reason=str(error))
        return Outcome(task.source, "failed", reason=str(error), is_fatal=isinstance(error, EngineError))
    except OSError as error:
        return Outcome(task.source, "failed", reason=f"cannot be read: {_cause(error)}")


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


@dataclass
class _Run:
    task: Task
    settings: Settings
    summariser: Summariser
    jobs: int
    data: bytes
    stat: os.stat_result | None
    document: Document
    output: Document
    fingerprint: Fingerprint

    @classmethod
    def start(cls, task: Task, settings: Settings, summariser: Summariser, jobs: int) -> "_Run":
        data = task.source.read_bytes() if task.source else sys.stdin.buffer.read()
        stat = task.source.stat() if task.source else None
        document = load(data, find_format(settings.source_format) if settings.source_format else None)
        output = (
            document.converted_to(find_format(settings.target_format, TARGETS)) if settings.target_format else document
        )
        return cls(
            task,
            settings,
            summariser,
            jobs,
            data,
            stat,
            document,
            output,
            Fingerprint.of(content_digest(data), settings),
        )

    @property
    def folder(self) -> Path | None:
        task = self.task
        if task.to_stdout:
            return None
        return task.output_file.parent if task.output_file else task.output_folder or (task.source or Path()).parent

    def finish(self) -> Outcome:
        task = self.task
        if task.discovered and holds_untouched_results(self.document):
            return Outcome(task.source, "passed-over", reason="already a result")
        if task.to_stdout:
            return self._to_stdout()
        if task.output_file:
            return self._to_file(task.output_file)
        for key in self.fingerprint.keys():  # noqa: SIM118
            path = self._path_for(key)
            if not os.path.lexists(path):
                break
            if not task.force and self._is_result(path, key):
                return self._up_to_date(path)
        return self._write(path, key)

    def _path_for(self, key: str) -> Path:
        source = self.task.source
        keeps_extension = source and self.output is self.document and source.suffix.lower() != ".zip"
        extension = source.suffix if source and keeps_extension else EXTENSIONS[self.output.layout.kind]
        return result_path(self.folder or Path(), source, self.output.format, extension, key)

    def _to_stdout(self) -> Outcome:
        tally = Tally()
        # Held back until it is whole, so that a failure prints nothing.
        chunks = list(self._chunks(tally, next(self.fingerprint.keys())))
        outcome = self._outcome(tally, None)
        if not self.settings.dry_run:
            sys.stdout.buffer.writelines(chunks if tally.changed else [self.data])
            sys.stdout.buffer.flush()
        return self._saved(outcome)

    def _to_file(self, path: Path) -> Outcome:
        key = next(self.fingerprint.keys())
        if path.exists() and self._is_source(path):
            raise CompactError(f"{path} is the source itself, which is never replaced")
        if os.path.lexists(path) and not self.task.force:
            if self._is_result(path, key):
                return self._up_to_date(path)
            raise CompactError(f"{path} exists; add --force to replace it")
        if path.exists() and not path.is_file():
            raise CompactError(f"{path} is not a regular file; use -o - for standard output")
        return self._write(path, key)

    def _is_source(self, path: Path) -> bool:
        with suppress(OSError, ValueError):
            return os.path.samestat(path.stat(), self.stat or os.fstat(sys.stdin.fileno()))
        return False

    def _write(self, path: Path, key: str) -> Outcome:
        tally = Tally()
        chunks: Iterable[bytes] = self._chunks(tally, key)
        if self.settings.dry_run:
            deque(chunks, maxlen=0)
            return self._outcome(tally, path)
        if not self.document.many:
            chunks = list(chunks)
            if not tally.changed:
                return self._skipped(tally, path)
        try:
            with staged(path.parent, chunks, self.stat) as new:
                if not tally.changed:
                    return self._skipped(tally, path)
                if not self._place(new, path):
                    # Another run got there first.
                    return self.finish()
        except OSError as error:
            raise CompactError(f"cannot write to {path.parent}: {_cause(error)}") from error
        return self._saved(self._outcome(tally, path))

    def _place(self, new: Path, path: Path) -> bool:
        if self.task.output_file and self.task.force:
            new.replace(path)
            return True
        return publish(new, path)

    def _skipped(self, tally: Tally, path: Path) -> Outcome:
        """`-o FILE` always gives a file, so that a script can rely on it."""
        if self.task.output_file is None and self.task.source:
            return self._outcome(tally, None)
        try:
            with staged(path.parent, [self.data], self.stat) as copy:
                self._place(copy, path)
        except OSError as error:
            raise CompactError(f"cannot write to {path.parent}: {_cause(error)}") from error
        return replace(self._outcome(tally, None), output=path)

    def _chunks(self, tally: Tally, key: str) -> Iterator[bytes]:
        source, document, output = self.task.source, self.document, self.output
        origin = Origin(
            shown_source(source, self.folder, for_agent=output.format.is_coding_agent), self.fingerprint.stamp
        )
        target = output.format if self.settings.target_format else None
        is_training = document.is_training_data and output.format.converts_as != "text"
        job = RecordJob(self.settings, self.summariser, document.format, target, origin, source, key, is_training)
        results: Iterator[Any]
        if document.many:
            is_worth_it = self.settings.uses_model or len(self.data) > PARALLEL_BYTES
            results = ordered_map(
                job.or_problem, document.records, self.jobs if is_worth_it else 1, threads=self.settings.uses_model
            )
        else:
            results = map(job, document.records)
        yield from output.dump(tally.count(results, output, converts=output is not document))
        if not tally.tokens.filtered:
            raise CompactError(tally.problems[0] if tally.problems else NO_TEXT)

    def _is_result(self, path: Path, key: str) -> bool:
        if bears_stamp(path, self.fingerprint.stamp):
            return True
        if self.settings.uses_model or not path.is_file():
            return False
        tally = Tally()
        new = b"".join(self._chunks(tally, key))
        return starts_alike(path, new if tally.changed else self.data)

    def _up_to_date(self, path: Path) -> Outcome:
        format = self.output.format
        record = None
        if format.is_coding_agent:
            # Its resume command may need the id inside.
            with suppress(CompactError):
                record = load(path.read_bytes()).records[0]
        chats = len(self.document.records)
        next_step = format.next_step(path, record)
        return Outcome(
            self.task.source, "up-to-date", path, format=self.document.format.name, chats=chats, next_step=next_step
        )

    def _outcome(self, tally: Tally, path: Path | None) -> Outcome:
        outcome = Outcome(
            self.task.source,
            "planned" if self.settings.dry_run else "written",
            path,
            format=self.document.format.name,
            chats=tally.chats,
            engine=engine_name(self.summariser.name, tally.usage) if tally.summarised else None,
            tokens=tally.tokens,
            removed=tally.removed,
            secrets=tally.secrets,
            usage=tally.usage,
            notes=(*self.document.warnings, *tally.notes),
            problems=tuple(tally.problems),
        )
        if not tally.changed:
            return replace(outcome, status="skipped", output=None, reason=tally.skipped)
        if path and not self.settings.dry_run:
            return replace(outcome, next_step=self.output.format.next_step(path, tally.first_record))
        return outcome

    def _saved(self, outcome: Outcome) -> Outcome:
        if outcome.usage and not self.settings.dry_run:
            self.summariser.saved(outcome.usage)
        return outcome
