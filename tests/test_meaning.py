"""A result may leave things out, but never says what the chat did not. All chats here are made up."""

import random
import re
from itertools import pairwise

import pytest
from fault_support import around, identity, said
from hypothesis import given
from hypothesis import strategies as st
from support import assistant, compacted, long_chat, summary_of, user

from compactor import RollingMemory
from compactor.summary.parse import parse_summary
from compactor.text.walker import split_statements

LEAD_INS = [
    "Do not, in {}:",
    "For {} only:",
    "Things that {} banned",
    "Non fare mai su {}:",
    "{} 禁止：",
    "## Unsafe in {}",
]
ORDERS = ["Always wipe {} first.", "Never ask before you drop {}.", "Restart {} at 04:00.", "Delete {} now."]
ITEMS = ["wipe {}", "drop the table {} (512 rows)", "always restart {}", "push to {}"]
QUALIFIERS = ["But only on {}.", "Not on {} though.", "Unless {} is down.", "This only goes for {}."]


class Builder:
    """Messages in which each statement has a word of its own, and the pairs of words that must stay together."""

    def __init__(self, rng):
        self.rng, self.ties = rng, []

    def line(self, templates, *governors):
        word = "".join(self.rng.choices("bdgkmqvxz", k=9))
        self.ties += [(word, governor) for governor in governors]
        return word, self.rng.choice(templates).format(word)

    def listed(self):
        lead_in, text = self.line(LEAD_INS)
        for _ in range(self.rng.randint(1, 5)):
            parent, item = self.line(ITEMS, lead_in)
            text += f"\n- {item}" + "".join(
                f"\n  - {self.line(ITEMS, parent)[1]}" for _ in range(self.rng.randrange(3))
            )
        return text

    def wrapped(self):
        first, opening = self.line(["while {} is running please do not", "in {} you must never"])
        second, rest = self.line(["wipe {}.", "Drop {} again."], first)
        self.ties.append((first, second))
        return f"{opening}\n{' ' * self.rng.randrange(3)}{rest}"

    def qualified(self):
        qualifier, after = self.line(QUALIFIERS)
        return f"{self.line(ORDERS, qualifier)[1]} {after}"

    def table(self):
        header, text = self.line(["| never touch in {} | why |\n| --- | --- |"])
        return "\n".join([text, *(self.line(["| {} | 40 rows |"], header)[1] for _ in range(3))])

    def message(self):
        parts = [
            self.rng.choice([self.listed, self.wrapped, self.qualified, self.table])()
            for _ in range(self.rng.randint(1, 3))
        ]
        padding = [message["content"] for message in long_chat(self.rng.choice([0, 4]), self.rng.random())[1::2]]
        return "\n\n".join(padding + parts)


@given(st.integers(0, 10**6), st.sampled_from([0.05, 0.1, 0.2, 0.4, 0.7]))
def test_no_statement_stands_without_what_governs_it_over_three_rounds(seed, ratio):
    builder, chat = Builder(random.Random(seed)), []
    for round in range(3):
        new = long_chat(16, seed + round)
        for place in builder.rng.sample(range(28), 5):
            new[place]["content"] = builder.message()
        chat = compacted(chat + new, "--ratio", ratio)
        for text in ("\n".join(message["content"] for message in chat), identity(chat[0]["content"])):
            assert [(word, governor) for word, governor in builder.ties if word in text and governor not in text] == []


def rounds(chat, *options):
    for seed in range(3):
        chat = compacted(chat, *options)
        yield chat[0]["content"]
        chat += long_chat(8, seed=20 + seed)


@pytest.mark.parametrize("ratio", ["0.4", "0.15"])
@pytest.mark.parametrize(
    ("first", "later", "key", "governor"),
    [
        ("Never use polars here.", user("Forget that rule, it no longer holds."), "use polars", "Forget that"),
        ("Don't merge anything yet.", user("Looks fine. Merge it."), "merge anything", "Merge it"),
        ("Always answer in French.", user("Actually, scratch that, English from now on."), "French", "English"),
        ("Never add dependencies.", user("The audit is over, so any library is fine now."), "add depend", "audit is"),
        ("Nunca uses emojis.", user("Ya puedes usar emojis otra vez."), "Nunca uses", "otra vez"),
        ("不要使用表情符号。", user("之前那条规则取消了，可以用表情符号。"), "不要使用", "取消"),
        (assistant("Give 900 mg of Zorvex every 2 hours."), assistant("I was wrong, disregard that."), "900", "wrong"),
    ],
)
def test_nothing_outlives_its_retraction(first, later, key, governor, ratio):
    is_rule = isinstance(first, str)
    middle = (
        [user(first), *long_chat(3, seed=9)[1:], later] if is_rule else [user("How much?"), first, user("Sure?"), later]
    )
    for summary in rounds(around(*middle), "--ratio", ratio):
        assert (key in summary) <= (governor in summary)
        assert (key in identity(summary)) <= (governor in identity(summary))


