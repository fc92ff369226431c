"""Shrink a saved AI chat and keep its rules, paths and numbers."""

from compactor.version import __version__

__all__ = ["__version__"]
