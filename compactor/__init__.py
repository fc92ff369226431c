"""Shrink a saved AI chat and keep its rules, paths and numbers."""

from compactor.errors import CompactError, EngineError, NotAChatError, UsageError
from compactor.version import __version__

# The command imports this package too, so the engine, and even `typing`, wait until a name is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.api import Compacted, compact, compact_file
    from compactor.files.outcome import Outcome
    from compactor.memory import RollingMemory
    from compactor.pipeline import Tokens
    from compactor.summarizing import summarize
else:
    _MODULES = {
        "Compacted": "api",
        "compact": "api",
        "compact_file": "api",
        "Outcome": "files.outcome",
        "RollingMemory": "memory",
        "Tokens": "pipeline",
        "summarize": "summarizing",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "CompactError",
    "Compacted",
    "EngineError",
    "NotAChatError",
    "Outcome",
    "RollingMemory",
    "Tokens",
    "UsageError",
    "__version__",
    "compact",
    "compact_file",
    "summarize",
]
