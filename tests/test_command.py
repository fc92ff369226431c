"""One file, a directory and a pipe, end to end."""

import json
import os
import re
import subprocess
import sys

import pytest
from support import COMMAND, SAMPLES, assistant, long_chat, read_back, run, run_process, save, user

BANDED = ["billing.json", "qt_plugin.json", "search_migration.jsonl", "viagem.json"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="POSIX permissions and links")


@pytest.mark.parametrize("name", BANDED)
def test_a_sample_lands_in_the_band_in_its_own_format(samples, name):
    source = samples / name
    report = run(source, "--json").report
    assert re.fullmatch(rf"{source.stem}_[0-9a-f]{{5}}{source.suffix}", os.path.basename(report["output"]))  # noqa: PTH119
    assert 0.3 <= report["ratio"] <= 0.4
    format, chat = read_back(samples / report["output"])
    assert format == report["format"] == read_back(source)[0]
    assert "# Chat Summary" in chat.messages[0].text
    assert not chat.removed
    assert source.read_bytes() == (SAMPLES / name).read_bytes()


def test_a_single_run_tells_the_sizes_and_the_next_step(samples):
    result = run(samples / "search_migration.jsonl")
    for word in ("Original", "Filtered", "Result", "tool results", "thinking", f"claude --resume {result.path}"):
        assert word in result.err
    assert result.err.count("-m MODEL") == 1
    assert run(samples / "billing.json", "-q").err == ""


@pytest.mark.parametrize("options", [[], ["--strip-only"]])
def test_a_second_run_leaves_its_result_alone_even_after_more_chat(samples, options):
    result = run(samples / "billing.json", *options).path
    chat = json.loads(result.read_bytes())
    chat["messages"].append(user("One more thing."))
    before = save(result, chat).read_bytes()
    report = run(samples / "billing.json", "--json", *options).report
    assert (report["status"], report["output"]) == ("up-to-date", str(result))
    assert result.read_bytes() == before


def test_force_other_settings_and_a_taken_name_each_give_another_file(samples):
    source = samples / "billing.json"
    first = run(source).path
    assert len({first, run(source, "--force").path, run(source, "--ratio", "25%").path}) == 3
    first.write_text("someone else's")
    assert run(source).path != first
    assert first.read_text() == "someone else's"


def test_an_output_file_is_replaced_only_with_force(samples, tmp_path):
    source, output = samples / "billing.json", tmp_path / "out.json"
    assert run(source, "-o", output).path == output
    assert run(source, "-o", output, "--json").report["status"] == "up-to-date"
    refused = run(source, "-o", output, "--ratio", "0.2")
    assert refused.code == 1 and "--force" in refused.err
    before = output.read_bytes()
    run(source, "-o", output, "--ratio", "0.2", "--force")
    assert len(output.read_bytes()) < len(before)


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_source_is_never_replaced_through_a_link(samples, link):
    source = samples / "billing.json"
    link(source, samples / "link.json")
    assert run(source, "-o", samples / "link.json", "--force").code == 1
    assert source.read_bytes() == (SAMPLES / "billing.json").read_bytes()


@posix_only
def test_a_result_is_no_more_readable_than_its_source(samples, tmp_path):
    source = samples / "billing.json"
    source.chmod(0o600)
    assert run(source).path.stat().st_mode & 0o777 == 0o600
    piped = run_process("-o", tmp_path / "piped.json", stdin=source.read_bytes())
    assert piped.path.stat().st_mode & 0o777 == 0o600


