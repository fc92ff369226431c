"""Compact one input: read it, look for an earlier result, and write the new one."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from compactor.errors import CompactError, EngineError, NotAChatError, describe, os_cause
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
from compactor.files.records import NO_TEXT, Encoded, Encoder, RecordJob, Tally
from compactor.files.workers import WORKER_DIED, ordered_map
from compactor.formats import TARGETS, Document, Source, find_format, load, open_source
from compactor.formats.document import Records
from compactor.formats.source import blocks_in, spooled, write_all
from compactor.settings import Settings
from compactor.summary.header import Origin
from compactor.summary.protocol import Summariser

# Below this size, starting workers costs more than they save.
PARALLEL_BYTES = 1_000_000
CHUNK_CHARACTERS = 100_000


def run_task(task: Task, settings: Settings, summariser: Summariser, jobs: int = 1) -> Outcome:
    """Never raises for a fault of the input: the outcome says what went wrong."""
    try:
        with open_source(task.source) if task.source else spooled(blocks_in(sys.stdin.buffer)) as data:
            return _Run.start(task, data, settings, summariser, jobs).finish()
    except BrokenPipeError:
        raise
    except CompactError as error:
        is_guess = task.source is not None and not task.source.suffix
        if task.discovered and (isinstance(error, NotAChatError) or is_guess) and not isinstance(error, EngineError):
            return Outcome(task.source, "passed-over", reason=str(error))
        return Outcome(task.source, "failed", reason=str(error), is_fatal=isinstance(error, EngineError))
    except OSError as error:
        return Outcome(task.source, "failed", reason=f"cannot be read: {os_cause(error)}")
    except Exception as error:
        return Outcome(task.source, "failed", reason=describe(error))


@contextmanager
def _writing_to(place: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CompactError(f"cannot write to {place}: {os_cause(error)}") from error


@dataclass
class _Run:
    task: Task
    settings: Settings
    summariser: Summariser
    jobs: int
    data: Source
    stat: os.stat_result | None
    document: Document
    output: Document
    fingerprint: Fingerprint

    @classmethod
    def start(cls, task: Task, data: Source, settings: Settings, summariser: Summariser, jobs: int) -> "_Run":
        stat = task.source.stat() if task.source else None
        document = load(data, find_format(settings.source_format) if settings.source_format else None)
        output = (
            document.converted_to(find_format(settings.target_format, TARGETS)) if settings.target_format else document
        )
        fingerprint = Fingerprint.of(content_digest(data), settings)
        return cls(task, settings, summariser, jobs, data, stat, document, output, fingerprint)

    def finish(self) -> Outcome:
        task = self.task
        if task.discovered and holds_untouched_results(self.data, self.document):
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
        return result_path(self.task.folder or Path(), source, self.output.format, extension, key)

    def _to_stdout(self) -> Outcome:
        tally = Tally()
        # Held back until it is whole, so that a failure prints nothing.
        with spooled(self._chunks(tally, next(self.fingerprint.keys()))) as new:
            if not self.settings.dry_run:
                with _writing_to("standard output"):
                    for block in (new if tally.changed else self.data).blocks():
                        write_all(sys.stdout.buffer, block)
                    sys.stdout.buffer.flush()
        return self._saved(self._outcome(tally, None))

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
        with _writing_to(path.parent), staged(path.parent, chunks, self.stat) as new:
            if not tally.changed:
                return self._skipped(tally, path)
            if not self._place(new, path):
                # Another run got there first.
                return self.finish()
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
        with _writing_to(path.parent), staged(path.parent, self.data.blocks(), self.stat) as copy:
            self._place(copy, path)
        return replace(self._outcome(tally, None), output=path)

    def _chunks(self, tally: Tally, key: str) -> Iterator[bytes]:
        source, document, output = self.task.source, self.document, self.output
        origin = Origin(
            shown_source(source, self.task.folder, for_agent=output.format.is_coding_agent), self.fingerprint.stamp
        )
        target = output.format if self.settings.target_format else None
        is_training = document.is_training_data and output.format.converts_as != "text"
        job = RecordJob(self.settings, self.summariser, document.format, target, origin, source, key, is_training)
        results = self._results(Encoder(job, output.layout, converts=output is not document))
        yield from output.layout.join(tally.count(results), output.wrapper)
        if not tally.tokens.filtered:
            raise CompactError(tally.problems[0] if tally.problems else NO_TEXT)

    def _results(self, encoder: Encoder) -> Iterator[Encoded]:
        records, uses_model = self.document.records, self.settings.uses_model
        if not isinstance(records, Records):
            return map(encoder.only, records)
        if uses_model:
            # A fault further on in the file is found before any call is paid for.
            self.document.count()
        return ordered_map(
            encoder.one_of_many,
            records.raw(),
            self.jobs if uses_model or self.document.size > PARALLEL_BYTES else 1,
            threads=uses_model,
            weigh=lambda raw: len(raw.text) / CHUNK_CHARACTERS,
            lost=partial(encoder.carried, result=WORKER_DIED),
        )

    def _is_result(self, path: Path, key: str) -> bool:
        if bears_stamp(path, self.fingerprint.stamp):
            return True
        if self.settings.uses_model or not path.is_file():
            return False
        tally = Tally()
        with spooled(self._chunks(tally, key)) as new:
            return starts_alike(path, new if tally.changed else self.data)

    def _up_to_date(self, path: Path) -> Outcome:
        format, chats = self.document.format.name, self.document.count()
        return Outcome(
            self.task.source, "up-to-date", path, format=format, chats=chats, next_step=self._next_step(path)
        )

    def _next_step(self, path: Path) -> str:
        record = None
        if self.output.format.is_coding_agent:
            # Its resume command may need the id inside.
            with suppress(CompactError, OSError), open_source(path) as result:
                record = load(result).records[0]
        return self.output.format.next_step(path, record)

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
            return replace(outcome, next_step=self._next_step(path))
        return outcome

    def _saved(self, outcome: Outcome) -> Outcome:
        if outcome.usage and not self.settings.dry_run:
            self.summariser.saved(outcome.usage)
        return outcome
