"""What the model tests share."""

import json

import pytest
from mock_server import PREFIXES, MockServer
from support import long_chat, run, save

each_protocol = pytest.mark.parametrize("protocol", PREFIXES)


class Model(MockServer):
    """The mock, with a folder to compact chats in."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.source = folder / "chat.json"

    def compact(self, messages=None, *options, protocol="openai", model="mock"):
        save(self.source, messages or long_chat(16))
        return run(self.source, "--json", *self.options(protocol, model), *options)

    @property
    def results(self):
        return sorted(self.folder.glob("chat_*"))

    @property
    def summary(self):
        (path,) = self.results
        return json.loads(path.read_bytes())[0]["content"]


def in_band(result):
    assert result.code == 0, result.err
    return 0.3 <= result.report["ratio"] <= 0.4


def error_line(result):
    assert result.code == 1
    (line,) = [line for line in result.err.splitlines() if not line.startswith(("Sending", "Assuming"))]
    return line
