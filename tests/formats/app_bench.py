"""Run a real chat client against a mock model, with a scratch home and no network but loopback."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPLY = "Mock reply."


def _anthropic():
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": 1, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


def _responses():
    item = {"type": "message", "id": "m1", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
    return [
        {"type": "response.created", "response": {"id": "r1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r1"}},
    ]


def _gemini():
    return [{"candidates": [{"content": {"role": "model", "parts": [{"text": REPLY}]}, "finishReason": "STOP"}]}]


def _chat_completions():
    return [{"id": "c1", "choices": [{"index": 0, "delta": {"content": REPLY}, "finish_reason": "stop"}]}]


_STREAMS = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat_completions,
}


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        stream = next((events for end, events in _STREAMS.items() if self.path.split("?")[0].endswith(end)), None)
        self.send_response(200 if stream else 404)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream() if stream else ():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


@dataclass
class Bench:
    apps: Path
    home: Path
    url: str
    requests: list = field(default_factory=list)

    @property
    def project(self):
        return self.home / "project"

    def run(self, app, *arguments):
        environment = {
            "PATH": os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath]),
            "HOME": str(self.home),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
        }
        command = [str(self.apps / "node_modules" / ".bin" / app), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.project, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=150
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]
        return done.stdout.decode()

    def configure(self):
        gemini = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            # By default the app deletes old sessions as it starts.
            "general": {"enableAutoUpdate": False, "sessionRetention": {"enabled": False}},
        }
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{self.url}/v1"}, "models": {"m": {}}}
        files = {
            ".codex/config.toml": (
                'model = "m"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
                "[analytics]\nenabled = false\n"
                f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.url}/v1"\nwire_api = "responses"\n'
            ),
            ".gemini/settings.json": json.dumps(gemini),
            ".config/opencode/opencode.json": json.dumps({"provider": {"mock": provider}, "model": "mock/m"}),
            "project/README.md": "A scratch project.\n",
        }
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text, encoding="utf-8")


@contextmanager
def open_bench(apps, home):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        bench = Bench(apps, home, f"http://127.0.0.1:{server.server_port}")
        server.requests = bench.requests
        bench.configure()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield bench
        finally:
            server.shutdown()
