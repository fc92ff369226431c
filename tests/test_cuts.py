"""A cut must not join things that the chat kept apart, or change what was typed. All chats here are made up."""

import pytest
from app_files import claude_line
from fault_support import around, call, identity, said
from support import assistant, compacted, long_chat, summary_of, user

PADDING = "There is more than one way to look at a thing like this, and it is as well to go over it slowly. " * 3
FACT = "The Zanzibar feed in `kerguelen/feed.py` drops 412 rows at 04:00."


def summaries_with(text, chat):
    """At each size that keeps the text."""
    found = [summary_of(chat, "--ratio", ratio) for ratio in ("0.05", "0.1", "0.2", "0.3", "0.4")]
    assert any(text in summary for summary in found)
    return [summary for summary in found if text in summary]


def answered(text):
    return around(user("Go on."), assistant(f"{PADDING}\n\n{text}\n\n{PADDING}"))


@pytest.mark.parametrize("labels", [("**Option A: wait.** So.", "**Option B: mend it.** So."), ("Post 1:", "Post 2:")])
def test_a_sentence_of_a_numbered_section_comes_with_its_own_label(labels):
    text = f"{labels[0]}\n\n{PADDING}\n\n{labels[1]}\n\n{PADDING}\n\n{FACT}"
    assert all(labels[1].strip("*")[:6] in summary for summary in summaries_with(FACT, answered(text)))


def test_the_terms_of_a_condition_stay_together():
    text = f"It is now left out only if:\n\n1. It is the one in use, or\n2. {FACT}"
    assert all("the one in use, or" in summary for summary in summaries_with(FACT, answered(text)))


@pytest.mark.parametrize("question", ["**Should it be so?**\n\n", "And should it be so? "])
def test_a_no_comes_with_the_speakers_own_question(question):
    summaries = summaries_with("drops 412 rows", answered(f"{PADDING}{PADDING}\n\n{question}No, t{FACT[1:]}"))
    assert all("hould it be so?" in summary for summary in summaries)


def test_a_sentence_goes_on_after_a_quoted_question():
    text = f'It is like asking "who is it?" and t{FACT[1:]}'
    assert all(text in summary for summary in summaries_with("drops 412 rows", answered(text)))


def test_a_link_keeps_a_label_that_is_a_word():
    text = f"Install [zanzibar](https://zanzibar.example/) first: t{FACT[1:]}"
    assert all(text in summary for summary in summaries_with("drops 412 rows", answered(text)))


def test_a_line_that_a_diff_adds_is_not_shown_as_removed():
    assert all(f"+ {FACT}" in summary for summary in summaries_with(FACT, said(f"+ {FACT}\n\nIs that clear?")))


def test_a_yes_comes_with_both_halves_of_a_question():
    asking = assistant(f"{PADDING}\n\nShould it be as it was? Or is each Quito batch a single step?")
    summaries = summaries_with(
        "drops 412 rows", around(user("Go on."), asking, user(f"yes, t{FACT[1:]}"), assistant("Good."))
    )
    assert all("as it was? Or is each" in summary for summary in summaries)


def test_a_few_words_after_a_question_come_with_it():
    asking = assistant(f"{FACT}\n\n{PADDING}\n\n{PADDING}\n\nDo you want a long entry for it or a short one?")
    chat = around(user("Go on."), asking, user("Zbigniew wants 12 Kerguelen lines in `NEWS.md`"), assistant("Good."))
    assert all("a long entry for it" in summary for summary in summaries_with("12 Kerguelen lines", chat))


def test_a_step_that_opens_with_a_pronoun_comes_with_the_step_before():
    found = "It is called 412 times for each file in `kerguelen/feed.py`, so the Zanzibar walk is slow."
    steps = assistant("Let me have a look at the helper."), *call(1, "Read", {"file_path": "a.py"}), assistant(found)
    assert all("look at the helper" in summary for summary in summaries_with(found, around(user("Go on."), *steps)))


def test_a_request_that_was_typed_again_does_not_stand_alone():
    start = "There is a comment on it that came in today, and it is about what we did there, so please"
    chat = [user(f"{start} answer it"), user(f"{start} see if it is so"), assistant("Good."), *long_chat(40)]
    assert all("see if it is so" in summary for summary in summaries_with("answer it", chat))


def test_a_rule_that_ends_in_a_bare_not_is_pinned_with_what_it_is_about():
    about = "It may seem natural to set the two Zanzibar feeds side by side, and to go on at some length about how"
    text = f"{about} the one differs from the other in its rows and its hours. Going forward I prefer that you dont"
    block = identity(summary_of(said(text)))
    assert "I prefer that you dont" in block and "side by side" in block


def test_open_work_in_an_apps_summary_comes_with_how_it_ended():
    turns = [
        ("user", f"1. Primary Request:\n{PADDING}\n\n2. Pending Tasks:\n- {FACT}"),
        ("assistant", f"As far as anyone can tell, all of what there was to do is as it should be. {PADDING}"),
        *((message["role"], message["content"]) for message in long_chat(40)),
    ]
    lines = [
        claude_line(str(n), str(n - 1) if n else None, *turn, isCompactSummary=not n) for n, turn in enumerate(turns)
    ]
    for ratio in ("0.1", "0.2"):
        summary = compacted(lines, "--to", "openai", "--ratio", ratio)["messages"][0]["content"]
        assert FACT in summary and "is as it should be" in summary


def test_an_answer_to_a_parent_agent_is_not_shown_as_the_answer_to_the_user():
    prompt = assistant("Review the Zanzibar feed.") | {"name": "parent agent"}
    chat = [*long_chat(40), user("Keep going."), assistant("Done."), prompt, assistant(FACT)]
    assert "Keep going." not in [message["content"] for message in compacted(chat)]
