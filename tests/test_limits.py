"""Degenerate chats are handled, and input past a stated limit is refused, under a cap on memory and processor time."""

import json
import random
import zipfile

import pytest
from app_files import chatgpt, claude_code, write_file
from support import ROOT, assistant, capped, long_chat, run, run_process, save, user

from compactor import limits

CAPS = capped(AS=1500 * limits.MB, CPU=60)
DEGENERATE = {
    "no spaces": lambda: [user("".join(random.Random(0).choices("abcdefgh", k=2_000_000)))],
    "spaces": lambda: [user("a" + " " * 1_000_000 + "b")],
    "tiny messages": lambda: [(user, assistant)[number % 2](f"ok {number}") for number in range(50_000)],
    "data URL": lambda: [user("data:image/png;base64," + "QUJD" * 5_000_000)],
    "blocks": lambda: [user([{"type": "text", "text": "Some more words follow here."}] * 20_000)],
}


def test_giant_and_degenerate_chats_are_compacted(tmp_path):
    for name, messages in DEGENERATE.items():
        save(tmp_path / f"{name}.json", [*messages(), *long_chat(10)])
    result = run_process(tmp_path, "--json", "-j", 1, **CAPS)
    assert [report["status"] for report in result.reports] == ["written"] * len(DEGENERATE), result.err
    assert all(report["ratio"] <= 0.4 for report in result.reports)


def test_parents_that_form_a_cycle_are_read_once(tmp_path):
    (tree,), lines = chatgpt(), claude_code()
    for node in tree["mapping"].values():
        node["parent"] = node["parent"] or tree["current_node"]
    last = [line["uuid"] for line in lines if "uuid" in line][-1]
    lines = [{**line, "parentUuid": line.get("parentUuid") or last} for line in lines]
    write_file(tmp_path, "tree.json", tree)
    write_file(tmp_path, "log.jsonl", lines)
    assert [report["status"] for report in run_process(tmp_path, "--json", **CAPS).reports] == ["written"] * 2


def test_nesting_up_to_the_stated_depth_is_kept(tmp_path):
    deep = json.loads("[" * 400 + "]" * 400)
    (source := tmp_path / "deep.json").write_text(json.dumps({"deep": deep, "messages": long_chat()}, indent=1))
    assert json.loads(run(source).path.read_bytes())["deep"] == deep


def test_input_past_a_limit_is_refused_in_one_line(tmp_path):
    (tmp_path / "deep.json").write_text("[" * 200_000)
    (tmp_path / "number.json").write_text("9" * 100_000)
    with (tmp_path / "huge.jsonl").open("wb") as file:
        file.write((json.dumps(user("Hi.")) + "\n").encode() * 100)
        file.truncate(limits.MAX_CHAT_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", "[]")
        archive.filelist[0].file_size = 3 * limits.GB
    save(tmp_path / "wordy.json", [user("word " * (limits.MAX_CHAT_CHARACTERS // 5 + 1))])
    result = run_process(tmp_path, "-q", "-j", 1, **CAPS)
    causes = ["unpacks to more than", "nested too deeply", "limit of 1 GB", "huge number", "40,000,000 characters"]
    assert result.code == 1
    assert all(cause in line for cause, line in zip(causes, result.err.splitlines(), strict=True)), result.err


@pytest.mark.parametrize(
    ("lowered", "cause"),
    [
        (["files.records.MAX_MESSAGES"], "messages in one chat"),
        (["formats.source.MAX_PIPED_BYTES"], "for a pipe"),
        (["formats.document.MAX_CHAT_BYTES", "formats.document.MAX_RECORD_BYTES"], "a chat in it is over"),
    ],
)
def test_the_other_limits_hold_when_lowered(monkeypatch, lowered, cause):
    monkeypatch.setattr("compactor.formats.source.BLOCK", 64)
    for name in lowered:
        monkeypatch.setattr(f"compactor.{name}", 10)
    result = run("-", stdin=json.dumps([{"messages": long_chat()}] * 2))
    assert (result.code, result.out) == (1, "") and cause in result.err


def test_the_manual_states_each_limit():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            assert (limits.in_words(value) if name.endswith("BYTES") else f"{value:,}") in page
