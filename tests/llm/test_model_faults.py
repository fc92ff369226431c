"""Servers that refuse, fail or keep us waiting."""

import json
import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import nullcontext

import pytest
from mock_server import Answer, summarise
from model_support import each_protocol, error_line, in_band
from support import COMMAND, long_chat, run, save

from compactor.errors import EngineError
from compactor.llm import client
from compactor.llm.catalogue import describe
from compactor.llm.endpoint import find_endpoint
from compactor.llm.model_summariser import MOST_AT_ONCE
from compactor.llm.prompt import Request
from compactor.llm.traffic import Traffic

SMALL_PIECES = ("--window", 2500)
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


def cached(model):
    return list(model.folder.parent.glob("cache/*/*"))


def answers(*first):
    queue = list(first)
    return lambda seen: queue.pop(0) if queue else summarise(seen)


@each_protocol
@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Answer("unauthorized", status=401), "_API_KEY"),
        (Answer("model 'mock' not found", status=404), "answered 404 (model 'mock' not found); "),
        (Answer("insufficient_quota: check your plan", status=429), "out of credit"),
        (Answer("no such\nregion", status=400), "region"),
        (Answer(raw=b"<html>Sign in</html>", headers={"Content-Type": "text/html"}), "--api-base"),
        (Answer("slow down", status=429, headers={"Retry-After": "3600"}), "60 minutes"),
    ],
)
def test_a_lasting_fault_is_one_line_and_no_file(model, protocol, answer, advice):
    model.respond = lambda seen: answer
    assert advice in error_line(model.compact(protocol=protocol))
    assert len(model.seen) == 1
    assert not model.results


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_a_missing_key_and_a_wrong_one_are_told_apart(model, monkeypatch, protocol):
    name, key = "COMPACT_API_KEY", "made-up-and-shapeless"
    model.respond = lambda seen: Answer(f"No such key as {seen.key}", status=401)
    assert error_line(model.compact(protocol=protocol)).endswith(f"needs a key (No such key as none); set {name}")
    monkeypatch.setenv(name, key)
    line = error_line(model.compact(protocol=protocol))
    assert line.endswith(f"rejected the key (No such key as [secret]); check {name}")
    assert model.seen[-1].key == key


@each_protocol
@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer("No endpoints match your data policy", status=404), "(No endpoints match your data policy)"),
        (Answer(raw=b'{"detail":"No such route"}', status=404), "(No such route)"),
        (Answer(raw=b"<html><h1>No such site</h1></html>", status=404), "(No such site)"),
        (Answer("This key was revoked on Monday", status=401), "(This key was revoked on Monday)"),
        (Answer("The team's budget is spent", status=402), "budget is spent)"),
        (Answer("model requires more system memory (9 GiB) than is available", status=500), "(9 GiB)"),
        (Answer("llama runner has terminated: cudaMalloc failed: out of memory", status=500), "too little memory"),
    ],
)
def test_a_lasting_fault_keeps_the_servers_reason(model, protocol, answer, reason):
    model.respond = lambda seen: answer
    line = error_line(model.compact(protocol=protocol))
    assert reason in line and "ollama pull" not in line
    assert len(model.seen) == 1


def test_a_model_that_ollama_lacks_is_to_be_pulled(model):
    model.respond = lambda seen: Answer("model 'mock' not found", status=404)
    assert error_line(model.compact(protocol="ollama")).endswith("run `ollama pull mock`")


