"""A model server on loopback that speaks the OpenAI, Anthropic and Ollama protocols."""

import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from compactor.tokens import count_tokens

PREFIXES = {"openai": "openai/", "anthropic": "anthropic/", "ollama": "ollama/"}
ROUTES = {
    "/v1/chat/completions": "openai",
    "/v1/messages": "anthropic",
    "/api/chat": "ollama",
    # Only for raw answers.
    "/v1/models/mock:generateContent": "gemini",
}
# Each protocol's own words for a prompt that does not fit.
TOO_LONG = {
    "openai": "This model's maximum context length is 2048 tokens. Please reduce the length of the messages.",
    "anthropic": "prompt is too long: 5000 tokens > 2048 maximum",
    "ollama": "the input length exceeds the context length",
}


@dataclass
class Answer:
    text: str | None = ""
    cut_off: bool = False
    status: int = 200
    headers: dict = field(default_factory=dict)
    prompt_tokens: int | None = None
    # Sent as it is, in place of the protocol's JSON.
    raw: bytes | None = None


@dataclass
class Seen:
    protocol: str
    body: dict
    headers: dict

    @property
    def key(self):
        return self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def user(self):
        return _text(self.body["messages"][-1]["content"])

    @property
    def prompt(self):
        return "\n".join([_text(self.body.get("system", "")), *(_text(m["content"]) for m in self.body["messages"])])

    @property
    def tokens(self):
        return count_tokens(self.prompt)

    @property
    def max_tokens(self):
        limits = self.body | self.body.get("options", {})
        return limits.get("max_tokens") or limits.get("max_completion_tokens") or limits["num_predict"]

    @property
    def messages(self):
        """The number, speaker and text of each message to be summarised."""
        chat = re.search(r"^<(chat-\w+)>\n(.*)\n</\1>$", self.user, re.DOTALL | re.MULTILINE)[2]
        fields = re.split(r"(?:^|\n)\*\*#(\d+) ([\w ]+):\*\* ", chat)[1:]
        return list(zip(map(int, fields[::3]), fields[1::3], fields[2::3], strict=True))


def _text(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def summarise(seen, share=0.3, opening="Briefly, "):
    """Stands in for a good model: the start of each message, behind a word that shows who wrote it."""
    entries = []
    for number, speaker, text in seen.messages:
        start = text.split("```")[0][: max(25, int(len(text) * share))]
        start = start.rpartition(" ")[0] if len(start) < len(text) and " " in start else start
        entries.append(f"**#{number} {speaker}:** {opening}{' '.join(start.split())}")
    return "\n".join(entries)


class MockServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, respond=summarise):
        super().__init__(("127.0.0.1", 0), _Handler)
        # Takes a `Seen`, and gives an `Answer` or its text.
        self.respond = respond
        self.seen = []
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()

    def options(self, protocol="openai", model="mock"):
        base = f"http://{self.host}{'/v1' if protocol == 'openai' else ''}"
        return ["-m", PREFIXES[protocol] + model, "--api-base", base]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        # An interrupted client hangs up.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(ROUTES.get(self.path), body, {name.lower(): value for name, value in self.headers.items()})
        self.server.seen.append(seen)
        answer = self.server.respond(seen) if seen.protocol else Answer("not found", status=404)
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        data = answer.raw or json.dumps(_reply(seen, answer) if answer.status == 200 else _error(seen, answer)).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def _error(seen, answer):
    if seen.protocol == "ollama":
        return {"error": answer.text}
    return {"type": "error", "error": {"type": "error", "message": answer.text}}


def _reply(seen, answer):
    read, written = answer.prompt_tokens or seen.tokens, count_tokens(answer.text or "")
    message = {"role": "assistant", "content": answer.text}
    ending = "length" if answer.cut_off else "stop"
    head = {"id": "mock-1", "model": seen.body["model"]}
    if seen.protocol == "openai":
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        choice = {"index": 0, "message": message, "finish_reason": ending}
        return head | {"object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}
    if seen.protocol == "anthropic":
        return head | {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": answer.text}] if answer.text else [],
            "stop_reason": "max_tokens" if answer.cut_off else "end_turn",
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    message["content"] = answer.text or ""
    return head | {
        "message": message,
        "done": True,
        "done_reason": ending,
        "prompt_eval_count": read,
        "eval_count": written,
    }
