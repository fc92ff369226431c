"""Opt-in: the installed wheel inside the real apps. docs/agents.md gives the command."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from app_bench import Bench, Reply, has_only_loopback, open_bench, strings
from support import long_chat

APPS = os.environ.get("CHAT_APPS")
RULE = "Never push to the release branch."
# Only a tool's output has this, and no summary.
LOOKUP, DETAIL = "echo heron gate code $((6000 + 417))", "heron gate code 6417"
FULL = 990_000

pytestmark = pytest.mark.skipif(not APPS, reason="set CHAT_APPS to a folder with the apps' npm packages")


@dataclass(frozen=True)
class App:
    host: str
    # What answers one prompt and exits, and the words that make it carry on in the last session.
    headless: tuple[str, ...]
    again: tuple[str, ...]
    sessions: str
    # In the session's file after each compaction, and in each request for a summary.
    compacted: str
    asks_for_summary: str
    settings: str
    own_settings: dict


CLAUDE = App(
    "claude-code",
    ("claude", "--allowedTools", "Bash", "-p"),
    ("--continue",),
    ".claude/projects/*/*.jsonl",
    '"subtype":"compact_boundary"',
    "Respond with TEXT ONLY",
    ".claude/settings.json",
    {"env": {"EDITOR": "vi"}, "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}},
)
CODEX = App(
    "codex",
    ("codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"),
    ("resume", "--last"),
    ".codex/sessions/*/*/*/*.jsonl",
    '"type":"compacted"',
    "CONTEXT CHECKPOINT COMPACTION",
    ".codex/hooks.json",
    {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}},
)
PI = App(
    "pi",
    ("pi", "-p"),
    ("--continue",),
    ".pi/agent/sessions/*/*.jsonl",
    '"type":"compaction"',
    "<conversation>",
    ".pi/agent/settings.json",
    {"defaultProvider": "mock", "defaultModel": "m", "compaction": {"keepRecentTokens": 20}},
)


@dataclass
class Session:
    app: App
    bench: Bench
    # The model's next replies. After them, and for each summary, it says only "Mock reply."
    replies: list

    @property
    def file(self):
        (file,) = self.bench.home.glob(self.app.sessions)
        return file

    @property
    def compactions(self):
        return self.file.read_text(encoding="utf-8").count(self.app.compacted)

    @property
    def turns(self):
        """The text of each request that carries the chat on."""
        return ["\n".join(strings(json.loads(one))) for one in self.bench.requests if is_turn(self.app, one)]

    def compact(self, *arguments):
        """The wheel's command, which is not on the apps' PATH."""
        command = [self.bench.apps / "venv" / "bin" / "compact", *arguments]
        subprocess.run(command, env=self.bench.environment, check=True)

    def say(self, prompt, *replies):
        self.replies[:] = replies
        is_open = any(self.bench.home.glob(self.app.sessions))
        self.bench.run(*self.app.headless, *self.app.again * is_open, prompt)

    def terminal(self):
        stem = self.file.stem
        opening = {"claude-code": ("--resume", stem), "codex": ("resume", stem[-36:]), "pi": ("--continue",)}
        return self.bench.terminal(self.bench.programs / self.app.headless[0], *opening[self.app.host])

    def trust_hooks(self):
        with self.terminal() as terminal:
            terminal.wait_until(lambda: terminal.shows("Review hooks"))
            terminal.enter("2")
            terminal.wait_until(lambda: "trusted_hash" in (self.bench.home / ".codex/config.toml").read_text())

    def compact_by_hand(self, then=None):
        before = self.compactions
        with self.terminal() as terminal:
            terminal.wait_until(lambda: terminal.shows("Mock reply") or terminal.shows("Compacted"))
            terminal.enter("/compact")
            terminal.wait_until(lambda: self.compactions > before)
            if then:
                terminal.enter(then)
                terminal.wait_until(lambda: any(then in turn for turn in self.turns))
            # Time for the app to save the turn.
            terminal.watch(2)

    def compact_in_mid_turn(self, prompt):
        """Gives the first request after it."""
        self.say(prompt, Reply(command="echo one"), Reply(command=f"echo two {'.' * 100}; exit 3", tokens=FULL))
        return self.turns[-1]


def is_turn(app, request):
    return bool(json.loads(request).get("tools")) and app.asks_for_summary not in request


@pytest.fixture
def session(app):
    assert has_only_loopback(), "run this in a network namespace of its own"
    replies = []

    def respond(request):
        return replies.pop(0) if replies and is_turn(app, request) else Reply()

    with open_bench(Path(APPS), Path.home(), respond) as bench:
        config = bench.home / ".codex" / "config.toml"
        config.write_text(f"model_auto_compact_token_limit = 100000\n{config.read_text()}")
        (settings := bench.home / app.settings).parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps(app.own_settings, indent=2) + "\n")
        yield Session(app, bench, replies)


def start(session, *options):
    session.compact("--install", session.app.host, *options)
    session.say(RULE, Reply(command=LOOKUP))
    if session.app is CODEX:
        session.trust_hooks()
    session.say(*talk(0))


def talk(seed):
    question, answer = long_chat(1, seed)
    return question["content"], Reply(f"{answer['content']} Mock reply.")


def holds_rule_once(turn):
    """In our block: Codex keeps the user's recent messages by itself."""
    return turn.count(f"- {RULE} (#1)") == 1


