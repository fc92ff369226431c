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
from uuid import uuid4

from support import ROOT
from terminal import open_terminal

REPLY = "Mock reply."
# Not the default of Claude Code, and not retired, or the app would not restore it.
CLAUDE_MODEL = "claude-sonnet-4-6"


@dataclass(frozen=True)
class Reply:
    text: str = REPLY
    # The size that the model claims for the prompt. A large one makes the app compact.
    tokens: int = 1
    # For the app's shell tool, in place of the text.
    command: str | None = None


def _anthropic(reply):
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": CLAUDE_MODEL, "content": []}
    block, delta, end = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}, "end_turn"
    if reply.command:
        block, end = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": "Bash", "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": reply.command})}
    return [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": reply.tokens, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": end}, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


def _responses(reply):
    content = [{"type": "output_text", "text": reply.text}]
    item = {"type": "message", "id": "m1", "role": "assistant", "content": content}
    if reply.command:
        arguments = json.dumps({"cmd": reply.command})
        item = {"type": "function_call", "call_id": uuid4().hex, "name": "exec_command", "arguments": arguments}
    usage = {"input_tokens": reply.tokens, "output_tokens": 1, "total_tokens": reply.tokens + 1}
    return [
        {"type": "response.created", "response": {"id": "r1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r1", "usage": usage}},
    ]


def _gemini(reply):
    return [{"candidates": [{"content": {"role": "model", "parts": [{"text": reply.text}]}, "finishReason": "STOP"}]}]


def _chat_completions(reply):
    delta, end = {"content": reply.text}, "stop"
    if reply.command:
        function = {"name": "bash", "arguments": json.dumps({"command": reply.command})}
        call = {"index": 0, "id": uuid4().hex, "type": "function", "function": function}
        delta, end = {"tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": 1, "total_tokens": reply.tokens + 1}
    return [{"id": "c1", "choices": [{"index": 0, "delta": delta, "finish_reason": end}], "usage": usage}]


_STREAMS = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat_completions,
}


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        # Gemini's API has the model in the path.
        request = json.dumps({"path": self.path, **json.loads(body or "{}")})
        self.server.requests.append(request)
        if self.path.endswith(":generateContent"):
            # Gemini CLI asks for titles in this way, and without an answer asks on and on.
            self._begin(200, "application/json")
            self.wfile.write(json.dumps(_gemini(Reply())[0]).encode())
            return
        stream = next((events for end, events in _STREAMS.items() if self.path.split("?")[0].endswith(end)), None)
        self._begin(200 if stream else 404, "text/event-stream")
        for event in stream(self.server.respond(request)) if stream else ():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _begin(self, status, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def strings(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)]
    return [value] if isinstance(value, str) else []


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

    @property
    def programs(self):
        return self.apps / "node_modules" / ".bin"

    @property
    def environment(self):
        return {
            "PATH": os.pathsep.join([str(self.programs), str(Path(shutil.which("node")).parent), os.defpath]),
            "TERM": "xterm-256color",
            "HOME": str(self.home),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "PI_OFFLINE": "1",
        }

    def run(self, app, *arguments, folder=None):
        options = {"cwd": folder or self.project, "env": self.environment, "stdin": subprocess.DEVNULL}
        done = subprocess.run([self.programs / app, *arguments], capture_output=True, timeout=150, **options)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]
        return done.stdout.decode()

    def terminal(self, *command, folder=None):
        return open_terminal(command, cwd=folder or self.project, env=self.environment | {"PYTHONPATH": str(ROOT)})

    def configure(self):
        gemini = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            # By default the app deletes old sessions as it starts.
            "general": {"enableAutoUpdate": False, "sessionRetention": {"enabled": False}},
        }
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{self.url}/v1"}}
        provider["models"] = {"m": {}, "other": {}}
        pi = {"baseUrl": f"{self.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        pi["models"] = [{"id": "m"}, {"id": "other"}]
        # Without these, the apps open with questions.
        claude = {"hasCompletedOnboarding": True, "projects": {str(self.project): {"hasTrustDialogAccepted": True}}}
        files = {
            ".claude.json": json.dumps(claude),
            ".codex/config.toml": (
                'model = "m"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
                "[analytics]\nenabled = false\n"
                # Its server would outlive the test.
                "[features]\ndaemon_auto_start = false\n"
                f'[projects."{self.project}"]\ntrust_level = "trusted"\n'
                f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.url}/v1"\nwire_api = "responses"\n'
            ),
            ".gemini/settings.json": json.dumps(gemini),
            ".config/opencode/opencode.json": json.dumps({"provider": {"mock": provider}, "model": "mock/m"}),
            ".pi/agent/models.json": json.dumps({"providers": {"mock": pi}}),
            "project/README.md": "A scratch project.\n",
        }
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text, encoding="utf-8")


@contextmanager
def open_bench(apps, home, respond=lambda request: Reply()):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        bench = Bench(apps, home, f"http://127.0.0.1:{server.server_port}")
        server.requests, server.respond = bench.requests, respond
        bench.configure()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield bench
        finally:
            server.shutdown()
