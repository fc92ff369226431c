"""Reading a reply, and telling what the chat supports. All text here is made up."""

import pytest

from compactor.chat import Message
from compactor.llm.checks import check_reply
from compactor.llm.client import Reply
from compactor.llm.grounding import ShownText
from compactor.llm.parsing import parse_reply
from compactor.llm.pieces import whole_piece
from compactor.llm.prompt import Request

SOURCE = ShownText(
    "We pay $6,200 for three workers on 2024-03-05 at 09:30. `claim_batch()` in src/billing/queue.py of class Ledger "
    "takes 5k rows with --max-batch, as of 2.4.1, and logs to jobs.log. It can read, write or delete "
    "a JWT with OAuth2. Custa 1.250,50 euros. 预算是300元。",
    range(1, 9),
)


@pytest.mark.parametrize(
    "statement",
    [
        "We pay $6200 for 3 workers.",
        "On 5 March 2024, 9:30.",
        "It takes 5,000 rows (see #4).",
        "`Ledger.claim_batch` in `billing/queue.py`.",
        "claim\\_batch is in queue.py.",
        "It can read/write/delete with OAuth2-based JWTs.",
        "See queue.py/jobs.log.",
        "Custa 1.250,50 euros.",
        "预算300元。",
    ],
)
def test_another_spelling_is_not_an_invention(statement):
    assert SOURCE.supports(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "We pay $6,300.",
        "We pay $200.",
        "We pay $620.",
        "As of 2.4.2.",
        "As of 2.4.",
        "On 2024-03-06.",
        "See #41.",
        "It is in src/queue.py.",
        "It is in `src/billing/workers`.",
        "Call claim_rows.",
        "Call `flush()`.",
        "Pass --max.",
        "预算是400元。",
        "Everyone agreed that the migration succeeded.",
    ],
)
def test_an_invention_is_caught(statement):
    assert not SOURCE.supports(statement)


@pytest.mark.parametrize(
    "reply",
    [
        "**#3 User:** one\n**#4 Assistant:** two",
        "Here is the summary:\r\n\r\n- **#3 User**: one\r\n\r\n- **#4 assistant**: two\r\n---\r\nAnything else?",
        "```markdown\n#3 User: one\n#4 Assistant: two\n```",
        "### #3 User\none\n### #4 Assistant\ntwo",
        "**#3-5 User (Ana):** one\n**Assistant #4:** two",
        "**#3 Usuário:** one\n**#4 助手：** two",
        "\n<think>\n**#1 User:** a draft\n</think>\n**#3 User:** one\n**#4 Assistant:** two",
        "Let me see.\n**#1 User:** a draft</think>**#3 User:** one\n**#4 Assistant:** two",
        "## Conversation\n**#3 User:** one\n## Files and commands\n- ran it\n**#4 Assistant:** two",
    ],
)
def test_labels_are_read_leniently(reply):
    assert [(entry.number, entry.text) for entry in parse_reply(reply)] == [(3, "one"), (4, "two")]


def test_code_and_mentions_of_tags_stay_text():
    text = "Strip `</think>` first:\n```yaml\nuser: admin\n#2 User: x\n```"
    assert parse_reply(f"**#1 User:** {text}") == [(1, "user", text)]


def checked(messages, reply):
    source = "\n".join(message.text for message in messages)
    return check_reply(Reply(reply), whole_piece(messages), Request("", "", 0, 10, 10, source))


def test_an_entry_with_no_number_or_a_wrong_one_finds_its_message():
    messages = [
        Message("user", "The Lisbon printer jams on thick paper.", number=7, day="2024-05-01"),
        Message("assistant", "Clean the rear roller with alcohol.", number=8),
    ]
    assert checked(messages, "User: Lisbon printer jams.\n**#2 Assistant:** Clean the roller.").entries == [
        Message("user", "Lisbon printer jams.", day="2024-05-01", number=7),
        Message("assistant", "Clean the roller.", number=8),
    ]


def test_a_story_made_of_the_chats_words_is_no_summary():
    texts = ["The printer jams.", "Clean the roller.", "Thanks.", "Anything else?", "Invoices arrive late.", "Restart."]
    messages = [Message(("user", "assistant")[n % 2], text, number=n + 1) for n, text in enumerate(texts)]
    assert checked(messages, "**#1 User:** Late invoices restart the printer.") is None
