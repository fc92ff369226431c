"""A result holds no second copy of the history, and is one that its target takes."""

import json
from itertools import pairwise

import pytest
from app_files import FILES, as_text, gemini_contents
from reading import read, written
from support import assistant, compacted, long_chat, user

from compactor import compact
from compactor.chat import Message
from compactor.formats import load

OUTPUT = "parcel 7 was left at the depot"
HISTORY = [*long_chat(6), {"role": "tool", "content": f"<output>{OUTPUT}</output>"}]
TEXTS = [message["content"] for message in HISTORY[:-1]]
NEW = [Message("user", "Summary.")]


@pytest.mark.parametrize(
    "copy",
    [
        HISTORY,
        [user("hi"), assistant("yo")],
        {str(number): {"body": words} for number, words in enumerate(TEXTS)},
        [{"q": asked, "a": answer} for asked, answer in pairwise(TEXTS)],
        "".join(f"<|turn|>{words}<|end|>" for words in TEXTS),
        json.dumps(HISTORY),
        [{"seen": OUTPUT}],
    ],
    ids=range(7),
)
def test_a_copy_of_the_history_is_dropped_under_any_key(copy):
    record = {"model": "m", "messages": HISTORY, "backup": copy, "meta": {"run": 7, "log": copy}}
    assert written(record, NEW) == {"model": "m", "messages": [user("Summary.")], "meta": {"run": 7}}


@pytest.mark.parametrize("name", FILES)
def test_no_format_carries_a_copy_over(name):
    record = load(as_text(name, FILES[name][1]).encode()).records[0]
    copy = {"backup": [user("COPY"), assistant("COPY")]}
    record = record | copy if isinstance(record, dict) else [record[0] | {"chat_metadata": copy}, *record[1:]]
    assert "COPY" not in json.dumps(written(record, NEW))


def test_keys_that_only_quote_the_chat_are_kept():
    kept = {"title": TEXTS[0], "expected": TEXTS[-1], "system": " ".join(TEXTS), "tools": [{"description": OUTPUT}]}
    kept |= {"chosen": assistant("Better."), "cwd": "/srv/a/long/path/to/the/project"}
    record = {**kept, "messages": [*HISTORY, {"role": "tool", "content": kept["cwd"]}]}
    assert written(record, NEW) == {**kept, "messages": [user("Summary.")]}


@pytest.mark.parametrize("name", FILES)
def test_a_writer_adds_no_turn_that_breaks_alternation(name):
    record = load(as_text(name, FILES[name][1]).encode()).records[0]
    roles = ["user", "assistant", "user"]
    new = written(record, [Message(role, "Words.") for role in roles])
    assert [message.role for message in read(new).messages] == roles


def test_a_gemini_checkpoint_alternates_from_its_setup_on():
    new = written({"authType": "key", "history": gemini_contents()}, NEW)
    assert [turn["role"] for turn in new["history"]] == ["user", "model", "user"]


def test_an_anthropic_request_keeps_every_system_prompt_at_its_root():
    messages = long_chat()
    messages.insert(4, {"role": "system", "content": "Use metres."})
    new = compacted({"system": "Be brief.", "messages": messages})
    assert [block["text"] for block in new["system"]] == ["Be brief.", "Use metres."]
    roles = [message["role"] for message in new["messages"]]
    assert roles == [("user", "assistant")[number % 2] for number in range(len(roles))]


def test_half_an_emoji_is_written_as_a_replacement_character():
    messages = [*long_chat(), user("Cut \ud83d, whole \U0001f600")]
    new = compacted({"note": "\udc00", "messages": messages})
    assert new["note"] == "\ufffd"
    assert new["messages"][-1] == compact(messages).messages[-1] == user("Cut \ufffd, whole \U0001f600")
