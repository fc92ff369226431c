"""Opt-in: the real apps resume our results. docs/formats.md gives the command."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from app_bench import CLAUDE_MODEL, REPLY, has_only_loopback, open_bench, strings
from support import COMMAND, CORPUS, long_chat, needs_corpus, read_back, run, save

APPS = os.environ.get("CHAT_APPS")
LAST_REQUEST, PROMPT = "Now the mailer.", "Say what is left to do."
# How the first request starts.
TITLE = long_chat(1)[0]["content"][:30]
# With this, a result opens with its identity block.
PINNED = ("--pin", "Answer in Welsh.")
# What each app needs to answer one prompt and exit.
CLAUDE = ("claude", "-p")
CODEX = ("codex", "exec", "--skip-git-repo-check")
GEMINI_MODEL = "gemini-2.5-flash"
GEMINI = ("gemini", "-m", GEMINI_MODEL)
OPENCODE = ("opencode", "run", "-m", "mock/m")

pytestmark = pytest.mark.skipif(not APPS, reason="set CHAT_APPS to a folder with the apps' npm packages")


@pytest.fixture
def bench(monkeypatch):
    assert has_only_loopback(), "run this in a network namespace of its own"
    with open_bench(Path(APPS), Path.home()) as bench:
        monkeypatch.chdir(bench.project)
        yield bench


def resume(bench, step):
    """Do what the report gives as the next step, and send one prompt."""
    command = shlex.split(step.rpartition("then: ")[2].rpartition(" && ")[2])
    match command:
        case ["claude", *arguments]:
            return bench.run(*CLAUDE, *arguments, PROMPT)
        case ["codex", *arguments]:
            return bench.run(*CODEX, *arguments, PROMPT)
        case ["gemini", *arguments]:
            return bench.run(*(["gemini"] if "--model" in arguments else GEMINI), *arguments, "-p", PROMPT)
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
    start_claude(bench)
    check_resumes(bench, "--latest")


def test_codex_resumes_its_latest_session(bench):
    start_codex(bench)
    check_resumes(bench, "--latest")
    # The app adds its own context again.
    assert "<environment_context>" in bench.requests[-1]


def test_gemini_resumes_its_latest_session(bench):
    start_gemini(bench)
    check_resumes(bench, "--latest")


def test_opencode_imports_beside_the_original(bench):
    session = json.loads(bench.run(*OPENCODE, "--format", "json", opening_prompt()).splitlines()[0])["sessionID"]
    bench.run(*OPENCODE, "--session", session, LAST_REQUEST)
    exported = bench.run("opencode", "export", session)
    Path("session.json").write_text(exported, encoding="utf-8")
    check_resumes(bench, "session.json")
    assert bench.run("opencode", "export", session) == exported


@needs_corpus
@pytest.mark.parametrize("options", [(), ("--strip-only",)])
@pytest.mark.parametrize("pattern", ["claude-code/20b*", "codex/*05-14*", "gemini-cli/*.json", "opencode/ses_288*"])
def test_a_real_session_resumes(bench, pattern, options):
    check_resumes(bench, shutil.copy(next(CORPUS.glob(pattern)), bench.project), *options)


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


def carry_on(bench, *arguments, folder=None):
    """Run `--resume` on a terminal and type a prompt into the app. Gives the request that held the result."""
    bench.requests.clear()

    def answered():
        return [request for request in bench.requests if PROMPT in request and "# Chat Summary" in request]

    with bench.terminal(*COMMAND, *arguments, "--resume", folder=folder) as terminal:
        terminal.wait_until(lambda: terminal.shows(LAST_REQUEST))
        terminal.enter(PROMPT)
        terminal.wait_until(answered)
        # Time for the app to save the turn.
        terminal.watch(1.5)
    return max(answered(), key=len)


def check_picker(bench, *command):
    with bench.terminal(*command) as terminal:
        terminal.wait_until(lambda: terminal.shows(TITLE))
        assert not terminal.shows("IDENTITY") and not terminal.shows("Chat Summary")


def start_claude(bench, *options):
    bench.run(*CLAUDE, *options, opening_prompt())
    (source,) = bench.home.glob(".claude/projects/*/*.jsonl")
    bench.run(*CLAUDE, "--resume", source, LAST_REQUEST)
    return source


def start_codex(bench):
    bench.run(*CODEX, "-m", "other", opening_prompt())
    bench.run(*CODEX, "-m", "other", "resume", "--last", LAST_REQUEST)


def start_gemini(bench):
    bench.run(*GEMINI, "-p", opening_prompt())
    bench.run(*GEMINI, "--resume", "latest", "-p", LAST_REQUEST)


def test_resume_starts_claude_code_with_its_model_in_its_worktree(bench):
    git = ["git", "-c", "user.name=Sam", "-c", "user.email=sam@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    source = start_claude(bench, "--worktree", "faster")
    before = source.read_bytes()
    request = carry_on(bench, source)
    assert json.loads(request)["model"] == CLAUDE_MODEL
    assert f"working directory: {bench.project}/.claude/worktrees/faster" in request
    assert source.read_bytes() == before


def test_claude_code_lists_an_up_to_date_result_and_resumes_it_from_a_subfolder(bench):
    start_claude(bench)
    result = run("--latest", *PINNED).path
    check_picker(bench, "claude", "--resume")
    (subfolder := bench.project / "src").mkdir()
    carry_on(bench, "--latest", *PINNED, folder=subfolder)
    assert PROMPT in result.read_text(encoding="utf-8")


@pytest.mark.parametrize("options", [(), ("-o", "elsewhere/")])
def test_claude_code_starts_in_the_last_folder_and_again_finds_the_later_turns(bench, options):
    source = start_claude(bench)
    (subfolder := bench.project / "src").mkdir()
    earlier, _, later = source.read_text(encoding="utf-8").partition(LAST_REQUEST)
    later = later.replace(f'"cwd":"{bench.project}"', f'"cwd":"{subfolder}"')
    source.write_text(earlier + LAST_REQUEST + later, encoding="utf-8")
    assert f"working directory: {subfolder}" in carry_on(bench, source, *options)
    assert carry_on(bench, source, *options).count(PROMPT) == 2


def test_claude_code_keeps_the_model_of_a_large_result_with_no_reply(bench):
    source = start_claude(bench)
    lines = source.read_text(encoding="utf-8").splitlines(keepends=True)
    last_reply = max(number for number, line in enumerate(lines) if json.loads(line)["type"] == "assistant")
    source.write_text("".join(lines[:last_reply]), encoding="utf-8")
    options = (source, "--keep-last", 0, "--pin", LAST_REQUEST)
    result = run(*options).path
    assert {message.role for message in read_back(result)[1].messages} == {"user"}
    # The picker reads only both ends of a large file.
    with result.open("a", encoding="utf-8") as file:
        print(json.dumps({"type": "progress", "data": "x" * 200_000}), file=file)
    check_picker(bench, "claude", "--resume")
    assert json.loads(carry_on(bench, *options))["model"] == CLAUDE_MODEL


def test_codex_lists_a_result_and_resumes_it_with_its_model(bench):
    start_codex(bench)
    run("--latest", *PINNED)
    check_picker(bench, "codex", "resume")
    request = carry_on(bench, "--latest", *PINNED)
    assert json.loads(request)["model"] == "other"
    assert "<environment_context>" in request


@pytest.mark.parametrize(("start", "target"), [(start_claude, "codex"), (start_codex, "claude-code")])
def test_resume_carries_a_session_to_another_app(bench, start, target):
    start(bench)
    request = json.loads(carry_on(bench, "--latest", "--to", target))
    assert request["path"].startswith({"codex": "/v1/responses", "claude-code": "/v1/messages"}[target])
    assert request["model"] not in ("other", CLAUDE_MODEL)


@pytest.mark.parametrize("options", [(), ("-o", "elsewhere/")])
def test_resume_starts_gemini_with_its_model(bench, options):
    start_gemini(bench)
    assert GEMINI_MODEL in json.loads(carry_on(bench, "--latest", *PINNED, *options))["path"]
    assert "IDENTITY" not in (listed := bench.run(*GEMINI, "--list-sessions"))
    assert TITLE in listed


def test_resume_imports_into_opencode_and_again_finds_the_later_turns(bench):
    opencode = ("opencode", "run", "-m", "mock/other")
    started = bench.run(*opencode, "--title", "Slow vendors", "--format", "json", opening_prompt())
    session = json.loads(started.splitlines()[0])["sessionID"]
    bench.run(*opencode, "--session", session, LAST_REQUEST)
    source = bench.home / "session.json"
    source.write_text(bench.run("opencode", "export", session), encoding="utf-8")
    assert json.loads(carry_on(bench, source, folder=bench.home))["model"] == "other"
    assert carry_on(bench, source).count(PROMPT) == 2
    assert bench.run("opencode", "session", "list").count("Slow vendors") == 2