@pytest.mark.filterwarnings("ignore:::pydantic")
def test_geminis_wait_is_read_from_its_error(model, monkeypatch):
    waits = []
    monkeypatch.setattr(Traffic, "slow_down", lambda self, seconds: waits.append(seconds))
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"}]
    error = {"code": 429, "message": "You exceeded your quota.", "status": "RESOURCE_EXHAUSTED", "details": details}
    reply = {"candidates": [{"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}]}
    queue = [Answer(raw=json.dumps({"error": error}, indent=2).encode(), status=429)]
    model.respond = lambda seen: (
        queue.pop() if queue else Answer(raw=json.dumps(reply | {"usageMetadata": {}}).encode())
    )
    assert in_band(model.compact(None, "-m", "gemini/mock"))
    assert waits == [41]


def test_a_hosted_model_with_no_key_fails_before_anything_is_sent():
    with pytest.raises(EngineError, match="needs a key; set ANTHROPIC_API_KEY"):
        find_endpoint(describe("anthropic/claude-haiku-4-5", None), None)


def test_a_name_with_no_provider_is_explained(model):
    line = error_line(model.compact(None, "-m", "nonsense"))
    assert "unknown model nonsense" in line
    assert "openai/nonsense" in line
    assert not model.seen


def test_the_host_named_is_the_one_that_the_environment_sets(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter22@{model.host}/v1")
    assert find_endpoint(describe("openai/mock", None), None).host == model.host


@each_protocol
def test_a_refused_connection_is_one_line(model, protocol):
    with socket.socket() as deaf:
        # Bound, so that nothing else has the port, but not listening.
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        line = error_line(model.compact(None, "--api-base", f"http://{host}", protocol=protocol))
    assert f"cannot connect to {host}; " in line
    assert not model.results


@each_protocol
def test_a_busy_server_is_asked_again_after_the_wait_it_names(model, monkeypatch, protocol):
    waits = []
    monkeypatch.setattr(Traffic, "slow_down", lambda self, seconds: waits.append(seconds))
    model.respond = answers(
        Answer("slow down", status=429, headers={"Retry-After": "17"}),
        Answer("oops", status=500),
        Answer("overloaded", status=529),
        Answer("later", status=503, headers={"Retry-After": "Thu, 01 Jan 2015 00:00:00 GMT"}),
    )
    assert in_band(model.compact(protocol=protocol))
    assert len(model.seen) == 5
    assert waits[0] == 17
    assert 0 < waits[1] < waits[2]
    assert waits[3] == 0


def test_a_pause_holds_back_every_request():
    traffic = Traffic(4)
    start = time.monotonic()
    traffic.slow_down(0.05)

    def request():
        with traffic.turn():
            return time.monotonic() - start

    assert min(traffic.run([request] * 4)) >= 0.05


def test_a_rate_limit_that_lets_others_through_never_fails_a_piece(model, monkeypatch):
    sender = client.Client(model.options()[-1], Traffic(1), print)
    limits = iter(range(client.TRIES * 2))
    model.respond = lambda seen: (
        Answer("slow down", status=429) if seen.user == "mine" and next(limits, None) is not None else "done"
    )

    def ask(text):
        return sender.ask(describe("openai/mock", None), Request("", text, 1, 1, 1, "")).text

    monkeypatch.setattr(Traffic, "turn", lambda self: nullcontext())
    monkeypatch.setattr(Traffic, "slow_down", lambda self, seconds: not ask("another"))
    assert ask("mine") == "done"


def test_a_server_that_stays_down_is_given_up_on(model):
    model.respond = lambda seen: Answer("upstream is down", status=503)
    assert "failed 7 times (upstream is down)" in error_line(model.compact())
    assert len(model.seen) == client.TRIES


def test_a_batch_shares_one_limit(model):
    for seed in range(3):
        save(model.folder / f"{seed}.json", long_chat(70, seed))
    lock, full, waiting, most = threading.Lock(), threading.Event(), [], []

    def respond(seen):
        with lock:
            waiting.append(seen)
            most.append(len(waiting))
            if len(waiting) == MOST_AT_ONCE:
                threading.Timer(0.1, full.set).start()
        full.wait(30)
        with lock:
            waiting.remove(seen)
        return summarise(seen)

    model.respond = respond
    result = run(model.folder, "-j", 3, *SMALL_PIECES, *model.options())
    assert result.code == 0
    assert len(model.seen) > max(most) == MOST_AT_ONCE
    assert result.err.count("Sending") == 1


def test_a_batch_stops_at_a_wrong_key(model):
    for seed in range(30):
        save(model.folder / f"{seed}.json", long_chat(10, seed))
    model.respond = lambda seen: Answer("unauthorized", status=401)
    result = run(model.folder, "-j", 2, *model.options())
    assert result.code == 1
    assert result.err.count("compact: ") == 1
    assert len(model.seen) <= 2
    assert len(list(model.folder.iterdir())) == 30


@each_protocol
def test_paid_pieces_survive_a_failure_and_go_on_success(model, protocol):
    chat = long_chat(45)
    model.respond = lambda seen: Answer("no", status=401) if "ends here" in seen.user else summarise(seen)
    assert model.compact(chat, *SMALL_PIECES, protocol=protocol).code == 1
    paid = len(model.seen) - 1
    assert len(cached(model)) == paid > 0
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in (*cached(model), cached(model)[0].parent)} == {0}
    model.respond = summarise
    usage = model.compact(chat, *SMALL_PIECES, protocol=protocol).report["usage"]
    assert (usage["reused_pieces"], usage["calls"]) == (paid, usage["pieces"] - paid)
    assert not cached(model)


def test_a_rerun_pays_again_only_for_a_result_that_is_cut_short(model):
    chats = [{"messages": long_chat(16)}, {"title": "no chat"}]
    assert model.compact(chats).report["status"] == "written"
    assert model.compact(chats).report["status"] == "failed" and len(model.seen) == 1
    (result,) = model.results
    result.write_bytes(result.read_bytes()[:-60])
    assert model.compact(chats).report["status"] == "written" and len(model.seen) == 2


def test_a_cache_that_cannot_be_written_does_not_fail_the_run(model):
    (model.folder.parent / "cache").write_text("a file, not a folder")
    assert in_band(model.compact())


@on_posix
def test_ctrl_c_ends_a_batch_while_the_model_is_silent_and_keeps_what_was_paid(model):
    for seed in range(2):
        save(model.folder / f"{seed}.json", long_chat(30, seed))
    released = threading.Event()
    model.respond = lambda seen: summarise(seen) if seen.messages[0][0] == 1 or released.wait(120) else ""
    command = [*COMMAND, *map(str, (model.folder, "-j", 2, *SMALL_PIECES, *model.options()))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            while len([path for path in cached(model) if path.suffix]) < 2 and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
            released.set()
    assert (process.returncode, out) == (130, "")
    assert "Traceback" not in err
    assert len(cached(model)) == len(list(model.folder.iterdir())) == 2
