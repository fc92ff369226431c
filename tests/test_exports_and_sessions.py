"""`--list`, `--chat` and `--search` on exports and live sessions. All chats here are made up."""

import json
import re
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import assistant, long_chat, run, save, user

from compactor.lookup import chat_file, sorted_items

KEY = "sk-proj-" + "a1B2c3D4" * 5
TOPICS = {
    "Greenhouse plans": "Our greenhouse grows papayas near Kisumu.",
    "Boat in São Bento": "Our boat Petrel is moored at Falmouth.",
    "Boat insurance 2": "The policy with Halcyon ends in March.",
}


def conversation(title, messages):
    mapping = {
        str(n): {
            "parent": str(n - 1) if n else None,
            "message": {
                "author": {"role": message["role"]},
                "create_time": 1772618400,
                "content": {"content_type": "text", "parts": [message["content"]]},
            },
        }
        for n, message in enumerate(messages)
    }
    own_id = f"id-{len(title)}-{title[-1]}"
    return {"title": title, "conversation_id": own_id, "mapping": mapping, "current_node": str(len(messages) - 1)}


def conversations():
    return [
        conversation(title, [*long_chat(5, seed), assistant(topic), *long_chat(15, seed + 5)])
        for seed, (title, topic) in enumerate(TOPICS.items())
    ]


def zipped(path, chats):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", json.dumps(chats))
    return path


@pytest.fixture
def export(tmp_path):
    return zipped(tmp_path / "export.zip", conversations())


def session(path, *entries):
    """A Claude Code log. An entry in the role "summary" is the app's own compaction."""
    lines, parent = [], None
    for number, message in enumerate(entries):
        line = {"type": message["role"], "uuid": str(number), "parentUuid": parent, "message": message}
        if message["role"] == "summary":
            boundary = {"type": "system", "subtype": "compact_boundary", "uuid": f"b{number}", "parentUuid": None}
            lines.append(boundary | {"logicalParentUuid": parent})
            line |= {"type": "user", "parentUuid": f"b{number}", "message": user(message["content"])}
            line["isCompactSummary"] = True
        lines.append(line | {"sessionId": "s", "cwd": str(Path.cwd())})
        parent = str(number)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_list_gives_number_title_date_and_tokens(export):
    listed = run(export, "--list")
    rows = [line.split("\t") for line in listed.out.splitlines()]
    assert [row[:3] for row in rows] == [[str(n), title, "2026-03-04"] for n, title in enumerate(TOPICS, 1)]
    assert "--chat NUMBER --to markdown" in listed.err
    reports = run(export, "--list", "--json").reports
    assert [(report["number"], report["title"]) for report in reports] == list(enumerate(TOPICS, 1))
    original = run(export, "--chat", "2", "--dry-run", "--json").report["tokens"]["original"]
    assert int(rows[1][3]) == reports[1]["tokens"] == original


def test_a_title_is_masked_and_stays_on_its_line(tmp_path):
    chats = [conversation(f"Use {KEY}\n9\tFake \x1b[2J", long_chat(2)), *conversations()]
    out = run(save(tmp_path / "many.json", chats), "--list").out
    assert len(out.splitlines()) == 4 and KEY not in out and "\x1b" not in out


@pytest.mark.parametrize("wanted", ["2", "id-17-o", "sao BOAT"])
def test_one_chat_is_picked_ready_to_paste(export, wanted):
    text = run(export, "--chat", wanted, "--to", "markdown", "--strip-only", "-o", "-").out
    assert text.startswith("# Boat in São Bento\n") and "Petrel" in text
    assert "papayas" not in text and "Halcyon" not in text


@pytest.mark.parametrize(
    ("wanted", "reason"),
    [("boat", '2 "Boat in São Bento", 3 "Boat insurance 2"'), ("4", "no chat 4"), ("zeppelin", "--list shows the 3")],
)
def test_a_pick_that_is_not_one_chat_fails_and_writes_nothing(export, wanted, reason):
    picked = run(export, "--chat", wanted)
    assert picked.code == 1 and reason in picked.err and list(export.parent.iterdir()) == [export]


def test_each_picked_chat_has_its_own_result_however_it_is_named(export):
    first, second = (run(export, "--chat", wanted).path for wanted in "12")
    assert re.fullmatch(r"export_chat2_[0-9a-f]{5}\.json", second.name) and first != second
    assert [chat["title"] for chat in json.loads(second.read_bytes())] == ["Boat in São Bento"]
    again = run(export, "--chat", "bento", "--json").report
    assert (again["status"], again["output"]) == ("up-to-date", str(second))


def test_the_report_on_many_chats_names_list(export):
    assert "--list" in run(export).err and "--list" in run(export, "--to", "codex").err
    assert "--list" not in run(export, "--chat", "1").err


