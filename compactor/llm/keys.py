"""Choose the one key that a request may carry.

litellm is always handed a key, if only a placeholder. Left without, it sends `OPENAI_API_KEY` to other vendors.
"""

import os
import re
from dataclasses import dataclass, field

from compactor.errors import EngineError

API_BASE_KEY = "COMPACT_API_KEY"
PLACEHOLDER = "none"
# litellm reads these itself, and some go in a header of their own.
_SECOND_NAMES = {
    "ANTHROPIC": "ANTHROPIC_AUTH_TOKEN",
    "COHERE": "CO_API_KEY",
    "COMETAPI": "COMETAPI_KEY",
    "GEMINI": "GOOGLE_API_KEY",
    "HUGGINGFACE": "HF_TOKEN",
    "OPENROUTER": "OR_API_KEY",
    "REPLICATE": "REPLICATE_API_TOKEN",
}
# These sign in by other means or not at all, which a placeholder would override.
_OWN_SIGN_IN = re.compile(
    r"(?:azure|bedrock|chatgpt|databricks|gdc|gigachat|github_copilot|oci|ollama|sagemaker|sap|snowflake|vertex|watsonx)"
    r"(?:_\w+)?"
)


@dataclass(frozen=True)
class Key:
    # The environment variable to name in an error.
    name: str
    # None lets litellm find the provider's own credentials.
    value: str | None = field(repr=False)

    @property
    def is_missing(self) -> bool:
        return self.value == PLACEHOLDER


def variable_prefix(provider: str) -> str:
    """What the names of its environment variables start with. A vendor's several routes share them."""
    return re.sub(r"^(?:text-completion-|aiohttp_|custom_)|_(?:chat|text)$", "", provider).replace("-", "_").upper()


def api_base_key() -> Key:
    return _key(API_BASE_KEY, _read(API_BASE_KEY))


def provider_key(provider: str, found: str | None) -> Key:
    """`found` is the key that litellm has read from the provider's own variables, if it does so in advance."""
    prefix = variable_prefix(provider)
    name, second = f"{prefix}_API_KEY", _SECOND_NAMES.get(prefix)
    if value := (found or "").strip() or _read(name):
        return _key(name, value)
    if second and _read(second):
        return Key(second, None)
    return Key(name, None if _OWN_SIGN_IN.fullmatch(provider) else PLACEHOLDER)


def _read(name: str) -> str:
    return os.environ.get(name, "").strip()


def _key(name: str, value: str) -> Key:
    # The HTTP library would refuse it with an error that looks like a server's, and quotes the key.
    if not (value.isascii() and value.isprintable()):
        raise EngineError(f"{name} holds a character that no key has; set it again")
    return Key(name, value or PLACEHOLDER)
