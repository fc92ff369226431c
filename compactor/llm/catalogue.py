"""A model's limits and prices, from litellm's table, without the seconds that importing litellm takes."""

import importlib.util
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

TABLE_FILE = "model_prices_and_context_window_backup.json"
OLLAMA_PREFIXES = ("ollama/", "ollama_chat/")
# For a model that the table lacks. It is also the most asked of Ollama, which sets memory aside for all of it.
MODEST_WINDOW = 8192


@dataclass(frozen=True)
class Model:
    name: str
    window: int
    is_window_assumed: bool
    output_limit: int
    # Its reply limit must leave room for thinking.
    may_think: bool
    # US dollars a token, in and out.
    prices: tuple[float, float] | None

    @property
    def is_ollama(self) -> bool:
        return self.name.startswith(OLLAMA_PREFIXES)

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        return self.prices[0] * prompt_tokens + self.prices[1] * completion_tokens if self.prices else None


def window_of(model: str) -> int | None:
    """The most tokens that the model reads; None if the table does not know it."""
    return _row(model).get("max_input_tokens") or None


def describe(name: str, window: int | None) -> Model:
    known = window_of(name)
    if name.startswith(OLLAMA_PREFIXES):
        window = window or min(known or MODEST_WINDOW, MODEST_WINDOW)
        return Model(name, window, is_window_assumed=False, output_limit=window, may_think=False, prices=(0.0, 0.0))
    row = _row(name)
    prices = row.get("input_cost_per_token"), row.get("output_cost_per_token")
    return Model(
        name,
        window or known or MODEST_WINDOW,
        is_window_assumed=not (window or known),
        output_limit=row.get("max_output_tokens") or MODEST_WINDOW,
        may_think=row.get("supports_reasoning", not row),
        prices=None if prices[0] is None or prices[1] is None else (prices[0], prices[1]),
    )


def _row(name: str) -> dict[str, Any]:
    table = _table()
    provider, _, bare = name.partition("/")
    if name.startswith(OLLAMA_PREFIXES):
        return table.get(f"ollama/{bare}") or table.get(f"ollama/{bare.partition(':')[0]}", {})
    row = table.get(name) or table.get(bare, {})
    row = table.get(row.get("alias_of", ""), row)
    # The same name at another provider has other limits and prices.
    return row if name in table or row.get("litellm_provider", "").startswith(provider) else {}


@cache
def _table() -> dict[str, dict[str, Any]]:
    spec = importlib.util.find_spec("litellm")
    path = Path(spec.origin).with_name(TABLE_FILE) if spec and spec.origin else None
    table: dict[str, dict[str, Any]] = json.loads(path.read_bytes()) if path and path.is_file() else {}
    table.pop("sample_spec", None)
    return table
