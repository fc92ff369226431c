"""The filter: readers say what each piece of a file is, and only speech and call lines come through."""

from compactor.filtering.builder import ChatBuilder

__all__ = ["ChatBuilder"]
