"""Opt-in: pi, Copilot CLI, Qwen Code and opencode 2 resume our results. docs/formats.md gives the command."""

import json
import os
import shutil
from pathlib import Path

import pytest
from app_bench import Bench, has_only_loopback, open_bench
from support import COMMAND, CORPUS, long_chat, needs_corpus, read_back, run

APPS = os.environ.get("CHAT_APPS")
OPENING = " ".join(message["content"] for message in long_chat(15))
LAST_REQUEST, PROMPT = "Now the mailer.", "What is left to do?"
# Not the default of any app, so a request names it only if the result does.
MODEL = "other"
# With this, a result opens with its identity block.
PINNED = ("--pin", "Answer in Welsh.")

pytestmark = pytest.mark.skipif(not APPS, reason="set CHAT_APPS to a folder with the apps' npm packages")


class MoreBench(Bench):
    @property
    def environment(self):
        environment = super().environment
        # Both releases of opencode have the same command.
        programs = self.apps / "opencode-2" / "node_modules" / ".bin"
        return {key: value for key, value in environment.items() if not key.startswith(("ANTHROPIC", "G"))} | {
            "PATH": os.pathsep.join([str(programs), environment["PATH"]]),
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_MODEL": "m",
        }

    def configure(self):
        url = f"{self.url}/v1"
        files = {
            ".pi/agent/settings.json": {"defaultProvider": "mock", "defaultModel": "m"},
            ".copilot/config.json": {"trustedFolders": [str(self.project)]},
            ".qwen/settings.json": {
                "security": {"auth": {"selectedType": "openai", "apiKey": "dummy", "baseUrl": url}},
                "model": {"name": "m"},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False},
            },
        }
        for name, settings in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(json.dumps(settings), encoding="utf-8")

    def opencode(self, *arguments):
        return self.run(self.apps / "opencode-2" / "node_modules" / ".bin" / "opencode", *arguments)


@pytest.fixture
def bench(monkeypatch):
    assert has_only_loopback(), "run this in a network namespace of its own"
    with open_bench(Path(APPS), Path.home()) as shared:
        bench = MoreBench(**vars(shared))
        bench.configure()
        monkeypatch.chdir(bench.project)
        yield bench
        if (bench.home / ".local" / "share" / "opencode").exists():
            bench.opencode("service", "stop")


def start_pi(bench):
    bench.run("pi", "--model", f"mock/{MODEL}", "-p", OPENING)
    bench.run("pi", "--continue", "-p", LAST_REQUEST)
    return "--latest"


def start_copilot(bench):
    bench.run("copilot", "--model", MODEL, "-p", OPENING)
    bench.run("copilot", "--model", MODEL, "--continue", "-p", LAST_REQUEST)
    return "--latest"


def start_qwen(bench):
    bench.run("qwen", "--model", MODEL, "-p", OPENING)
    bench.run("qwen", "--model", MODEL, "--continue", "-p", LAST_REQUEST)
    return "--latest"


def start_opencode(bench):
    started = bench.opencode("run", "-m", f"mock/{MODEL}", "--title", "Slow vendors", "--format", "json", OPENING)
    session = json.loads(started.splitlines()[0])["sessionID"]
    bench.opencode("run", "--session", session, LAST_REQUEST)
    Path("session.json").write_text(bench.opencode("session", "export", session), encoding="utf-8")
    return "session.json"


def carry_on(bench, *arguments):
    """Type a prompt after `--resume`. The model must get every message, and the original must not change."""
    report = run(*arguments, "--json").report
    before = Path(report["source"]).read_bytes()
    texts = [message.text for message in read_back(Path(report["output"]))[1].messages]
    bench.requests.clear()

    def answered():
        sent = (json.loads(request) for request in bench.requests if PROMPT in request)
        return [
            request for request in sent if all(json.dumps(text.strip())[1:-1] in json.dumps(request) for text in texts)
        ]

    with bench.terminal(*COMMAND, *arguments, "--resume") as terminal:
        terminal.wait_until(lambda: terminal.shows(texts[-1][-12:]))
        terminal.watch(2)
        terminal.enter(PROMPT)
        terminal.wait_until(answered)
    assert Path(report["source"]).read_bytes() == before
    return answered()[0]


@pytest.mark.parametrize("start", [start_pi, start_copilot, start_qwen, start_opencode])
def test_resume_starts_the_app_on_a_result_with_its_model(bench, start):
    request = carry_on(bench, start(bench), *PINNED)
    assert "# Chat Summary" in json.dumps(request)
    assert request["model"] == MODEL


@pytest.mark.parametrize(("start", "app"), [(start_pi, "pi"), (start_qwen, "qwen"), (start_copilot, "copilot")])
def test_the_picker_lists_a_result_under_its_title(bench, start, app):
    source = Path(run(start(bench), "--dry-run", "--json").report["source"])
    carry_on(bench, source, *PINNED)
    shutil.rmtree(source.parent) if app == "copilot" else source.unlink()
    # With one session, Copilot CLI shows no picker.
    bench.run(app, "-p", "Hello.")
    with bench.terminal(bench.programs / app, "--resume") as terminal:
        terminal.wait_until(lambda: terminal.shows(OPENING[:25]))
        assert not terminal.shows("IDENTITY")


def test_opencode_lists_a_result_beside_its_original(bench):
    carry_on(bench, start_opencode(bench), *PINNED)
    assert bench.opencode("session", "list").count("Slow vendors") == 2


@needs_corpus
@pytest.mark.parametrize("pattern", ["pi/2026*", "copilot-cli/*.40.*", "qwen-code/session*", "opencode-2/*"])
def test_a_session_from_another_machine_resumes(bench, pattern):
    source = next(CORPUS.with_name("more-corpus").glob(pattern))
    text = source.read_text(encoding="utf-8")
    if pattern.startswith("pi"):
        # The app would ask where to go on.
        text = text.replace(read_back(source)[1].project, str(bench.project), 1)
    Path(source.name).write_text(text, encoding="utf-8")
    carry_on(bench, source.name, "--strip-only")
