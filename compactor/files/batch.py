"""Run every task, in input order, going on after a failure."""

from collections.abc import Generator
from contextlib import suppress
from functools import partial
from itertools import groupby

from compactor.engines import choose_summariser
from compactor.files.atomic import remove_stale
from compactor.files.inputs import Task
from compactor.files.outcome import Outcome
from compactor.files.single import run_task
from compactor.files.workers import WORKER_DIED, core_count, ordered_map
from compactor.settings import Settings
from compactor.summary.engine import Listener

LARGEST_CHUNK = 32
CHUNK_BYTES = 200_000
# A file this large that is most of a batch, like the one in an unzipped export, gets all the cores to itself.
GIANT_BYTES = 20_000_000


def run_tasks(
    tasks: list[Task], settings: Settings, jobs: int | None = None, listener: Listener | None = None
) -> Generator[Outcome, None, None]:
    jobs = jobs or core_count()
    summariser = choose_summariser(settings, listener)
    folders = set() if settings.dry_run else {task.folder for task in tasks}
    for folder in filter(None, folders):
        remove_stale(folder)
    sizes = {task: _size(task) if jobs > 1 else 0 for task in tasks}
    giant = max(GIANT_BYTES, sum(sizes.values()) // 2)
    least_weight = max(1 / LARGEST_CHUNK, jobs * 16 / max(1, len(tasks)))
    try:
        for _, group in groupby(tasks, key=lambda task: sizes[task] > giant):
            part = list(group)
            for outcome in ordered_map(
                # A single file may spread its own chats over the cores.
                partial(run_task, settings=settings, summariser=summariser, jobs=jobs if len(part) == 1 else 1),
                part,
                min(jobs, len(part)),
                threads=settings.uses_model,
                weigh=lambda task: min(1, max(least_weight, sizes[task] / CHUNK_BYTES)),
                lost=lambda task: Outcome(task.path, "failed", reason=WORKER_DIED),
            ):
                yield outcome
                if outcome.is_fatal:
                    return
    finally:
        summariser.close()


def _size(task: Task) -> int:
    with suppress(OSError, ValueError):
        return task.source.stat().st_size if task.source else 0
    return 0
