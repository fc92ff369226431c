"""`--resume`, with programs on PATH that only note how they were started."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from app_files import claude_code, gemini_cli, opencode, response_items, rollout, write_file
from support import long_chat, run, run_process, save

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake apps are scripts")

FAKE_APP = """#!{python} -S
import json, os, sys
with open({log!r}, "a") as log:
    print(json.dumps([os.getcwd(), os.environ["PWD"], os.path.basename(sys.argv[0]), *sys.argv[1:]]), file=log)
print("the app's output")
sys.exit(int(os.environ.get("APP_EXIT", 0)))
"""


class Apps:
    def __init__(self, folder):
        self.programs, self.log = folder / "bin", folder / "log"
        # Its name would run a command in a shell.
        self.project = folder / "my shop $(exit 1)"
        for place in (self.programs, self.project):
            place.mkdir()
        self.log.touch()
        for name in ("claude", "codex", "gemini", "opencode"):
            (self.programs / name).write_text(FAKE_APP.format(python=sys.executable, log=str(self.log)))
            (self.programs / name).chmod(0o755)

    def started(self, folder=None):
        """The commands since the last look, which must all have run in this folder."""
        calls = list(map(json.loads, self.log.read_text().splitlines()))
        self.log.write_text("")
        assert all(call[:2] == [str(folder or self.project)] * 2 for call in calls)
        return [call[2:] for call in calls]

    def session(self, app, folder=Path("chats")):
        cwd = str(self.project)
        name, record = {
            "claude": ("a.jsonl", [line | {"cwd": cwd} for line in claude_code()]),
            "codex": ("rollout-a.jsonl", rollout(*response_items(), cwd=cwd)),
            "gemini": ("session-a.jsonl", [gemini_cli()[0] | {"cwd": cwd}, *gemini_cli()[1:]]),
            "opencode": ("a.json", opencode() | {"info": opencode()["info"] | {"directory": cwd}}),
        }[app]
        return write_file(folder.absolute(), name, record)


@pytest.fixture
def apps(tmp_path, monkeypatch):
    apps = Apps(tmp_path.resolve())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(apps.programs))
    return apps


def run_here(*arguments):
    """The command in this process. The app runs as a child, since it cannot take this one's place."""

    def execve(_, command, environment):
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
        print(done.stdout, end="")
        sys.exit(done.returncode)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "execve", execve)
        patch.setattr(signal, "signal", lambda *_: None)
        patch.setattr("compactor.cli.launch.USERS_ENVIRONMENT", dict(os.environ))
        patch.chdir(".")
        return run(*arguments)


def resumed(*arguments, through=run_here):
    result = through(*arguments, "--resume", "--json")
    report, *rest = result.out.splitlines()
    assert (result.code, rest) == (0, ["the app's output"]), result.err
    return json.loads(report)


def first_line(path):
    return json.loads(Path(path).read_text(encoding="utf-8").splitlines()[0])


@pytest.mark.parametrize("app", ["claude", "codex", "gemini", "opencode"])
def test_it_runs_the_next_step_in_the_sessions_folder_also_when_up_to_date(apps, app):
    source = apps.session(app, Path.home() / ".claude/projects/shop" if app == "claude" else Path("chats"))
    before = source.read_bytes()
    for status in ("written", "up-to-date"):
        report = resumed(source, through=run_process)
        commands = apps.started()
        assert report["status"] == status
        assert {command[0] for command in commands} == {app}
        assert report["next"].endswith(" && ".join(map(shlex.join, [["cd", str(apps.project)], *commands])))
    assert source.read_bytes() == before


def test_a_codex_result_is_copied_into_its_sessions_once(apps):
    source = apps.session("claude")
    result = Path(resumed(source, "--to", "codex")["output"])
    assert apps.started() == [["codex", "resume", first_line(result)["payload"]["id"]]]
    (copy,) = Path.home().glob(".codex/sessions/*/*/*/rollout-*")
    assert copy.read_bytes() == result.read_bytes()
    copy.write_bytes(carried_on := copy.read_bytes() + b"{}\n")
    resumed(source, "--to", "codex")
    assert [path.read_bytes() for path in Path.home().rglob("rollout-*")] == [carried_on]


def test_a_claude_code_result_is_named_for_the_picker_only_in_the_apps_folder(apps):
    result = Path(resumed(apps.session("claude", Path.home() / ".claude/projects/shop"))["output"])
    assert result.name == f"{first_line(result)['sessionId']}.jsonl"
    assert apps.started() == [["claude", "--resume", str(result)]]
    elsewhere = run(apps.session("claude")).path
    assert elsewhere.name.startswith("a_")
    assert first_line(elsewhere)["sessionId"] != result.stem


