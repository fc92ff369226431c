"""What each row runs, and the targets that it is held to."""

import math
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from floor import chat_files, count_path, read_messages
from inputs import CHAT_TOKENS, DIRECTORY_TOKENS, Inputs
from measure import HERE, OUT, Bench, Job

from compactor.files.workers import core_count

# Two runs of the same work differ by about this much, so "no slower" allows it.
NOISE = 1.05
LLMLINGUA_TOKENS = 5_000
MINIMAL_APP = "import typer\ndef main(name: str): pass\ntyper.run(main)"
API_ON_LIST = (
    "import compactor, json, pathlib, sys\n"
    "compactor.compact(json.loads(pathlib.Path(sys.argv[1]).read_bytes())['messages'])"
)
MEMORY_ON_LIST = (
    "import compactor, json, pathlib, sys\n"
    "memory = compactor.RollingMemory()\n"
    "for message in json.loads(pathlib.Path(sys.argv[1]).read_bytes())['messages']: memory.add(message)"
)
API_ON_FILE = "import compactor, sys\ncompactor.compact_file(*sys.argv[1:])"


@dataclass(frozen=True)
class Finding:
    """A figure and its bound. With no bound it is only for comparison; NaN is a figure that could not be taken."""

    work: str
    figure: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None


def _compact(label: str, *arguments: str | Path) -> Job:
    return Job(label, ("-m", "compactor", *arguments))


def _floor(path: str | Path) -> Job:
    return Job("floor", (HERE / "floor.py", path))


def _peer(name: str, path: Path) -> list[Job]:
    """No job if the peer is not installed."""
    return [Job(name, (HERE / "peers.py", name, path, "-o", OUT))] if find_spec(name) else []


def _chat_of(path: Path) -> str:
    return f"A chat of {count_path(path):,} tokens"


def help_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    jobs = Job("minimal typer app", ("-c", MINIMAL_APP, "--help")), _compact("compact", "--help")
    minimal, own = bench.compare("`--help`", *jobs, rounds=bench.rounds * 3)
    yield Finding("`--help`", own.seconds / minimal.seconds, "× a minimal typer app", at_most=1.5)


def chat_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    chat = inputs.chat(inputs.scaled(CHAT_TOKENS))
    work = _chat_of(chat)
    jobs = _floor(chat), _compact("file", chat, "-o", OUT), replace(_compact("pipe"), piped=chat)
    api = Job("Python", ("-c", API_ON_LIST, chat))
    floor, file, pipe, python, *sumy = bench.compare(work, *jobs, api, *_peer("sumy", chat), rounds=bench.rounds * 2)
    yield Finding(work, file.seconds / floor.seconds, "× the floor", at_most=1.7)
    yield Finding("The same through a pipe", pipe.seconds / floor.seconds, "× the floor", at_most=1.7)
    yield Finding("The same from Python", python.seconds / floor.seconds, "× the floor", at_most=1.7)
    yield Finding("The same beside sumy", sumy[0].seconds / file.seconds if sumy else math.nan, "× sumy's speed")


def session_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    session = inputs.session
    work = f"An agent session of {session.stat().st_size / 1e6:.1f} MB"
    floor, own = bench.compare(work, _floor(session), _compact("file", session, "-o", OUT), rounds=bench.rounds * 2)
    yield Finding(work, own.seconds / floor.seconds, "× the floor", at_most=1.4)


def directory_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    folder = inputs.directory
    work = f"A directory of {count_path(folder):,} tokens"
    jobs = (_compact(f"`-j {cores}`", folder, "-o", OUT, "-j", cores) for cores in "12")
    floor, one, two, *sumy = bench.compare(work, _floor(folder), *jobs, *_peer("sumy", folder))
    yield Finding(f"{work}, `-j 1`", one.seconds / floor.seconds, "× the floor", at_most=5)
    lead = sumy[0].seconds / one.seconds if sumy else math.nan
    yield Finding("The same beside sumy", lead, "× sumy's speed", at_least=5)
    yield Finding("The same on two cores", one.seconds / two.seconds, "× the speed of `-j 1`", at_least=1.6)


