"""Load litellm, and find where a model's requests go and with which key."""

import logging
import os
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from compactor.errors import EngineError
from compactor.llm.catalogue import Model
from compactor.llm.keys import Key, api_base_key, provider_key, variable_prefix

OLLAMA = "ollama_chat"
_DEFAULT_HOSTS = {
    "openai": "api.openai.com",
    "anthropic": "api.anthropic.com",
    "gemini": "generativelanguage.googleapis.com",
    OLLAMA: "localhost:11434",
}
# litellm sends their key to their own hosts whatever the API base.
_IGNORE_API_BASE = ("bytez", "gigachat", "petals", "replicate", "watsonx", "watsonx_text")
# OpenAI-compatible providers whose address litellm fills in only as it sends.
_KNOW_THEIR_SERVER = ("cometapi",)
# Without these, litellm downloads tables of its own and loads a .env from above site-packages.
_QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}


@dataclass(frozen=True)
class Endpoint:
    # As litellm is to be given it.
    model: str
    provider: str
    api_base: str | None
    host: str
    key: Key


@cache
def load_litellm() -> Any:
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    import litellm

    # Its banners go to standard output, and its warnings repeat the errors that we explain.
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    # Its Gemini types draw this from pydantic, on the user's standard error.
    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")
    return litellm


def find_endpoint(model: Model, api_base: str | None) -> Endpoint:
    """Sends nothing."""
    litellm = load_litellm()
    name = model.name
    if model.is_ollama:
        # Under `ollama/`, litellm flattens the messages and hides that a reply was cut off.
        name = f"{OLLAMA}/{name.partition('/')[2]}"
        # For a name that its table lacks, it would ask the default Ollama for prices, whatever the API base.
        free = {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0}
        litellm.model_cost.setdefault(name, {"litellm_provider": OLLAMA, "mode": "chat", **free})
    try:
        _, provider, found_key, usual_base = litellm.get_llm_provider(name, api_base=api_base)
    except Exception as error:
        hint = f"openai/{name} for an OpenAI-compatible server" if api_base else f"openai/{name} or ollama/{name}"
        raise EngineError(f"unknown model {name}; check the name, or put its provider first, as in {hint}") from error
    prefix = variable_prefix(provider)
    if api_base:
        if provider in _IGNORE_API_BASE:
            raise EngineError(f"{provider} takes no --api-base; set {prefix}_API_BASE, or use openai/NAME")
        return Endpoint(name, provider, api_base, _host(api_base), api_base_key())
    key = provider_key(provider, found_key)
    set_base = os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
    base = usual_base or set_base
    if not base and provider in litellm.openai_compatible_providers and provider not in _KNOW_THEIR_SERVER:
        # litellm would send the chat, and this provider's key, to OpenAI.
        raise EngineError(f"{model.name} needs the address of its server; add --api-base")
    # A server of the user's own may need no key, and no hosted one speaks plain HTTP.
    if key.is_missing and not (set_base or (base or "").startswith("http://")):
        raise EngineError(f"{model.name} needs a key; set {key.name}")
    host = _host(base) if base else _DEFAULT_HOSTS.get(provider, provider)
    return Endpoint(name, provider, None if usual_base else set_base, host, key)


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise EngineError("the API base must be a URL, such as http://localhost:8000/v1")
    return parts.netloc.rpartition("@")[2]
