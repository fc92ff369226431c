import pytest
from model_support import Model

from compactor.llm import client


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "chats").mkdir()
    server = Model(tmp_path / "chats")
    # Whatever litellm might ask of a default Ollama comes here, where a test sees it.
    monkeypatch.setenv("OLLAMA_API_BASE", f"http://{server.host}")
    yield server
    server.stop()
    assert all(seen.protocol for seen in server.seen), "a request went to something other than the chat route"
