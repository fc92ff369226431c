"""A file that is not understood fails, and gives no near-empty result."""

from uuid import UUID

import pytest
from app_files import chatgpt, claude_line, gemini_cli, text, write_file
from reading import chain, said
from support import CORPUS, long_chat, needs_corpus, read_back, run

MORE = CORPUS.with_name("more-corpus")
TURNS = [(message["role"], message["content"]) for message in long_chat(10)]
LOOK_ALIKES = {
    "Amp": ("a.json", {"v": 3, "id": "T-1", "messages": [{"role": "user", "messageId": 0, "content": [text("Hi")]}]}),
    "iFlow": ("a.jsonl", [{**line, "sessionId": f"session-{UUID(int=1)}"} for line in chain(*TURNS)]),
    "Grok CLI": ("a.jsonl", [{"type": "user", "content": "Hi", "prompt_index": 0}, {"type": "reasoning"}]),
}


def refusal(folder, name, value):
    result = run(source := write_file(folder, name, value))
    assert (result.code, list(folder.iterdir())) == (1, [source])
    return " ".join(result.err.split())


@pytest.mark.parametrize("app", LOOK_ALIKES)
def test_a_look_alike_is_refused_by_name(tmp_path, app):
    assert f"a chat of {app}," in refusal(tmp_path, *LOOK_ALIKES[app])


def test_replies_of_an_unknown_type_fail_unless_the_format_is_named(tmp_path):
    messages = [
        {"role": role, "content": [text(words, "text" if role == "user" else "prose")]} for role, words in TURNS
    ]
    assert "10 of its 20 items" in (error := refusal(tmp_path, "a.json", messages))
    assert "--from openai" in error
    assert run(tmp_path / "a.json", "--from", "openai").code == 0


def test_a_new_kind_of_line_in_each_turn_is_no_fault(tmp_path):
    assert run(write_file(tmp_path, "a.jsonl", chain(*TURNS) + [{"type": "novelty"}] * len(TURNS))).code == 0


def test_replies_that_all_hang_from_one_prompt_fail_but_a_rewind_does_not(tmp_path):
    lines = chain(*TURNS)
    fanned = [lines[0], *({**line, "parentUuid": "0"} for line in lines[1::2])]
    assert "cut off from the rest" in refusal(tmp_path, "a.jsonl", fanned)
    assert run(write_file(tmp_path, "a.jsonl", [*lines, claude_line("new", "1", "user", "Start again.")])).code == 0


def test_an_export_whose_branch_is_broken_fails(tmp_path):
    (chat,) = chatgpt()
    del chat["mapping"]["old-7"]
    assert "cut off from the rest" in refusal(tmp_path, "a.json", chat)


def test_a_gemini_log_without_its_header_is_read(tmp_path):
    assert said(gemini_cli()[1:]) == said(gemini_cli())
    assert read_back(run(write_file(tmp_path, "a.jsonl", gemini_cli()[1:])).path)[0] == "gemini-cli"


@needs_corpus
def test_the_files_of_more_apps_read_back_or_are_refused_by_name(tmp_path):
    refused = {"amp": "Amp", "iflow": "iFlow", "grok-cli": "Grok CLI"}
    for number, source in enumerate(MORE.glob("*/*")):
        app = source.parent.name.replace("openclaw", "pi")
        result = run(source, "--strip-only", "-o", new := tmp_path / f"{number}{source.suffix}")
        if app in refused:
            assert result.code == 1 and refused[app] in " ".join(result.err.split())
            continue
        (format, before), (new_format, after) = read_back(source), read_back(new)
        assert app.startswith(format) and new_format == format
        kept = "\n".join(message.text for message in after.messages)
        assert all(message.text in kept for message in before.messages if message.role == "user")
