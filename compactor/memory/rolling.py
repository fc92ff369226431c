"""`RollingMemory`: the system prompt, a capped summary of what came before, and the last messages whole."""

import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from compactor.api import as_pins
from compactor.errors import CompactError, UsageError
from compactor.files.atomic import staged
from compactor.fixed_size import LABEL_TOKENS
from compactor.formats.blocks import text_of
from compactor.memory.folding import RollingSummariser
from compactor.memory.window import Sent, as_message, as_prompt, chat_of, open_turn_start, window_start
from compactor.settings import Settings
from compactor.summary.handing_over import open_task_of
from compactor.summary.history import History
from compactor.summary.markup import ACKNOWLEDGEMENT
from compactor.summary.parse import parse_summary
from compactor.summary.plan import size_of
from compactor.summary.render import render_summary
from compactor.summary.summary import Summary
from compactor.tokens import count_tokens

STATE_VERSION = 1
# Older messages wait until there are this many, and they take this share of the cap. Then one call covers them all.
BATCH_MESSAGES, BATCH_SHARE = 10, 0.25
# After so many failed calls in a row, what waits is summarised offline, so that it cannot pile up.
PATIENCE = 5
# The room of a task whose first steps have left the window. It comes on top of the summary.
TASK_TOKENS = 2000


_Method = TypeVar("_Method", bound=Callable[..., Any])


def _locked(method: _Method) -> _Method:
    @wraps(method)
    def locked(memory: "RollingMemory", *arguments: Any, **options: Any) -> Any:
        with memory._lock:
            return method(memory, *arguments, **options)

    return cast(_Method, locked)


