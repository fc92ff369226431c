"""What the identity block holds, and what it must not. All chats here are made up."""

import pytest
from fault_support import CLOSE, OPEN, around, call, identity, said
from support import SAMPLES, assistant, compacted, long_chat, run, summary_of, user

from compactor.summary.parse import parse_summary


@pytest.mark.parametrize(
    "rule",
    [
        "Don't commit anything until I say so.",
        "we should not touch the default ssh config",
        "do meaningful commits along the way",
        "Use tabs, but not in the YAML files.",
        "Always use tabs. But not in the YAML files.",
        "I guess we should stick to 5k batches as a default",
        "keep every PR <300 lines; always use snake_case names",
        "A partir de ahora, responde siempre en español.",
        "Nunca faça push direto na main.",
        "Ne modifie jamais les fichiers de migration.",
        "Bitte verwende ab jetzt immer metrische Einheiten.",
        "Никогда не удаляй файлы без моего разрешения.",
        "以后所有回答都用中文，不要用表情。",
        "今後は必ず敬語で答えてください。",
    ],
)
def test_a_rule_is_pinned_whole(rule):
    assert f"- {rule} (#7)" in identity(summary_of(said(rule)))


@pytest.mark.parametrize(
    "message",
    [
        "I got this review:\n\nEmpty input is never tested. Always validate it first.\n\nIs that fair?",
        "Review of PR 12\n\nEmpty input is never tested. Always validate it first.",
        "What is this about?\n```\n# Always validate the input. It is never tested.\n```",
        "> Always validate the input, it is never tested.\n\nTrue?",
        'The wiki says "Always validate the input, as it is never tested" but who wrote it?',
        "Is this email rude?\n\nHi all,\nAlways validate the input from now on.\nThanks",
        "lint: Always validate the input.\nlint: Never skip it.\nlint: It is never tested.",
    ],
)
def test_pasted_text_is_not_pinned(message):
    block = identity(summary_of(said(message)))
    assert "validate" not in block and "never tested" not in block


def test_only_the_user_makes_rules():
    rule = "Always deploy on Fridays."
    assert "Fridays" not in identity(summary_of(around(user("Any news?"), assistant(rule), *call(1, "read", {}, rule))))


def test_a_rule_changed_after_it_was_pinned_leaves_the_block():
    first = compacted(said("Always use a timeout of 30s."))
    block = identity(summary_of([*first, user("Make the timeout 90s instead."), *long_chat(30, seed=5)]))
    assert block == "- Make the timeout 90s instead. (#89, replaces #7)"


def test_five_rounds_give_one_flat_summary_with_no_drift():
    rule, block = "Don't commit anything until I say so.", "I am  Ada;\n\ttabs stay."
    chat = said(rule)
    chat[0] = user(f"{OPEN}\n{block}\n{CLOSE}\nHello there.")
    everything = ""
    for round in range(5):
        everything += "\n".join(message["content"] for message in chat)
        earlier = parse_summary(chat[0]["content"])
        chat = compacted(chat)
        summary = chat[0]["content"]
        assert summary.count(OPEN) == summary.count("# Chat Summary") == summary.count(rule) == 1
        assert identity(summary) == f"{block}\n- {rule} (#7)"
        old = [m for m in parse_summary(summary).entries if earlier and m.number < earlier.header.following[0]]
        assert all(piece.strip() in everything for m in old for line in m.text.split("\n") for piece in line.split("…"))
        chat += long_chat(25, seed=10 + round)


def test_bans_that_differ_by_a_number_do_not_replace_each_other():
    bans = ["Never touch table 13.", "Never touch table 14."]
    block = identity(summary_of(around(user(bans[0]), assistant("OK."), user(bans[1]), assistant("OK."))))
    assert block == f"- {bans[0]} (#7)\n- {bans[1]} (#9)"


def test_a_list_of_rules_ends_with_its_list():
    message = "Ground rules:\n- short answers\n- metric units\n\nThe weather in Tartu turned out fine."
    assert identity(summary_of(said(message))) == "- Ground rules:\n  - short answers\n  - metric units (#7)"


def test_a_commands_output_is_not_pinned_but_the_remark_after_it_is():
    message = "$ shop help\nAlways validate the input.\n\nNever skip the checks.\n\nFrom now on, run it with --safe."
    assert identity(summary_of(said(message))) == "- From now on, run it with --safe. (#7)"


@pytest.mark.parametrize(
    ("rule", "later"),
    [
        ("Never delete the production database.", "You can delete the test database now."),
        ("Don't commit the .env file.", "You can commit the README now."),
        ("Always use port 8080 for the API.", "Use port 5433 for the database instead."),
        ("Always keep the read timeout at 30s.", "Make the connect timeout 5s instead."),
    ],
)
def test_a_change_to_something_else_unseats_no_rule(rule, later):
    assert rule in identity(summary_of(around(user(rule), assistant("OK."), user(later), assistant("OK."))))


def test_a_swap_unseats_a_choice():
    old, new = "Always use Redis for the queue.", "Actually, let's use RabbitMQ for the queue instead."
    assert identity(summary_of(around(user(old), assistant("OK."), user(new), assistant("OK.")))) == f"- {new} (#9)"


def test_a_rule_is_found_before_its_reason():
    rule = "The JSON from /api/search must not change at all, the phone app parses it and old versions hang around."
    assert rule in identity(summary_of(said(rule)))


def test_a_pinned_amount_never_stands_without_the_new_one():
    summary = run(SAMPLES / "viagem.json", "--ratio", "0.2", "-o", "-").out
    assert "7.000" not in summary or "8.500" in summary


def test_with_little_room_a_rule_that_stands_alone_is_pinned_before_a_whole_exchange():
    summary = run(SAMPLES / "billing.json", "-o", "-", "--to", "markdown").out
    assert "Never change a test just to make it pass" in identity(summary)
    assert "no new dependencies please" in summary
