"""Turn the chats of one input into the bytes of its result."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from compactor.chat import Chat
from compactor.engines import choose_summariser
from compactor.errors import CompactError
from compactor.files.inputs import Task
from compactor.files.naming import Fingerprint, content_digest, shown_source
from compactor.files.picking import as_own_file, pick_chat
from compactor.files.records import NO_TEXT, Encoded, Encoder, RecordJob, Tally
from compactor.files.stored import stored_chats
from compactor.files.workers import WORKER_DIED, ordered_map
from compactor.formats import TARGETS, Document, Source, detect, find_format, load, read_chat
from compactor.formats.document import Records
from compactor.formats.stream import Raw
from compactor.pipeline import Compaction, Tokens
from compactor.settings import Settings
from compactor.summary.engine import Summariser
from compactor.summary.header import Origin
from compactor.summary.markup import TITLE
from compactor.summary.parse import is_untouched_result

# Below this size, starting workers costs more than they save.
PARALLEL_BYTES = 1_000_000
CHUNK_CHARACTERS = 100_000
ALREADY_A_RESULT = "already a result"

ChatTest = Callable[[Chat], bool | None]


@dataclass(frozen=True)
class Rewrite:
    task: Task
    settings: Settings
    summariser: Summariser
    jobs: int
    data: Source
    document: Document
    output: Document
    fingerprint: Fingerprint
    # The number of the chat that was picked out of many. `data` and `document` then hold that one alone.
    picked: int | None = None

    @classmethod
    def of(cls, task: Task, data: Source, settings: Settings, summariser: Summariser, jobs: int) -> Self:
        forced = find_format(settings.source_format) if settings.source_format else None
        document, digest, picked = load(data, forced), content_digest(data), None
        if settings.chat is not None:
            stored = pick_chat(stored_chats(document, is_forced=bool(forced)), settings.chat)
            if document.count(2) > 1:
                data, picked = as_own_file(stored, document), stored.number
                document = load(data, forced)
        output = (
            document.converted_to(find_format(settings.target_format, TARGETS)) if settings.target_format else document
        )
        fingerprint = Fingerprint.of(digest, settings, picked)
        return cls(task, settings, summariser, jobs, data, document, output, fingerprint, picked)

    def chunks(self, tally: Tally, key: str) -> Iterator[bytes]:
        # A directory run does not shrink a result again, also where it shares a file with fresh chats.
        spares = is_untouched_result if self.task.discovered and self.output is self.document else None
        yield from self.output.layout.join(tally.count(self._results(key, spares)), self.output.wrapper)
        if not tally.tokens.filtered:
            raise CompactError(tally.problems[0] if tally.problems else NO_TEXT)

    def offline(self) -> "Rewrite":
        """The same with no model, to find out for free what it would do."""
        settings = replace(self.settings, model=None)
        return replace(self, settings=settings, summariser=choose_summariser(settings))

    def untreated(self, document: Document, spares: ChatTest) -> Iterator[tuple[int, str | None]]:
        """The number of each chat of many that would shrink or fail, with the cause if it would fail."""
        settings = replace(self.settings, source_format=None, target_format=None)
        trial = replace(self, settings=settings, document=document, output=document).offline()
        for number, (_, result) in enumerate(trial._results(next(self.fingerprint.keys()), spares), 1):
            if isinstance(result, str):
                yield number, result
            elif not result.skipped:
                yield number, None

    def _job(self, key: str) -> RecordJob:
        source, document, output = self.task.source, self.document, self.output
        shown = shown_source(source, self.task.folder, for_agent=output.format.is_coding_agent)
        origin = Origin(shown, self.fingerprint.stamp, self.picked)
        target = output.format if self.settings.target_format else None
        is_training = document.is_training_data and output.format.converts_as != "text"
        return RecordJob(self.settings, self.summariser, document.format, target, origin, source, key, is_training)

    def _results(self, key: str, spares: ChatTest | None) -> Iterator[Encoded]:
        encoder = Encoder(self._job(key), self.output.layout, converts=self.output is not self.document)
        records, uses_model = self.document.records, self.settings.uses_model
        if not isinstance(records, Records):
            return map(encoder.only, records)
        if uses_model:
            # A fault further on in the file is found before any call is paid for.
            self.document.count()
        return ordered_map(
            partial(_unless_spared, encoder, spares) if spares else encoder.one_of_many,
            records.raw(),
            self.jobs if uses_model or self.document.size > PARALLEL_BYTES else 1,
            threads=uses_model,
            weigh=lambda raw: len(raw.text) / CHUNK_CHARACTERS,
            lost=partial(encoder.carried, result=WORKER_DIED),
        )


def _unless_spared(encoder: Encoder, spares: ChatTest, raw: Raw) -> Encoded:
    """Only a chat with a summary of ours is ever spared, so the others are not read twice."""
    record: Any = raw.parse() if TITLE in raw.text else None
    if record and (format := detect(record)) and spares(read_chat(format, record)):
        return encoder.carried(raw, Compaction(Tokens(), Counter(), skipped=ALREADY_A_RESULT))
    return encoder.one_of_many(raw)
