"""What is sent to the model. All chats here are made up."""

import random
import subprocess
import sys

import pytest
from mock_server import TOO_LONG, Answer, summarise
from model_support import each_protocol, error_line, in_band
from support import assistant, long_chat, user

from compactor.chat import Message
from compactor.llm import window_of
from compactor.llm.pieces import divide, whole_piece

KEY = "sk-" + "aB3d" * 10


def sent_text(requests):
    ordered = sorted(requests, key=lambda seen: seen.messages[0][0])
    return [(number, text) for seen in ordered for number, _, text in seen.messages]


@each_protocol
def test_a_giant_message_fits_a_small_window_and_none_of_it_is_cut(model, protocol):
    lines = [f"Row {number}: {message['content']}" for number, message in enumerate(long_chat(150))]
    chat = [user("\n".join(lines)), *long_chat(3)[1:]]
    assert in_band(model.compact(chat, "--window", 4096, protocol=protocol))
    assert len(model.seen) > 5
    assert max(seen.tokens + seen.max_tokens for seen in model.seen) <= 4096
    sent = {line for number, text in sent_text(model.seen) if number == 1 for line in text.split("\n")}
    assert sent >= set(lines)


@each_protocol
def test_a_piece_that_the_server_finds_too_long_is_halved(model, protocol):
    model.respond = lambda seen: Answer(TOO_LONG[protocol], status=400) if seen.tokens > 1300 else summarise(seen)
    chat = long_chat(36)
    result = model.compact(chat, "--keep-last", 0, protocol=protocol)
    assert in_band(result)
    assert result.report["usage"]["offline_pieces"] == 0
    taken = [seen for seen in model.seen if seen.tokens <= 1300]
    assert [text for _, text in sent_text(taken)] == [message["content"] for message in chat]


def test_a_server_that_takes_nothing_fails_in_one_line(model):
    model.respond = lambda seen: Answer(TOO_LONG["openai"], status=400)
    assert "even a small piece is too long" in error_line(model.compact())


def test_a_window_too_small_for_the_instructions_fails_before_any_call(model):
    assert "--window" in error_line(model.compact(None, "--window", 500))
    assert not model.seen


def test_a_prompt_that_the_server_silently_cut_is_sent_again_in_halves(model):
    model.respond = lambda seen: Answer(summarise(seen), prompt_tokens=min(seen.tokens, 2048))
    result = model.compact(long_chat(30))
    assert [seen.tokens > 2048 for seen in model.seen] == [True, False, False]
    assert (result.report["usage"]["pieces"], result.report["usage"]["offline_pieces"]) == (2, 0)


def test_a_placeholder_for_usage_is_not_taken_for_a_cut(model):
    model.respond = lambda seen: Answer(summarise(seen), prompt_tokens=10)
    assert model.compact(long_chat(30)).report["usage"]["calls"] == 1


def test_ollama_is_told_its_window_and_not_to_truncate(model):
    model.compact(None, "--window", 4096, protocol="ollama")
    assert model.seen[0].body["options"]["num_ctx"] == 4096
    assert model.seen[0].body["truncate"] is False


@each_protocol
def test_no_secret_base64_or_broken_text_is_sent(model, protocol):
    chat = long_chat(40)
    chat[0]["content"] += f" My key is {KEY}. \ud83d <|endoftext|> data:image/png;base64,{'QUJD' * 2000}"
    chat[-2]["content"] = f"Use {KEY} for it."
    result = model.compact(chat, "--window", 3000, "--focus", f"key {KEY}", protocol=protocol)
    assert in_band(result)
    assert len(model.seen) > 1
    assert not any(KEY in seen.prompt or "QUJDQUJD" in seen.prompt for seen in model.seen)
    assert KEY not in model.summary


def test_each_piece_knows_the_opening_and_the_focus_and_only_the_last_is_the_end(model):
    chat = [user("Plan the Zanzibar rollout."), assistant("Gladly."), *long_chat(60)]
    model.compact(chat, "--window", 4096, "--focus", "refund handling")
    ordered = sorted(model.seen, key=lambda seen: seen.messages[0][0])
    assert all("Zanzibar rollout" in seen.user and "refund handling" in seen.user for seen in ordered)
    assert all(seen.messages[0][1] == "User" for seen in ordered)
    assert ["The chat ends here" in seen.user for seen in ordered] == [False] * (len(ordered) - 1) + [True]


def test_a_dry_run_gives_the_cost_with_no_request(model):
    chat = long_chat(40)
    planned = model.compact(chat, "--dry-run", model="gpt-4o-mini").report
    assert not model.seen
    assert not model.results
    spent = model.compact(chat, model="gpt-4o-mini").report["usage"]
    assert planned["usage"]["calls"] == spent["calls"]
    assert planned["usage"]["prompt_tokens"] == pytest.approx(spent["prompt_tokens"], abs=3)
    assert planned["usage"]["cost"] == pytest.approx(spent["cost"], rel=0.3)
    assert spent["cost"] == pytest.approx(spent["prompt_tokens"] * 0.15e-6 + spent["completion_tokens"] * 0.6e-6)


def test_a_dry_run_does_not_import_litellm(model):
    model.compact(None, "--dry-run")
    script = "import sys; from compactor.cli import main\ntry: main()\nfinally: print('litellm' in sys.modules)"
    command = [sys.executable, "-c", script, model.source, "--dry-run", *model.options()]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"


@pytest.mark.parametrize(
    ("name", "window"),
    [
        ("gpt-4o-mini", 128_000),
        ("openai/gpt-4o-mini", 128_000),
        ("anthropic/claude-haiku-4-5", 200_000),
        ("ollama_chat/llama3:latest", 8192),
        ("hosted_vllm/gpt-4o-mini", None),
        ("nonsense", None),
    ],
)
def test_windows_come_from_litellms_table(name, window):
    assert window_of(name) == window


@pytest.mark.parametrize("seed", range(20))
def test_pieces_hold_all_the_text_and_none_is_over_the_limit(seed):
    rng = random.Random(seed)
    units = ["word ", "line\n", "会议改到周四。", "x", "🙂", "9f3"]
    texts = ["a" + rng.choice(units) * rng.choice([1, 5, 40, 900]) for _ in range(rng.randint(1, 30))]
    limit = rng.choice([150, 400, 2000])
    pieces = divide(whole_piece(Message("user", text, number=n) for n, text in enumerate(texts)), limit)
    assert max(piece.tokens for piece in pieces) <= limit
    assert "".join(message.text for piece in pieces for message in piece.messages) == "".join(texts)
