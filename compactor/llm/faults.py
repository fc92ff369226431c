"""Sort litellm's errors by what can be done about them. Its classes alone do not tell."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from compactor.errors import EngineError
from compactor.llm.endpoint import OLLAMA, Endpoint
from compactor.secrets import MASK, mask_secrets

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size|limit)|too (?:long|large)|too many (?:input )?tokens|maximum number of tokens"
    r"|max_(?:\w{1,40}_)?tokens\W.{0,80}(?:>|<=|at most|less than|exceed|range)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|balance|credit|funds)|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _-]key.{0,20}(?:not valid|invalid)|(?:invalid|incorrect).{0,5}api[ _-]key", re.IGNORECASE)
_NO_MEMORY = re.compile(
    r"requires more \w{1,10} memory|out of memory|(?:unable|failed) to allocate|(?:insufficient|not enough) memory",
    re.IGNORECASE,
)
# Gemini names its wait in the body, and sends no header.
_RETRY_DELAY = re.compile(r"retryDelay\W{1,10}(\d{1,9}(?:\.\d{1,9})?)s")
_MARKUP = re.compile(r"<(style|script)\b.{0,9999}?</\1>|<[/!]?[a-zA-Z][^<>]{0,300}>", re.DOTALL)
_WRAPPING = re.compile(r"^(?:(?:litellm\.)?\w*(?:Error|Exception|Timeout)\b[ :-]*)+")
_SERVERS_MESSAGE = re.compile(r"""["'](?:message|error|detail)["']: ?(["'])((?:\\.|(?!\1).){1,400})""")
LONGEST_BODY = 20_000
LONGEST_REASON = 300
# A shorter one is a stand-in, such as "x", and may be part of any word.
SHORTEST_KEY = 8


class TooLongError(Exception):
    """The request does not fit the model, so a smaller one may."""


class RefusedError(Exception):
    """The provider will not take this text."""


class BusyError(Exception):
    """The same request may work later."""

    def __init__(self, reason: str, retry_after: float | None, *, is_rate_limit: bool) -> None:
        super().__init__(reason)
        self.retry_after, self.is_rate_limit = retry_after, is_rate_limit


def sort_fault(error: Exception, endpoint: Endpoint, *, has_answered: bool) -> Exception:
    """`has_answered`: this server has sent a good reply before, so the address is right."""
    status, host, key = getattr(error, "status_code", None), endpoint.host, endpoint.key
    chain = _chain(error)
    # By name, as litellm's providers use several HTTP libraries.
    causes = {type(cause).__name__ for cause in chain}
    text, reason = str(error), _reason(_body(chain) or str(error), key.value)
    if status == 401 or _BAD_KEY.search(text):
        problem, fix = ("needs a key", "set") if key.is_missing else ("rejected the key", "check")
        return EngineError(f"{host} {problem} ({reason}); {fix} {key.name}")
    if status == 402 or _NO_CREDIT.search(text):
        fix = "add some, or leave out -m to summarise offline"
        return EngineError(f"the account at {host} is out of credit ({reason}); {fix}")
    if status == 403:
        return EngineError(f"{host} denied access ({reason}); check that {key.name} may use this model")
    if status == 404:
        return EngineError(f"{host} answered 404 ({reason}); {_not_found_fix(endpoint, reason)}")
    if _NO_MEMORY.search(text):
        return EngineError(f"{host} has too little memory ({reason}); use a smaller model or a smaller --window")
    if "ContentPolicyViolationError" in causes:
        return RefusedError(reason)
    if status == 413 or "ContextWindowExceededError" in causes or _TOO_LONG.search(text):
        return TooLongError(reason)
    if not has_answered and causes & {"ConnectError", "ConnectTimeout", "ConnectionRefusedError", "InvalidURL"}:
        fix = "start it with `ollama serve`" if endpoint.provider == OLLAMA else "check the server and the network"
        return EngineError(f"cannot connect to {host}; {fix}, or correct --api-base")
    if not has_answered and (causes & {"JSONDecodeError", "KeyError"} or "invalid response" in text.lower()):
        return EngineError(
            f"{host} did not answer as {endpoint.provider} does; check --api-base and the model's prefix"
        )
    if status in (408, 409, 429) or (isinstance(status, int) and status >= 500):
        return BusyError(reason, _retry_after(error), is_rate_limit=status == 429)
    return EngineError(f"{host} rejected the request ({reason}); check the model's name and --api-base")


def _not_found_fix(endpoint: Endpoint, reason: str) -> str:
    name = endpoint.model.removeprefix(f"{endpoint.provider}/")
    if endpoint.provider == OLLAMA and name in reason:
        return f"run `ollama pull {name}`"
    return f"check the model's name{' and --api-base' if endpoint.api_base else ''}"


def _chain(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _body(chain: list[BaseException]) -> str:
    """What the server sent with an error status. litellm's own message may leave it out."""
    for cause in chain:
        if type(cause).__name__ == "HTTPStatusError":
            return str(cause.response.text)[:LONGEST_BODY]  # type: ignore[attr-defined]
    return ""


def _reason(text: str, key: str | None) -> str:
    if key and len(key) >= SHORTEST_KEY:
        # Some servers quote the key that they reject.
        text = text.replace(key, MASK)
    inner = _SERVERS_MESSAGE.search(text)
    text = inner[2] if inner else _MARKUP.sub(" ", _WRAPPING.sub("", text))
    return " ".join(mask_secrets(text)[0].split())[:LONGEST_REASON].rstrip(".") or "no reason given"


def _retry_after(error: Exception) -> float | None:
    value = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    delay = _RETRY_DELAY.search(str(error))
    return float(delay[1]) if delay else None
