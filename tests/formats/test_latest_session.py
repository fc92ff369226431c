import json
import os
import re
from pathlib import Path

import pytest
from app_files import claude_code, claude_line, response_items, rollout, write_file
from support import run


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "my_app").mkdir()
    monkeypatch.chdir(tmp_path / "my_app")
    return Path.cwd()


def saved(folder, name, value, age):
    path = write_file(Path.home() / folder, name, value)
    os.utime(path, (1e9 - age, 1e9 - age))
    return path


def claude_session(project, name, age, lines=None):
    folder = ".claude/projects/" + re.sub(r"[^a-zA-Z0-9]", "-", str(project))
    return saved(folder, name, [{**line, "cwd": str(project)} for line in lines or claude_code()], age)


def latest():
    return Path(run("--latest", "--json").report["source"])


def test_the_newest_session_of_any_app_is_taken_and_never_its_result(project):
    first = claude_session(project, "a.jsonl", age=30)
    assert [latest(), latest()] == [first, first]
    codex = saved(".codex/sessions/2026/03/04", "rollout-a.jsonl", rollout(*response_items(), cwd=str(project)), 20)
    assert [latest(), latest()] == [codex, codex]
    gemini = saved(".gemini/tmp/app/chats", "session-1.jsonl", None, 10)
    (Path.home() / ".gemini/projects.json").write_text(json.dumps({"projects": {str(project): "app"}}))
    assert [latest(), latest()] == [gemini, gemini]


def test_other_folders_and_empty_sessions_are_passed_over(project):
    wanted = claude_session(project, "a.jsonl", age=30)
    claude_session(project.with_name("my-app"), "b.jsonl", age=20)
    claude_session(project, "c.jsonl", 10, [claude_line("1", None, "user", "<command-name>/exit</command-name>")])
    saved(".codex/sessions", "rollout-a.jsonl", rollout(*response_items()), 5)
    assert latest() == wanted


def test_no_session_names_the_folder(project):
    result = run("--latest")
    assert (result.code, result.out) == (1, "")
    assert str(project) in result.err
    assert run("--latest", "chat.json").code == 2


def test_a_subfolder_takes_the_nearest_session_above_it_within_the_repository(project, monkeypatch):
    (deep := project / "src" / "mail").mkdir(parents=True)
    monkeypatch.chdir(deep)
    root = claude_session(project, "a.jsonl", age=10)
    assert latest() == root
    nearer = claude_session(deep.parent, "b.jsonl", age=30)
    assert latest() == nearer
    (deep / ".git").mkdir()
    assert run("--latest").code == 1


def test_a_session_of_the_home_folder_belongs_to_no_project_in_it(monkeypatch):
    claude_session(Path.home().resolve(), "a.jsonl", age=10)
    (Path.home() / "notes").mkdir()
    monkeypatch.chdir(Path.home() / "notes")
    assert run("--latest").code == 1