def small_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    folder = inputs.small_chats()
    files = chat_files(folder)
    work = f"{len(files):,} small chats"
    job = _compact("first run", folder, "-o", OUT)
    again = replace(job, label="rerun", keeps_last_output=True)
    floor, alone, first, rerun = bench.compare(work, _floor(folder), _compact("one alone", files[0], "-n"), job, again)
    yield Finding(work, first.seconds / floor.seconds, "× the floor")
    # A run on one small chat is nearly all start-up. Were that paid for each chat, this would be near 100.
    share = 100 * first.cpu_seconds / len(files) / alone.cpu_seconds
    yield Finding("The same, CPU time for each chat", share, "% of a start-up", at_most=5)
    yield Finding("The same run again", rerun.seconds / first.seconds, "× the first run", at_most=0.2)


def growth_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    chats = [inputs.blend(inputs.scaled(DIRECTORY_TOKENS // part)) for part in (100, 10, 1)]
    sizes = [f"{count_path(chat):,} tokens" for chat in chats]
    jobs = (_compact(size, chat, "-o", OUT) for size, chat in zip(sizes, chats, strict=True))
    costs = bench.compare("One chat", *jobs)
    for (small, before), (large, after) in pairwise(zip(sizes, costs, strict=True)):
        yield Finding(f"A chat of {large}, against {small}", after.seconds / before.seconds, "× the time", at_most=12)
        yield Finding("The same, memory", after.megabytes / before.megabytes, "× the memory", at_most=12)


def features_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    chat = inputs.chat(inputs.scaled(CHAT_TOKENS))
    plain = _compact("compacting", chat, "-o", OUT)
    bench.run(plain)
    # Beside its original, and safe from the clearing of the output folder.
    result = shutil.move(next((bench.folder / OUT).iterdir()), bench.folder)
    words = Counter(word for message in read_messages(chat) for word in message["content"].split() if word.isalpha())
    query = " ".join(word for word, _ in words.most_common(400)[::100])
    jobs = [
        _compact("`--lost`", result, "--lost"),
        _compact("`--search`", result, "--search", query),
        _compact("`--fit`", chat, "--fit", str(inputs.scaled(CHAT_TOKENS // 10)), "-o", OUT),
        *(_compact(f"`--to {to}`", chat, "--to", to, "-o", OUT) for to in ("markdown", "claude-code")),
        Job("Python's `compact()`", ("-c", API_ON_LIST, chat)),
        Job("Python's `compact_file()`", ("-c", API_ON_FILE, chat, OUT)),
    ]
    base, *costs = bench.compare(_chat_of(chat), plain, *jobs, rounds=bench.rounds * 2)
    for job, cost in zip(jobs, costs, strict=True):
        yield Finding(job.label, cost.seconds / base.seconds, "× compacting", at_most=NOISE)


def memory_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    for tokens in (CHAT_TOKENS // 10, CHAT_TOKENS):
        chat = inputs.chat(inputs.scaled(tokens))
        work = f"{_chat_of(chat)} through `RollingMemory`"
        floor, own = bench.compare(work, _floor(chat), Job("Python", ("-c", MEMORY_ON_LIST, chat)))
        yield Finding(work, own.seconds / floor.seconds, "× the floor")


def llmlingua_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    chat = inputs.chat(LLMLINGUA_TOKENS)
    work, lead = _chat_of(chat), math.nan
    if peer := _peer("llmlingua", chat):
        # Its first run may download the model.
        own, other = bench.compare(work, _compact("compact", chat, "-o", OUT), *peer, rounds=2)
        lead = other.seconds / own.seconds
    yield Finding(f"{work} beside LLMLingua-2", lead, "× its speed")


def big_row(bench: Bench, inputs: Inputs) -> Iterator[Finding]:
    for kind, path in inputs.big_files():
        work = f"A {path.stat().st_size / 1e6:.0f} MB {kind}"
        (cost,) = bench.compare(work, _compact("file", path, "-o", OUT), rounds=1)
        yield Finding(work, cost.megabytes, " MB a process", at_most=400)
        busy = 100 * cost.cpu_seconds / cost.seconds / core_count()
        yield Finding("The same, cores kept busy", busy, f"% of {core_count()} cores", at_least=80)


ROWS = {
    "help": help_row,
    "chat": chat_row,
    "session": session_row,
    "directory": directory_row,
    "small": small_row,
    "growth": growth_row,
    "features": features_row,
    "memory": memory_row,
    "llmlingua": llmlingua_row,
    "big": big_row,
}
