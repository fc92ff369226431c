"""Load litellm, and find where a model's requests go and whether they have a key."""

import logging
import os
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from compactor.errors import EngineError
from compactor.llm.catalogue import Model

OLLAMA = "ollama_chat"
_DEFAULT_HOSTS = {
    "openai": "api.openai.com",
    "anthropic": "api.anthropic.com",
    "gemini": "generativelanguage.googleapis.com",
    OLLAMA: "localhost:11434",
}
# Without these, litellm downloads tables of its own and loads a .env from above site-packages.
_QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}


@dataclass(frozen=True)
class Endpoint:
    # As litellm is to be given it.
    model: str
    provider: str
    api_base: str | None
    host: str
    key_name: str
    lacks_key: bool


@cache
def load_litellm() -> Any:
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    import litellm

    # Its banners go to standard output, and its warnings repeat the errors that we explain.
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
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
        _, provider, _, usual_base = litellm.get_llm_provider(name, api_base=api_base)
    except Exception as error:
        hint = f"openai/{name} for an OpenAI-compatible server" if api_base else f"openai/{name} or ollama/{name}"
        raise EngineError(f"unknown model {name}; check the name, or put its provider first, as in {hint}") from error
    prefix = provider.removesuffix("_chat").upper()
    if not api_base and not usual_base:
        api_base = os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
    base = api_base or usual_base
    host = _host(base) if base else _DEFAULT_HOSTS.get(provider, provider)
    missing = [key for key in litellm.validate_environment(name)["missing_keys"] if key.endswith("_API_KEY")]
    # Azure has other ways to sign in, and a server of the user's own may need none.
    lacks_key = bool(missing) and not provider.startswith("azure")
    if lacks_key and not api_base:
        raise EngineError(f"{model.name} needs a key; set {missing[0]}")
    return Endpoint(name, provider, api_base, host, missing[0] if missing else f"{prefix}_API_KEY", lacks_key)


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise EngineError("the API base must be a URL, such as http://localhost:8000/v1")
    return parts.netloc.rpartition("@")[2]
