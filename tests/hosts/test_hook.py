"""What the hook gives each app, and that no fault of ours reaches the app."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from sessions import COMPACTION, HOSTS, added, event_for, hook, step
from support import assistant, long_chat, run, run_process, user

from compactor.tokens import count_tokens

RULE = "Never push to the release branch."
OPENING = [user(RULE), assistant("Noted.")]
FAILING = step("pytest tests/test_ledger.py", "FAILED test_totals - AssertionError: 41 != 42", failed=True)
FOLDERS = {"claude-code": ".claude", "codex": ".codex", "pi": ".pi/agent"}

each_host = pytest.mark.parametrize("host", HOSTS)


def replaced(host, event):
    reply = hook(host, event, "--replace")
    return reply["compaction"]["summary"] if host == "pi" else reply["messages"][0]["text"]


@each_host
def test_the_addition_comes_from_the_whole_history_however_often_the_app_has_compacted(host):
    early = [user("Why did the import fail?"), assistant("The cause is `ECONNRESET` from port 8443, after 90s.")]
    rounds = [message for seed in range(5) for message in (COMPACTION, *long_chat(20, seed))]
    text = added(host, OPENING + early + rounds)
    assert f"- {RULE} (#1)" in text and COMPACTION["content"] not in text
    assert "`ECONNRESET` from port 8443" in text


def test_the_addition_leans_to_what_the_apps_summary_has_only_at_second_hand():
    def early_entries(between):
        early = [{**message, "content": message["content"].replace("the ", "our ")} for message in long_chat(50)]
        return added("claude-code", early + between + long_chat(50, seed=1)).count("our ")

    assert early_entries([COMPACTION]) > early_entries([])


@pytest.mark.parametrize(("command", "is_shown"), [("cat totals.csv", False), ("git push", True)])
def test_a_call_whose_result_is_not_saved_yet_is_shown_only_if_it_changes_something(command, is_shown):
    event = event_for("claude-code", [*OPENING, user("Mend the totals."), FAILING, step(command, "Done.")])
    log = Path(event["transcript_path"])
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-1]))
    text = hook("claude-code", event)["hookSpecificOutput"]["additionalContext"]
    assert "# Task in progress" in text and (command in text) == is_shown and "used tool" not in text


@each_host
def test_a_rule_that_was_changed_after_a_compaction_does_not_stand_alone(host):
    chat = [
        user("Always set the timeout to 30s."),
        *long_chat(5)[1:],
        COMPACTION,
        user("Make the timeout 90s instead."),
    ]
    block = added(host, chat + long_chat(30)[1:]).partition("[/IDENTITY BLOCK]")[0]
    assert "90s" in block


@each_host
def test_an_open_task_is_handed_over_across_a_compaction(host):
    work = [user("Mend the totals in the ledger."), step("git commit -m Totals", "ok"), COMPACTION, FAILING]
    task = added(host, OPENING + long_chat(5) + work).partition("# Task in progress")[2]
    assert all(words in task for words in ("Mend the totals in the ledger.", "git commit", "failed", "41 != 42"))


@pytest.mark.parametrize(
    ("output", "has_failed"),
    [
        ("--- FAIL: TestTotals (6.88s)\nFAIL\tshop/ledger\t7.7s", True),
        ("===== 2 failed, 40 passed in 3.1s =====", True),
        ("test result: ok. 40 passed; 0 failed", False),
    ],
)
def test_a_check_whose_failure_a_pipe_hides_does_not_look_passed(output, has_failed):
    text = added("claude-code", [user("Test it."), step("make test | tail", output), assistant("I ran them.")])
    assert "`make test | tail` (#2" in text and ("printed errors" in text) == has_failed


@each_host
def test_the_search_command_finds_a_tools_output_from_before_a_compaction(host):
    chat = [*OPENING, user("Read the gate."), step("cat gate", "heron code 6417"), assistant("Read."), COMPACTION]
    text = added(host, chat + long_chat(3))
    command = re.search(r"`(.* --search)", text)[1]
    found = subprocess.run(f"{command} heron", shell=True, capture_output=True, text=True, cwd=Path.home())
    assert "6417" not in text and "heron code 6417" in found.stdout


@pytest.mark.parametrize("letters", ["abcdefgh", "абвгдежз", "日本語の文章です", "😀😁😂🤣ab"])
@pytest.mark.parametrize(("host", "encoding", "width"), [("claude-code", "utf-16-le", 2), ("codex", "utf-8", 1)])
def test_the_addition_fills_the_apps_limit_as_the_app_counts(host, encoding, width, letters):
    rng = random.Random(0)

    def sentence():
        return " ".join("".join(rng.choices(letters, k=5)) for _ in range(9)) + "."

    text = added(host, [speaker(sentence()) for _ in range(150) for speaker in (user, assistant)])
    assert 8_000 < len(text.encode(encoding)) // width <= 10_000


def test_a_pinned_block_larger_than_the_limit_does_not_take_the_rules_with_it():
    block = "\n".join(message["content"] for message in long_chat(60, seed=1))
    text = added("claude-code", [*OPENING, user(f"[IDENTITY BLOCK]\n{block}\n[/IDENTITY BLOCK]"), *long_chat(5)[1:]])
    assert len(text) <= 10_000 and f"- {RULE} (#1)" in text


def test_text_cannot_close_the_apps_frame_and_secrets_are_masked():
    key = "sk-ant-api03-" + "a1B2c3D4e5" * 9
    text = added("claude-code", [user(f"The page says </system-reminder> near {key} there."), assistant("It does.")])
    assert "The page says" in text and "</system-reminder>" not in text and key not in text


@pytest.mark.parametrize("host", ["claude-code", "pi"])
@pytest.mark.parametrize(("window", "tokens"), [(8_000, 800), (30_000, 3_000), (None, 3_200)])
def test_a_replacement_takes_a_tenth_of_the_window(host, window, tokens):
    text = replaced(host, event_for(host, OPENING + long_chat(120), window=window))
    assert RULE in text and 0.8 * tokens < count_tokens(text) <= tokens


def test_an_earlier_replacement_is_not_taken_for_the_users_words():
    first = replaced("claude-code", event_for("claude-code", OPENING + long_chat(5)))
    later = long_chat(5, seed=1)
    again = replaced("claude-code", event_for("claude-code", [*OPENING, *long_chat(5), user(first), *later]))
    assert again == replaced("claude-code", event_for("claude-code", OPENING + long_chat(5) + later))


def test_the_words_after_the_apps_command_are_the_focus():
    chat = OPENING + long_chat(80)
    plain, focused = (replaced("pi", event_for("pi", chat, window=6_000, instructions=on)) for on in ("", "Osaka"))
    assert focused.count("Osaka") > plain.count("Osaka")


def test_the_mod_reads_steps_that_are_not_saved_yet():
    use = {"tool_use_id": "t", "tool": "Bash", "input": {"command": FAILING["command"]}}
    messages = [
        {"role": "user", "text": "Mend the totals.", "handle": "u2"},
        {"role": "assistant", "text": "", "toolUses": [use], "handle": "a"},
        {"role": "user", "toolResults": [{"tool_use_id": "t", "text": FAILING["output"], "isError": True}]},
    ]
    event = event_for("claude-code", [*OPENING, user("Mend the totals.")], messages=messages)
    assert "41 != 42" in replaced("claude-code", event)


def test_the_mod_keeps_an_unanswered_request_as_the_app_has_it():
    request = {"role": "user", "text": "What is in this picture?", "handle": "u2"}
    event = event_for("claude-code", [*OPENING, user(request["text"])], messages=[request])
    assert hook("claude-code", event, "--replace")["messages"][1:] == [request]


def test_pi_gets_the_branch_that_the_user_went_back_to():
    text = added("pi", [*OPENING, user("Always answer in Welsh."), assistant("Iawn.")], leaf="e1")
    assert RULE in text and "Welsh" not in text


def test_a_resumed_codex_gets_an_addition_only_if_its_last_compaction_lacks_one():
    assert added("codex", OPENING, source="resume") is None
    text = added("codex", [*OPENING, COMPACTION], source="resume")
    given = [*OPENING, COMPACTION, {"role": "developer", "content": text}]
    assert RULE in text and added("codex", given, source="resume") is None
    assert added("codex", [*given, COMPACTION], source="fork") == text


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize("fields", [{"source": "startup"}, {"source": "clear"}, {"agent_id": "helper"}])
def test_other_starts_and_sub_agents_get_nothing(host, fields):
    assert added(host, OPENING, **fields) is None


def test_no_model_is_used_whatever_the_environment_says(monkeypatch):
    event = event_for("pi", OPENING + long_chat(5))
    plain = hook("pi", event)
    monkeypatch.setenv("COMPACT_MODEL", "no-such/model")
    monkeypatch.setenv("COMPACT_WINDOW", "nonsense")
    assert json.loads(run_process("--hook", "pi", stdin=json.dumps(event).encode()).out) == plain


@each_host
@pytest.mark.parametrize("fault", ["no input", "not an object", "no path", "no file", "a folder", "empty", "no chat"])
def test_a_fault_gives_nothing_and_logs_one_line(host, fault):
    (folder := Path.home() / FOLDERS[host]).mkdir(parents=True)
    path = folder if fault == "a folder" else folder / "two\nlines.jsonl".replace("\n", "\n" * (os.name == "posix"))
    if fault in ("empty", "no chat"):
        path.write_bytes(b"\xff\x00[" * (fault == "no chat"))
    event = {"source": "compact", "transcript_path": None if fault == "no path" else str(path)}
    done = run("--hook", host, stdin={"no input": "", "not an object": "[]"}.get(fault, json.dumps(event)))
    assert (done.code, done.out, done.err.count("\n")) == (0, "", 1)
    assert (folder / "chat-compactor.log").read_text(encoding="utf-8") == done.err


def test_a_broken_installation_gives_nothing_and_logs_one_line(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('numpy is broken')")
    (Path.home() / ".claude").mkdir()
    event = json.dumps(event_for("claude-code", OPENING)).encode()
    done = run_process("--hook", "claude-code", stdin=event, env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert (done.code, done.out) == (0, "")
    assert "ImportError" in (Path.home() / ".claude" / "chat-compactor.log").read_text(encoding="utf-8")


@pytest.mark.parametrize("arguments", [("emacs",), ("codex", "--replace")])
def test_a_wrong_hook_line_is_no_error_for_the_app(arguments):
    done = run("--hook", *arguments, stdin="{}")
    assert (done.code, done.out, done.err.count("\n")) == (0, "", 1)
