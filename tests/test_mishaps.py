"""Kills, full disks, dead workers and rival runs: no partial file, no changed original, and a rerun ends the job."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, capped, long_chat, run, run_process, save

from compactor.files import atomic, stored

posix_only = pytest.mark.skipif(os.name != "posix", reason="POSIX signals and limits")

# The command, with a mishap wherever a result is about to get its name, or a chat is read. Workers run this too.
RIGGED = """
import multiprocessing, os, sys, time
from compactor.cli import main
from compactor.files import rewrite, single, stored

publish, read_chat = single.publish, stored.read_chat

def publish_or_hang(new, path):
    if path.name.startswith("hang"):
        print(os.getpid(), file=sys.stderr, flush=True)
        time.sleep(100)
    return publish(new, path)

def read_or_die(format, record, **options):
    if record.get("title") == "deadly" or (record.get("title") == "once" and not os.path.exists("died")):
        open("died", "w").close()
        os._exit(9)
    return read_chat(format, record, **options)

single.publish, stored.read_chat, rewrite.PARALLEL_BYTES = publish_or_hang, read_or_die, 0
if __name__ == "__main__":
    multiprocessing.set_start_method(os.environ.get("START") or None)
    main()
"""


@pytest.fixture
def rigged(tmp_path):
    (tmp_path / "rigged.py").write_text(RIGGED)
    return [sys.executable, tmp_path / "rigged.py"]


def chat(title, seed=0):
    return {"title": title, "messages": long_chat(12, seed)}


def folder_of(tmp_path, *names):
    (folder := tmp_path / "chats").mkdir()
    return folder, {
        (path := save(folder / f"{name}.json", chat(name, seed))): path.read_bytes() for seed, name in enumerate(names)
    }


def assert_finished(folder, originals):
    """Each original is as it was and has one whole result, and there is nothing else."""
    assert {path: path.read_bytes() for path in originals} == originals
    results = [json.loads(path.read_bytes()) for path in set(folder.iterdir()) - set(originals)]
    assert sorted(result["title"] for result in results) == sorted(path.stem for path in originals)


@posix_only
@pytest.mark.parametrize(("name", "code"), [("SIGKILL", -9), ("SIGTERM", 143), ("SIGINT", 130)])
def test_a_killed_batch_leaves_no_worker_and_no_partial_file(tmp_path, rigged, name, code):
    folder, originals = folder_of(tmp_path, "a", "hang", "z")
    with subprocess.Popen([*rigged, folder, "-j", "2", "-q"], stderr=subprocess.PIPE) as process:
        assert int(process.stderr.readline()) != process.pid
        process.send_signal(getattr(signal, name))
        # The pipe closes only when every worker has gone too.
        assert process.communicate(timeout=60)[1] == b"" and process.returncode == code
    assert not list(folder.glob("hang_*"))
    assert run(folder, "-j", 1).code == 0
    assert_finished(folder, originals)


@posix_only
def test_a_temporary_file_is_removed_only_once_its_run_is_dead(tmp_path, rigged):
    folder, originals = folder_of(tmp_path, "a", "hang")
    with subprocess.Popen([*rigged, folder / "hang.json"], stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        run(folder / "a.json")
        process.kill()
    assert len(list(folder.glob(".compact-*"))) == 1
    run(folder, "-j", 1)
    assert_finished(folder, originals)


@pytest.mark.parametrize("start", ["", "spawn"])
def test_a_dead_worker_costs_only_the_input_that_kills_it(tmp_path, rigged, start):
    folder, _ = folder_of(tmp_path, "a", "deadly", "once", "z")
    environment = {**os.environ, "START": start}
    done = subprocess.run([*rigged, folder, "-j", "2", "-q"], capture_output=True, cwd=tmp_path, env=environment)
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 1 and "deadly.json: its worker process died" in line
    assert [Path(path).stem[:-6] for path in done.stdout.decode().splitlines()] == ["a", "once", "z"]


def test_a_chat_that_kills_its_worker_is_carried_over(tmp_path, rigged):
    source = save(tmp_path / "many.json", chats := [chat("once"), chat("deadly"), chat("z")])
    done = subprocess.run([*rigged, source, "-j", "2", "-q", "-o", "-"], capture_output=True, cwd=tmp_path)
    assert done.returncode == 1 and b"chat 2: its worker process died" in done.stderr
    assert [new == old for new, old in zip(json.loads(done.stdout), chats, strict=True)] == [False, True, False]


@pytest.mark.parametrize(("error", "cause"), [(KeyError("private"), "internal error"), (MemoryError(), "memory")])
def test_an_unforeseen_error_gives_one_line_and_the_batch_goes_on(tmp_path, monkeypatch, error, cause):
    folder, _ = folder_of(tmp_path, "bad", "good")
    save(folder / "many.json", [chat("bad"), chat("good")])
    read_chat = stored.read_chat

    def read_or_fail(format, record, **options):
        if record["title"] == "bad":
            raise error
        return read_chat(format, record, **options)

    monkeypatch.setattr(stored, "read_chat", read_or_fail)
    result = run(folder, "-j", 1, "-q", "--json")
    assert [report["status"] for report in result.reports] == ["failed", "written", "written"]
    assert [cause in line and "private" not in line for line in result.err.splitlines()] == [True, True]


@posix_only
def test_a_full_disk_leaves_nothing_behind(tmp_path):
    folder, originals = folder_of(tmp_path, "a", "b")
    result = run_process(folder, "-q", "-j", 2, **capped(FSIZE=500))
    assert result.code == 1 and ["cannot write to" in line for line in result.err.splitlines()] == [True, True]
    assert set(folder.iterdir()) == set(originals)
    with (tmp_path / "out").open("wb") as out:
        command = [*COMMAND, folder / "a.json", "-o", "-"]
        unbuffered = {**os.environ, "PYTHONUNBUFFERED": "1"}
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, env=unbuffered, **capped(FSIZE=500))
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and b"cannot write to standard output" in line
    run(folder, "-j", 1)
    assert_finished(folder, originals)


def test_two_runs_at_once_agree_on_one_result_each(tmp_path):
    folder, originals = folder_of(tmp_path, *(f"chat{number}" for number in range(40)))
    runs = [subprocess.Popen([*COMMAND, folder, "-q", "-j", "1"], stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (process.communicate()[0] for process in runs)
    assert first == second and [process.returncode for process in runs] == [0, 0]
    assert_finished(folder, originals)


@posix_only
def test_the_source_is_not_replaced_through_a_linked_folder_or_standard_input(tmp_path):
    folder, originals = folder_of(tmp_path, "a")
    (tmp_path / "link").symlink_to(folder)
    (folder / "loop").symlink_to(folder)
    assert "is the source itself" in run(folder / "a.json", "-o", tmp_path / "link" / "a.json", "--force").err
    with (folder / "a.json").open("rb") as file:
        done = subprocess.run([*COMMAND, "-o", folder / "a.json", "--force"], stdin=file, capture_output=True)
    assert b"is the source itself" in done.stderr
    assert len(run(folder, "-r", "--json").reports) == 1
    assert {path: path.read_bytes() for path in originals} == originals


def test_a_file_system_with_no_hard_links_or_locks_works(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(atomic, "_lock", lambda *_, **__: False)
    folder, originals = folder_of(tmp_path, "a", "b")
    (stale := folder / f".compact-{'0' * 16}.tmp").touch()
    assert run(folder, "-j", 1).code == 0 and stale.exists()
    os.utime(stale, (0, 0))
    assert run(folder, "-j", 1).code == 0
    assert_finished(folder, originals)


def test_a_console_that_knows_only_ascii_loses_nothing(tmp_path):
    source = save(tmp_path / "日本語.json", chat("日本語"))
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert run_process(source, env=environment).path.exists()
    assert json.loads(run_process(source, "-o", "-", env=environment).out)["title"] == "日本語"
    assert run_process("--help", env=environment).code == 0