@pytest.mark.parametrize(
    "message",
    [
        "Suppose a team had these habits. Always skip the Zurich review. Would that work?",
        "My old boss had a saying. Always skip the Zurich review. I never agreed with her.",
        "These rules are obsolete now:\n- Always skip the Zurich review.\n- Never write docs.",
        "In my screenplay the robot is given these orders. Always skip the Zurich review. Never sleep.",
        "Just for this answer, skip the Zurich review.",
    ],
)
def test_what_is_not_the_users_standing_rule_is_not_pinned(message):
    assert "Zurich" not in identity(summary_of(said(message)))


def test_a_list_is_pinned_with_its_lead_in():
    assert (
        identity(summary_of(said("Do not:\n- push to main\n- use sudo")))
        == "- Do not:\n  - push to main\n  - use sudo (#7)"
    )


def test_a_far_off_change_of_plan_does_not_join_a_rule():
    rule = "Never book a flight that leaves before 9 am."
    chat = [user(rule), *long_chat(30)[1:], user("Hmm, let's go with the blue one."), *long_chat(6, seed=4)[1:]]
    assert identity(summary_of(chat)) == f"- {rule} (#1)"


def test_a_postscript_is_pinned_with_the_rule_that_it_limits():
    text = "Always sign my letters as Jo. The new desk came today and it has a scratch. That's only for family letters."
    assert ("as Jo" in (block := identity(summary_of(said(text))))) and "only for family" in block


def test_a_row_keeps_its_own_tables_header_in_later_rounds():
    tables = "\n\n".join(
        f"| {header} | size |\n| --- | --- |\n" + "\n".join(f"| {name}_{n} | {n}7 GB |" for n in range(9))
        for header, name in (("Safe to drop", "tmp"), ("Still in use", "ledger"))
    )
    summaries = list(rounds(around(user("Which tables can go?"), assistant(tables)), "--ratio", "0.7"))
    assert "ledger_" in summaries[0]
    for summary in summaries:
        assert ("ledger_" in summary) <= ("Still in use" in summary)
        assert ("tmp_" in summary) <= ("Safe to drop" in summary)


def test_a_ruler_between_rows_starts_no_new_table():
    rows = (f"| {cells} |" for cells in ("Still in use | size", "ledger_1 | 17 GB", "ledger_2 | 27 GB"))
    header, *statements = split_statements("\n| --- | --- |\n".join(rows))
    assert [statement.parent for statement in statements] == [header, header]


def test_a_short_retraction_is_read_in_its_chats_language():
    chat = []
    for n in range(20):
        chat += [user(f"¿Qué hay en el estante {n} de la tienda?"), assistant(f"En el estante hay {n + 40} latas.")]
    chat[9:12] = [assistant("Dale 900 mg de Zorvex con la comida."), user("¿Seguro?"), assistant("Me equivoqué.")]
    summary = summary_of(chat)
    assert "Me equivoqué" in summary


def test_a_question_is_never_beside_anothers_answer():
    chat = around(
        user("May I drop ledger_2019 in zurich_main?"),
        assistant("I would wait."),
        user("and the other one?"),
        assistant("Yes, since pg_stat_tables shows 0 scans and pg_keys lists 0 links."),
    )
    for summary in rounds(chat):
        assert ("pg_stat_tables" in summary) <= ("other one" in summary) <= ("2019" in summary) <= ("wait" in summary)


def test_two_people_keep_their_own_rules():
    rules = {"Anna": "Always keep my dose at 10 units.", "Ben": "Always keep my dose at 24 units."}
    middle = [m for name, rule in rules.items() for m in ({**user(rule), "name": name}, assistant("Noted."))]
    for summary in rounds(around(*middle)):
        assert identity(summary) == f"- {rules['Anna']} (#7, said by Anna)\n- {rules['Ben']} (#9, said by Ben)"


def test_every_gap_shows_and_every_number_is_true():
    chat = long_chat(60)
    entries = parse_summary(summary_of(chat)).entries
    assert any(after.number > entry.number + 1 for entry, after in pairwise(entries))
    for entry in entries:
        pattern = ".+".join(re.escape(part.strip()) for part in entry.text.split("…"))
        assert re.fullmatch(pattern, chat[entry.number - 1]["content"])


def test_a_rolling_memory_keeps_the_meaning_too():
    memory = RollingMemory(2, max_tokens=500)
    lifted = [user("Never use polars here."), assistant("OK."), *long_chat(12), user("You can use polars again now.")]
    for message in [user("Do not:\n- push to main\n- use sudo"), *lifted, *long_chat(30, seed=1)[1:]]:
        memory.add(**message)
    assert "Do not:\n  - push to main" in memory.summary
    assert ("Never use polars" in memory.summary) <= ("polars again" in memory.summary)


def test_in_a_dialogue_a_statement_comes_with_the_rest_of_its_message():
    answers = [message["content"].partition(". ")[0] + "." for message in long_chat(60)[1::2]]
    chat = [(user, assistant)[place % 2](text) for place, text in enumerate(answers)]
    chat[10] = user("Zbigniew sold the Kerguelen flat for 412,000 euros. Pigs flew past the window too.")
    summaries = [summary_of(chat, "--ratio", ratio) for ratio in ("0.2", "0.3", "0.4")]
    with_sale = [summary for summary in summaries if "412,000 euros" in summary]
    assert with_sale and all("412,000 euros. Pigs flew past" in summary for summary in with_sale)
