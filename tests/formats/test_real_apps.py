"""Opt-in: the real apps resume our results. docs/formats.md gives the command."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from app_bench import REPLY, has_only_loopback, open_bench
from support import CORPUS, long_chat, needs_corpus, read_back, run, save

APPS = os.environ.get("CHAT_APPS")
PROMPT = "What is left to do?"
# What each app needs to answer one prompt and exit.
CLAUDE = ("claude", "-p")
CODEX = ("codex", "exec", "--skip-git-repo-check")
GEMINI = ("gemini", "-m", "gemini-2.5-flash")
OPENCODE = ("opencode", "run", "-m", "mock/m")

pytestmark = pytest.mark.skipif(not APPS, reason="set CHAT_APPS to a folder with the apps' npm packages")


@pytest.fixture
def bench(monkeypatch):
    assert has_only_loopback(), "run this in a network namespace of its own"
    with open_bench(Path(APPS), Path.home()) as bench:
        monkeypatch.chdir(bench.project)
        yield bench


def strings(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)]
    return [value] if isinstance(value, str) else []


def resume(bench, step):
    """Do what the report gives as the next step, and send one prompt."""
    command = shlex.split(step.rpartition("then: ")[2].rpartition(" && ")[2])
    match command:
        case ["claude", *arguments]:
            return bench.run(*CLAUDE, *arguments, PROMPT)
        case ["codex", *arguments]:
            return bench.run(*CODEX, *arguments, PROMPT)
        case ["gemini", *arguments]:
            return bench.run(*GEMINI, *arguments, "-p", PROMPT)
        case ["opencode", *arguments]:
            bench.run(*shlex.split(step.partition(" && ")[0]))
            return bench.run(*OPENCODE, *arguments, PROMPT)


def check_resumes(bench, *arguments):
    """Compact and resume. The model must get every message of the result, and the original must not change."""
    report = run(*arguments, "--dry-run", "--json").report
    source = Path(report["source"])
    before = source.read_bytes()
    report = run(*arguments, "--json").report
    result = Path(report["output"])
    texts = [message.text for message in read_back(result)[1].messages]
    assert "# Chat Summary" in texts[0] or "--strip-only" in arguments
    if place := re.match(r"copy it to (.+), then: ", report["next"]):
        Path(place[1]).parent.mkdir(parents=True, exist_ok=True)
        result = Path(shutil.copy(result, place[1]))
    bench.requests.clear()
    assert REPLY in resume(bench, report["next"])
    requests = ["\n".join(strings(json.loads(request))) for request in bench.requests if PROMPT in request]
    assert any(all(text.strip() in request for text in texts) for request in requests)
    assert source.read_bytes() == before
    return result


def opening_prompt():
    return " ".join(message["content"] for message in long_chat(15))


def test_claude_code_resumes_its_latest_session(bench):
    bench.run(*CLAUDE, opening_prompt())
    bench.run(*CLAUDE, "--continue", "Now the mailer.")
    check_resumes(bench, "--latest")


def test_codex_resumes_its_latest_session(bench):
    bench.run(*CODEX, opening_prompt())
    bench.run(*CODEX, "resume", "--last", "Now the mailer.")
    check_resumes(bench, "--latest")
    # The app adds its own context again.
    assert "<environment_context>" in bench.requests[-1]


def test_gemini_resumes_its_latest_session(bench):
    bench.run(*GEMINI, "-p", opening_prompt())
    bench.run(*GEMINI, "--resume", "latest", "-p", "Now the mailer.")
    check_resumes(bench, "--latest")


def test_opencode_imports_beside_the_original(bench):
    session = json.loads(bench.run(*OPENCODE, "--format", "json", opening_prompt()).splitlines()[0])["sessionID"]
    bench.run(*OPENCODE, "--session", session, "Now the mailer.")
    exported = bench.run("opencode", "export", session)
    Path("session.json").write_text(exported, encoding="utf-8")
    check_resumes(bench, "session.json")
    assert bench.run("opencode", "export", session) == exported


@needs_corpus
@pytest.mark.parametrize("options", [(), ("--strip-only",)])
@pytest.mark.parametrize("pattern", ["claude-code/20b*", "codex/*05-14*", "gemini-cli/*.json", "opencode/ses_288*"])
def test_a_real_session_resumes(bench, pattern, options):
    source, folder = next(CORPUS.glob(pattern)), bench.project
    if pattern.startswith("gemini"):
        bench.run(*GEMINI, "-p", "Hello.")
        folder = next(bench.home.glob(".gemini/tmp/*/chats"))
    check_resumes(bench, shutil.copy(source, folder), *options)


def test_codex_lists_a_converted_chat(bench):
    folder = bench.home / ".codex" / "sessions" / "2020" / "01" / "01"
    source = save(bench.project / "chat.json", [{"role": "system", "content": "Answer in Welsh."}, *long_chat()])
    assert run(source, "--to", "codex", "-o", f"{folder}/").code == 0
    bench.run(*CODEX, "resume", "--last", PROMPT)
    assert "# Chat Summary" in bench.requests[-1]
    assert "Answer in Welsh." in bench.requests[-1]


@needs_corpus
def test_claude_code_to_codex_and_back(bench):
    source = shutil.copy(next(CORPUS.glob("claude-code/767*")), bench.project)
    rollout = check_resumes(bench, source, "--to", "codex")
    assert PROMPT in rollout.read_text(encoding="utf-8")
    check_resumes(bench, rollout, "--to", "claude-code")
