"""`RollingMemory`."""

import copy
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from llm.mock_server import Answer, MockServer, summarise
from support import assistant, long_chat, user

from compactor import CompactError, RollingMemory, UsageError
from compactor.summary.parse import parse_summary
from compactor.tokens import count_tokens

RULE = "Never push to main without asking me first."


def fed(memory, messages):
    for message in messages:
        memory.add(**message)
    return memory


def block(text):
    return f"[IDENTITY BLOCK]\n{text}\n[/IDENTITY BLOCK]"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    server = MockServer()
    yield server
    server.stop()


def with_model(server):
    return RollingMemory(4, model="openai/mock", api_base=f"http://{server.host}/v1", max_tokens=600)


def test_it_gives_the_system_prompt_then_the_summary_then_the_last_messages_whole():
    chat = long_chat(20)
    memory = fed(RollingMemory(4, system="Be brief."), chat[:4])
    assert memory.summary is None and memory.messages()[1:] == chat[:4]
    system, summary, acknowledgement, *last = fed(memory, chat[4:]).messages()
    assert system == {"role": "system", "content": "Be brief."} and summary == user(memory.summary)
    assert acknowledgement["role"] == "assistant" and last == chat[-4:]
    assert parse_summary(memory.summary).header.total == 36
    assert memory.as_text().startswith(f"Be brief.\n\n{memory.summary}\n\nUser: {chat[-4]['content']}")


def test_a_message_is_in_the_summary_as_soon_as_it_leaves_the_window():
    memory = fed(RollingMemory(2), [user("My cat is called Biscuit."), assistant("Noted."), user("And you?")])
    assert "Biscuit" in memory.summary


def test_a_full_summary_still_takes_in_what_was_said_a_moment_ago():
    memory = RollingMemory(0, max_tokens=600)
    for number in range(200):
        memory.add("user", f"Parcel ZQ-{number * 7919} left Tromsø for Osaka weighing {number + 11} kg.")
    assert "usual place" in fed(memory, [assistant("I put the list in the usual place.")]).summary


def test_earlier_entries_are_dropped_but_never_reworded():
    memory = fed(RollingMemory(0, max_tokens=500), long_chat(30))
    memory._settle()
    before = memory.summary
    old = [m for m in parse_summary(fed(memory, long_chat(8, seed=1)).summary).entries if m.number <= 40]
    sentences = [part.strip() for message in old for part in re.split(r"…|\n|(?<=[.?]) ", message.text)]
    assert old and all(sentence in before for sentence in sentences)


@pytest.mark.parametrize("state", [str, block])
def test_a_new_rule_on_every_turn_keeps_the_cap_the_first_rule_and_the_newest(state):
    memory = fed(RollingMemory(2, max_tokens=400, pin="Answer in French."), [user(f"Hello. {state(RULE)}")])
    for turn in range(120):
        rule = f"From now on, always ask me before you edit module_{turn}.py."
        fed(memory, [user(state(rule)), assistant("All right.")])
        assert turn % 9 or count_tokens(memory.summary) <= 400
    identity = parse_summary(memory.summary).identity.render()
    assert RULE in identity and "Answer in French." in identity and re.search(r"module_11\d", identity)
    assert len(json.dumps(memory.to_dict())) < 5000


def test_a_rule_that_stays_in_a_crowded_block_keeps_what_amends_it():
    memory = fed(RollingMemory(0, max_tokens=400), [user("Never delete the log files."), assistant("OK.")])
    fed(memory, [*long_chat(3), user("You can delete the old log files in tmp again now."), assistant("OK.")])
    for turn in range(60):
        fed(memory, [user(f"From now on, always ask me before you edit module_{turn}.py."), assistant("All right.")])
    assert "Never delete the log files." in memory.summary and "in tmp again now" in memory.summary


def test_every_entry_bears_its_own_number_after_many_folds():
    memory = RollingMemory(2, max_tokens=500)
    for number in range(1, 201):
        memory.add(("assistant", "user")[number % 2], f"Parcel {number} left depot {number * 7919 % 1000} at dawn.")
    entries = parse_summary(RollingMemory.from_dict(memory.to_dict()).summary).entries
    assert len(entries) > 10 and all(entry.text.startswith(f"Parcel {entry.number} ") for entry in entries)


def test_no_message_is_lost_under_threads():
    memory = RollingMemory(2, max_tokens=300)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda message: fed(memory, [message]).messages(), long_chat(60)))
    assert parse_summary(memory.summary).header.total == 118
    assert copy.deepcopy(memory).messages() == memory.messages()


@pytest.mark.parametrize("giant", ["word " * 20_000, block("Keep the ledger tidy.\n" * 500), "", "\ud83d"], ids=len)
def test_no_message_breaks_the_cap(giant):
    memory = fed(RollingMemory(1, max_tokens=150), [user(block(RULE)), user(giant), *long_chat(8)])
    assert count_tokens(memory.summary) <= 150 and RULE in memory.summary


def test_a_loaded_memory_goes_on_exactly_as_the_saved_one(tmp_path):
    memory = fed(RollingMemory(3, system="Be brief.", max_tokens=400, pin=["Tabs."]), [user(RULE), *long_chat(14)])
    memory.save(tmp_path / "memory.json")
    loaded = RollingMemory.load(tmp_path / "memory.json")
    assert fed(loaded, long_chat(9, seed=1)).messages() == fed(memory, long_chat(9, seed=1)).messages()
    smaller = RollingMemory.from_dict(memory.to_dict(), max_tokens=200, max_messages=1)
    assert count_tokens(smaller.summary) <= 200 and len(smaller.messages()) == 3


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', '{"version": 99}'])
def test_a_file_that_is_no_saved_memory_is_refused(tmp_path, content):
    (tmp_path / "memory.json").write_text(content)
    with pytest.raises(CompactError, match="saved"):
        RollingMemory.load(tmp_path / "memory.json")


@pytest.mark.parametrize(
    "call",
    [
        lambda: RollingMemory().add("tool", "ok"),
        lambda: RollingMemory().add("user", None),
        lambda: RollingMemory(max_tokens=20),
        lambda: RollingMemory(pin="word " * 1500),
    ],
)
def test_wrong_usage_raises(call):
    with pytest.raises(UsageError):
        call()


def test_a_model_is_called_once_for_a_batch_and_sees_no_message_twice(server, capsys):
    memory = with_model(server)
    for message in long_chat(22):
        memory.add(**message)
        memory.messages()
    numbers = [number for seen in server.seen for number, _, _ in seen.messages]
    assert numbers == list(range(1, 41)) and len(server.seen) == 4
    assert "Briefly, " in memory.summary and count_tokens(memory.summary) <= 600
    assert capsys.readouterr() == ("", "")


def test_a_failed_call_loses_no_message(server):
    server.respond = lambda seen: Answer("wrong key", status=401)
    chat = long_chat(12)
    memory = fed(with_model(server), chat[:14])
    state = memory.to_dict()
    assert isinstance(memory.error, CompactError) and state["waiting"] + state["recent"] == chat[:14]
    assert memory.summary and len(server.seen) == 1
    server.respond = summarise
    fed(memory, chat[14:])
    assert memory.error is None
    assert [number for seen in server.seen[1:] for number, _, _ in seen.messages] == list(range(1, 21))


def test_a_model_that_never_answers_lets_nothing_pile_up(server):
    server.respond = lambda seen: Answer("wrong key", status=401)
    memory = fed(with_model(server), [user(block(RULE)), *long_chat(30)])
    assert memory.error and len(memory.to_dict()["waiting"]) < 10 and RULE in memory.summary
