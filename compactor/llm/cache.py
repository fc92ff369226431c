"""Keep paid replies until the result is saved, so that a failed or interrupted run loses none."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compactor.llm.client import Reply
from compactor.llm.prompt import Request

# Replies for a run that nobody repeated.
KEPT_SECONDS = 30 * 24 * 3600


class ReplyCache:
    """Never fails a run: without a usable folder, nothing is kept."""

    def __init__(self, model: str, api_base: str | None) -> None:
        self._server = (model, api_base)
        home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self.folder = Path(home, "chat-compactor")

    def name_for(self, request: Request) -> str:
        return hashlib.sha256(ascii((self._server, request.system, request.user)).encode()).hexdigest() + ".json"

    def load(self, name: str) -> Reply | None:
        with suppress(OSError, ValueError, TypeError):
            return Reply(**json.loads((self.folder / name).read_bytes()))
        return None

    def store(self, name: str, reply: Reply) -> None:
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A temporary file is readable by its owner alone.
            with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=self.folder, delete=False) as file:
                json.dump(reply._asdict(), file)
            Path(file.name).replace(self.folder / name)

    def discard(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(OSError):
                (self.folder / name).unlink()

    def discard_old(self) -> None:
        with suppress(OSError):
            limit = time.time() - KEPT_SECONDS
            self.discard([path.name for path in self.folder.iterdir() if path.stat().st_mtime < limit])