def test_a_chat_too_short_to_shrink_is_skipped_and_still_gives_a_path(tmp_path):
    source = save(tmp_path / "hi.json", [user("hi"), assistant("hello")])
    result = run(source)
    assert result.path == source and "too short" in result.err
    assert list(tmp_path.iterdir()) == [source]
    assert run(source, "-o", tmp_path / "copy.json").path.read_bytes() == source.read_bytes()
    assert run("-", stdin=source.read_bytes()).out == source.read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b'{"messages": [', "not valid JSON"),
        (b'{"name": "left-pad"}', "not a chat"),
        (b'[{"role": "user", "content": "caf\xe9"}]', "UTF-8"),
        (b'[{"role": "user", "content": null}]', "no text"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, content, cause):
    source = tmp_path / "bad.json"
    if content is not None:
        source.write_bytes(content)
    result = run(source)
    assert (result.code, result.out) == (1, "")
    (line,) = result.err.splitlines()
    assert "bad.json" in line and cause in line
    assert set(tmp_path.iterdir()) <= {source}


def test_a_folder_that_cannot_be_written_gets_one_line(samples):
    result = run(samples / "billing.json", "-o", samples / "support.json" / "below" / "out.json")
    (line,) = result.err.splitlines()
    assert result.code == 1 and "cannot write" in line


@pytest.mark.parametrize(
    "options", [["--ratio", "4"], ["--ratio", "half"], ["--to", "pdf"], ["--keep-last", "-1"], ["-o", "-", "--json"]]
)
def test_wrong_usage_exits_with_2(samples, options):
    result = run(samples / "billing.json", *options)
    assert (result.code, result.out, len(result.err.splitlines())) == (2, "", 1)


def test_a_batch_mirrors_folders_and_goes_on_after_a_failure(samples, tmp_path):
    (samples / "old").mkdir()
    save(samples / "old" / "chat_20240.json", long_chat())
    save(samples / "package.json", {"name": "left-pad"})
    (samples / "broken.json").write_text("{")
    result = run_process(samples, "-r", "-j", "2", "-o", tmp_path / "out", "--json")
    statuses = {os.path.relpath(report["source"], samples): report["status"] for report in result.reports}
    assert result.code == 1 and statuses.pop("broken.json") == "failed"
    assert list(statuses) == sorted(statuses) and set(statuses.values()) == {"written"} and len(statuses) == 6
    assert len(list((tmp_path / "out" / "old").glob("chat_20240_*.json"))) == 1


def test_a_second_batch_writes_nothing_until_a_result_is_chatted_on_in(samples):
    first = run(samples, "-j", "1").out
    files = set(samples.iterdir())
    assert run(samples, "-j", "1").out == first and set(samples.iterdir()) == files
    (result,) = samples.glob("billing_*")
    chat = json.loads(result.read_bytes())
    save(result, {**chat, "messages": chat["messages"] + long_chat()})
    assert [r["source"] for r in run(samples, "-j", "1", "--json").reports if r["status"] == "written"] == [str(result)]


def test_a_pipe_carries_only_the_new_chat():
    result = run_process(stdin=(SAMPLES / "billing.json").read_bytes())
    assert "# Chat Summary" in json.loads(result.out)["messages"][0]["content"]
    assert "Result" in result.err


def test_a_closed_pipe_ends_quietly(samples):
    command = [*COMMAND, samples / "billing.json", "-q", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_default_needs_no_network_and_no_litellm(samples):
    script = (
        "import socket, sys\n"
        "socket.socket.connect = socket.getaddrinfo = None\n"
        "from compactor.cli import main\n"
        "try: main()\n"
        "finally: assert not {'litellm', 'pydantic'} & set(sys.modules)"
    )
    env = {**os.environ, "OPENAI_API_KEY": "not-consent"}
    done = subprocess.run([sys.executable, "-c", script, samples / "billing.json"], capture_output=True, env=env)
    assert done.returncode == 0, done.stderr


@posix_only
def test_escape_codes_and_markup_in_a_name_are_shown_as_text(tmp_path):
    result = run(tmp_path / "[bold]list[str]\x1b[2J.json")
    assert "[bold]list[str]\\x1b[2J.json" in result.err


def test_help_has_examples_and_version_has_a_number():
    assert "compact chat.json" in run("--help").out
    assert re.fullmatch(r"compact \d+\.\d+\.\d+\n", run("--version").out)
