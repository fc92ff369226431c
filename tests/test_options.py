"""`--if-over`, `--dry-run`, completion and Ctrl-C."""

import os
import signal
import subprocess

import pytest
from support import COMMAND, long_chat, run, run_process, save


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["2000"], "written"),
        (["50,000"], "skipped"),
        (["50k"], "skipped"),
        (["70%", "--window", "4000"], "written"),
        (["0.7", "--window", "8000"], "skipped"),
        (["1%"], "written"),
        (["70%"], "skipped"),
    ],
)
def test_if_over_takes_tokens_or_a_share_of_the_window(tmp_path, options, status):
    source = save(tmp_path / "chat.json", long_chat(45))
    assert run(source, "--json", "--if-over", *options).report["status"] == status


def test_the_window_can_come_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPACT_WINDOW", "10000")
    source = save(tmp_path / "chat.json", long_chat())
    result = run(source, "--if-over", "70%")
    assert result.path == source and "7,000" in result.err


@pytest.mark.parametrize("size", ["lots", "-5", "170%", "1.5", "nan", ""])
def test_a_senseless_size_is_wrong_usage(samples, size):
    result = run(samples / "billing.json", "--if-over", size)
    assert (result.code, len(result.err.splitlines())) == (2, 1)


@pytest.mark.parametrize("name", ["billing.json", ""])
def test_a_dry_run_writes_nothing_and_foretells_the_real_one(samples, tmp_path, name):
    options = (samples / name, "-o", f"{tmp_path}/out/", "-j", "1", "--json")
    before = set(tmp_path.rglob("*"))
    planned = run(*options, "--dry-run").reports
    assert set(tmp_path.rglob("*")) == before and {report["status"] for report in planned} == {"planned"}
    assert [(r["output"], r["tokens"]) for r in planned] == [(r["output"], r["tokens"]) for r in run(*options).reports]


@pytest.mark.parametrize(("typed", "offered"), [("--sea", "--search"), ("--to qo", "qodeassist"), ("bil", "")])
def test_the_shell_is_offered_options_and_formats_and_left_to_find_files(typed, offered):
    asking = {"_COMPACT_COMPLETE": "complete_bash", "COMP_WORDS": f"compact {typed}"}
    result = run_process(env={**os.environ, **asking, "COMP_CWORD": str(len(typed.split()))})
    assert (result.code, result.out.strip()) == (0, offered)


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
def test_ctrl_c_stops_a_batch_between_files(tmp_path):
    chat = long_chat(60)
    for number in range(640):
        save(tmp_path / f"{number}.json", chat)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, tmp_path, "-j", "2"], start_new_session=True, **pipes) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130 and errors.startswith("Interrupted") and len(errors.splitlines()) == 1
    # The first path is printed after one chunk of 20 files; the workers hold five or more such chunks.
    assert 0 < len(list(tmp_path.glob("*_*.json"))) < 100 and not list(tmp_path.glob(".*"))
