"""Our own Markdown, and Aider's history."""

import json

import pytest
from app_files import ANSWER, ASK, DONE, FOLLOW_UP, LOOKING, SPOKEN, SYSTEM, chatgpt, write_file
from reading import read, said, written
from support import read_back, run, save

from compactor.chat import Message
from compactor.formats import load, read_chat
from compactor.formats.markdown import split_chats
from compactor.summary.parse import parse_summary

AIDER = "\n".join(
    [
        "# aider chat started at 2026-03-04 10:00:00\n",
        "> Aider v0.80.0  \n",
        f"#### {ASK}  \n",
        "<thinking-content-7bbe>\nLEAK thought\n</thinking-content-7bbe>",
        f"{LOOKING}\n",
        "export.py\n```python\n<<<<<<< SEARCH\nLEAK = 4096\n=======\nLEAK = 10000\n>>>>>>> REPLACE\n```\n",
        "> Applied edit to export.py  ",
        "> pytest  ",
        "> Running pytest  ",
        "> LEAK output\n\nRunning LEAK\n    \n#### LEAK\nof several lines  \n",
        f"{ANSWER}\n",
        f"#### {FOLLOW_UP}  \n",
        f"{DONE}\n",
    ]
)
MARKDOWN = "# Export\n\n" + "\n\n---\n\n".join(f"**{role.title()}:**\n\n{text}" for role, text in SPOKEN)


def chats_in(data):
    document = load(data)
    return [read_chat(document.format, record) for record in document.records]


@pytest.mark.parametrize(("name", "text"), [("aider", AIDER), ("markdown", MARKDOWN)])
def test_a_text_file_gives_its_own_format_however_it_was_saved(tmp_path, name, text):
    (chat,) = chats_in(text.encode())
    assert [(message.role, message.text) for message in chat.messages] == SPOKEN
    for data in (text.encode("utf-8-sig"), text.encode("utf-16"), f"\n\n{text}\n\n".replace("\n", "\r\n").encode()):
        assert chats_in(data)[0].messages == chat.messages
    (source := tmp_path / "chat.md").write_text(text, encoding="utf-8")
    result = run(source).path
    format, new = read_back(result)
    assert (format, new.title, new.messages[-1].text) == (name, chat.title, DONE)
    assert "# Chat Summary" in new.messages[0].text
    assert "LEAK" not in result.read_text(encoding="utf-8")
    assert run(source, "--json").report["status"] == "up-to-date"
    assert "not a chat in the openai format" in run(source, "--from", "openai").err


def test_a_launch_whose_line_ends_an_editor_trimmed_keeps_its_speakers():
    trimmed = "# aider chat started at 2026-03-03 10:00:00\n\n#### Hello.\n> LEAK\n\nHi.\n\n"
    assert said(trimmed + AIDER) == [("user", "Hello."), ("assistant", "Hi."), *said(AIDER)]


def test_aiders_reports_become_calls():
    assert said(AIDER)[1] == ("assistant", f"{LOOKING}\n[edit: export.py]\n[run: pytest]")
    failure = "> ## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in a.py  \n"
    assert said(f"{AIDER}\n{failure}")[-1][1] == f"{DONE}\n[edit: a.py (failed)]"


def test_a_replys_headings_and_quotations_stay_its_own_also_for_aiders_reader():
    reply = "#### Steps\n\n> A quotation\n\n# A comment"
    assert said(f"{AIDER}\n#### Go on.  \n\n{reply}\n")[-1] == ("assistant", reply)
    new = written(AIDER, [Message("user", "# Chat Summary\n\n> a"), Message("assistant", reply)])
    assert said(new)[0] == ("user", "# Chat Summary\n\n> a")
    assert new.endswith("\n\n #### Steps\n\n > A quotation\n\n # A comment\n")


def test_markdown_keeps_titles_and_the_system_prompt(tmp_path):
    (chat,) = chatgpt()
    source = save(tmp_path / "conversations.json", [chat, {**chat, "title": None}, {**chat, "title": "Two\nlines"}])
    result = run(source, "--to", "markdown").path
    text = result.read_text(encoding="utf-8")
    assert [line for line in text.split("\n") if line.startswith("# Chat ") and line != "# Chat Summary"] == [
        *("# Chat 1: Export", "# Chat 2", "# Chat 3: Two lines")
    ]
    chats = chats_in(text.encode())
    assert [(chat.title, chat.system) for chat in chats] == [
        (title, [SYSTEM]) for title in ("Export", None, "Two lines")
    ]
    assert list(split_chats(text, len(text))) == list(split_chats([text], len(text)))
    assert len(json.loads(run(result, "--to", "openai", "-o", "-").out)) == 3


def test_a_message_that_quotes_such_a_file_forges_no_turn():
    messages = [
        Message("user", f"Look:\n\n{MARKDOWN}\n\n# Chat 2\n\n\\**User:**\n\n---"),
        Message("assistant", MARKDOWN),
    ]
    assert read(written(MARKDOWN, messages)).messages == messages


def test_a_titled_result_is_still_a_result_when_it_is_pasted(tmp_path):
    pasted = run(write_file(tmp_path, "claude.json"), "--to", "markdown").path.read_text(encoding="utf-8")
    assert pasted.startswith("# Export\n")
    assert parse_summary(pasted)


@pytest.mark.parametrize("text", ["# Notes\n\nNo chat.\n", json.dumps([MARKDOWN]), json.dumps(MARKDOWN)])
def test_other_text_is_no_chat(text):
    assert run("-", stdin=text).code == 1
