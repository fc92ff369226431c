"""Send one request through litellm, and again while the server is only busy."""

import random
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from compactor.errors import CompactError, EngineError
from compactor.llm.catalogue import Model
from compactor.llm.endpoint import Endpoint, find_endpoint, load_litellm
from compactor.llm.faults import BusyError, RefusedError, sort_fault
from compactor.llm.prompt import Request
from compactor.llm.traffic import Traffic
from compactor.tokens import count_tokens

# The waits between these add up to just over a minute, which is how often most rate limits reset.
TRIES = 7
FIRST_WAIT = 1.0
LONGEST_WAIT = 300
# A small model on one CPU core takes ten minutes over a piece.
TIMEOUT_SECONDS, OLLAMA_TIMEOUT_SECONDS = 600, 3600
# No tokenizer is this much thriftier than ours.
LEAST_READ_SHARE = 0.55
# A count under this is a server's placeholder, not a window.
SMALLEST_WINDOW = 1024
# A count that lands exactly on a common window was cut to it.
_FULL_WINDOWS = frozenset(size - spare for size in (2048, 4096, 8192) for spare in (0, 1))


class Reply(NamedTuple):
    text: str
    is_cut_off: bool = False
    # The server dropped part of the prompt and did not say so.
    is_half_read: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Client:
    def __init__(self, api_base: str | None, traffic: Traffic, notice: Callable[[str], None]) -> None:
        self.api_base, self.traffic, self.notice = api_base, traffic, notice
        self._lock = threading.Lock()
        self._endpoint: Endpoint | None = None
        self._answers = 0

    @property
    def has_answered(self) -> bool:
        return self._answers > 0

    def ask(self, model: Model, request: Request) -> Reply:
        endpoint = self._announced_endpoint(model)
        tries, answers_before = 0, self._answers
        while True:
            with self.traffic.turn():
                try:
                    reply = self._send(model, request, endpoint)
                except BusyError as busy:
                    if busy.is_rate_limit and self._answers > answers_before:
                        # Others are getting through, so this request's turn will come.
                        tries, answers_before = 0, self._answers
                    tries += 1
                    self._back_off(busy, tries, endpoint.host, is_down=self._answers == answers_before)
                else:
                    self.traffic.speed_up()
                    return reply

    def _announced_endpoint(self, model: Model) -> Endpoint:
        with self._lock:
            if not self._endpoint:
                self._endpoint = find_endpoint(model, self.api_base)
                self.notice(f"Sending the filtered chat, with secrets masked, to {model.name} at {self._endpoint.host}")
                if model.is_window_assumed:
                    self.notice(f"Assuming a window of {model.window:,} tokens; --window sets it")
            return self._endpoint

    def _back_off(self, busy: BusyError, tries: int, host: str, *, is_down: bool) -> None:
        seconds = busy.retry_after
        if seconds is None:
            seconds = FIRST_WAIT * 2 ** (tries - 1) * random.uniform(1, 1.2)
        if seconds > LONGEST_WAIT:
            raise EngineError(f"{host} asks for a wait of {seconds / 60:.0f} minutes ({busy}); run again then")
        if tries >= TRIES:
            # If it answered others meanwhile, the trouble is this chat's alone.
            failure = EngineError if is_down else CompactError
            raise failure(f"{host} failed {tries} times ({busy}); run again later, and finished pieces are reused")
        if self.traffic.slow_down(seconds) and seconds >= 2:
            self.notice(f"Waiting {seconds:.0f} s for {host} ({busy})")

    def _send(self, model: Model, request: Request, endpoint: Endpoint) -> Reply:
        options: dict[str, Any] = {}
        if model.is_ollama:
            # Left to itself, Ollama cuts a prompt to its default window and says nothing.
            options = {"num_ctx": model.window, "temperature": 0.2, "extra_body": {"truncate": False, "think": False}}
        try:
            response = load_litellm().completion(
                model=endpoint.model,
                messages=[{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
                api_base=endpoint.api_base,
                api_key=endpoint.key.value,
                max_tokens=request.max_tokens,
                timeout=OLLAMA_TIMEOUT_SECONDS if model.is_ollama else TIMEOUT_SECONDS,
                # Its own retries differ by provider, and most ignore Retry-After.
                num_retries=0,
                max_retries=0,
                drop_params=True,
                **options,
            )
        except Exception as error:
            fault = sort_fault(error, endpoint, has_answered=self.has_answered)
            if isinstance(fault, RefusedError):
                return Reply("")
            raise fault from error
        self._answers += 1
        # A hosted provider would raise an error instead.
        return _read(response, request, may_truncate=bool(endpoint.api_base))


def _read(response: Any, request: Request, *, may_truncate: bool) -> Reply:
    choice = response.choices[0] if response.choices else None
    text = (choice and choice.message.content) or ""
    usage = getattr(response, "usage", None)
    read, written = getattr(usage, "prompt_tokens", 0), getattr(usage, "completion_tokens", 0)
    return Reply(
        text,
        is_cut_off=choice is not None and choice.finish_reason in ("length", "content_filter"),
        is_half_read=may_truncate
        and (SMALLEST_WINDOW <= read < request.prompt_tokens * LEAST_READ_SHARE or read in _FULL_WINDOWS),
        prompt_tokens=read or request.prompt_tokens,
        completion_tokens=written or count_tokens(text),
    )
