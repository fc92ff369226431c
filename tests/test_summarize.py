"""`summarize` always gives text that fits."""

import json

import pytest
from support import SAMPLES, assistant, long_chat, user

from compactor import NotAChatError, UsageError, summarize
from compactor.tokens import count_tokens

RULE = "Never push to the release branch."
LONG = " ".join(message["content"] for message in long_chat(30))
CHATS = {
    "sample": json.loads((SAMPLES / "billing.json").read_bytes())["messages"],
    "tiny": [user("hi"), assistant("hello")],
    "one long request": [user(LONG)],
    "one long word": [user("x" * 20_000), assistant("That is long.")],
    "a large identity block": [user(f"[IDENTITY BLOCK]\n{LONG}\n[/IDENTITY BLOCK]"), *long_chat(3)[1:]],
    "only rules": [message for n in range(60) for message in (user(f"Never edit table_{n}."), assistant("Noted."))],
    "only a system prompt": [{"role": "system", "content": "Be brief."}],
    "nothing": [],
}


@pytest.mark.parametrize("name", CHATS)
def test_any_chat_fits_any_size_also_in_a_second_round(name):
    earlier = [user(summarize(CHATS[name], 1500) or "Hello."), *long_chat(2)[1:]]
    for tokens in (1, 20, 60, 99, 100, 160, 700):
        assert count_tokens(summarize(CHATS[name], tokens)) <= tokens
        assert count_tokens(summarize(earlier, tokens)) <= tokens


@pytest.mark.parametrize("tokens", [80, 300, 1000])
def test_the_room_is_used_and_the_rule_kept(tokens):
    text = summarize([user(RULE), *long_chat()[1:]], tokens)
    assert RULE in text and count_tokens(text) > 0.7 * tokens


def test_a_chat_that_fits_keeps_all_that_it_says():
    chat = [user("Which port does the ledger use?"), assistant("It listens on 8443."), user("And the mailer?")]
    assert all(message["content"] in summarize(chat, 500) for message in chat)


def test_a_rule_and_a_pin_outlast_five_rounds_in_one_flat_summary():
    text = summarize([user(RULE), *long_chat(10)[1:]], 400, pin="Answer in Welsh.")
    for seed in range(5):
        text = summarize([user(text), *long_chat(10, seed)], 400)
    assert [text.count(words) for words in (RULE, "Answer in Welsh.", "# Chat Summary")] == [1, 1, 1]


def test_a_pin_that_cannot_fit_is_left_out_whole_with_a_warning():
    with pytest.warns(UserWarning, match="does not fit"):
        text = summarize(long_chat(5), 200, pin=["Dewi " * 300, "Answer in Welsh."])
    assert count_tokens(text) <= 200 and "Answer in Welsh." in text and "Dewi" not in text


def test_the_focus_gets_the_room():
    assert summarize(long_chat(), 400, focus="Osaka").count("Osaka") > summarize(long_chat(), 400).count("Osaka")


@pytest.mark.parametrize(
    ("messages", "tokens", "error"), [("hello", 100, UsageError), ([1, 2], 100, NotAChatError), ([], 0, UsageError)]
)
def test_bad_arguments_are_refused(messages, tokens, error):
    with pytest.raises(error):
        summarize(messages, tokens)
