"""`--install` and `--uninstall` change only what is ours."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from sessions import event_for
from support import assistant, run, user

SETUPS = [("claude-code",), ("claude-code", "--replace"), ("codex",), ("pi",), ("pi", "--replace")]
THEIRS = {"matcher": "compact", "hooks": [{"type": "command", "command": "cat notes.md"}]}
SETTINGS = {"model": "opus", "env": {"NAME": "Zoë"}, "hooks": {"SessionStart": [THEIRS], "Stop": []}}

each_settings_file = pytest.mark.parametrize(
    ("host", "name"), [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")


def files():
    return {path: path.read_bytes() for path in Path.home().rglob("*") if path.is_file()}


def write(name, text):
    (path := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def commands(path):
    return [
        hook["command"] for group in json.loads(path.read_bytes())["hooks"]["SessionStart"] for hook in group["hooks"]
    ]


@pytest.mark.parametrize("setup", SETUPS)
def test_installing_names_each_file_does_nothing_twice_and_is_undone(setup):
    first, written = run("--install", *setup), files()
    assert first.code == 0 and written and all(f"Wrote {path}\n" in first.out for path in written)
    assert ("trust" in first.out) == (setup[0] == "codex")
    assert run("--install", *setup).out.startswith("Nothing changed") and files() == written
    run("--hook", setup[0], stdin="a fault, for the log")
    assert run("--uninstall", setup[0]).out.count("Removed") == len(written) + 1
    assert not files() and not list(Path.home().rglob("chat-compactor*"))
    assert run("--uninstall", setup[0]).out.startswith("Nothing changed")


@each_settings_file
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n",
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False),
        json.dumps(SETTINGS, indent=4),
        json.dumps(SETTINGS),
        json.dumps(SETTINGS, separators=(",", ":")),
        "\ufeff" + json.dumps({"model": "opus"}, indent=4).replace("\n", "\r\n") + "\r\n",
        '{\n  "permissions": {"allow": ["Read", "Edit"]},\n\n  "limit": 1.50e3\n}\n',
    ],
)
def test_other_settings_stay_and_come_back_byte_for_byte(host, name, text):
    path = write(name, text)
    assert f"Changed {path}" in run("--install", host).out
    now, before = json.loads(path.read_bytes()), json.loads(text.encode())
    assert commands(path)[-1].endswith(f"--hook {host}")
    assert now["hooks"]["SessionStart"][:-1] == before.get("hooks", {}).get("SessionStart", [])
    assert now | {"hooks": None} == before | {"hooks": None}
    run("--uninstall", host)
    assert path.read_bytes() == text.encode()


@each_settings_file
@pytest.mark.parametrize("text", ['{"model": "opus",}', "// mine\n{}", "[]", '{"hooks": {"SessionStart": "x"}}'])
def test_a_file_that_cannot_be_parsed_is_refused_and_left(host, name, text):
    path = write(name, text)
    for option in ("--install", "--uninstall"):
        done = run(option, host)
        assert (done.code, done.out, done.err.count("\n")) == (1, "", 1) and "nothing was changed" in done.err
    assert files() == {path: text.encode()}


@each_settings_file
def test_installing_from_another_python_mends_the_hook_in_its_place(host, name):
    old = {"hooks": [{"type": "command", "command": f"/gone/python -P -m compactor --hook {host}", "timeout": 90}]}
    path = write(name, json.dumps({"hooks": {"SessionStart": [old, THEIRS]}}))
    run("--install", host)
    ours, theirs = commands(path)
    assert "/gone" not in ours and theirs == "cat notes.md" and '"timeout": 90' in path.read_text()


@pytest.mark.parametrize("host", ["claude-code", "pi"])
def test_one_way_of_installing_takes_the_place_of_the_other(host):
    run("--install", host)
    adding = files()
    run("--install", host, "--replace")
    assert not adding.items() & files().items()
    run("--install", host)
    assert files() == adding


@posix_only
def test_a_linked_settings_file_stays_a_link_with_its_mode():
    real = write("dotfiles/claude.json", '{"model": "opus"}')
    real.chmod(0o640)
    (link := Path.home() / ".claude" / "settings.json").parent.mkdir()
    link.symlink_to(real)
    run("--install", "claude-code")
    assert link.is_symlink() and commands(real) and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("host", "variable"), [("claude-code", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME"), ("pi", "PI_CODING_AGENT_DIR")]
)
def test_the_apps_own_variable_moves_its_folder(host, variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path))
    assert f"Wrote {tmp_path}" in run("--install", host).out and not files()


@posix_only
def test_the_installed_command_runs_off_the_path_in_a_project_with_modules_of_its_own(tmp_path):
    run("--install", "claude-code")
    (command,) = commands(Path.home() / ".claude" / "settings.json")
    (tmp_path / "typer.py").write_text("raise SystemExit(2)")
    event = json.dumps(event_for("claude-code", [user("Never force-push."), assistant("Noted.")]))
    done = subprocess.run(command, shell=True, input=event, capture_output=True, text=True, cwd=tmp_path, env={})
    assert done.returncode == 0 and "Never force-push." in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("--install", "emacs"),
        ("--install", "codex", "--replace"),
        ("--install", "pi", "--uninstall", "pi"),
        ("--install", "pi", "--dry-run"),
        ("--install", "pi", "chat.json"),
        ("--uninstall", "pi", "--replace"),
        ("--replace",),
    ],
)
def test_options_that_make_no_sense_change_nothing(arguments):
    done = run(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1) and not files()
