"""What is particular to pi, OpenClaw, Copilot CLI, Qwen Code, opencode 2 and Cursor."""

import json
import re
from pathlib import Path

import pytest
from app_files import ASK, FILES, copilot_events, opencode_2, pi_entries, qwen_lines, write_file
from reading import named, read, said
from support import assistant, read_back, run, user

RULE, SUMMARY = "Never touch the ledger.", "The export was slow."


def turn(role, words):
    return {"type": role, "message": {"role": role.replace("assistant", "model"), "parts": [{"text": words}]}}


def opencode_session(*messages):
    return {**opencode_2(), "messages": [{"time": {}, **message} for message in messages]}


def session_in(project, name):
    return json.loads(json.dumps(FILES[name][1]).replace('"/srv/shop"', json.dumps(str(project))))


PI_COMPACTED = pi_entries(
    user(RULE), user("Go on."), {"type": "compaction", "summary": SUMMARY, "firstKeptEntryId": "old-1"}
)
COMPACTED = {
    "pi": PI_COMPACTED,
    "pi 1": [
        {key: value for key, value in entry.items() if key not in ("id", "parentId", "firstKeptEntryId")}
        | {"firstKeptEntryIndex": 2}
        for entry in PI_COMPACTED
    ],
    "copilot": copilot_events(
        ("user.message", {"content": RULE}),
        ("session.compaction_start", {}),
        ("user.message", {"content": "Go on."}),
        ("session.compaction_complete", {"success": True, "summaryContent": SUMMARY}),
        ("session.compaction_complete", {"success": False}),
    ),
    "qwen": qwen_lines(
        turn("user", RULE),
        {
            "type": "system",
            "systemPayload": {
                "compressedHistory": [
                    turn("user", f"{SUMMARY}\n\nResume the prior task using the summary above. Do not greet.")[
                        "message"
                    ],
                    turn("assistant", "Got it. Thanks for the additional context!")["message"],
                    turn("user", "Recently accessed file: LEAK")["message"],
                ]
            },
        },
        turn("user", "\n[User message received during tool execution]: Go on."),
    ),
    "opencode": opencode_session(
        {"type": "user", "text": RULE},
        {"type": "compaction", "status": "completed", "summary": SUMMARY},
        {"type": "user", "text": "Go on."},
        {"type": "compaction", "status": "failed", "summary": "LEAK"},
    ),
    "pydantic-ai": [
        {"parts": [{"part_kind": kind, "content": words}]}
        for kind, words in (("user-prompt", RULE), ("compaction", SUMMARY), ("user-prompt", "Go on."))
    ],
}


@pytest.mark.parametrize("app", COMPACTED)
def test_the_apps_summary_takes_the_place_of_what_it_covers(app):
    assert said(COMPACTED[app]) == [("summary", SUMMARY), ("user", "Go on.")]
    assert [message.text for message in read(COMPACTED[app]).superseded] == [RULE]


def test_pi_applies_edits_and_bridges_a_lost_line():
    hidden = {"type": "context_edit", "targetId": "old-1", "replacement": None}
    changed = {"type": "context_edit", "targetId": "old-2", "replacement": {"content": "Short."}}
    lines = pi_entries(user("One."), user("LEAK"), assistant("LEAK"), user("Torn."), hidden, changed)
    del lines[4]
    assert said(lines) == [("user", "One."), ("assistant", "Short.")]


def test_pi_keeps_what_was_typed_around_skills_files_and_commands():
    typed = '<skill name="tidy" location="/s">\nLEAK\n</skill>\n\n<file name="a.py">\nLEAK\n</file>\nTidy it.'
    lines = pi_entries(user(typed), {"role": "bashExecution", "command": "ls", "output": "LEAK"})
    assert said(lines) == [("user", "/skill:tidy\n\n[file: a.py]\n\nTidy it."), ("user", "! ls")]


