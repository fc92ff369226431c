"""What holds for the files of every app."""

import json
from copy import deepcopy

import pytest
from app_files import ANSWER, ASK, COMMAND, DONE, FILES, SPOKEN, SYSTEM, as_text, write_file
from support import CORPUS, needs_corpus, read_back, run

from compactor.chat import Message
from compactor.errors import CompactError
from compactor.formats import FORMATS, NewChat, load, read_chat

each_file = pytest.mark.parametrize("name", FILES)
WITHOUT_CALLS = ("studio", "1.conversation.json", "tavern.jsonl")
WITHOUT_RESULTS = (*WITHOUT_CALLS, "cursor.jsonl")
# These have tests of their own.
OTHERS = {"qodeassist", "markdown", "aider"}


def test_every_format_has_a_made_up_file():
    assert {format for format, _ in FILES.values()} | OTHERS == {format.name for format in FORMATS}


@each_file
def test_only_speech_and_calls_are_read(tmp_path, name):
    format, chat = read_back(write_file(tmp_path, name))
    assert format == FILES[name][0]
    assert [(message.role, message.text) for message in chat.messages if message.text] == SPOKEN
    calls = [(call.kind, call.target, call.failed) for message in chat.messages for call in message.calls]
    assert calls == ([] if name in WITHOUT_CALLS else [("run", COMMAND, name not in WITHOUT_RESULTS)])
    assert name in WITHOUT_RESULTS or any("LEAK output" in item.text for item in chat.removed)
    assert "unknown item" not in [item.kind for item in chat.removed]


@each_file
@pytest.mark.parametrize("options", [(), ("--strip-only",)])
def test_a_result_is_in_the_same_format_and_holds_nothing_old(tmp_path, name, options):
    source = write_file(tmp_path, name)
    report = run(source, "--json", *options).report
    assert report["status"] == "written"
    assert report["next"]
    result = tmp_path / report["output"]
    written = result.read_text(encoding="utf-8")
    assert "LEAK" not in written
    assert "old-" not in written
    assert (ANSWER in written) == bool(options)
    format, chat = read_back(result)
    assert format == FILES[name][0]
    assert chat.system == read_back(source)[1].system
    assert ASK in chat.messages[0].text
    assert chat.messages[-1].text == DONE
    assert [again["status"] for again in run(tmp_path, "--json", *options).reports].count("written") == 0


@pytest.mark.parametrize("target", ["markdown", "openai", "anthropic", "qodeassist", "claude-code", "codex"])
def test_every_file_converts_with_its_system_prompt(tmp_path, target):
    for name in FILES:
        source = write_file(tmp_path / name, name)
        written = run(source, "--to", target).path.read_text(encoding="utf-8")
        assert "# Chat Summary" in written
        assert "LEAK" not in written
        assert (SYSTEM in written) == (SYSTEM in source.read_text(encoding="utf-8")), name


def chats_in(data):
    document = load(data)
    return [read_chat(document.format, record).messages for record in document.records]


def changed(value, change):
    if isinstance(value, list):
        return [changed(item, change) for item in value]
    return change({key: changed(item, change) for key, item in value.items()}) if isinstance(value, dict) else value


def shouted(fields):
    roles = ("user", "assistant", "human", "gpt", "ai", "model", "gemini", "system", "tool")
    keys = ("role", "sender", "from", "type")
    return {key: item.upper() if key in keys and item in roles else item for key, item in fields.items()}


def with_nulls(fields):
    is_message = not fields.keys().isdisjoint(("role", "sender", "from", "type"))
    return dict.fromkeys(("name", "tool_calls", "metadata", "files") if is_message else ()) | fields


@each_file
def test_files_as_people_save_them_read_the_same(name):
    value = FILES[name][1]
    clean = as_text(name, value)
    for data in (
        clean.encode("utf-8-sig"),
        clean.encode("utf-16"),
        clean.encode("utf-16-be"),
        ("\r\n" + clean.replace("\n", "\r\n\r\n")).encode(),
        clean.replace("\n", "\r").encode(),
        as_text(name, changed(value, shouted)).encode(),
        as_text(name, changed(value, with_nulls)).encode(),
    ):
        assert chats_in(data) == chats_in(clean.encode())
    with pytest.raises(CompactError, match="save it as UTF-8"):
        load(clean.encode("cp1252", "replace"))


def places(value):
    """Each container in the value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def use(format, record):
    chat = read_chat(format, record)
    if chat.messages:
        messages = [Message("user", "a"), Message("assistant", "b")]
        json.dumps(format.write(record, NewChat(messages, chat, chat.system, None, "0" * 64)))


@each_file
def test_a_field_of_the_wrong_type_gives_no_traceback(name):
    value = json.loads(json.dumps(FILES[name][1]).replace(ANSWER, "Short."))
    for holder, key in places(value):
        right = holder[key]
        for holder[key] in (None, 7, "x", [[]], {"a": {}}):
            try:
                document = load(as_text(name, value).encode())
                use(document.format, document.records[0])
            except CompactError:
                pass
        holder[key] = right


@each_file
def test_any_reader_can_be_forced_on_any_file_and_leaves_it_unchanged(name):
    record = load(as_text(name, FILES[name][1]).encode()).records[0]
    before = deepcopy(record)
    for format in FORMATS:
        use(format, record)
    assert record == before


@needs_corpus
def test_the_corpus_reads_back_with_all_that_users_typed(tmp_path):
    result = run("-r", CORPUS, "-o", tmp_path, "--strip-only", "--json", "-j", 1)
    assert result.code == 0
    assert len(result.reports) == len(list(CORPUS.glob("*/*")))
    for report in result.reports:
        assert report["format"] == (folder := (CORPUS / report["source"]).parent.name) or folder.startswith("openai-")
        if report["output"]:
            old, new = ((CORPUS / report[key]).read_bytes() for key in ("source", "output"))
            assert load(new).format.name == report["format"]
            for before, after in zip(chats_in(old), chats_in(new), strict=True):
                kept = "\n".join(message.text for message in after)
                assert all(message.text in kept for message in before if message.role == "user")