def test_claude_code_gets_the_file_in_which_it_carried_a_result_on(apps):
    result = run(source := apps.session("claude")).path
    later = write_file(result.parent, f"{first_line(result)['sessionId']}.jsonl", [{}])
    resumed(source)
    assert apps.started() == [["claude", "--resume", str(later)]]


@pytest.mark.parametrize("name", ["small.jsonl", "small.txt"])
def test_claude_code_gets_a_listed_copy_of_a_result_from_elsewhere(apps, name):
    source = apps.session("claude")
    step = resumed(source, "-o", name)["next"]
    assert step.startswith("copy it to ") == name.endswith(".txt")
    (copy,) = Path.home().glob(".claude/projects/*my-shop*/*.jsonl")
    assert copy.read_bytes() == Path(name).read_bytes()
    resumed(source, "-o", name)
    assert apps.started() == [["claude", "--resume", str(copy)]] * 2


def test_gemini_gets_the_id_of_a_listed_result_and_the_path_of_any_other(apps):
    home = Path.home() / ".gemini"
    source = apps.session("gemini", home / "tmp/shop/chats")
    save(home / "projects.json", {"projects": {str(apps.project): "shop"}})
    listed, other = (resumed(source, *options)["output"] for options in ((), ("-o", Path("a.jsonl").absolute())))
    by_id = ["gemini", "--resume", first_line(listed)["sessionId"]]
    assert apps.started() == [by_id, ["gemini", "--session-file", other]]


def test_the_latest_session_is_resumed_from_a_subfolder(apps, monkeypatch):
    apps.session("codex", Path.home() / ".codex/sessions")
    (apps.project / "src").mkdir()
    monkeypatch.chdir(apps.project / "src")
    result = resumed("--latest")["output"]
    assert apps.started() == [["codex", "resume", first_line(result)["payload"]["id"]]]


def test_a_skipped_session_is_resumed_as_it_is_but_not_in_another_app(apps):
    source = apps.session("claude", Path.home() / ".claude/projects/shop")
    source = source.rename(source.with_stem("old-s"))
    assert resumed(source, "--if-over", "50k")["status"] == "skipped"
    assert apps.started() == [["claude", "--resume", str(source)]]
    result = run_here(source, "--if-over", "50k", "--to", "codex", "--resume")
    assert (result.code, apps.started()) == (1, [])
    assert "no codex session" in result.err


def test_an_id_that_looks_like_an_option_never_reaches_the_app(apps):
    lines = rollout(*response_items())
    lines[0]["payload"]["id"] = "--oss"
    result = run_here(write_file(Path("chats"), "a.jsonl", lines), "--if-over", "50k", "--resume")
    assert (result.code, apps.started()) == (1, [])
    assert "no session id" in result.err


def test_the_current_folder_stands_in_for_one_that_is_gone(apps):
    apps.project.rmdir()
    result = run_here(apps.session("claude"), "--resume")
    assert f"{apps.project} is not there" in result.err
    assert len(apps.started(Path.cwd())) == 1


def test_the_exit_code_is_the_apps_and_a_failed_import_starts_nothing(apps, monkeypatch):
    monkeypatch.setenv("APP_EXIT", "7")
    assert run_process(apps.session("claude"), "--resume").code == 7
    result = run_process(apps.session("opencode"), "--resume")
    assert (result.code, result.err.splitlines()[-1]) == (1, "compact: opencode import failed with exit code 7")
    assert [command[1] for command in apps.started()] == ["--resume", "import"]


def test_a_failed_compaction_starts_nothing(apps):
    assert run_here(apps.session("claude"), "--max-tokens", 1, "--resume").code != 0
    assert apps.started() == []


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("chats/a.jsonl chats/plain.json", 2, "one chat file"),
        ("chats", 2, "one chat file"),
        ("chats/a.jsonl -o -", 2, "leave out -o -"),
        ("chats/a.jsonl --dry-run", 2, "--dry-run"),
        ("- -o chats/new.jsonl", 2, "not standard input"),
        ("chats/plain.json", 2, "the openai format; use --to claude-code or --to codex"),
        ("chats/a.jsonl --to markdown", 2, "the markdown format"),
        ("chats/a.jsonl --lost", 2, "--resume is for compacting"),
        ("chats/a.jsonl --to codex", 1, "cannot find codex on PATH"),
        ("chats/gone.jsonl", 1, "gone.jsonl: no such file"),
    ],
)
def test_what_cannot_be_resumed_is_one_line_before_any_work(apps, arguments, code, cause):
    save(apps.session("claude").with_name("plain.json"), long_chat())
    (apps.programs / "codex").unlink()
    result = run_here(*arguments.split(), "--resume")
    assert (result.code, result.out, result.err.count("\n")) == (code, "", 1)
    assert cause in result.err
    assert (sorted(os.listdir("chats")), apps.started()) == (["a.jsonl", "plain.json"], [])  # noqa: PTH208
