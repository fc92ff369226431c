"""Sort litellm's errors by what can be done about them. Its classes alone do not tell."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from compactor.errors import EngineError
from compactor.llm.endpoint import OLLAMA, Endpoint
from compactor.secrets import mask_secrets

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size|limit)|too (?:long|large)|too many (?:input )?tokens|maximum number of tokens"
    r"|max_(?:\w{1,40}_)?tokens\W.{0,80}(?:>|<=|at most|less than|exceed|range)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|balance|credit|funds)|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _-]key.{0,20}(?:not valid|invalid)|(?:invalid|incorrect).{0,5}api[ _-]key", re.IGNORECASE)
_WRAPPING = re.compile(r"^(?:(?:litellm\.)?\w*(?:Error|Exception|Timeout)\b[ :-]*)+")
_SERVERS_MESSAGE = re.compile(r"""["'](?:message|error)["']: ?(["'])((?:\\.|(?!\1).){1,400})""")
LONGEST_REASON = 200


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
    status, text, host = getattr(error, "status_code", None), str(error), endpoint.host
    causes = _cause_names(error)
    reason = _reason(text)
    if status == 401 or _BAD_KEY.search(text):
        problem = "needs a key; set" if endpoint.lacks_key else "rejected the key; check"
        return EngineError(f"{host} {problem} {endpoint.key_name}")
    if status == 402 or _NO_CREDIT.search(text):
        return EngineError(f"the account at {host} is out of credit; add some, or leave out -m to summarise offline")
    if status == 403:
        return EngineError(f"{host} denied access ({reason}); check that {endpoint.key_name} may use this model")
    if status == 404:
        name = endpoint.model.removeprefix(f"{endpoint.provider}/")
        fix = f"run `ollama pull {name}`" if endpoint.provider == OLLAMA else "check the name"
        return EngineError(f"{host} has no model {name}; {fix}{', or check --api-base' if endpoint.api_base else ''}")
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


def _cause_names(error: BaseException | None) -> set[str]:
    # By name, as litellm's providers use several HTTP libraries.
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return {type(cause).__name__ for cause in chain}


def _reason(text: str) -> str:
    inner = _SERVERS_MESSAGE.search(text)
    text = inner[2] if inner else _WRAPPING.sub("", text)
    return " ".join(mask_secrets(text)[0].split())[:LONGEST_REASON].rstrip(".") or "no reason given"


def _retry_after(error: Exception) -> float | None:
    value = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
