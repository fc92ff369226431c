"""--ratio, --max-tokens, --keep-last, --pin, --focus and --strip-only."""

import json
import random
from itertools import cycle

import pytest
from support import SAMPLES, assistant, compacted, long_chat, run, size, summary_of, user

from compactor.summary.parse import parse_summary


def test_the_smaller_ceiling_applies():
    chat = long_chat(80)
    assert 450 <= size(compacted(chat, "--max-tokens", "500")) <= 500
    assert size(compacted(chat, "--max-tokens", "5000", "--ratio", "10%")) <= size(chat) / 10


@pytest.mark.parametrize("count", [0, 1, 5])
def test_keep_last_keeps_exactly_that_many(count):
    chat = long_chat()
    assert compacted(chat, "--keep-last", count)[1:] == chat[len(chat) - count :]


def test_kept_text_wins_over_the_ratio_and_says_so_but_fails_past_max_tokens():
    chat = json.dumps(long_chat())
    report = run("-", "--keep-last", "50", "-n", "--json", stdin=chat).report
    assert report["ratio"] > 0.4 and "over the ratio" in report["notes"][0]
    failed = run("-", "--keep-last", "50", "--max-tokens", "300", stdin=chat)
    assert (failed.code, failed.out) == (1, "") and "--max-tokens" in failed.err


def test_pins_are_kept_word_for_word_and_once():
    pins = ["--pin", "Budget:  €40 *net*", "--pin", "Be brief."]
    again = summary_of(compacted(long_chat(), *pins) + long_chat(seed=1), *pins)
    assert parse_summary(again).identity.fixed == "Budget:  €40 *net*\nBe brief."


def test_focus_favours_its_topic():
    chat = long_chat(80)
    assert summary_of(chat, "--focus", "coupon").count("coupons") > 1.5 * summary_of(chat).count("coupons")


def test_a_system_prompt_stays_above_and_outside_the_budget():
    system = {"role": "system", "content": "You are terse. " * 500}
    new = compacted([system, *long_chat()])
    assert new[0] == system and new[1]["role"] == "user" and size(new) <= 0.4 * size(long_chat())


def test_strip_only_keeps_every_word_and_a_line_for_each_call():
    old = json.loads((SAMPLES / "billing.json").read_bytes())
    new = "\n".join(message["content"] for message in compacted(old, "--strip-only")["messages"])
    for message in old["messages"]:
        assert message["role"] == "tool" or (message["content"] or "") in new
        assert message.get("reasoning_content", "\0") not in new
    assert ": pytest billing -q]" in new


def test_a_chat_of_repeats_is_not_padded():
    chat = [user("Is it up?"), assistant("The gateway is up and serving requests.")] * 200
    assert size(compacted(chat)) < 0.05 * size(chat)


def test_days_and_names_come_from_the_file_and_read_back():
    people = cycle(["Ines", "Tom", "Omar", "Tom"])
    chat = [{**m, "name": next(people), "timestamp": f"2024-05-0{3 + n // 40}"} for n, m in enumerate(long_chat())]
    summary = summary_of(chat)
    assert summary.count("[2024-05-04]") == 1 and "\nTom: " in summary
    for entry in parse_summary(summary).entries:
        assert (entry.name, entry.day) == (chat[entry.number - 1]["name"], chat[entry.number - 1]["timestamp"])


@pytest.mark.parametrize("ratio", [0.4, 0.2])
def test_the_band_holds_where_tokens_are_hard_to_estimate(ratio):
    rng = random.Random(0)
    chat = [(user, assistant)[n % 2](f"Build {rng.randbytes(20).hex()} is next.") for n in range(1200)]
    assert ratio * 0.95 <= size(compacted(chat, "--ratio", ratio)) / size(chat) <= ratio
