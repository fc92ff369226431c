"""Files of many chats, zip files and `--from`."""

import json
import zipfile

import pytest
from app_files import DONE, FILES, chatgpt, write_file
from support import assistant, long_chat, read_back, run, save, size, user

from compactor.formats import archive


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, value in members.items():
            file.writestr(name, json.dumps(value))
    return path


def test_a_zip_gives_a_json_file_that_a_second_run_recognises(tmp_path):
    parts = {f"export/conversations-00{n}.json": chats for n, chats in enumerate([chatgpt(), [], chatgpt()])}
    zipped(tmp_path / "export.zip", {**parts, "user.json": {}})
    zipped(tmp_path / "photos.zip", {"a.json": {}})
    result = run(tmp_path).path
    assert result.suffix == ".json"
    assert len(json.loads(result.read_bytes())) == 2
    assert [report["status"] for report in run(tmp_path, "--json").reports] == ["up-to-date"]


def test_a_result_saved_again_as_utf16_is_still_a_result(tmp_path):
    result = run(write_file(tmp_path / "old", "chatgpt.json"), "-o", f"{tmp_path}/").path
    result.write_text(result.read_text(encoding="utf-8"), encoding="utf-16")
    assert run(tmp_path, "--json").reports == []


def test_a_bad_zip_gets_its_cause(tmp_path, monkeypatch):
    assert "no conversations.json" in run(zipped(tmp_path / "a.zip", {"a.json": []})).err
    export = zipped(tmp_path / "b.zip", {"conversations.json": chatgpt()})
    assert "damaged" in run("-", stdin=export.read_bytes()[:-40]).err
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100)
    assert "more than the limit" in run(export).err


def test_blank_chats_are_carried_over_and_unreadable_ones_named(tmp_path):
    blank = {"uuid": "b", "chat_messages": [{"sender": "human", "text": ""}]}
    unreadable = {"uuid": "u", "chat_messages": [{"sender": "human", "content": [{"type": "hologram"}]}]}
    (good,) = FILES["claude.json"][1]
    assert run(save(tmp_path / "a.json", [blank, good])).code == 0
    result = run(save(tmp_path / "b.json", [blank, unreadable, good]), "-o", tmp_path / "out.json")
    assert result.code == 1
    assert "chat 2: it holds no text" in result.err
    assert json.loads((tmp_path / "out.json").read_bytes())[:2] == [blank, unreadable]
    assert run(save(tmp_path / "c.json", unreadable)).code == 1


def test_without_its_current_node_the_newest_leaf_is_taken(tmp_path):
    (chat,) = chatgpt()
    chat["current_node"] = "gone"
    chat["mapping"]["old-9"]["message"]["create_time"] += 1
    assert read_back(save(tmp_path / "a.json", chat))[1].messages[-1].text == DONE


def test_a_training_example_keeps_its_last_exchange_whole(tmp_path):
    essay = " ".join(message["content"] for message in long_chat(12))
    examples = [long_chat(), [*long_chat(), user("And so?"), assistant(essay)], [user("Explain."), assistant(essay)]]
    source = write_file(tmp_path, "train.jsonl", [{"messages": messages} for messages in examples])
    report = run(source, "--json").report
    results = [json.loads(line)["messages"] for line in (tmp_path / report["output"]).read_text().splitlines()]
    assert [messages[-2:] for messages in results] == [messages[-2:] for messages in examples]
    assert all(0.3 <= size(new[:-2]) / size(old[:-2]) <= 0.4 for old, new in zip(examples[:2], results, strict=False))
    assert results[2] == examples[2] and "1 of 3 chats was carried over" in report["notes"][0]


@pytest.mark.parametrize("options", [(), ("--strip-only",), ("--keep-last", 0), ("--keep-last", 3)])
def test_sharegpt_alternates_from_human_to_gpt(tmp_path, options):
    (chat,) = json.loads(run(write_file(tmp_path, "sharegpt.json"), *options).path.read_bytes())
    speakers = [turn["from"] for turn in chat["conversations"]]
    assert speakers == ["human", "gpt"] * max(1, len(speakers) // 2)


def test_from_overrides_detection(tmp_path):
    source = save(tmp_path / "a.json", [user("<task>\nTidy up.\n</task>"), *long_chat()[1:]])
    assert run(source, "--json").report["format"] == "openai"
    assert run(source, "--json", "--from", "cline").report["format"] == "cline"
    assert run(write_file(tmp_path, "cline.json"), "--json", "--from", "anthropic").report["format"] == "anthropic"
    assert "not a chat in the codex format" in run(source, "--from", "codex").err


def test_lm_studio_keeps_its_double_ending(tmp_path):
    assert run(write_file(tmp_path, "1.conversation.json")).path.match("1_?????.conversation.json")
