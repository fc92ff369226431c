"""Compact one input: read it, look for an earlier result, and write the new one."""

import os
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from compactor.errors import CompactError, EngineError, NotAChatError, describe, os_cause
from compactor.files.atomic import publish, staged, writing_to
from compactor.files.earlier import earlier_result, is_itself_a_result
from compactor.files.inputs import Task
from compactor.files.lenient import may_be_other_data
from compactor.files.naming import EXTENSIONS, fresh_key, key_in, result_path
from compactor.files.outcome import Outcome, engine_name
from compactor.files.records import Tally
from compactor.files.rewrite import ALREADY_A_RESULT, Rewrite
from compactor.files.stdout import print_chat
from compactor.formats import load, open_source
from compactor.formats.source import blocks_in, spooled
from compactor.settings import Settings
from compactor.summary.engine import Summariser


def run_task(task: Task, settings: Settings, summariser: Summariser, jobs: int = 1) -> Outcome:
    """Never raises for a fault of the input: the outcome says what went wrong."""
    path = task.path
    try:
        with open_source(path) if path else spooled(blocks_in(sys.stdin.buffer)) as data:
            try:
                run = _Run.of(task, data, settings, summariser, jobs)
            except CompactError as error:
                if path and task.discovered and (isinstance(error, NotAChatError) or may_be_other_data(path)):
                    return Outcome(path, "passed-over", reason=str(error))
                raise
            return run.finish()
    except BrokenPipeError:
        raise
    except OSError as error:
        return Outcome(path, "failed", reason=f"cannot be read: {os_cause(error)}")
    except Exception as error:
        return Outcome(path, "failed", reason=describe(error), is_fatal=isinstance(error, EngineError))


@dataclass(frozen=True)
class _Run(Rewrite):
    """A rewrite, with the choice of where its result goes."""

    def finish(self) -> Outcome:
        task = self.task
        if task.discovered and is_itself_a_result(self):
            return Outcome(task.path, "passed-over", reason=ALREADY_A_RESULT)
        if task.to_stdout:
            return self._to_stdout()
        if task.output_file:
            return self._to_file(task.output_file)
        for key in map(partial(key_in, task.folder or Path()), self.fingerprint.keys()):
            path = self._path_for(key)
            if not os.path.lexists(path):
                break
            if not task.force and (earlier := self._earlier(path, key)):
                return earlier
        return self._write(path, key)

    def _path_for(self, key: str) -> Path:
        source = self.task.source
        keeps_extension = source and self.output is self.document and source.suffix.lower() != ".zip"
        extension = source.suffix if source and keeps_extension else EXTENSIONS[self.output.layout.kind]
        return result_path(self.task.folder or Path(), source, self.output.format, extension, key, self.picked)

    def _to_stdout(self) -> Outcome:
        tally = Tally()
        # Held back until it is whole, so that a failure prints nothing.
        with spooled(self.chunks(tally, fresh_key())) as new:
            if not self.settings.dry_run:
                with writing_to("standard output"):
                    print_chat(new if tally.changed else self.data)
        return self._saved(self._outcome(tally, None))

    def _to_file(self, path: Path) -> Outcome:
        key = fresh_key()
        if path.exists() and self._is_source(path):
            raise CompactError(f"{path} is the source itself, which is never replaced")
        if os.path.lexists(path) and not self.task.force:
            if earlier := self._earlier(path, key):
                return earlier
            raise CompactError(f"{path} exists; add --force to replace it")
        if path.exists() and not path.is_file():
            raise CompactError(f"{path} is not a regular file; use -o - for standard output")
        return self._write(path, key)

    def _is_source(self, path: Path) -> bool:
        with suppress(OSError, ValueError):
            return os.path.samestat(path.stat(), os.stat(self.task.path or sys.stdin.fileno()))  # noqa: PTH116
        return False

    def _write(self, path: Path, key: str) -> Outcome:
        tally = Tally()
        chunks: Iterable[bytes] = self.chunks(tally, key)
        if self.settings.dry_run:
            deque(chunks, maxlen=0)
            return self._outcome(tally, path)
        if not self.document.many:
            chunks = list(chunks)
            if not tally.changed:
                return self._skipped(tally, path)
        with writing_to(path.parent), staged(path.parent, chunks, self._source_stat()) as new:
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
        """`-o FILE` and `--chat` always give a file, so that a script can rely on it."""
        if self.task.output_file is None and self.task.source and not self.picked:
            return self._outcome(tally, None)
        with writing_to(path.parent), staged(path.parent, self.data.blocks(), self._source_stat()) as copy:
            self._place(copy, path)
        return replace(self._outcome(tally, None), output=path)

    def _earlier(self, path: Path, key: str) -> Outcome | None:
        if not (earlier := earlier_result(self, path, key)):
            return None
        chats = self.document.count()
        outcome = Outcome(self.task.path, "up-to-date", path, format=self.document.format.name, chats=chats)
        if problems := tuple(earlier.problems):
            reason = f"an earlier run compacted all but {len(problems):,} of its {chats:,} chats into {path}"
            return replace(outcome, status="failed", reason=reason, problems=problems)
        return replace(outcome, next_step=self._next_step(path))

    def _source_stat(self) -> os.stat_result | None:
        if not self.task.source:
            return None
        return self.task.source.stat() if self.picked else os.fstat(self.data.file.fileno())

    def _next_step(self, path: Path) -> str:
        record = None
        if self.output.format.is_coding_agent:
            # Its resume command may need the id inside.
            with suppress(CompactError, OSError), open_source(path) as result:
                record = load(result, self.output.format).records[0]
        return self.output.format.next_step(path, record)

    def _outcome(self, tally: Tally, path: Path | None) -> Outcome:
        outcome = Outcome(
            self.task.path,
            "planned" if self.settings.dry_run else "written",
            path,
            format=self.document.format.name,
            chats=tally.chats,
            engine=engine_name(self.summariser.name, tally.usage) if tally.summarised else None,
            tokens=tally.tokens,
            removed=tally.removed,
            secrets=tally.secrets,
            usage=tally.usage,
            notes=(*self.document.warnings, *tally.carried_note(), *tally.notes),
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
