"""Ways to drive the real command, and made-up chats to give it."""

import json
import random
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import typer.main
import typer.testing

from compactor.cli.options import app
from compactor.formats import load, read_chat
from compactor.tokens import count_tokens

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_chats"
CORPUS = ROOT.parent / "shared" / "corpus"
COMMAND = [sys.executable, "-m", "compactor"]

# The runner would build the command from its options again for each run.
typer.testing._get_command = cache(typer.main.get_command)

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of real chats is not beside this checkout")


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def path(self):
        assert self.code == 0, self.err
        return Path(self.out.strip())

    @property
    def reports(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def report(self):
        (report,) = self.reports
        return report


def run(*arguments, stdin=None):
    """The command in this process, which saves loading the tokenizer for each test."""
    result = typer.testing.CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    return Run(result.exit_code, result.stdout, result.stderr)


def run_process(*arguments, stdin=b"", **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=120, **options)
    return Run(done.returncode, done.stdout.decode(), done.stderr.decode())


def capped(**limits):
    """Options that start a process under resource limits, such as CPU=10, where the system has them."""
    if sys.platform != "linux":
        limits.pop("AS", None)

    def apply():
        import resource

        for name, limit in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))

    return {} if sys.platform == "win32" else {"preexec_fn": apply}


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def save(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def compacted(messages, *options):
    """The new chat's messages, through standard input and output."""
    result = run("-", *options, stdin=json.dumps(messages))
    assert result.code == 0, result.err
    return json.loads(result.out)


def summary_of(messages, *options):
    return compacted(messages, *options)[0]["content"]


def size(messages):
    return sum(count_tokens(message["content"]) for message in messages if message["role"] != "system")


def read_back(path):
    """A file's format name and its first chat, filtered."""
    document = load(path.read_bytes())
    return document.format.name, read_chat(document.format, document.records[0])


_PARTS = "ledger importer scheduler gateway parser exporter renderer indexer mailer uploader tracker resolver".split()  # noqa: SIM905
_THINGS = "invoices parcels tickets coupons vendors payouts refunds manifests shipments receipts badges quotas".split()  # noqa: SIM905
_PLACES = "Lisbon Osaka Quito Tromsø Nairobi Perth Gdansk Austin Leeds Hanoi Porto Tartu".split()  # noqa: SIM905
_VERBS = "sorts batches signs archives retries compresses validates merges mirrors throttles".split()  # noqa: SIM905
_QUESTIONS = (
    "How does the {part} treat {thing} from {place}?",
    "Yesterday the {place} team saw slow {thing} in the {part}. What could explain that?",
    "Could you walk me through the {thing} code in the {part}?",
)
_ANSWERS = (
    "The {part} {verb} the {thing} from {place} before the {other} sees them.",
    "Each night the {other} {verb} a sample of {thing} for the {place} office.",
    "In `{part}/{thing}.py`, one helper {verb} whatever the {other} left behind.",
    "A dashboard in {place} shows how the {part} {verb} late {thing}.",
)


def long_chat(exchanges=40, seed=0):
    """A made-up chat of about 75 tokens an exchange, with no rules in it."""
    rng = random.Random(seed)

    def fill(template):
        part, other = rng.sample(_PARTS, 2)
        return template.format(
            part=part, other=other, thing=rng.choice(_THINGS), place=rng.choice(_PLACES), verb=rng.choice(_VERBS)
        )

    messages = []
    for _ in range(exchanges):
        messages.append(user(fill(rng.choice(_QUESTIONS))))
        messages.append(assistant(" ".join(map(fill, rng.sample(_ANSWERS, len(_ANSWERS))))))
    return messages
