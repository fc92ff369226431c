"""A result keeps its session's model, folder, branch and title."""

import json
from pathlib import Path

import pytest
from app_files import ASK, claude_code, gemini_cli, opencode, response_items, rollout, write_file
from reading import chain, read, written
from support import read_back, run

from compactor.chat import Chat, Message
from compactor.formats import detect
from compactor.formats.titles import title_of

SUMMARY = [Message("user", "Summary.")]
WORKTREE = "/srv/shop/.claude/worktrees/faster"


def claude_session(*more):
    moved = {"cwd": WORKTREE, "gitBranch": "faster"}
    lines = chain(
        ("user", "Speed it up.", {"gitBranch": "main"}),
        ("assistant", "Moving."),
        ("assistant", "Moved.", moved),
        ("assistant", "No response requested.", moved),
        ("assistant", "A sub-agent's.", {"isSidechain": True, "cwd": "/srv/other", "gitBranch": "other"}),
    )
    for line, model in zip(lines[1:], ("first", "chosen", "<synthetic>", "small"), strict=True):
        line["message"]["model"] = model
    return [*lines, *more]


@pytest.mark.parametrize("messages", [SUMMARY, [*SUMMARY, Message("assistant", "Done.")]])
def test_claude_code_keeps_the_last_model_folder_and_branch_with_or_without_a_reply(messages):
    new = written(written(claude_session(), messages))
    spoken = [line for line in new if "message" in line]
    assert {(line["cwd"], line["gitBranch"]) for line in spoken} == {(WORKTREE, "faster")}
    assert [line["message"].get("model") for line in spoken] == [None, "chosen"]
    assert [message.text for message in read(new).messages] == [message.text for message in messages]
    assert not read(new).removed


def test_claude_code_keeps_a_worktree_until_it_is_left():
    entered = {"type": "worktree-state", "worktreeSession": {"worktreePath": WORKTREE, "sessionId": "old-s"}}
    new = json.dumps(written(claude_session(entered)))
    assert "worktreePath" in new
    assert "old-s" not in new
    assert "worktree-state" not in json.dumps(written(claude_session(entered, entered | {"worktreeSession": None})))


def test_the_users_name_for_a_session_wins_over_the_apps():
    titles = {"type": "custom-title", "customTitle": "Mine"}, {"type": "ai-title", "aiTitle": "The app's"}
    assert written(claude_session(*titles))[0]["customTitle"] == "Mine"
    assert written(claude_session(titles[1]))[0]["aiTitle"] == "The app's"


def test_codex_keeps_the_last_turns_model_and_folder_and_the_name_in_its_index(tmp_path):
    turns = [{"model": "first"}, {"model": "chosen", "cwd": WORKTREE, "user_instructions": "LEAK"}]
    lines = rollout(*response_items()) + [{"type": "turn_context", "payload": turn} for turn in turns]
    names = [{"id": "old-s", "thread_name": "Export"}, {"id": "another", "thread_name": "Other"}]
    write_file(Path.home() / ".codex", "session_index.jsonl", names)
    result = run(write_file(tmp_path, "a.jsonl", lines)).path
    payloads = [json.loads(line)["payload"] for line in result.read_text(encoding="utf-8").splitlines()]
    assert payloads[0]["cwd"] == WORKTREE
    assert {"model": "chosen", "cwd": WORKTREE} in payloads
    assert next(payload["message"] for payload in payloads if payload.get("type") == "user_message") == "Export"


@pytest.mark.parametrize(("models", "options"), [(("pro", "pro"), ("--model", "pro")), (("pro", "lite"), ())])
def test_gemini_is_given_a_model_unless_it_was_choosing_them_itself(models, options):
    replies = [{"id": str(n), "type": "gemini", "content": "Yes.", "model": model} for n, model in enumerate(models)]
    new = written(written([*gemini_cli(), *replies, {"$set": {"summary": "Export"}}], SUMMARY))
    assert detect(new).resume(Path("a.jsonl"), new).command[3:] == options
    assert new[0]["summary"] == "Export"


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.jsonl", claude_code()),
        ("a.jsonl", rollout(*response_items())),
        ("a.jsonl", gemini_cli()),
        ("a.json", opencode() | {"info": {"id": "old-s", "title": "New session - 2026-03-04T10:00:00.000Z"}}),
    ],
    ids=["claude-code", "codex", "gemini-cli", "opencode"],
)
def test_an_untitled_session_is_named_after_its_first_request_for_good(tmp_path, name, record):
    result = run(write_file(tmp_path, name, record), "--pin", "Answer in Welsh.").path
    for path in (result, run(result, "--to", "codex").path):
        assert read_back(path)[1].title == "Why does the nightly export stop at 4,096 rows? Café orders…"


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["/model opus", "! ls", "Fix the\n\x1bexport."], "Fix the export."),
        (["/review 12"], "/review 12"),
        (["[IDENTITY BLOCK - DO NOT SUMMARIZE]\nBe brief.\n[/IDENTITY BLOCK]\n\nFix it."], "Fix it."),
        (["Try Tr0ub4dor-x9 on staging.", "DB_PASS=Tr0ub4dor-x9"], "Try [secret] on staging."),
        (["修" * 100], "修" * 59 + "…"),
        ([], "Compacted chat"),
    ],
)
def test_a_title_is_one_short_line_of_a_request(texts, title):
    assert title_of(Chat([Message("user", text) for text in texts], title="[IDENTITY BLOCK - DO NOT…")) == title


def test_an_untitled_result_is_named_after_the_first_request_in_its_summary(tmp_path):
    result = run(write_file(tmp_path, "a.jsonl", claude_code()), "--pin", "Answer in Welsh.", "--to", "openai").path
    assert title_of(read_back(result)[1]).startswith(ASK[:40])
