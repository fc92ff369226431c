"""Which key goes where. All keys are made up, and every request ends at the mock on loopback."""

import os
import socket
import sys

import httpx
import httpx2
import pytest
from mock_server import Answer, MockServer
from model_support import each_protocol, error_line, in_band
from support import long_chat, run, save

from compactor import compact
from compactor.llm.endpoint import load_litellm
from compactor.llm.keys import variable_prefix

# They sign in through a browser or a cloud's own service, or run the model in this process.
LEFT_OUT = ("chatgpt", "github_copilot", "microsoft", "vertex", "gdc", "bedrock", "sagemaker", "aws", "petals", "vllm")
BIG_VENDORS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "OLLAMA_API_KEY")


pytestmark = pytest.mark.filterwarnings("ignore:::pydantic", "ignore:::openai")


def made_up(name):
    return f"made-up-{name}-value"


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    def guarded(function, host_in):
        def call(*arguments, **options):
            if host_in(arguments) != "127.0.0.1":
                raise OSError("only loopback is reachable")
            return function(*arguments, **options)

        return call

    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
        monkeypatch.setattr(socket, name, guarded(getattr(socket, name), lambda arguments: arguments[0]))
    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, guarded(getattr(socket.socket, name), lambda given: given[-1][0]))
    # Providers read tokens and proxies under many names, and none may be the developer's.
    for name in set(os.environ) - {"HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "PATH", "SYSTEMROOT"}:
        monkeypatch.delenv(name)


@pytest.fixture
def sent(monkeypatch, tmp_path):
    """Runs the command with a refusing mock for every host. Gives the run, and each request's host and text."""
    server, requests = MockServer(lambda seen: Answer("unauthorized", status=401)), []
    source = save(tmp_path / "chat.json", long_chat(6))
    for library in (httpx, httpx2):
        transport = library.HTTPTransport(verify=False)

        def divert(self, request, library=library, transport=transport, send=library.HTTPTransport.handle_request):
            requests.append((request.url.host, f"{request.url} {request.headers.raw} {request.read()}"))
            return send(transport, library.Request("POST", f"http://{server.host}/v1/chat/completions", json={}))

        monkeypatch.setattr(library.HTTPTransport, "handle_request", divert)
    monkeypatch.setattr("compactor.llm.client.TRIES", 1)

    def compact_with(model, *options, **variables):
        requests.clear()
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            # litellm formats the traceback of each refusal several times, which takes longer than the request.
            patch.setattr(sys, "tracebacklimit", 0, raising=False)
            return run(source, "-m", model, *options), list(requests)

    yield compact_with
    server.stop()


def providers():
    names = {getattr(provider, "value", provider) for provider in load_litellm().provider_list}
    return sorted(name for name in names if not name.startswith(LEFT_OUT))


def others_keys(provider):
    names = [name for name in (*BIG_VENDORS, "COMPACT_API_KEY") if not name.startswith(f"{variable_prefix(provider)}_")]
    return {name: made_up(name) for name in names}


@pytest.mark.parametrize("has_server", [False, True])
def test_no_provider_gets_anothers_key(sent, has_server):
    leaks, asked = [], 0
    for provider in providers():
        server = {f"{variable_prefix(provider)}_API_BASE": "http://127.0.0.1/v1"} if has_server else {}
        _, requests = sent(f"{provider}/mock", **others_keys(provider), **server)
        leaks += [provider for _, text in requests if "made-up-" in text]
        asked += bool(requests)
    assert leaks == []
    assert asked > 80 or not has_server


def test_no_other_providers_chat_or_key_goes_to_openai(sent):
    hosts = {}
    for provider in providers():
        _, requests = sent(f"{provider}/mock", **{f"{variable_prefix(provider)}_API_KEY": made_up("own")})
        hosts.update((provider, host) for host, text in requests if made_up("own") in text)
    assert len(hosts) > 80 and hosts["sambanova"] == "api.sambanova.ai"
    assert {variable_prefix(provider) for provider, host in hosts.items() if host == "api.openai.com"} == {"OPENAI"}


def test_an_api_base_gets_no_providers_key_and_no_provider_gets_its_key(sent):
    for provider in providers():
        keys = {name: made_up("vendor") for name in (*BIG_VENDORS, f"{variable_prefix(provider)}_API_KEY")}
        _, requests = sent(f"{provider}/mock", "--api-base", "http://127.0.0.1/v1", **keys, COMPACT_API_KEY="base-key")
        for host, text in requests:
            assert made_up("vendor") not in text and (host == "127.0.0.1" or "base-key" not in text), provider


@each_protocol
def test_an_api_base_gets_its_own_key_or_none(model, monkeypatch, protocol):
    for name in BIG_VENDORS:
        monkeypatch.setenv(name, made_up(name))
    assert in_band(model.compact(protocol=protocol))
    monkeypatch.setenv("COMPACT_API_KEY", "base-key\n")
    assert in_band(model.compact(None, "--force", protocol=protocol))
    assert [seen.key for seen in model.seen] == ["none", "base-key"]


def test_the_python_api_gives_an_api_base_the_same_key(model, monkeypatch):
    monkeypatch.setenv("COMPACT_API_KEY", "base-key")
    compact(long_chat(16), model="openai/mock", api_base=model.options()[-1])
    assert [seen.key for seen in model.seen] == ["base-key"]


@pytest.mark.parametrize(
    ("provider", "name"),
    [("anthropic", "ANTHROPIC_AUTH_TOKEN"), ("gemini", "GOOGLE_API_KEY"), ("perplexity", "PERPLEXITYAI_API_KEY")],
)
def test_a_providers_key_is_found_under_its_other_name(sent, provider, name):
    _, ((_, text),) = sent(f"{provider}/mock", **{name: made_up(name)})
    assert made_up(name) in text


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini", "sambanova"])
@pytest.mark.parametrize(
    ("key", "advice"), [("", "needs a key; set "), (" \n", "needs a key"), ("“k”", "set it again")]
)
def test_an_empty_or_garbled_key_fails_before_anything_is_sent(sent, provider, key, advice):
    name = f"{provider.upper()}_API_KEY"
    result, requests = sent(f"{provider}/mock", **{name: key})
    assert advice in error_line(result) and name in result.err and not requests