SETUPS = [(CLAUDE, ()), (CLAUDE, ("--replace",)), (CODEX, ()), (PI, ()), (PI, ("--replace",))]
each_setup = pytest.mark.parametrize(("app", "options"), SETUPS, ids=[app.host + "".join(how) for app, how in SETUPS])


@each_setup
def test_a_rule_outlasts_five_compactions_and_each_resume(session, app, options):
    requests, settings = session.bench.requests, session.bench.home / app.settings
    before = settings.read_bytes()
    start(session, *options)
    requests.clear()
    rounds = [
        lambda: session.compact_by_hand(then="Now the mailer."),
        lambda: session.compact_in_mid_turn("Now the ledger."),
        # The user quits before the next prompt.
        session.compact_by_hand,
        lambda: session.compact_in_mid_turn("Now the parser."),
        lambda: session.compact_by_hand(then="Now the gateway."),
    ]
    for number, compact in enumerate(rounds, 1):
        compact()
        assert session.compactions == number
        # Each of these starts the app again.
        session.say(*talk(number))
    assert len(session.turns) >= 13
    assert all(map(holds_rule_once, session.turns))
    assert any(app.asks_for_summary in request for request in requests) == (not options)

    assert DETAIL not in session.turns[-1]
    search = re.search(r"/\S+ -P -m compactor .*--search", session.turns[-1])[0]
    session.say("Look it up.", Reply(command=f"{search} heron"))
    assert DETAIL in session.turns[-1]

    assert not list(session.bench.home.rglob("chat-compactor.log"))
    session.compact("--uninstall", app.host)
    assert not list(session.bench.home.rglob("chat-compactor*"))
    if app is PI:
        # The app keeps notes of its own there.
        assert json.loads(settings.read_bytes()).items() >= json.loads(before).items()
    else:
        assert settings.read_bytes() == before


@each_setup
def test_a_task_in_progress_is_handed_over(session, options):
    start(session, *options)
    task = session.compact_in_mid_turn("Now mend the ledger.").partition("# Task in progress")[2]
    assert "Now mend the ledger." in task
    assert re.search(r"exit 3` \(#\d+ failed", task)


@each_setup
def test_the_app_compacts_by_itself_when_the_hook_cannot_run(session, app, options):
    start(session, *options)
    for file in [session.bench.home / app.settings, *session.bench.home.glob(".*/**/*compact*.js")]:
        file.write_text(file.read_text().replace("/venv/bin/python", "/venv/bin/gone"))
    assert not holds_rule_once(session.compact_in_mid_turn("Now the ledger."))
    assert session.compactions == 1
    assert any(app.asks_for_summary in request for request in session.bench.requests)