class RollingMemory:
    """Keeps the last `max_messages` whole and the rest in a summary of at most `max_tokens`.

    `add` calls the model now and then, if one is named. Nothing else does.
    """

    def __init__(
        self,
        max_messages: int = 10,
        *,
        system: str | None = None,
        model: str | None = None,
        max_tokens: int = 2000,
        pin: str | Sequence[str] = (),
        api_base: str | None = None,
        window: int | None = None,
    ) -> None:
        if max_messages < 0:
            raise UsageError("max_messages must be at least 0")
        self.max_messages = max_messages
        self.system = system
        # Why the last model call failed; None once one succeeds.
        self.error: CompactError | None = None
        self._settings = Settings(
            max_tokens=max_tokens, keep_last=0, pins=as_pins(pin), model=model, api_base=api_base, window=window
        )
        self._summariser = RollingSummariser(self._settings, max_tokens)
        self._settled: Summary | None = None
        # Out of the window, but not yet in `_settled` for good.
        self._waiting: list[dict[str, Any]] = []
        self._recent: list[dict[str, Any]] = []
        self._failures = 0
        # What has joined `_waiting` since the last try.
        self._new_messages = self._new_tokens = 0
        self._shown: tuple[str | None, list[Sent]] | None = None
        # Any thread may add or read. A model call holds it too, or two folds would each miss the other's messages.
        self._lock = threading.RLock()

    @_locked
    def add(self, role: str | Mapping[str, Any] | Any, content: str | Sequence[Any] | None = None) -> None:
        """A role and its content, or one whole OpenAI or Anthropic message, as a dict or as the SDK's object."""
        self._recent.append(as_message(role, content))
        start = window_start(self._recent, self.max_messages)
        for message in self._recent[:start]:
            self._waiting.append(message)
            self._new_messages += 1
            self._new_tokens += count_tokens(text_of(message.get("content")) or as_prompt(message)) + LABEL_TOKENS
        if start or len(self._recent) == 1:
            self._shown = None
        del self._recent[:start]
        if self._new_messages >= BATCH_MESSAGES and self._new_tokens >= BATCH_SHARE * self._summariser.cap:
            self._settle()

    @property
    @_locked
    def summary(self) -> str | None:
        """None until a message has left the window, unless there are pins."""
        return self._opening()[0]

    @_locked
    def messages(self) -> list[dict[str, Any]]:
        """Ready to send. Where the user would speak twice in a row, one word from the assistant goes between."""
        summary, task = self._opening()
        messages = [{"role": "system", "content": self.system}] if self.system else []
        following = deepcopy(task + self._recent)
        if summary:
            messages.append({"role": "user", "content": summary})
            if following and following[0]["role"] == "user":
                messages.append({"role": "assistant", "content": ACKNOWLEDGEMENT})
        return messages + following

    @_locked
    def as_text(self) -> str:
        """The same as one prompt."""
        summary, task = self._opening()
        return "\n\n".join(filter(None, [self.system, summary, *map(as_prompt, task + self._recent)]))

    def _opening(self) -> tuple[str | None, list[Sent]]:
        """The summary, and what stands for the start of a turn that goes on in the window."""
        if self._shown is None:
            finished, task = self._divided()
            summary = self._folded(finished)
            self._shown = (render_summary(summary) if summary else None), self._handed_over(task, summary)
        return self._shown[0] or self._summariser.pinned.render() or None, self._shown[1]

    def _divided(self) -> tuple[list[Sent], list[Sent]]:
        start = open_turn_start(self._waiting, self._recent)
        return self._waiting[:start], self._waiting[start:]

    def _handed_over(self, turn: list[Sent], summary: Summary | None) -> list[Sent]:
        """A request by itself stays as it is."""
        task = open_task_of(chat_of(turn), TASK_TOKENS, goes_on=True) if len(turn) > 1 else None
        if task is None:
            return turn
        return [{"role": "user", "content": task.moved(History.after(summary, []).total + 1 - task.start).render()}]

    def _folded(self, finished: list[Sent], *, with_model: bool = False) -> Summary | None:
        if not finished:
            return self._settled
        return self._summariser.fold(self._settled, chat_of(finished).messages, with_model=with_model)

    def _settle(self) -> None:
        self._new_messages = self._new_tokens = 0
        finished, task = self._divided()
        try:
            settled = self._folded(finished, with_model=True)
            self.error = None
        except CompactError as error:
            self.error = error
            self._failures += 1
            if self._failures < PATIENCE:
                return
            settled = self._folded(finished)
        self._settled, self._waiting, self._failures, self._shown = settled, self._handed_over(task, settled), 0, None

    @_locked
    def to_dict(self) -> dict[str, Any]:
        """The whole state, as plain JSON values."""
        settings = self._settings
        options = {"max_messages": self.max_messages, "system": self.system, "max_tokens": settings.max_tokens}
        options |= {"model": settings.model, "api_base": settings.api_base, "window": settings.window}
        return {
            "version": STATE_VERSION,
            "options": {**options, "pin": list(settings.pins)},
            "summary": self._settled and render_summary(self._settled),
            "opening": self._summariser.opening,
            "waiting": deepcopy(self._waiting),
            "recent": deepcopy(self._recent),
            "counts": [self._new_messages, self._new_tokens, self._failures],
        }

    @classmethod
    def from_dict(cls, state: dict[str, Any], **options: Any) -> Self:
        """`options` replace the saved ones."""
        try:
            if state["version"] != STATE_VERSION:
                raise CompactError(f"a saved memory of version {state['version']!r} cannot be read by this version")
            saved, summary, opening = dict(state["options"]), parse_summary(state["summary"] or ""), state["opening"]
            waiting, recent = ([as_message(turn, None) for turn in state[key]] for key in ("waiting", "recent"))
            new_messages, new_tokens, failures = map(int, state["counts"])
        except (KeyError, TypeError, ValueError) as error:
            raise CompactError("not the saved state of a RollingMemory") from error
        memory = cls(**saved | options)
        memory._summariser.opening = opening
        if summary and size_of(summary) > memory._summariser.cap:
            summary = memory._summariser.fold(summary, [])
        cut = window_start(recent, memory.max_messages)
        memory._settled, memory._waiting, memory._recent = summary, waiting + recent[:cut], recent[cut:]
        memory._new_messages, memory._new_tokens, memory._failures = new_messages, new_tokens, failures
        return memory

    def __reduce__(self) -> tuple[Callable[..., "RollingMemory"], tuple[dict[str, Any]]]:
        """A lock can be neither copied nor pickled."""
        return self.from_dict, (self.to_dict(),)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replace the file whole or not at all. Only its owner can read it."""
        with staged(Path(path).parent, [json.dumps(self.to_dict()).encode()], None) as new:
            new.replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> Self:
        try:
            state = json.loads(Path(path).read_bytes())
        except ValueError as error:
            raise CompactError(f"{path} is not the saved state of a RollingMemory") from error
        return cls.from_dict(state, **options)
