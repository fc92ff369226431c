"""Directory runs and reruns: no chat is passed over, and nothing unfinished is called up to date."""

import json
import os

import pytest
from app_files import FILES, write_file
from support import assistant, long_chat, run, save, user

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links")


def line(seed):
    return json.dumps({"messages": long_chat(14, seed)}) + "\n"


SHORT = json.dumps({"messages": [user("hi"), assistant("hello")]}) + "\n"


def statuses(*arguments):
    return [report["status"] for report in run(*arguments, "--json", "-j", 1).reports]


def test_fresh_chats_beside_an_earlier_result_are_compacted_and_it_is_not(tmp_path):
    earlier = run("-", stdin=line(0)).out
    (tmp_path / "mixed.jsonl").write_text(earlier + line(1) + line(2) + line(3) + SHORT, "utf-8")
    first, *fresh, short = run(tmp_path).path.read_text("utf-8").splitlines(keepends=True)
    assert (first, short) == (earlier, SHORT)
    assert ["# Chat Summary" in text for text in fresh] == [True] * 3
    assert statuses(tmp_path) == ["up-to-date"]


@posix_only
def test_links_that_lead_nowhere_are_passed_over(tmp_path):
    save(tmp_path / "chat.json", long_chat(14))
    for name, target in (("a.json", "b.json"), ("b.json", "a.json"), ("self", "self"), ("c.json", "chat.json/x")):
        (tmp_path / name).symlink_to(target)
    assert statuses(tmp_path, "-r") == ["written"]


def test_settings_with_comments_are_passed_over_but_a_broken_chat_is_not(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "tsconfig.json").write_text('{\n  // why\n  "paths": {"@/*": ["./*"],}, /* "x" */\n}\n')
    (tmp_path / "app" / "launch.json").write_text('// see https://example.com\n{"url": "http://localhost"}')
    save(tmp_path / "chat.json", long_chat(14))
    assert statuses(tmp_path, "-r") == ["written"]
    (tmp_path / "app" / "cut.json").write_text(json.dumps(long_chat(14))[:900])
    (tmp_path / "app" / "noted.json").write_text("// a note\n" + json.dumps(long_chat(14)))
    assert statuses(tmp_path, "-r") == ["failed", "failed", "up-to-date"]


def without_last_lines(data):
    return b"".join(data.splitlines(keepends=True)[:-2])


@pytest.mark.parametrize("cut", [lambda data: data[:-40], without_last_lines])
@pytest.mark.parametrize("target", [None, "markdown", "claude-code", "many", "many as markdown"])
def test_a_result_that_is_cut_short_is_made_again(tmp_path, target, cut):
    source = tmp_path / "chat.json"
    is_many = str(target).startswith("many")
    source.write_text(line(0) + line(1) + line(2) if is_many else json.dumps(long_chat(40), indent=2))
    options = [] if target in (None, "many") else ["--to", target.split()[-1]]
    first = run(source, *options).path
    assert statuses(source, *options) == ["up-to-date"]
    first.write_bytes(damaged := cut(first.read_bytes()))
    assert "--force" in run(source, *options, "-o", first).err
    assert statuses(source, *options) + statuses(source, *options) == ["written", "up-to-date"]
    assert first.read_bytes() == damaged


@pytest.mark.parametrize("name", FILES)
def test_every_apps_whole_result_is_up_to_date(tmp_path, name):
    source = write_file(tmp_path, name)
    assert statuses(source) + statuses(source) == ["written", "up-to-date"]


@pytest.mark.parametrize("options", [[], ["--to", "anthropic"], ["--to", "markdown"], ["--strip-only", "--pin", "x"]])
@pytest.mark.parametrize("bad", ['{"messages": [}\n', '{"title": "no chat"}\n'])
def test_a_rerun_names_an_unreadable_chat_again(tmp_path, bad, options):
    (source := tmp_path / "set.jsonl").write_text(line(0) + bad + line(1))
    first, again = run(source, "--json", *options), run(source, "--json", *options)
    assert (again.code, again.report["status"], again.report["output"]) == (1, "failed", first.report["output"])
    assert "chat 2: " in again.err and "all but 1 of its 3 chats" in again.err
    assert len(list(tmp_path.iterdir())) == 2


def test_a_rerun_names_a_chat_that_was_left_for_a_passing_reason(tmp_path):
    (source := tmp_path / "set.jsonl").write_text(json.dumps({"messages": long_chat(40)}) + "\n" + line(1))
    assert statuses(source, "--if-over", 2000) + statuses(source, "--if-over", 2000) == ["written", "up-to-date"]
    assert "chat 2: it was carried over as it is; --force" in run(source).err