def test_openclaws_notes_go_and_the_sender_stays(tmp_path):
    notes = (("Conversation info", {"message_id": "7"}), ("Sender", {"name": "Ana"}))
    wrapped = "".join(f"{title} (untrusted metadata):\n```json\n{json.dumps(note)}\n```\n\n" for title, note in notes)
    lines = pi_entries(user(f"{wrapped}Book it."), assistant("[[reply_to_current]] Booked."), assistant("NO_REPLY"))
    assert named(lines) == [("user", "Ana", "Book it."), ("assistant", None, "Booked.")]
    source = write_file(Path.home() / ".openclaw/agents/main/sessions", "pi.jsonl")
    assert "OpenClaw cannot load" in run(source, "--json").report["next"]


def test_copilot_keeps_answers_and_the_reason_for_a_refusal():
    arguments = {"question": "Which port?", "choices": ["80", "443"], "allow_freeform": True}
    events = copilot_events(
        ("assistant.message", {"toolRequests": [{"toolCallId": "1", "name": "ask_user", "arguments": arguments}]}),
        ("tool.execution_complete", {"toolCallId": "1", "result": {"content": "User selected: 443"}}),
        ("permission.completed", {"result": {"feedback": "Not on staging."}}),
        ("user.message", {"content": "LEAK", "isAutopilotContinuation": True}),
    )
    assert said(events)[1:] == [("assistant", "Which port?"), ("user", "443\n\nNot on staging.")]


@pytest.mark.parametrize("name", ["pi.jsonl", "events.jsonl", "qwen.jsonl", "opencode-2.json"])
def test_a_result_keeps_its_model_and_folder_and_has_a_title(tmp_path, name):
    result = run(write_file(tmp_path, name, session_in(tmp_path, name)), "--pin", "Answer in Welsh.").path
    chat = read_back(result)[1]
    assert chat.project == str(tmp_path)
    assert chat.title == "Export" or chat.title.startswith(ASK[:40])
    assert '"big"' in result.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "folder", "step"),
    [
        ("pi.jsonl", ".pi/agent/sessions/-{dashed}--", r"pi --session \S+pi_\w{5}\.jsonl"),
        (
            "events.jsonl",
            ".copilot/session-state/a",
            r"copy it to \S+/([\w-]{36})/events.jsonl, then: copilot --resume=\1",
        ),
        ("qwen.jsonl", ".qwen/projects/{plain}/chats", r"qwen --resume [\w-]{36} --model big"),
        ("cursor.jsonl", ".cursor/projects/{plain}/agent-transcripts/a", "Cursor cannot load.*"),
    ],
)
def test_latest_finds_the_session_of_this_folder_and_never_its_result(tmp_path, monkeypatch, name, folder, step):
    def saved(project):
        place = folder.format(dashed=str(project).replace("/", "-"), plain=re.sub("[^a-zA-Z0-9]", "-", str(project)))
        return write_file(Path.home() / place, name, session_in(project, name))

    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "other")
    assert run("--latest").code == 1
    source = saved(tmp_path)
    for _ in range(2):
        report = run("--latest", "--json").report
        assert Path(report["source"]) == source
        assert re.fullmatch(step, report["next"])


@pytest.mark.parametrize("name", ["Sam's export", "'Sam''s export'", '"Sam\'s export"'])
def test_copilots_title_comes_from_the_file_beside_its_log(tmp_path, name):
    (tmp_path / "workspace.yaml").write_text(f"id: a\nname: {name}\n", encoding="utf-8")
    assert read_back(run(write_file(tmp_path, "events.jsonl")).path)[1].title == "Sam's export"


def test_latest_finds_aiders_history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history = f"# aider chat started at 2026-03-04 10:00:00\n\n#### {ASK}  \n\nA limit.\n"
    (source := tmp_path / ".aider.chat.history.md").write_text(history, encoding="utf-8")
    assert Path(run("--latest", "--json").report["source"]) == source
