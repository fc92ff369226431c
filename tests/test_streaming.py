"""Files of many chats are read and written a chat at a time. All chats here are made up."""

import json
import tracemalloc
import zipfile

import pytest
from support import assistant, long_chat, run, run_process, save, user

from compactor.errors import CompactError
from compactor.files import rewrite
from compactor.formats import document, load, source

CHATS = [{"title": f"Café 😀 {seed}", "messages": long_chat(10, seed)} for seed in range(6)]


def as_list(path, chats):
    save(path, chats)


def as_lines(path, chats):
    path.write_text("".join(json.dumps(chat, ensure_ascii=False) + "\r\n" for chat in chats), encoding="utf-16")


def as_wrapped(path, chats):
    save(path, {"before": 1.5, "conversations": chats, "after": {"a": [None]}})


def as_zip(path, chats):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("conversations-000.json", json.dumps(chats[:2]))
        file.writestr("conversations-001.json", json.dumps(chats[2:], indent=1))


each_layout = pytest.mark.parametrize("write", [as_list, as_lines, as_wrapped, as_zip])


@each_layout
def test_the_size_of_the_pieces_and_the_number_of_cores_change_nothing(tmp_path, monkeypatch, write):
    write(path := tmp_path / "chats.json", CHATS)
    whole = run(path, "-o", "-", "-j", 1).out
    monkeypatch.setattr(source, "BLOCK", 7)
    monkeypatch.setattr(rewrite, "PARALLEL_BYTES", 0)
    monkeypatch.setattr(rewrite, "CHUNK_CHARACTERS", 5000)
    assert run(path, "-o", "-", "-j", 2).out == whole
    assert [chat["title"] for chat in load(whole.encode()).records] == [chat["title"] for chat in CHATS]
    assert whole.count("# Chat Summary") == len(CHATS)


@each_layout
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, write):
    chat = {"padding": "x" * 50_000, "messages": [user("Hi."), assistant("<think>Hm.</think>Hello.")]}
    write(path := tmp_path / "chats.json", [chat] * 200)
    monkeypatch.setattr(source, "BLOCK", 1 << 16)
    monkeypatch.setattr(source, "HELD_IN_MEMORY", 1 << 16)
    monkeypatch.setattr(document, "PROBE_CHARACTERS", 1 << 16)
    run("-", stdin=json.dumps(chat))
    tracemalloc.start()
    try:
        statuses = [run(path, "--strip-only", "--json", "-j", 1).report["status"] for _ in range(2)]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert statuses == ["written", "up-to-date"] and peak < path.stat().st_size / 3


def test_keys_around_the_chats_stay_in_their_order(tmp_path):
    as_wrapped(path := tmp_path / "chats.json", CHATS * 10)
    result = json.loads(run(path).path.read_bytes())
    assert list(result) == ["before", "conversations", "after"]
    assert (result["before"], len(result["conversations"]), result["after"]) == (1.5, 60, {"a": [None]})


def test_a_fault_far_into_an_export_is_placed_and_leaves_nothing(tmp_path, monkeypatch):
    text = json.dumps([{"messages": long_chat(1)}] * 60, indent=1)
    (path := tmp_path / "chats.json").write_text(text := text[:-30] + '"?' + text[-30:])
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(text)
    monkeypatch.setattr(source, "BLOCK", 100)
    for result in (run(path), run(path, "-o", "-")):
        assert (result.code, result.out) == (1, "")
        assert f"(line {expected.value.lineno}, column {expected.value.colno})" in result.err
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_can_come_through_a_pipe(tmp_path):
    as_zip(path := tmp_path / "export.zip", CHATS)
    assert len(json.loads(run_process(stdin=path.read_bytes()).out)) == len(CHATS)


def test_a_file_is_read_as_it_was_when_opened(tmp_path):
    lines = [json.dumps(message) + "\n" for message in long_chat()]
    (path := tmp_path / "log.jsonl").write_text("".join(lines[:10]) + lines[10][:20])
    with source.open_source(path) as opened:
        with path.open("a") as file:
            file.write(lines[10][20:] + lines[11])
        log = load(opened)
        assert len(log.records[0]) == 10 and "half written" in log.warnings[0]
    with source.open_source(path) as opened, pytest.raises(CompactError, match="shrank"):
        path.write_text("")
        load(opened)