def test_a_hit_in_an_export_names_its_chat(export):
    assert run(export, "--search", "petrel").out.startswith('chat 2 "Boat in São Bento" #11 Assistant: Our boat')
    assert run(export, "--search", "petrel", "--chat", "1").out == ""


@pytest.mark.parametrize("options", [[], ["--to", "markdown"], ["--to", "claude-code"], ["--strip-only"]])
def test_the_result_of_a_picked_chat_leads_back_to_that_chat(export, options):
    result = run(export, "--chat", "2", *options).path
    found = run(result, "--search", "petrel papayas halcyon", "--json").report
    assert found["originals"] == [str(export.resolve())]
    assert re.findall("Petrel|papayas|Halcyon", json.dumps(found["passages"])) == ["Petrel"]
    lost = run(result, "--lost")
    assert (lost.code, lost.err) == (0, "") and "statements: kept" in lost.out


@pytest.mark.parametrize("target", ["markdown", "openai"])
def test_a_picked_chat_is_found_in_a_newer_export_unless_it_was_deleted(export, target):
    result = run(export, "--chat", "2", "--to", target).path
    greenhouse, boat, insurance = conversations()
    zipped(export, [boat, insurance, greenhouse])
    found = run(result, "--search", "petrel halcyon")
    assert "Petrel" in found.out and "Halcyon" not in found.out and "has changed" in found.err
    for rest in ([greenhouse, insurance], [insurance]):
        zipped(export, rest)
        gone = run(result, "--lost")
        assert (gone.code, gone.out) == (1, "") and "chat is not in" in gone.err


def test_a_live_session_is_searched_across_the_apps_compactions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make serve"}}
    output = {"type": "tool_result", "tool_use_id": "c", "content": "listening on port 48213"}
    folder = Path.home() / ".claude" / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(Path.cwd()))
    session(
        folder / "s.jsonl",
        *(user("Start it."), assistant([call]), user([output]), assistant("It runs.")),
        {"role": "summary", "content": "The server was started."},
        *(user("The boat is called Petrel."), assistant("Noted.")),
        {"role": "summary", "content": "Work goes on."},
        *(user("The spare key is in the greenhouse."), assistant("Fine.")),
    )
    for words, passage in (("port", "make serve]: listening on port 48213"), ("boat", "Petrel"), ("key", "greenhouse")):
        found = run("--latest", "--search", words)
        assert (found.code, found.err) == (0, "") and passage in found.out


@pytest.mark.parametrize("options", [["--list"], ["--search", "petrel"]])
def test_looking_up_refuses_what_compacting_would_misread(tmp_path, options):
    path = session(tmp_path / "s.jsonl", user("The boat is called Petrel."))
    with path.open("a") as log:
        log.writelines(json.dumps({"type": "utterance", "uuid": f"u{n}", "sessionId": "s"}) + "\n" for n in range(9))
    refused = run(path, *options)
    assert (refused.code, refused.out) == (1, "") and "unknown type" in refused.err and run(path).code == 1
    assert "Petrel" in run(path, *options, "--from", "claude-code").out


@pytest.mark.parametrize("options", [["--list"], ["--search", "petrel"]])
def test_a_malformed_chat_is_named_and_the_others_are_read(tmp_path, options):
    good = json.dumps({"messages": [user("The boat is called Petrel."), assistant("Noted.")]})
    (path := tmp_path / "set.jsonl").write_text(f"{good}\n{{petrel\n{good}\n")
    found = run(path, *options)
    assert found.code == 1 and "Petrel" in found.out and "chat 2: not valid JSON" in found.err


def test_the_number_of_cores_changes_nothing(export, monkeypatch):
    commands = [(export, "--list"), (run(export, "--ratio", "0.1").path, "--lost")]
    alone = [run(*command).out for command in commands]
    monkeypatch.setattr(chat_file, "PARALLEL_BYTES", 0)
    assert all(alone) and [run(*command).out for command in commands] == alone


def test_a_list_too_long_for_memory_comes_back_sorted(monkeypatch):
    monkeypatch.setattr(sorted_items, "RUN", 200)
    numbers = [n * 7919 % 1000 for n in range(950)]
    with ExitStack() as files:
        items = sorted_items.SortedItems(int, files)
        for number in numbers:
            items.append(number)
        assert list(items) == list(items) == sorted(numbers)


@pytest.mark.parametrize("options", [["--list", "--lost"], ["--list", "--to", "markdown"], ["--chat", " "]])
def test_wrong_usage_exits_with_2(export, options):
    found = run(export, *options)
    assert (found.code, len(found.err.splitlines())) == (2, 1)
