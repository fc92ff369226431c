"""Several speakers in one role keep their names."""

import pytest
from app_files import FILES, as_text
from reading import chain, named, written
from support import assistant, user

from compactor.chat import Message
from compactor.formats import load

PEOPLE = [("user", "Mira", "No dairy for me."), ("user", "Olu", "I eat anything."), ("assistant", None, "Noted.")]
KINDS = {"user": "human", "assistant": "ai"}
GROUPS = {
    "openai": [{"role": role, "name": name, "content": words} for role, name, words in PEOPLE],
    "langchain": [{"type": KINDS[role], "data": {"name": name, "content": words}} for role, name, words in PEOPLE],
    "sharegpt": {"conversations": [{"from": role, "name": name, "value": words} for role, name, words in PEOPLE]},
    "sillytavern": [{"name": name or "Chef", "is_user": role == "user", "mes": words} for role, name, words in PEOPLE],
    "open-webui": {"chat": {"messages": [{"role": r, "user": {"name": n}, "content": w} for r, n, w in PEOPLE]}},
    "chatgpt": {
        "mapping": {
            words: {"message": {"author": {"role": role, "name": name}, "content": {"parts": [words]}}}
            for role, name, words in PEOPLE
        }
    },
}


@pytest.mark.parametrize("app", GROUPS)
def test_names_are_read_and_stay_out_of_the_text(app):
    assert named(GROUPS[app]) == PEOPLE


@pytest.mark.parametrize("name", FILES)
def test_a_name_is_written_in_its_field_or_else_before_the_text(name):
    document = load(as_text(name, FILES[name][1]).encode())
    messages = [Message("user", "Hi.", name="Mira"), Message("assistant", "Hello."), Message("user", "Me!", name="Olu")]
    read_back = named(written(document.records[0], messages))
    if document.format.has_names:
        assert read_back == [(message.role, message.name, message.text) for message in messages]
    else:
        assert [words for _, _, words in read_back] == ["Mira: Hi.", "Hello.", "Olu: Me!"]


def test_a_name_is_written_as_openai_takes_it():
    assert written([user("Hi.")], [Message("user", "Hi.", name="Mira Holt")])[0]["name"] == "Mira_Holt"


def test_an_unknown_role_speaks_under_its_name_unless_it_is_the_apps_record():
    roles = ("Tenant", "billing_agent", "toolResult", "status")
    messages = [assistant("Hello."), *({"role": role, "content": "Words."} for role in roles)]
    assert named(messages)[1:] == [("user", "Tenant", "Words."), ("assistant", "billing_agent", "Words.")]


def test_a_narrator_stays_one_and_makes_no_group():
    lines = [
        {"name": "Ada", "is_user": False, "mes": "Come in."},
        {"name": "Story", "is_user": False, "mes": "It rains.", "extra": {"type": "narrator"}},
    ]
    assert (
        named(lines) == named(written(lines)) == [("assistant", None, "Come in."), ("assistant", "Story", "It rains.")]
    )
    assert written(lines)[1]["name"] == "Ada"


def test_channel_messages_are_their_senders_words():
    sent = "\n".join(f'<channel source="chat" user="{name}">\n{words}\n</channel>' for _, name, words in PEOPLE[:2])
    marks = {"isMeta": True, "origin": {"kind": "channel"}}
    assert named(chain(("user", f"News:\n{sent}\nReply there.", marks), ("assistant", "Noted."))) == PEOPLE
