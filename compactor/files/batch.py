"""Run every task, in input order, going on after a failure."""

from collections.abc import Iterator
from functools import partial

from compactor.engines import choose_summariser
from compactor.files.inputs import Task
from compactor.files.outcome import Outcome
from compactor.files.single import run_task
from compactor.files.workers import core_count, ordered_map
from compactor.settings import Settings
from compactor.summary.protocol import Listener


def run_tasks(
    tasks: list[Task], settings: Settings, jobs: int | None = None, listener: Listener | None = None
) -> Iterator[Outcome]:
    jobs = jobs or core_count()
    summariser = choose_summariser(settings, listener)
    # A single file may spread its own chats over the cores.
    work = partial(run_task, settings=settings, summariser=summariser, jobs=jobs if len(tasks) == 1 else 1)
    try:
        for outcome in ordered_map(work, tasks, jobs, threads=settings.uses_model):
            yield outcome
            if outcome.is_fatal:
                return
    finally:
        summariser.close()
