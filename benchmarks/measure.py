"""Time whole processes in turn, so that a busy moment falls on all of them alike."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Where jobs write, under the folder that they run in.
OUT = "out/"


@dataclass(frozen=True)
class Job:
    label: str
    # Python's own arguments.
    arguments: tuple[str | Path, ...]
    piped: Path | None = None
    keeps_last_output: bool = False


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass
class Bench:
    folder: Path
    rounds: int
    measured: list[tuple[str, Cost]] = field(default_factory=list)

    def compare(self, work: str, *jobs: Job, rounds: int | None = None) -> list[Cost]:
        """For each job, its quickest round's times and its highest peak of memory."""
        print(f"measuring {work}", file=sys.stderr, flush=True)
        runs = [[self.run(job) for job in jobs] for _ in range(rounds or self.rounds)]
        costs = []
        for job, own in zip(jobs, zip(*runs, strict=True), strict=True):
            best = min(own, key=lambda cost: cost.seconds)
            costs.append(Cost(best.seconds, best.cpu_seconds, max(cost.megabytes for cost in own)))
            self.measured.append((f"{work}: {job.label}", costs[-1]))
        return costs

    def run(self, job: Job) -> Cost:
        output = self.folder / OUT
        if not job.keeps_last_output:
            shutil.rmtree(output, ignore_errors=True)
        done = subprocess.run(
            [sys.executable, "-S", HERE / "stopwatch.py", sys.executable, *job.arguments],
            input=job.piped.read_bytes() if job.piped else b"",
            capture_output=True,
            cwd=self.folder,
            # COMPACT_MODEL would send every chat to a model.
            env={name: value for name, value in os.environ.items() if not name.startswith("COMPACT_")},
        )
        # A chat that was skipped would look very fast.
        wrote_nothing = OUT in job.arguments and not any(output.glob("*"))
        if done.returncode or wrote_nothing:
            sys.exit(f"{job.label} failed or wrote nothing:\n{done.stderr.decode(errors='replace')[-2000:]}")
        return Cost(*map(float, done.stdout.split()))
